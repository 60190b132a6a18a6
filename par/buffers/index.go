package buffers

import (
	"context"
	"math"

	"github.com/clove-cl/clove/cl"
	"github.com/clove-cl/clove/par"
	"github.com/clove-cl/clove/par/internal/refuse"
)

func checkIndices[I par.Integer](j *job, fn, name string, indices *cl.Buffer[I], limit int) {
	if length(indices) == 0 {
		return
	}
	if score, at := find(j, indices, stray, limit); score == 0 {
		j.fail(refuse.Index(fn, name, at, element(j, indices, at), limit))
	}
}

// Gather is [par.Gather].
func Gather[T any, I par.Integer](ctx context.Context, q *cl.Queue, dst, src *cl.Buffer[T], indices *cl.Buffer[I]) error {
	const fn = "buffers.Gather"
	j := start(ctx, q, refuse.Unequal(fn, "dst", length(dst), "indices", length(indices)),
		refuse.Overlap(fn, "dst", "another argument", overlaps(dst, src) || isShifted(dst, indices)))
	checkIndices(j, fn, "indices", indices, length(src))
	j.over(sourceFor[I]("index.cl").moving(sizeOf[T]()), "gather", length(dst), raw(dst), raw(src), raw(indices))
	return j.end()
}

// Scatter is [par.Scatter]. It needs 4 bytes for each element of dst.
func Scatter[T any, I par.Integer](ctx context.Context, q *cl.Queue, dst, src *cl.Buffer[T], indices *cl.Buffer[I]) error {
	const fn = "buffers.Scatter"
	j := start(ctx, q, refuse.Unequal(fn, "src", length(src), "indices", length(indices)),
		refuse.Overlap(fn, "dst", "another argument", overlaps(dst, src) || overlaps(dst, indices)))
	checkIndices(j, fn, "indices", indices, length(dst))
	s, winners := sourceFor[I]("index.cl").moving(sizeOf[T]()), raw(scratch[uint32](j, length(dst)))
	for first, n := 0, 0; first < length(src); first += n {
		if n = min(src.Len()-first, math.MaxInt32); first > 0 {
			j.clear(winners)
		}
		j.over(s, "claim", n, winners, raw(indices), first)
		j.over(s, "scatter", n, raw(dst), raw(src), winners, raw(indices), first)
	}
	return j.end()
}

// Search is [par.Search].
func Search[T par.Number](ctx context.Context, q *cl.Queue, places *cl.Buffer[int], sorted, keys *cl.Buffer[T]) error {
	const fn = "buffers.Search"
	j := start(ctx, q, refuse.Unequal(fn, "places", length(places), "keys", length(keys)),
		refuse.Overlap(fn, "places", "another argument", overlaps(places, sorted) || overlaps(places, keys)))
	j.spread(sourceFor[T]("index.cl"), "search", length(keys), raw(places), raw(sorted), length(sorted), raw(keys))
	return j.end()
}

// Histogram is [par.Histogram].
func Histogram[T par.Integer](ctx context.Context, q *cl.Queue, counts *cl.Buffer[int], b *cl.Buffer[T]) error {
	const fn = "buffers.Histogram"
	j := start(ctx, q, refuse.Overlap(fn, "counts", "b", overlaps(counts, b)))
	checkIndices(j, fn, "b", b, length(counts))
	return histogram(j, counts, b, 0, 0, 0)
}

// HistogramRange is [par.HistogramRange]. The device must have float64.
func HistogramRange[T par.Number](ctx context.Context, q *cl.Queue, counts *cl.Buffer[int], b *cl.Buffer[T], lo, hi float64) error {
	const fn = "buffers.HistogramRange"
	j := start(ctx, q, refuse.Bins(fn, length(counts), lo, hi), refuse.Overlap(fn, "counts", "b", overlaps(counts, b)))
	j.needDoubles()
	return histogram(j, counts, b, lo, hi, float64(length(counts))/(hi-lo))
}

func histogram[T par.Number](j *job, counts *cl.Buffer[int], b *cl.Buffer[T], lo, hi, scale float64) error {
	bits := func(x float64) int { return int(math.Float64bits(x)) }
	j.clear(raw(counts))
	j.over(sourceFor[T]("index.cl"), "histogram", length(b), raw(counts), length(counts), raw(b), bits(lo), bits(hi), bits(scale))
	return j.end()
}
