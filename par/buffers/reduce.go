package buffers

import (
	"cmp"
	"context"
	"slices"

	"github.com/clove-cl/clove/cl"
	"github.com/clove-cl/clove/internal/gotype"
	"github.com/clove-cl/clove/par"
	"github.com/clove-cl/clove/par/internal/refuse"
)

// Sum is [par.Sum].
func Sum[T par.Number](ctx context.Context, q *cl.Queue, b *cl.Buffer[T]) (sum T, err error) {
	j := start(ctx, q)
	if j.isOnHost(raw(b)) {
		s := view(j, b, cl.MapRead)
		err = j.onHost(func() (err error) { sum, err = par.Sum(ctx, s); return err })
		return sum, err
	}
	return total(j, b, nil)
}

// Dot is [par.Dot].
func Dot[T par.Number](ctx context.Context, q *cl.Queue, a, b *cl.Buffer[T]) (T, error) {
	return total(start(ctx, q, refuse.Unequal("buffers.Dot", "a", length(a), "b", length(b))), a, b)
}

// sumsFor returns room for n sums of T.
func sumsFor[T par.Number](j *job, n int) *memory {
	return scratch[gotype.Unchecked](j, n*sourceFor[T]("").sumSize(j.hasDoubles()))
}

func total[T par.Number](j *job, a, b *cl.Buffer[T]) (T, error) {
	s, groups := sourceFor[T]("reduce.cl"), groupsFor(length(a))
	sums := sumsFor[T](j, groups)
	j.over(s, "sum", length(a), sums, raw(a), raw(b))
	switch isWide := s.sumSize(j.hasDoubles()) == 8; {
	case s.isFloat && isWide:
		return addUp[T, float64](j, sums, groups)
	case s.isFloat:
		return addUp[T, float32](j, sums, groups)
	case isWide:
		return addUp[T, uint64](j, sums, groups)
	}
	return addUp[T, uint32](j, sums, groups)
}

func addUp[T, Sum par.Number](j *job, sums *memory, n int) (T, error) {
	var sum Sum
	for _, x := range read(j, cl.Cast[Sum](sums), 0, n) {
		sum += x
	}
	return result(j, T(sum))
}

// PrefixSum is [par.PrefixSum].
func PrefixSum[T par.Number](ctx context.Context, q *cl.Queue, dst, src *cl.Buffer[T]) error {
	return scan(ctx, q, "buffers.PrefixSum", dst, src, false)
}

// ExclusivePrefixSum is [par.ExclusivePrefixSum].
func ExclusivePrefixSum[T par.Number](ctx context.Context, q *cl.Queue, dst, src *cl.Buffer[T]) error {
	return scan(ctx, q, "buffers.ExclusivePrefixSum", dst, src, true)
}

func scan[T par.Number](ctx context.Context, q *cl.Queue, fn string, dst, src *cl.Buffer[T], exclusive bool) error {
	j := start(ctx, q, refuse.Unequal(fn, "dst", length(dst), "src", length(src)), refuse.Overlap(fn, "dst", "src", isShifted(dst, src)))
	if !j.isOnHost(raw(dst), raw(src)) {
		scanWith(j, dst, src, sumsFor[T](j, groupsFor(length(src))), exclusive)
		return j.end()
	}
	to := view(j, dst, cl.MapRead|cl.MapWrite)
	from := to
	if !overlaps(dst, src) {
		from = view(j, src, cl.MapRead)
	}
	if exclusive {
		return j.onHost(func() error { return par.ExclusivePrefixSum(ctx, to, from) })
	}
	return j.onHost(func() error { return par.PrefixSum(ctx, to, from) })
}

func scanWith[T par.Number](j *job, dst, src *cl.Buffer[T], sums *memory, exclusive bool) {
	s := sourceFor[T]("reduce.cl")
	j.over(s, "sum", length(src), sums, raw(src), nil)
	j.over(s, "scan", length(src), raw(dst), raw(src), sums, bit(exclusive))
}

