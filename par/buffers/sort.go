package buffers

import (
	"context"

	"github.com/clove-cl/clove/cl"
	"github.com/clove-cl/clove/internal/gotype"
	"github.com/clove-cl/clove/par"
	"github.com/clove-cl/clove/par/internal/refuse"
)

// Sort is [par.Sort]. It needs a copy of b.
func Sort[T par.Number](ctx context.Context, q *cl.Queue, b *cl.Buffer[T]) error {
	j := start(ctx, q)
	if j.isOnHost(raw(b)) {
		s := view(j, b, cl.MapRead|cl.MapWrite)
		return j.onHost(func() error { return par.Sort(ctx, s) })
	}
	j.sort(sorting{source: sourceFor[T]("sort.cl"), n: length(b), keys: raw(b)})
	return j.end()
}

// SortByKey is [par.SortByKey].
func SortByKey[K par.Number, V any](ctx context.Context, q *cl.Queue, keys *cl.Buffer[K], values *cl.Buffer[V]) error {
	const fn = "buffers.SortByKey"
	j := start(ctx, q, refuse.Unequal(fn, "keys", length(keys), "values", length(values)), refuse.Overlap(fn, "keys", "values", overlaps(keys, values)))
	if j.isOnHost(raw(keys), raw(values)) {
		keys, values := view(j, keys, cl.MapRead|cl.MapWrite), view(j, values, cl.MapRead|cl.MapWrite)
		return j.onHost(func() error { return par.SortByKey(ctx, keys, values) })
	}
	j.sort(sorting{source: sourceFor[K]("sort.cl").moving(sizeOf[V]()), n: length(keys), keys: raw(keys), values: raw(values)})
	return j.end()
}

// Order is [par.Order]. It needs a copy of order.
func Order[K par.Number](ctx context.Context, q *cl.Queue, order *cl.Buffer[int], keys *cl.Buffer[K]) error {
	const fn = "buffers.Order"
	j := start(ctx, q, refuse.Unequal(fn, "order", length(order), "keys", length(keys)), refuse.Overlap(fn, "order", "keys", overlaps(order, keys)))
	if j.isOnHost(raw(order), raw(keys)) {
		order, keys := view(j, order, cl.MapRead|cl.MapWrite), view(j, keys, cl.MapRead)
		return j.onHost(func() error { return par.Order(ctx, order, keys) })
	}
	j.over(sourceFor[K]("index.cl"), "count_up", length(order), raw(order))
	j.sort(sorting{source: sourceFor[K]("sort.cl"), n: length(order), keys: raw(order), elements: raw(keys)})
	return j.end()
}

// sorting is a stable sort of keys, or of the places of elements.
type sorting struct {
	source
	n                      int
	keys, values, elements *memory
	falls                  bool
}

func (j *job) sort(s sorting) {
	if s.n < 2 {
		return
	}
	s.isIndirect = s.elements != nil
	from := [2]*memory{s.keys, s.values}
	to := [2]*memory{scratch[gotype.Unchecked](j, s.keys.Len())}
	if s.values != nil {
		to[1] = scratch[gotype.Unchecked](j, s.values.Len())
	}
	places, flip := scratch[int64](j, groupSize*groupsFor(s.n)), -bit(s.falls)
	sums := raw(scratch[int64](j, groupsFor(length(places))))
	for shift := 0; shift < 8*s.size; shift += 8 {
		j.over(s.source, "count_digits", s.n, raw(places), from[0], s.elements, shift, flip, 0, 0)
		scanWith(j, places, places, sums, true)
		j.over(s.source, "deal", s.n, raw(places), to[0], from[0], s.elements, to[1], from[1], shift, flip)
		from, to = to, from
	}
	if s.size == 1 { // which is one pass
		if j.copy(s.keys, from[0]); s.values != nil {
			j.copy(s.values, from[1])
		}
	}
}

// Largest is [par.Largest]. Dst and src do not overlap. It needs a copy of dst.
func Largest[T par.Number](ctx context.Context, q *cl.Queue, dst, src *cl.Buffer[T]) error {
	const fn = "buffers.Largest"
	j := start(ctx, q, refuse.Short(fn, "src", length(src), length(dst)), refuse.Overlap(fn, "dst", "src", overlaps(dst, src)))
	selectLargest(j, target{values: raw(dst), limit: length(dst)}, src)
	j.sort(sorting{source: sourceFor[T]("sort.cl"), n: length(dst), keys: raw(dst), falls: true})
	return j.end()
}

// LargestIndices is [par.LargestIndices]. It needs a copy of dst.
func LargestIndices[T par.Number](ctx context.Context, q *cl.Queue, dst *cl.Buffer[int], src *cl.Buffer[T]) error {
	const fn = "buffers.LargestIndices"
	j := start(ctx, q, refuse.Short(fn, "src", length(src), length(dst)), refuse.Overlap(fn, "dst", "src", overlaps(dst, src)))
	selectLargest(j, target{places: raw(dst), limit: length(dst)}, src)
	j.sort(sorting{source: sourceFor[T]("sort.cl"), n: length(dst), keys: raw(dst), elements: raw(src), falls: true})
	return j.end()
}

// selectLargest fills to with the largest of src. It finds the least one's rank a byte at a time, from the highest.
func selectLargest[T par.Number](j *job, to target, src *cl.Buffer[T]) {
	if j.err != nil || to.limit == 0 {
		return
	}
	groups, rank, wanted := groupsFor(src.Len()), 0, to.limit
	counts := scratch[int](j, groupSize*groups)
	for shift := 8 * (sizeOf[T]() - 1); shift >= 0; shift -= 8 {
		j.over(sourceFor[T]("sort.cl"), "count_digits", src.Len(), raw(counts), raw(src), nil, shift, 0, -256<<shift, rank)
		all := read(j, counts, 0, groupSize*groups)
		i := len(all) - 1
		for left := wanted; i > 0 && all[i] < left; i-- {
			if left -= all[i]; i%groups == 0 {
				wanted = left
			}
		}
		rank |= i / groups << shift
	}
	for _, is := range []par.Comparison{par.Greater, par.Equal} {
		s := sieveOf(src, ranked, is, rank)
		to.first += j.compact(s, j.count(s), to, raw(src))
	}
}
