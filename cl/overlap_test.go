package cl_test

import (
	"fmt"
	"testing"

	"github.com/clove-cl/clove/cl"
)

func TestOverlaps(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		a, b := must(cl.NewBuffer[int32](q, 8)), must(cl.NewBuffer[int32](q, 8))
		for other, want := range map[*cl.Buffer[int32]]string{a: "-2 true", a.Slice(3, 8): "1 true", a.Slice(4, 8): "0 false", a.Slice(3, 3): "0 false", b: "0 false", nil: "0 false"} {
			equal(t, fmt.Sprint(a.Slice(2, 4).Overlaps(other)), want)
		}
	})
}
