package widen

import (
	"math/bits"

	"github.com/clove-cl/clove/internal/ir"
)

// This is the check, at a gang's start, of what shape/assume.go has taken for granted.

// checkAssumptions gives the conditions under which they all hold for the gang at hand.
func (w *widener) checkAssumptions() (all []*ir.Value) {
	w.ahead = true
	for v := range w.plan.Values {
		if !w.plan.Assumed[v.ID] {
			continue
		}
		for row := range w.rowsToCheck(v) {
			all = append(all, w.check(v, row)...)
		}
	}
	// The copy computes them again, with the promises that hold where they stand.
	w.ahead = false
	for v := range w.plan.Values {
		w.values[v.ID] = wide{}
	}
	return all
}

// rowsToCheck is 1 where the extremes of the whole gang tell all.
func (w *widener) rowsToCheck(v *ir.Value) int {
	if w.spansRows(v) {
		return 1
	}
	return w.rowsOf(w.plan.Lanewise(v))
}

// spansRows reports whether v orders a value that steps evenly down the rows against one that they share.
func (w *widener) spansRows(v *ir.Value) bool {
	from, other := w.plan.Moving(v)
	isOrdering := v.Op.IsMinMax() || v.Op.IsCompare() && v.Op != ir.Eq && v.Op != ir.Ne
	x := w.plan.Of(from)
	return isOrdering && !x.Rows && w.gang.Margin(x) < 1<<(from.Type.Bits()-2) && w.plan.Of(other).IsUniform()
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

// extremes gives the least and the greatest that v's moving operand is in a row, or in all that v spans,
// unless it wraps, and their distance.
func (w *widener) extremes(v *ir.Value, row int) (low, high *ir.Value, span int64) {
	x, _ := w.plan.Moving(v)
	lo, hi, _ := w.plan.Sway(x)
	across, start := w.gang.Span(w.plan.Of(x)), w.steady(x, row)
	lo, hi = lo+min(across, 0), hi+max(across, 0)
	if down := w.plan.Of(x).DY * int64(w.gang.Rows-1); w.spansRows(v) {
		lo, hi = lo+min(down, 0), hi+max(down, 0)
	}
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
func (w *widener) check(v *ir.Value, row int) []*ir.Value {
	all := func(conditions ...*ir.Value) []*ir.Value { return conditions }
	from, other := w.plan.Moving(v)
	if v.Op == ir.Select && v.Args[1] == from {
		return all(w.early(v.Args[0], 0))
	} else if v.Op == ir.Select {
		return all(w.Not(w.early(v.Args[0], 0)))
	}
	low, high, span := w.extremes(v, row)
	at := func(x *ir.Value) *ir.Value { return w.with(v, x, row) }
	equal := func(p, q *ir.Value) *ir.Value { return w.Binary(ir.Eq, p, q) }
	atMost := ir.LeU
	switch v.Op {
	case ir.LtS, ir.LeS, ir.MinS, ir.MaxS, ir.DivS, ir.RemS, ir.ShrS, ir.SExt:
		atMost = ir.LeS
	}
	inOrder := w.Binary(atMost, low, high) // the row does not wrap, as v reads it
	switch op, flattens := v.Op, w.plan.Of(v).DX == 0; {
	case v.IsExt():
		return all(inOrder)
	case op == ir.Eq || op == ir.Ne: // the other lies outside the row
		return all(w.Binary(ir.LtU, w.Int(from.Type, span), w.Binary(ir.Sub, w.early(other, row), low)))
	case op == ir.Or:
		n, _ := w.gang.LowBits(w.plan.Of(from))
		return all(w.BinaryInt(ir.Eq, w.BinaryInt(ir.And, w.early(other, row), 1<<n-1), 0))
	case op == ir.MinS || op == ir.MinU:
		return all(inOrder, w.Binary(atMost, high, w.early(other, row)))
	case op == ir.MaxS || op == ir.MaxU:
		return all(inOrder, w.Binary(atMost, w.early(other, row), low))
	case op.IsCompare() && w.spansRows(v): // the last value before the outcome changes is not in [low, high)
		last := w.early(other, row)
		if isStrict := op == ir.LtS || op == ir.LtU; isStrict == (from == v.Args[0]) {
			last = w.BinaryInt(ir.Add, last, -1)
		}
		return all(inOrder, w.Binary(ir.LeU, w.Int(from.Type, span), w.Binary(ir.Sub, last, low)))
	case op.IsCompare():
		outcome, _ := w.assumedValue(v)
		return all(inOrder, equal(at(low), outcome.parts[0]), equal(at(high), outcome.parts[0]))
	case op == ir.And && flattens: // the ends differ only in bits that the mask clears
		return all(w.BinaryInt(ir.Eq, w.BinaryInt(ir.ShrU, w.Binary(ir.Xor, low, high), int64(bits.TrailingZeros64(other.Imm))), 0))
	case flattens:
		return all(inOrder, equal(at(low), at(high)))
	}
	// The ends of a remainder are as far apart as before.
	conditions := all(inOrder, w.BinaryInt(ir.Eq, w.Binary(ir.Sub, at(high), at(low)), span))
	if v.Op == ir.And { // it is one, if the mask is one less than a power of two
		mask := w.early(other, row)
		conditions = append(conditions, w.BinaryInt(ir.Eq, w.Binary(ir.And, mask, w.BinaryInt(ir.Add, mask, 1)), 0))
	}
	return conditions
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
		low, _, _ := w.extremes(v, 0)
		return w.uniform(w.with(v, low, 0)), true
	case op == ir.Select || op.IsMinMax():
		return w.of(from), true
	}
	return wide{}, false
}
