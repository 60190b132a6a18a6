package cl

// The command graph.
//
// A command lists its uses of memory, and each allocation remembers the unfinished commands that use
// it (use.go). That orders commands across queues, carries failures along with the data (taint.go),
// tells what a cancelled wait may stop (cancel.go), and finds the memory that needs zeros (zero.go).
//
// Drivers are given no wait lists and no user events, since they cannot take a command back, and
// what they do after a failure is their own affair. A command is held here until all that it waits
// for has ended, or is ahead of it in the same queue of the driver's with nothing known to be wrong.
// Then it is issued. It is retired, which records what became of its memory, when somebody collects
// its end from the driver (collect.go). The built-in device also asks before it runs each command,
// so it never runs one on the output of a failure.
//
// One lock guards a context's graph. A queue's own lock, which is taken first, keeps its commands
// in one order here and in the driver.

import (
	"errors"
	"slices"
	"sync"

	"github.com/clove-cl/clove/internal/driver"
)

type graph struct {
	mu      sync.Mutex
	changed sync.Cond // a command has been issued, dropped or retired
	serial  uint64    // of the newest command
	woken   []*Event  // held commands to look at again
}

func newGraph() *graph {
	g := new(graph)
	g.changed.L = &g.mu
	return g
}

// stage is how far a command has come.
type stage uint8

const (
	held    stage = iota
	dropped       // it failed while held and has left its queue, but keeps its turn on its memory
	issuing
	issued
	retired
)

// node is the part of an Event that the graph's lock guards.
type node struct {
	stage      stage
	serial     uint64
	prev, next *Event   // in its queue
	after      []*Event // the events that it names, whose failures it shares
	follows    []*Event // the commands that it only comes after
	parkedOn   *Event   // what holds it
	parked     []*Event // what it holds
	uses       []use
	drv        driver.Event

	began     bool     // it may have changed memory
	claimed   bool     // somebody is waiting for it in the driver
	watched   bool     // it must be collected though nobody asks
	watcher   bool     // a goroutine is on its way to do that
	abandoned bool     // a cancelled wait left it running
	waiters   int      // in Wait
	stopped   *outcome // how it fails, should Stop end it
	epoch     uint64   // of hearings, when it was enqueued
	heardAt   uint64   // the epoch that began when Wait returned its failure, or 0

	followsRoom [2]*Event
}

// unlock moves on the commands that have been woken, and gives up the lock.
func (g *graph) unlock() {
	g.proceed()
	g.mu.Unlock()
}

// await gives up the lock until something may have changed.
func (g *graph) await() {
	if len(g.woken) > 0 {
		g.proceed()
	} else {
		g.changed.Wait()
	}
}

// proceed is a loop, where recursion would overflow on a long chain of failures.
func (g *graph) proceed() {
	for i := 0; i < len(g.woken); i++ {
		if e := g.woken[i]; e.advance() {
			q := e.queue
			if q.released = append(q.released, e); len(q.released) == 1 {
				go q.issueReleased()
			}
		}
	}
	clear(g.woken)
	g.woken = g.woken[:0]
}

// wake tells those who wait for e that it has moved on.
func (e *Event) wake() {
	g := e.queue.graph
	for _, next := range e.parked {
		if next.parkedOn == e {
			next.parkedOn, g.woken = nil, append(g.woken, next)
		}
	}
	e.parked = nil
	g.changed.Broadcast()
}

// link puts a new command into the graph.
func (e *Event) link() {
	q := e.queue
	q.graph.serial++
	e.serial, e.epoch, e.follows = q.graph.serial, hearings.Load(), e.followsRoom[:0]
	for i := range e.uses {
		e.uses[i].enter(e)
	}
	if q.barrier != nil {
		e.follow(q.barrier)
	}
	if e.kind == CommandBarrier && !q.inOrder {
		q.barrier = e
	}
	if e.prev = q.last; e.prev == nil {
		q.first = e
	} else {
		e.prev.next = e
	}
	q.last = e
}

func (e *Event) follow(before *Event) {
	if n := len(e.follows); n == 0 || e.follows[n-1] != before {
		e.follows = append(e.follows, before)
	}
}

// unlink takes a command out of its queue.
func (e *Event) unlink() {
	q := e.queue
	if e.prev == nil {
		q.first = e.next
	} else {
		e.prev.next = e.next
	}
	if e.next == nil {
		q.last = e.prev
	} else {
		e.next.prev = e.prev
	}
	e.prev, e.next = nil, nil
}

// advance parks or retires a command that has not been issued, or reports that it is ready for that.
func (e *Event) advance() (ready bool) {
	if e.stage > dropped || e.parkedOn != nil {
		return false
	}
	if o := e.namedFailure(); o != nil && e.stage == held {
		e.drop(o)
	}
	blocker := e.blocker()
	if blocker == nil && e.stage == held {
		o := e.dataFailure()
		if o == nil {
			return true
		}
		e.drop(o)
		blocker = e.blocker()
	}
	if blocker == nil {
		e.retire()
		return false
	}
	e.parkedOn, blocker.parked = blocker, append(blocker.parked, e)
	if blocker.stage == issued {
		blocker.watch()
	}
	return false
}

