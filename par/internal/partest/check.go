package partest

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/clove-cl/clove/par"
)

// Funcs is the functions under test, with the signatures that they have in package par.
type Funcs[T par.Number] struct {
	Sort                          func(context.Context, []T) error
	SortByKey                     func(context.Context, []T, [][3]int16) error
	Order, LargestIndices         func(context.Context, []int, []T) error
	Largest                       func(context.Context, []T, []T) error
	PrefixSum, ExclusivePrefixSum func(context.Context, []T, []T) error
	Sum, Min, Max                 func(context.Context, []T) (T, error)
	MinIndex, MaxIndex            func(context.Context, []T) (int, error)
	Dot                           func(context.Context, []T, []T) (T, error)
	ReduceByKey                   func(context.Context, []T, []T, []T, []T, par.Reduction) (int, error)
	Histogram                     func(context.Context, []int, []int32) error
	HistogramRange                func(context.Context, []int, []T, float64, float64) error
	Filter                        func(context.Context, []T, []T, par.Comparison, T) ([]T, error)
	FilterMask                    func(context.Context, []T, []T, []bool) ([]T, error)
	Partition                     func(context.Context, []T, []T, par.Comparison, T) (int, error)
	PartitionMask                 func(context.Context, []T, []T, []bool) (int, error)
	Unique                        func(context.Context, []T, []T) ([]T, error)
	Gather, Scatter               func(context.Context, []T, []T, []int32) error
	Search                        func(context.Context, []int, []T, []T) error
	Transpose                     func(context.Context, par.Matrix[T], par.Matrix[T]) error
}

// trial is one random input.
type trial[T par.Number] struct {
	*testing.T
	Funcs[T]
	r   *rand.Rand
	ctx context.Context
	s   []T
}

// Check tries every function on each length, with so many patterns, and on wrong arguments.
func Check[T par.Number](t *testing.T, f Funcs[T], seed uint64, lengths []int, patterns func(n int) int) {
	t.Run(fmt.Sprintf("%T", T(0)), func(t *testing.T) {
		pattern := int(seed % Patterns)
		for _, n := range lengths {
			for range patterns(n) {
				pattern++
				t.Run(fmt.Sprintf("%d/pattern%d", n, pattern), func(t *testing.T) {
					r := rand.New(rand.NewPCG(seed, uint64(pattern)))
					c := trial[T]{t, f, r, t.Context(), Input[T](r, n, pattern)}
					before := slices.Clone(c.s)
					for _, check := range []func(){c.sorts, c.sums, c.extremes, c.groups, c.filters, c.indices, c.transposes} {
						check()
						agree(t, "the input", c.s, before, identical)
					}
				})
			}
		}
		trial[T]{t, f, rand.New(rand.NewPCG(seed, 0)), t.Context(), nil}.refusals()
	})
}

// inAndOut returns a copy of s as src, and as dst either that or other memory.
func (c trial[T]) inAndOut(s []T) (dst, src []T) {
	if src = slices.Clone(s); c.r.IntN(2) == 0 {
		return src, src
	}
	return Input[T](c.r, len(s), 0), src
}

