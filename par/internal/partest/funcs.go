package partest

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/clove-cl/clove/kernel"
)

// CheckFuncs tries a filter and a partition by IsAbove, and a mapping by Scaled with 3.
func CheckFuncs(t *testing.T, filter func(dst, src []Point) ([]Point, error), partition func(dst, src []Point) (int, error), scale func([]float32, []Point) error) {
	r, same := rand.New(rand.NewPCG(0, 0)), func(a, b Point) bool { return a == b }
	for _, n := range []int{0, 5, 100_003} {
		src, scaled := make([]Point, n), make([]float32, n)
		var above, below []Point
		var want []float32
		for i := range src {
			if src[i] = (Point{r.Int32N(100), r.Int32N(500), 1 + r.Int32N(5)}); IsAbove(src[i]) {
				above = append(above, src[i])
			} else {
				below = append(below, src[i])
			}
			want = append(want, Scaled(src[i], 3))
		}
		must(t, scale(scaled, src))
		agree(t, "Map", scaled, want, identical)
		kept, err := filter(make([]Point, n), src)
		must(t, err)
		agree(t, "FilterFunc", kept, above, same)
		first, err := partition(src, src)
		must(t, err)
		agree(t, "PartitionFunc's first part", src[:first], above, same)
		agree(t, "PartitionFunc's second part", src[first:], below, same)
		if n == 0 {
			continue
		}
		src[n-1].Z = 0
		before := slices.Clone(src)
		_, err = filter(src, src)
		if p, ok := errors.AsType[*kernel.PanicError](err); !ok || p.Index[0] != n-1 {
			t.Errorf("a condition that panics at %d gave %v", n-1, err)
		}
		agree(t, "what it was to filter", src, before, same)
	}
}
