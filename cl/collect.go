package cl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/clove-cl/clove/internal/driver"
)

// These take the ends of commands from the driver. All are called with the graph's lock.

// oldest returns the command that must be collected next on the way to e.
func (e *Event) oldest() *Event {
	if e.queue.inOrder {
		return e.queue.first
	}
	return e
}

// hasCollector reports whether somebody is waiting in the driver on the way to e.
func (e *Event) hasCollector() bool { return e.oldest().claimed || e.queue.runningUpTo }

// collect returns when an issued command has been retired. On the built-in device it runs it too.
func (e *Event) collect() {
	g := e.queue.graph
	if mayFuse := e.stage == issued && e.queue.guarded && e.oldest() != e; mayFuse && !e.hasCollector() {
		e.runUpTo()
	}
	for e.stage == issued {
		next := e.oldest()
		if next.claimed {
			g.await()
			continue
		}
		next.claimed = true
		g.unlock()
		err := next.waitInDriver()
		g.mu.Lock()
		next.conclude(err)
	}
}

// runUpTo has the built-in device run a command and those ahead of it in one wait, since it fuses no
// launch beyond the one that is waited for. The claim keeps the driver's event from being released.
func (e *Event) runUpTo() {
	q := e.queue
	e.claimed, q.runningUpTo = true, true
	q.graph.unlock()
	_ = e.drv.Wait(context.Background()) // it is asked again, in its turn
	q.graph.mu.Lock()
	e.claimed, q.runningUpTo = false, false
}

func (e *Event) waitInDriver() error {
	err := e.drv.Wait(context.Background())
	if err == nil && e.then != nil && e.result.Load() == nil {
		e.then()
	} else if err != nil && !e.queue.guarded {
		// It may be the wait that failed, and what comes next must not overtake the command.
		if status, unknown := e.driverStatus(); unknown != nil || status > Complete {
			_ = e.queue.drv.Finish(context.Background()) // err says enough
		}
	}
	return err
}

func (e *Event) driverStatus() (Status, error) {
	answer, err := e.drv.Info(driver.EventCommandExecutionStatus)
	if err != nil {
		return Queued, fmt.Errorf("the status of %s: %w", e.describe(), err)
	}
	return max(Failed, Status(number(answer))), nil
}

// conclude retires a command that the driver has ended with err.
func (e *Event) conclude(err error) {
	var o *outcome
	if admitted := e.queue.guarded && e.began; !admitted {
		o = e.verdict()
	}
	if err != nil && !e.queue.guarded {
		err = e.named(err)
	}
	if o == nil && e.isJudged() {
		err = e.judge(err)
	}
	switch {
	case o != nil:
	case err == nil:
		o = cmp.Or(e.spoils, &success)
	case e.stopped != nil && !errors.Is(err, ErrFault):
		o = e.stopped
	default:
		o = breakdown(err)
	}
	if e.noEvent {
		_ = e.drv.Release() // nobody is there to tell
	} else {
		e.queue.keep(e)
	}
	e.publish(o)
	e.retire()
}

// settle returns when a command has left its queue.
func (e *Event) settle() {
	for e.stage != retired && e.stage != dropped {
		if e.stage == issued {
			e.collect()
		} else {
			e.queue.graph.await()
		}
	}
}

// watch has a goroutine collect the command, once it has been issued. One serves an in-order queue.
func (e *Event) watch() {
	q := e.queue
	if e.watched = true; e.stage != issued || e.watcher {
		return
	}
	e.watcher = true
	if !q.inOrder {
		go func() {
			q.graph.mu.Lock()
			defer q.graph.unlock()
			e.collect()
		}()
		return
	}
	if q.wanted == nil {
		q.wanted = e
		go q.collectWanted()
	} else if e.serial > q.wanted.serial {
		q.wanted = e
	}
}

func (q *Queue) collectWanted() {
	q.graph.mu.Lock()
	defer q.graph.unlock()
	for q.wanted.stage == issued {
		q.wanted.collect()
	}
	q.wanted = nil
}

// poll collects what has ended of a command and those ahead of it, and waits for nothing else.
func (e *Event) poll() error {
	for e.stage == issued {
		next := e.oldest()
		if status, err := next.driverStatus(); err != nil || status > Complete {
			return err
		}
		next.collect()
	}
	return nil
}

// poll is Event.poll for all of the queue's commands.
func (q *Queue) poll() {
	for _, e := range q.commands() {
		if e.poll() != nil {
			e.watch()
		}
		if q.inOrder && e.stage != retired {
			return
		}
	}
}

// commands lists those that have not left the queue, oldest first.
func (q *Queue) commands() (all []*Event) {
	for e := q.first; e != nil; e = e.next {
		all = append(all, e)
	}
	return all
}

// sweepInterval is how long a command that nobody waits for may lie ended, and so keep its queue and
// its memory from the garbage collector.
const sweepInterval = 20 * time.Millisecond

func (q *Queue) armSweep() {
	if !q.sweeping {
		q.sweeping = true
		time.AfterFunc(sweepInterval, q.sweep)
	}
}

func (q *Queue) sweep() {
	_ = q.Flush() // whoever waits flushes again
	q.graph.mu.Lock()
	defer q.graph.unlock()
	q.poll()
	q.sweeping = false
	for e := q.first; e != nil && !q.sweeping; e = e.next {
		if e.stage == issued {
			q.armSweep()
		}
	}
}

// batch is some of a queue's ended events, whose driver objects are released together once the
// program has dropped them all. A cleanup for each event would cost more than the rest of a launch.
type batch struct {
	res    *handle
	events *[]driver.Event
}

const batchSize = 64

// keep makes e's driver object last as long as e, which holds the queue.
func (q *Queue) keep(e *Event) {
	if q.batch == nil || len(*q.batch.events) == batchSize || q.batch.res.hold() != nil {
		events := append(make([]driver.Event, 0, batchSize), e.drv)
		q.batch = &batch{events: &events, res: collectable(q.res.adopt("event's queue", func() (err error) {
			for _, e := range events {
				err = errors.Join(err, e.Release())
			}
			return err
		}))}
	} else {
		*q.batch.events = append(*q.batch.events, e.drv)
		q.batch.res.release()
	}
	e.batch = q.batch
}
