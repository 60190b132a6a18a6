package kernelgen

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/clove-cl/clove/internal/codegen"
	"github.com/clove-cl/clove/internal/compile"
	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/interp"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/native"
	"github.com/clove-cl/clove/internal/spmd/plan"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

// variant is a kernel's first launch, compiled and run without the device, so that it can have any
// gang and assume any part of the truth.
type variant struct {
	*rig
	*oracle
	kernel  *compile.Kernel
	request compile.Request
	storage launch.Storage
	block   launch.Block
	slice   launch.Slice
	words   [16]uint64
	stop    atomic.Bool
}

// runVariant assumes everything if rng is nil. A failure names the first stage that has it.
func (r *rig) runVariant(o *oracle, target *codegen.Target, rng *rand.Rand) (err error) {
	v := &variant{rig: r, oracle: o}
	if v.kernel, err = compile.Prepare(o.module.Clone()); err != nil {
		return err
	}
	if err := cmp.Or(v.kernel.Module.Verify(), v.storage.Place(v.kernel.Module.Variables)); err != nil {
		return fmt.Errorf("prepare: %w", err)
	}
	v.describe(target)
	if rng != nil {
		v.vary(rng)
	}
	if r.thread != nil {
		if err = v.runMachineCode(); err == nil {
			return nil
		}
	}
	if err = cmp.Or(v.runStages(), err); err != nil {
		return fmt.Errorf("%s: %w\n%+v %+v", target.Name, err, v.request.Choice, v.request.Spec)
	}
	return nil
}

// describe fills in the block and the request.
func (v *variant) describe(target *codegen.Target) {
	l, b := v.k.Launches[0], &v.block
	*b = launch.Block{Dims: uint64(len(l.Global)), Global: sizes(l.Global), Local: sizes(l.Local), Offset: sizes(l.Offset), Args: address(&v.words)}
	for d := range 3 {
		b.Global[d], b.Local[d] = max(b.Global[d], 1), max(b.Local[d], 1)
		b.Groups[d] = (b.Global[d] + b.Local[d] - 1) / b.Local[d]
	}
	v.slice.End = b.Global
	spec := launch.Spec{Local: b.Local, Global: b.Global, ZeroOffset: b.Offset == [3]uint64{}, SmallIDs: true, SmallBuffers: v.k.Far == NotFar}
	for d, size := range b.Global {
		spec.SmallIDs = spec.SmallIDs && b.Offset[d] <= launch.MaxSmall-size
	}
	for i, a := range v.arguments(v.k, l) {
		overlaps, isTable := (i == 1 || i == 2) && (l.Aliased || l.Shared), len(a.Memory) <= launch.MaxTable
		fact := launch.Arg{NoAlias: a.Kind == cpu.Buffer && !overlaps, Bytes: choose(isTable, len(a.Memory), 0)}
		spec.Args = append(spec.Args, choose(a.Kind == cpu.Scalar, launch.Arg{Known: true, Bits: a.Bits}, fact))
	}
	v.request = compile.Request{Target: target, Threads: 2, Address: v.storage.Address, Verify: true, Spec: spec}
	if v.kernel.NeedsGroups {
		v.request.Spec.Group = b.Local
		for d, size := range b.Global {
			v.request.Spec.GroupVaries[d] = size%b.Local[d] != 0
		}
	}
}

