package cl

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/clove-cl/clove/internal/driver"
)

// Event stands for a command. It needs no closing. Wherever a command takes events to wait for,
// they may be nil, or come from any queue of any device.
type Event struct {
	queue  *Queue
	drv    driver.Event // nil if the command never reached the driver
	batch  *batch
	kind   CommandType
	result atomic.Pointer[outcome]       // nil until it is known
	done   atomic.Pointer[chan struct{}] // made on demand
	gates  []*Event                      // the user events that it waits for, however indirectly
}

// Wait waits for the command, and returns the first failure in the chain that led to it.
//
// If ctx ends first, Wait returns its error. The built-in device then stops the command and those
// that it waits for, a kernel in an endless loop too. Installed drivers cannot stop a command, which
// goes on using its memory. To stop waiting without stopping anything, select on [Event.Done].
func (e *Event) Wait(ctx context.Context) error {
	if e.result.Load() == nil {
		if err := e.batch.res.hold(); err != nil {
			return err
		}
		err := e.drv.Wait(ctx)
		e.batch.res.release()
		if err != nil && ctx.Err() != nil && errors.Is(err, ctx.Err()) {
			return err // says nothing of how the command ends
		}
		e.settle(err)
		e.queue.trace.flush()
	}
	o := e.result.Load()
	if o.err != nil {
		o.reported.Store(true)
	}
	return o.err
}

// settle records how the command ended, given what the driver says.
func (e *Event) settle(err error) {
	if failure := e.failedGate(); failure != nil {
		e.result.CompareAndSwap(nil, failure)
	} else if err == nil {
		e.result.CompareAndSwap(nil, &success)
	} else {
		e.result.CompareAndSwap(nil, &outcome{err: err})
	}
}

// Err returns what [Event.Wait] would if the command has ended, and otherwise nil.
func (e *Event) Err() error {
	if status, err := e.status(); err != nil || status > Complete {
		return err
	}
	return e.Wait(context.Background())
}

func (e *Event) status() (Status, error) {
	switch o := e.result.Load(); {
	case o == &success:
		return Complete, nil
	case o != nil:
		return Failed, nil
	}
	return holding(e.batch.res, func() (Status, error) {
		status := max(Failed, Status(query(e.drv.Info).uint(driver.EventCommandExecutionStatus)))
		if status == Complete {
			e.settle(nil)
			return e.status()
		}
		return status, nil
	})
}

// Done returns a channel that is closed when the command has ended. [Event.Err] then says how.
func (e *Event) Done() <-chan struct{} {
	if done := make(chan struct{}); e.done.CompareAndSwap(nil, &done) {
		e.notify(Complete, func(error) { close(done) })
	}
	return *e.done.Load()
}

// Notify calls f once, in a goroutine of its own, when the command has got as far as status:
// [Submitted], [Running] or [Complete]. If it fails before that, f gets the failure.
func (e *Event) Notify(status Status, f func(error)) {
	e.notify(status, func(err error) { go f(err) })
}

// notify takes an f that does not block.
func (e *Event) notify(status Status, f func(error)) {
	if o := e.result.Load(); o != nil {
		f(o.err)
		return
	}
	if status < Complete || status > Submitted {
		f(invalid("an event cannot notify of the status %v", status))
		return
	}
	if err := e.batch.res.hold(); err != nil {
		f(err)
		return
	}
	defer e.batch.res.release()
	err := e.drv.OnStatus(int32(status), func(err error) {
		if err != nil || status == Complete {
			e.settle(err)
			err = e.result.Load().err
		}
		f(err)
	})
	if err != nil {
		f(err)
	}
}

// EventInfo describes an event.
type EventInfo struct {
	Context        *Context
	Queue          *Queue
	Command        CommandType
	Status         Status
	ReferenceCount int
}

// Info describes the event.
func (e *Event) Info() (EventInfo, error) {
	status, err := e.status()
	info := EventInfo{Context: e.queue.context, Queue: e.queue, Command: e.kind, Status: status}
	if err != nil || e.drv == nil {
		return info, err
	}
	return holding(e.batch.res, func() (EventInfo, error) {
		info.ReferenceCount = query(e.drv.Info).int(driver.EventReferenceCount)
		return info, nil
	})
}

// Profile is when a command reached each stage, by the device's clock.
type Profile struct {
	Queued, Submitted, Started, Ended time.Duration
}

// Profile returns the times of a command that has completed in a queue with [Profiling].
func (e *Event) Profile() (Profile, error) {
	if e.drv == nil {
		return Profile{}, e.Err()
	}
	return holding(e.batch.res, func() (p Profile, err error) {
		for i, stage := range []*time.Duration{&p.Queued, &p.Submitted, &p.Started, &p.Ended} {
			answer, err := e.drv.Info(driver.ProfilingCommandQueued + driver.Param(i))
			if err != nil {
				return Profile{}, fmt.Errorf("only a complete command of a queue with Profiling has times: %w", err)
			}
			*stage = time.Duration(number(answer))
		}
		return p, nil
	})
}

// Duration returns how long the command ran, or 0 where [Event.Profile] has an error.
func (e *Event) Duration() time.Duration {
	p, _ := e.Profile()
	return p.Ended - p.Started
}
