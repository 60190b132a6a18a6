package cl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/clove-cl/clove/internal/driver"
)

// Event stands for a command. It needs no closing. Wherever a command takes events to wait for,
// they may be nil, or come from any queue of any device.
type Event struct {
	queue                  *Queue
	kind                   CommandType
	name                   string                  // of the kernel
	noEvent, upkeep, zeros bool                    // as in command
	result                 atomic.Pointer[outcome] // nil until it is known
	work

	// The graph's lock guards the rest.
	node
	done       chan struct{} // made on demand
	callbacks  []callback
	subscribed bool   // the program has asked to be told of its end
	batch      *batch // keeps drv once it has ended
}

// callback takes an f that does not block.
type callback struct {
	status Status
	f      func(*outcome)
}

// Wait waits for the command, and returns its failure or that of something that it needed.
//
// If ctx ends first, Wait returns its error, and stops the command and the kernels whose results it
// needs. It spares any that another wait or another command needs too. The built-in device stops
// even a kernel in an endless loop. An installed driver cannot stop a command that it has been given,
// which goes on using its memory. To stop waiting without stopping anything, select on [Event.Done].
func (e *Event) Wait(ctx context.Context) error {
	if e.result.Load() == nil && !e.wait(ctx) {
		return ctx.Err()
	}
	e.queue.trace.flush()
	o := e.result.Load()
	if o.err != nil {
		e.hear(o)
	}
	return o.err
}

// wait reports whether the command has a result.
func (e *Event) wait(ctx context.Context) bool {
	g := e.queue.graph
	g.mu.Lock()
	defer g.unlock()
	e.waiters++
	// Waking a thread costs more than a small kernel does. But a wait that may have to leave cannot
	// be the one to wait in the driver, where the built-in device would have it run others' kernels.
	if ctx.Done() == nil && e.stage == issued && !e.hasCollector() && e.result.Load() == nil {
		e.collect()
	} else if ctx.Err() == nil {
		done := e.ended()
		g.unlock()
		select {
		case <-done:
		case <-ctx.Done():
		}
		g.mu.Lock()
	}
	e.waiters--
	if e.result.Load() == nil && e.kind != CommandUser {
		_ = e.poll() // then it counts as unfinished
		if e.result.Load() == nil {
			e.queue.context.cancel(cancellation{reason: ctx.Err(), target: e, covers: e.standsFor})
		}
	}
	return e.result.Load() != nil
}

// ended returns a channel that is closed when the result is known.
func (e *Event) ended() chan struct{} {
	if e.done == nil {
		if e.done = make(chan struct{}); e.result.Load() != nil {
			close(e.done)
		}
		e.watch()
	}
	return e.done
}

// publish makes o the result, unless there is one.
func (e *Event) publish(o *outcome) {
	if !e.result.CompareAndSwap(nil, o) {
		return
	}
	if o.err != nil && e.kind != CommandUser {
		e.queue.noteFailure(o)
	}
	if e.done != nil {
		close(e.done)
	}
	e.reach(Complete, o)
	e.wake()
}

// reach makes the calls that are due at a status. The outcome is nil before the end.
func (e *Event) reach(status Status, o *outcome) {
	e.callbacks = slices.DeleteFunc(e.callbacks, func(c callback) bool {
		if c.status >= status {
			c.f(o)
		}
		return c.status >= status
	})
}

// forwardCallbacks asks an installed driver to tell of the statuses before the end. If it does not,
// the calls are made at the end.
func (e *Event) forwardCallbacks() {
	for _, c := range e.callbacks {
		if c.status == Complete {
			continue
		}
		_ = e.drv.OnStatus(int32(c.status), func(err error) {
			if err == nil {
				go func() {
					e.queue.graph.mu.Lock()
					defer e.queue.graph.unlock()
					e.reach(c.status, nil)
				}()
			}
		})
	}
}

