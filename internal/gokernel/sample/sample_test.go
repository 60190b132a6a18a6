package sample

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/clove-cl/clove/cl"
	"github.com/clove-cl/clove/internal/gokernel/sample/shapes"
	"github.com/clove-cl/clove/kernel"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

var ctx = context.Background()

// TestEachWay runs the other tests again with the choice between Go and the device fixed.
func TestEachWay(t *testing.T) {
	if os.Getenv("CLOVE_RUN") != "" || testing.Short() {
		t.Skip("it starts this program again")
	}
	for _, env := range [][]string{{"CLOVE_RUN=go"}, {"CLOVE_RUN=device"}, {"CLOVE_RUN=device", "CLOVE_THREADS=5"}} {
		cmd := exec.Command(os.Args[0], "-test.skip=Queue")
		cmd.Env = append(os.Environ(), env...)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("with %v: %v\n%s", env, err, out)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same(t *testing.T, got, want any, options ...cmp.Option) {
	t.Helper()
	if diff := cmp.Diff(want, got, options...); diff != "" {
		t.Fatalf("(-want +got):\n%.1000s", diff)
	}
}

func says(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got %v, want an error with %q", err, want)
	}
}

func ramp[T kernel.Number](n int) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = T(i)
	}
	return s
}

var sizes = []int{0, 1, 31, 32, 33, 1000, 2048, 2049, 5000, 70001}

func TestRangesOfEverySize(t *testing.T) {
	for _, n := range append(sizes, -1) {
		x, got, want := ramp[int32](max(n, 0)+1), make([]int32, max(n, 0)+1), make([]int32, max(n, 0)+1)
		for i := range n {
			add(i, x, x, want)
		}
		check(t, runAdd(ctx, n, x, x, got))
		same(t, slices.Equal(got, want), true)
	}
	says(t, runNumber(ctx, 1<<30, 1<<30, 1<<30, [3]int{}, nil), "is too large")
}

func TestThreeDimensions(t *testing.T) {
	size := [3]int{37, 20, 11}
	got, want := make([]int, 37*20*11), make([]int, 37*20*11)
	for i := range want {
		number(i%37, i/37%20, i/37/20, size, want)
	}
	check(t, runNumber(ctx, 37, 20, 11, size, got))
	same(t, got, want)
	says(t, runNumber(ctx, 37, 20, 11, size, got[:1000]), "x = 1, y = 7, z = 1: index out of range [1000] with length 1000")
}

// lineOf returns the place of some text in sample.go.
func lineOf(text string) string {
	before, _, _ := strings.Cut(string(must(os.ReadFile("sample.go"))), text)
	return fmt.Sprintf("sample.go:%d: ", strings.Count(before, "\n")+1)
}

func TestTheFirstPanicIsReported(t *testing.T) {
	for _, n := range []int{10, 50000} {
		x, memory := ramp[int32](n), make([]int32, n)
		err := runAdd(ctx, n, x, x, memory[:n/3])
		same(t, err.Error(), fmt.Sprintf("%skernel add, i = %d: index out of range [%[2]d] with length %[2]d", lineOf("func add"), n/3))
		same(t, slices.Max(memory[n/3:]), int32(0))
		p, _ := errors.AsType[*kernel.PanicError](err)
		same(t, []any{p.Index, errors.Is(err, cl.ErrFault)}, []any{[]int{n / 3}, true})

		from := ramp[int](n)
		from[n/2-1], from[n/2+1] = -4, 1<<32
		clear(memory)
		same(t, runGather(ctx, n, from, x, memory).Error(), fmt.Sprintf("%skernel gather, i = %d: index out of range [-4]", lineOf("func gather"), n/2-1))
		for i, v := range memory {
			if v != 0 && v != x[i] {
				t.Fatalf("call %d ran twice", i)
			}
		}

		next := slices.Repeat([]int{101}, n) // which become 1, so a replay would blame the first
		next[n-2] = 1
		says(t, runChase(ctx, n, next), fmt.Sprintf("i = %d: integer divide by zero", n-2))
	}
	says(t, runCount(ctx, 5000, ramp[uint32](5000), nil), "i = 0: invalid memory address or nil pointer dereference")
	says(t, runMasses(ctx, 5000, slices.Repeat([]shapes.Box{{Kind: 4}}, 5000), make([]float32, 5000)), "shapes.go:23: kernel masses, i = 0: index out of range [4]")
}

