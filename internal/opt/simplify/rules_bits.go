package simplify

import (
	"math/bits"

	"github.com/clove-cl/clove/internal/ir"
)

// Identities of logic, shifts and rotations.

func (s *simplifier) bitwise(v, x, y *ir.Value) *ir.Value {
	op, t := v.Op, v.Type
	switch {
	case y.Op == ir.Const:
		return s.bitwiseConst(v, x, y.Imm)
		// x ^ x => 0, and x & x, x | x => x
	case x == y:
		return choose(op == ir.Xor, s.f.Const(t, 0), x)
		// ext(p) op ext(q) => ext(p op q)
	case extendTruths(x, y):
		return s.emit(x.Op, t, s.binary(op, x.Args[0], y.Args[0]))
	}
	// Each of these is tried in both orders.
	for range 2 {
		// x & ~x => 0, and x | ~x, x ^ ~x => ~0
		if z, ok := complemented(y); ok && z == x {
			return s.f.Const(t, choose(op == ir.And, 0, t.AllOnes()))
		}
		if w := absorb(op, x, y); w != nil {
			return w
		}
		// (p & q) | ~q => p | ~q
		isOrOfAnd := op == ir.Or && x.Op == ir.And && t.Elem() == ir.I1
		if z, ok := complemented(y); ok && isOrOfAnd && x.Other(z) != nil {
			return s.binary(ir.Or, x.Other(z), y)
		}
		if w := s.blend(v, x, y); w != nil {
			return w
		}
		x, y = y, x
	}
	if op == ir.And {
		return nil
	}
	// (z & c) | (z & d) => z & (c | d); likewise ^
	if z, c, ok := x.WithConst(ir.And); ok && y.Op == ir.And && y.Args[0] == z && y.Args[1].Op == ir.Const {
		return s.binaryConst(ir.And, z, ir.EvalLane(op, t.Elem(), t.Elem(), c, y.Args[1].Imm, 0))
	}
	return s.rotation(v, x, y)
}

// absorb simplifies x op y where y is a logical operation on x.
func absorb(op ir.Op, x, y *ir.Value) *ir.Value {
	switch {
	case y.Op < ir.And || y.Op > ir.Xor || y.Other(x) == nil:
		// x ^ (x ^ z) => z, and x & (x & z) => x & z; likewise |
	case op == y.Op:
		return choose(op == ir.Xor, y.Other(x), y)
		// x & (x | z), x | (x & z) => x
	case op != ir.Xor && y.Op != ir.Xor:
		return x
	}
	return nil
}

// blend simplifies a&m | b&^m, which masks give when they meet again and sources use to select.
func (s *simplifier) blend(v, x, y *ir.Value) *ir.Value {
	if v.Op == ir.And || x.Op != ir.And || y.Op != ir.And {
		return nil
	}
	for i, inverse := range y.Args {
		m, ok := complemented(inverse)
		switch {
		case !ok || x.Other(m) == nil:
			// (a & mask) | (a & ~mask) => a
		case x.Other(m) == y.Args[1-i]:
			return y.Args[1-i]
			// (a & sext(p)) | (b & ~sext(p)) => p ? a : b
		case m.Op == ir.SExt && m.Args[0].Type.Elem() == ir.I1:
			return s.emit(ir.Select, v.Type, m.Args[0], x.Other(m), y.Args[1-i])
		}
	}
	return nil
}

func (s *simplifier) bitwiseConst(v, x *ir.Value, c uint64) *ir.Value {
	op, t, known := v.Op, v.Type, s.Of(x)
	comparesIntegers := ir.Eq <= x.Op && x.Op <= ir.LeU
	switch {
	// x op c => x, if no bit can change
	case op == ir.And && c|known.Zeros == t.AllOnes(), op == ir.Or && c&^known.Ones == 0, op == ir.Xor && c == 0:
		return x
		// (z op c) op d => z op (c op d)
	case op == x.Op && x.Args[1].Op == ir.Const:
		return s.regroup(op, 0, x.Args[0], x.Args[1].Imm, c)
		// ~(a < b) => b <= a; likewise the other comparisons of integers
	case op == ir.Xor && comparesIntegers && (!t.IsVector() || s.usedOnce(x)):
		return s.binary(ir.Negate(x.Op, x.Args[0], x.Args[1]))
		// ~(a == b) => a != b, and the reverse, for floats
	case op == ir.Xor && (x.Op == ir.FEq || x.Op == ir.FNe) && s.usedOnce(x):
		return s.binary(ir.FEq+ir.FNe-x.Op, x.Args[0], x.Args[1])
		// zext(p) ^ 1 => zext(~p)
	case op == ir.Xor && x.Op == ir.ZExt && x.Args[0].Type.Elem() == ir.I1 && c == 1:
		return s.emit(ir.ZExt, t, s.not(x.Args[0]))
	case op != ir.And:
		return nil
		// sext(z) & c => zext(z), if c is all of z's bits
	case x.Op == ir.SExt && c == x.Args[0].Type.AllOnes():
		return s.emit(ir.ZExt, t, x.Args[0])
		// (z >> n) & c => (z >>> n) & c, if c has no copy of the sign
	case x.Op == ir.ShrS && x.Args[1].Op == ir.Const && c <= t.AllOnes()>>x.Args[1].Imm && s.usedOnce(x):
		return s.binaryConst(ir.And, s.binary(ir.ShrU, x.Args[0], x.Args[1]), c)
	}
	// (z op a) & c => z & c, if a changes no bit of c
	if z := s.demand(x, c); z != x {
		return s.binaryConst(ir.And, z, c)
	}
	return nil
}

