package interval

import (
	"math"
	"math/big"
	"testing"

	"pgregory.net/rapid"
)

// drawn returns an interval and a number in it.
func drawn(t *rapid.T) (Interval, int64) {
	number := rapid.OneOf(rapid.Int64(), rapid.Int64Range(-9, 9), rapid.SampledFrom([]int64{math.MinInt64, math.MaxInt64, 1 << 32, -1 << 31}))
	a, b := number.Draw(t, "end"), number.Draw(t, "end")
	return Interval{Lo: min(a, b), Hi: max(a, b)}, rapid.Int64Range(min(a, b), max(a, b)).Draw(t, "inside")
}

func TestResultsHoldTheExactValue(t *testing.T) {
	exact := map[Op]func(z, x, y *big.Int) *big.Int{Add: (*big.Int).Add, Mul: (*big.Int).Mul, Div: (*big.Int).Quo, Rem: (*big.Int).Rem, And: (*big.Int).And}
	rapid.Check(t, func(t *rapid.T) {
		a, x := drawn(t)
		b, y := drawn(t)
		holds := func(op Op, want *big.Int) {
			if got := op.Apply(a, b); !got.Unknown && (want.Cmp(big.NewInt(got.Lo)) < 0 || want.Cmp(big.NewInt(got.Hi)) > 0) {
				t.Fatalf("operation %d of %d and %d is %v, outside %v", op, x, y, want, got)
			}
		}
		for op, f := range exact {
			if y != 0 {
				holds(op, f(new(big.Int), big.NewInt(x), big.NewInt(y)))
			}
		}
		holds(Min, big.NewInt(min(x, y)))
		holds(Max, big.NewInt(max(x, y)))
		for op, given := range map[Op]bool{AtLeast: x >= y, AtMost: x <= y, Except: x != y} {
			if given {
				holds(op, big.NewInt(x))
			}
		}
	})
}
