package spmd

import (
	"math/bits"
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// Most gangs lie well inside the range. A test against its edge comes out the same in all their
// lanes, a clamp does nothing, and an index divided by a row's length stays in one row. Where the
// operands depend only on the gang's place, a few scalar instructions at its start can check this.
// The code for whole gangs takes it for granted, and a gang that fails goes to the masked code. An
// operand may also sway by a small uniform amount, as the counter of a filter's loop makes it do;
// the check then covers all of that.
//
// Assumes: all that assume returns (tested in the code, at each gang's start), and the range of what
// sways (a proof).

// rare is how many gangs wide a stretch must be for its ends to be worth a check.
const rare = 4

func (a *analysis) isEarly(v *ir.Value) bool {
	fixed := v.Op == ir.Load && v.Space == ir.Constant && v.Block == a.Entry() && a.of(v.Args[0]).isUniform()
	return (v.Op.Pure() || fixed) && !slices.ContainsFunc(v.Args, func(x *ir.Value) bool { return !x.Op.IsLeaf() && !a.early[x.ID] })
}

// sway bounds what v adds to an early value.
func (a *analysis) sway(v *ir.Value, depth int) (lo, hi int64, ok bool) {
	const maxSway = 256
	switch {
	case v.Op.IsLeaf() || a.early[v.ID]:
		return 0, 0, true
	case a.of(v).isUniform():
		r := a.ranges.Of(v)
		return r.Lo, r.Hi, r.Lo >= -maxSway && r.Hi <= maxSway
	case depth == 0:
	case a.assumed[v.ID] && isClamp(v.Op):
		from, _ := a.moving(v)
		return a.sway(from, depth-1)
	case v.Op == ir.Add || v.Op == ir.Sub:
		lo, hi, ok = a.sway(v.Args[0], depth-1)
		less, more, both := a.sway(v.Args[1], depth-1)
		if v.Op == ir.Sub {
			less, more = -more, -less
		}
		return lo + less, hi + more, ok && both
	}
	return 0, 0, false
}

const swayDepth = 6

func isClamp(op ir.Op) bool { return op >= ir.MinS && op <= ir.MaxU }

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
	if !a.options.assume || !v.Op.Lanewise() {
		return shape{}, false
	}
	from, other := a.moving(v)
	x, y := a.of(from), a.of(other)
	if !from.Type.IsInt() || from.Type.Bits() < 32 || !x.isAffine() || from != other && !y.isFlat() || !x.isTame() || abs(x.dx) > maxAssumedStep {
		return shape{}, false
	}
	lo, hi, ok := a.sway(from, swayDepth)
	if v.Op == ir.Select {
		other = v.Args[0]
	}
	if !ok || from != other && !other.Op.IsLeaf() && !a.early[other.ID] {
		return shape{}, false
	}
	reach := rare * uint64(max(abs(x.dx)*int64(a.gang.width()), abs(x.dy)*int64(a.gang.Rows), 1)+hi-lo)
	if r := a.ranges.Of(from); uint64(r.Hi-r.Lo) < reach-1 || x.dx == 0 && (x.rows || !v.Op.IsCompare() && !isClamp(v.Op)) {
		return shape{}, false
	}
	rows := x.byRow() || y.byRow()
	same, flat := shape{kind: affine, rows: rows, dx: x.dx}, shape{kind: affine, rows: rows}
	isConst := other.Op == ir.Const
	switch op := v.Op; {
	case op.IsCompare():
		return uniform, true
	case isClamp(op):
		return x, true
	case op == ir.Select:
		return x, a.of(other).isUniform()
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
		for row := range w.rowsOf(w.shapes.lanewise(v)) {
			ok = w.Binary(ir.And, ok, w.check(v, row))
		}
	})
	w.checking = false
	eachValue(w.source, func(v *ir.Value) { w.values[v.ID] = wide{} })
	return ok
}

// early gives an early value at the start of a row, and computes it if need be.
func (w *widener) early(v *ir.Value, row int) *ir.Value {
	if !v.Op.IsLeaf() && w.values[v.ID].parts == nil {
		for _, x := range v.Args {
			w.early(x, 0)
		}
		w.value(v)
	}
	return w.base(w.of(v), row)
}

