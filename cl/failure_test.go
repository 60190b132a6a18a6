package cl_test

import (
	"context"
	"errors"
	"image"
	"slices"
	"testing"

	"github.com/clove-cl/clove/cl"
)

func ints(q *cl.Queue, values ...int32) *cl.Buffer[int32] { return must(cl.BufferOf(q, values)) }

func TestFailureFollowsTheData(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		add, one := kernel(q, "add"), cl.Range(1)
		input, mine, derived, theirs := ints(q, 1), ints(q, 2), ints(q, 3), ints(q, 4)
		wrong := add.Launch(one, input, mine, "wrong")
		add.Launch(one, mine, derived, 10)
		add.Launch(one, input, theirs, 10)
		holds(t, theirs, 11)
		check(t, q.Marker().Wait(ctx))
		fails(t, q.Finish(ctx), cl.ErrInvalidValue, "kernel add")
		check(t, q.Finish(ctx))

		// Somebody else's Finish has not told the owner.
		other := must(q.Context().NewQueue(q.Device()))
		defer other.Close()
		fails(t, errorOf(cl.Cast[uint8](mine).On(other).Slice(0, 4).Get(ctx)), cl.ErrInvalidValue, "kernel add")
		fails(t, errorOf(derived.Get(ctx)), cl.ErrInvalidValue, "kernel add")
		fails(t, q.Marker(wrong).Wait(ctx), cl.ErrInvalidValue, "kernel add")
		holds(t, mine, 2)
		holds(t, derived, 3)

		// A launch that is refused, and says so, may be tried again.
		fails(t, kernel(q, "scale").Launch(cl.Range(1).Group(3), cl.Cast[float32](mine), 1.0).Wait(ctx), cl.ErrInvalidWorkGroupSize)
		add.Launch(one, mine, mine, 5)
		holds(t, mine, 7)

		// With an argument missing, the buffers still tell which is the output.
		add.Enqueue(one, input, mine)
		holds(t, input, 1)
		fails(t, mine.Map(ctx, cl.MapRead, func([]int32) { t.Error("it was mapped") }), cl.ErrInvalidKernelArgs)
	})
}

func TestFailureKeepsToItsBytes(t *testing.T) {
	cause := errors.New("no")
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		failed := q.NewUserEvent()
		failed.Fail(cause)
		b, column := ints(q, 1, 2, 3, 4, 5, 6), make([]int32, 2)
		b.Region(3, 2).Cols(1, 2).Write(cl.ViewOf(column, 1, 2), failed.Event)
		holds(t, b.Slice(2, 4), 3, 4)
		check(t, b.Region(3, 2).Cols(2, 3).Read(cl.ViewOf(column, 1, 2)).Wait(ctx))
		fails(t, errorOf(b.Slice(0, 2).Get(ctx)), cause)
		fails(t, errorOf(b.Slice(4, 6).Get(ctx)), cause)
		holds(t, b, 1, 2, 3, 4, 5, 6)

		line, err := cl.NewImage(q, cl.ImageSpec{Type: cl.Image1DBuffer, Width: 6, Buffer: b})
		supported(t, err)
		line.Crop(image.Rect(1, 0, 2, 1)).Fill(cl.Float4{}, failed.Event)
		holds(t, b.Slice(0, 1), 1)
		fails(t, errorOf(b.Get(ctx)), cause)

		picture := must(cl.NewImage(q, cl.ImageSpec{Width: 3, Height: 2}))
		b.Fill(0, failed.Event)
		picture.CopyFrom(b)
		into := cl.Pixels[cl.Uchar4](image.NewRGBA(image.Rect(0, 0, 3, 2)))
		fails(t, picture.Read(into).Wait(ctx), cause)
		check(t, picture.Read(into).Wait(ctx))
	})
}

func TestFailureFollowsSharedPointers(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		pointer, err := cl.NewSVM[uint64](q, 1)
		supported(t, err)
		target, out := must(cl.NewSVM[int32](q, 1)), ints(q, 5)
		follow := must(q.Build(`kernel void follow(global ulong *p, global int *out) { *out = *(global int *)*p; }`, language(q))).Kernel("follow")
		pointer.Fill(target.Address(0))
		target.Write(nil)
		follow.Launch(cl.Range(1), pointer, out)
		fails(t, errorOf(out.Get(ctx)), cl.ErrInvalidValue, "WriteBuffer")
		target.Fill(9)
		follow.Launch(cl.Range(1), pointer, out)
		holds(t, out, 9)
	})
}

func TestConstMayBeCastAway(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		for _, prefix := range []string{"", "#ifdef __SOME_VENDOR__\n#endif\n"} {
			k := must(q.Build(prefix + `kernel void k(global const int *in, global const int *out, int x) { *(global int *)out = *in; }`)).Kernel("k")
			in, out := ints(q, 1), ints(q, 2)
			k.Launch(cl.Range(1), in, out, "wrong")
			holds(t, in, 1)
			fails(t, errorOf(out.Get(ctx)), cl.ErrInvalidValue)
		}
	})
}

