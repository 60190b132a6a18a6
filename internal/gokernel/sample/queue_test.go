package sample

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/clove-cl/clove/cl"
	"github.com/clove-cl/clove/internal/gokernel/sample/shapes"
	"github.com/clove-cl/clove/kernel"
)

func onEachDevice(t *testing.T, test func(*testing.T, *cl.Queue)) {
	devices := []*cl.Device{must(cl.FindDevice("builtin"))}
	if !testing.Short() {
		devices = cl.Devices()
	}
	for _, d := range devices {
		t.Run(d.Platform().String(), func(t *testing.T) {
			q := must(d.Open())
			defer q.Close()
			test(t, q)
		})
	}
}

func TestQueueKeepsDataOnTheDevice(t *testing.T) {
	onEachDevice(t, func(t *testing.T, q *cl.Queue) {
		const n = 3 * block
		x, y := must(cl.BufferOf(q, ramp[int32](n))), must(cl.NewBuffer[int32](q, n))
		sums, grand := must(cl.NewBuffer[int32](q, 3)), must(cl.NewBuffer[int32](q, 1))
		enqueueAdd(q, n-1, x, x, y)
		enqueueAdd(q, n, x, y, y)
		enqueueAdd(q, 0, nil, nil, nil)
		enqueueBlockSums(q, 3, y, sums, grand)
		same(t, must(grand.Get(ctx))[0], int32(3*(n-1)*n/2-2*(n-1)))

		enqueueTranspose(q, 2, 2, 2*side, x, y)
		same(t, must(y.Get(ctx))[:3], []int32{0, 2 * side, 4 * side})

		out := must(cl.NewBuffer[float32](q, 1))
		box := shapes.NewBox(2, 3, 4)
		enqueueMasses(q, 1, must(cl.BufferOf(q, []shapes.Box{box})), out)
		same(t, must(out.Get(ctx))[0], box.Mass())
		check(t, q.Finish(ctx))
	})
}

func TestQueueRunsAGroupsOwnCodeOnce(t *testing.T) {
	const groups = 20
	x, got, want := ramp[int32](100), make([]int32, groups), make([]int32, groups)
	for g := range groups {
		groupLevel(g, x, want)
	}
	check(t, runGroupLevel(ctx, groups, x, got))
	same(t, got, want)
	onEachDevice(t, func(t *testing.T, q *cl.Queue) {
		out := must(cl.NewBuffer[int32](q, groups))
		enqueueGroupLevel(q, groups, must(cl.BufferOf(q, x)), out)
		same(t, must(out.Get(ctx)), want)
	})
}

func TestQueueReducesInTheSameOrder(t *testing.T) {
	onEachDevice(t, func(t *testing.T, q *cl.Queue) {
		result := must(cl.BufferOf(q, []float32{9}))
		for _, n := range sizes {
			x := noise(n)
			enqueueTotal(q, n, must(cl.BufferOf(q, x)), result)
			same(t, must(result.Get(ctx))[0], sumInOrder(x))
		}
		enqueueTotal(q, 10, must(cl.BufferOf(q, noise(5))), result)
		_, err := result.Get(ctx)
		says(t, err, "i = 5: index out of range")
		says(t, enqueueTotal(q, 1, nil, nil).Wait(ctx), "the result needs a buffer")
	})
}

func TestQueueFailuresFollowTheData(t *testing.T) {
	onEachDevice(t, func(t *testing.T, q *cl.Queue) {
		const n = 4096
		x, y, z := must(cl.BufferOf(q, ramp[int32](n))), must(cl.NewBuffer[int32](q, n)), must(cl.NewBuffer[int32](q, n))
		enqueueAdd(q, n, x, x.Slice(0, 1000), y)
		enqueueAdd(q, n, y, y, z)
		_, err := z.Get(ctx)
		says(t, err, lineOf("func add")+"kernel add, i = 1000: index out of range [1000] with length 1000")
		same(t, errors.Is(err, cl.ErrFault), true)
		same(t, must(x.Get(ctx))[7], int32(7))

		sums, grand := must(cl.NewBuffer[int32](q, 9)), must(cl.NewBuffer[int32](q, 1))
		says(t, enqueueBlockSums(q, 9, x.Slice(0, 2000), sums, grand).Wait(ctx), "g = 3: index out of range [2000]")
		says(t, enqueueBlockSums(q, 1, x, sums, nil).Wait(ctx), "grand needs a pointer that is not nil, or a buffer")

		enqueueAdd(q, n/2, x, x, x.Slice(1024, n))
		_, err = x.Get(ctx)
		says(t, err, "and sum overlap")
	})
}

