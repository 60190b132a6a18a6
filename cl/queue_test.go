package cl_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/clove-cl/clove/cl"
)

func TestQueueAndEventInfo(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		info := must(q.Info())
		if info.Context != q.Context() || info.Device != q.Device() || info.ReferenceCount < 1 || info.Properties.String() != "Profiling" {
			t.Errorf("queue: %+v", info)
		}
		if c := must(q.Context().Info()); len(c.Devices) != 1 || c.Devices[0] != q.Device() || c.Platform != q.Device().Platform() || c.ReferenceCount < 1 {
			t.Errorf("context: %+v", c)
		}
		e := kernel(q, "iota").Launch(cl.Range(1<<16), must(cl.NewBuffer[int32](q, 1<<16)), 0)
		check(t, e.Wait(ctx))
		if i := must(e.Info()); i.Queue != q || i.Command.String() != "CommandKernel" || i.Status != cl.Complete || i.ReferenceCount < 1 {
			t.Errorf("event: %+v", i)
		}
		if p := must(e.Profile()); p.Queued > p.Submitted || p.Submitted > p.Started || p.Started >= p.Ended || e.Duration() != p.Ended-p.Started {
			t.Errorf("profile: %+v", p)
		}

		plain := must(q.Context().NewQueue(q.Device()))
		e = plain.Marker()
		check(t, e.Wait(ctx))
		fails(t, errorOf(e.Profile()), cl.ErrProfilingInfoNotAvailable, "Profiling")
		check(t, plain.Close())
	})
}

func TestUserEventsAndCallbacks(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		b := must(cl.BufferOf(q, []int32{0}))
		gate := q.NewUserEvent()
		e := kernel(q, "iota").Launch(cl.Range(1).After(nil, gate.Event), b, 5)
		seen := make(chan int32)
		e.Notify(cl.Complete, func(err error) { seen <- must(b.Get(ctx, e))[0] + int32(cl.Code(err)) }) // a callback may block
		select {
		case <-e.Done():
			t.Fatal("the kernel did not wait")
		case <-time.After(10 * time.Millisecond):
		}
		if status := must(e.Info()).Status; e.Err() != nil || status <= cl.Running {
			t.Errorf("status %v, error %v", status, e.Err())
		}
		gate.Complete()
		gate.Fail(errors.New("too late"))
		<-e.Done()
		check(t, e.Err())
		equal(t, <-seen, 5)
		e.Notify(cl.Running, func(error) { seen <- 1 })
		equal(t, <-seen, 1)
	})
}

func TestLongChainOfUserEvents(t *testing.T) {
	q := openBuiltin(t)
	cause, gates := errors.New("no"), make([]cl.UserEvent, 5000)
	var last *cl.Event
	for i := range gates {
		gates[i] = q.NewUserEvent()
		last = q.Marker(last, gates[i].Event)
	}
	for _, gate := range gates[1:] {
		gate.Complete()
	}
	gates[0].Fail(cause)
	fails(t, last.Wait(ctx), cause)
	check(t, q.Marker().Wait(ctx))
}

func TestManyWaiters(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		gate := q.NewUserEvent()
		e := must(cl.NewBuffer[int32](q, 1)).Fill(1, gate.Event)
		var waiters sync.WaitGroup
		for range 200 {
			waiters.Go(func() { equal(t, e.Wait(t.Context()), nil) })
		}
		time.Sleep(10 * time.Millisecond)
		gate.Complete()
		waiters.Wait()
	})
}

func TestFailedUserEvent(t *testing.T) {
	cause := errors.New("the disk is on fire")
	eachDevice(t, func(t *testing.T, outer *cl.Queue) {
		q := must(outer.Device().Open())
		b := must(cl.BufferOf(q, []int32{0}))
		gate := q.NewUserEvent()
		last := b.Fill(2, b.Fill(1, gate.Event))
		next := b.Fill(3)
		done := last.Done()
		gate.Fail(cause)
		<-done
		fails(t, last.Wait(ctx), cause)
		fails(t, next.Wait(ctx), cause)
		fails(t, b.Fill(3, gate.Event).Wait(ctx), cause)
		equal(t, must(last.Info()).Status, cl.Failed)
		check(t, q.Close())
	})
}

