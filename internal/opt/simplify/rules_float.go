package simplify

import (
	"math"

	"github.com/clove-cl/clove/internal/ir"
)

// Identities of floating point. Each gives the same bits for every operand, a NaN's payload aside.
//
// Assumes: the kernel rounds to nearest and keeps subnormals (package native sets that mode for each
// call).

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
		case x.IsConstant() && !y.IsConstant():
			return s.emit(ir.Fma, t, y, x, z)
		case isFloat(y, 1):
			return s.binary(ir.FAdd, x, z)
		case isFloat(y, -1):
			return s.binary(ir.FSub, z, x)
		case isMinusZero(z):
			return s.binary(ir.FMul, x, y)
		}
	case ir.FNeg:
		if x.Op == ir.FNeg {
			return x.Args[0]
		}
	case ir.FAbs:
		if x.Op == ir.FNeg || x.Op == ir.FAbs {
			return s.emit(ir.FAbs, t, x.Args[0])
		}
	case ir.Floor, ir.Ceil, ir.RoundZero, ir.RoundEven:
		if ir.Floor <= x.Op && x.Op <= ir.RoundEven || x.Op == ir.SToF || x.Op == ir.UToF {
			return x
		}
	}
	return nil
}

func (s *simplifier) floatSum(op ir.Op, x, y *ir.Value) *ir.Value {
	switch {
	case op == ir.FAdd && isMinusZero(y), op == ir.FSub && isFloat(y, 0):
		return x
	case y.Op == ir.FNeg:
		return s.binary(ir.FAdd+ir.FSub-op, x, y.Args[0])
	case op == ir.FAdd && x.Op == ir.FNeg:
		return s.binary(ir.FSub, y, x.Args[0])
	}
	return nil
}

func (s *simplifier) floatProduct(op ir.Op, x, y *ir.Value) *ir.Value {
	t := x.Type
	switch {
	case isFloat(y, 1):
		return x
	case isFloat(y, -1):
		return s.emit(ir.FNeg, t, x)
	case op == ir.FMul && isFloat(y, 2):
		return s.binary(ir.FAdd, x, x)
	case x.Op == ir.FNeg && (y.Op == ir.FNeg || y.Op == ir.Const):
		return s.binary(op, x.Args[0], s.emit(ir.FNeg, t, y))
	case op == ir.FDiv && y.Op == ir.Const:
		divisor := ir.FloatOf(t, y.Imm)
		switch fraction, exponent := math.Frexp(divisor); {
		case math.Abs(fraction) == 0.5 && -120 < exponent && exponent < 120:
			return s.binaryConst(ir.FMul, x, ir.FloatBits(t, 1/divisor))
		case (x.Op == ir.SToF || x.Op == ir.UToF) && 0x1p-30 < divisor && divisor < 0x1p30:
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
	if x.Op == ir.FConv && x.Args[0].Type.Bits() < x.Type.Bits() {
		if x.Args[0].Type == t {
			return x.Args[0]
		}
		return s.emit(ir.FConv, t, x.Args[0])
	}
	// A double has over twice a float's digits, so rounding these twice gives what rounding once would.
	if t.Elem() == ir.F32 && ir.FAdd <= x.Op && x.Op <= ir.FDiv {
		if a, b := s.single(x.Args[0]), s.single(x.Args[1]); a != nil && b != nil {
			return s.binary(x.Op, a, b)
		}
	}
	return nil
}

func (s *simplifier) compareFloats(v *ir.Value) *ir.Value {
	if x := v.Args[0]; x == v.Args[1] && (x.Op == ir.SToF || x.Op == ir.UToF) { // never a NaN
		return s.f.Const(v.Type, truth(v.Op == ir.FEq || v.Op == ir.FLe))
	}
	if a, b := s.single(v.Args[0]), s.single(v.Args[1]); a != nil && b != nil {
		return s.binary(v.Op, a, b)
	}
	return nil
}

func (s *simplifier) selectFloat(cond, x, y *ir.Value) *ir.Value {
	// This is fmax(c, z). With z first the operation passes over a NaN itself, but gives the other of two zeros.
	if (y.Op == ir.FMin || y.Op == ir.FMax) && x.Op == ir.Const && y.Args[0] == x && cond.Op == ir.FNe && cond.Other(y.Args[1]) == y.Args[1] {
		switch z, c := y.Args[1], ir.FloatOf(x.Type, x.Imm); {
		case math.Abs(c) > 0:
			return s.binary(y.Op, z, x)
		case c == 0:
			return s.emit(ir.Select, x.Type, s.binary(ir.FLe, choose(y.Op == ir.FMax, x, z), choose(y.Op == ir.FMax, z, x)), z, x)
		}
	}
	if cond.Op != ir.FLt || cond.Other(x) != y {
		return nil
	}
	return s.binary(choose(cond.Args[0] == x, ir.FMin, ir.FMax), x, y)
}
