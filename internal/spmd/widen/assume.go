package widen

import (
	"math/bits"

	"github.com/clove-cl/clove/internal/ir"
)

// This is the check, at a gang's start, of what shape/assume.go has taken for granted.

// checkAssumptions gives whether they all hold for the gang at hand.
func (w *widener) checkAssumptions() *ir.Value {
	ok := w.Const(ir.I1, 1)
	w.ahead = true
	for v := range w.plan.Values {
		if !w.plan.Assumed[v.ID] {
			continue
		}
		for row := range w.rowsOf(w.plan.Lanewise(v)) {
			ok = w.Binary(ir.And, ok, w.check(v, row))
		}
	}
	// The copy computes them again, with the promises that hold where they stand.
	w.ahead = false
	for v := range w.plan.Values {
		w.values[v.ID] = wide{}
	}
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
	case w.plan.IsEarly(v):
		return w.early(v, row)
	case w.plan.Of(v).IsUniform():
		return w.Int(v.Type, 0)
	case v.Op.IsMinMax():
		from, _ := w.plan.Moving(v)
		return w.steady(from, row)
	}
	return w.Binary(v.Op, w.steady(v.Args[0], row), w.steady(v.Args[1], row))
}

// extremes gives the least and the greatest that x is in a row, unless it wraps, and their distance.
func (w *widener) extremes(x *ir.Value, row int) (low, high *ir.Value, span int64) {
	lo, hi, _ := w.plan.Sway(x)
	across, start := w.gang.Span(w.plan.Of(x)), w.steady(x, row)
	lo, hi = lo+min(across, 0), hi+max(across, 0)
	return w.advance(start, lo), w.advance(start, hi), hi - lo
}

// with computes v as if its moving operand were x.
func (w *widener) with(v, x *ir.Value, row int) *ir.Value {
	from, other := w.plan.Moving(v)
	if v.Args[0] == from {
		return w.Binary(v.Op, x, w.early(other, row))
	}
	return w.Binary(v.Op, w.early(other, row), x)
}

// check tests one row. Each operation is monotonic, so the row's two ends tell all.
func (w *widener) check(v *ir.Value, row int) *ir.Value {
	from, other := w.plan.Moving(v)
	if v.Op == ir.Select && v.Args[1] == from {
		return w.early(v.Args[0], 0)
	} else if v.Op == ir.Select {
		return w.Not(w.early(v.Args[0], 0))
	}
	low, high, span := w.extremes(from, row)
	at := func(x *ir.Value) *ir.Value { return w.with(v, x, row) }
	both := func(p, q *ir.Value) *ir.Value { return w.Binary(ir.And, p, q) }
	equal := func(p, q *ir.Value) *ir.Value { return w.Binary(ir.Eq, p, q) }
	inOrder := w.Binary(ir.LeU, low, high) // the row does not wrap, as v reads it
	switch v.Op {
	case ir.LtS, ir.LeS, ir.MinS, ir.MaxS, ir.DivS, ir.RemS, ir.ShrS, ir.SExt:
		inOrder = w.Binary(ir.LeS, low, high)
	}
	switch op, flattens := v.Op, w.plan.Of(v).DX == 0; {
	case v.IsExt():
		return inOrder
	case op == ir.Eq || op == ir.Ne: // the other lies outside the row
		return w.Binary(ir.LtU, w.Int(from.Type, span), w.Binary(ir.Sub, w.early(other, row), low))
	case op == ir.MinS || op == ir.MinU:
		return both(inOrder, equal(at(high), high))
	case op == ir.MaxS || op == ir.MaxU:
		return both(inOrder, equal(at(low), low))
	case op.IsCompare():
		outcome, _ := w.assumedValue(v)
		return both(inOrder, both(equal(at(low), outcome.parts[0]), equal(at(high), outcome.parts[0])))
	case op == ir.And && flattens: // the ends differ only in bits that the mask clears
		return w.BinaryInt(ir.Eq, w.BinaryInt(ir.ShrU, w.Binary(ir.Xor, low, high), int64(bits.TrailingZeros64(other.Imm))), 0)
	case flattens:
		return both(inOrder, equal(at(low), at(high)))
	case op == ir.And: // it is a remainder, if the mask is one less than a power of two
		mask := w.early(other, row)
		inOrder = both(inOrder, w.BinaryInt(ir.Eq, w.Binary(ir.And, mask, w.BinaryInt(ir.Add, mask, 1)), 0))
	}
	// The ends of a remainder are as far apart as before.
	return both(inOrder, w.BinaryInt(ir.Eq, w.Binary(ir.Sub, at(high), at(low)), span))
}

// assumedValue is v's value where the check leaves little or nothing to compute.
func (w *widener) assumedValue(v *ir.Value) (wide, bool) {
	from, _ := w.plan.Moving(v)
	switch op := v.Op; {
	case op == ir.Eq:
		return w.uniform(w.Const(ir.I1, 0)), true
	case op == ir.Ne:
		return w.uniform(w.Const(ir.I1, 1)), true
	case op.IsCompare():
		low, _, _ := w.extremes(from, 0)
		return w.uniform(w.with(v, low, 0)), true
	case op == ir.Select || op.IsMinMax():
		return w.of(from), true
	}
	return wide{}, false
}
