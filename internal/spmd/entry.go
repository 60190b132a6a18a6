package spmd

import (
	"fmt"
	"unsafe"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
)

// entry writes the function that the device calls. Bodies reach its values through variables.
type entry struct {
	*ir.Builder
	unit     *unit
	head     *ir.Builder // of the block that reads the launch
	block    *ir.Value
	slice    *ir.Value
	memory   *ir.Value // the thread's scratch memory
	scratch  ir.Var    // holds memory
	position [3]ir.Var // of the gang in each dimension
	group    [3]ir.Var // the id in each dimension
	ended    ir.Var    // not 0 once a work-item of the group has ended
	fields   map[uintptr]ir.Var
}

func (u *unit) newEntry(kernel *ir.Func) *entry {
	f := ir.NewFunc(kernel.Name)
	f.Pos = kernel.Pos
	u.module.Funcs = append(u.module.Funcs, f)
	e := &entry{unit: u, head: ir.NewBuilder(f.Entry()), Builder: ir.NewBuilder(f.NewBlock()), fields: map[uintptr]ir.Var{}}
	f.Entry().JumpTo(e.Block)
	e.block, e.slice, e.memory = f.AddParam("block", ir.Ptr), f.AddParam("slice", ir.Ptr), f.AddParam("scratch", ir.Ptr)
	e.scratch, e.ended = e.keep(e.memory), f.NewVar(ir.I32)
	for i := range e.position {
		e.position[i], e.group[i] = f.NewVar(ir.I64), f.NewVar(ir.I64)
	}
	return e
}

func (e *entry) keep(v *ir.Value) ir.Var {
	x := e.NewVar(v.Type)
	e.head.Set(x, v)
	return x
}

func (e *entry) read(t ir.Type, p *ir.Value, offset uintptr) *ir.Value {
	return e.head.Load(t, ir.Constant, e.head.Offset(p, int64(offset)))
}

const wordBytes = unsafe.Sizeof(uint64(0))

func (e *entry) argument(p ir.Parameter, i int) ir.Var {
	words, at := e.read(ir.Ptr, e.block, unsafe.Offsetof(launch.Block{}.Args)), uintptr(i)*wordBytes
	if p.Space == ir.Local {
		return e.keep(e.head.Emit(ir.PtrAdd, ir.Ptr, e.memory, e.read(ir.I64, words, at)))
	}
	return e.keep(e.read(p.Value.Type, words, at))
}

func (e *entry) field(t ir.Type, offset uintptr) ir.Var {
	if _, ok := e.fields[offset]; !ok {
		e.fields[offset] = e.keep(e.read(t, e.block, offset))
	}
	return e.fields[offset]
}

func (e *entry) query(op ir.Op, d int) ir.Var {
	var b launch.Block
	at := uintptr(d) * wordBytes
	switch op {
	case ir.WorkDim:
		return e.field(ir.I32, unsafe.Offsetof(b.Dims))
	case ir.PrintBuffer:
		return e.field(ir.Ptr, unsafe.Offsetof(b.Print))
	case ir.GlobalOffset:
		at += unsafe.Offsetof(b.Offset)
	case ir.GlobalSize:
		at += unsafe.Offsetof(b.Global)
	case ir.EnqueuedLocalSize:
		at += unsafe.Offsetof(b.Local)
	default:
		at += unsafe.Offsetof(b.Groups)
	}
	return e.field(ir.I64, at)
}

func (e *entry) scratchBytes() ir.Var {
	return e.field(ir.I64, unsafe.Offsetof(launch.Block{}.ScratchBytes))
}

// stretch is the bounds of a loop, which has at least one iteration.
type stretch struct {
	begin, end *ir.Value
}

func (e *entry) constant(n int) *ir.Value { return e.Int(ir.I64, int64(n)) }

// sliceIn is the slice in one dimension.
func (e *entry) sliceIn(d int) stretch {
	if e.unit.Spec.Global[d] == 1 {
		return stretch{e.constant(0), e.constant(1)}
	}
	var s launch.Slice
	at := uintptr(d) * wordBytes
	return stretch{e.read(ir.I64, e.slice, unsafe.Offsetof(s.Begin)+at), e.read(ir.I64, e.slice, unsafe.Offsetof(s.End)+at)}
}

func (e *entry) loop(s stretch, step int, body func(at *ir.Value)) {
	if s.begin.Op == ir.Const && s.end.Op == ir.Const && s.end.Int()-s.begin.Int() <= int64(step) {
		body(s.begin)
		return
	}
	counter := e.NewVar(ir.I64)
	e.Set(counter, s.begin)
	repeat(e.Builder, func() *ir.Value {
		at := e.Get(counter)
		body(at)
		next := e.BinaryInt(ir.Add, at, int64(step))
		next.Flags = ir.NoSignedWrap | ir.NoUnsignedWrap
		e.Set(counter, next)
		return e.Binary(ir.LtU, next, s.end)
	})
}

