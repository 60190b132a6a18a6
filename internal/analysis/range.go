package analysis

import (
	"math"
	"math/bits"

	"github.com/clove-cl/clove/internal/ir"
)

// Range is what holds of every lane of an integer: its bounds read as signed and as unsigned, and
// the bits that are known. Each of the three views is tightened by the other two.
type Range struct {
	Lo, Hi      int64
	ULo, UHi    uint64
	Zeros, Ones uint64
}

func maxSigned(t ir.Type) int64 { return int64(t.SignBit() - 1) }
func lowBits(n int) uint64      { return 1<<n - 1 }

func anything(t ir.Type) Range {
	return Range{Lo: ^maxSigned(t), Hi: maxSigned(t), UHi: t.AllOnes()}
}

// Exactly is the range of a constant.
func Exactly(t ir.Type, n uint64) Range {
	return Range{t.Signed(n), t.Signed(n), n, n, t.Wrap(^n), n}
}

func between(t ir.Type, lo, hi int64) Range { return anything(t).within(lo, hi).tighten(t) }

// Multiples is the range of the multiples of 2^zeros from lo to hi.
func Multiples(t ir.Type, lo, hi int64, zeros int) Range {
	r := anything(t).within(lo, hi)
	r.Zeros = lowBits(zeros)
	return r.tighten(t)
}

// Apply gives the range of arithmetic that may wrap, or of a conversion from an integer, to type t.
// An operation with one operand ignores y.
func Apply(op ir.Op, t, from ir.Type, x, y Range) (r Range) {
	switch {
	case op <= ir.Mul:
		r, _ = arithmetic(op, t, 0, x, y)
	case ir.Shl <= op && op <= ir.Rotl:
		r, _ = shift(op, t, 0, x, y)
	case op <= ir.MaxU:
		r = binary(op, t, x, y)
	default:
		r = unary(op, t, from, x)
	}
	return r.tighten(t)
}

// isSet tells a Range from the zero value, which no integer has.
func (r Range) isSet() bool { return r.UHi|r.Zeros != 0 }

// IsConst reports whether r has only one member, which is then ULo.
func (r Range) IsConst() bool { return r.ULo == r.UHi }

// TrailingZeros is how many of the lowest bits are known to be clear.
func (r Range) TrailingZeros() int { return bits.TrailingZeros64(^r.Zeros) }

// FitsSigned reports whether truncating to t and extending the sign again changes nothing.
func (r Range) FitsSigned(t ir.Type) bool { return ^maxSigned(t) <= r.Lo && r.Hi <= maxSigned(t) }

// FitsUnsigned is FitsSigned for extending with zeros.
func (r Range) FitsUnsigned(t ir.Type) bool { return r.UHi <= t.AllOnes() }

func (r Range) within(lo, hi int64) Range {
	r.Lo, r.Hi = max(r.Lo, lo), min(r.Hi, hi)
	return r
}

func (r Range) withinUnsigned(lo, hi uint64) Range {
	r.ULo, r.UHi = max(r.ULo, lo), min(r.UHi, hi)
	return r
}

func (r Range) union(s Range) Range {
	if !r.isSet() {
		return s
	}
	return Range{min(r.Lo, s.Lo), max(r.Hi, s.Hi), min(r.ULo, s.ULo), max(r.UHi, s.UHi), r.Zeros & s.Zeros, r.Ones & s.Ones}
}

func (r Range) meet(s Range) Range {
	r.Zeros, r.Ones = r.Zeros|s.Zeros, r.Ones|s.Ones
	return r.within(s.Lo, s.Hi).withinUnsigned(s.ULo, s.UHi)
}

