package cl_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/clove-cl/clove/cl"
)

const recordedSource = `
kernel void mix_in(global uint *out, global const uint *in, uint c) { size_t i = get_global_id(0); out[i] = 3 * in[i] + c; }
kernel void mirror(global uint *out, global const uint *in) { size_t i = get_global_id(0); out[i] += in[get_global_size(0) - 1 - i]; }
kernel void poke(global uint *out, global const uint *at) { out[*at] = 1; }
kernel void spin(volatile global uint *flag) { while (!*flag); }
kernel void follow(global ulong *link) { *(global uint *)*link += 1; }`

func ExampleQueue_Record() {
	q := must(cl.Open())
	defer q.Close()
	add := must(q.Build(`kernel void add(global int *x, global const int *y) { x[get_global_id(0)] += y[get_global_id(0)]; }`)).Kernel("add")
	x, y := must(cl.BufferOf(q, []int32{0})), must(cl.BufferOf(q, []int32{1}))
	twoMore := must(q.Record(func(r *cl.Recorder) {
		add.Record(r, cl.Range(1), x, y)
		add.Record(r, cl.Range(1), y, x)
	}))
	for range 5 {
		twoMore.Launch()
	}
	fmt.Println(must(x.Get(context.Background())), must(y.Get(context.Background())))
	// Output: [55] [89]
}

// Random recordings, launched among other commands, against the same in Go.
func TestCommandBuffersAgainstGo(t *testing.T) {
	const n = 1 << 15
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		program := must(q.Build(recordedSource))
		defer program.Close()
		for seed := range uint64(6) {
			r := rand.New(rand.NewPCG(seed, 1))
			var buffers [3]*cl.Buffer[uint32]
			var model [3][n]uint32
			for i := range buffers {
				buffers[i] = must(cl.NewBuffer[uint32](q, n))
				defer buffers[i].Close()
			}
			var steps []func()
			b := must(q.Record(func(rec *cl.Recorder) {
				for range 2 * seed {
					order, c, size := r.Perm(3), r.Uint32(), n>>(r.IntN(5)/4)
					out, in := buffers[order[0]].Slice(n-size, n), buffers[order[1]].Slice(0, size)
					to, from := model[order[0]][n-size:], model[order[1]][:size]
					var each func(i int) uint32
					switch r.IntN(7) {
					case 0:
						out.RecordFill(rec, c)
						each = func(int) uint32 { return c }
					case 1:
						in.RecordCopyTo(rec, out)
						each = func(i int) uint32 { return from[i] }
					case 2:
						program.Kernel("mirror").Record(rec, cl.Range(size), out, in)
						each = func(i int) uint32 { return to[i] + from[size-1-i] }
					default:
						program.Kernel("mix_in").Record(rec, cl.Range(size), out, in, c)
						each = func(i int) uint32 { return 3*from[i] + c }
					}
					steps = append(steps, func() {
						for i := range to {
							to[i] = each(i)
						}
					})
				}
			}))
			for round := range 3 {
				b.Launch()
				for _, step := range steps {
					step()
				}
				buffers[round].Slice(5, 6).Fill(77)
				model[round][5] = 77
			}
			check(t, b.Close())
			for i := range buffers {
				if !slices.Equal(must(buffers[i].Get(ctx)), model[i][:]) {
					t.Fatalf("seed %d: buffer %d is wrong", seed, i)
				}
			}
		}
	})
}

func TestCommandBufferLifetimes(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		program := must(q.Build(recordedSource))
		x, triples := must(cl.BufferOf(q, []uint32{1})), must(cl.NewBuffer[[3]int16](q, 5))
		record := func(r *cl.Recorder) {
			program.Kernel("mix_in").Record(r, cl.Range(1), x, x, 1)
			program.Kernel("mix_in").Record(r, cl.Range(0), x, x, 1)
			triples.RecordFill(r, [3]int16{1, 2, 3})
		}
		first, second := must(q.Record(record)), must(q.Record(record))
		check(t, program.Close())

		gate := q.NewUserEvent()
		pending := first.Launch(gate.Event)
		check(t, first.Close())
		gate.Complete()
		check(t, pending.Wait(ctx))
		fails(t, first.Launch().Wait(ctx), cl.ErrClosed, "command buffer")
		check(t, second.Launch().Wait(ctx))
		holds(t, x, 13)
		holds(t, triples, slices.Repeat([][3]int16{{1, 2, 3}}, 5)...)

		check(t, x.Close())
		fails(t, second.Launch().Wait(ctx), cl.ErrClosed, "buffer")
		check(t, second.Close())
	})
}

