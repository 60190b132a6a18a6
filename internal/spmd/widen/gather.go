package widen

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/spmd/plan"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

// location is a vector of addresses for each part: base + index*scale.
type location struct {
	*plan.Addresses
	bases []*ir.Value
	index wide
}

// locate computes the addresses in p for each part of shape s.
func (w *widener) locate(p *ir.Value, how *plan.Addresses, s shape.Shape) location {
	x, at := w.of(p), location{Addresses: how}
	switch how.Form {
	case plan.Strided:
		at.bases = w.build(s, func(row, col int) *ir.Value { return w.start(x, row, col) }).parts
		at.index = w.single(s, w.Ramp(w.Vec(how.Index), 0, x.DX/how.Scale))
	case plan.Absolute:
		at.index, at.bases = w.convert(x, s), w.single(s, w.Const(ir.Ptr, 0)).parts
	case plan.Indexed:
		var base *ir.Value
		at.index = w.build(s, func(row, col int) *ir.Value {
			if col == 0 {
				base = w.flatSum(&how.Sum, row)
			}
			at.bases = append(at.bases, base)
			return w.lanewiseSum(how, w.Const(w.Vec(how.Index), 0), row, col)
		})
	}
	return at
}

// moved is the location so many bytes further on.
func (w *widener) moved(at location, by int64) location {
	at.bases = slices.Clone(at.bases)
	for i, base := range at.bases {
		at.bases[i] = w.Offset(base, by)
	}
	return at
}

// flatSum is the sum of all but the lanewise terms.
func (w *widener) flatSum(s *shape.Sum, row int) *ir.Value {
	base := w.base(w.of(s.Root), row)
	for _, t := range s.Flat {
		base = w.Emit(ir.PtrAdd, ir.Ptr, base, w.BinaryInt(ir.Mul, w.base(w.of(t.Value), row), t.Scale))
	}
	return w.Offset(base, s.Constant)
}

// lanewiseSum adds the lanewise terms to an index.
func (w *widener) lanewiseSum(how *plan.Addresses, index *ir.Value, row, col int) *ir.Value {
	for _, t := range how.Sum.Lanewise {
		index = w.Binary(ir.Add, index, w.BinaryInt(ir.Mul, w.term(how.Index, t.Value, row, col), t.Scale/how.Scale))
	}
	return index
}

// term is one part of a 64-bit value, or the low half of that.
func (w *widener) term(t ir.Type, v *ir.Value, row, col int) *ir.Value {
	x := w.of(v)
	switch {
	case t == ir.I64:
		return w.vector(x, row, col)
	case x.IsAffine():
		low := w.Emit(ir.Trunc, ir.I32, w.start(x, row, col))
		return w.Binary(ir.Add, w.Splat(low), w.Ramp(w.Vec(t), 0, x.DX))
	case v.IsExt() && v.Args[0].Type == ir.I32:
		return w.vector(w.of(v.Args[0]), row, col)
	}
	return w.Emit(ir.Trunc, w.Vec(t), w.vector(x, row, col))
}

// addressAt is the address that a scalar index gives in part i.
func (w *widener) addressAt(at location, i int, index *ir.Value) *ir.Value {
	if index.Type == ir.I32 {
		index = w.Emit(ir.SExt, ir.I64, index)
	}
	return w.Emit(ir.PtrAdd, ir.Ptr, at.bases[i], w.BinaryInt(ir.Mul, index, at.Scale))
}

// addressByLane returns a function that gives one lane's address in part i.
func (w *widener) addressByLane(at location, i int) func(lane *ir.Value) *ir.Value {
	index := w.byLane(indexLanes, at.index.parts[i])
	return func(lane *ir.Value) *ir.Value { return w.addressAt(at, i, index(lane)) }
}

// gathered is a gather, or a scatter.
func (w *widener) gathered(v *ir.Value, s shape.Shape, at location) wide {
	return w.build(s, func(row, col int) *ir.Value {
		i, mask := w.index(row, col), w.maskFor(s, row, col)
		return w.unlessOff(mask, func() []*ir.Value {
			on := mask
			if on == nil {
				on = w.Const(w.Vec(ir.I1), 1)
			}
			var done *ir.Value
			if v.Op == ir.Load {
				done = w.EmitLike(v, w.Vec(v.Type), at.bases[i], at.index.parts[i], on)
				done.Op = ir.Gather
			} else {
				done = w.EmitLike(v, ir.Void, at.bases[i], at.index.parts[i], w.stored(v, row, col), on)
				done.Op = ir.Scatter
			}
			done.Imm = uint64(at.Scale)
			return []*ir.Value{done}
		})[0]
	})
}

// run is the lanes of a vector of addresses that are in step with one of them.
type run struct {
	start *ir.Value // where the first lane would be
	lanes *ir.Value
}

// tested is for addresses that are likely to step by one element, or not at all. If each vector
// has at most one break, as at the end of a row, its two runs are two plain accesses.
//
// Assumes: lanes that look contiguous are (tested in the code, for wrapping too, unless the index is
// proved clear of it).
func (w *widener) tested(v *ir.Value, s shape.Shape, at location) wide {
	t, step := v.AccessType(), w.plan.Of(v.Args[0]).DX
	var runs [][2]run
	astray := w.build(s, func(row, col int) *ir.Value {
		i := w.index(row, col)
		first, last := w.runThrough(at, i, 0, step), w.runThrough(at, i, w.gang.Lanes-1, step)
		rest, mask := w.Not(first.lanes), w.maskFor(s, row, col)
		if mask != nil {
			first.lanes, rest = w.Binary(ir.And, first.lanes, mask), w.Binary(ir.And, rest, mask)
		}
		runs = append(runs, [2]run{first, {last.start, rest}})
		return w.Binary(ir.And, rest, w.Not(last.lanes))
	})
	inRuns := func(row, col int) *ir.Value {
		var got [2]*ir.Value
		both, value := runs[w.index(row, col)], w.stored(v, row, col)
		for i, r := range both {
			if step == 0 {
				got[i] = w.Splat(w.EmitLike(v, t, r.start))
			} else {
				got[i] = w.Access(v, w.Vec(t), r.start, value, r.lanes)
			}
		}
		if v.Op == ir.Store {
			return nil
		}
		return w.Select(both[1].lanes, got[1], got[0])
	}
	result := w.newVariable(s, t)
	keep := func(x wide) {
		if v.Op == ir.Load {
			w.set(result, x)
		}
	}
	w.If(w.Not(w.anyOn(astray)), func() { keep(w.build(s, inRuns)) }, func() { keep(w.gathered(v, s, at)) })
	return w.get(result)
}

// runThrough finds the run that holds one lane of part i. That lane may be off.
func (w *widener) runThrough(at location, i, lane int, step int64) run {
	index, by := at.index.parts[i], step/at.Scale
	own := w.EmitImm(ir.Extract, index.Type.Elem(), uint64(lane), index)
	expected := w.Binary(ir.Add, w.Splat(own), w.Ramp(index.Type, -int64(lane)*by, by))
	lanes := w.Binary(ir.Eq, index, expected)
	if !at.Clear { // indices that wrap around seem to be in step, but are in the wrong order
		low, high := w.Splat(own), index
		if lane > 0 {
			low, high = high, low
		}
		lanes = w.Binary(ir.And, lanes, w.Binary(ir.LeS, low, high))
	}
	return run{w.Offset(w.addressAt(at, i, own), -int64(lane)*step), lanes}
}
