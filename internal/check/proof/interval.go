package proof

import (
	"math"
	"math/bits"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
)

// unbounded stands for an end that an interval lacks. It is past any memory, and two of it do not overflow.
const unbounded = 1 << 61

// maxZeros is the most low bits that an interval knows to be clear: more than any step needs.
const maxZeros = 30

// interval is the multiples of 2^zeros from lo to hi. They are whole numbers, which never wrap. Code
// that no work-item reaches has empty ones.
type interval struct {
	lo, hi int64
	zeros  int
}

var (
	empty      = interval{lo: 1}
	everything = interval{lo: -unbounded, hi: unbounded}
	natural    = interval{hi: unbounded}
)

// between widens ends that are too far out, and moves the others in to the nearest multiples.
func between(lo, hi int64, zeros int) interval {
	zeros = min(zeros, maxZeros)
	lo, hi = min(max(lo, -unbounded), unbounded/2), max(min(hi, unbounded), -unbounded/2)
	step := int64(1) << zeros
	if lo, hi = (lo+step-1)&-step, hi&-step; lo > hi {
		return empty
	}
	if lo == hi {
		zeros = min(bits.TrailingZeros64(uint64(lo)), maxZeros)
	}
	return interval{lo, hi, zeros}
}

func point(n int64) interval { return between(n, n, 0) }

// valuesOf is all that a type holds, read as signed.
func valuesOf(t ir.Type) interval {
	most := int64(t.SignBit() - 1)
	return between(^most, most, 0)
}

// roomIn is what a result must lie in, for its type to hold it.
func roomIn(t ir.Type) interval {
	return valuesOf(t).meet(interval{lo: -unbounded / 2, hi: unbounded / 2})
}

func (x interval) isEmpty() bool { return x.lo > x.hi }

func (x interval) isIn(y interval) bool {
	return x.isEmpty() || y.lo <= x.lo && x.hi <= y.hi && x.zeros >= y.zeros
}

func (x interval) meet(y interval) interval {
	return between(max(x.lo, y.lo), min(x.hi, y.hi), max(x.zeros, y.zeros))
}

func (x interval) join(y interval) interval {
	switch {
	case x.isEmpty():
		return y
	case y.isEmpty():
		return x
	}
	return interval{min(x.lo, y.lo), max(x.hi, y.hi), min(x.zeros, y.zeros)}
}

func (x interval) plus(y interval) interval {
	if x.isEmpty() || y.isEmpty() {
		return empty
	}
	lo, hi := x.lo+y.lo, x.hi+y.hi
	if min(x.lo, y.lo) == -unbounded {
		lo = -unbounded
	}
	if max(x.hi, y.hi) == unbounded {
		hi = unbounded
	}
	return between(lo, hi, min(x.zeros, y.zeros))
}

func (x interval) times(y interval) interval {
	if x.isEmpty() || y.isEmpty() {
		return empty
	}
	a, b, c, d := product(x.lo, y.lo), product(x.lo, y.hi), product(x.hi, y.lo), product(x.hi, y.hi)
	return between(min(a, b, c, d), max(a, b, c, d), x.zeros+y.zeros)
}

// product saturates, which also keeps an unbounded end so.
func product(a, b int64) int64 {
	if estimate := float64(a) * float64(b); math.Abs(estimate) >= unbounded {
		return int64(math.Copysign(unbounded, estimate))
	}
	return a * b
}

// solve gives the n for which c*n + x may be at least 0.
func (x interval) solve(c int64) interval {
	if x.isEmpty() {
		return empty
	} else if x.hi == unbounded {
		return everything
	}
	size := max(c, -c)
	floor := x.hi / size
	if x.hi%size < 0 {
		floor--
	}
	if c > 0 {
		return between(-floor, unbounded, 0)
	}
	return between(-unbounded, floor, 0)
}

// wrapped is x's members as a type holds them.
func (x interval) wrapped(t ir.Type) interval {
	if x.isIn(roomIn(t)) {
		return x
	}
	all := valuesOf(t)
	return between(all.lo, all.hi, min(x.zeros, t.Bits()-1))
}

// remaining gives the numbers that lie in x whichever of y is added to them.
func (x interval) remaining(y interval) interval {
	switch {
	case y.isEmpty():
		return everything
	case x.isEmpty(), !y.isIn(roomIn(ir.I64)):
		return empty
	}
	const far = unbounded / 4 // between would move an end that is past twice this outward
	if lo, hi := max(x.lo-y.lo, -far), min(x.hi-y.hi, far); lo <= hi {
		return between(lo, hi, 0)
	}
	return empty
}

// headroom gives the numbers to which any of x can be added without wrapping.
func (x interval) headroom(t ir.Type) interval {
	room := roomIn(t)
	return between(room.lo-min(x.lo, 0), room.hi-max(x.hi, 0), 0)
}

// apply gives the results, of type t, of an operation on integers of type from.
func apply(op ir.Op, t, from ir.Type, x, y interval) interval {
	if x.isEmpty() || y.isEmpty() {
		return empty
	}
	r := analysis.Apply(op, t, from, x.asRange(from), y.asRange(from))
	return between(r.Lo, r.Hi, min(r.TrailingZeros(), t.Bits()-1))
}

func (x interval) asRange(t ir.Type) analysis.Range {
	if x.lo == -unbounded {
		x.lo = math.MinInt64
	}
	if x.hi == unbounded {
		x.hi = math.MaxInt64
	}
	return analysis.Multiples(t, x.lo, x.hi, min(x.zeros, t.Bits()-1))
}