// Min is [par.Min].
func Min[T par.Number](ctx context.Context, q *cl.Queue, b *cl.Buffer[T]) (T, error) {
	j, at := extreme(ctx, q, "buffers.Min", b, par.Least)
	return result(j, element(j, b, at))
}

// Max is [par.Max].
func Max[T par.Number](ctx context.Context, q *cl.Queue, b *cl.Buffer[T]) (T, error) {
	j, at := extreme(ctx, q, "buffers.Max", b, par.Greatest)
	return result(j, element(j, b, at))
}

// MinIndex is [par.MinIndex].
func MinIndex[T par.Number](ctx context.Context, q *cl.Queue, b *cl.Buffer[T]) (int, error) {
	return result(extreme(ctx, q, "buffers.MinIndex", b, par.Least))
}

// MaxIndex is [par.MaxIndex].
func MaxIndex[T par.Number](ctx context.Context, q *cl.Queue, b *cl.Buffer[T]) (int, error) {
	return result(extreme(ctx, q, "buffers.MaxIndex", b, par.Greatest))
}

func extreme[T par.Number](ctx context.Context, q *cl.Queue, fn string, b *cl.Buffer[T], which par.Reduction) (j *job, at int) {
	if j = start(ctx, q); length(b) == 0 {
		j.fail(refuse.Empty(fn))
		return j, 0
	}
	_, at = find(j, b, which, 0)
	return j, at
}

// stray has find seek an element that is no index below a length. Its score is 0.
const stray = par.Greatest + 1

// find returns the least score in b, which is not empty, and its first place.
func find[T par.Number](j *job, b *cl.Buffer[T], seeks par.Reduction, length int) (score uint64, at int) {
	groups := groupsFor(b.Len())
	found := scratch[cl.Ulong2](j, groups)
	j.over(sourceFor[T]("reduce.cl"), "find", b.Len(), raw(found), raw(b), int(seeks), length)
	best := slices.MinFunc(read(j, found, 0, groups), func(a, b cl.Ulong2) int { return cmp.Compare(a[0], b[0]) })
	return best[0], int(best[1])
}

// ReduceByKey is [par.ReduceByKey]. It needs 8 bytes for each run.
func ReduceByKey[K, V par.Number](ctx context.Context, q *cl.Queue, dstKeys *cl.Buffer[K], dstValues *cl.Buffer[V],
	keys *cl.Buffer[K], values *cl.Buffer[V], by par.Reduction) (int, error) {
	const fn = "buffers.ReduceByKey"
	n, readsWritten := length(keys), overlaps(dstKeys, keys) || overlaps(dstKeys, values) || overlaps(dstValues, keys)
	j := start(ctx, q, refuse.Unequal(fn, "keys", n, "values", length(values)),
		refuse.Overlap(fn, "a result", "another argument", readsWritten || overlaps(dstValues, values) || overlaps(dstKeys, dstValues)))
	if by < par.Total || by > par.Greatest {
		j.fail(refuse.Unknown(fn, by))
	}
	heads := sieveOf(keys, changed, 0, 0)
	counts := j.count(heads)
	runs := counts[len(counts)-1]
	j.fail(cmp.Or(refuse.Short(fn, "dstKeys", length(dstKeys), runs), refuse.Short(fn, "dstValues", length(dstValues), runs)))
	s, starts := sourceFor[V]("reduce.cl"), raw(scratch[int](j, runs))
	first, second := sumsFor[V](j, n/fan), sumsFor[V](j, n/fan/fan)
	j.compact(heads, counts, target{values: raw(dstKeys), places: starts, limit: runs}, raw(keys))
	j.spread(s, "first_level", n/fan, first, raw(values), int(by))
	j.spread(s, "second_level", n/fan/fan, second, first, int(by))
	j.spread(s, "reduce_runs", runs, raw(dstValues), starts, raw(values), n, first, second, int(by))
	return result(j, runs)
}
