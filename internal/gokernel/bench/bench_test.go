package bench

import (
	_ "embed"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/clove-cl/clove/cl"
	"github.com/clove-cl/clove/internal/gotype"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

//go:embed kernels.cl
var source string

func check(tb testing.TB, err error) {
	if err != nil {
		tb.Helper()
		tb.Fatal(err)
	}
}

// inC returns a function that runs w's kernel in OpenCL C, on the same memory.
func (w workload) inC(tb testing.TB) func() {
	q, err := cl.Open()
	check(tb, err)
	tb.Cleanup(func() { check(tb, q.Close()) })
	program, err := q.Build(source, cl.Unchecked())
	check(tb, err)
	var args []any
	for _, arg := range w.args {
		if v := reflect.ValueOf(arg); v.Kind() == reflect.Slice {
			arg, err = cl.BufferOver(q, unsafe.Slice((*gotype.Unchecked)(v.UnsafePointer()), v.Len()*int(v.Type().Elem().Size())))
			check(tb, err)
		}
		args = append(args, arg)
	}
	k := program.Kernel(w.name)
	return func() {
		if check(tb, k.Launch(w.over, args...).Wait(ctx)); w.finish != nil {
			w.finish()
		}
	}
}

func (w workload) split() {
	loop, parts := w.loop, runtime.GOMAXPROCS(0)
	if w.shared != nil {
		loop = w.shared
	}
	var group sync.WaitGroup
	for part := range parts {
		group.Go(func() { loop(w.rows*part/parts, w.rows*(part+1)/parts) })
	}
	group.Wait()
}

func TestKernelsAgree(t *testing.T) {
	if testing.Short() || runtime.GOARCH != "amd64" {
		t.Skip("the loops are long, and only on amd64 does Go not fuse")
	}
	for _, w := range workloads() {
		t.Run(w.name, func(t *testing.T) {
			result := func(run func()) any {
				out := reflect.ValueOf(w.output)
				out.Clear()
				run()
				return reflect.AppendSlice(reflect.Zero(out.Type()), out).Interface()
			}
			want := result(func() { w.loop(0, w.rows) })
			tolerance := map[string]float64{"dotProduct": 1e-4, "blackScholes": 1e-10}[w.name]
			for way, run := range map[string]func(){"Go": func() { check(t, w.run()) }, "C": w.inC(t)} {
				got := result(run)
				if !reflect.DeepEqual(got, want) && (tolerance == 0 || !cmp.Equal(got, want, cmpopts.EquateApprox(tolerance, 0))) {
					t.Errorf("the kernel in %s differs from the loop", way)
				}
			}
		})
	}
}

// quickest lets the ways take turns, and returns the least time of each. A turn is long enough to hide the clock.
func quickest(rounds int, turn time.Duration, ways ...func()) []float64 {
	best, calls := make([]float64, len(ways)), make([]int, len(ways))
	for round := range rounds {
		for i, way := range ways {
			start := time.Now()
			for range calls[i] + 1 {
				way()
			}
			each := float64(time.Since(start)) / float64(calls[i]+1)
			if calls[i] = int(float64(turn) / each); round == 0 || each < best[i] {
				best[i] = each
			}
		}
	}
	return best
}

// BenchmarkKernels reports how many times as fast each kernel is as its peers. Run it with -benchtime 1x.
func BenchmarkKernels(b *testing.B) {
	const rounds, turn = 60, 10 * time.Millisecond // the first half is for the device to tune itself
	peers, logs, count := []string{"x-loop", "x-goroutines", "x-C"}, make([]float64, 3), 0.0
	for _, w := range workloads() {
		b.Run(w.name, func(b *testing.B) {
			times := quickest(rounds, turn, func() { w.loop(0, w.rows) }, w.split, w.inC(b), func() { check(b, w.run()) })
			b.ReportMetric(times[3], "ns/op")
			for i, peer := range peers {
				b.ReportMetric(times[i]/times[3], peer)
				logs[i] += math.Log(times[i] / times[3])
			}
			count++
		})
	}
	b.Run("geomean", func(b *testing.B) {
		b.ReportMetric(0, "ns/op")
		for i, peer := range peers {
			b.ReportMetric(math.Exp(logs[i]/max(count, 1)), peer)
		}
	})
}

//go:noinline
func saxpyLoop(x, y []float32) {
	for i := range y {
		saxpy(i, 0.5, x, y)
	}
}

//go:noinline
func dotLoop(x, y []float32) (sum float32) {
	for i := range y {
		sum += dot(i, x, y)
	}
	return sum
}

// BenchmarkSmallRanges reports by how much a call is slower than the plain loop. Run it with -benchtime 1x.
func BenchmarkSmallRanges(b *testing.B) {
	for _, n := range []int{1, 4, 16, 32, 64, 128, 256, 384, 512, 768, 1024, 2048, 4096, 16384} {
		x, y := filled(n, rand.Float32), filled(n, rand.Float32)
		compare := func(name string, loop, call func()) {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				times := quickest(100, 200*time.Microsecond, loop, call)
				b.ReportMetric(times[1], "ns/op")
				b.ReportMetric(times[1]-times[0], "ns-over-loop")
			})
		}
		compare("saxpy", func() { saxpyLoop(x, y) }, func() { check(b, runSaxpy(ctx, n, 0.5, x, y)) })
		compare("dot", func() { dotLoop(x, y) }, func() {
			_, err := runDot(ctx, n, x, y)
			check(b, err)
		})
	}
}
