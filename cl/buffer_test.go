package cl_test

import (
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/clove-cl/clove/cl"
)

func TestBufferTransfers(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		data := sequence[int32](8)
		a := must(cl.BufferOf(q, data))
		data[0] = 99 // the buffer has a copy
		b := must(cl.NewBuffer[int32](q, 8))
		b.Fill(-7)
		a.Slice(1, 4).CopyTo(b.Slice(5, 8))
		b.Slice(1, 7).Slice(1, 3).Write([]int32{20, 30})
		b.Migrate()
		holds(t, b, -7, -7, 20, 30, -7, 1, 2, 3)
		holds(t, a.Slice(0, 2), 0, 1)
		holds(t, cl.Cast[uint16](a.Slice(2, 4)), 2, 0, 3, 0)
		a.Slice(0, 4).CopyTo(a.Slice(4, 8))
		holds(t, a, 0, 1, 2, 3, 0, 1, 2, 3)
	})
}

func TestFillWithAnyElement(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		odd := must(cl.BufferOf(q, make([][3]uint8, 13)))
		odd.Slice(1, 12).Fill([3]uint8{1, 2, 3})
		holds(t, odd, slices.Concat([][3]uint8{{}}, slices.Repeat([][3]uint8{{1, 2, 3}}, 11), [][3]uint8{{}})...)
		large := must(cl.NewBuffer[[64]int32](q, 3))
		large.Fill([64]int32{63: 5})
		holds(t, large, slices.Repeat([][64]int32{{63: 5}}, 3)...)
	})
}

func TestEmptyBuffers(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		b := must(cl.BufferOf(q, []float32{}))
		b.Fill(1)
		b.Write(nil)
		b.CopyTo(must(cl.BufferOver[float32](q, nil)))
		b.Region().Read(cl.ViewOf[float32](nil))
		kernel(q, "scale").Launch(cl.Range(b.Len()), b, 2.0)
		check(t, b.Map(ctx, cl.MapRead, func(data []float32) { equal(t, len(data), 0) }))
		equal(t, len(must(b.Get(ctx))), 0)
	})
}

func TestBufferErrors(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		b := must(cl.NewBuffer[int32](q, 8))
		fails(t, errorOf(cl.NewBuffer[int32](q, -1)), cl.ErrInvalidBufferSize, "-1")
		fails(t, errorOf(cl.NewBuffer[cl.Float16](q, math.MaxInt/2)), cl.ErrInvalidBufferSize)
		fails(t, errorOf(cl.NewBuffer[struct{ Name string }](q, 1)), cl.ErrInvalidValue, "string")
		fails(t, errorOf(cl.NewBuffer[struct{}](q, 1)), cl.ErrInvalidValue, "no size")
		fails(t, errorOf(cl.NewBuffer[int32](q, 1, cl.ReadOnly, cl.WriteOnly)), cl.ErrInvalidValue, "WriteOnly|ReadOnly")
		fails(t, b.Write(make([]int32, 9)).Wait(ctx), cl.ErrInvalidValue, "WriteBuffer", "src has 9", "has 8")
		fails(t, b.Read(make([]int32, 7)).Wait(ctx), cl.ErrInvalidValue, "dst has 7")
		fails(t, b.Slice(4, 9).Fill(0).Wait(ctx), cl.ErrInvalidValue, "Slice(4, 9)")
		fails(t, b.Slice(0, 4).CopyTo(b.Slice(3, 7)).Wait(ctx), cl.ErrCopyOverlap)
		fails(t, b.CopyTo(nil).Wait(ctx), cl.ErrInvalidMemory, "nil")
		fails(t, errorOf(cl.Cast[[3]int32](b).Get(ctx)), cl.ErrInvalidValue, "Cast")
		fails(t, errorOf(must(cl.NewBuffer[int32](q, 1, cl.HostNoAccess)).Get(ctx)), cl.ErrInvalidOperation)
		equal(t, cl.Code(b.Write(nil).Wait(ctx)), -30)

		other := must(q.Device().Open())
		fails(t, b.On(other).Fill(0).Wait(ctx), cl.ErrInvalidContext)
		check(t, other.Close())
	})
}

