package cl_test

import (
	"image"
	"runtime"
	"slices"
	"testing"
	"weak"

	"github.com/clove-cl/clove/cl"
)

func TestWriteTakesItsDataAtOnce(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		for _, side := range []int{4, 256} {
			n := side * side
			buffer := func() *cl.Buffer[int32] { return must(cl.NewBuffer[int32](q, n)) }
			type writer func(b *cl.Buffer[int32], data []int32, after *cl.Event)
			plain := func(b *cl.Buffer[int32], data []int32, after *cl.Event) { b.Write(data, after) }
			targets := map[*cl.Buffer[int32]]writer{
				buffer():                                 plain,
				must(cl.BufferOver(q, make([]int32, n))): plain,
				buffer(): func(b *cl.Buffer[int32], data []int32, after *cl.Event) {
					for _, cols := range [][2]int{{0, 1}, {1, side}} {
						b.Region(side, side/2, 2).Cols(cols[0], cols[1]).Write(cl.ViewOf(data, side, side/2, 2).Cols(cols[0], cols[1]), after)
					}
				},
			}
			if svm, err := cl.NewSVM[int32](q, n); err == nil {
				targets[svm] = plain
			}
			if m, err := cl.NewImage(q, cl.ImageSpec{Width: side, Height: side}); err == nil {
				targets[buffer()] = func(b *cl.Buffer[int32], data []int32, after *cl.Event) {
					for _, r := range []image.Rectangle{image.Rect(0, 0, 1, side), image.Rect(1, 0, side, side)} {
						m.Crop(r).Write(cl.ViewOf(data, side, side).Crop(r), after)
					}
					m.CopyTo(b)
				}
			}
			for b, write := range targets {
				gate := q.NewUserEvent()
				for _, after := range []*cl.Event{nil, gate.Event} {
					data := sequence[int32](n)
					write(b, data, after)
					clear(data)
					if after != nil {
						gate.Complete()
					}
					equal(t, slices.Equal(must(b.Get(ctx)), sequence[int32](n)), true)
					b.Fill(-1)
				}
			}
		}
	})
}

func TestCloseGivesTheSliceBack(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		for _, byQueue := range []bool{false, true} {
			owner := must(q.Context().NewQueue(q.Device()))
			data, gate := sequence[int32](1024), q.NewUserEvent()
			over, copied := must(cl.BufferOver(owner, data)), must(cl.NewBuffer[int32](q, len(data)))
			e := over.On(q).CopyTo(copied, gate.Event)
			go gate.Complete()
			if !byQueue {
				check(t, over.Close())
				equal(t, must(e.Info()).Status, cl.Complete)
			}
			check(t, owner.Close())
			equal(t, must(e.Info()).Status, cl.Complete)
			clear(data)
			holds(t, copied, sequence[int32](1024)...)
		}
	})
}

func TestHostMemoryIsAlignedForItsParameter(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		buffers := []*cl.Buffer[int32]{must(cl.BufferOver(q, make([]int32, 1024)[1:9]))}
		if svm, err := cl.NewSVM[int32](q, 9); err == nil {
			buffers = append(buffers, svm.Slice(1, 9))
		}
		for _, b := range buffers {
			fails(t, kernel(q, "ids").Launch(cl.Range(2), b).Wait(ctx), cl.ErrInvalidArgValue, "global int4*", "aligned to 16 bytes")
			kernel(q, "iota").Launch(cl.Range(8), b, 0)
			holds(t, b, sequence[int32](8)...)
		}
	})
}

