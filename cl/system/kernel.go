package system

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/clove-cl/clove/internal/driver"
)

// kernel gives each launch its own arguments: it sets them and enqueues under one lock.
type kernel struct {
	object
	context *clContext

	program uintptr // which the kernel retains
	name    string

	mu       sync.Mutex
	launcher uintptr     // the kernel object that launches: at first the handle, later one from renew
	args     []argument  // what the driver has, so that a launch sets only what differs
	listed   allocations // the shared allocations that it has been told of
	// A launch's script and its operands live here, where they need no allocation.
	script script
	extent driver.Range
	after  []uintptr
}

type argument struct {
	driver.Arg
	handle uintptr // of its Object
}

func (p *program) CreateKernel(name string) (driver.Kernel, error) {
	defer keepSignals()()
	handle, err := p.lib.create(clCreateKernel, p.handle, cString(name))
	if err != nil {
		return nil, err
	}
	return &kernel{object: object{p.lib, handle}, context: p.context, program: p.handle, name: name, launcher: handle}, nil
}

func (k *kernel) Info(name driver.Param) ([]byte, error) {
	return k.lib.query(clGetKernelInfo, k.handle, name)
}

func (k *kernel) Release() error {
	return errors.Join(k.releaseLauncher(), k.lib.call(clReleaseKernel, k.handle))
}

func (k *kernel) releaseLauncher() error {
	if k.launcher == k.handle {
		return nil
	}
	return k.lib.call(clReleaseKernel, k.launcher)
}

func (k *kernel) ArgInfo(index uint32, name driver.Param) ([]byte, error) {
	return k.lib.query(clGetKernelArgInfo, k.handle, index, name)
}

func (k *kernel) WorkGroupInfo(device driver.Device, name driver.Param) ([]byte, error) {
	return k.lib.query(clGetKernelWorkGroupInfo, k.handle, handleOf(device), name)
}

func (k *kernel) SubGroupInfo(device driver.Device, name driver.Param, input []uint64) ([]byte, error) {
	answer := make([]byte, 8, 24)
	if name == driver.KernelLocalSizeForSubGroupCount {
		answer = answer[:24]
	}
	return answer, k.lib.call(clGetKernelSubGroupInfo, k.handle, handleOf(device), name, 8*len(input), input, len(answer), answer, nil)
}

func (q *queue) Launch(s driver.Sync, dk driver.Kernel, r driver.Range, args []driver.Arg) (driver.Event, error) {
	return q.submit(s, func(e *event) error { return dk.(*kernel).launch(e, s, &r, args) })
}

func (k *kernel) launch(e *event, s driver.Sync, r *driver.Range, args []driver.Arg) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	var err error
	if shared := slices.ContainsFunc(args, func(a driver.Arg) bool { return a.Kind == driver.ArgSVM }); shared || k.listed != nil {
		err = k.reachSVM(e, shared)
	}
	if err == nil {
		err = k.setArgs(args)
	}
	if err == nil {
		err = k.enqueue(e, s, r)
	}
	if err != nil {
		clear(k.args)
	}
	return err
}

// enqueue ends the script with the launch itself, and runs it.
func (k *kernel) enqueue(e *event, s driver.Sync, r *driver.Range) error {
	k.extent, k.after = *r, k.after[:0]
	for _, before := range s.After {
		k.after = append(k.after, handleOf(before))
	}
	settings := len(k.script)
	k.script = append(k.script, k.lib.launch, 9, e.queue.handle, k.launcher, uintptr(r.Dims),
		sizes(&k.extent.Offset), sizes(&k.extent.Global), sizes(&k.extent.Local), uintptr(len(k.after)), first(k.after), addressOf(&e.handle), 0)
	code := k.script.run()
	if code == 0 {
		return nil
	}
	// Find out whether an argument was to blame.
	for calls := k.script[:settings]; len(calls) > 0; calls = calls[6:] {
		if err := k.lib.call(clSetKernelArg, calls[2], calls[3], calls[4], calls[5]); err != nil {
			return fmt.Errorf("argument %d: %w", calls[3]+1, err)
		}
	}
	return check(clEnqueueNDRangeKernel, code)
}

// sizes returns the address of an array on the heap, or null for all zeros.
func sizes(s *[3]uint64) uintptr {
	if *s == [3]uint64{} {
		return 0
	}
	return addressOf(s)
}

// setArgs starts the launch's script with the arguments that have changed.
func (k *kernel) setArgs(args []driver.Arg) error {
	if k.script = k.script[:0]; len(k.args) != len(args) {
		k.args = make([]argument, len(args))
	}
	for i := range args {
		arg, old := &args[i], &k.args[i]
		if arg.Kind == old.Kind && arg.Object == old.Object && arg.Size == old.Size && bytes.Equal(arg.Value, old.Value) {
			continue
		}
		old.Kind, old.Object, old.Size, old.Value = arg.Kind, arg.Object, arg.Size, append(old.Value[:0], arg.Value...)
		size, value := uintptr(arg.Size), uintptr(0)
		switch arg.Kind {
		case driver.ArgSVM:
			old.Kind = driver.ArgUnset // the same address may be another allocation next time
			if err := k.lib.call(clSetKernelArgSVMPointer, k.launcher, i, arg.Pointer); err != nil {
				return fmt.Errorf("argument %d: %w", i+1, err)
			}
			continue
		case driver.ArgValue:
			size, value = uintptr(len(old.Value)), first(old.Value)
		case driver.ArgMem, driver.ArgSampler:
			old.handle = handleOf(arg.Object)
			size, value = 8, addressOf(&old.handle)
		}
		k.script = k.script.add(k.lib.setArg, k.launcher, uintptr(i), size, value)
	}
	return nil
}

// reachSVM keeps what the driver has been told of alive for the launch e. If that has shared
// arguments, it lets the kernel follow pointers into any allocation of the context.
func (k *kernel) reachSVM(e *event, shared bool) error {
	all := k.context.borrowSVM()
	e.memory = all
	if freed := len(k.listed) > len(all) || !slices.Equal(k.listed, all[:len(k.listed)]); freed {
		if err := k.renew(); err != nil {
			return err
		}
	}
	if !shared || len(k.listed) == len(all) {
		return nil
	}
	err := k.lib.call(clSetKernelExecInfo, k.launcher, driver.KernelExecInfoSVMPtrs, 8*len(all), all.addresses())
	if err == nil {
		k.listed = all
	}
	return err
}

// renew takes a new kernel object, which is the one way to make every driver forget an allocation:
// NVIDIA's crashes on an empty list, and fails later launches after a shorter one.
func (k *kernel) renew() error {
	defer keepSignals()()
	fresh, err := k.lib.create(clCreateKernel, k.program, cString(k.name))
	if err != nil {
		return err
	}
	err = k.releaseLauncher()
	k.launcher, k.args, k.listed = fresh, nil, nil
	return err
}