func TestWrongRecordings(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		program := must(q.Build(recordedSource))
		defer program.Close()
		k, x, closed := program.Kernel("mix_in"), must(cl.NewBuffer[uint32](q, 4)), must(cl.NewBuffer[uint32](q, 4))
		check(t, closed.Close())
		for _, c := range []struct {
			want   error
			record func(*cl.Recorder)
		}{
			{cl.ErrInvalidArgValue, func(r *cl.Recorder) { k.Record(r, cl.Range(4), x, x, 0.5) }},
			{cl.ErrInvalidKernelArgs, func(r *cl.Recorder) { k.Record(r, cl.Range(4), x) }},
			{cl.ErrInvalidKernelName, func(r *cl.Recorder) { program.Kernel("none").Record(r, cl.Range(4), x) }},
			{cl.ErrInvalidValue, func(r *cl.Recorder) { k.Record(r, cl.Range(4).After(q.Marker()), x, x, 1) }},
			{cl.ErrInvalidValue, func(r *cl.Recorder) { x.RecordCopyTo(r, x.Slice(0, 1)) }},
			{cl.ErrCopyOverlap, func(r *cl.Recorder) { x.Slice(0, 2).RecordCopyTo(r, x.Slice(1, 3)) }},
			{cl.ErrClosed, func(r *cl.Recorder) { closed.RecordFill(r, 1) }},
		} {
			fails(t, errorOf(q.Record(func(r *cl.Recorder) {
				x.RecordFill(r, 1)
				c.record(r)
			})), c.want, "recorded command 2")
		}
		b, err := q.Record(func(r *cl.Recorder) { k.Record(r, cl.Range(4).Group(1<<20), x, x, 1) })
		if err == nil { // an installed driver sees it only now
			err = b.Launch().Wait(ctx)
			x.Get(ctx) //nolint:errcheck // the failure has reached it
		}
		if err == nil {
			t.Error("a work-group cannot be so large")
		}
		holds(t, x, 0, 0, 0, 0)
	})
}

func TestCommandBufferFailures(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		if !isBuiltin(q) {
			t.Skip("it needs checks, and stops a kernel")
		}
		program := must(q.Build(recordedSource))
		defer program.Close()
		at, scratch, out := must(cl.BufferOf(q, []uint32{9})), must(cl.NewBuffer[uint32](q, 2)), must(cl.NewBuffer[uint32](q, 2))
		b := must(q.Record(func(r *cl.Recorder) {
			scratch.RecordFill(r, 5)
			program.Kernel("poke").Record(r, cl.Range(1), scratch, at)
			scratch.RecordCopyTo(r, out)
		}))
		fails(t, b.Launch().Wait(ctx), cl.ErrFault, "offset 36")
		fails(t, errorOf(out.Get(ctx)), cl.ErrFault, "half-written")
		at.Fill(1)
		b.Launch() // it overwrites all that it spoiled, before it reads any
		holds(t, out, 5, 1)

		flag := must(cl.NewBuffer[uint32](q, 1))
		endless := must(q.Record(func(r *cl.Recorder) { program.Kernel("spin").Record(r, cl.Range(1), flag) }))
		soon, cancel := context.WithTimeout(ctx, 20*time.Millisecond)
		defer cancel()
		fails(t, endless.Launch().Wait(soon), context.DeadlineExceeded)
		check(t, q.Marker().Wait(ctx))
	})
}

func TestCommandBufferReachesLaterSharedMemory(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		if !isBuiltin(q) {
			t.Skip("an installed driver is not told of the allocations")
		}
		program := must(q.Build(recordedSource))
		defer program.Close()
		link := must(cl.NewSVM[uint64](q, 1))
		b := must(q.Record(func(r *cl.Recorder) { program.Kernel("follow").Record(r, cl.Range(1), link) }))
		target, other := must(cl.NewSVM[uint32](q, 1)), must(q.Context().NewQueue(q.Device()))
		defer other.Close()
		link.Fill(target.Address(0))
		gate := q.NewUserEvent()
		b.Launch(gate.Event)
		time.AfterFunc(5*time.Millisecond, gate.Complete)
		holds(t, target.On(other), 1)
	})
}