// tighten reconciles the views. They contradict each other only in code whose result nothing can use.
func (r Range) tighten(t ir.Type) Range {
	mask, sign := t.AllOnes(), t.SignBit()
	r.Zeros, r.Ones = r.Zeros&mask, r.Ones&mask
	may := mask &^ r.Zeros
	r = r.withinUnsigned(r.Ones, may).within(t.Signed(r.Ones|sign&may), t.Signed(may&^(sign&^r.Ones)))
	if r.Lo^r.Hi >= 0 {
		r = r.withinUnsigned(uint64(r.Lo)&mask, uint64(r.Hi)&mask)
	}
	if (r.ULo^r.UHi)&sign == 0 {
		r = r.within(t.Signed(r.ULo), t.Signed(r.UHi))
		r = r.withinUnsigned(uint64(r.Lo)&mask, uint64(r.Hi)&mask)
	}
	shared := mask &^ lowBits(bits.Len64(r.ULo^r.UHi))
	r.Zeros, r.Ones = r.Zeros|shared&^r.ULo, r.Ones|shared&r.ULo
	if r.Lo > r.Hi || r.ULo > r.UHi || r.Zeros&r.Ones != 0 {
		return anything(t)
	}
	return r
}

// bound is one end of a result computed without wrapping, held to what its type can represent.
type bound[T int64 | uint64] struct {
	n       T
	clamped bool
}

func signedEnd(op ir.Op, t ir.Type, a, b int64) bound[int64] {
	var n int64
	var overflows, negative bool
	switch op {
	case ir.Add:
		n = a + b
		overflows, negative = (a^n)&(b^n) < 0, a < 0
	case ir.Sub:
		n = a - b
		overflows, negative = (a^b)&(a^n) < 0, a < 0
	default:
		high, low := bits.Mul64(uint64(a), uint64(b))
		n = int64(low)
		overflows, negative = int64(high)-a>>63&b-b>>63&a != n>>63, a^b < 0
	}
	top := maxSigned(t)
	switch {
	case overflows && negative, !overflows && n < ^top:
		return bound[int64]{^top, true}
	case overflows, n > top:
		return bound[int64]{top, true}
	}
	return bound[int64]{n, false}
}

func unsignedEnd(op ir.Op, t ir.Type, a, b uint64) bound[uint64] {
	var n, carry uint64
	switch op {
	case ir.Add:
		n, carry = bits.Add64(a, b, 0)
	case ir.Sub:
		return bound[uint64]{a - min(a, b), a < b}
	default:
		carry, n = bits.Mul64(a, b)
	}
	if carry != 0 || n > t.AllOnes() {
		return bound[uint64]{t.AllOnes(), true}
	}
	return bound[uint64]{n, false}
}

// NoWrap gives the no-wrap flags that an Add, Sub or Mul of two constants keeps.
func NoWrap(op ir.Op, t ir.Type, a, b uint64) (flags ir.Flags) {
	if !signedEnd(op, t, t.Signed(a), t.Signed(b)).clamped {
		flags |= ir.NoSignedWrap
	}
	if !unsignedEnd(op, t, a, b).clamped {
		flags |= ir.NoUnsignedWrap
	}
	return flags
}

// Plus is the range of a sum with the constant n, which may wrap.
func (r Range) Plus(t ir.Type, n uint64) Range {
	sum, _ := arithmetic(ir.Add, t, 0, r, Exactly(t, n))
	return sum.tighten(t)
}

// trailingZeros is how many low bits of an Add, Sub, Mul or And are clear, given that of its operands.
func trailingZeros(op ir.Op, x, y int) int {
	switch op {
	case ir.Mul:
		return x + y
	case ir.And:
		return max(x, y)
	}
	return min(x, y)
}

