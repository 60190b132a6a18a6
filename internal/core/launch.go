package core

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"sync"

	"github.com/clove-cl/clove/internal/check"
	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/source"
)

// kernelRun is the work of a launch. They are pooled, so that a launch allocates only its event.
type kernelRun struct {
	cpu.Launch
	device *cpu.Device
	kernel *Kernel
	args   []argument
	held   []*Mem

	follows  bool          // it uses pointers that it finds in memory, and may be given some
	recorded *cpu.Recorded // or nil
}

var kernelRuns = sync.Pool{New: func() any { return new(kernelRun) }}

// Launch enqueues a kernel with its arguments.
func (q *Queue) Launch(s driver.Sync, kernel driver.Kernel, r driver.Range, args []driver.Arg) (driver.Event, error) {
	return q.LaunchFrom(cpu.Origin{}, s, kernel, r, args)
}

// LaunchFrom is Launch for a goroutine that profiles are to show.
func (q *Queue) LaunchFrom(origin cpu.Origin, s driver.Sync, kernel driver.Kernel, r driver.Range, args []driver.Arg) (driver.Event, error) {
	run, err := q.newRun(kernel)
	if err != nil {
		return nil, err
	}
	run.Origin = origin
	return q.launch(s, driver.CommandNDRangeKernel, run, &r, run.bind(args))
}

// LaunchStored is Launch with the arguments that SetArg stored, as a command of the given kind.
func (q *Queue) LaunchStored(s driver.Sync, kind uint32, k *Kernel, r driver.Range) (driver.Event, error) {
	run, err := q.newRun(k)
	if err != nil {
		return nil, err
	}
	k.mu.Lock()
	run.args, run.follows = append(run.args, k.stored...), k.indirect
	k.mu.Unlock()
	return q.launch(s, kind, run, &r, nil)
}

func (q *Queue) newRun(kernel driver.Kernel) (*kernelRun, error) {
	k, err := own[*Kernel](kernel, driver.InvalidKernel, "the kernel")
	switch {
	case err != nil:
		return nil, err
	case k.program.context != q.context:
		return nil, otherContext("the kernel")
	case !q.device.within(k.program.devices):
		return nil, driver.Errorf(driver.InvalidProgramExecutable, "the program is not for the queue's device")
	}
	if err := k.hold(); err != nil {
		return nil, err
	}
	run := kernelRuns.Get().(*kernelRun)
	run.device, run.kernel = q.device.cpu, k
	return run, nil
}

// launch checks the rest of a run and enqueues it, unless binding its arguments gave an error.
func (q *Queue) launch(s driver.Sync, kind uint32, run *kernelRun, r *driver.Range, err error) (driver.Event, error) {
	if err == nil {
		err = run.takeArgs()
	}
	if err == nil {
		err = run.takeRange(r)
	}
	if err != nil {
		run.release()
		return nil, err
	}
	if slices.Contains(run.Global[:], 0) {
		run.release()
		return q.enqueue(s, kind, nil)
	}
	return q.enqueue(s, kind, run)
}

func (run *kernelRun) bind(args []driver.Arg) error {
	k := run.kernel
	if want := len(k.signature.Params); len(args) != want {
		return driver.Errorf(driver.InvalidKernelArgs, "kernel %s takes %d arguments, not %d", k.signature.Name, want, len(args))
	}
	run.args = slices.Grow(run.args, len(args))[:len(args)]
	for i := range args {
		if args[i].Kind == driver.ArgUnset {
			continue
		}
		if err := k.bind(&run.args[i], i, &args[i]); err != nil {
			return err
		}
	}
	return nil
}

// takeArgs holds the memory objects, and checks what the arguments need together.
func (run *kernelRun) takeArgs() error {
	k := run.kernel
	for i := range run.args {
		a := &run.args[i]
		if !a.set {
			return k.argError(i, driver.Errorf(driver.InvalidKernelArgs, "it has not been set"))
		}
		if a.mem != nil {
			if err := a.mem.hold(); err != nil {
				return k.argError(i, err)
			}
			run.held = append(run.held, a.mem)
		}
		if isPart := a.Kind == cpu.Buffer && a.mem != nil && a.mem.parent != nil; isPart && k.reachesParents {
			a.Whole = a.mem.parent.data
		}
		run.Args = append(run.Args, a.Arg)
		run.Indirect, run.follows = run.Indirect || a.shared, run.follows || a.shared || a.linked
	}
	needs, err := k.needs()
	if err != nil {
		return err
	}
	// SYCL says of every kernel that it may follow pointers. To believe it would cost each its aliasing facts.
	run.follows = run.follows && k.followsPointers()
	run.Indirect = run.Indirect || run.follows
	if local := localBytes(needs, run.args); local > cpu.MaxLocalBytes {
		return driver.Errorf(driver.OutOfResources, "kernel %s needs %d bytes of local memory, and the limit is %d", k.signature.Name, local, cpu.MaxLocalBytes)
	}
	return nil
}

