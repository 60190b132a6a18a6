package core

// The event graph.
//
// Every unfinished command is in its queue's pending list, and counts its blockers: one for each
// unfinished event of its wait list, and one more if it must wait its turn and is not first in that
// list. All commands of an in-order queue wait their turn, and so do markers and barriers without a
// wait list. A command without blockers is ready. One lock guards a context's whole graph, and no
// command or callback runs under it.
//
// Waking a thread costs more than a small kernel does, so enqueuing wakes nobody. A goroutine that
// waits runs what it waits for itself, and nothing else, since any other command may never end.
// Ready commands go to background runners only when somebody needs them to: when their queue has
// been flushed, when a waiter has gone to sleep, or when they have lain for a tick of a timer. The
// timer stops when the commands do, so an idle context uses no CPU.
//
// A failure passes along wait lists, and to the later commands of its queue that wait their turn.
// Once the host has been told of it, commands enqueued from then on run again. So a failure never
// goes unnoticed, and it does not ruin the queue. Package cl has a finer rule, which it applies
// through a guard on each command.

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/clove-cl/clove/internal/driver"
)

// tick is how long a ready command is left for a waiter to run.
const tick = 500 * time.Microsecond

type graph struct {
	mu       sync.Mutex
	serial   uint64   // of the newest command
	queues   []*Queue // all that are alive
	stirred  []*Queue // those that may have ready commands
	settling []*Event // ready commands with nothing to run, which end at once
	after    []func() // what to call when the lock has been given up
	sleepers int

	timer   *time.Timer
	armed   bool
	armedAt uint64 // the serial when the timer was set
}

// failure is why a command failed, shared with all those that failed because of it.
type failure struct {
	err     error
	origin  *Event // nil for a cancellation
	knownAt uint64 // the first serial after the host was told, or 0
}

// reach is the first serial that the failure does not pass to through a queue.
func (f *failure) reach() uint64 { return cmp.Or(f.knownAt, math.MaxUint64) }

// tell notes that the host knows of a failure.
func (g *graph) tell(f *failure) {
	if f.knownAt == 0 {
		f.knownAt = g.serial + 1
	}
}

// unlock finds a runner or sets the timer for each ready command, gives up the lock, and makes the
// calls that had to wait for that.
func (g *graph) unlock() {
	g.settle()
	g.dispatch()
	after := g.after
	g.after = nil
	g.mu.Unlock()
	for _, f := range after {
		f()
	}
}

// dispatch starts a runner for each queue whose ready commands are needed, one at a time: the
// runner claims its command only when it is awake, so a waiter that comes sooner can still have it.
func (g *graph) dispatch() {
	g.stirred = slices.DeleteFunc(g.stirred, func(q *Queue) bool {
		if e := q.ready.first; e != nil && !q.waking && q.runners < q.maxRunners {
			if g.sleepers == 0 && e.serial > q.flushed {
				return false
			}
			q.waking = true
			q.runners++
			go g.runInBackground(q)
		}
		q.stirred = false
		return true
	})
	if len(g.stirred) > 0 && !g.armed {
		g.arm()
	}
}

// stir makes the next dispatch look at a queue.
func (g *graph) stir(q *Queue) {
	if !q.stirred {
		q.stirred = true
		g.stirred = append(g.stirred, q)
	}
}

func (g *graph) arm() {
	g.armed, g.armedAt = true, g.serial
	if g.timer == nil {
		g.timer = time.AfterFunc(tick, g.onTick)
	} else {
		g.timer.Reset(tick)
	}
}

// onTick flushes overdue commands. While commands keep coming it sets the timer again, which spares
// the enqueuing thread that system call.
func (g *graph) onTick() {
	g.mu.Lock()
	defer g.unlock()
	for _, q := range g.stirred {
		q.flushed = max(q.flushed, g.armedAt)
	}
	if g.armed = false; g.serial != g.armedAt {
		g.arm()
	}
}

func (g *graph) runInBackground(q *Queue) {
	g.mu.Lock()
	defer g.unlock()
	for q.waking = false; q.ready.first != nil; {
		g.stir(q)
		g.run(q.ready.first, g.serial)
	}
	q.runners--
}

// run runs a ready command, without the lock meanwhile. It may take later ones along, up to a serial.
func (g *graph) run(e *Event, upTo uint64) {
	e.queue.ready.remove(e)
	g.advance(e, driver.Running)
	if c := reserveChain(e, upTo); c != nil {
		g.runChain(c)
	} else {
		g.unlock()
		err := e.execute(e.work.run)
		g.mu.Lock()
		g.end(e, err)
	}
	g.settle()
}