func TestOverlapGivesTheLoopsResult(t *testing.T) {
	const n = 20000
	for _, shift := range []int{0, 1, 100} {
		got, want := ramp[int32](n+shift), ramp[int32](n+shift)
		for i := range n {
			add(i, want, want, want[shift:])
		}
		check(t, runAdd(ctx, n, got, got, got[shift:]))
		same(t, slices.Equal(got, want), true)
	}
	s := scaled{[]int{2}, 1}
	check(t, runRescale(ctx, 1<<20, &s.factor, &s))
	same(t, s.values[0], 18)
	// A slice expression may reach past the length, into what the call writes.
	got, want := ramp[int32](2*n), ramp[int32](2*n)
	for i := range n {
		windows(i, want[:1], want[2:])
	}
	check(t, runWindows(ctx, n, got[:1], got[2:]))
	same(t, slices.Equal(got, want), true)
}

// sumInOrder is the order of additions that the manual states.
func sumInOrder(x []float32) (sum float32) {
	if len(x) <= 2048 {
		for _, v := range x {
			sum += v
		}
		return sum
	}
	trips := 32
	for trips*trips <= len(x)/32 {
		trips *= 2
	}
	var all [32]float32
	for block := range slices.Chunk(x, 32*trips) {
		var lanes [32]float32
		for i, v := range block {
			lanes[i%32] += v
		}
		for i, v := range lanes {
			all[i] += v
		}
	}
	for step := 16; step > 0; step /= 2 {
		for i := range step {
			all[i] += all[i+step]
		}
	}
	return all[0]
}

func noise(n int) []float32 {
	x, r := make([]float32, n), rand.New(rand.NewPCG(1, 1))
	for i := range x {
		x[i] = float32(r.NormFloat64())
	}
	return x
}

func TestReductions(t *testing.T) {
	for _, n := range sizes {
		x := noise(n)
		same(t, must(runTotal(ctx, n, x)), sumInOrder(x))
	}
	v := slices.Repeat([]int8{100}, 77*50)
	v[77*49+76] = -3
	same(t, must(runLeast(ctx, 77, 50, 77, v)), int8(-3))
	same(t, must(runLeast(ctx, 77, 49, 77, v)), int8(100))
	same(t, must(runLeast(ctx, 77, 0, 77, v)), int8(math.MaxInt8))
	same(t, must(runLoudest(ctx, 5000, slices.Repeat([]int16{math.MinInt16}, 5000))), int16(math.MinInt16))
	same(t, must(runDarkest(ctx, 5000, slices.Repeat([]uint16{math.MaxUint16}, 5000))), uint16(math.MaxUint16))
	x := ramp[float64](3000)
	same(t, must(runGreatest(ctx, len(x), x)), 2999.0)
	x[17] = math.NaN()
	same(t, math.IsNaN(must(runGreatest(ctx, len(x), x))), true)
	_, err := runGreatest(ctx, 9000, x)
	says(t, err, "i = 3000: index out of range")
}

func TestAnotherPackagesCodeAndVariables(t *testing.T) {
	var boxes []shapes.Box
	for i := range 2000 {
		boxes = append(boxes, shapes.NewBox(uint8(i%4), float32(i), 2))
	}
	for _, shapes.Scale = range []float32{3, 1} {
		got := make([]float32, len(boxes))
		check(t, runMasses(ctx, len(boxes), boxes, got))
		for i, b := range boxes {
			same(t, got[i], b.Mass())
		}
	}
}

func TestPictures(t *testing.T) {
	src := &image.Gray{Pix: ramp[uint8](100 * 60), Stride: 100, Rect: image.Rect(3, 2, 90, 60)}
	got, want := image.NewGray(image.Rect(0, 0, 80, 50)), image.NewGray(image.Rect(0, 0, 80, 50))
	for i := range 100 * 60 {
		invert(i%100, i/100, src, want)
	}
	check(t, runInvert(ctx, 100, 60, src, got))
	same(t, got.Pix, want.Pix)
}

