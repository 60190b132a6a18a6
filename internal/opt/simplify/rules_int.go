package simplify

import (
	"math/bits"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
)

// Identities of integer arithmetic. What ranges alone decide, such as x*0, needs no rule.

func (s *simplifier) integer(v *ir.Value) *ir.Value {
	x, y := v.Args[0], v.Args[len(v.Args)-1]
	if v.Type.Elem() == ir.I64 {
		if w := s.narrowArithmetic(v); w != nil {
			return w
		}
	}
	switch v.Op {
	case ir.Add:
		return s.add(v, x, y)
	case ir.Sub:
		return s.sub(v, x, y)
	case ir.Mul:
		return s.mul(v, x, y)
	case ir.DivS, ir.DivU, ir.RemS, ir.RemU:
		return s.divide(v, x, y)
	case ir.And, ir.Or, ir.Xor:
		return s.bitwise(v, x, y)
	case ir.Shl, ir.ShrS, ir.ShrU, ir.Rotl:
		return s.shift(v, x, y)
	case ir.MinS, ir.MinU, ir.MaxS, ir.MaxU:
		return s.extreme(v, x, y)
		// abs(x) => x, if x >= 0
	case ir.Abs:
		if s.Of(x).Lo >= 0 {
			return x
		}
	}
	return nil
}

func negated(v *ir.Value) (*ir.Value, bool) {
	if v.Op == ir.Sub && v.Args[0].IsInt(0) {
		return v.Args[1], true
	}
	return nil, false
}

func complemented(v *ir.Value) (*ir.Value, bool) {
	x, c, ok := v.WithConst(ir.Xor)
	return x, ok && c == v.Type.AllOnes()
}

// regroup turns (x op a) op b into x op (a op b), keeping the flags that still hold.
func (s *simplifier) regroup(op ir.Op, flags ir.Flags, x *ir.Value, a, b uint64) *ir.Value {
	t := x.Type
	if flags != 0 {
		flags &= analysis.NoWrap(op, t, a, b)
	}
	return s.flagged(op, flags, x, s.f.Const(t, ir.EvalLane(op, t, t, a, b, 0)))
}

func (s *simplifier) add(v, x, y *ir.Value) *ir.Value {
	if y.Op == ir.Const {
		// x + 0 => x
		if y.Imm == 0 {
			return x
		}
		// (z + c) + d => z + (c+d)
		if z, c, ok := x.WithConst(ir.Add); ok {
			return s.regroup(ir.Add, v.Flags&x.Flags, z, c, y.Imm)
		}
		// (c - z) + d => (c+d) - z
		if x.Op == ir.Sub && x.Args[0].Op == ir.Const && (s.usedOnce(x) || v.Flags == 0) {
			flags := v.Flags & x.Flags & ir.NoSignedWrap & analysis.NoWrap(ir.Add, v.Type, x.Args[0].Imm, y.Imm)
			return s.flagged(ir.Sub, flags, s.f.Const(v.Type, x.Args[0].Imm+y.Imm), x.Args[1])
		}
		return nil
	}
	// (z + c) + d => z + (c+d), for constants whose lanes differ
	if y.Op == ir.ConstVec && x.Op == ir.Add && x.Args[1].IsConstant() && v.Flags&x.Flags == 0 {
		return s.binary(ir.Add, x.Args[0], s.binary(ir.Add, x.Args[1], y))
	}
	// Each of these is tried in both orders.
	for range 2 {
		// x + -z => x - z
		if z, ok := negated(y); ok {
			return s.flagged(ir.Sub, v.Flags&y.Flags&ir.NoSignedWrap, x, z)
		}
		// x + (z - x) => z
		if y.Op == ir.Sub && y.Args[1] == x {
			return y.Args[0]
		}
		if z := dividend(x, y); z != nil {
			return z
		}
		x, y = y, x
	}
	return s.rotation(v, x, y)
}

// dividend gives z if the operands are z/c*c and z%c, as when an index is split and joined again.
func dividend(product, rest *ir.Value) *ir.Value {
	// (z >>> n << n) + (z & (2ⁿ-1)) => z
	if high, n, ok := product.WithConst(ir.Shl); ok {
		z, m, shifted := high.WithConst(ir.ShrU)
		low, mask, masked := rest.WithConst(ir.And)
		clearsLow := shifted && m == n
		if clearsLow && masked && low == z && mask == lowBits(int(n)) {
			return z
		}
	}
	// z/c*c + z%c => z
	isRemainder := rest.Op == ir.RemS || rest.Op == ir.RemU
	if product.Op != ir.Mul || !isRemainder || rest.Args[1].Op != ir.Const || rest.Args[1].Imm == 0 {
		return nil
	}
	q := product.Other(rest.Args[1])
	if q == nil || q.Op != choose(rest.Op == ir.RemS, ir.DivS, ir.DivU) || q.Args[0] != rest.Args[0] || q.Args[1] != rest.Args[1] {
		return nil
	}
	return q.Args[0]
}

