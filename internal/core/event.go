package core

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/launch"
)

// Event is a command, or a user event.
type Event struct {
	header
	context *Context
	queue   *Queue // nil for a user event
	kind    uint32
	inTurn  bool // it waits for all earlier commands of its queue
	cancel  cpu.Cancel

	// The graph's lock guards the rest.
	status     int32
	blockers   int32
	reserved   bool // it may be running with an earlier command: see chain.go
	serial     uint64
	work       work         // nil where there is nothing to run
	guard      driver.Guard // until it has ended
	reach      [][]byte     // its work's, if the context has unified shared memory
	links      [2]links
	waitsFor   []*Event
	dependents []*Event
	callbacks  []callback
	failure    *failure
	canceled   *failure      // of a running command, should it stop
	done       chan struct{} // made by the first to sleep on it
	times      *times
}

// work is what a command does.
type work interface {
	run(cancel *cpu.Cancel) error
	// reach lists the shared memory that it may use. A nil entry stands for all.
	reach() [][]byte
	// release gives up what the work holds, whether or not it ran.
	release()
}

type callback struct {
	status int32
	f      func(error)
}

// times holds when a command reached each status.
type times [driver.Queued + 1]uint64

func (t *times) reach(from, to int32) {
	now := Now()
	for status := from - 1; status >= max(to, driver.Complete); status-- {
		t[status] = now
	}
}

func (e *Event) ended() bool { return e.status <= driver.Complete }

// err is the result of an event that has ended.
func (e *Event) err() error {
	switch f := e.failure; {
	case f == nil:
		return nil
	case f.origin == e || f.origin == nil:
		return f.err
	default:
		return driver.Errorf(driver.ExecStatusErrorForEventsInWaitList, "an earlier command failed: %w", reasonOf(f.err))
	}
}

// reasonOf returns an error without its code.
func reasonOf(err error) error {
	if coded, ok := errors.AsType[*driver.Error](err); ok {
		return coded.Reason
	}
	return err
}

// execute runs a claimed command by run, which is or includes its work's.
func (e *Event) execute(run func(*cpu.Cancel) error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = driver.Errorf(driver.OutOfResources, "internal error: %v", p)
		}
		e.work.release()
		if err != nil {
			err = e.explain(err)
		}
	}()
	if e.guard != nil {
		if err := e.guard.Admit(); err != nil {
			return err
		}
	}
	return run(&e.cancel)
}

// Stop makes a kernel fail soon, unless it ends first.
func (e *Event) Stop() { e.cancel.Stop() }

// fault is the error of a command that went wrong as it ran.
type fault struct{ error }

func (f fault) Unwrap() []error { return []error{f.error, driver.ErrFault} }

func isFault(err error) bool {
	if f, ok := errors.AsType[*launch.Fault](err); ok {
		return f.Kind != launch.Canceled
	}
	_, found := errors.AsType[Finding](err)
	return found
}

// explain gives the device's error a code, and reports it to the context's callback.
func (e *Event) explain(err error) error {
	if isFault(err) {
		err = fault{err}
	}
	if _, coded := errors.AsType[driver.Code](err); !coded {
		err = &driver.Error{Code: driver.OutOfResources, Reason: err}
	}
	if notify := e.context.options.Notify; notify != nil {
		notify(err)
	}
	return err
}

// CreateUserEvent makes an event that the host ends.
func (c *Context) CreateUserEvent() (driver.UserEvent, error) {
	if err := c.hold(); err != nil {
		return nil, err
	}
	e := &Event{context: c, kind: driver.CommandUser, status: driver.Submitted}
	e.start(driver.InvalidEvent)
	return e, nil
}

// SetStatus ends a user event.
func (e *Event) SetStatus(status int32) error {
	if e.queue != nil {
		return driver.Errorf(driver.InvalidEvent, "the event is not a user event")
	}
	if status > driver.Complete {
		return invalidValue("the status %d is neither complete nor negative", status)
	}
	g := &e.context.graph
	g.mu.Lock()
	defer g.unlock()
	if e.ended() {
		return driver.Errorf(driver.InvalidOperation, "the user event's status has been set before")
	}
	if status < 0 {
		e.failure = &failure{err: &driver.Error{Code: driver.Code(status), Reason: fmt.Errorf("a user event was set to %d", status)}, origin: e}
		g.tell(e.failure)
	}
	g.retire(e)
	return nil
}

// Wait waits for the event, and runs what it can of the commands that lead to it.
func (e *Event) Wait(ctx context.Context) error {
	e.context.graph.mu.Lock()
	return e.context.graph.wait(ctx, e)
}

