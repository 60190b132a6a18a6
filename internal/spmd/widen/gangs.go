package widen

import (
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/spmd/plan"
	"github.com/clove-cl/clove/internal/spmd/region"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

// runRegion loops over the gangs, and sends each to its copy of the region.
func (e *entry) runRegion(r *plan.Region, all axes) {
	all, g := e.shorten(r, all), r.Gang
	e.eachGang(all, g, func(x, y *ir.Value) {
		if e.kernel.Queue != nil {
			defer e.resume(e.isLastGang(all, g)) // after whichever copy has run
		}
		byVectors := func() { e.eachVector(all, g, x, y, func(x *ir.Value) { e.runVector(r, x, all[0].end) }) }
		if r.Whole == nil {
			byVectors()
			return
		}
		w := e.widen(r.Whole)
		if r.Masked == nil {
			w.run(nil)
			return
		}
		ok := w.checkAssumptions()
		if r.Survivors {
			ok = append(ok, e.noneEnded())
		}
		if r.Overhangs[0] {
			ok = append(ok, e.fits(x, g.Width(), all[0].end))
		}
		if r.Overhangs[1] {
			ok = append(ok, e.fits(y, g.Rows, all[1].end))
		}
		e.ifAll(ok, func() { w.run(nil) }, byVectors)
	})
}

// ifAll branches on each condition, which takes a third of the instructions that combining them would.
func (e *entry) ifAll(conditions []*ir.Value, then, otherwise func()) {
	failed, after := e.NewBlock(), e.NewBlock()
	for _, cond := range conditions {
		passed := e.NewBlock()
		e.Block.BranchTo(cond, passed, failed)
		e.Block = passed
	}
	then()
	e.Block.JumpTo(after)
	e.Block = failed
	otherwise()
	e.Block.JumpTo(after)
	e.Block = after
}

// isLastGang is true if the gang at the current position ends the axes.
func (e *entry) isLastGang(all axes, g shape.Gang) *ir.Value {
	last := e.Const(ir.I1, 1)
	for axis, size := range [...]int{g.Width(), g.Rows, 1} {
		next := e.BinaryInt(ir.Add, e.Get(e.position(axis)), int64(size))
		last = e.Binary(ir.And, last, e.Binary(ir.LeU, all[axis].end, next))
	}
	return last
}

// resume takes whole gangs off the end of the queue once a batch is waiting, and at the last all that are left.
func (e *entry) resume(isLast *ir.Value) {
	q, r := e.kernel.Queue, e.kernel.Regions[1]
	at, width := e.Offset(e.memory, int64(q.LengthAt)), e.Int(ir.I32, int64(r.Gang.Width()))
	length := func() *ir.Value { return e.Load(ir.I32, ir.Private, at) }
	hasAtLeast := func(n *ir.Value) *ir.Value {
		return e.Binary(ir.LeS, e.Select(isLast, e.Int(ir.I32, 1), n), length())
	}
	run := func(first, taken *ir.Value) {
		e.Set(q.First, first)
		e.Set(q.Taken, taken)
		e.Set(q.IsFull, e.Binary(ir.Eq, taken, width))
		e.Set(e.position(0), e.constant(0))
		e.widen(r.Whole).run(nil)
	}
	e.When(hasAtLeast(e.Int(ir.I32, region.Batch)), func() {
		if r.Gang == shape.Scalar { // none goes back, so they can run in the order of their memory
			e.loop(stretch{e.constant(0), e.Emit(ir.ZExt, ir.I64, length())}, 1, func(first *ir.Value) { run(first, width) })
			e.Store(ir.Private, at, e.Int(ir.I32, 0))
			return
		}
		e.Repeat(func() *ir.Value {
			taken := e.Binary(ir.MinS, length(), width)
			left := e.Binary(ir.Sub, length(), taken)
			e.Store(ir.Private, at, left)
			run(e.Emit(ir.ZExt, ir.I64, left), taken)
			return hasAtLeast(width)
		})
	})
}

func (e *entry) fits(at *ir.Value, size int, end *ir.Value) *ir.Value {
	return e.Binary(ir.LeU, e.BinaryInt(ir.Add, at, int64(size)), end)
}

// shorten cuts the axes down to the work-items that a region needs.
func (e *entry) shorten(r *plan.Region, all axes) axes {
	switch {
	case r.Idle:
		for i := range all {
			all[i].end = e.constant(1)
		}
	case r.Count != nil:
		// A count that is negative reads as large, and then the test itself turns the work-items away.
		n := e.widen(r.Guard).early(r.Count, 0)
		if n.Type != ir.I64 {
			n = e.Emit(ir.ZExt, ir.I64, n)
		}
		if r.Survivors { // the first work-items may be gone, and others must pass on what the group shares
			n = e.Select(e.noneEnded(), n, all[0].end)
		}
		all[0].end = e.Binary(ir.MinU, e.BinaryInt(ir.MaxU, n, 1), all[0].end)
	}
	return all
}

func (e *entry) position(axis int) ir.Var { return e.kernel.Position[e.kernel.Walk.Dims[axis]] }

func (e *entry) eachGang(all axes, g shape.Gang, body func(x, y *ir.Value)) {
	e.loop(all[2], 1, func(z *ir.Value) {
		e.loop(all[1], g.Rows, func(y *ir.Value) {
			e.loop(all[0], g.Width(), func(x *ir.Value) {
				for axis, at := range [...]*ir.Value{x, y, z} {
					e.Set(e.position(axis), at)
				}
				body(x, y)
			})
		})
	})
}

// eachVector visits what lies on the axes of the gang at x and y.
func (e *entry) eachVector(all axes, g shape.Gang, x, y *ir.Value, body func(x *ir.Value)) {
	within := func(at *ir.Value, axis, size, step int, body func(*ir.Value)) {
		if size == step {
			body(at)
			return
		}
		e.loop(stretch{at, e.Binary(ir.MinU, e.BinaryInt(ir.Add, at, int64(size)), all[axis].end)}, step, func(at *ir.Value) {
			e.Set(e.position(axis), at)
			body(at)
		})
	}
	within(y, 1, g.Rows, 1, func(*ir.Value) { within(x, 0, g.Width(), g.Lanes, body) })
}

// runVector runs the vector at x, in a row that stops at end.
func (e *entry) runVector(r *plan.Region, x, end *ir.Value) {
	if r.Checked == nil {
		e.runMasked(r, x, end)
		return
	}
	w := e.widen(r.Checked)
	fits := e.fits(x, r.Gang.Lanes, end)
	e.ifAll(append(w.checkAssumptions(), fits), func() { w.run(nil) }, func() { e.runMasked(r, x, end) })
}

func (e *entry) runMasked(r *plan.Region, x, end *ir.Value) {
	w := e.widen(r.Masked)
	var on, some *ir.Value // nil where they are sure to be true
	if r.HasTail {
		left := e.Emit(ir.Trunc, ir.I32, e.BinaryInt(ir.MinU, e.Binary(ir.Sub, end, x), int64(w.Lanes)))
		on = e.Binary(ir.LtS, w.Ramp(w.words(), 0, 1), w.Splat(left))
	}
	if r.Survivors {
		if some = e.survivors(w.words()); on != nil {
			some = e.Binary(ir.And, some, on)
		}
		if on = some; w.Lanes > 1 {
			some = e.Emit(ir.Any, ir.I1, on)
		}
	}
	if r.Masked.Masked() {
		w.mask = w.single(shape.Vectors(false), on)
	}
	e.When(some, func() { w.run(nil) })
}

// survivors is the mask of the work-items at hand that have not ended. Until one has, their notes may
// never have been written.
func (e *entry) survivors(words ir.Type) *ir.Value {
	slot := e.kernel.Slot(e.Builder, func(axis int) *ir.Value { return e.Get(e.position(axis)) })
	first := e.Offset(e.memory, int64(e.kernel.AliveAt))
	notes := e.Load(words, ir.Private, e.Emit(ir.PtrAdd, ir.Ptr, first, e.BinaryInt(ir.Mul, slot, region.Word)))
	return e.BinaryInt(ir.Ne, e.Select(e.noneEnded(), e.Int(words, 1), notes), 0)
}

// widen starts on a copy for the gang at the current position.
func (e *entry) widen(c *plan.Copy) *widener {
	w := e.module.newWidener(e.Builder, c, e.memory)
	for i, in := range c.Inputs {
		p, value := c.Params[i].Value, e.Undef(ir.Ptr)
		if !in.Output {
			value = e.Get(in.From)
		}
		w.values[p.ID] = w.single(c.Of(p), value)
	}
	return w
}