// demand returns x, or an operand within it that has the same bits under the mask.
func (s *simplifier) demand(x *ir.Value, mask uint64) *ir.Value {
	if x.Op != ir.And && x.Op != ir.Or && x.Op != ir.Xor && x.Op != ir.Add {
		return x
	}
	if x.Op == ir.Add {
		mask = lowBits(bits.Len64(mask)) // carries come from below
	}
	for i, a := range x.Args {
		if known := s.Of(a); mask&^choose(x.Op == ir.And, known.Ones, known.Zeros) == 0 {
			return x.Args[1-i]
		}
	}
	return x
}

// rotation recognises x<<n combined with x>>(width-n).
func (s *simplifier) rotation(v, left, right *ir.Value) *ir.Value {
	if left.Op == ir.ShrU {
		left, right = right, left
	}
	if left.Op != ir.Shl || right.Op != ir.ShrU || left.Args[0] != right.Args[0] {
		return nil
	}
	n, m, width := left.Args[1], right.Args[1], uint64(v.Type.Bits())
	opposite := func(a, b *ir.Value) bool {
		return a.Op == ir.Sub && a.Args[0].Op == ir.Const && a.Args[0].Imm%width == 0 && s.demand(a.Args[1], width-1) == b
	}
	// (x << n) | (x >>> width-n) => rotl(x, n); likewise + and ^
	// (x << z) | (x >>> -z) => rotl(x, z), for | alone, since z may be 0
	byConstants := n.Op == ir.Const && m.Op == ir.Const && n.Imm+m.Imm == width
	if byConstants || v.Op == ir.Or && (opposite(n, m) || opposite(m, n)) {
		return s.binary(ir.Rotl, left.Args[0], n)
	}
	return nil
}

func (s *simplifier) shift(v, x, count *ir.Value) *ir.Value {
	width := uint64(v.Type.Bits())
	switch {
	// x >> z => x >>> z, if x >= 0
	case v.Op == ir.ShrS && s.Of(x).Lo >= 0:
		return s.binary(ir.ShrU, x, count)
		// x << (z & 31) => x << z, since the IR takes every count modulo the width
	case count.Op != ir.Const:
		if n := s.demand(count, width-1); n != count {
			return s.flagged(v.Op, v.Flags, x, n)
		}
		return nil
		// x << n => x << n%width
	case count.Imm >= width:
		return s.binaryConst(v.Op, x, count.Imm%width)
		// x << 0 => x
	case count.Imm == 0:
		return x
	case ir.Shl <= x.Op && x.Op <= ir.Rotl && x.Args[1].Op == ir.Const && x.Args[1].Imm < width:
		return s.shiftTwice(v, x, count.Imm, x.Args[1].Imm)
	case v.Op == ir.Rotl:
		return nil
	}
	n := count.Imm
	// (z * c) << n => z * (c<<n)
	if z, factor, ok := x.WithConst(ir.Mul); ok && v.Op == ir.Shl && n < width-1 {
		return s.regroup(ir.Mul, v.Flags&x.Flags, z, factor, 1<<n)
	}
	// ((z >>> n) & c) << n => z & (c<<n), which puts a field back where it was
	if field, c, ok := x.WithConst(ir.And); ok && v.Op == ir.Shl && field.Op == ir.ShrU && field.Args[1].IsInt(int64(n)) {
		return s.binaryConst(ir.And, field.Args[0], v.Type.Wrap(c<<n))
	}
	// (z op a) << n => z << n, if a changes only bits that are shifted out; likewise >> and >>>
	if z := s.demand(x, choose(v.Op == ir.Shl, v.Type.AllOnes()>>n, v.Type.AllOnes()>>n<<n)); z != x {
		return s.binary(v.Op, z, count)
	}
	return nil
}

// shiftTwice simplifies v, a shift by n of x, which is itself a shift by m.
func (s *simplifier) shiftTwice(v, x *ir.Value, n, m uint64) *ir.Value {
	t, z, width := v.Type, x.Args[0], uint64(v.Type.Bits())
	switch {
	// z << m << n => z << m+n; likewise the other shifts and rotl
	case v.Op == x.Op && (n+m < width-1 || v.Op == ir.Rotl):
		return s.flagged(v.Op, v.Flags&x.Flags, z, s.f.Const(t, n+m))
		// z >> m >> n => z >> width-1, if the counts reach that; likewise << and >>> if they just do
	case v.Op == x.Op && (n+m < width || v.Op == ir.ShrS):
		return s.binaryConst(v.Op, z, width-1)
	case n != m || v.Op == ir.Rotl || x.Op == ir.Rotl:
		// z >> n << n => z & (~0 << n)
	case v.Op == ir.Shl && x.Op != ir.Shl:
		return s.binaryConst(ir.And, z, t.AllOnes()<<n)
		// z << n >>> n => z & (~0 >>> n)
	case v.Op == ir.ShrU && x.Op == ir.Shl:
		return s.binaryConst(ir.And, z, t.AllOnes()>>n)
	}
	return nil
}
