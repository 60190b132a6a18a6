package simplify

import (
	"math"

	"github.com/clove-cl/clove/internal/ir"
)

// Conversions, and narrowing. Ids and size_t are 64 bits wide, which halves the lanes in a register.
// So an operation that costs more for it runs in 32 bits where ranges allow, by truncating its
// operands, and a truncation moves back through the arithmetic that feeds it until it meets the
// extensions that it cancels. Arithmetic that only feeds addresses stays wide.
//
// Assumes: only ranges, which prove that each narrowed value fits.

func (s *simplifier) conversion(v *ir.Value) *ir.Value {
	t, x := v.Type, v.Args[0]
	switch v.Op {
	case ir.SExt, ir.ZExt:
		return s.extension(v.Op, t, x)
	case ir.Trunc:
		return s.truncation(t, x)
	case ir.FConv:
		return s.floatConversion(t, x)
	case ir.SToF, ir.UToF:
		known, narrow := s.Of(x), t.Of(ir.I32)
		switch {
		// utof(x) => stof(x), if x >= 0
		case v.Op == ir.UToF && known.Lo >= 0:
			return s.emit(ir.SToF, t, x)
			// stof(x) => stof(int(x)), if x fits
		case x.Type != narrow && v.Op == ir.SToF && known.FitsSigned(narrow):
			return s.emit(ir.SToF, t, s.emit(ir.Trunc, narrow, x))
			// stof(x), utof(x) => utof(uint(x)), if x fits
		case x.Type != narrow && known.FitsUnsigned(narrow):
			return s.emit(ir.UToF, t, s.emit(ir.Trunc, narrow, x))
		}
		// bitcast(x) => x, if the type stays, and bitcast(bitcast(z)) => bitcast(z)
	case ir.Bitcast:
		if x.Type == t {
			return x
		} else if x.Op == ir.Bitcast {
			return s.emit(ir.Bitcast, t, x.Args[0])
		}
	}
	return nil
}

func (s *simplifier) extension(op ir.Op, t ir.Type, x *ir.Value) *ir.Value {
	// sext(sext(z)) => sext(z), and ext(zext(z)) => zext(z)
	if x.Op == op || x.Op == ir.ZExt {
		return s.emit(x.Op, t, x.Args[0])
	}
	if x.Op == ir.Trunc {
		z := x.Args[0]
		switch known := s.Of(z); {
		// ext(trunc(z)) => z at the new width, if the truncation lost nothing
		case op == ir.SExt && known.FitsSigned(x.Type), op == ir.ZExt && known.FitsUnsigned(x.Type):
			return s.resize(op, t, z)
			// sext(trunc(z >>> n)) => z << spare-n >> spare
		case op == ir.SExt && z.Type == t && t.IsVector() && t.Elem() == ir.I32:
			// Shifts keep the lanes in place.
			spare, from := uint64(32-x.Type.Bits()), uint64(0)
			if w, n, ok := z.WithConst(ir.ShrU); ok && n <= spare {
				z, from = w, n
			}
			return s.binaryConst(ir.ShrS, s.binaryConst(ir.Shl, z, spare-from), spare)
			// zext(trunc(z)) => z & c
		case op == ir.ZExt && z.Type.Bits() >= t.Bits() && x.Type.Bits() < 32:
			return s.binaryConst(ir.And, s.resize(op, t, z), x.Type.AllOnes())
		}
	}
	// sext(x) <=> zext(x), if x >= 0
	// Where either will do, an index extends its sign, as gathers do, and a narrower number does not.
	best := choose(x.Type.Elem() == ir.I32, ir.SExt, ir.ZExt)
	if op != best && s.Of(x).Lo >= 0 && x.Flags != ir.NoUnsignedWrap {
		return s.emit(best, t, x)
	}
	return nil
}