func TestNewMemoryHoldsZeros(t *testing.T) {
	const side, n = 64, 64 * 64
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		other := must(q.Context().NewQueue(q.Device()))
		defer other.Close()
		zeros := func(data []int32) { t.Helper(); equal(t, slices.Equal(data, make([]int32, len(data))), true) }
		for _, look := range []func(b *cl.Buffer[int32]){
			func(b *cl.Buffer[int32]) { zeros(must(b.On(other).Get(ctx))) },
			func(b *cl.Buffer[int32]) { check(t, b.Map(ctx, cl.MapRead, zeros)) },
			func(b *cl.Buffer[int32]) { b.Slice(0, 1).Fill(1); zeros(must(b.Slice(1, n).On(other).Get(ctx))) },
			func(b *cl.Buffer[int32]) { kernel(q, "iota").Launch(cl.Range(n-1), b, 1); holds(t, b.Slice(n-1, n), 0) },
			func(b *cl.Buffer[int32]) {
				fails(t, kernel(q, "iota").Launch(cl.Range(n).Group(7), b, 1).Wait(ctx), cl.ErrInvalidWorkGroupSize)
				zeros(must(b.Get(ctx)))
			},
			func(b *cl.Buffer[int32]) { // the fill comes to its turn behind a write that has to wait
				gate, got := q.NewUserEvent(), make([]int32, n)
				b.Fill(7, gate.Event)
				read := b.On(other).Read(got)
				gate.Complete()
				check(t, read.Wait(ctx))
				equal(t, slices.Min(got), 7)
			},
			func(b *cl.Buffer[int32]) {
				for _, spec := range []cl.ImageSpec{{Width: side, Height: side}, {Type: cl.Image1DArray, Width: side, Depth: side}, {Type: cl.Image1DBuffer, Width: n, Buffer: b}} {
					if m, err := cl.NewImage(q, spec); err == nil {
						got := slices.Repeat([]int32{1}, n)
						check(t, m.Read(cl.ViewOf(got, spec.Width, n/spec.Width)).Wait(ctx))
						zeros(got)
						check(t, m.Write(cl.ViewOf(sequence[int32](n), spec.Width, n/spec.Width)).Wait(ctx))
						check(t, m.Close())
					}
				}
			},
		} {
			for range 3 { // so that some get the memory of those before
				b := must(cl.NewBuffer[int32](q, n))
				look(b)
				check(t, b.Fill(-1).Wait(ctx))
				check(t, b.Close())
			}
		}
		for _, flags := range []cl.MemoryFlags{0, 0, 0, cl.FineGrain, cl.FineGrain} {
			if b, err := cl.NewSVM[int32](q, n, flags); err == nil {
				if shared, err := b.Shared(); err == nil {
					zeros(shared)
				}
				zeros(must(b.Get(ctx)))
				check(t, b.Fill(-1).Wait(ctx))
				check(t, b.Close())
			}
		}
	})
}

func TestDroppedBuffersCountTowardACollection(t *testing.T) {
	eachDevice(t, func(t *testing.T, outer *cl.Queue) {
		q := must(outer.Device().Open())
		defer q.Close()
		runtime.GC()
		before, most := cl.DriverBytes(), int64(0)
		for range 100 {
			check(t, must(cl.NewBuffer[byte](q, 8<<20)).Slice(0, 1).Write([]byte{1}).Wait(ctx))
			most = max(most, cl.DriverBytes()-before)
		}
		if most >>= 23; most > 50 {
			t.Errorf("%d of 100 dropped buffers were alive at once", most)
		}
	})
}

func TestDroppedQueuesAreFreed(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		kept := ints(q, 0)
		var freed []func() bool
		var owner weak.Pointer[cl.Queue]
		orphan := func() *cl.Buffer[int32] {
			inContext, alone, third := must(q.Context().NewQueue(q.Device())), must(q.Device().Open()), must(q.Context().NewQueue(q.Device()))
			kept.On(inContext).Fill(1) // which nobody waits for
			must(alone.Build(kernelSource)).Kernel("iota").Launch(cl.Range(1), ints(alone, 0), 0)
			freed, owner = append(cl.Freed(inContext)[:1], cl.Freed(alone)...), weak.Make(third)
			return ints(third, 5).On(q)
		}()
		for _, isFreed := range freed {
			eventually(func() bool { runtime.GC(); return isFreed() })
		}
		equal(t, owner.Value() != nil, true)
		holds(t, orphan, 5)
		holds(t, kept, 1)
	})
}