func (s *simplifier) sub(v, x, y *ir.Value) *ir.Value {
	t, signed := v.Type, v.Flags&ir.NoSignedWrap
	switch {
	// x - x => 0
	case x == y:
		return s.f.Const(t, 0)
		// x - c => x + -c
	case y.Op == ir.Const:
		return s.flagged(ir.Add, choose(y.Imm == t.SignBit(), 0, signed), x, s.f.Const(t, -y.Imm))
		// (z + y) - y => z
	case x.Op == ir.Add && x.Other(y) != nil:
		return x.Other(y)
		// x - (x + z) => -z
	case y.Op == ir.Add && y.Other(x) != nil:
		return s.negative(y.Other(x))
		// x - (x - z) => z
	case y.Op == ir.Sub && y.Args[0] == x:
		return y.Args[1]
		// (z + a) - (z + b) => a - b
	case x.Op == ir.Add && y.Op == ir.Add && x.Args[0] == y.Args[0]:
		return s.flagged(ir.Sub, signed&x.Flags&y.Flags, x.Args[1], y.Args[1])
	}
	// x - -z => x + z
	if z, ok := negated(y); ok {
		return s.flagged(ir.Add, signed&y.Flags, x, z)
	}
	// int(pointer + a) - int(pointer + b) => a - b
	if x.Op == ir.Bitcast && y.Op == ir.Bitcast && x.Args[0].Type == t.Of(ir.Ptr) {
		if a, b := s.offsets(x.Args[0], y.Args[0]); a != nil {
			return s.binary(ir.Sub, a, b)
		}
	}
	return nil
}

func lowBits(n int) uint64 { return 1<<n - 1 }

func isPowerOfTwo(n uint64) bool { return bits.OnesCount64(n) == 1 }

func log2(n uint64) uint64 { return uint64(bits.TrailingZeros64(n)) }

func (s *simplifier) mul(v, x, y *ir.Value) *ir.Value {
	switch {
	case y.Op != ir.Const:
		return nil
		// x * -1 => -x
	case y.IsInt(-1):
		return s.flagged(ir.Sub, v.Flags&ir.NoSignedWrap, s.f.Const(v.Type, 0), x)
		// x * 2ⁿ => x << n
	case isPowerOfTwo(y.Imm):
		return s.flagged(ir.Shl, choose(y.Int() < 0, 0, v.Flags), x, s.f.Const(v.Type, log2(y.Imm)))
	}
	// (z * c) * d => z * (c*d)
	if z, factor, ok := analysis.Scaled(x); ok {
		return s.regroup(ir.Mul, v.Flags&x.Flags, z, factor, y.Imm)
	}
	return nil
}

// divide leaves most constant divisors to opt.ExpandDivisions, since ranges and strides are plainer before it.
func (s *simplifier) divide(v, x, y *ir.Value) *ir.Value {
	t, left, right := v.Type, s.Of(x), s.Of(y)
	quotient, signed := v.Op == ir.DivS || v.Op == ir.DivU, v.Op == ir.DivS || v.Op == ir.RemS
	natural := left.Lo >= 0 && right.Lo >= 0
	short := left.FitsUnsigned(ir.I16) && right.FitsUnsigned(ir.I16)
	switch {
	// x / 1 => x, and x % 1 => 0. The IR divides by zero as by one.
	case y.IsInt(0), y.IsInt(1):
		return choose(quotient, x, s.f.Const(t, 0))
		// x / -1 => -x, and x % -1 => 0
	case signed && y.IsInt(-1):
		if quotient {
			return s.negative(x)
		}
		return s.f.Const(t, 0)
		// x % y => x, if 0 <= x < y
	case !quotient && (!signed || natural) && left.UHi < right.ULo:
		return x
		// x / c => unsigned x / c, if neither is negative; likewise %
	case signed && natural && y.Op == ir.Const:
		return s.binary(choose(quotient, ir.DivU, ir.RemU), x, y)
	case signed && !natural:
		return nil
		// x / 2ⁿ => x >>> n, and x % 2ⁿ => x & (2ⁿ-1)
	case y.Op == ir.Const && isPowerOfTwo(y.Imm):
		return s.binaryConst(choose(quotient, ir.ShrU, ir.And), x, choose(quotient, log2(y.Imm), y.Imm-1))
		// x / (1<<z) => x >>> z, and x % (1<<z) => x & (1<<z - 1)
	case y.Op == ir.Shl && y.Args[0].IsInt(1):
		if quotient {
			return s.binary(ir.ShrU, x, y.Args[1])
		}
		return s.binary(ir.And, x, s.binaryConst(ir.Add, y, t.AllOnes()))
		// x / c => zext(short(x) / c), if both fit; likewise %
	case y.Op == ir.Const && t == ir.I32 && short && isByteOffset(x):
		// The type keeps what a test of the byte has taught, should that become a select.
		return s.emit(ir.ZExt, t, s.binaryConst(v.Op, s.emit(ir.Trunc, ir.I16, x), y.Imm))
	}
	return nil
}

// isByteOffset reports whether x is a byte plus something.
func isByteOffset(x *ir.Value) bool {
	const maxOffsets = 3 // terms, as in "c - 'a' + key + 26"
	for depth := 0; depth < maxOffsets && (x.Op == ir.Add || x.Op == ir.Sub); depth++ {
		if x = x.Args[0]; x.IsExt() && x.Args[0].Type == ir.I8 {
			return true
		}
	}
	return false
}

func (s *simplifier) extreme(v, x, y *ir.Value) *ir.Value {
	below := choose(v.Op == ir.MinS || v.Op == ir.MaxS, ir.LeS, ir.LeU)
	least := v.Op == ir.MinS || v.Op == ir.MinU
	switch left, right := s.Of(x), s.Of(y); {
	// min(x, y) => x, and max(x, y) => y, if x <= y
	case x == y, analysis.Decide(below, left, right).ULo == 1:
		return choose(least, x, y)
		// min(x, y) => y, and max(x, y) => x, if y <= x
	case analysis.Decide(below, right, left).ULo == 1:
		return choose(least, y, x)
	}
	// min(min(z, c), d) => min(z, min(c, d)); likewise max
	if z, c, ok := x.WithConst(v.Op); ok && y.Op == ir.Const {
		return s.regroup(v.Op, 0, z, c, y.Imm)
	}
	return nil
}