func (c trial[T]) sorts() {
	n := len(c.s)
	order, tags := make([]int, n), make([][3]int16, n)
	tag := func(i int) [3]int16 { return [3]int16{int16(i), int16(i >> 16), 7} }
	for i := range order {
		order[i], tags[i] = i, tag(i)
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(c.s[a], c.s[b]), a-b) })
	want, wantTags := make([]T, n), make([][3]int16, n)
	for i, from := range order {
		want[i], wantTags[i] = c.s[from], tag(from)
	}

	got := append(Input[T](c.r, n, 0)[:0], c.s...)
	must(c, c.Sort(c.ctx, got))
	if agree(c, "Sort", got, want, tied); Fingerprint(got) != Fingerprint(c.s) {
		c.Fatal("Sort changed an element")
	}
	copy(got, c.s)
	must(c, c.SortByKey(c.ctx, got, tags))
	agree(c, "SortByKey's keys", got, want, identical)
	agree(c, "SortByKey's values", tags, wantTags, func(a, b [3]int16) bool { return a == b })
	places := Random[int](c.r, n)
	must(c, c.Order(c.ctx, places, c.s))
	agree(c, "Order", places, order, identical)

	var falling []int // and stable
	for end := n; end > 0; {
		first, _ := slices.BinarySearch(want, want[end-1])
		falling, end = append(falling, order[first:end]...), first
	}
	k := c.r.IntN(n+1) >> (c.r.IntN(3) * 6)
	slices.Reverse(want)
	must(c, c.Largest(c.ctx, got[:k], c.s))
	agree(c, "Largest", got[:k], want[:k], tied)
	must(c, c.LargestIndices(c.ctx, places[:k], c.s))
	agree(c, "LargestIndices", places[:k], falling[:k], identical)
}

func (c trial[T]) sums() {
	a, b := summable[T](c.r, len(c.s)), summable[T](c.r, len(c.s))
	var dot T
	prefixes := make([]T, len(a)+1)
	for i, x := range a {
		prefixes[i+1], dot = prefixes[i]+x, dot+x*b[i]
	}
	gotSum, err := c.Sum(c.ctx, a)
	must(c, err)
	gotDot, err := c.Dot(c.ctx, a, b)
	must(c, err)
	agree(c, "Sum and Dot", []T{gotSum, gotDot}, []T{prefixes[len(a)], dot}, identical)
	dst, src := c.inAndOut(a)
	must(c, c.PrefixSum(c.ctx, dst, src))
	agree(c, "PrefixSum", dst, prefixes[1:], identical)
	dst, src = c.inAndOut(a)
	must(c, c.ExclusivePrefixSum(c.ctx, dst, src))
	agree(c, "ExclusivePrefixSum", dst, prefixes[:len(a)], identical)

	if isFloat[T]() && len(a) > 0 {
		at := c.r.IntN(len(a))
		a[at] = T(math.Inf(-1))
		for i := at; i < len(a); i++ {
			prefixes[i+1] = a[at]
		}
		gotSum, err = c.Sum(c.ctx, a)
		must(c, cmp.Or(err, c.PrefixSum(c.ctx, dst, a)))
		agree(c, "PrefixSum and Sum with an infinity", append(dst, gotSum), append(prefixes[1:], a[at]), identical)
	}
}

func (c trial[T]) extremes() {
	if len(c.s) == 0 {
		return
	}
	check := func(name string, value func(context.Context, []T) (T, error), index func(context.Context, []T) (int, error), want T) {
		got, err := value(c.ctx, c.s)
		must(c, err)
		agree(c, name, []T{got}, []T{want}, alike)
		at, err := index(c.ctx, c.s)
		must(c, err)
		agree(c, name+"Index", []int{at}, []int{slices.IndexFunc(c.s, func(x T) bool { return alike(x, want) })}, identical)
	}
	check("Min", c.Min, c.MinIndex, slices.Min(c.s))
	check("Max", c.Max, c.MaxIndex, slices.Max(c.s))
}

