package widen

import (
	"unsafe"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/spmd/plan"
	"github.com/clove-cl/clove/internal/spmd/region"
)

// entry writes the function that the device calls. Bodies reach its values through variables.
type entry struct {
	*ir.Builder
	module *module
	kernel *plan.Kernel
	head   *ir.Builder // of the block that reads the launch
	block  *ir.Value
	slice  *ir.Value
	memory *ir.Value // the thread's scratch memory
}

func (m *module) writeEntry() {
	k := m.kernel
	f := ir.NewFunc(k.Body.Name)
	f.Pos, m.funcs = k.Body.Pos, []*ir.Func{f}
	e := &entry{module: m, kernel: k, head: ir.NewBuilder(f.Entry()), Builder: ir.NewBuilder(f.NewBlock())}
	f.Entry().JumpTo(e.Block)
	e.block, e.slice, e.memory = f.AddParam("block", ir.Ptr), f.AddParam("slice", ir.Ptr), f.AddParam("scratch", ir.Ptr)
	// These are f's first variables, so they get the indices that the bodies know them by.
	for _, v := range k.Declared {
		if x := f.NewVar(v.Type); v.Source != region.Unset {
			e.head.Set(x, e.initial(v))
		}
	}
	if k.Queue != nil {
		e.Store(ir.Private, e.Offset(e.memory, int64(k.Queue.LengthAt)), e.Int(ir.I32, 0))
	}
	if k.Traits.NeedsGroups {
		e.eachGroup(2, func() { e.runRegions(e.groupAxes()) })
	} else {
		dims := k.Walk.Dims
		e.runRegion(k.Regions[0], axes{e.sliceIn(dims[0]), e.sliceIn(dims[1]), e.sliceIn(dims[2])})
	}
	if k.Streams {
		e.Emit(ir.Fence, ir.Void)
	}
	e.Block.ReturnWith()
	f.BuildSSA()
}

func (e *entry) read(t ir.Type, p *ir.Value, offset uintptr) *ir.Value {
	return e.head.Load(t, ir.Constant, e.head.Offset(p, int64(offset)))
}

func (e *entry) initial(v region.Variable) *ir.Value {
	switch v.Source {
	case region.ScratchMemory:
		return e.memory
	case region.Field:
		return e.read(v.Type, e.block, v.Offset)
	}
	words := e.read(ir.Ptr, e.block, unsafe.Offsetof(launch.Block{}.Args))
	if v.Source == region.LocalArgument {
		return e.head.Emit(ir.PtrAdd, ir.Ptr, e.memory, e.read(ir.I64, words, v.Offset))
	}
	return e.read(v.Type, words, v.Offset)
}

// stretch is the bounds of a loop, which has at least one iteration.
type stretch struct {
	begin, end *ir.Value
}

// axes is what a region is run for.
type axes [3]stretch

func (e *entry) constant(n int) *ir.Value { return e.Int(ir.I64, int64(n)) }

// sliceIn is the slice in one dimension.
func (e *entry) sliceIn(d int) stretch {
	if e.kernel.Spec.Global[d] == 1 {
		return stretch{e.constant(0), e.constant(1)}
	}
	var s launch.Slice
	at := uintptr(d) * region.ArgumentBytes
	return stretch{e.read(ir.I64, e.slice, unsafe.Offsetof(s.Begin)+at), e.read(ir.I64, e.slice, unsafe.Offsetof(s.End)+at)}
}

func (e *entry) loop(s stretch, step int, body func(at *ir.Value)) {
	if s.begin.Op == ir.Const && s.end.Op == ir.Const && s.end.Int()-s.begin.Int() <= int64(step) {
		body(s.begin)
		return
	}
	counter := e.NewVar(ir.I64)
	e.Set(counter, s.begin)
	e.Repeat(func() *ir.Value {
		at := e.Get(counter)
		body(at)
		next := e.BinaryInt(ir.Add, at, int64(step))
		next.Flags = ir.NoSignedWrap | ir.NoUnsignedWrap
		e.Set(counter, next)
		return e.Binary(ir.LtU, next, s.end)
	})
}