// WaitAll waits for all the events, which must share a context, and returns the first failure.
func WaitAll(ctx context.Context, events []*Event) error {
	for _, e := range events {
		if e.context != events[0].context {
			return otherContext("an event")
		}
	}
	var first error
	for _, e := range events {
		if err := e.Wait(ctx); first == nil {
			first = err
		}
	}
	if first != nil {
		return &driver.Error{Code: driver.ExecStatusErrorForEventsInWaitList, Reason: first}
	}
	return nil
}

// OnStatus calls f when the event reaches a status.
func (e *Event) OnStatus(status int32, f func(error)) error {
	if f == nil || status < driver.Complete || status > driver.Submitted {
		return invalidValue("a callback needs a function, and the status submitted, running or complete")
	}
	if err := e.hold(); err != nil {
		return err
	}
	g := &e.context.graph
	g.mu.Lock()
	defer g.unlock()
	if e.status <= status {
		g.call(e, callback{status, f})
	} else {
		e.callbacks = append(e.callbacks, callback{status, f})
	}
	return nil
}

// patience is how long OnStatusApart lets a callback hold up the commands and the waiters after it.
const patience = 10 * time.Millisecond

// OnStatusApart is OnStatus for a function that may block, as on a lock that the waiting thread
// holds. It gets another thread, and has as a rule still returned before anything else goes on.
func (e *Event) OnStatusApart(status int32, f func(error)) error {
	return e.OnStatus(status, func(err error) {
		e.counts.Add(oneHold)
		returned := make(chan struct{})
		go func() {
			defer close(returned)
			defer drop(e)
			f(err)
		}()
		select {
		case <-returned:
		case <-time.After(patience):
		}
	})
}

// Release takes away a reference.
func (e *Event) Release() error { return release(e) }

func (e *Event) destroy() []Object {
	if e.queue == nil {
		return []Object{e.context}
	}
	return e.queue.alone
}

// Info answers clGetEventInfo and clGetEventProfilingInfo.
func (e *Event) Info(name driver.Param) ([]byte, error) { return answer(name, e.info(name)) }

func (e *Event) info(name driver.Param) any {
	switch name {
	case driver.EventCommandQueue:
		return orNull(e.queue)
	case driver.EventContext:
		return e.context
	case driver.EventCommandType:
		return e.kind
	case driver.EventReferenceCount:
		return e.users()
	case driver.EventCommandExecutionStatus:
		return int(e.poll())
	case driver.ProfilingCommandQueued:
		return e.timeOf(driver.Queued)
	case driver.ProfilingCommandSubmit:
		return e.timeOf(driver.Submitted)
	case driver.ProfilingCommandStart:
		return e.timeOf(driver.Running)
	case driver.ProfilingCommandEnd, driver.ProfilingCommandComplete:
		return e.timeOf(driver.Complete)
	}
	return nil
}

// poll returns the status. Whoever polls is unlikely to wait, so it flushes too.
func (e *Event) poll() int32 {
	g := &e.context.graph
	g.mu.Lock()
	defer g.unlock()
	if e.queue != nil && !e.ended() {
		e.queue.flushed = max(e.queue.flushed, e.serial)
	}
	if e.status < 0 {
		g.tell(e.failure)
	}
	return e.status
}

func (e *Event) timeOf(status int) any {
	if e.times == nil {
		return driver.Errorf(driver.ProfilingInfoNotAvailable, "the event is not from a queue with profiling")
	}
	if e.poll() != driver.Complete {
		return driver.Errorf(driver.ProfilingInfoNotAvailable, "the command is not complete")
	}
	return e.times[status]
}

// eventList is a doubly linked list through one of the two pairs of links in each event.
type eventList struct {
	first, last *Event
	which       int
}

type links struct{ previous, next *Event }

const (
	pendingLinks = iota
	readyLinks
)

func (l *eventList) push(e *Event) {
	e.links[l.which] = links{previous: l.last}
	if l.last == nil {
		l.first = e
	} else {
		l.last.links[l.which].next = e
	}
	l.last = e
}

func (l *eventList) remove(e *Event) {
	at := e.links[l.which]
	if at.previous == nil {
		l.first = at.next
	} else {
		at.previous.links[l.which].next = at.next
	}
	if at.next == nil {
		l.last = at.previous
	} else {
		at.next.links[l.which].previous = at.previous
	}
	e.links[l.which] = links{}
}