// steady is v at the start of a row, less what sways.
func (w *widener) steady(v *ir.Value, row int) *ir.Value {
	switch {
	case v.Op.IsLeaf() || w.shapes.early[v.ID]:
		return w.early(v, row)
	case w.shapes.of(v).isUniform():
		return w.Int(v.Type, 0)
	case isClamp(v.Op):
		from, _ := w.shapes.moving(v)
		return w.steady(from, row)
	}
	return w.Binary(v.Op, w.steady(v.Args[0], row), w.steady(v.Args[1], row))
}

// extremes gives the least and the greatest that x is in a row, unless it wraps, and their distance.
func (w *widener) extremes(x *ir.Value, row int) (low, high *ir.Value, span int64) {
	lo, hi, _ := w.shapes.sway(x, swayDepth)
	across, start := w.gang.span(w.shapes.of(x)), w.steady(x, row)
	lo, hi = lo+min(across, 0), hi+max(across, 0)
	return w.advance(start, lo), w.advance(start, hi), hi - lo
}

// with computes v as if its moving operand were x.
func (w *widener) with(v, x *ir.Value, row int) *ir.Value {
	from, other := w.shapes.moving(v)
	if v.Args[0] == from {
		return w.Binary(v.Op, x, w.early(other, row))
	}
	return w.Binary(v.Op, w.early(other, row), x)
}

// check tests one row. Each operation is monotonic, so the row's two ends tell all.
func (w *widener) check(v *ir.Value, row int) *ir.Value {
	from, other := w.shapes.moving(v)
	if v.Op == ir.Select && v.Args[1] == from {
		return w.early(v.Args[0], 0)
	} else if v.Op == ir.Select {
		return w.Not(w.early(v.Args[0], 0))
	}
	low, high, span := w.extremes(from, row)
	at := func(x *ir.Value) *ir.Value { return w.with(v, x, row) }
	both := func(p, q *ir.Value) *ir.Value { return w.Binary(ir.And, p, q) }
	equal := func(p, q *ir.Value) *ir.Value { return w.Binary(ir.Eq, p, q) }
	inOrder := w.Binary(ir.LeU, low, high)
	switch v.Op {
	case ir.LtS, ir.LeS, ir.MinS, ir.MaxS, ir.DivS, ir.RemS, ir.ShrS, ir.SExt:
		inOrder = w.Binary(ir.LeS, low, high)
	}
	switch op, flattens := v.Op, w.shapes.of(v).dx == 0; {
	case op == ir.SExt || op == ir.ZExt:
		return inOrder
	case op == ir.Eq || op == ir.Ne:
		return w.Binary(ir.LtU, w.Int(from.Type, span), w.Binary(ir.Sub, w.early(other, row), low))
	case op == ir.MinS || op == ir.MinU:
		return both(inOrder, equal(at(high), high))
	case op == ir.MaxS || op == ir.MaxU:
		return both(inOrder, equal(at(low), low))
	case op.IsCompare():
		outcome, _ := w.assumedValue(v)
		return both(inOrder, both(equal(at(low), outcome.parts[0]), equal(at(high), outcome.parts[0])))
	case op == ir.And && flattens:
		return w.BinaryInt(ir.Eq, w.BinaryInt(ir.ShrU, w.Binary(ir.Xor, low, high), int64(bits.TrailingZeros64(other.Imm))), 0)
	case flattens:
		return both(inOrder, equal(at(low), at(high)))
	case op == ir.And:
		mask := w.early(other, row)
		inOrder = both(inOrder, w.BinaryInt(ir.Eq, w.Binary(ir.And, mask, w.BinaryInt(ir.Add, mask, 1)), 0))
	}
	return both(inOrder, w.BinaryInt(ir.Eq, w.Binary(ir.Sub, at(high), at(low)), span))
}

// assumedValue is v's value where the check leaves little or nothing to compute.
func (w *widener) assumedValue(v *ir.Value) (wide, bool) {
	from, _ := w.shapes.moving(v)
	switch op := v.Op; {
	case op == ir.Eq:
		return w.single(uniform, w.Const(ir.I1, 0)), true
	case op == ir.Ne:
		return w.single(uniform, w.Const(ir.I1, 1)), true
	case op.IsCompare():
		low, _, _ := w.extremes(from, 0)
		return w.single(uniform, w.with(v, low, 0)), true
	case op == ir.Select || isClamp(op):
		return w.of(from), true
	}
	return wide{}, false
}