func (c trial[T]) groups() {
	n, by := len(c.s), par.Reduction(c.r.IntN(3))
	values := summable[T](c.r, n)
	if by != par.Total {
		values = Input[T](c.r, n, []int{0, 9}[c.r.IntN(2)])
	}
	var wantKeys, wantValues []T
	for i, x := range values {
		if i == 0 || c.s[i] != c.s[i-1] {
			wantKeys, wantValues = append(wantKeys, c.s[i]), append(wantValues, x)
			continue
		}
		last := &wantValues[len(wantValues)-1]
		*last = [...]T{par.Total: *last + x, par.Least: min(*last, x), par.Greatest: max(*last, x)}[by]
	}
	keys, reduced := Random[T](c.r, len(wantKeys)), Random[T](c.r, n)
	runs, err := c.ReduceByKey(c.ctx, keys, reduced, c.s, values, by)
	must(c, err)
	agree(c, "ReduceByKey's keys", keys[:runs], wantKeys, identical)
	agree(c, fmt.Sprint("ReduceByKey's values, by ", by), reduced[:runs], wantValues, alike)

	bins := 1 + c.r.IntN(40_000)>>c.r.IntN(16)
	counts, want, indices := Random[int](c.r, bins), make([]int, bins), small[int32](c.r, n, bins)
	for _, i := range indices {
		want[i]++
	}
	must(c, c.Histogram(c.ctx, counts, indices))
	agree(c, "Histogram", counts, want, identical)
	const lo, width = 1, 4
	clear(want)
	for _, x := range c.s {
		if bin := math.Floor((float64(x) - lo) / width); float64(x) >= lo && bin < float64(bins) {
			want[int(bin)]++
		}
	}
	must(c, c.HistogramRange(c.ctx, counts, c.s, lo, lo+width*float64(bins)))
	agree(c, "HistogramRange", counts, want, identical)
}

func (c trial[T]) filters() {
	var value T
	if len(c.s) > 0 {
		value = c.s[c.r.IntN(len(c.s))]
	}
	which := c.r.IntN(6)
	is := []par.Comparison{par.Less, par.LessOrEqual, par.Equal, par.NotEqual, par.GreaterOrEqual, par.Greater}[which]
	var kept, dropped []T
	mask := make([]bool, len(c.s))
	for i, x := range c.s {
		if mask[i] = [...]bool{x < value, x <= value, x == value, x != value, x >= value, x > value}[which]; mask[i] {
			kept = append(kept, x)
		} else {
			dropped = append(dropped, x)
		}
	}
	filters := func(name string, want []T, f func(dst, src []T) ([]T, error)) {
		got, err := f(c.inAndOut(c.s))
		must(c, err)
		agree(c, name, got, want, identical)
	}
	filters("Filter", kept, func(dst, src []T) ([]T, error) { return c.Filter(c.ctx, dst, src, is, value) })
	filters("FilterMask", kept, func(dst, src []T) ([]T, error) { return c.FilterMask(c.ctx, dst, src, mask) })
	filters("Unique", slices.Compact(slices.Clone(c.s)), func(dst, src []T) ([]T, error) { return c.Unique(c.ctx, dst, src) })
	partitions := func(name string, f func(dst, src []T) (int, error)) {
		dst, src := c.inAndOut(c.s)
		n, err := f(dst, src)
		must(c, err)
		agree(c, name+"'s first part", dst[:n], kept, identical)
		agree(c, name+"'s second part", dst[n:], dropped, identical)
	}
	partitions("Partition", func(dst, src []T) (int, error) { return c.Partition(c.ctx, dst, src, is, value) })
	partitions("PartitionMask", func(dst, src []T) (int, error) { return c.PartitionMask(c.ctx, dst, src, mask) })
}

func (c trial[T]) indices() {
	n := len(c.s)
	indices := small[int32](c.r, n, n)
	got, gathered, scattered := make([]T, n), make([]T, n), make([]T, n)
	for i, index := range indices {
		gathered[i], scattered[index] = c.s[index], c.s[i]
	}
	must(c, c.Scatter(c.ctx, got, c.s, indices))
	agree(c, "Scatter", got, scattered, identical)
	must(c, c.Gather(c.ctx, got, c.s, indices))
	agree(c, "Gather", got, gathered, identical)

	sorted := slices.Sorted(slices.Values(c.s[:c.r.IntN(n+1)>>c.r.IntN(8)]))
	places, want := Random[int](c.r, n), make([]int, n)
	for i, key := range c.s {
		want[i], _ = slices.BinarySearch(sorted, key)
	}
	must(c, c.Search(c.ctx, places, sorted, c.s))
	agree(c, "Search", places, want, identical)
}