// write finishes the entry point, and returns the grain of its slices.
func (e *entry) write(regions []*region) (grain [3]uint64) {
	grain = e.runSlice(regions)
	if e.unit.streams {
		e.Emit(ir.Fence, ir.Void)
	}
	e.Block.ReturnWith()
	e.BuildSSA()
	return grain
}

func (e *entry) runSlice(regions []*region) (grain [3]uint64) {
	walk := &e.unit.walk
	if e.unit.Traits.NeedsGroups {
		e.eachGroup(2, func() { e.runRegions(regions, e.groupAxes()) })
		grain = e.unit.Spec.Local
	} else {
		var axes [3]stretch
		for a := range axes {
			axes[a] = e.sliceIn(walk.dims[a])
		}
		g := e.runRegion(regions[0], axes)
		grain[walk.dims[0]], grain[walk.dims[1]], grain[walk.dims[2]] = uint64(g.width()), uint64(g.Rows), 1
	}
	return grain
}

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
		e.Set(e.group[d], id)
		e.eachGroup(d-1, body)
	})
}

func (e *entry) launchSize(query ir.Op, d int) *ir.Value {
	if lo, hi, ok := e.unit.Spec.Bounds(query, uint64(d)); ok && lo == hi {
		return e.Int(ir.I64, lo)
	}
	return e.head.Get(e.query(query, d))
}

// groupAxes spans the group at hand.
func (e *entry) groupAxes() (axes [3]stretch) {
	size := func(d int) *ir.Value {
		if !e.unit.Spec.GroupVaries[d] {
			return e.constant(int(e.unit.Spec.Group[d]))
		}
		local := e.launchSize(ir.EnqueuedLocalSize, d)
		return e.Binary(ir.MinU, local, e.Binary(ir.Sub, e.launchSize(ir.GlobalSize, d), e.Binary(ir.Mul, e.Get(e.group[d]), local)))
	}
	for a := range axes {
		switch walk := &e.unit.walk; {
		case walk.extent(a) != 0:
			axes[a] = stretch{e.constant(0), e.constant(walk.extent(a))}
		case walk.linear:
			axes[a] = stretch{e.constant(0), e.Binary(ir.Mul, size(0), e.Binary(ir.Mul, size(1), size(2)))}
		default:
			axes[a] = stretch{e.constant(0), size(walk.dims[a])}
		}
	}
	return axes
}

// runRegions takes one group from barrier to barrier. If its gangs leave a region for different
// barriers, only a part of it has reached each.
func (e *entry) runRegions(regions []*region, axes [3]stretch) {
	starts := map[*region]*ir.Block{nil: e.NewBlock()}
	for _, r := range regions {
		starts[r] = e.NewBlock()
	}
	e.Set(e.ended, e.Int(ir.I32, 0))
	e.Block.JumpTo(starts[regions[0]])
	for _, r := range regions {
		e.Block = starts[r]
		if r.needsAll && r.thinned {
			e.At = r.pos
			e.EmitImm(ir.Trap, ir.Void, uint64(ir.TrapBarrier), e.Not(e.noneEnded()))
		}
		for _, pair := range r.renewed {
			e.Set(pair[0], e.Get(pair[1]))
		}
		for _, x := range r.exits {
			e.Set(x.taken, e.Int(ir.I32, 0))
		}
		if e.runRegion(r, axes); len(r.exits) == 0 {
			e.Block.JumpTo(starts[nil])
			continue
		}
		last := len(r.exits) - 1
		for i, x := range r.exits[:last] {
			leave, stay := e.NewBlock(), e.NewBlock()
			e.Block.BranchTo(e.BinaryInt(ir.Ne, e.Get(x.taken), 0), leave, stay)
			e.Block, e.At = leave, x.to.pos
			for _, other := range r.exits[i+1:] {
				if other.to == nil && r.thins {
					e.Set(e.ended, e.Binary(ir.Or, e.Get(e.ended), e.Get(other.taken)))
				} else {
					e.EmitImm(ir.Trap, ir.Void, uint64(ir.TrapBarrier), e.BinaryInt(ir.Ne, e.Get(other.taken), 0))
				}
			}
			leave.JumpTo(starts[x.to])
			e.Block = stay
		}
		e.Block.JumpTo(starts[r.exits[last].to])
	}
	e.Block = starts[nil]
}