func TestAtomics(t *testing.T) {
	var got tally
	check(t, runCount(ctx, 30000, ramp[uint32](30000), &got))
	same(t, []int64{got.odd.Load(), int64(got.top)}, []int64{15000, 29999})
}

func TestWorkGroups(t *testing.T) {
	const groups, n = 9, 5 * side
	x, sums, grand := ramp[int32](groups*block), make([]int32, groups), int32(0)
	check(t, runBlockSums(ctx, groups, x, sums, &grand))
	same(t, []int32{sums[0], sums[8], grand}, []int32{511 * 256, 511*256 + 8*block*block, (groups*block - 1) * groups * block / 2})
	says(t, runBlockSums(ctx, groups, x[:2000], sums, &grand), "g = 3: index out of range [2000] with length 2000")

	got := make([]int32, n*n)
	check(t, runTranspose(ctx, n/side, n/side, n, x, got))
	for i, v := range got {
		same(t, v, x[i%n*n+i/n])
	}
}

func TestPointerToAVariableOrAnElement(t *testing.T) {
	x := ramp[int32](4000)
	check(t, runEither(ctx, len(x), x))
	same(t, x[3998:], []int32{3998 + 15, 3999 + 15})
}

func TestArraysOfStrings(t *testing.T) {
	got := make([]int, 3)
	check(t, runSpell(ctx, 3, []int{1, 0, 2}, got))
	same(t, got, []int{7 * 'k', 7 * 'm', 7 * 'm'})
	says(t, runSpell(ctx, 2, []int{1, 3}, got), "i = 1: index out of range [3] with length 3")
	says(t, runSpell(ctx, 1, []int{-1}, got), `i = 0: panic: fmt.Sprint("no unit ", unit[i])`)
}

func TestMathKeepsItsError(t *testing.T) {
	x := ramp[float64](400)
	got, want := make([][functions]float64, len(x)), make([][functions]float64, len(x))
	for i := range x {
		x[i] = x[i]/200 - 1
		approximate(i, x, want)
	}
	check(t, runApproximate(ctx, len(x), x, got))
	same(t, got, want, cmpopts.EquateNaNs(), cmpopts.EquateApprox(1e-13, 0))
}

func TestCancellation(t *testing.T) {
	ended, cancel := context.WithCancel(ctx)
	cancel()
	x := make([]uint64, 1<<20)
	same(t, errors.Is(runSpin(ended, 1, 1, x), context.Canceled) && x[0] == 0, true)
	brief, cancel := context.WithTimeout(ctx, 20*time.Millisecond)
	defer cancel()
	same(t, errors.Is(runSpin(brief, len(x), 1<<15, x), context.DeadlineExceeded), true)
	check(t, runSpin(t.Context(), 2000, 1, x))
}

func TestACallAllocatesNothing(t *testing.T) {
	if raceDetector || runtime.GOARCH == "wasm" || os.Getenv("CLOVE_ISA") == "interp" {
		t.Skip("sync.Pool drops items under the race detector, and the interpreter allocates")
	}
	for _, n := range []int{1, 700, 20000} {
		x, y, floats := ramp[int32](n), make([]int32, n), noise(n)
		for _, ctx := range []context.Context{ctx, t.Context()} {
			call := func() {
				check(t, runAdd(ctx, n, x, x, y))
				must(runTotal(ctx, n, floats))
			}
			for range 20 { // which compile
				call()
			}
			// The device's tuning may compile once more.
			same(t, min(testing.AllocsPerRun(20, call), testing.AllocsPerRun(20, call), testing.AllocsPerRun(20, call)), 0.0)
		}
	}
}

func TestManyGoroutines(t *testing.T) {
	var group sync.WaitGroup
	for worker := range 8 {
		group.Go(func() {
			for round := range 40 {
				n := 1 + worker*round*37
				x, y := ramp[int32](n), make([]int32, n)
				if err := runAdd(t.Context(), n, x, x, y[:n-round%2]); (err != nil) != (round%2 == 1) || err == nil && y[n-1] != 2*x[n-1] {
					t.Errorf("%d elements: got %d and %v", n, y[n-1], err)
				}
			}
		})
	}
	group.Wait()
}
