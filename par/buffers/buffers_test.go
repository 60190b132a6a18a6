package buffers_test

import (
	"flag"
	"testing"

	"github.com/clove-cl/clove/cl"
	_ "github.com/clove-cl/clove/cl/system"
	"github.com/clove-cl/clove/par"
	"github.com/clove-cl/clove/par/internal/partest"
)

var (
	seed     = flag.Uint64("seed", 0, "of the random inputs")
	thorough = flag.Bool("thorough", false, "try more types and lengths, and every pattern")
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func onEachDevice(t *testing.T, test func(t *testing.T, q *cl.Queue)) {
	platforms, _ := cl.Platforms() // the list is good even with an error
	for _, p := range platforms {
		for _, device := range p.Devices() {
			t.Run(device.String(), func(t *testing.T) {
				q, err := device.Open()
				must(t, err)
				defer q.Close()
				test(t, q)
			})
		}
	}
}

// The lengths lie around a tile, and the longest gives a group several.
func check[T par.Number](t *testing.T, q *cl.Queue, salt uint64) {
	lengths := []int{0, 1, 2, 257, 3840, 3841, 40_001}
	if *thorough {
		lengths = append(lengths, 4_000_003)
	}
	partest.Check(t, funcs[T](&call{t: t, q: q}), *seed+salt, lengths, func(n int) int {
		if n == 257 || *thorough && n < 1e6 {
			return partest.Patterns
		}
		return 1
	})
}

// Other drivers take seconds to build for each type, so they get the rest only when asked.
func TestProperties(t *testing.T) {
	onEachDevice(t, func(t *testing.T, q *cl.Queue) {
		check[float32](t, q, 0)
		partest.CheckProducts(t, matMul[float32](&call{t: t, q: q}), *seed)
		if builtIn, _ := cl.FindDevice("builtin"); q.Device() == builtIn || *thorough {
			check[int8](t, q, 1)
			check[uint64](t, q, 2)
		}
		if *thorough {
			check[int32](t, q, 3)
			check[uint16](t, q, 4)
			check[float64](t, q, 5)
			partest.CheckProducts(t, matMul[float64](&call{t: t, q: q}), *seed)
		}
	})
}