// end retires a command that has run.
func (g *graph) end(e *Event, err error) {
	if err != nil {
		e.inherit(cmp.Or(e.canceled, &failure{err: err, origin: e}))
	}
	g.retire(e)
}

// add puts a new command into the graph, after the events of its wait list.
func (g *graph) add(e *Event, waitList []driver.Event) {
	q := e.queue
	g.serial++
	e.serial = g.serial
	for _, before := range waitList {
		e.dependOn(before.(*Event))
	}
	if q.barrier != nil && !e.inTurn {
		e.dependOn(q.barrier)
	}
	if q.pending.first == nil {
		q.counts.Add(oneHold)
	} else if e.inTurn {
		e.blockers++
	}
	q.pending.push(e)
	if e.blockers == 0 {
		g.ready(e)
	}
}

func (e *Event) dependOn(before *Event) {
	if before.ended() {
		e.inherit(before.failure)
		return
	}
	e.blockers++
	e.waitsFor = append(e.waitsFor, before)
	before.dependents = append(before.dependents, e)
}

func (e *Event) inherit(f *failure) {
	if e.failure == nil {
		e.failure = f
	}
}

func (g *graph) unblock(e *Event) {
	if e.blockers--; e.blockers == 0 {
		g.ready(e)
	}
}

// failureFor returns the failure that passes to e through its queue, or nil.
func (q *Queue) failureFor(e *Event) *failure {
	exposed := e.guard == nil && (e.inTurn || q.failedBarrier)
	if f := q.failure; f != nil && exposed && q.failedAt < e.serial && e.serial < f.reach() {
		return f
	}
	return nil
}

func (g *graph) ready(e *Event) {
	q := e.queue
	e.inherit(q.failureFor(e))
	e.waitsFor = nil
	if e.work == nil || e.failure != nil {
		g.settling = append(g.settling, e)
		return
	}
	g.advance(e, driver.Submitted)
	q.ready.push(e)
	g.stir(q)
}

// advance changes a command's status, and arranges for the callbacks that are then due.
func (g *graph) advance(e *Event, status int32) {
	if e.times != nil {
		e.times.reach(e.status, status)
	}
	e.status = status
	if len(e.callbacks) == 0 {
		return
	}
	e.callbacks = slices.DeleteFunc(e.callbacks, func(c callback) bool {
		due := status <= c.status
		if due {
			g.call(e, c)
		}
		return due
	})
}

func (g *graph) call(e *Event, c callback) {
	var err error
	if e.ended() {
		err = e.err()
	}
	g.after = append(g.after, func() {
		defer drop(e)
		c.f(err)
	})
}

// settle is a loop, where recursion would overflow on a long chain of markers or failures.
func (g *graph) settle() {
	for i := 0; i < len(g.settling); i++ {
		e := g.settling[i]
		if e.work != nil {
			g.after = append(g.after, e.work.release)
		}
		g.retire(e)
	}
	clear(g.settling)
	g.settling = g.settling[:0]
}

func (g *graph) retire(e *Event) {
	e.work, e.guard, e.reach = nil, nil, nil
	if e.failure == nil {
		g.advance(e, driver.Complete)
	} else {
		g.advance(e, int32(driver.CodeOf(e.err())))
	}
	if e.queue != nil {
		g.leaveQueue(e)
	}
	for _, next := range e.dependents {
		next.inherit(e.failure)
		g.unblock(next)
	}
	e.dependents = nil
	if e.done != nil {
		close(e.done)
	}
}

func (g *graph) leaveQueue(e *Event) {
	q := e.queue
	if f := e.failure; f != nil && (q.failure == nil || cmp.Or(cmp.Compare(f.reach(), q.failure.reach()), cmp.Compare(q.failedAt, e.serial)) > 0) {
		q.failure, q.failedAt, q.failedBarrier = e.failure, e.serial, false
	}
	if q.barrier == e {
		q.barrier = nil
		q.failedBarrier = q.failedBarrier || e.failure != nil
	}
	wasFirst := q.pending.first == e
	q.pending.remove(e)
	if next := q.pending.first; next == nil {
		g.dropQueue(q)
	} else if wasFirst && next.inTurn {
		g.unblock(next)
	}
}

// dropQueue gives up the hold of a queue's pending commands. Only the last hold runs destructors,
// and so only that has to wait for the lock to be free.
func (g *graph) dropQueue(q *Queue) {
	if q.counts.Add(^uint64(0)) == 0 {
		g.after = append(g.after, func() { finalize(q) })
	}
}