func TestMap(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		b := must(cl.NewBuffer[float32](q, 4, cl.AllocHostPtr))
		check(t, b.Map(ctx, cl.MapOverwrite, func(data []float32) {
			copy(data, []float32{1, 2, 3, 4})
			equal(t, must(b.Info()).MapCount, 1)
		}))
		kernel(q, "scale").Launch(cl.Range(4), b, 10.0)
		check(t, b.Slice(2, 4).Map(ctx, cl.MapRead|cl.MapWrite, func(data []float32) { data[0] += data[1] }))
		holds(t, b, 10, 20, 70, 40)

		func() {
			defer func() { equal(t, recover(), any("oops")) }()
			check(t, b.Map(ctx, cl.MapRead, func([]float32) { panic("oops") }))
		}()
		equal(t, must(b.Info()).MapCount, 0)
	})
}

func TestBufferOver(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		data := sequence[float32](1024)
		b := must(cl.BufferOver(q, data))
		check(t, kernel(q, "scale").Launch(cl.Range(len(data)), b, 2.0).Wait(ctx))
		if isBuiltin(q) {
			equal(t, data[1023], 2046) // no copy was made
		}
		check(t, b.Read(data).Wait(ctx))
		equal(t, data[1023], 2046)
		data[5] = 100
		b.Write(data)
		kernel(q, "scale").Launch(cl.Range(len(data)), b, 2.0)
		check(t, b.Map(ctx, cl.MapRead, func(mapped []float32) { equal(t, &mapped[0] == &data[0], true) }))
		equal(t, data[5], 200)
	})
}

func TestHostMemoryOutlivesDroppedEvents(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		const n = 1 << 16
		written, over := must(cl.NewBuffer[int32](q, n)), must(cl.NewBuffer[int32](q, n))
		gate := q.NewUserEvent()
		written.Write(sequence[int32](n), gate.Event)
		must(cl.BufferOver(q, sequence[int32](n))).CopyTo(over)
		for range 8 {
			runtime.GC()
			runtime.KeepAlive(slices.Repeat([]int32{-1}, n)) // lands on whatever was freed
		}
		gate.Complete()
		equal(t, slices.Equal(must(written.Get(ctx)), sequence[int32](n)), true)
		equal(t, slices.Equal(must(over.Get(ctx)), sequence[int32](n)), true)
	})
}

func TestSubBuffers(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		step := q.Device().Info().BufferAlignment / 4
		b := must(cl.BufferOf(q, make([]int32, 3*step)))
		kernel(q, "iota").Launch(cl.Range(2), b.Slice(step, step+2), 7)
		kernel(q, "iota").Launch(cl.Range(1), b.Slice(2*step, 3*step), 9)
		holds(t, b.Slice(step-1, step+3), 0, 7, 8, 0)
		holds(t, b.Slice(2*step, 2*step+2), 9, 0)

		info := must(b.Slice(1, 3).Info())
		equal(t, []int{info.Offset, info.Size}, []int{4, 8})
		equal(t, info.Type.String()+" "+(info.Flags&^cl.ReadWrite).String(), "PlainBuffer CopyHostPtr")
	})
}

// language returns the option for the newest OpenCL C of q's device.
func language(q *cl.Queue) cl.BuildOption {
	if version := q.Device().Info().Version; len(version) > 7 && version[7] == '2' {
		return cl.Flags("-cl-std=CL2.0")
	}
	return cl.Flags("-cl-std=CL3.0")
}

func TestSharedVirtualMemory(t *testing.T) {
	type node struct {
		Next  uint64
		Value int64
	}
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		head, err := cl.NewSVM[node](q, 2)
		supported(t, err)
		tail, sum := must(cl.NewSVM[node](q, 2)), must(cl.NewSVM[int64](q, 2))
		head.Write([]node{{}, {tail.Address(1), 1}})
		check(t, tail.Map(ctx, cl.MapWrite, func(nodes []node) { nodes[1], nodes[0] = node{tail.Address(0), 20}, node{0, 300} }))
		sum.Fill(0)
		walk := must(q.Build(`
			typedef struct node { global struct node *next; long value; } node;
			kernel void walk(global node *n, global long *sum) { for (; n; n = n->next) *sum += n->value; }`, language(q))).Kernel("walk")
		walk.Launch(cl.Range(1), head.Slice(1, 2), sum.Slice(1, 2))
		check(t, tail.Close()) // while the kernel may still be following it
		holds(t, sum, 0, 321)
		equal(t, must(sum.Info()).SVM, true)
		fails(t, errorOf(sum.Shared()), cl.ErrInvalidOperation, "FineGrain")

		fine, err := cl.NewSVM[float32](q, 2, cl.FineGrain)
		supported(t, err)
		data := must(fine.Shared())
		data[0], data[1] = 1, 2
		check(t, kernel(q, "scale").Launch(cl.Range(2), fine, 3.0).Wait(ctx))
		equal(t, data, []float32{3, 6})
	})
}
