package cl

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/clove-cl/clove/internal/core"
	"github.com/clove-cl/clove/internal/driver"
)

// demand is what some commands need of those before them: events, and the data that they read.
type demand struct {
	events map[*Event]bool
	data   map[*allocation]extents
}

func newDemand() demand { return demand{map[*Event]bool{}, map[*allocation]extents{}} }

func (d demand) add(e *Event) {
	for _, before := range e.after {
		d.events[before] = true
	}
	for i := range e.uses {
		if u := &e.uses[i]; u.access&reads != 0 {
			d.data[u.allocation] = d.data[u.allocation].Plus(u.bytes())
		}
	}
}

// take reports whether e is needed. The bytes that it replaces are then needed of no earlier command.
func (d demand) take(e *Event) bool {
	needed := d.events[e]
	for i := range e.uses {
		u := &e.uses[i]
		if wanted := d.data[u.allocation]; u.access&writes != 0 && len(wanted) > 0 && !e.zeros {
			needed = needed || len(wanted.Within(u.bytes())) > 0
			if u.access&fills != 0 {
				d.data[u.allocation] = wanted.Minus(u.bytes())
			}
		}
	}
	return needed
}

// cancellation is a wait that has been given up.
type cancellation struct {
	reason error
	target *Event            // the command that was waited for, or nil
	covers func(*Event) bool // the others that the wait was for
	idle   *Queue            // whose other commands have no claim on those, unless somebody waits; or nil
	only   bool              // it is for no command that it does not cover
}

// cancel stops the commands that only the wait depends on, and returns when those that were running
// have ended. It is called with the graph's lock.
func (c *Context) cancel(wait cancellation) {
	var commands, running []*Event
	for _, q := range c.openQueues() {
		commands = append(commands, q.commands()...)
	}
	slices.SortFunc(commands, func(a, b *Event) int { return cmp.Compare(b.serial, a.serial) })

	err := fmt.Errorf("canceled: %w", wait.reason)
	o := heardOutcome(err, fmt.Errorf("an earlier command was %w", err))
	ours, theirs := newDemand(), newDemand()
	for _, e := range commands { // from the newest, so that all who need one come before it
		if e.result.Load() != nil {
			continue
		}
		wanted := ours.take(e) && !wait.only || e == wait.target || wait.covers(e)
		awaited := e.waiters > 0 || e.subscribed && e != wait.target && wait.idle == nil
		claimed := theirs.take(e) || awaited
		if claimed || !wanted && e.queue != wait.idle {
			theirs.add(e)
		}
		if !wanted {
			continue
		}
		ours.add(e)
		// A transfer on the way soon ends by itself, and its data may yet serve others.
		mayLast := e.kind == CommandKernel || slices.ContainsFunc(e.after, (*Event).isOpenGate)
		e.abandoned = e.abandoned || mayLast
		stoppable := !claimed && !e.upkeep && (mayLast || e == wait.target)
		if stoppable && e.stop(o) {
			running = append(running, e)
		}
	}
	for _, e := range running {
		e.settle()
	}
}

func (e *Event) isOpenGate() bool { return e.kind == CommandUser && e.result.Load() == nil }

// stop fails a command if that can still be done, and reports whether it is running and about to end.
func (e *Event) stop(o *outcome) bool {
	switch {
	case e.stage == held:
		e.drop(o)
	case !e.queue.guarded:
	case !e.began:
		e.publish(o)
	default:
		if e.stopped = o; e.stage == issued {
			e.drv.(driver.Stopper).Stop()
			if e.drv.(*core.Event).Idle() { // it is in the compiler, which nobody need wait for
				e.publish(o)
				e.watch()
				return false
			}
		}
		return true
	}
	return false
}

// standsFor reports whether a wait for e is also one for an earlier command that e takes nothing from.
// A marker that names no event stands for its queue. And a kernel that writes nothing has no result
// to be asked for, so reading one of its buffers does that.
func (e *Event) standsFor(before *Event) bool {
	if before.serial > e.serial {
		return false
	} else if e.afterAll {
		return before.queue == e.queue
	}
	if e.kind == CommandKernel || before.kind != CommandKernel || slices.ContainsFunc(before.uses, func(u use) bool { return u.access&writes != 0 }) {
		return false
	}
	return slices.ContainsFunc(before.uses, func(theirs use) bool {
		return slices.ContainsFunc(e.uses, func(ours use) bool {
			return ours.allocation == theirs.allocation && ours.bounds.Overlaps(theirs.bounds)
		})
	})
}

// stopAbandoned stops the commands that a cancelled wait left to others who never came for them,
// and reports whether any remain that the driver cannot stop.
func (q *Queue) stopAbandoned() (unstoppable bool) {
	q.graph.mu.Lock()
	defer q.graph.unlock()
	abandoned := func(e *Event) bool { return e.abandoned && e.queue == q && e.result.Load() == nil }
	if !slices.ContainsFunc(q.commands(), abandoned) {
		return false
	}
	q.poll()
	q.context.cancel(cancellation{reason: fmt.Errorf("its wait was given up, and its queue was %w", ErrClosed), covers: abandoned, idle: q})
	return !q.guarded && slices.ContainsFunc(q.commands(), func(e *Event) bool { return abandoned(e) && e.stage == issued })
}