// arithmetic gives the range of an Add, Sub or Mul that has those flags, and all the flags that it may have.
func arithmetic(op ir.Op, t ir.Type, flags ir.Flags, x, y Range) (Range, ir.Flags) {
	if op == ir.Sub {
		y.Lo, y.Hi, y.ULo, y.UHi = y.Hi, y.Lo, y.UHi, y.ULo
	}
	a, b := signedEnd(op, t, x.Lo, y.Lo), signedEnd(op, t, x.Hi, y.Hi)
	c, d := a, b
	r := anything(t)
	r.Zeros = lowBits(trailingZeros(op, x.TrailingZeros(), y.TrailingZeros()))
	if op == ir.Mul {
		c, d = signedEnd(op, t, x.Lo, y.Hi), signedEnd(op, t, x.Hi, y.Lo)
	}
	// Hashes and random number generators overflow their products, and expect them to wrap.
	promised := choose(op == ir.Mul, 0, flags)
	fits := !a.clamped && !b.clamped && !c.clamped && !d.clamped
	if fits || promised&ir.NoSignedWrap != 0 {
		flags |= ir.NoSignedWrap
		r.Lo, r.Hi = min(a.n, b.n, c.n, d.n), max(a.n, b.n, c.n, d.n)
	}
	lo, hi := unsignedEnd(op, t, x.ULo, y.ULo), unsignedEnd(op, t, x.UHi, y.UHi)
	switch {
	case !lo.clamped && !hi.clamped, promised&ir.NoUnsignedWrap != 0:
		flags |= ir.NoUnsignedWrap
		r.ULo, r.UHi = lo.n, hi.n
	case op == ir.Add && lo.clamped: // it always carries, as when a negative constant is added
		r.ULo, r.UHi = t.Wrap(x.ULo+y.ULo), t.Wrap(x.UHi+y.UHi)
	}
	return r, flags
}

// shift gives the range of a shift or rotation, and a left shift's flags.
func shift(op ir.Op, t ir.Type, flags ir.Flags, x, count Range) (Range, ir.Flags) {
	r, width := anything(t), uint64(t.Bits())
	if count.UHi >= width {
		count.ULo, count.UHi = 0, width-1
	}
	least, most := count.ULo, count.UHi
	switch op {
	case ir.Shl:
		if most < width-1 {
			r, flags = arithmetic(ir.Mul, t, flags, x, Range{Lo: 1 << least, Hi: 1 << most, ULo: 1 << least, UHi: 1 << most})
		}
		r.Zeros |= lowBits(x.TrailingZeros() + int(least))
	case ir.ShrU:
		r.ULo, r.UHi = x.ULo>>most, x.UHi>>least
	case ir.ShrS:
		r.Lo, r.Hi = min(x.Lo>>least, x.Lo>>most), max(x.Hi>>least, x.Hi>>most)
	}
	if least == most {
		r.Zeros |= ir.EvalLane(op, t, t, x.Zeros, least, 0)
		r.Ones |= ir.EvalLane(op, t, t, x.Ones, least, 0)
	}
	return r, flags
}

// binary gives the range of an operation on two integers that takes no flags.
func binary(op ir.Op, t ir.Type, x, y Range) Range {
	r := anything(t)
	switch op {
	case ir.And:
		r.Zeros, r.Ones, r.UHi = x.Zeros|y.Zeros, x.Ones&y.Ones, min(x.UHi, y.UHi)
	case ir.Or:
		r.Zeros, r.Ones, r.ULo = x.Zeros&y.Zeros, x.Ones|y.Ones, max(x.ULo, y.ULo)
	case ir.Xor:
		r.Zeros, r.Ones = x.Zeros&y.Zeros|x.Ones&y.Ones, x.Zeros&y.Ones|x.Ones&y.Zeros
	case ir.MinS:
		r = x.union(y).within(math.MinInt64, min(x.Hi, y.Hi))
	case ir.MaxS:
		r = x.union(y).within(max(x.Lo, y.Lo), math.MaxInt64)
	case ir.MinU:
		r = x.union(y).withinUnsigned(0, min(x.UHi, y.UHi))
	case ir.MaxU:
		r = x.union(y).withinUnsigned(max(x.ULo, y.ULo), math.MaxUint64)
	case ir.MulHiU:
		r.UHi = ir.EvalLane(op, t, t, x.UHi, y.UHi, 0)
	case ir.DivU:
		r.ULo, r.UHi = x.ULo/max(y.UHi, 1), x.UHi/max(y.ULo, 1)
	case ir.RemU:
		r.UHi = min(x.UHi, max(y.UHi, 1)-1)
	case ir.DivS:
		if y.Lo >= 0 {
			least, most := max(y.Lo, 1), max(y.Hi, 1)
			r.Lo, r.Hi = min(x.Lo/least, x.Lo/most), max(x.Hi/least, x.Hi/most)
		}
	case ir.RemS:
		most := max(y.Hi, ^y.Lo) // the largest divisor's size, or one less
		if y.Lo >= 0 {
			most = max(y.Hi, 1) - 1
		}
		r.Lo, r.Hi = max(min(x.Lo, 0), -most), min(max(x.Hi, 0), most)
	}
	return r
}

