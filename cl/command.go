package cl

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/clove-cl/clove/internal/driver"
)

// command is what the queue needs to know of any command.
type command struct {
	kind    CommandType
	name    string // of the kernel
	after   []*Event
	memory  [2]*memory // what it reads and writes
	err     error      // found while it was put together
	empty   bool       // it has nothing to do, which drivers would refuse
	noEvent bool       // nobody wants its event
	always  bool       // earlier failures do not stop it
}

func (c *command) String() string {
	if c.name != "" {
		return "kernel " + c.name
	}
	return strings.TrimPrefix(c.kind.String(), "Command")
}

// outcome is how a command ended. Commands that fail for one reason share it.
type outcome struct {
	err      error
	reported atomic.Bool // the program has been given err
}

var success outcome

// submit checks a command and has enqueue hand it to the driver. It returns nil only for noEvent.
func (q *Queue) submit(c command, enqueue func(driver.Sync) (driver.Event, error)) *Event {
	if failure := q.inherited(&c); failure != nil {
		return q.fail(c.kind, failure)
	}
	e, err := q.enqueue(&c, enqueue)
	if err != nil {
		if _, named := errors.AsType[*ArgError](err); !named {
			err = fmt.Errorf("%s: %w", c.String(), err)
		}
		return q.fail(c.kind, &outcome{err: err})
	}
	if q.trace != nil {
		q.trace.add(e, c.String())
	}
	return e
}

func (q *Queue) enqueue(c *command, enqueue func(driver.Sync) (driver.Event, error)) (*Event, error) {
	if c.err != nil {
		return nil, c.err
	}
	var room [6]*resource
	held := room[:0]
	defer func() { releaseAll(held) }()
	if err := q.res.hold(); err != nil {
		return nil, err
	}
	held = append(held, q.res)
	for _, m := range c.memory {
		if m != nil {
			if err := m.holdFor(q); err != nil {
				return nil, err
			}
			held = append(held, m.res.resource)
		}
	}
	var s driver.Sync
	var gates []*Event
	for _, before := range c.after {
		before, err := q.dependOn(before)
		if err != nil {
			return nil, err
		} else if before != nil {
			held, s.After = append(held, before.batch.res.resource), append(s.After, before.drv)
			if before.kind == CommandUser || before.queue != q || !q.inOrder {
				gates = withGates(gates, before.gates)
			}
		}
	}
	if c.empty {
		enqueue = q.drv.Marker
	}
	s.NoEvent = c.noEvent && gates == nil
	drv, err := enqueue(s)
	if err != nil || drv == nil {
		return nil, err
	}
	e := &Event{queue: q, kind: c.kind, gates: gates}
	q.keep(e, drv)
	return e, nil
}

func releaseAll(held []*resource) {
	for _, r := range held {
		r.release()
	}
}

// dependOn returns an event of q's context that stands for e, with its batch held, or nil if there
// is nothing left to wait for.
func (q *Queue) dependOn(e *Event) (*Event, error) {
	if e == nil {
		return nil, nil
	}
	if e.drv == nil {
		return nil, e.result.Load().err
	}
	if e.queue.context != q.context {
		bridge := q.NewUserEvent()
		e.Notify(Complete, bridge.end)
		return q.dependOn(bridge.Event)
	}
	if err := e.batch.res.hold(); err != nil {
		if e.result.Load() == &success {
			return nil, nil
		}
		return nil, err
	}
	if e.queue != q {
		if err := e.queue.drv.Flush(); err != nil {
			e.batch.res.release()
			return nil, err
		}
	}
	return e, nil
}

// inherited returns the failure, if one is known, of something that c depends on.
func (q *Queue) inherited(c *command) *outcome {
	if q.inOrder && !c.always {
		if failure := q.unreported(); failure != nil {
			return failure
		}
	}
	for _, e := range c.after {
		if e == nil {
			continue
		}
		if o := e.result.Load(); o != nil && o.err != nil {
			if o.reported.Load() {
				return &outcome{err: o.err}
			}
			return o
		}
	}
	return nil
}

// fail returns the event of a command that never reached the driver, and notes that nobody has been told.
func (q *Queue) fail(kind CommandType, failure *outcome) *Event {
	const limit = 64 // later ones remain with their events only
	e := &Event{queue: q, kind: kind}
	e.result.Store(failure)
	q.unreported()
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.failures) < limit && !slices.Contains(q.failures, failure) {
		q.failures = append(q.failures, failure)
		q.troubled.Store(true)
	}
	return e
}

// unreported returns the oldest failure that the program has not been given, or nil.
func (q *Queue) unreported() *outcome {
	if !q.troubled.Load() {
		return nil
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.failures = slices.DeleteFunc(q.failures, func(o *outcome) bool { return o.reported.Load() })
	if len(q.failures) == 0 {
		q.troubled.Store(false)
		return nil
	}
	return q.failures[0]
}

// batch is some of a queue's events, whose driver objects are released together once the program
// has dropped them all. A cleanup for each event would cost more than the rest of a launch.
type batch struct {
	res    *handle
	events *[]driver.Event
}

const batchSize = 64

// keep gives e its driver object. The caller holds the queue.
func (q *Queue) keep(e *Event, drv driver.Event) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.inOrder && e.kind != CommandUser && len(q.gates)+len(e.gates) > 0 {
		q.chainGates(e)
	}
	if q.batch == nil || len(*q.batch.events) == batchSize || q.batch.res.hold() != nil {
		events := append(make([]driver.Event, 0, batchSize), drv)
		q.batch = &batch{events: &events, res: collectable(q.res.adopt("event's queue", func() (err error) {
			for _, e := range events {
				err = errors.Join(err, e.Release())
			}
			return err
		}))}
	} else {
		*q.batch.events = append(*q.batch.events, drv)
		q.batch.res.release()
	}
	e.drv, e.batch = drv, q.batch
}
