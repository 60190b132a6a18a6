package simplify

import (
	"math"

	"github.com/clove-cl/clove/internal/ir"
)

// Identities of floating point. Each gives the same bits for every operand, a NaN's payload aside.
//
// Assumes: the kernel rounds to nearest and keeps subnormals (package native sets that mode for each
// call).

const (
	maxExponent     = 120    // of two: within it, a power of two and its reciprocal are both normal floats
	maxWholeDivisor = 0x1p30 // within it, no 64-bit integer's quotient comes near a float's limits
)

func isFloat(v *ir.Value, x float64) bool {
	return v.Op == ir.Const && v.Imm == ir.FloatBits(v.Type, x)
}

func isMinusZero(v *ir.Value) bool { return v.Op == ir.Const && v.Imm == v.Type.SignBit() }

func (s *simplifier) float(v *ir.Value) *ir.Value {
	t, x := v.Type, v.Args[0]
	switch v.Op {
	case ir.FAdd, ir.FSub:
		return s.floatSum(v.Op, x, v.Args[1])
	case ir.FMul, ir.FDiv:
		return s.floatProduct(v.Op, x, v.Args[1])
	case ir.Fma:
		switch y, z := v.Args[1], v.Args[2]; {
		// fma(c, y, z) => fma(y, c, z)
		case x.IsConstant() && !y.IsConstant():
			return s.emit(ir.Fma, t, y, x, z)
			// fma(x, 1, z) => x + z
		case isFloat(y, 1):
			return s.binary(ir.FAdd, x, z)
			// fma(x, -1, z) => z - x
		case isFloat(y, -1):
			return s.binary(ir.FSub, z, x)
			// fma(x, y, -0) => x * y
		case isMinusZero(z):
			return s.binary(ir.FMul, x, y)
		}
		// -(-z) => z
	case ir.FNeg:
		if x.Op == ir.FNeg {
			return x.Args[0]
		}
		// abs(-z), abs(abs(z)) => abs(z)
	case ir.FAbs:
		if x.Op == ir.FNeg || x.Op == ir.FAbs {
			return s.emit(ir.FAbs, t, x.Args[0])
		}
		// round(x) => x, if x is whole already
	case ir.Floor, ir.Ceil, ir.RoundZero, ir.RoundEven:
		if ir.Floor <= x.Op && x.Op <= ir.RoundEven || x.Op == ir.SToF || x.Op == ir.UToF {
			return x
		}
	}
	return nil
}

func (s *simplifier) floatSum(op ir.Op, x, y *ir.Value) *ir.Value {
	switch {
	// x + -0, x - 0 => x
	case op == ir.FAdd && isMinusZero(y), op == ir.FSub && isFloat(y, 0):
		return x
		// x + -z => x - z, and x - -z => x + z
	case y.Op == ir.FNeg:
		return s.binary(ir.FAdd+ir.FSub-op, x, y.Args[0])
		// -z + y => y - z
	case op == ir.FAdd && x.Op == ir.FNeg:
		return s.binary(ir.FSub, y, x.Args[0])
	}
	return nil
}

func (s *simplifier) floatProduct(op ir.Op, x, y *ir.Value) *ir.Value {
	t := x.Type
	switch {
	// x * 1, x / 1 => x
	case isFloat(y, 1):
		return x
		// x * -1, x / -1 => -x
	case isFloat(y, -1):
		return s.emit(ir.FNeg, t, x)
		// x * 2 => x + x
	case op == ir.FMul && isFloat(y, 2):
		return s.binary(ir.FAdd, x, x)
		// -z * y => z * -y, if that negation folds; likewise /
	case x.Op == ir.FNeg && (y.Op == ir.FNeg || y.Op == ir.Const):
		return s.binary(op, x.Args[0], s.emit(ir.FNeg, t, y))
	case op == ir.FDiv && y.Op == ir.Const:
		divisor := ir.FloatOf(t, y.Imm)
		switch fraction, exponent := math.Frexp(divisor); {
		// x / 2ⁿ => x * 2⁻ⁿ
		case math.Abs(fraction) == 0.5 && -maxExponent < exponent && exponent < maxExponent:
			return s.binaryConst(ir.FMul, x, ir.FloatBits(t, 1/divisor))
			// x / c => fma(fma(x*r, -c, x), r, x*r) with r = 1/c, if x is whole
		case (x.Op == ir.SToF || x.Op == ir.UToF) && 1/maxWholeDivisor < divisor && divisor < maxWholeDivisor:
			return s.divideWhole(x, divisor)
		}
	}
	return nil
}

