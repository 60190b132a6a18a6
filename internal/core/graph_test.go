package core

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/clove-cl/clove/internal/driver"
)

const outOfOrder = driver.QueueOutOfOrderExecModeEnable

var errBroken = errors.New("broken")

func broken() error { return errBroken }

func TestCommandsRunWhenNobodyWaits(t *testing.T) {
	c, q := open(t, 0)
	ran := make(chan struct{})
	do(q, after(), nothing)
	do(q, after(), func() error { close(ran); return nil })
	<-ran
	for armed := true; armed; time.Sleep(tick) { // the timer must stop by itself
		c.graph.mu.Lock()
		armed = c.graph.armed
		c.graph.mu.Unlock()
	}
}

func TestWaiterRunsNothingElse(t *testing.T) {
	_, q := open(t, outOfOrder)
	gate := make(chan struct{})
	defer close(gate)
	do(q, after(), func() error { <-gate; return nil })
	ok(t, do(q, after(), nothing).Wait(t.Context()))
}

// The model: a command starts only after its wait list, and what its queue's order implies.
func TestOrderAgainstModel(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		c := newContext()
		queues := []*Queue{must(c.CreateQueue(c.devices[0], 0)).(*Queue), must(c.CreateQueue(c.devices[0], outOfOrder)).(*Queue)}
		var events []driver.Event
		var gates []driver.UserEvent
		var earlier, barriers [2][]driver.Event
		var early atomic.Bool
		for range rapid.IntRange(1, 40).Draw(r, "commands") {
			var list []driver.Event
			if len(events) > 0 {
				for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(events)-1), 0, 3).Draw(r, "list") {
					list = append(list, events[i])
				}
			}
			i := rapid.IntRange(0, 1).Draw(r, "queue")
			needs := slices.Concat(list, barriers[i])
			kind := rapid.SampledFrom([]string{"task", "task", "marker", "barrier", "gate"}).Draw(r, "kind")
			if i == 0 || kind != "task" && len(list) == 0 {
				needs = append(needs, earlier[i]...)
			}
			verify := func() error {
				c.graph.mu.Lock()
				defer c.graph.mu.Unlock()
				if slices.ContainsFunc(needs, func(e driver.Event) bool { return !e.(*Event).ended() }) {
					early.Store(true)
				}
				return nil
			}
			var e driver.Event
			switch kind {
			case "gate":
				gates = append(gates, must(c.CreateUserEvent()))
				events = append(events, gates[len(gates)-1])
				continue
			case "task":
				e = do(queues[i], after(list...), verify)
			case "marker":
				e = must(queues[i].Marker(after(list...)))
			case "barrier":
				e = must(queues[i].Barrier(after(list...)))
				barriers[i] = append(barriers[i], e)
			}
			ok(t, e.OnStatus(driver.Complete, func(error) { _ = verify() }))
			events, earlier[i] = append(events, e), append(earlier[i], e)
		}
		for len(gates) > 0 {
			i := rapid.IntRange(0, len(gates)-1).Draw(r, "gate")
			ok(t, gates[i].SetStatus(driver.Complete))
			gates = slices.Delete(gates, i, i+1)
		}
		for i, q := range queues {
			ok(t, q.Finish(t.Context()))
			if slices.ContainsFunc(earlier[i], func(e driver.Event) bool { return e.(*Event).poll() != driver.Complete }) {
				r.Fatal("a command outlived Finish")
			}
		}
		if early.Load() {
			r.Fatal("a command came too early")
		}
	})
}

func TestFailurePassesOnUntilItIsKnown(t *testing.T) {
	c, q := open(t, 0)
	other := must(c.CreateQueue(c.devices[0], outOfOrder)).(*Queue)
	ended := make(chan struct{})
	first := do(q, after(), broken)
	ok(t, first.OnStatus(driver.Complete, func(error) { close(ended) }))
	<-ended

	never := func() error { t.Error("a command ran after a failure"); return nil }
	next, dependent := do(q, after(), never), do(other, after(first), never)
	ok(t, do(other, after(), nothing).Wait(t.Context()))
	for _, e := range []driver.Event{dependent, next} {
		err := e.Wait(t.Context())
		wantCode(t, err, driver.ExecStatusErrorForEventsInWaitList)
		if !errors.Is(err, errBroken) {
			t.Errorf("%v does not name its cause", err)
		}
	}
	wantCode(t, first.Wait(t.Context()), driver.OutOfResources)
	ok(t, do(q, after(), nothing).Wait(t.Context()))
	ok(t, other.Finish(t.Context()))
}

func TestFinishReportsAFailureOnce(t *testing.T) {
	for _, properties := range []uint64{0, outOfOrder} {
		_, q := open(t, properties)
		do(q, after(), func() error { panic("a bug") })
		do(q, after(), nothing)
		wantCode(t, q.Finish(t.Context()), driver.OutOfResources)
		ok(t, q.Finish(t.Context()))
	}
}