func TestHalfWrittenIsAnErrorUntilOverwritten(t *testing.T) {
	q := openBuiltin(t)
	in, b := ints(q, sequence[int32](4)...), ints(q, 0, 0, 0, 0)
	for _, overwrite := range []func(){
		func() { b.Write([]int32{0, 1, 2, 3}) },
		func() { in.CopyTo(b) },
		func() { kernel(q, "iota").Launch(cl.Range(4), b, 0) },
		func() { b.Slice(3, 4).Fill(3); kernel(q, "add").Launch(cl.Range(3), in, b, 0) },
		func() { check(t, b.Map(ctx, cl.MapOverwrite, func(data []int32) { copy(data, sequence[int32](4)) })) },
	} {
		err := kernel(q, "crash").Launch(cl.Range(4), in, b, nil).Wait(ctx)
		if !errors.Is(err, cl.ErrFault) || errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a fault gave %v", err)
		}
		check(t, kernel(q, "iota").Launch(cl.Range(2), b, 0).Wait(ctx))
		holds(t, b.Slice(0, 2), 0, 1)
		for range 2 {
			fails(t, errorOf(b.Get(ctx)), cl.ErrFault, "half-written")
			fails(t, kernel(q, "add").Launch(cl.Range(4), b, b, 0).Wait(ctx), cl.ErrFault, "half-written")
		}
		overwrite()
		holds(t, b, 0, 1, 2, 3)
	}
}

// running returns once a command has begun.
func running(e *cl.Event) *cl.Event {
	began := make(chan struct{})
	e.Notify(cl.Running, func(error) { close(began) })
	<-began
	return e
}

var cancelled = func() context.Context {
	c, cancel := context.WithCancel(ctx)
	cancel()
	return c
}()

func TestCancelStopsOnlyWhatIsItsOwn(t *testing.T) {
	q := openBuiltin(t)
	add, one := kernel(q, "add"), cl.Range(1)
	input, between, mine, theirs := ints(q, 1), ints(q, 0), ints(q, 0), ints(q, 0)
	endless := running(kernel(q, "linger").Launch(one, input, between))
	add.Launch(one, input, theirs, 10)
	add.Launch(one, between, mine, 10)
	err := errorOf(mine.Get(cancelled))
	if !errors.Is(err, context.Canceled) || errors.Is(err, cl.ErrFault) || errors.Is(err, cl.ErrOutOfResources) {
		t.Errorf("a cancelled wait gave %v", err)
	}
	holds(t, theirs, 11)
	fails(t, endless.Wait(ctx), context.Canceled)
	fails(t, errorOf(between.Get(ctx)), context.Canceled, "half-written")
	check(t, q.Finish(ctx))

	// Now the kernel is a stranger's, and then one whose result a stranger needs too.
	stay := []int32{1}
	shared := running(kernel(q, "linger").Launch(one, must(cl.BufferOver(q, stay)), between))
	fails(t, errorOf(input.Get(cancelled)), context.Canceled)
	add.Launch(one, between, theirs, 20)
	add.Launch(one, between, mine, 20)
	fails(t, errorOf(mine.Get(cancelled)), context.Canceled)
	fails(t, shared.Wait(cancelled), context.Canceled)
	stay[0] = 0
	holds(t, theirs, 21)
	check(t, shared.Wait(ctx))
}

func TestCancelLeavesAGateBehind(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		mine, theirs, gate := ints(q, 1), ints(q, 2), q.NewUserEvent()
		mine.Fill(3, gate.Event)
		theirs.Fill(4)
		fails(t, errorOf(mine.Get(cancelled)), context.Canceled)
		holds(t, theirs, 4)
		gate.Complete()
		fails(t, errorOf(mine.Get(ctx)), context.Canceled)
		holds(t, mine, 1)
	})
}

func TestCloseDoesNotWaitForAnAbandonedKernel(t *testing.T) {
	eachDevice(t, func(t *testing.T, outer *cl.Queue) {
		if !outer.Device().Info().UnifiedMemory {
			t.Skip("the kernel could not be told to end")
		}
		q, stay := must(outer.Context().NewQueue(outer.Device())), []int32{1}
		flag, out := must(cl.BufferOver(outer, stay)), ints(q, 0)
		endless := running(kernel(q, "linger").Launch(cl.Range(1), flag, out))
		out.CopyTo(ints(q, 0))
		fails(t, endless.Wait(cancelled), context.Canceled)
		check(t, q.Close())
		stay[0] = 0
		check(t, flag.Close())
	})
}

func TestOrderAcrossQueues(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		other := must(q.Context().NewQueue(q.Device()))
		defer other.Close()
		input, b, copied, gate := ints(q, 1), ints(q, 0), ints(q, 0), q.NewUserEvent()
		kernel(q, "add").Launch(cl.Range(1).After(gate.Event), input, b, 4)
		holds(t, input.On(other), 1) // two readers need no order
		b.On(other).CopyTo(copied)
		input.On(other).Fill(100)
		b.Fill(200)
		gate.Complete()
		holds(t, copied, 5)
		holds(t, b.On(other), 200)
	})
}

func TestEventsOutliveTheirQueue(t *testing.T) {
	eachDevice(t, func(t *testing.T, outer *cl.Queue) {
		q := must(outer.Device().Open())
		b := ints(q, 0)
		finished := b.Fill(1)
		check(t, q.Finish(ctx))
		closed, gated := b.Fill(2), b.Fill(3, q.NewUserEvent().Event)
		fails(t, q.Close(), cl.ErrClosed, "open user event")
		for _, e := range []*cl.Event{finished, closed} {
			<-e.Done()
			check(t, errors.Join(e.Err(), e.Wait(cancelled), outer.Marker(e).Wait(ctx)))
			equal(t, must(e.Info()).Status, cl.Complete)
		}
		fails(t, gated.Err(), cl.ErrClosed)
	})
}

func TestFinishReportsAFailedGate(t *testing.T) {
	cause := errors.New("no")
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		gate, theirs := q.NewUserEvent(), ints(q, 0)
		kernel(q, "iota").Enqueue(cl.Range(1).After(gate.Event), ints(q, 0), 1)
		kernel(q, "iota").Enqueue(cl.Range(1), theirs, 2)
		gate.Fail(cause)
		fails(t, q.Finish(ctx), cause)
		equal(t, slices.Equal(must(theirs.Get(ctx)), []int32{2}), true)
	})
}
