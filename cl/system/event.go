package system

import (
	"encoding/binary"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/clove-cl/clove/internal/driver"
)

// Any call may fail for want of resources, a query or a wait too, and that says nothing of the
// command. It has ended only once the driver has said so, and until then keeps what it borrowed.

type event struct {
	object
	context *clContext
	queue   *queue                  // nil for a user event
	holders atomic.Int32            // besides the caller: the queue, waits and callbacks
	outcome atomic.Pointer[outcome] // nil until it is known to have ended

	memory loan // or nil

	mu       sync.Mutex // for ending it, which forgets these
	after    []*event   // its wait list
	previous *event     // in its queue
}

// loan is memory that the driver may use until a command has ended.
type loan interface{ giveBack() }

// outcome is how a command ended.
type outcome struct {
	err    error
	origin *outcome    // of the first failure in the chain, which may be this one
	heard  atomic.Bool // of an origin: a wait has reported it
}

var success outcome

// report returns the error to a waiter.
func (o *outcome) report() error {
	if o.err != nil {
		o.origin.heard.Store(true)
	}
	return o.err
}

func (o *outcome) isNews() bool { return o.err != nil && !o.origin.heard.Load() }

// passedOn returns the outcome of a command that waited for this failure.
func (o *outcome) passedOn() *outcome {
	err := driver.Errorf(driver.ExecStatusErrorForEventsInWaitList, "it waited for something that failed: %w", o.origin.err)
	return &outcome{err: err, origin: o.origin}
}

func (c *clContext) CreateUserEvent() (driver.UserEvent, error) {
	handle, err := c.lib.create(clCreateUserEvent, c.handle)
	if err != nil {
		return nil, err
	}
	return &event{object: object{c.lib, handle}, context: c}, nil
}

func (e *event) Info(name driver.Param) ([]byte, error) {
	switch {
	case name >= driver.ProfilingCommandQueued:
		answer := make([]byte, 8)
		return answer, e.lib.call(clGetEventProfilingInfo, e.handle, name, len(answer), answer, nil)
	case name == driver.EventCommandExecutionStatus:
		status, err := e.status()
		if err != nil {
			return nil, err
		}
		return binary.NativeEndian.AppendUint32(nil, uint32(status)), nil
	}
	return e.lib.query(clGetEventInfo, e.handle, name)
}

// hold keeps the handle valid until Release, unless it is too late for that.
func (e *event) hold() bool {
	for holders := e.holders.Load(); holders >= 0; holders = e.holders.Load() {
		if e.holders.CompareAndSwap(holders, holders+1) {
			return true
		}
	}
	return false
}

func (e *event) Release() error {
	if e.holders.Add(-1) >= 0 {
		return nil
	}
	return check(clReleaseEvent, call2(e.lib.releaseEvent, e.handle, 0))
}

// drop ends a hold of this package's own. If the driver fails to release, the event only leaks.
func (e *event) drop() { _ = e.Release() }

// attempts is how often a call is made whose failure would leave commands stranded. A shortage of
// resources often passes, and one that lasts must become an error.
const attempts = 3

func isShortage(err error) bool {
	return errors.Is(err, driver.OutOfHostMemory) || errors.Is(err, driver.OutOfResources)
}

func (e *event) SetStatus(status int32) (err error) {
	if status < 0 {
		e.context.enqueuing.Lock()
		defer e.context.enqueuing.Unlock()
		e.context.userEventFailed = true
	}
	for range attempts {
		if err = e.lib.call(clSetUserEventStatus, e.handle, status); !isShortage(err) {
			break
		}
	}
	if err != nil {
		return err
	}
	if e.end(status); status < 0 {
		for key, watched := range watching.Range {
			watched.(*event).fireIfFailed(key.(uintptr))
		}
	}
	return nil
}

// status returns the command's state, which is negative if it has failed. The caller holds e.
func (e *event) status() (int32, error) {
	if e.outcome.Load() == nil {
		status, err := e.lib.eventStatus(e.handle)
		if err != nil || status > driver.Complete {
			return status, err
		}
		e.end(status)
	}
	return int32(driver.CodeOf(e.outcome.Load().err)), nil
}

// eventStatus asks the driver. Every command costs one such call, so it is a script.
func (l *library) eventStatus(handle uintptr) (int32, error) {
	room := scripts.Get().(*scriptRoom)
	defer scripts.Put(room)
	room.answer = driver.Queued
	room.words = [...]uintptr{l.eventInfo, 9, handle, uintptr(driver.EventCommandExecutionStatus), 4, addressOf(&room.answer), 11: 0}
	err := check(clGetEventInfo, script(room.words[:]).run())
	return room.answer, err
}

// poll returns the outcome, or nil if the command has not ended or the driver cannot say.
func (e *event) poll() *outcome {
	if e.outcome.Load() == nil && e.hold() {
		_, _ = e.status()
		e.drop()
	}
	return e.outcome.Load()
}

// end notes the last status that the driver gave.
func (e *event) end(status int32) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.outcome.Load() == nil {
		if e.memory != nil {
			e.memory.giveBack()
		}
		e.outcome.Store(e.explain(driver.Code(status)))
		e.after, e.previous = nil, nil
	}
}

// explain traces a failure to its origin. A failure in the wait list counts even where the driver
// has run the command regardless.
func (e *event) explain(code driver.Code) *outcome {
	if code == driver.DeviceNotFound && e.queue != nil { // the -1 that PoCL gives for this
		code = driver.ExecStatusErrorForEventsInWaitList
	}
	causes := e.after
	if code == driver.ExecStatusErrorForEventsInWaitList && e.previous != nil {
		causes = append(causes, e.previous)
	}
	for _, before := range causes {
		if o := before.poll(); o != nil && o.err != nil {
			return o.passedOn()
		}
	}
	if code == driver.Success {
		return &success
	}
	o := &outcome{err: driver.Errorf(code, "the command failed")}
	o.origin = o
	return o
}
