package partest

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/clove-cl/clove/par"
)

func errorOf[T any](_ T, err error) error { return err }

// refusals gives wrong arguments, which must change nothing.
func (c trial[T]) refusals() {
	for _, n := range []int{4, 5000} {
		dst, src, ints, mask := Random[T](c.r, n), small[T](c.r, n, 100), Random[int](c.r, n), make([]bool, n)
		src[0], src[1] = 1, 0
		oldDst, oldInts := slices.Clone(dst), slices.Clone(ints)
		beyond, negative := small[int32](c.r, n, n), small[int32](c.r, n, n)
		beyond[n-1], negative[n/2] = int32(n), -1
		ctx := c.ctx
		ended, cancel := context.WithCancel(ctx)
		cancel()
		for want, got := range map[error][]error{
			par.ErrLength: {
				c.SortByKey(ctx, dst, make([][3]int16, n-1)), c.Order(ctx, ints, src[:n-1]),
				c.Largest(ctx, dst, src[:n-1]), c.LargestIndices(ctx, ints, src[:n-1]),
				c.PrefixSum(ctx, dst, src[:n-1]), c.ExclusivePrefixSum(ctx, dst[:n-1], src), errorOf(c.Dot(ctx, dst, src[:n-1])),
				errorOf(c.ReduceByKey(ctx, dst[:1], make([]T, n), src, src, par.Total)),
				errorOf(c.ReduceByKey(ctx, dst, make([]T, n), src, src[:n-1], par.Total)),
				errorOf(c.Filter(ctx, dst[:n-1], src, par.Less, 1)), errorOf(c.FilterMask(ctx, dst, src, mask[:n-1])),
				errorOf(c.Partition(ctx, dst[:n-1], src, par.Less, 1)), errorOf(c.PartitionMask(ctx, dst, src, mask[:n-1])),
				errorOf(c.Unique(ctx, dst[:n-1], src)), c.Gather(ctx, dst, src, beyond[:n-1]), c.Scatter(ctx, dst, src, beyond[:n-1]),
				c.Search(ctx, ints, src, src[:n-1]),
				c.Transpose(ctx, par.Matrix[T]{Rows: 1, Cols: 2, Data: dst}, par.Matrix[T]{Rows: 1, Cols: 2, Data: src}),
			},
			par.ErrRange: {
				c.Gather(ctx, dst, src, beyond), c.Gather(ctx, dst, src, negative), c.Gather(ctx, dst, nil, beyond),
				c.Scatter(ctx, dst, src, beyond), c.Scatter(ctx, dst, src, negative),
				c.Histogram(ctx, ints, beyond), c.Histogram(ctx, ints, negative),
				c.HistogramRange(ctx, ints, src, 1, 1), c.HistogramRange(ctx, ints, src, 0, math.NaN()), c.HistogramRange(ctx, nil, src, 0, 1),
				errorOf(c.Filter(ctx, dst, src, 0, 1)), errorOf(c.ReduceByKey(ctx, dst, make([]T, n), src, src, 3)),
			},
			par.ErrOverlap: {
				c.PrefixSum(ctx, dst[1:], dst[:n-1]), errorOf(c.Filter(ctx, dst[1:], dst[:n-1], par.Less, 1)),
				c.Gather(ctx, dst, dst, make([]int32, n)), c.Scatter(ctx, dst, dst, make([]int32, n)),
				errorOf(c.ReduceByKey(ctx, dst, dst, src, src, par.Total)),
				c.Transpose(ctx, par.Matrix[T]{Rows: 2, Cols: 2, Data: dst}, par.Matrix[T]{Rows: 2, Cols: 2, Data: dst}),
			},
			par.ErrEmpty: {errorOf(c.Min(ctx, nil)), errorOf(c.Max(ctx, nil)), errorOf(c.MinIndex(ctx, nil)), errorOf(c.MaxIndex(ctx, nil))},
			context.Canceled: {
				c.Sort(ended, dst), c.PrefixSum(ended, dst, src), errorOf(c.Sum(ended, src)), c.Order(ended, ints, src),
				errorOf(c.Unique(ended, dst, src)), c.Search(ended, ints, src, src),
			},
		} {
			for i, err := range got {
				if !errors.Is(err, want) {
					c.Errorf("on %d elements, wrong call %d gave %v, want %v", n, i, err, want)
				}
			}
		}
		agree(c, "what a refused call was to write", dst, oldDst, identical)
		agree(c, "the places that a refused call was to write", ints, oldInts, identical)
	}
}