func (k *Kernel) followsPointers() bool {
	effects, err := k.Effects()
	return err != nil || effects.Indirect != 0
}

func (run *kernelRun) reach() (all [][]byte) {
	if run.follows {
		return everywhere
	}
	for i := range run.args {
		if a := &run.args[i]; a.shared && a.Whole != nil {
			all = append(all, a.Whole)
		} else if (a.shared || a.linked) && a.Memory != nil {
			all = append(all, a.Memory)
		}
	}
	return all
}

func (run *kernelRun) takeRange(r *driver.Range) (err error) {
	run.Dims = r.Dims
	if run.Offset, run.Global, err = checkGlobal(r); err != nil {
		return err
	}
	run.Local, err = run.kernel.checkLocal(r, run.Global)
	return err
}

// checkGlobal returns a range's offset and size in all three dimensions.
func checkGlobal(r *driver.Range) (offset, global [3]uint64, err error) {
	if r.Dims < 1 || r.Dims > 3 {
		return offset, global, driver.Errorf(driver.InvalidWorkDimension, "a range has 1 to 3 dimensions, not %d", r.Dims)
	}
	global = [3]uint64{1, 1, 1}
	for i := range r.Dims {
		if offset[i], global[i] = r.Offset[i], r.Global[i]; offset[i] > math.MaxUint64-global[i] {
			return offset, global, driver.Errorf(driver.InvalidGlobalOffset, "the offset and the size overflow in dimension %d", i)
		}
	}
	if volume(global) > math.MaxInt64 {
		err = driver.Errorf(driver.InvalidGlobalWorkSize, "the global size %v has too many work-items", global)
	}
	return offset, global, err
}

// checkLocal returns the local size in all three dimensions, or zeros for the device to choose.
func (k *Kernel) checkLocal(r *driver.Range, global [3]uint64) ([3]uint64, error) {
	required := k.requiredSize()
	local := required
	if slices.Max(r.Local[:r.Dims]) != 0 {
		local = [3]uint64{1, 1, 1}
		copy(local[:], r.Local[:r.Dims])
	} else if required[0] == 0 {
		return local, nil
	}
	var problem string
	switch items := volume(local); {
	case required[0] != 0 && local != required:
		problem = fmt.Sprintf("is not the %v that the kernel requires", required)
	case items == 0 || items > cpu.MaxGroupSize:
		problem = fmt.Sprintf("does not have 1 to %d work-items", cpu.MaxGroupSize)
	case k.needsUniformGroups() && global[0]%local[0]|global[1]%local[1]|global[2]%local[2] != 0:
		problem = fmt.Sprintf("does not divide the global size %v", global)
	default:
		return local, nil
	}
	return local, driver.Errorf(driver.InvalidWorkGroupSize, "the local size %v of kernel %s %s", local, k.signature.Name, problem)
}

// SuggestLocalSize returns the local size that a launch would get if it gave none.
func (q *Queue) SuggestLocalSize(k *Kernel, r driver.Range) ([3]uint64, error) {
	if k.program.context != q.context {
		return [3]uint64{}, otherContext("the kernel")
	}
	_, global, err := checkGlobal(&r)
	if err == nil && slices.Contains(global[:], 0) {
		err = driver.Errorf(driver.InvalidGlobalWorkSize, "the global size %v is empty", global)
	}
	if required := k.requiredSize(); err != nil || required[0] != 0 {
		return required, err
	}
	return q.device.cpu.LocalSize(k.code, global), nil
}

func (run *kernelRun) run(cancel *cpu.Cancel) error {
	if slices.ContainsFunc(run.held, func(m *Mem) bool { return m.storage.isStale() }) {
		return run.overwriting(func() error { return run.start(cancel) })
	}
	return run.start(cancel)
}

func (run *kernelRun) start(cancel *cpu.Cancel) error {
	k := run.kernel
	run.Cancel, run.Output, run.Owner = cancel, os.Stdout, k.program.context
	run.Around = (*surroundings)(k)
	if run.recorded != nil {
		return k.locate(run.recorded.Run(run.device, k.code, &run.Launch))
	}
	return k.locate(run.device.Run(k.code, &run.Launch))
}

// locate adds the place in the source to the error of a launch.
func (k *Kernel) locate(err error) error {
	if err == nil {
		return nil
	}
	place := func(pos source.Pos) string { return k.linked.Position(pos).String() }
	if report, ok := errors.AsType[*check.Report](err); ok {
		return Finding(report.Describe(place))
	}
	if fault, ok := errors.AsType[*launch.Fault](err); ok && fault.Pos != source.NoPos {
		return fmt.Errorf("%s: %w", place(fault.Pos), err)
	}
	return err
}

func (run *kernelRun) release() {
	drop(run.held...)
	drop(run.kernel)
	clear(run.args)
	clear(run.held)
	clear(run.Args)
	*run = kernelRun{Launch: cpu.Launch{Args: run.Args[:0]}, args: run.args[:0], held: run.held[:0]}
	kernelRuns.Put(run)
}
