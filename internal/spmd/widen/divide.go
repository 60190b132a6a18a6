package widen

import (
	"github.com/clove-cl/clove/internal/ir"
)

// Where a whole row has one divisor, a scalar division finds its
// reciprocal, usually outside the loop, and the lanes multiply by that (Granlund and Montgomery).
//
// Assumes nothing: it is exact for every dividend and divisor.

// reciprocal divides by multiplying.
type reciprocal struct {
	factor, first, second *ir.Value
}

// reciprocalOf is for an unsigned divisor that is not zero.
func (w *widener) reciprocalOf(d *ir.Value) reciprocal {
	bits := w.Binary(ir.Sub, w.Int(ir.I32, 32), w.Emit(ir.Clz, ir.I32, w.BinaryInt(ir.Add, d, -1)))
	divisor := w.Emit(ir.ZExt, ir.I64, d)
	excess := w.Binary(ir.Sub, w.Binary(ir.Shl, w.Int(ir.I64, 1), w.Emit(ir.ZExt, ir.I64, bits)), divisor)
	factor := w.BinaryInt(ir.Add, w.Emit(ir.Trunc, ir.I32, w.Binary(ir.DivU, w.BinaryInt(ir.Shl, excess, 32), divisor)), 1)
	first := w.BinaryInt(ir.MinU, bits, 1)
	return reciprocal{w.Splat(factor), w.Splat(first), w.Splat(w.Binary(ir.Sub, bits, first))}
}

func (w *widener) quotient(x *ir.Value, r reciprocal) *ir.Value {
	high := w.Binary(ir.MulHiU, x, r.factor)
	return w.Binary(ir.ShrU, w.Binary(ir.Add, high, w.Binary(ir.ShrU, w.Binary(ir.Sub, x, high), r.first)), r.second)
}

func (w *widener) divide(v *ir.Value) wide {
	dividend, divisor := w.of(v.Args[0]), w.of(v.Args[1])
	signed := v.Op == ir.DivS || v.Op == ir.RemS
	var d *ir.Value
	var r reciprocal
	return w.build(w.plan.Of(v), func(row, col int) *ir.Value {
		if col == 0 && (row == 0 || divisor.ByRow()) {
			d = w.base(divisor, row)
			d = w.Select(w.BinaryInt(ir.Eq, d, 0), w.Int(ir.I32, 1), d)
			if signed {
				r = w.reciprocalOf(w.Emit(ir.Abs, ir.I32, d))
			} else {
				r = w.reciprocalOf(d)
			}
		}
		x := w.vector(dividend, row, col)
		var q *ir.Value
		if signed {
			sign := w.BinaryInt(ir.ShrS, w.Binary(ir.Xor, x, w.Splat(d)), 31)
			q = w.Binary(ir.Sub, w.Binary(ir.Xor, w.quotient(w.Emit(ir.Abs, x.Type, x), r), sign), sign)
		} else {
			q = w.quotient(x, r)
		}
		if v.Op == ir.DivS || v.Op == ir.DivU {
			return q
		}
		return w.Binary(ir.Sub, x, w.Binary(ir.Mul, q, w.Splat(d)))
	})
}