// Err returns what [Event.Wait] would if the command has ended, and otherwise nil. If the driver
// cannot say which it is, Err returns why.
func (e *Event) Err() error {
	if status, err := e.status(); err != nil || status > Complete {
		return err
	}
	return e.Wait(context.Background())
}

func (e *Event) status() (Status, error) {
	e.queue.graph.mu.Lock()
	defer e.queue.graph.unlock()
	err := e.poll()
	switch o := e.result.Load(); {
	case o == &success:
		return Complete, nil
	case o != nil:
		return Failed, nil
	case e.kind == CommandUser:
		return Submitted, nil
	case e.stage != issued || err != nil:
		return Queued, err
	}
	status, err := e.driverStatus()
	return max(status, Running), err // it has ended only once it is collected
}

// Done returns a channel that is closed when the command has ended. [Event.Err] then says how.
func (e *Event) Done() <-chan struct{} {
	e.queue.graph.mu.Lock()
	defer e.queue.graph.unlock()
	e.subscribed = true
	return e.ended()
}

// Notify calls f once, in a goroutine of its own, when the command has got as far as status:
// [Submitted], [Running] or [Complete]. If it fails before that, f gets the failure.
func (e *Event) Notify(status Status, f func(error)) {
	if status < Complete || status > Submitted {
		go f(invalid("an event cannot notify of the status %v", status))
		return
	}
	e.notify(status, func(o *outcome) {
		if o == nil {
			o = &success
		}
		go f(o.err)
	})
}

func (e *Event) notify(status Status, f func(*outcome)) {
	e.queue.graph.mu.Lock()
	defer e.queue.graph.unlock()
	if o := e.result.Load(); o != nil {
		f(o)
		return
	}
	e.callbacks, e.subscribed = append(e.callbacks, callback{status, f}), e.subscribed || status == Complete
	switch {
	case e.kind == CommandUser:
		e.reach(Submitted, nil)
	case e.began && e.queue.guarded:
		e.reach(Running, nil)
	case e.began:
		e.forwardCallbacks()
	}
	e.watch()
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
	info := EventInfo{Context: e.queue.context, Queue: e.queue, Command: e.kind, Status: status, ReferenceCount: 1}
	if err != nil {
		return info, err
	}
	answer, err := e.ask(driver.EventReferenceCount)
	if err == nil {
		info.ReferenceCount = int(number(answer))
	} else if errors.Is(err, errNotInDriver) || errors.Is(err, ErrClosed) {
		err = nil
	}
	return info, err
}

var errNotInDriver = driver.Errorf(driver.ProfilingInfoNotAvailable, "no driver has ended the command")

// ask queries the driver's object for a command that has ended.
func (e *Event) ask(name driver.Param) ([]byte, error) {
	e.queue.graph.mu.Lock()
	batch := e.batch
	e.queue.graph.unlock()
	if batch == nil {
		return nil, errNotInDriver
	}
	return holding(batch.res, func() ([]byte, error) { return e.drv.Info(name) })
}

// Profile is when a command reached each stage, by the device's clock.
type Profile struct {
	Queued, Submitted, Started, Ended time.Duration
}

// Profile returns the times of a command that has completed in a queue with [Profiling].
func (e *Event) Profile() (Profile, error) {
	var p Profile
	if status, err := e.status(); err != nil {
		return p, err
	} else if status == Failed {
		return p, e.result.Load().err
	}
	for i, stage := range []*time.Duration{&p.Queued, &p.Submitted, &p.Started, &p.Ended} {
		answer, err := e.ask(driver.ProfilingCommandQueued + driver.Param(i))
		if err != nil {
			return Profile{}, fmt.Errorf("only a complete command of a queue with Profiling has times: %w", err)
		}
		*stage = time.Duration(number(answer))
	}
	return p, nil
}

// Duration returns how long the command ran, or 0 where [Event.Profile] has an error.
func (e *Event) Duration() time.Duration {
	p, _ := e.Profile()
	return p.Ended - p.Started
}