// runRegion loops over the gangs. Those that overhang the axes, fail the check of the assumptions or
// may lack work-items that have ended are run one masked vector at a time.
func (e *entry) runRegion(r *region, axes [3]stretch) Gang {
	u := e.unit
	whole := e.shorten(r, &axes)
	if alone := (Gang{1, 1, 1}); r.inTurn {
		// The lane whose turn has come would stay in the loop until the others left it.
		whole = u.analyze(r.flow(), alone, u.inputShapes(r.body, alone), options{})
	} else if whole == nil {
		whole = u.tune(r.body)
	}
	f, g, extent := whole.flow, whole.gang, [2]int{u.walk.extent(0), u.walk.extent(1)}
	if u.Explain != nil && !r.isIdle() {
		u.Explain(Note{r.pos, fmt.Sprintf("runs %d work-items at a time: %d lanes x %d vectors x %d rows", g.size(), g.Lanes, g.Cols, g.Rows)})
	}
	overhangs := [2]bool{g.width() > 1 && (extent[0] == 0 || extent[0]%g.width() != 0), g.Rows > 1 && (extent[1] == 0 || extent[1]%g.Rows != 0)}
	assumes, thinned := whole.assumes(), r.thinned && !r.isIdle()
	e.eachGang(axes, g, func(x, y *ir.Value) {
		one := func(explains bool) {
			e.eachVector(axes, g, x, y, func(x *ir.Value) { e.runVector(whole, axes[0], x, thinned, explains) })
		}
		if overhangs[0] && g.parts() == 1 && !assumes && (u.MaskRegs || f.Size() > largeBody || extent[0] > 0 && extent[0] < g.Lanes) {
			one(true)
			return
		}
		w := e.widen(whole, true)
		if !overhangs[0] && !overhangs[1] && !assumes && !thinned {
			w.run(nil)
			return
		}
		ok := w.checkAssumptions()
		if thinned {
			ok = e.Binary(ir.And, ok, e.noneEnded())
		}
		if overhangs[0] {
			ok = e.Binary(ir.And, ok, e.Binary(ir.LeU, e.BinaryInt(ir.Add, x, int64(g.width())), axes[0].end))
		}
		if overhangs[1] {
			ok = e.Binary(ir.And, ok, e.Binary(ir.LeU, e.BinaryInt(ir.Add, y, int64(g.Rows)), axes[1].end))
		}
		choose(e.Builder, ok, func() { w.run(nil) }, func() { one(false) })
	})
	return g
}

func (e *entry) moveTo(axis int, at *ir.Value) { e.Set(e.position[e.unit.walk.dims[axis]], at) }

func (e *entry) eachGang(axes [3]stretch, g Gang, body func(x, y *ir.Value)) {
	e.loop(axes[2], 1, func(z *ir.Value) {
		e.loop(axes[1], g.Rows, func(y *ir.Value) {
			e.loop(axes[0], g.width(), func(x *ir.Value) {
				e.moveTo(0, x)
				e.moveTo(1, y)
				e.moveTo(2, z)
				body(x, y)
			})
		})
	})
}

// eachVector visits what lies on the axes of the gang at x and y.
func (e *entry) eachVector(axes [3]stretch, g Gang, x, y *ir.Value, body func(x *ir.Value)) {
	within := func(at *ir.Value, axis, size, step int, body func(*ir.Value)) {
		if size == step {
			body(at)
			return
		}
		e.loop(stretch{at, e.Binary(ir.MinU, e.BinaryInt(ir.Add, at, int64(size)), axes[axis].end)}, step, func(at *ir.Value) {
			e.moveTo(axis, at)
			body(at)
		})
	}
	within(y, 1, g.Rows, 1, func(*ir.Value) { within(x, 0, g.width(), g.Lanes, body) })
}

// runVector runs the vector at x of a gang that failed its check, assuming nothing. A packed gang
// is so wide that most of its vectors would pass, so there each has a check of its own first.
func (e *entry) runVector(whole *analysis, row stretch, x *ir.Value, thinned, explains bool) {
	one := Gang{whole.gang.Lanes, 1, 1}
	start := func(o options) *widener {
		return e.widen(e.unit.analyze(whole.flow, one, e.unit.inputShapes(whole.body, one), o), explains)
	}
	masked := func() {
		w := start(options{})
		var on *ir.Value // nil for all the lanes
		if extent := e.unit.walk.extent(0); one.Lanes > 1 && (extent == 0 || extent%one.Lanes != 0) {
			left := e.Emit(ir.Trunc, ir.I32, e.BinaryInt(ir.MinU, e.Binary(ir.Sub, row.end, x), int64(one.Lanes)))
			on = e.Binary(ir.LtS, w.ramp(w.vec(ir.I32), 0, 1), w.splat(left))
		}
		if thinned {
			e.runSurvivors(w, on)
			return
		}
		if on != nil {
			w.mask = w.single(vectors(false), on)
		}
		w.run(nil)
	}
	if thinned || !whole.packs || !whole.assumes() || e.unit.walk.extent(1) == 1 {
		masked()
		return
	}
	w := start(whole.options)
	fits := e.Binary(ir.LeU, e.BinaryInt(ir.Add, x, int64(one.Lanes)), row.end)
	choose(e.Builder, e.Binary(ir.And, fits, w.checkAssumptions()), func() { w.run(nil) }, masked)
}

// widen starts on a body for the gang at the current position.
func (e *entry) widen(a *analysis, explains bool) *widener {
	w := e.unit.newWidener(e.Builder, a, e.memory)
	w.explains = explains && e.unit.Explain != nil
	for i, in := range a.inputs {
		p, value := a.Params[i].Value, e.Undef(ir.Ptr)
		if !in.output {
			value = e.Get(in.from)
		}
		w.values[p.ID] = w.single(a.of(p), value)
	}
	return w
}