func (v *variant) vary(rng *rand.Rand) {
	keep, s := func() bool { return rng.IntN(3) > 0 }, &v.request.Spec
	v.request.Verify, v.request.Speculate = rng.IntN(4) == 0, keep()
	v.request.Refill, v.request.Prefetch = plan.Refill(rng.IntN(3)), !keep()
	v.request.Trips = choose(keep(), plan.VectorTrips, plan.Trips(rng.IntN(2)))
	if v.kernel.NeedsGroups {
		v.request.Region = max(rng.IntN(8)-3, 0)
	}
	if keep() {
		v.request.Gang = shape.Gang{Lanes: choose(rng.IntN(8) == 0, 1, 0), Cols: 1 << rng.IntN(4), Rows: [...]int{1, 1, 2, 4}[rng.IntN(4)]}
	}
	if slices.Contains(v.k.Themes, Idioms) && !keep() { // some are for scalars
		v.request.Gang = shape.Scalar
	}
	for d := range 3 {
		s.Global[d] = choose(keep(), s.Global[d], 0)
		s.Local[d] = choose(keep(), s.Local[d], 0)
		if v.kernel.NeedsGroups && !keep() {
			s.Group[d], s.GroupVaries[d] = s.Group[d]+rng.Uint64N(s.Group[d]+1), true
		}
	}
	s.ZeroOffset, s.SmallIDs, s.SmallBuffers = s.ZeroOffset && keep(), s.SmallIDs && rng.IntN(8) > 0, s.SmallBuffers && rng.IntN(8) > 0
	s.PastCaches = rng.IntN(2) == 0
	for i := range s.Args {
		s.Args[i] = choose(keep(), s.Args[i], launch.Arg{})
	}
}

func address[T any](p *T) uint64 { return uint64(uintptr(unsafe.Pointer(p))) }

// launch runs the range once, with junk in scratch memory, of which the code uses that many bytes.
func (v *variant) launch(scratchBytes int, run func(scratch []byte) error) error {
	size := (scratchBytes + launch.ScratchAlign - 1) &^ (launch.ScratchAlign - 1)
	scratch := v.scratch[len(v.scratch)-size-v.k.LocalBytes:]
	for i := range scratch {
		scratch[i] = 0xa5
	}
	for i, a := range v.arguments(v.k, v.k.Launches[0]) {
		v.words[i] = choose(a.Kind == cpu.Local, uint64(size), wordOf(a))
	}
	v.block.ScratchBytes = uint64(len(scratch))
	v.stop.Store(false)
	defer limit(v.patience, func() { native.Interrupt(&v.stop) })()
	defer runtime.KeepAlive(v)
	return cmp.Or(run(scratch), v.check(v.oracle, 0, v.request.Target.Lanes))
}

func (v *variant) runMachineCode() error {
	built, err := v.kernel.Compile(v.request)
	if err != nil {
		return err
	}
	code := must(native.Load(built.Text))
	defer code.Free()
	return v.launch(built.ScratchBytes, func(scratch []byte) error {
		v.thread.Watch(&v.stop)
		defer v.thread.Watch(nil)
		if fault := v.thread.Call(code, address(&v.block), address(&v.slice), launch.Address(scratch)); fault != nil {
			return fmt.Errorf("machine code faults\n%+v", fault)
		}
		return nil
	})
}

// runStages interprets the IR after each pass, and blames the first that is wrong.
func (v *variant) runStages() error {
	names, modules := []string{"prepare"}, []*ir.Module{v.kernel.Module}
	request := v.request
	request.Verify = true
	request.Observe = func(pass string, m *ir.Module) {
		if !strings.HasPrefix(pass, "spmd: ") { // regions cannot run by themselves
			names, modules = append(names, pass), append(modules, m.Clone())
		}
	}
	_, result, err := v.kernel.Vectorize(request)
	if err != nil {
		return err
	}
	vectorised, before := false, v.module
	for i, m := range modules {
		p := interp.Load(m, request.Target.Lanes, v.storage.Address)
		if vectorised = vectorised || names[i] == "vectorize"; vectorised {
			err = v.launch(result.ScratchBytes, func(scratch []byte) error {
				_, err := p.Call(&v.stop, address(&v.block), address(&v.slice), launch.Address(scratch))
				return err
			})
		} else {
			err = v.launch(p.ScratchBytes(), func(scratch []byte) error { return p.RunSlice(&v.block, &v.slice, scratch, &v.stop) })
		}
		if err != nil {
			return fmt.Errorf("after %s: %w%s", names[i], err, choose(*showIR, fmt.Sprintf("\n%v\nbecame\n%v", before, m), ""))
		}
		before = m
	}
	return nil
}