// unary gives the range of an operation that makes type t of an integer of type from.
func unary(op ir.Op, t, from ir.Type, x Range) Range {
	r := anything(t)
	switch op {
	case ir.SExt:
		r.Lo, r.Hi, r.Zeros, r.Ones = x.Lo, x.Hi, uint64(from.Signed(x.Zeros)), uint64(from.Signed(x.Ones))
	case ir.ZExt:
		r.ULo, r.UHi, r.Zeros, r.Ones = x.ULo, x.UHi, x.Zeros, x.Ones
	case ir.Trunc:
		r.Zeros, r.Ones = x.Zeros, x.Ones
		if x.FitsSigned(t) {
			r.Lo, r.Hi = x.Lo, x.Hi
		}
		if x.FitsUnsigned(t) {
			r.ULo, r.UHi = x.ULo, x.UHi
		}
	case ir.Abs:
		r.UHi = max(uint64(max(x.Hi, 0)), -uint64(min(x.Lo, 0)))
	case ir.Clz, ir.Ctz, ir.Popcount:
		r.UHi = uint64(t.Bits())
	}
	return r
}

// Decide gives the range of a comparison.
func Decide(op ir.Op, x, y Range) Range {
	var always, never bool
	switch op {
	case ir.Eq, ir.Ne:
		always = x.IsConst() && y.IsConst() && x.ULo == y.ULo
		disjoint := x.Hi < y.Lo || y.Hi < x.Lo || x.UHi < y.ULo || y.UHi < x.ULo
		never = disjoint || x.Zeros&y.Ones|x.Ones&y.Zeros != 0
		if op == ir.Ne {
			always, never = never, always
		}
	case ir.LtS:
		always, never = x.Hi < y.Lo, x.Lo >= y.Hi
	case ir.LeS:
		always, never = x.Hi <= y.Lo, x.Lo > y.Hi
	case ir.LtU:
		always, never = x.UHi < y.ULo, x.ULo >= y.UHi
	case ir.LeU:
		always, never = x.UHi <= y.ULo, x.ULo > y.UHi
	}
	if always || never {
		return Exactly(ir.I1, truth(always))
	}
	return anything(ir.I1)
}

// constrain narrows the ranges of two operands, given that their comparison is true.
func constrain(op ir.Op, x, y Range) (Range, Range) {
	gap := truth(op == ir.LtS || op == ir.LtU)
	switch op {
	case ir.Eq:
		return x.meet(y), x.meet(y)
	case ir.Ne:
		return x.without(y), y.without(x)
	case ir.LtS, ir.LeS:
		return x.within(x.Lo, y.Hi-int64(gap)), y.within(x.Lo+int64(gap), y.Hi)
	}
	return x.withinUnsigned(0, y.UHi-gap), y.withinUnsigned(x.ULo+gap, y.UHi)
}

// without drops s from r's ends if s is a constant.
func (r Range) without(s Range) Range {
	if s.IsConst() && !r.IsConst() {
		r.Lo, r.Hi = r.Lo+int64(truth(r.Lo == s.Lo)), r.Hi-int64(truth(r.Hi == s.Lo))
		r.ULo, r.UHi = r.ULo+truth(r.ULo == s.ULo), r.UHi-truth(r.UHi == s.ULo)
	}
	return r
}