func TestDroppedFailureIsNotLost(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		b := must(cl.BufferOf(q, []int32{0}))
		kernel(q, "iota").Launch(cl.Range(1), b, "wrong")
		b.Fill(1)
		fails(t, errorOf(b.Get(ctx)), cl.ErrInvalidValue, "kernel iota")
		holds(t, b, 0) // once it is reported, the queue goes on

		kernel(q, "iota").Enqueue(cl.Range(1), b, 4)
		holds(t, b, 4)
		kernel(q, "iota").Enqueue(cl.Range(1), b)
		fails(t, errorOf(b.Get(ctx)), cl.ErrInvalidKernelArgs)

		b.Write(nil)
		fails(t, q.Finish(ctx), cl.ErrInvalidValue, "WriteBuffer")
		check(t, q.Finish(ctx))

		other := must(q.Context().NewQueue(q.Device()))
		b.On(other).Write(nil)
		fails(t, other.Close(), cl.ErrInvalidValue, "WriteBuffer")
	})
}

func TestOutOfOrderQueue(t *testing.T) {
	eachDevice(t, func(t *testing.T, inOrder *cl.Queue) {
		if inOrder.Device().Info().QueueProperties&cl.OutOfOrder == 0 {
			t.Skip("the device has no such queues")
		}
		q := must(inOrder.Context().NewQueue(inOrder.Device(), cl.OutOfOrder))
		a, b := must(cl.NewBuffer[float32](q, 1)), must(cl.NewBuffer[float32](q, 1))
		gate := q.NewUserEvent()
		scaled := kernel(q, "scale").Launch(cl.Range(1).After(a.Fill(3, gate.Event)), a, 2.0)
		if isBuiltin(q) { // others may run in order all the same
			check(t, b.Fill(1).Wait(ctx))
		}
		q.Barrier(scaled)
		copied := a.CopyTo(b)
		failed := a.Write(nil)
		gate.Complete()
		equal(t, must(b.On(inOrder).Get(ctx, q.Marker(copied))), []float32{6})
		fails(t, b.Fill(0, failed).Wait(ctx), cl.ErrInvalidValue, "WriteBuffer")
		check(t, q.Close())
	})
}

func TestEventsCrossDevices(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		other := openBuiltin(t)
		from, there, back := must(cl.BufferOf(q, []int32{4})), must(cl.NewBuffer[int32](other, 1)), must(cl.NewBuffer[int32](q, 1))
		gate, carried := q.NewUserEvent(), make([]int32, 1)
		filled := there.Fill(5, from.Read(carried, gate.Event))
		last := back.Fill(9, filled)
		equal(t, must(filled.Info()).Status > cl.Running, true)
		gate.Complete()
		check(t, last.Wait(ctx))
		equal(t, must(filled.Info()).Status, cl.Complete)
		equal(t, carried, []int32{4})
	})
}

func TestCancelledWaitReturns(t *testing.T) {
	eachDevice(t, func(t *testing.T, outer *cl.Queue) {
		q := must(outer.Device().Open())
		gate := q.NewUserEvent()
		e := q.Marker(gate.Event)
		brief, cancel := context.WithTimeout(ctx, 10*time.Millisecond)
		defer cancel()
		fails(t, e.Wait(brief), context.DeadlineExceeded)
		gate.Complete()
		<-e.Done()
		check(t, q.Close())
	})
}