// eachGroup loops over those of the slice, in dimensions d and below.
func (e *entry) eachGroup(d int, body func()) {
	if d < 0 {
		body()
		return
	}
	s, size := e.sliceIn(d), e.launchSize(ir.EnqueuedLocalSize, d)
	if s.begin.Op != ir.Const {
		roundedUp := e.head.Binary(ir.Add, s.end, e.head.BinaryInt(ir.Sub, size, 1))
		s = stretch{e.head.Binary(ir.DivU, s.begin, size), e.head.Binary(ir.DivU, roundedUp, size)}
	}
	e.loop(s, 1, func(id *ir.Value) {
		e.Set(e.kernel.Group[d], id)
		e.eachGroup(d-1, body)
	})
}

func (e *entry) launchSize(query ir.Op, d int) *ir.Value {
	if lo, hi, ok := e.kernel.Spec.Bounds(query, uint64(d)); ok && lo == hi {
		return e.Int(ir.I64, lo)
	}
	t, offset := region.FieldOf(query, d)
	return e.read(t, e.block, offset)
}

// groupAxes spans the group at hand.
func (e *entry) groupAxes() (all axes) {
	k := e.kernel
	size := func(d int) *ir.Value {
		if !k.Spec.GroupVaries[d] {
			return e.constant(int(k.Spec.Group[d]))
		}
		local := e.launchSize(ir.EnqueuedLocalSize, d)
		left := e.Binary(ir.Sub, e.launchSize(ir.GlobalSize, d), e.Binary(ir.Mul, e.Get(k.Group[d]), local))
		return e.Binary(ir.MinU, local, left)
	}
	for a := range all {
		switch extent := k.Walk.Extent(a); {
		case extent != 0:
			all[a] = stretch{e.constant(0), e.constant(extent)}
		case k.Walk.Linear:
			all[a] = stretch{e.constant(0), e.Binary(ir.Mul, size(0), e.Binary(ir.Mul, size(1), size(2)))}
		default:
			all[a] = stretch{e.constant(0), size(k.Walk.Dims[a])}
		}
	}
	return all
}

// runRegions takes one group from barrier to barrier.
func (e *entry) runRegions(group axes) {
	k := e.kernel
	starts := map[*region.Region]*ir.Block{nil: e.NewBlock()}
	for _, r := range k.Regions {
		starts[r.Region] = e.NewBlock()
	}
	e.Set(k.Ended, e.Int(ir.I32, 0))
	e.Block.JumpTo(starts[k.Regions[0].Region])
	for _, r := range k.Regions {
		e.Block = starts[r.Region]
		if r.NeedsAll && r.Thinned {
			e.At = r.Pos
			e.failIf(e.Not(e.noneEnded()))
		}
		for _, pair := range r.Renewed {
			e.Set(pair[0], e.Get(pair[1]))
		}
		for _, x := range r.Exits {
			e.Set(x.Taken, e.Int(ir.I32, 0))
		}
		e.runRegion(r, group)
		e.Block.JumpTo(starts[e.leave(r, starts)])
	}
	e.Block = starts[nil]
}

// leave branches to the region that the gangs have come to, and returns the one that is left if they
// came to no other. If they have come to different barriers, only a part of the group has reached each.
func (e *entry) leave(r *plan.Region, starts map[*region.Region]*ir.Block) *region.Region {
	if len(r.Exits) == 0 {
		return nil
	}
	taken := func(x *region.Exit) *ir.Value { return e.BinaryInt(ir.Ne, e.Get(x.Taken), 0) }
	last, ended := len(r.Exits)-1, e.kernel.Ended
	for i, x := range r.Exits[:last] {
		leave, stay := e.NewBlock(), e.NewBlock()
		e.Block.BranchTo(taken(x), leave, stay)
		e.Block, e.At = leave, x.To.Pos
		for _, other := range r.Exits[i+1:] {
			if other.To == nil && r.Thins {
				e.Set(ended, e.Binary(ir.Or, e.Get(ended), e.Get(other.Taken)))
			} else {
				e.failIf(taken(other))
			}
		}
		leave.JumpTo(starts[x.To])
		e.Block = stay
	}
	return r.Exits[last].To
}

func (e *entry) failIf(partial *ir.Value) {
	e.EmitImm(ir.Trap, ir.Void, uint64(ir.TrapBarrier), partial)
}

func (e *entry) noneEnded() *ir.Value { return e.BinaryInt(ir.Eq, e.Get(e.kernel.Ended), 0) }
