package cl

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/clove-cl/clove/internal/driver"
)

// command is what the queue needs to know of any command.
type command struct {
	kind    CommandType
	name    string // of the kernel
	after   []*Event
	uses    [2]use   // of a transfer
	launch  *argList // of a kernel, with its uses
	follows *Event   // a command that it only comes after, or nil
	err     error    // found while it was put together
	empty   bool     // it has nothing to do, which drivers would refuse
	noEvent bool     // nobody wants its event
	upkeep  bool     // it is this package's own: no failure, cancellation or Close stops it
	zeros   bool     // it gives blank memory its zeros
	then    func()   // the host's part, once the driver's has succeeded
	spoils  *outcome // how it ends even if the driver succeeds, or nil

	// A command that takes data from the caller has detach, which makes it use a copy.
	detach    func()
	hostBytes int
}

// work is how a command is done. It does not change from submit until the command is retired.
type work struct {
	transfer   enqueuer
	launch     *argList
	then       func()
	spoils     *outcome
	afterAll   bool // it is a marker or a barrier that names no event
	holdsQueue bool
}

// enqueuer hands a command to the driver. It may be called later, on another goroutine.
type enqueuer func(driver.Sync) (driver.Event, error)

// step gives a command, or a piece of one, to a queue of the driver's, which may be one that records.
type step func(driver.Queue, driver.Sync) (driver.Event, error)

// inTurn enqueues the steps, each after the last.
func inTurn(q driver.Queue, steps []step) enqueuer {
	pieces := make([]enqueuer, len(steps))
	for i, do := range steps {
		pieces[i] = func(s driver.Sync) (driver.Event, error) { return do(q, s) }
	}
	return func(s driver.Sync) (driver.Event, error) { return chain(s, pieces...) }
}

func (q *Queue) submitSteps(c command, steps []step) *Event { return q.submit(c, inTurn(q.drv, steps)) }

func (w *work) enqueue(s driver.Sync) (driver.Event, error) {
	if w.launch != nil {
		return w.launch.enqueue(s)
	}
	return w.transfer(s)
}

func (e *Event) describe() string {
	if e.name != "" {
		return "kernel " + e.name
	}
	return strings.TrimPrefix(e.kind.String(), "Command")
}

// smallWrite is the most bytes that are quicker to copy than to wait for an installed driver to take.
const smallWrite = 64 << 10

// submit checks a command and adds it to the graph, which issues it when it is ready.
func (q *Queue) submit(c command, transfer enqueuer) *Event {
	e := q.newCommand(&c, transfer)
	err := c.err
	if err == nil {
		err = e.acquire()
	}
	if err == nil && !e.zeros {
		e.zeroBlanks()
	}

	g := q.graph
	q.issuing.Lock()
	g.mu.Lock()
	if c.hostBytes > smallWrite && q.last != nil {
		_ = q.last.poll() // then it is copied
	}
	e.link()
	if c.follows != nil {
		e.follow(c.follows)
	}
	if err != nil {
		e.drop(e.refusal(err))
	}
	ready := e.advance()
	// With nothing in its way, a write is done at once from the caller's own slice.
	unhindered := ready && (e.prev == nil || !q.inOrder)
	atOnce := c.detach != nil && unhindered && (q.guarded || c.hostBytes > smallWrite)
	if c.detach != nil && !atOnce && e.stage == held {
		g.unlock()
		c.detach()
		g.mu.Lock()
		ready = e.advance()
	}
	if ready {
		e.issue()
	}
	q.issuing.Unlock()
	if atOnce {
		e.settle()
	}
	g.unlock()
	if q.trace != nil {
		q.trace.add(e)
	}
	return e
}

func (q *Queue) newCommand(c *command, transfer enqueuer) *Event {
	e := &Event{queue: q, kind: c.kind, name: c.name, noEvent: c.noEvent && q.trace == nil, upkeep: c.upkeep, zeros: c.zeros}
	e.work = work{transfer: transfer, launch: c.launch, then: c.then, spoils: c.spoils, afterAll: c.kind == CommandMarker || c.kind == CommandBarrier}
	if c.empty {
		e.transfer = q.drv.Marker
	}
	for _, before := range c.after {
		if before == nil {
			continue
		}
		e.afterAll = false
		if o := before.result.Load(); o == nil && before.queue.graph != q.graph {
			e.after = append(e.after, q.bridge(before))
		} else if o != &success {
			e.after = append(e.after, before)
		}
	}
	if c.launch != nil {
		e.uses = c.launch.uses // lent until it is retired
	} else {
		e.uses = slices.Clone(c.uses[:])
	}
	uses := e.uses
	e.uses = e.uses[:0]
	for _, u := range uses {
		if u.mem == nil {
			continue
		}
		if u.mem.owner.context != q.context {
			c.err = firstError(c.err, u.mem.elsewhere())
			continue
		}
		if c.empty && c.err == nil || u.bounds.Lo == u.bounds.Hi {
			u.bounds, u.rows, u.access = extent{}, nil, 0
		}
		e.uses = append(e.uses, u)
	}
	return e
}

// acquire holds the queue and the memory of a new command.
func (e *Event) acquire() error {
	hold := (*handle).hold
	if e.upkeep {
		hold = (*handle).holdAgain
	}
	if err := hold(e.queue.res); err != nil {
		return err
	}
	e.holdsQueue = true
	for i := range e.uses {
		if u := &e.uses[i]; !u.holds {
			if err := hold(u.mem.res); err != nil {
				return err
			}
			u.holds = true
		}
	}
	return nil
}

// partial is the error of a command in pieces, of which some were done.
type partial struct{ error }

func (p partial) Unwrap() error { return p.error }

// chain enqueues one command's pieces in order, and returns the event of the last.
func chain(s driver.Sync, pieces ...enqueuer) (driver.Event, error) {
	var last driver.Event
	for _, piece := range pieces {
		e, err := piece(s)
		if last != nil {
			if err != nil {
				err = partial{errors.Join(err, last.Wait(context.Background()))}
			}
			_ = last.Release() // its command goes on
		}
		if err != nil {
			return nil, err
		}
		last, s.After = e, []driver.Event{e}
	}
	return last, nil
}