func TestQueueNamesAWrongBufferAsGoDoes(t *testing.T) {
	onEachDevice(t, func(t *testing.T, q *cl.Queue) {
		x, closed := must(cl.BufferOf(q, ramp[int32](4))), must(cl.NewBuffer[int32](q, 4))
		check(t, closed.Close())
		says(t, enqueueAdd(q, 4, x, x, closed).Wait(ctx), "kernel add: argument 4 (sum): the buffer is closed")
		says(t, enqueueAdd(q, 0, x.Slice(2, 9), x, must(cl.NewBuffer[int32](q, 4))).Wait(ctx), "kernel add: argument 2 (")

		v, result := must(cl.BufferOf(q, []float32{1, 2})), must(cl.NewBuffer[float32](q, 1))
		check(t, result.Close())
		says(t, enqueueTotal(q, 2, v, result).Wait(ctx), "kernel total: the result: the buffer is closed")
	})
}

func TestQueueCloseWaitsForKernels(t *testing.T) {
	onEachDevice(t, func(t *testing.T, q *cl.Queue) {
		from, x := must(cl.BufferOf(q, ramp[int](1000))), must(cl.BufferOf(q, ramp[int32](1000)))
		e := enqueueGather(q, 1000, from, x, must(cl.NewBuffer[int32](q, 1000)))
		check(t, q.Close())
		check(t, e.Wait(ctx))
	})
}

func TestQueuePanicLeavesItsOutputTorn(t *testing.T) {
	onEachDevice(t, func(t *testing.T, q *cl.Queue) {
		x, y := must(cl.BufferOf(q, ramp[int32](4))), must(cl.NewBuffer[int32](q, 4))
		before := cl.ReadStats().Failures
		err := enqueueGather(q, 4, must(cl.BufferOf(q, []int{0, 1, 9, 2})), x, y).Wait(ctx)
		_, isPanic := errors.AsType[*kernel.PanicError](err)
		same(t, isPanic, true)
		same(t, cl.ReadStats().Failures > before, q.Device() == must(cl.FindDevice("builtin")))
		for range 2 {
			_, err = y.Get(ctx)
			says(t, err, "half-written")
		}
		enqueueAdd(q, 4, x, x, y) // which overwrites it
		enqueueGather(q, 4, must(cl.BufferOf(q, []int{0, 1, 3, 2})), x, y)
		same(t, must(y.Get(ctx)), []int32{0, 3, 7, 8})
	})
}

func TestQueueTakesASecondTry(t *testing.T) {
	onEachDevice(t, func(t *testing.T, q *cl.Queue) {
		from, x, y := must(cl.BufferOf(q, []int{1, 0})), must(cl.BufferOf(q, []int32{5, 6})), must(cl.NewBuffer[int32](q, 2))
		says(t, enqueueGather(q, 2, from, x, x).Wait(ctx), "x and y overlap")
		enqueueGather(q, 2, from, x, y)
		same(t, must(y.Get(ctx)), []int32{6, 5})

		v, result := must(cl.BufferOf(q, []float32{1, 2})), must(cl.NewBuffer[float32](q, 1))
		says(t, enqueueTotal(q, 3, v, result).Wait(ctx), "index out of range")
		enqueueTotal(q, 2, v, result)
		same(t, must(result.Get(ctx)), []float32{3})
	})
}

func TestQueueStopsAKernelThatHasChecks(t *testing.T) {
	for name, stop := range map[string]func(context.Context, *cl.Queue, *cl.Buffer[int]) error{
		"Get": func(brief context.Context, _ *cl.Queue, ends *cl.Buffer[int]) error {
			_, err := ends.Get(brief)
			return err
		},
		"Finish": func(brief context.Context, q *cl.Queue, _ *cl.Buffer[int]) error { return q.Finish(brief) },
		"Close":  func(_ context.Context, q *cl.Queue, _ *cl.Buffer[int]) error { return q.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			q := must(must(cl.FindDevice("builtin")).Open())
			defer q.Close()
			ends := must(cl.NewBuffer[int](q, 2))
			endless := enqueueWanders(q, 2, must(cl.BufferOf(q, []int{1, 0})), ends)
			brief, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
			defer cancel()
			same(t, stop(brief, q, ends) != nil, true)
			says(t, endless.Err(), "canceled")
		})
	}
}

func TestQueuesOfAContextShareTheirCode(t *testing.T) {
	home := must(must(cl.FindDevice("builtin")).Open())
	defer home.Close()
	request := func() int64 {
		q := must(home.Context().NewQueue(home.Device()))
		defer q.Close()
		x, y := must(cl.BufferOf(q, []int32{5, 6})), must(cl.NewBuffer[int32](q, 2))
		enqueueAdd(q, 2, x, x, y)
		same(t, must(y.Get(ctx)), []int32{10, 12})
		return cl.ReadStats().Compiles
	}
	same(t, request(), request())
}
