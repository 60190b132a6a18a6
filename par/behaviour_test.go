package par_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/clove-cl/clove/par"
	"github.com/clove-cl/clove/par/internal/partest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func random(salt uint64) *rand.Rand { return rand.New(rand.NewPCG(*seed, salt)) }

// Only long slices are split by several threads, and in several rounds.
func TestLongSorts(t *testing.T) {
	for pattern := range partest.Patterns {
		sortsLong[uint32](t, pattern)
		sortsLong[float64](t, pattern)
	}
}

func sortsLong[T par.Number](t *testing.T, pattern int) {
	s := partest.Input[T](random(uint64(pattern)), 250_007, pattern)
	before := partest.Fingerprint(s)
	if must(t, par.Sort(t.Context(), s)); !slices.IsSorted(s) || partest.Fingerprint(s) != before {
		t.Errorf("%T in pattern %d is not sorted, or has other elements", s, pattern)
	}
}

// Only a result that the caches cannot hold is written past them.
func TestLongStreams(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes much memory")
	}
	const n = 9_000_001
	src, dst, floats := partest.Random[uint32](random(0), n), make([]uint32, n), make([]float32, 2*n)
	must(t, par.PrefixSum(t.Context(), dst, src))
	for i := 1; i < n; i++ {
		if dst[i]-dst[i-1] != src[i] {
			t.Fatalf("prefix sum %d is wrong", i)
		}
	}
	kept, err := par.Filter(t.Context(), dst, src, par.Greater, 1<<30)
	if must(t, err); !slices.Equal(kept, slices.DeleteFunc(src, func(x uint32) bool { return x <= 1<<30 })) {
		t.Error("the filter is wrong")
	}
	for i := range n {
		floats[n+i] = 1
	}
	must(t, par.PrefixSum(t.Context(), floats[:n], floats[n:]))
	for i, x := range floats[:n] {
		if x != float32(i+1) {
			t.Fatalf("prefix sum %d is %v", i, x)
		}
	}
}

func TestAccuracy(t *testing.T) {
	isAccurate[float32](t)
	isAccurate[float64](t)
	alternating := slices.Repeat([]float64{math.MaxFloat64, -math.MaxFloat64}, 5000)
	if sum, err := par.Sum(t.Context(), alternating); sum != 0 || err != nil {
		t.Errorf("a sum that does not overflow is %v, %v", sum, err)
	}
	// The lanes' sums are 0, and two neighbours overflow.
	const huge = math.MaxFloat64
	s, want := make([]float64, 5000), make([]float64, 5000)
	copy(s, []float64{-huge, huge, huge, -huge})
	copy(s[16:], []float64{huge, -huge, -huge, huge})
	want[0], want[2], want[16], want[18] = -huge, huge, huge, -huge
	if err := par.PrefixSum(t.Context(), s, s); err != nil || !slices.Equal(s, want) {
		t.Errorf("prefix sums that do not overflow are %v, %v", s[:20], err)
	}
}

func uneven[T par.Float](n int) []T {
	r, s := random(1), make([]T, n)
	for i := range s {
		s[i] = T((r.Float64() - 0.4) * math.Exp(4*r.NormFloat64()))
	}
	return s
}

func isAccurate[T par.Float](t *testing.T) {
	s, prefixes := uneven[T](100_000), make([]T, 100_000)
	must(t, par.PrefixSum(t.Context(), prefixes, s))
	var plain, worst, worstPlain, want T
	exact := new(big.Float).SetPrec(400)
	for i, x := range s {
		rounded, _ := exact.Add(exact, big.NewFloat(float64(x))).Float64()
		plain, want = plain+x, T(rounded)
		worst, worstPlain = max(worst, want-prefixes[i], prefixes[i]-want), max(worstPlain, want-plain, plain-want)
	}
	if sum, err := par.Sum(t.Context(), s); sum != want || err != nil {
		t.Errorf("the sum is %v, %v, want %v", sum, err, want)
	}
	if worst > worstPlain {
		t.Errorf("a prefix sum is off by %v, and the loop's only by %v", worst, worstPlain)
	}
}

