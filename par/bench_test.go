package par_test

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/clove-cl/clove/par"
	"github.com/clove-cl/clove/par/internal/partest"
)

// Each of these is run with -benchtime 1x, and reports how many times as fast as a peer it is.

const (
	sortLen   = 20_000_000
	streamLen = 64 << 20
	rounds    = 5
)

// best returns the least seconds that run takes, each time after reset.
func best(rounds int, reset, run func()) float64 {
	least := math.Inf(1)
	for range rounds {
		reset()
		start := time.Now()
		run()
		least = min(least, time.Since(start).Seconds())
	}
	return least
}

func nothing() {}

func report(b *testing.B, own float64, peer string, theirs float64) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(own*1e3, "ms")
	b.ReportMetric(theirs/own, "x-"+peer)
}

// numpy returns its seconds for some work, if python3 has it. OpenBLAS may need OPENBLAS_CORETYPE to use AVX-512.
func numpy[T any](b *testing.B, work string, n int) (seconds float64, ok bool) {
	out, err := exec.CommandContext(b.Context(), "python3", "testdata/peers.py", work, fmt.Sprintf("%T", *new(T)), strconv.Itoa(n)).Output()
	if err != nil {
		b.Log("NumPy is left out: ", err)
		return 0, false
	}
	seconds, err = strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
	must(b, err)
	return seconds, true
}

func timeSort[T par.Number](b *testing.B, input []T) (own float64) {
	s := make([]T, len(input))
	reset := func() { copy(s, input) }
	own = best(rounds, reset, func() { must(b, par.Sort(b.Context(), s)) })
	report(b, own, "slices", best(1, reset, func() { slices.Sort(s) }))
	return own
}

func timeRandomSort[T par.Number](b *testing.B) {
	r := random(0)
	input := partest.Random[T](r, sortLen)
	for i := 0; T(1)/2 != 0 && i < len(input); i++ {
		input[i] = T(r.NormFloat64())
	}
	own := timeSort(b, input)
	if theirs, ok := numpy[T](b, "sort", sortLen); ok {
		report(b, own, "numpy", theirs)
	}
}

func BenchmarkSort(b *testing.B) {
	b.Run("random", timeRandomSort[uint32])
	ordered := func(name string, change func(s []uint32)) {
		b.Run(name, func(b *testing.B) {
			s := partest.Random[uint32](random(0), sortLen)
			must(b, par.Sort(b.Context(), s))
			change(s)
			timeSort(b, s)
		})
	}
	swapped := func(pairs int) func(s []uint32) {
		return func(s []uint32) {
			for r, left := random(1), pairs; left > 0; left-- {
				i, k := r.IntN(len(s)), r.IntN(len(s))
				s[i], s[k] = s[k], s[i]
			}
		}
	}
	ordered("nearly/1in100", swapped(sortLen/200))
	ordered("nearly/1in100000", swapped(sortLen/200_000))
	ordered("sorted", swapped(0))
	ordered("reversed", slices.Reverse[[]uint32])
	b.Run("few", func(b *testing.B) {
		s := partest.Random[uint32](random(0), sortLen)
		for i := range s {
			s[i] = s[i] % 16 * 2654435761
		}
		timeSort(b, s)
	})
	b.Run("uint64", timeRandomSort[uint64])
	b.Run("float32", timeRandomSort[float32])
	b.Run("float64", timeRandomSort[float64])
}

func threadedCopy[T any](dst, src []T) {
	var all sync.WaitGroup
	threads := runtime.GOMAXPROCS(0)
	for i := range threads {
		all.Go(func() { copy(dst[len(src)*i/threads:], src[len(src)*i/threads:len(src)*(i+1)/threads]) })
	}
	all.Wait()
}

// The first peer copies the input. The second copies only as many bytes as the work moves, its reads and writes together.
func timeStreams[T par.Number](b *testing.B) {
	ctx, src, dst := b.Context(), make([]T, streamLen), make([]T, streamLen)
	for i, r := 0, random(0); i < len(src); i++ {
		src[i] = T(r.IntN(100))
	}
	beside := func(name string, copied int, work func() error) {
		b.Run(name, func(b *testing.B) {
			runs := []func(){func() { must(b, work()) }, func() { threadedCopy(dst, src) }, func() { threadedCopy(dst, src[:copied]) }}
			seconds := slices.Repeat([]float64{math.Inf(1)}, len(runs))
			for i := range 2 * rounds * len(runs) { // in turns, since the memory's speed drifts
				seconds[i%len(runs)] = min(seconds[i%len(runs)], best(1, nothing, runs[i%len(runs)]))
			}
			report(b, seconds[0], "copy", seconds[1])
			report(b, seconds[0], "traffic", seconds[2])
		})
	}
	beside("sum", streamLen/2, func() error { _, err := par.Sum(ctx, src); return err })
	beside("prefix", streamLen, func() error { return par.PrefixSum(ctx, dst, src) })
	beside("filter", streamLen*3/4, func() error { _, err := par.Filter(ctx, dst, src, par.Less, 50); return err })
}

