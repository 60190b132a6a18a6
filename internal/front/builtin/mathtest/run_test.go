package mathtest

import (
	"testing"

	"github.com/clove-cl/clove/cl"
)

// run launches the kernel k of source on the built-in device, whose code CLOVE_ISA chooses.
func run(t *testing.T, source string, items int, xs, ys, out []float64) {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	q, err := cl.Open()
	must(err)
	defer func() { must(q.Close()) }()
	program, err := q.Build(source)
	must(err)
	var buffers [3]*cl.Buffer[float64]
	for i, data := range [][]float64{xs, ys, out} {
		buffers[i], err = cl.BufferOf(q, data)
		must(err)
	}
	program.Kernel("k").Launch(cl.Range(items), buffers[0], buffers[1], buffers[2])
	results, err := buffers[2].Get(t.Context())
	must(err)
	copy(out, results)
}