// blocker returns something that keeps a command from being issued or, once dropped, from being retired.
func (e *Event) blocker() *Event {
	if e.launch != nil && e.launch.analysis != nil {
		return e.launch.analysis
	}
	q := e.queue
	ahead := func(before *Event) bool {
		inTurn := e.stage == held && q.inOrder && before.queue == q
		failsUnseen := before.isJudged() && !q.guarded // the driver would go on with what it has left
		return inTurn && before.stage == issued && before.result.Load() == nil && !failsUnseen
	}
	if e.stage == held {
		for _, before := range e.after {
			if before.result.Load() == nil && !ahead(before) {
				return before
			}
		}
		prevIsUnissued := e.prev != nil && e.prev.stage != issued
		waitsForAll := e.prev != nil && e.afterAll
		if q.inOrder && prevIsUnissued || !q.inOrder && waitsForAll {
			return e.prev
		}
	}
	// Whether a taint reaches e is known only when those before it have had their effect.
	suspect := slices.ContainsFunc(e.uses, func(u use) bool { return u.nearTaint() })
	for _, before := range e.follows {
		if before.stage != retired && (suspect || !ahead(before)) {
			return before
		}
	}
	return nil
}

// drop fails a command that the driver does not have.
func (e *Event) drop(o *outcome) {
	e.stage, e.parkedOn = dropped, nil
	e.unlink()
	e.publish(o)
	e.queue.graph.woken = append(e.queue.graph.woken, e)
}

// issueReleased issues the commands that were held and are now ready.
func (q *Queue) issueReleased() {
	g := q.graph
	for more := true; more; {
		q.issuing.Lock()
		g.mu.Lock()
		if e := q.released[0]; e.advance() {
			e.issue()
		}
		g.proceed()
		q.released[0] = nil
		q.released = q.released[1:]
		more = len(q.released) > 0
		g.mu.Unlock()
		q.issuing.Unlock()
	}
	_ = q.Flush() // whoever waits for them flushes again
}

// issue hands a ready command to the driver, without the graph's lock meanwhile.
func (e *Event) issue() {
	q := e.queue
	e.stage = issuing
	q.graph.unlock()
	s := driver.Sync{Untimed: e.noEvent}
	if q.guarded {
		s.Guard = (*guard)(e)
	}
	drv, err := e.enqueue(s)
	if err == nil {
		e.endBlanks()
	}
	q.graph.mu.Lock()
	e.releaseUses(false)
	if err != nil {
		_, partly := errors.AsType[partial](err)
		e.began = e.began || partly
		e.drop(e.refusal(err))
		return
	}
	e.stage, e.drv = issued, drv
	if !q.guarded {
		e.began = true
		e.forwardCallbacks()
	} else if e.stopped != nil {
		drv.(driver.Stopper).Stop()
	}
	if e.watched {
		e.watch()
	}
	q.armSweep()
	e.wake()
}

// guard is an Event as the built-in device sees it.
type guard Event

// Admit lets the command run, unless it has been cancelled or something that it needs has failed.
func (gd *guard) Admit() error {
	e := (*Event)(gd)
	q := e.queue
	q.graph.mu.Lock()
	defer q.graph.unlock()
	if q.inOrder && e.prev != nil {
		e.prev.collect()
	}
	if e.began { // this is a later piece of it
		return nil
	}
	if o := e.verdict(); o != nil {
		e.publish(o)
		return o.err
	}
	e.began = true
	e.reach(Running, nil)
	return nil
}

// AdmitEarly lets a launch run together with those before it, unless it has to see their ends first.
func (gd *guard) AdmitEarly() bool {
	e := (*Event)(gd)
	q := e.queue
	q.graph.mu.Lock()
	defer q.graph.unlock()
	if e.prev == nil || e.prev.isJudged() || len(e.prev.callbacks)+len(e.callbacks) > 0 || e.verdict() != nil {
		return false
	}
	e.began = true
	return true
}

// verdict returns how a command fails whatever the driver makes of it, or nil.
func (e *Event) verdict() *outcome {
	if o := e.result.Load(); o != nil {
		return o
	}
	if o := e.namedFailure(); o != nil {
		return o
	}
	return e.dataFailure()
}

// retire takes a command whose outcome is published out of the graph.
func (e *Event) retire() {
	q := e.queue
	if e.stage != dropped {
		e.unlink()
	}
	e.stage = retired
	if q.barrier == e {
		q.barrier = nil
	}
	for i := range e.uses {
		e.uses[i].leave()
	}
	e.recordEffects()
	e.releaseUses(true)
	uses := e.uses
	if e.uses = nil; e.result.Load() != &success { // for lift
		for _, u := range uses {
			u.mem = nil
			e.uses = append(e.uses, u)
		}
	}
	if e.launch != nil {
		e.launch.recycle()
	}
	if e.holdsQueue {
		q.res.release()
	}
	clear(e.followsRoom[:])
	e.after, e.follows, e.work = nil, nil, work{}
	e.wake()
}
