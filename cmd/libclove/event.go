//go:build linux

package main

import "C"

import (
	"context"

	"github.com/clove-cl/clove/internal/core"
	"github.com/clove-cl/clove/internal/driver"
)

// command is the arguments that all entry points that enqueue have in common.
type command struct {
	queue    handle
	blocking uint32
	count    uint32
	waitList *handle
	event    *handle
}

// enqueue runs the body of such an entry point.
func (c command) enqueue(body func(*core.Queue, driver.Sync) (driver.Event, error)) int32 {
	return call(func() error { return c.on(c.queue.queue(), body) })
}

func (c command) on(q *core.Queue, body func(*core.Queue, driver.Sync) (driver.Event, error)) error {
	after := each(array(c.waitList, c.count, driver.InvalidEventWaitList), func(h handle) driver.Event {
		return as[*core.Event](h, driver.InvalidEventWaitList)
	})
	e, err := body(q, driver.Sync{After: after, Block: c.blocking != 0, NoEvent: c.event == nil})
	if e != nil {
		*c.event = newHandle(e)
	}
	return err
}

//export cloveFlush
func cloveFlush(queue handle) int32 {
	return call(func() error { return queue.queue().Flush() })
}

// cloveFinish reports a command that failed by itself, since many programs look at no event. A
// user event's failure is no error of clFinish.
//
//export cloveFinish
func cloveFinish(queue handle) int32 {
	return call(func() error {
		if err := queue.queue().Finish(context.Background()); driver.CodeOf(err) == driver.OutOfResources {
			return err
		}
		return nil
	})
}

//export cloveWaitForEvents
func cloveWaitForEvents(count uint32, events *handle) int32 {
	return call(func() error {
		require(count > 0, driver.InvalidValue, "there is no event to wait for")
		return core.WaitAll(context.Background(), each(array(events, count, driver.InvalidValue), handle.event))
	})
}

//export cloveCreateUserEvent
func cloveCreateUserEvent(owner handle, status *int32) handle {
	return create(status, func() (driver.UserEvent, error) { return owner.context().CreateUserEvent() })
}

//export cloveSetUserEventStatus
func cloveSetUserEventStatus(event handle, status int32) int32 {
	return call(func() error { return event.event().SetStatus(status) })
}

//export cloveSetEventCallback
func cloveSetEventCallback(event handle, status int32, f function, userData uintptr) int32 {
	return call(func() error {
		e := event.event()
		f.checkNeeded()
		return e.OnStatusApart(status, func(err error) {
			if err != nil {
				status = int32(driver.CodeOf(err))
			}
			f.call(uintptr(event), uintptr(status), userData)
		})
	})
}

//export cloveEnqueueMarkerWithWaitList
func cloveEnqueueMarkerWithWaitList(queue handle, n uint32, after, event *handle) int32 {
	return command{queue, 0, n, after, event}.enqueue((*core.Queue).Marker)
}

//export cloveEnqueueBarrierWithWaitList
func cloveEnqueueBarrierWithWaitList(queue handle, n uint32, after, event *handle) int32 {
	return command{queue, 0, n, after, event}.enqueue((*core.Queue).Barrier)
}

//export cloveEnqueueMarker
func cloveEnqueueMarker(queue handle, event *handle) int32 {
	return command{queue: queue, event: event}.enqueue(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		require(event != nil, driver.InvalidValue, "there is no place for the event")
		return q.Marker(s)
	})
}

//export cloveEnqueueBarrier
func cloveEnqueueBarrier(queue handle) int32 {
	return command{queue: queue}.enqueue((*core.Queue).Barrier)
}

//export cloveEnqueueWaitForEvents
func cloveEnqueueWaitForEvents(queue handle, count uint32, events *handle) int32 {
	return command{queue: queue}.enqueue(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		require(count > 0, driver.InvalidValue, "there is no event to wait for")
		s.After = each(array(events, count, driver.InvalidValue), func(h handle) driver.Event { return h.event() })
		return q.Barrier(s)
	})
}
