package system

import (
	"context"
	"encoding/binary"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/clove-cl/clove/internal/driver"
)

type event struct {
	object
	queue    *queue       // nil for a user event
	transfer *transfer    // nil unless it uses host memory
	holders  atomic.Int32 // besides the caller: the queue while it pins host memory, waits and callbacks
	ended    atomic.Bool  // a wait has seen it complete
}

// scripts lends the room for a short one.
var scripts = sync.Pool{New: func() any { return new([5]uintptr) }}

// call2 calls a function of up to two arguments.
func call2(function, a, b uintptr) int32 {
	room := scripts.Get().(*[5]uintptr)
	*room = [...]uintptr{function, 2, a, b, 0}
	code := script(room[:]).run()
	scripts.Put(room)
	return code
}

func (q *queue) newEvent() *event { return &event{object: object{lib: q.lib}, queue: q} }

func (c *clContext) CreateUserEvent() (driver.UserEvent, error) {
	handle, err := c.lib.create(clCreateUserEvent, c.handle)
	if err != nil {
		return nil, err
	}
	return &event{object: object{c.lib, handle}}, nil
}

// submitted finishes an enqueuing call that gave err.
func (e *event) submitted(s driver.Sync, err error) (driver.Event, error) {
	if err != nil {
		return nil, err
	}
	if s.Block {
		err = e.Wait(context.Background())
	}
	if err != nil || s.NoEvent {
		return nil, errors.Join(err, e.Release())
	}
	return e, nil
}

func (e *event) Info(name driver.Param) ([]byte, error) {
	if name >= driver.ProfilingCommandQueued {
		answer := make([]byte, 8)
		return answer, e.lib.call(clGetEventProfilingInfo, e.handle, name, len(answer), answer, nil)
	}
	return e.lib.query(clGetEventInfo, e.handle, name)
}

func (e *event) Release() error {
	if e.holders.Add(-1) >= 0 {
		return nil
	}
	return check(clReleaseEvent, call2(e.lib.releaseEvent, e.handle, 0))
}

func (e *event) SetStatus(status int32) error {
	err := e.lib.call(clSetUserEventStatus, e.handle, status)
	if status < 0 {
		for key, watched := range watching.Range {
			watched.(*event).fireIfFailed(key.(uintptr))
		}
	}
	return err
}

// watching maps the key of each pending callback to its event. Some drivers never call back for a
// command that a failed user event has taken with it.
var watching sync.Map

func (e *event) fireIfFailed(key uintptr) {
	for holders := e.holders.Load(); holders >= 0; holders = e.holders.Load() {
		if e.holders.CompareAndSwap(holders, holders+1) {
			if status := e.status(); status < 0 {
				fire(key, status)
			}
			_ = e.Release() // cannot fail for a live event
			return
		}
	}
}

// status returns the command's state, or the code with which the query failed.
func (e *event) status() int32 {
	answer := make([]byte, 4)
	if err := e.lib.call(clGetEventInfo, e.handle, driver.EventCommandExecutionStatus, len(answer), answer, nil); err != nil {
		return int32(driver.CodeOf(err))
	}
	return int32(binary.NativeEndian.Uint32(answer))
}

func statusError(status int32) error {
	if status >= 0 {
		return nil
	}
	return driver.Errorf(driver.Code(status), "the command failed")
}

// A wait inside the driver is the quickest way to learn of the end, but it takes a thread. Past
// this many, waits use callbacks.
const maxBlockedThreads = 64

var blockedThreads atomic.Int32

func (e *event) Wait(ctx context.Context) error {
	if e.ended.Load() {
		return nil
	}
	direct := blockedThreads.Add(1) <= maxBlockedThreads
	if direct && ctx.Done() == nil {
		return e.block()
	}
	done := make(chan error, 1)
	if direct {
		e.holders.Add(1)
		go func() { done <- errors.Join(e.block(), e.Release()) }()
	} else {
		blockedThreads.Add(-1)
		if err := e.OnStatus(driver.Complete, func(err error) { done <- err }); err != nil {
			return err
		}
	}
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	if status := e.status(); status <= driver.Complete {
		return statusError(status)
	}
	if q := e.queue; q != nil {
		q.abandoned.Add(1)
		go func() { <-done; q.abandoned.Add(-1) }()
	}
	return ctx.Err()
}

func (e *event) block() error {
	err := check(clWaitForEvents, call2(e.lib.wait, 1, addressOf(&e.handle)))
	blockedThreads.Add(-1)
	if err == nil {
		e.ended.Store(true)
	} else if status := e.status(); status < 0 {
		err = statusError(status)
	}
	if e.transfer != nil {
		e.queue.unpinEnded()
	}
	return err
}

func (e *event) OnStatus(status int32, f func(error)) error {
	e.holders.Add(1)
	var key uintptr
	err := register(func(status int32) {
		watching.Delete(key)
		f(statusError(status))
		go e.Release() //nolint:errcheck // a driver may hold its locks during a callback, and nobody is left to tell
	}, func(given uintptr) error {
		key = given
		watching.Store(key, e)
		return e.lib.call(clSetEventCallback, e.handle, status, eventCallback(), key)
	})
	if err != nil {
		watching.Delete(key)
		return errors.Join(err, e.Release())
	}
	e.fireIfFailed(key)
	if e.queue != nil {
		return e.queue.Flush()
	}
	return nil
}
