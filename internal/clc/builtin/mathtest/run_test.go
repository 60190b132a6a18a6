package mathtest

import (
	"testing"

	"github.com/clove-cl/clove/internal/clc"
	"github.com/clove-cl/clove/internal/interp"
)

func run(t *testing.T, source string, items int, xs, ys, out []float64) {
	t.Helper()
	m, err := clc.LowerSource(source, "k")
	if err != nil {
		t.Fatal(err)
	}
	if err := interp.Run(m, interp.Range{Global: []int{items}}, xs, ys, out); err != nil {
		t.Fatal(err)
	}
}