func printFloats() {
	ctx, s := context.Background(), uneven[float64](600_000)
	dot, _ := par.Dot(ctx, s, s)
	product := make([]float64, 300*200)
	_ = par.MatMul(ctx, par.Matrix[float64]{Rows: 300, Cols: 200, Data: product},
		par.Matrix[float64]{Rows: 300, Cols: 600, Data: s}, par.Matrix[float64]{Rows: 600, Cols: 200, Data: s})
	_ = par.PrefixSum(ctx, s, s)
	fmt.Println(dot, partest.Fingerprint(product), partest.Fingerprint(s))
}

func TestFloatsAreTheSameOnAnyThreads(t *testing.T) {
	if os.Getenv("CLOVE_THREADS") != "" {
		printFloats()
		return
	}
	one := again(t, t.Name(), "CLOVE_THREADS=1")
	if seven := again(t, t.Name(), "CLOVE_THREADS=7"); string(one) != string(seven) {
		t.Errorf("one thread gives %s, and seven give %s", one, seven)
	}
}

// fuse is a context that ends when it has been looked at so many times.
type fuse struct {
	context.Context
	looks atomic.Int64
}

func (f *fuse) Err() error {
	if f.looks.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancelledSortsKeepTheirElements(t *testing.T) {
	for _, pattern := range []int{0, 4, 10} {
		isKept(t, partest.Input[float32](random(0), 200_000, pattern))
		isKept(t, partest.Input[int16](random(0), 200_000, pattern))
	}
}

func isKept[T par.Number](t *testing.T, input []T) {
	want := partest.Fingerprint(input)
	for name, sort := range map[string]func(ctx context.Context, keys, values []T) error{
		"Sort":      func(ctx context.Context, keys, _ []T) error { return par.Sort(ctx, keys) },
		"SortByKey": par.SortByKey[T, T],
	} {
		for looks, err := int64(0), context.Canceled; err != nil; looks += 1 + looks/2 {
			ctx, keys, values := &fuse{Context: t.Context()}, slices.Clone(input), slices.Clone(input)
			ctx.looks.Store(looks)
			err = sort(ctx, keys, values)
			switch {
			case err != nil && !errors.Is(err, context.Canceled), err == nil && !slices.IsSorted(keys):
				t.Fatalf("%s, cancelled at look %d, gave %v", name, looks, err)
			case partest.Fingerprint(keys) != want || partest.Fingerprint(values) != want:
				t.Fatalf("%s, cancelled at look %d, lost an element", name, looks)
			}
		}
	}
}

func TestManyGoroutines(t *testing.T) {
	var all sync.WaitGroup
	for i := range 16 {
		all.Go(func() {
			s := make([]int64, 200_000+i)
			for i, x := range random(uint64(i)).Perm(len(s)) {
				s[i] = int64(x)
			}
			err := errors.Join(par.Sort(t.Context(), s), par.PrefixSum(t.Context(), s, s))
			for i, x := range s {
				if err != nil || x != int64(i)*int64(i+1)/2 {
					t.Errorf("sum %d is %d, %v", i, x, err)
					return
				}
			}
		})
	}
	all.Wait()
}

func TestElementsOfAnyType(t *testing.T) {
	ctx, n := t.Context(), 200_000
	keys, words, mask := make([]uint8, n), make([]string, n), make([]bool, n)
	for i := range words {
		keys[i], words[i], mask[i] = uint8(n-i), strconv.Itoa((n-i)%256), i == 0 || i == n-1
	}
	must(t, par.SortByKey(ctx, keys, words))
	ends, err := par.FilterMask(ctx, make([]string, n), words, mask)
	if must(t, err); !slices.Equal(ends, []string{"0", "255"}) {
		t.Errorf("the ends are %q", ends)
	}
	want := slices.Compact(slices.Clone(words))
	if unique, err := par.Unique(ctx, words, words); len(want) != 256 || !slices.Equal(unique, want) || err != nil {
		t.Errorf("got %q, %v", unique, err)
	}
}

func TestMatricesMayInterleave(t *testing.T) {
	data := []float32{1, 2, 0, 0, 3, 4, 0, 0}
	square := func(data []float32) par.Matrix[float32] {
		return par.Matrix[float32]{Rows: 2, Cols: 2, Data: data, Stride: 4}
	}
	left, right := square(data), square(data[2:])
	if must(t, par.MatMul(t.Context(), right, left, left)); !slices.Equal(data, []float32{1, 2, 7, 10, 3, 4, 15, 22}) {
		t.Errorf("got %v", data)
	}
	if err := par.Transpose(t.Context(), square(data[1:]), left); !errors.Is(err, par.ErrOverlap) {
		t.Errorf("an overlap gave %v", err)
	}
}

func TestScratchMemory(t *testing.T) {
	const n, slack = 1 << 20, 1 << 20
	ctx, input := t.Context(), partest.Random[uint32](random(0), n)
	s, other, order := make([]uint32, n), make([]uint32, n), make([]int, n)
	for name, test := range map[string]struct {
		bytes int
		run   func() error
	}{
		"Sort":      {0, func() error { return par.Sort(ctx, s) }},
		"Order":     {0, func() error { return par.Order(ctx, order, s) }},
		"PrefixSum": {0, func() error { return par.PrefixSum(ctx, s, s) }},
		"SortByKey": {8 * n, func() error { return par.SortByKey(ctx, s, other) }},
		"Largest":   {4 * n, func() error { return par.Largest(ctx, other[:n/2], s) }},
		"Indices":   {4 * n, func() error { return par.LargestIndices(ctx, order[:n/32], s) }},
	} {
		var before, after runtime.MemStats
		for range 2 { // the first compiles
			copy(s, input)
			runtime.ReadMemStats(&before)
			must(t, test.run())
			runtime.ReadMemStats(&after)
		}
		if used := after.TotalAlloc - before.TotalAlloc; used > uint64(test.bytes+slack) {
			t.Errorf("%s allocated %d bytes", name, used)
		}
	}
}

func TestTinyCallsAllocateNothing(t *testing.T) {
	ctx, s, dst, ints := t.Context(), []uint32{2, 0, 1}, make([]uint32, 3), make([]int, 3)
	keys, mask := make([]uint32, 3), make([]bool, 3)
	for i, call := range []func(){
		func() { _ = par.Sort(ctx, s) }, func() { _ = par.SortByKey(ctx, s, ints) }, func() { _ = par.Order(ctx, ints, s) },
		func() { _, _ = par.Sum(ctx, s) }, func() { _, _ = par.MaxIndex(ctx, s) }, func() { _ = par.PrefixSum(ctx, dst, s) },
		func() { _, _ = par.Filter(ctx, dst, s, par.Less, 1) }, func() { _, _ = par.FilterMask(ctx, dst, s, mask) },
		func() { _, _ = par.Unique(ctx, dst, s) }, func() { _, _ = par.Partition(ctx, dst, s, par.Less, 1) },
		func() { _ = par.Gather(ctx, dst, s, s) }, func() { _ = par.Scatter(ctx, dst, s, s) }, func() { _ = par.Search(ctx, ints, s, s) },
		func() { _ = par.Histogram(ctx, ints, s) }, func() { _, _ = par.ReduceByKey(ctx, keys, dst, s, s, par.Total) },
	} {
		if n := testing.AllocsPerRun(10, call); n > 0 {
			t.Errorf("call %d allocates %v times", i, n)
		}
	}
}

func TestOver4GiElements(t *testing.T) {
	if !*huge || strconv.IntSize < 64 {
		t.Skip("it needs -huge, and 4 GiB")
	}
	ctx, beyond := t.Context(), uint64(1)<<32+5
	n := int(beyond)
	untouched := make([]uint32, n) // which takes no memory
	untouched[0], untouched[n-2] = 1, 9
	at, err := par.MaxIndex(ctx, untouched)
	must(t, err)
	if sum, err := par.Sum(ctx, untouched); at != n-2 || sum != 10 || err != nil {
		t.Errorf("the greatest is at %d, and the sum is %d, %v", at, sum, err)
	}

	s := make([]uint8, n)
	s[0], s[n-2] = 7, 3
	if must(t, par.Sort(ctx, s)); s[0] != 0 || !slices.Equal(s[n-3:], []uint8{0, 3, 7}) {
		t.Errorf("the sorted slice ends in %v", s[n-3:])
	}
	kept, err := par.Filter(ctx, s, s, par.NotEqual, 3)
	if must(t, err); len(kept) != n-1 || kept[n-2] != 7 {
		t.Errorf("the filter kept %d", len(kept))
	}
	s[0] = 1
	if must(t, par.PrefixSum(ctx, s, s)); !slices.Equal(s[n-3:], []uint8{1, 8, 15}) {
		t.Errorf("the prefix sums end in %v", s[n-3:])
	}
}