func TestUseAfterClose(t *testing.T) {
	eachDevice(t, func(t *testing.T, outer *cl.Queue) {
		q := must(outer.Device().Open())
		b, kept := must(cl.NewBuffer[int32](q, 1)), must(cl.NewBuffer[int32](q, 1))
		prog := must(q.Build(kernelSource))
		k := prog.Kernel("iota")
		last := k.Launch(cl.Range(1), b, 3)
		b.CopyTo(kept)
		check(t, errors.Join(b.Close(), b.Close()))
		fails(t, b.Slice(0, 1).Fill(0).Wait(ctx), cl.ErrClosed, "the buffer is closed")
		fails(t, k.Launch(cl.Range(1), b, 0).Wait(ctx), cl.ErrClosed, "argument 1 (out)")
		check(t, errors.Join(prog.Close(), prog.Close()))
		fails(t, k.Launch(cl.Range(1), kept, 0).Wait(ctx), cl.ErrClosed, "the program is closed")
		holds(t, kept, 3)
		check(t, last.Wait(ctx))

		check(t, errors.Join(q.Close(), q.Close(), q.Context().Close(), kept.Close()))
		check(t, last.Wait(ctx))
		for _, err := range []error{
			q.Finish(ctx), q.Flush(), errorOf(q.Info()), errorOf(q.Context().Info()), errorOf(kept.Info()), errorOf(last.Profile()),
			errorOf(kept.Get(ctx)), kept.Map(ctx, cl.MapRead, nil), errorOf(q.Build("")), errorOf(cl.NewBuffer[int32](q, 1)),
			errorOf(q.Context().NewQueue(q.Device())), q.NewUserEvent().Wait(ctx), errorOf(prog.Binary()), errorOf(k.Info()),
		} {
			fails(t, err, cl.ErrClosed)
		}
	})
}

func TestCloseFreesWhatIsOwned(t *testing.T) {
	eachDevice(t, func(t *testing.T, outer *cl.Queue) {
		c := must(cl.NewContext(outer.Device()))
		before := must(c.Info()).ReferenceCount
		q := must(c.NewQueue(outer.Device()))
		b := must(cl.NewBuffer[int32](q, 1))
		must(q.Build(kernelSource)).Kernel("iota").Launch(cl.Range(1), b, 0)
		open := q.NewUserEvent()
		check(t, q.Close())
		fails(t, open.Wait(ctx), cl.ErrClosed)
		fails(t, errorOf(b.Info()), cl.ErrClosed)
		// A driver's own threads may let go a little later.
		eventually(func() bool { return must(c.Info()).ReferenceCount == before })
		check(t, c.Close())
	})
}

func TestCloseDuringUse(t *testing.T) {
	eachDevice(t, func(t *testing.T, outer *cl.Queue) {
		for range 20 {
			q := must(outer.Context().NewQueue(outer.Device()))
			var users sync.WaitGroup
			for range 4 {
				users.Go(func() {
					var err error
					for err == nil {
						var b *cl.Buffer[int32]
						if b, err = cl.BufferOf(q, []int32{1}); err == nil {
							_, err = b.Get(ctx)
						}
					}
					fails(t, err, cl.ErrClosed)
				})
			}
			time.Sleep(time.Millisecond)
			if err := q.Close(); err != nil {
				fails(t, err, cl.ErrClosed)
			}
			users.Wait()
		}
	})
}

func TestSubDevices(t *testing.T) {
	eachDevice(t, func(t *testing.T, outer *cl.Queue) {
		if outer.Device().Info().MaxSubDevices < 2 {
			t.Skip("the device cannot be split")
		}
		parts, err := outer.Device().Partition(1, 1)
		supported(t, err)
		if info := parts[1].Info(); len(parts) != 2 || info.Parent != outer.Device() || info.ComputeUnits != 1 {
			t.Errorf("%d parts, of which one has parent %v and %d units", len(parts), info.Parent, info.ComputeUnits)
		}
		c := must(cl.NewContext(parts...))
		first, second := must(c.NewQueue(parts[0])), must(c.NewQueue(parts[1]))
		b := must(cl.BufferOf(first, []float32{1, 2}))
		k := must(first.Build(kernelSource)).Kernel("scale")
		e := k.On(second).Launch(cl.Range(2).After(k.Launch(cl.Range(2), b, 2.0)), b, 5.0)
		equal(t, must(b.Get(ctx, e)), []float32{10, 20})
		fails(t, errorOf(c.NewQueue(outer.Device())), cl.ErrInvalidDevice)
		check(t, c.Close())
	})
}