func (s *simplifier) truncation(t ir.Type, x *ir.Value) *ir.Value {
	// trunc(ext(z)), trunc(trunc(z)) => z at the new width
	if x.IsExt() || x.Op == ir.Trunc {
		return s.resize(x.Op, t, x.Args[0])
	}
	// trunc(z op a) => trunc(z), if a changes only bits that are dropped
	if z := s.demand(x, t.AllOnes()); z != x {
		return s.emit(ir.Trunc, t, z)
	}
	// int(a op b) => int(a) op int(b), and int(p ? a : b) => p ? int(a) : int(b)
	operands := s.lowOperands(x)
	if t.Elem() != ir.I32 || operands == nil {
		return nil
	}
	a, b := s.narrows(operands[0]), s.narrows(operands[1])
	either := a || b
	if gains := a && b || either && s.usedOnce(x); !gains {
		return nil
	}
	left, right := s.emit(ir.Trunc, t, operands[0]), s.emit(ir.Trunc, t, operands[1])
	if x.Op == ir.Select {
		return s.emit(ir.Select, t, x.Args[0], left, right)
	}
	fits := s.Of(x).FitsSigned(t) && s.Of(operands[0]).FitsSigned(t) && s.Of(operands[1]).FitsSigned(t)
	return s.flagged(x.Op, choose(fits, x.Flags&ir.NoSignedWrap, 0), left, right)
}

// lowOperands gives the two operands whose low halves determine the low half of x, or nil.
func (s *simplifier) lowOperands(x *ir.Value) []*ir.Value {
	switch x.Op {
	case ir.Add, ir.Sub, ir.Mul, ir.And, ir.Or, ir.Xor:
		return x.Args
	case ir.Shl:
		if s.Of(x.Args[1]).UHi < 32 {
			return x.Args
		}
	case ir.Select:
		return x.Args[1:]
	}
	return nil
}

// narrows reports whether a 64-bit value is a small expression of values that truncate for free.
func (s *simplifier) narrows(x *ir.Value) bool {
	budget := 24 // operations: an index in three dimensions, with room to spare
	var visit func(*ir.Value) bool
	visit = func(x *ir.Value) bool {
		if x.Op.IsLeaf() || x.Op.IsQuery() || x.IsExt() || x.Op == ir.Splat {
			return true
		}
		budget--
		operands := s.lowOperands(x)
		return budget > 0 && operands != nil && visit(operands[0]) && visit(operands[1])
	}
	return visit(x)
}

// narrowArithmetic does a 64-bit operation in 32 bits if its operands and result fit.
func (s *simplifier) narrowArithmetic(v *ir.Value) *ir.Value {
	// x op y => ext(int(x) op int(y))
	op, t := v.Op, v.Type.Of(ir.I32)
	divides, shifts := ir.DivS <= op && op <= ir.RemU, op == ir.ShrS || op == ir.ShrU
	multiplies := op == ir.Mul && !v.Args[1].IsConstant()
	clamps := ir.MinS <= op && op <= ir.MaxU
	if !divides && !shifts && !multiplies && !clamps {
		return nil
	}
	x, y := v.Args[0], v.Args[1]
	left, right := s.Of(x), s.Of(y)
	ext, flags := ir.ZExt, ir.Flags(0)
	switch op {
	case ir.DivU, ir.RemU, ir.ShrU, ir.MinU, ir.MaxU:
		if !left.FitsUnsigned(t) || !right.FitsUnsigned(t) {
			return nil
		}
	default:
		if ext = ir.SExt; !left.FitsSigned(t) || !right.FitsSigned(t) || op == ir.DivS && left.Lo == math.MinInt32 {
			return nil
		}
	}
	switch {
	case shifts && right.UHi >= 32, multiplies && !s.Of(v).FitsSigned(t):
		return nil
	case !divides && (!s.narrows(x) || !s.narrows(y)):
		return nil // only a division saves more than truncating its operands costs
	case multiplies:
		flags = ir.NoSignedWrap
	}
	return s.emit(ext, v.Type, s.flagged(op, flags, s.emit(ir.Trunc, t, x), s.emit(ir.Trunc, t, y)))
}

func (s *simplifier) narrowCompare(v, x, y *ir.Value) *ir.Value {
	// x < y => int(x) < int(y), if both fit; likewise the other comparisons
	if x.Type.Elem() != ir.I64 {
		return nil
	}
	op, t, left, right := v.Op, x.Type.Of(ir.I32), s.Of(x), s.Of(y)
	switch {
	case left.FitsSigned(t) && right.FitsSigned(t):
	case !left.FitsUnsigned(t) || !right.FitsUnsigned(t):
		return nil
	case op == ir.LtS || op == ir.LeS:
		op += ir.LtU - ir.LtS
	}
	if !s.narrows(x) || !s.narrows(y) {
		return nil
	}
	return s.binary(op, s.emit(ir.Trunc, t, x), s.emit(ir.Trunc, t, y))
}
