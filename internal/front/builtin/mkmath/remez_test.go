package main

import (
	"math"
	"testing"

	big "github.com/clove-cl/clove/internal/front/builtin/bigmath"
)

// The best cubic for x^4 on [-1, 1] leaves Chebyshev's polynomial over 8.
func TestFitFindsChebyshev(t *testing.T) {
	quartic := func(x big.Num) (want, weight big.Num) { return x.Mul(x).Mul(x).Mul(x), big.Of(1) }
	got, worst := fit(quartic, shape{-1, 1, 4}, double.round)
	for i, want := range []float64{-0.125, 0, 1, 0} {
		if math.Abs(got[i]-want) > 1e-3 || math.Abs(worst-0.125) > 1e-3 {
			t.Fatalf("got %v, with error %v", got, worst)
		}
	}
}
