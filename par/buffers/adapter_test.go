package buffers_test

import (
	"context"
	"testing"
	"unsafe"

	"github.com/clove-cl/clove/cl"
	"github.com/clove-cl/clove/par"
	"github.com/clove-cl/clove/par/buffers"
	"github.com/clove-cl/clove/par/internal/partest"
)

// call stands buffers in for the slices of one call. Slices that overlap become parts of one buffer.
type call struct {
	t       *testing.T
	q       *cl.Queue
	mirrors []mirror
}

type mirror struct {
	host   []byte
	device *cl.Buffer[byte]
}

func up[T any](c *call, s []T) *cl.Buffer[T] {
	if s == nil {
		return nil
	}
	size, start := int(unsafe.Sizeof(s[0])), unsafe.Pointer(unsafe.SliceData(s))
	for _, m := range c.mirrors {
		at := int(uintptr(start) - uintptr(unsafe.Pointer(unsafe.SliceData(m.host))))
		if at >= 0 && at < len(m.host) {
			return cl.Cast[T](m.device.Slice(at, at+len(s)*size))
		} else if at < 0 && -at < len(s)*size { // which every function refuses
			return cl.Cast[T](m.device).Slice(0, len(s)+1).Slice(1, len(s)+1)
		}
	}
	host := unsafe.Slice((*byte)(start), len(s)*size)
	device, err := cl.BufferOf(c.q, append(host[:len(host):len(host)], make([]byte, size)...))
	must(c.t, err)
	c.mirrors = append(c.mirrors, mirror{host, device})
	return cl.Cast[T](device).Slice(0, len(s))
}

func upMatrix[T par.Number](c *call, m par.Matrix[T]) buffers.Matrix[T] {
	return buffers.Matrix[T]{Rows: m.Rows, Cols: m.Cols, Data: up(c, m.Data), Stride: m.Stride}
}

func (c *call) down() {
	for _, m := range c.mirrors {
		must(c.t, m.device.Slice(0, len(m.host)).Read(m.host).Wait(context.Background()))
		must(c.t, m.device.Close())
	}
	c.mirrors = nil
}

type (
	ctx        = context.Context
	buf[T any] = *cl.Buffer[T]
)

func of1[T, R any](c *call, f func(ctx, *cl.Queue, buf[T]) (R, error)) func(ctx, []T) (R, error) {
	return func(x ctx, a []T) (R, error) { defer c.down(); return f(x, c.q, up(c, a)) }
}

func of2[A, B any](c *call, f func(ctx, *cl.Queue, buf[A], buf[B]) error) func(ctx, []A, []B) error {
	return func(x ctx, a []A, b []B) error { defer c.down(); return f(x, c.q, up(c, a), up(c, b)) }
}

func of3[A, B, C any](c *call, f func(ctx, *cl.Queue, buf[A], buf[B], buf[C]) error) func(ctx, []A, []B, []C) error {
	return func(x ctx, a []A, b []B, d []C) error { defer c.down(); return f(x, c.q, up(c, a), up(c, b), up(c, d)) }
}

func funcs[T par.Number](c *call) partest.Funcs[T] {
	part := func(dst []T) func(buf[T], error) ([]T, error) {
		return func(b buf[T], err error) ([]T, error) {
			if c.down(); b == nil {
				return nil, err
			}
			return dst[:b.Len()], err
		}
	}
	return partest.Funcs[T]{
		SortByKey: of2(c, buffers.SortByKey[T, [3]int16]), Order: of2(c, buffers.Order[T]),
		Largest: of2(c, buffers.Largest[T]), LargestIndices: of2(c, buffers.LargestIndices[T]),
		PrefixSum: of2(c, buffers.PrefixSum[T]), ExclusivePrefixSum: of2(c, buffers.ExclusivePrefixSum[T]),
		Sum: of1(c, buffers.Sum[T]), Min: of1(c, buffers.Min[T]), Max: of1(c, buffers.Max[T]),
		MinIndex: of1(c, buffers.MinIndex[T]), MaxIndex: of1(c, buffers.MaxIndex[T]), Histogram: of2(c, buffers.Histogram[int32]),
		Gather: of3(c, buffers.Gather[T, int32]), Scatter: of3(c, buffers.Scatter[T, int32]), Search: of3(c, buffers.Search[T]),
		Sort: func(x ctx, s []T) error { defer c.down(); return buffers.Sort(x, c.q, up(c, s)) },
		Dot:  func(x ctx, a, b []T) (T, error) { defer c.down(); return buffers.Dot(x, c.q, up(c, a), up(c, b)) },
		ReduceByKey: func(x ctx, dstKeys, dstValues, keys, values []T, by par.Reduction) (int, error) {
			defer c.down()
			return buffers.ReduceByKey(x, c.q, up(c, dstKeys), up(c, dstValues), up(c, keys), up(c, values), by)
		},
		HistogramRange: func(x ctx, counts []int, s []T, lo, hi float64) error {
			defer c.down()
			return buffers.HistogramRange(x, c.q, up(c, counts), up(c, s), lo, hi)
		},
		Filter: func(x ctx, dst, src []T, is par.Comparison, value T) ([]T, error) {
			return part(dst)(buffers.Filter(x, c.q, up(c, dst), up(c, src), is, value))
		},
		FilterMask: func(x ctx, dst, src []T, mask []bool) ([]T, error) {
			return part(dst)(buffers.FilterMask(x, c.q, up(c, dst), up(c, src), up(c, mask)))
		},
		Unique: func(x ctx, dst, src []T) ([]T, error) {
			return part(dst)(buffers.Unique(x, c.q, up(c, dst), up(c, src)))
		},
		Partition: func(x ctx, dst, src []T, is par.Comparison, value T) (int, error) {
			defer c.down()
			return buffers.Partition(x, c.q, up(c, dst), up(c, src), is, value)
		},
		PartitionMask: func(x ctx, dst, src []T, mask []bool) (int, error) {
			defer c.down()
			return buffers.PartitionMask(x, c.q, up(c, dst), up(c, src), up(c, mask))
		},
		Transpose: func(x ctx, dst, src par.Matrix[T]) error {
			defer c.down()
			return buffers.Transpose(x, c.q, upMatrix(c, dst), upMatrix(c, src))
		},
	}
}

func matMul[T par.Float](c *call) func(x ctx, product, a, b par.Matrix[T]) error {
	return func(x ctx, product, a, b par.Matrix[T]) error {
		defer c.down()
		return buffers.MatMul(x, c.q, upMatrix(c, product), upMatrix(c, a), upMatrix(c, b))
	}
}