func BenchmarkStreams(b *testing.B) {
	b.Run("uint32", timeStreams[uint32])
	b.Run("float32", timeStreams[float32])
	b.Run("float64", timeStreams[float64])
}

func timeProduct[T par.Float](b *testing.B) {
	const n = 2048
	square := func() par.Matrix[T] { return par.Matrix[T]{Rows: n, Cols: n, Data: slices.Repeat([]T{1}, n*n)} }
	c, x, y := square(), square(), square()
	own := best(rounds, nothing, func() { must(b, par.MatMul(b.Context(), c, x, y)) })
	b.ReportMetric(2*n*n*n/own/1e9, "GFLOPS")
	if theirs, ok := numpy[T](b, "matmul", n); ok {
		report(b, own, "openblas", theirs)
	}
}

func BenchmarkMatMul(b *testing.B) {
	b.Run("float32", timeProduct[float32])
	b.Run("float64", timeProduct[float64])
}

func BenchmarkCancel(b *testing.B) {
	input := partest.Random[uint64](random(0), 2*sortLen)
	s, values := slices.Clone(input), make([]uint64, len(input))
	for name, sort := range map[string]func(context.Context) error{
		"Sort":      func(ctx context.Context) error { return par.Sort(ctx, s) },
		"SortByKey": func(ctx context.Context) error { return par.SortByKey(ctx, s, values) },
	} {
		b.Run(name, func(b *testing.B) {
			var worst time.Duration
			for after := time.Millisecond; after < 600*time.Millisecond; after *= 2 {
				copy(s, input)
				ctx, cancel := context.WithTimeout(b.Context(), after)
				if deadline, _ := ctx.Deadline(); sort(ctx) != nil {
					worst = max(worst, time.Since(deadline))
				}
				cancel()
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(worst.Seconds()*1e3, "ms-late")
		})
	}
}

var sink uint32

// BenchmarkTiny reports the most that a call takes longer than the standard library or a loop, on 0 to 4096 elements.
func BenchmarkTiny(b *testing.B) {
	ctx, input, dst := b.Context(), partest.Random[uint32](random(0), 4096), make([]uint32, 4096)
	for name, pair := range map[string][2]func(s []uint32){
		"Sort": {func(s []uint32) { _ = par.Sort(ctx, dst[:copy(dst, s)]) }, func(s []uint32) { slices.Sort(dst[:copy(dst, s)]) }},
		"Sum": {func(s []uint32) { sink, _ = par.Sum(ctx, s) }, func(s []uint32) {
			var sum uint32
			for _, x := range s {
				sum += x
			}
			sink = sum
		}},
		"Max":    {func(s []uint32) { sink, _ = par.Max(ctx, input[:cmp.Or(len(s), 1)]) }, func(s []uint32) { sink = slices.Max(input[:cmp.Or(len(s), 1)]) }},
		"Unique": {func(s []uint32) { _, _ = par.Unique(ctx, dst, dst[:copy(dst, s)]) }, func(s []uint32) { _ = slices.Compact(dst[:copy(dst, s)]) }},
		"PrefixSum": {func(s []uint32) { _ = par.PrefixSum(ctx, dst[:len(s)], s) }, func(s []uint32) {
			var sum uint32
			for i, x := range s {
				sum += x
				dst[i] = sum
			}
		}},
	} {
		b.Run(name, func(b *testing.B) {
			const calls = 200
			worst, at := math.Inf(-1), 0
			for _, n := range []int{0, 1, 2, 4, 8, 16, 32, 64, 128, 255, 256, 512, 1024, 2047, 2048, 4096} {
				var seconds [2]float64
				for i, f := range pair {
					seconds[i] = best(4*rounds, nothing, func() {
						for range calls {
							f(input[:n])
						}
					})
				}
				if late := (seconds[0] - seconds[1]) / calls; late > worst {
					worst, at = late, n
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(worst*1e9, "ns-longer")
			b.ReportMetric(float64(at), "elements")
		})
	}
}
