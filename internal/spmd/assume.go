package spmd

import (
	"math/bits"
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// Most gangs lie well inside the range. A test against its edge comes out the same in all their
// lanes, a clamp does nothing, and an index divided by a row's length stays in one row. Where the
// operands depend only on the gang's place, a few scalar instructions at its start can check this.
// The code for whole gangs takes it for granted, and a gang that fails goes to the masked code.

// rare is how many gangs wide a stretch must be for its ends to be worth a check.
const rare = 4

func (a *analysis) isEarly(v *ir.Value) bool {
	fixed := v.Op == ir.Load && v.Space == ir.Constant && v.Block == a.Entry() && a.of(v.Args[0]).isUniform()
	return (v.Op.Pure() || fixed) && !slices.ContainsFunc(v.Args, func(x *ir.Value) bool { return !x.Op.IsLeaf() && !a.early[x.ID] })
}

// moving returns the operand of v that steps along a row, or failing that from row to row, and the other.
func (a *analysis) moving(v *ir.Value) (x, other *ir.Value) {
	x, other = v.Args[max(len(v.Args)-2, 0)], v.Args[len(v.Args)-1]
	if s, t := a.of(x), a.of(other); t.dx != 0 || s.isUniform() {
		return other, x
	}
	return x, other
}

// assume gives the shape that v has in a gang that passes its check.
func (a *analysis) assume(v *ir.Value) (shape, bool) {
	const maxAssumedStep = 1 << 12
	if !a.early[v.ID] || !v.Op.Pure() {
		return shape{}, false
	}
	from, other := a.moving(v)
	x, y := a.of(from), a.of(other)
	if !from.Type.IsInt() || from.Type.Bits() < 32 || !x.isAffine() || from != other && !y.isFlat() || !x.isTame() || abs(x.dx) > maxAssumedStep {
		return shape{}, false
	}
	reach := rare * uint64(max(abs(x.dx)*int64(a.gang.width()), abs(x.dy)*int64(a.gang.Rows), 1))
	if r := a.ranges.Of(from); uint64(r.Hi-r.Lo) < reach-1 || x.dx == 0 && !v.Op.IsCompare() {
		return shape{}, false
	}
	rows := x.byRow() || y.byRow()
	same, flat := shape{kind: affine, rows: rows, dx: x.dx}, shape{kind: affine, rows: rows}
	isConst := other.Op == ir.Const
	switch op := v.Op; {
	case op.IsCompare():
		return uniform, true
	case op >= ir.MinS && op <= ir.MaxU:
		return x, true
	case op == ir.Select:
		return x, a.of(v.Args[0]).isUniform()
	case op == ir.SExt || op == ir.ZExt:
		return same, true
	case from != v.Args[0] || x.dx < 0 || x.dx > int64(a.gang.Lanes):
	case op == ir.DivS || op == ir.DivU:
		return flat, !isConst || other.Int() >= int64(reach)
	case op == ir.RemS || op == ir.RemU:
		return same, !isConst || other.Int() >= int64(reach)
	case op == ir.ShrS || op == ir.ShrU:
		return flat, isConst && 1<<(other.Imm%uint64(v.Type.Bits())) >= reach
	case op == ir.And && isConst && other.Imm&1 == 0:
		return flat, other.Imm&-other.Imm >= reach
	case op == ir.And:
		return same, isConst && other.Imm&(other.Imm+1) == 0 && other.Imm >= reach-1 || other.Op == ir.Add && other.Args[1].IsInt(-1)
	}
	return shape{}, false
}

func (a *analysis) assumes() bool { return slices.Contains(a.assumed, true) }

// checkAssumptions gives whether they all hold for the gang at hand.
func (w *widener) checkAssumptions() *ir.Value {
	ok := w.Const(ir.I1, 1)
	w.checking = true
	eachValue(w.source, func(v *ir.Value) {
		if !w.shapes.assumed[v.ID] {
			return
		}
		w.computeEarly(v)
		for row := range w.rowsOf(w.shapes.lanewise(v)) {
			ok = w.Binary(ir.And, ok, w.check(v, row))
		}
	})
	w.checking = false
	eachValue(w.source, func(v *ir.Value) { w.values[v.ID] = wide{} })
	return ok
}

func (w *widener) computeEarly(v *ir.Value) {
	if v.Op.IsLeaf() || w.values[v.ID].parts != nil {
		return
	}
	for _, x := range v.Args {
		w.computeEarly(x)
	}
	w.value(v)
}

// check tests one row. Each operation is monotonic, so the row's two ends tell all.
func (w *widener) check(v *ir.Value, row int) *ir.Value {
	from, other := w.shapes.moving(v)
	x := w.of(from)
	span := w.gang.span(x.shape)
	first, bound := w.base(x, row), w.base(w.of(other), row)
	last := w.BinaryInt(ir.Add, first, span)
	low, high := first, last
	if span < 0 {
		low, high = last, first
	}
	at := func(lane *ir.Value) *ir.Value {
		if v.Args[0] == from {
			return w.Binary(v.Op, lane, bound)
		}
		return w.Binary(v.Op, bound, lane)
	}
	both := func(p, q *ir.Value) *ir.Value { return w.Binary(ir.And, p, q) }
	equal := func(p, q *ir.Value) *ir.Value { return w.Binary(ir.Eq, p, q) }
	inOrder := w.Binary(ir.LeU, low, high)
	switch v.Op {
	case ir.LtS, ir.LeS, ir.MinS, ir.MaxS, ir.DivS, ir.RemS, ir.ShrS, ir.SExt:
		inOrder = w.Binary(ir.LeS, low, high)
	}
	result := w.of(v)
	switch op := v.Op; {
	case op == ir.Select && v.Args[1] == from:
		return w.of(v.Args[0]).parts[0]
	case op == ir.Select:
		return w.Not(w.of(v.Args[0]).parts[0])
	case op == ir.SExt || op == ir.ZExt:
		return inOrder
	case op == ir.Eq || op == ir.Ne:
		return w.Binary(ir.LtU, w.Int(from.Type, abs(span)), w.Binary(ir.Sub, bound, low))
	case op == ir.MinS || op == ir.MinU:
		return both(inOrder, equal(at(high), high))
	case op == ir.MaxS || op == ir.MaxU:
		return both(inOrder, equal(at(low), low))
	case op.IsCompare():
		return both(inOrder, both(equal(at(first), result.parts[0]), equal(at(last), result.parts[0])))
	case op == ir.And && result.dx == 0:
		return w.Binary(ir.Eq, w.BinaryInt(ir.ShrU, w.Binary(ir.Xor, first, last), int64(bits.TrailingZeros64(other.Imm))), w.Int(v.Type, 0))
	case result.dx == 0:
		return both(inOrder, equal(at(first), at(last)))
	case op == ir.And:
		inOrder = both(inOrder, w.BinaryInt(ir.Eq, w.Binary(ir.And, bound, w.BinaryInt(ir.Add, bound, 1)), 0))
	}
	return both(inOrder, w.BinaryInt(ir.Eq, w.Binary(ir.Sub, at(last), at(first)), span))
}

// assumedValue is v's value where the check leaves nothing to compute.
func (w *widener) assumedValue(v *ir.Value) (wide, bool) {
	switch op := v.Op; {
	case op == ir.Eq:
		return w.of(w.source.Const(ir.I1, 0)), true
	case op == ir.Ne:
		return w.of(w.source.Const(ir.I1, 1)), true
	case op == ir.Select || op >= ir.MinS && op <= ir.MaxU:
		from, _ := w.shapes.moving(v)
		return w.of(from), true
	}
	return wide{}, false
}
