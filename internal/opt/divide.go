package opt

import (
	"math/bits"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
)

// Dividing by a constant d is multiplying by m, which is 2ᵖ/d rounded up, and dropping p bits. That
// is exact as long as the rounding error times the dividend stays below 2ᵖ (Granlund and Montgomery).
// So a dividend with a small range allows a small m, and then the low half of the product is enough.

// ExpandDivisions replaces division and remainder by constants with multiplications.
//
// Assumes: only the range of the dividend, for which each reciprocal is proved exact.
func ExpandDivisions(f *ir.Func, hints analysis.Hints) bool {
	byConstant := func(v *ir.Value) bool {
		if v.Op < ir.DivS || v.Op > ir.RemU || v.Args[1].Op != ir.Const {
			return false
		}
		return v.Args[1].Imm > 1 && (v.Op == ir.DivS || v.Op == ir.RemS || !isPowerOfTwo(v.Args[1].Imm)) // the simplifier does the rest
	}
	if !f.Has(byConstant) {
		return false
	}
	ranges := analysis.FindRanges(f, f.Dominators(), hints)
	f.Rebuild(func(b *ir.Builder, v *ir.Value) bool {
		if !byConstant(v) {
			return false
		}
		x, d, known := v.Args[0], v.Args[1], ranges.At(v.Args[0], v.Block)
		wide := choose(v.Type.Bits() < 32, v.Type.Of(ir.I32), v.Type)
		var q *ir.Value
		if v.Op == ir.DivU || v.Op == ir.RemU || known.Lo >= 0 && d.Int() > 0 {
			q = divideUnsigned(b, resize(b, ir.ZExt, wide, x), d.Imm, known.UHi)
		} else {
			q = divideSigned(b, resize(b, ir.SExt, wide, x), d.Int())
		}
		if q = resize(b, ir.ZExt, v.Type, q); v.Op == ir.RemS || v.Op == ir.RemU {
			v.Reset(ir.Sub, x, b.Binary(ir.Mul, q, d))
		} else {
			v.ReplaceWith(q)
		}
		return false
	})
	f.Sweep()
	return true
}

// reciprocal gives m for p bits, which must fit 64 bits, and whether it is exact for dividends up to most.
func reciprocal(d uint64, p int, most uint64) (m uint64, exact bool) {
	high, low := uint64(0), uint64(1)<<p
	if p >= 64 {
		high = 1 << (p - 64)
	}
	m, rest := bits.Div64(high, low, d)
	errHigh, errLow := bits.Mul64(d-rest, most)
	return m + 1, errHigh < high || errHigh == high && errLow < low
}

func divideUnsigned(b *ir.Builder, x *ir.Value, d, most uint64) *ir.Value {
	t, width, length := x.Type, x.Type.Bits(), bits.Len64(d-1)
	if isPowerOfTwo(d) {
		return b.BinaryInt(ir.ShrU, x, int64(length))
	}
	for p := length; p < width+length; p++ {
		switch m, exact := reciprocal(d, p, most); {
		case !exact:
		case p >= width:
			return b.BinaryInt(ir.ShrU, b.BinaryInt(ir.MulHiU, x, int64(m)), int64(p-width))
		case analysis.NoWrap(ir.Mul, t, m, most)&ir.NoUnsignedWrap != 0:
			return b.BinaryInt(ir.ShrU, b.BinaryInt(ir.Mul, x, int64(m)), int64(p))
		}
	}
	// m needs one bit more than the width. That bit adds x to the product, which is halved to make room.
	m, _ := bits.Div64(1<<length-d, 0, d)
	part := b.BinaryInt(ir.MulHiU, x, int64(m>>(64-width)+1))
	half := b.Binary(ir.Add, b.BinaryInt(ir.ShrU, b.Binary(ir.Sub, x, part), 1), part)
	return b.BinaryInt(ir.ShrU, half, int64(length-1))
}

func divideSigned(b *ir.Builder, x *ir.Value, d int64) (q *ir.Value) {
	t, width, size := x.Type, x.Type.Bits(), choose(d < 0, -uint64(d), uint64(d))
	sign := b.BinaryInt(ir.ShrS, x, int64(width-1))
	if isPowerOfTwo(size) {
		q = b.BinaryInt(ir.ShrS, b.Binary(ir.Add, x, b.BinaryInt(ir.And, sign, int64(size-1))), int64(log2(size)))
	}
	for p := width; q == nil; p++ {
		if m, exact := reciprocal(size, p, t.SignBit()); exact {
			if q = b.BinaryInt(ir.MulHiS, x, int64(m)); m >= t.SignBit() {
				q = b.Binary(ir.Add, q, x)
			}
			q = b.Binary(ir.Sub, b.BinaryInt(ir.ShrS, q, int64(p-width)), sign)
		}
	}
	if d < 0 {
		return b.Binary(ir.Sub, b.Const(t, 0), q)
	}
	return q
}