func TestFailurePassesABarrier(t *testing.T) {
	_, q := open(t, outOfOrder)
	do(q, after(), broken)
	ended := make(chan struct{})
	ok(t, must(q.Barrier(after())).OnStatus(driver.Complete, func(error) { close(ended) }))
	<-ended
	wantCode(t, do(q, after(), nothing).Wait(t.Context()), driver.ExecStatusErrorForEventsInWaitList)
}

func TestUserEventFailsALongChain(t *testing.T) {
	c, q := open(t, outOfOrder)
	gate := must(c.CreateUserEvent())
	var last driver.Event = gate
	for range 50000 {
		last = do(q, after(last), nothing)
	}
	wantCode(t, gate.SetStatus(driver.Running), driver.InvalidValue)
	ok(t, gate.SetStatus(-42))
	wantCode(t, gate.SetStatus(driver.Complete), driver.InvalidOperation)
	if got := number(gate, driver.EventCommandExecutionStatus); got != -42 {
		t.Errorf("the user event has status %d", got)
	}
	if got := number(last, driver.EventCommandExecutionStatus); got != int64(driver.ExecStatusErrorForEventsInWaitList) {
		t.Errorf("the last command has status %d", got)
	}
}

func TestCancelFreesCommandsFromAUserEvent(t *testing.T) {
	c, q := open(t, 0)
	gate := must(c.CreateUserEvent())
	do(q, after(gate, gate), broken)
	last := do(q, after(), broken)
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	for _, e := range []driver.Event{last, gate} {
		if err := e.Wait(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	}
	ok(t, do(q, after(), nothing).Wait(t.Context()))
	ok(t, gate.SetStatus(driver.Complete))
}

func TestCallbacksAndProfiling(t *testing.T) {
	c, q := open(t, driver.QueueProfilingEnable)
	gate := must(c.CreateUserEvent())
	e := do(q, after(gate), nothing)
	seen := make(chan int32, 4)
	for _, status := range []int32{driver.Complete, driver.Running, driver.Submitted} {
		ok(t, e.OnStatus(status, func(error) { seen <- status }))
	}
	wantCode(t, errOf(e.Info(driver.ProfilingCommandStart)), driver.ProfilingInfoNotAvailable)
	if len(seen) != 0 {
		t.Fatal("a callback came early")
	}
	ok(t, gate.SetStatus(driver.Complete))
	ok(t, e.Wait(t.Context()))
	if got := slices.Sorted(slices.Values([]int32{<-seen, <-seen, <-seen})); !slices.Equal(got, []int32{driver.Complete, driver.Running, driver.Submitted}) {
		t.Errorf("callbacks came as %v", got)
	}
	var times []int64
	for name := driver.ProfilingCommandQueued; name <= driver.ProfilingCommandComplete; name++ {
		times = append(times, number(e, name))
	}
	if !slices.IsSorted(times) || times[0] == 0 {
		t.Errorf("the times are %v", times)
	}
}

func TestCallbackMayNeedTheWaitersLock(t *testing.T) {
	_, q := open(t, 0)
	var lock sync.Mutex
	called := make(chan struct{})
	lock.Lock()
	ok(t, do(q, after(), nothing).(*Event).OnStatusApart(driver.Complete, func(error) {
		lock.Lock()
		defer lock.Unlock()
		close(called)
	}))
	ok(t, do(q, after(), nothing).Wait(t.Context()))
	lock.Unlock()
	<-called
}

func TestObjectsLiveAsLongAsTheyAreNeeded(t *testing.T) {
	c := newContext()
	q := must(c.CreateQueue(c.devices[0], 0)).(*Queue)
	parent := buffer(c, make([]byte, 256))
	part := must(parent.SubBuffer(0, 128, 4))
	gate := must(c.CreateUserEvent())
	must(q.FillBuffer(driver.Sync{After: []driver.Event{gate}, NoEvent: true}, part, []byte{1}, 0, 4))

	gone := make(chan string, 4)
	for name, o := range map[string]Object{"context": c, "queue": q, "parent": parent.(*Mem), "part": part.(*Mem)} {
		o.Header().OnDestroy(func() { gone <- name })
		ok(t, o.Release())
		wantCode(t, o.Release(), o.Header().invalid)
	}
	if len(gone) != 0 {
		t.Fatalf("the %s went early", <-gone)
	}
	ok(t, gate.SetStatus(driver.Complete))
	ok(t, gate.Release())
	if got := []string{<-gone, <-gone, <-gone, <-gone}; !slices.Equal(got, []string{"part", "parent", "queue", "context"}) {
		t.Errorf("they went as %v", got)
	}
	wantCode(t, errOf(c.CreateUserEvent()), driver.InvalidContext)
}
