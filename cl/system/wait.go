package system

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/clove-cl/clove/internal/driver"
)

func (e *event) Wait(ctx context.Context) error {
	if err := e.await(ctx); err != nil {
		return err
	}
	if e.memory != nil {
		e.queue.trim() // earlier commands may have borrowed memory too
	}
	return e.outcome.Load().report()
}

// A wait inside the driver is the quickest way to learn of the end, but it takes a thread. Past
// this many, waits use callbacks.
const maxBlockedThreads = 64

var blockedThreads atomic.Int32

// await returns nil once the outcome is known, whatever that is.
func (e *event) await(ctx context.Context) error {
	if e.outcome.Load() != nil {
		return nil
	}
	direct := blockedThreads.Add(1) <= maxBlockedThreads
	if direct && ctx.Done() == nil {
		defer blockedThreads.Add(-1)
		return e.block()
	}
	done := make(chan error, 1)
	if direct {
		e.holders.Add(1)
		go func() {
			err := e.block()
			blockedThreads.Add(-1)
			e.drop()
			done <- err
		}()
	} else {
		blockedThreads.Add(-1)
		e.watch(driver.Complete, func(err error) { done <- err })
	}
	select {
	case err := <-done:
		if e.outcome.Load() == nil {
			return err
		}
		return nil
	case <-ctx.Done():
	}
	if e.poll() != nil {
		return nil
	}
	return ctx.Err()
}

// block is await inside the driver.
func (e *event) block() (err error) {
	for range attempts {
		if err = check(clWaitForEvents, call2(e.lib.wait, 1, addressOf(&e.handle))); err == nil {
			e.end(driver.Complete)
			return nil
		}
		if status, failure := e.lib.eventStatus(e.handle); failure == nil && status < 0 {
			e.end(status)
			return nil
		}
	}
	if code := driver.CodeOf(err); code == driver.ExecStatusErrorForEventsInWaitList {
		e.end(int32(code)) // it has failed, though the driver does not say how
		return nil
	}
	return fmt.Errorf("the command may not have ended: %w", err)
}

func (e *event) OnStatus(status int32, f func(error)) error {
	if status < driver.Complete || status > driver.Submitted {
		return driver.Errorf(driver.InvalidValue, "no callback is for the status %d", status)
	}
	e.watch(status, f)
	return nil
}

// watching maps the key of each pending callback to its event. Some drivers never call back for a
// command that a failed user event has taken with it.
var watching sync.Map

// watch calls f once. Callers take that to mean that the command has got so far, so where the driver
// will not call back, a thread waits for the end.
func (e *event) watch(status int32, f func(error)) {
	e.holders.Add(1)
	var key uintptr
	err := register(func(given int32) {
		watching.Delete(key)
		go e.notify(given, f) // a driver may hold its locks during a callback
	}, func(given uintptr) error {
		key = given
		watching.Store(key, e)
		return e.lib.call(clSetEventCallback, e.handle, status, eventCallback(), key)
	})
	switch {
	case err != nil:
		watching.Delete(key)
		go e.notify(driver.Complete, f)
	case e.queue != nil && e.queue.Flush() != nil:
		fire(key, driver.Complete) // the wait flushes too
	default:
		e.fireIfFailed(key)
	}
}

// notify ends a watch. It believes Complete only after a wait, as some drivers say that of any end.
func (e *event) notify(status int32, f func(error)) {
	var err error
	if status < 0 {
		e.end(status)
	} else if status == driver.Complete && e.outcome.Load() == nil {
		err = e.block()
	}
	if o := e.poll(); o != nil && err == nil {
		err = o.err
	}
	e.drop()
	f(err)
}

func (e *event) fireIfFailed(key uintptr) {
	if o := e.poll(); o != nil && o.err != nil {
		fire(key, driver.Complete)
	}
}