// divideWhole multiplies by the reciprocal, and corrects that by the remainder. With nothing near
// overflow or underflow, the quotient is correctly rounded (Brisebarre, Muller and Raina).
func (s *simplifier) divideWhole(x *ir.Value, divisor float64) *ir.Value {
	t := x.Type
	reciprocal := s.f.Const(t, ir.FloatBits(t, 1/divisor))
	rough := s.binary(ir.FMul, x, reciprocal)
	remainder := s.emit(ir.Fma, t, rough, s.f.Const(t, ir.FloatBits(t, -divisor)), x)
	return s.emit(ir.Fma, t, remainder, reciprocal, rough)
}

// single gives the float that a double was made from or is exactly equal to, or nil.
func (s *simplifier) single(x *ir.Value) *ir.Value {
	t := x.Type.Of(ir.F32)
	switch {
	case x.Type.Elem() != ir.F64:
	case x.Op == ir.FConv && x.Args[0].Type == t:
		return x.Args[0]
	case x.Op == ir.Const:
		if n := ir.FloatOf(x.Type, x.Imm); float64(float32(n)) == n {
			return s.f.Const(t, ir.FloatBits(t, n))
		}
	}
	return nil
}

func (s *simplifier) floatConversion(t ir.Type, x *ir.Value) *ir.Value {
	// convert(widen(z)) => convert(z), or z if that is the type
	if x.Op == ir.FConv && x.Args[0].Type.Bits() < x.Type.Bits() {
		if x.Args[0].Type == t {
			return x.Args[0]
		}
		return s.emit(ir.FConv, t, x.Args[0])
	}
	// A double has over twice a float's digits, so rounding these twice gives what rounding once would.
	// float(double(a) op double(b)) => a op b
	if t.Elem() == ir.F32 && ir.FAdd <= x.Op && x.Op <= ir.FDiv {
		if a, b := s.single(x.Args[0]), s.single(x.Args[1]); a != nil && b != nil {
			return s.binary(x.Op, a, b)
		}
	}
	return nil
}

func (s *simplifier) compareFloats(v *ir.Value) *ir.Value {
	// x == x, x <= x => true, and x != x, x < x => false, if x comes from an integer
	if x := v.Args[0]; x == v.Args[1] && (x.Op == ir.SToF || x.Op == ir.UToF) { // never a NaN
		return s.f.Const(v.Type, truth(v.Op == ir.FEq || v.Op == ir.FLe))
	}
	// double(a) < double(b) => a < b; likewise the other comparisons
	if a, b := s.single(v.Args[0]), s.single(v.Args[1]); a != nil && b != nil {
		return s.binary(v.Op, a, b)
	}
	return nil
}

func (s *simplifier) selectFloat(cond, x, y *ir.Value) *ir.Value {
	// This is fmax(c, z). With z first the operation passes over a NaN itself, but gives the other of two zeros.
	clampsToX := (y.Op == ir.FMin || y.Op == ir.FMax) && x.Op == ir.Const && y.Args[0] == x
	if clampsToX && cond.Op == ir.FNe && cond.Other(y.Args[1]) == y.Args[1] {
		switch z, c := y.Args[1], ir.FloatOf(x.Type, x.Imm); {
		// z != z ? c : max(c, z) => max(z, c); likewise min
		case math.Abs(c) > 0:
			return s.binary(y.Op, z, x)
			// z != z ? 0 : max(0, z) => 0 <= z ? z : 0; likewise min
		case c == 0:
			return s.emit(ir.Select, x.Type, s.binary(ir.FLe, choose(y.Op == ir.FMax, x, z), choose(y.Op == ir.FMax, z, x)), z, x)
		}
	}
	// x < y ? x : y => min(x, y), and y < x ? x : y => max(x, y)
	if cond.Op != ir.FLt || cond.Other(x) != y {
		return nil
	}
	return s.binary(choose(cond.Args[0] == x, ir.FMin, ir.FMax), x, y)
}
