package system

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/clove-cl/clove/internal/driver"
)

// Only its event tells that a command failed: clFinish succeeds regardless. So every command has
// one, which its queue holds until it has seen how the command ended.

// submit has call enqueue a command, and give it its handle and the memory that it borrows.
func (q *queue) submit(s driver.Sync, call func(*event) error) (driver.Event, error) {
	e := &event{object: object{lib: q.lib}, context: q.context, queue: q}
	for _, before := range s.After {
		e.after = append(e.after, before.(*event))
	}
	q.context.enqueuing.RLock()
	err := e.checkWaitList()
	if err == nil {
		err = call(e)
	}
	q.context.enqueuing.RUnlock()
	if err != nil {
		if e.memory != nil {
			e.memory.giveBack()
		}
		return nil, err
	}
	q.add(e)
	if s.Block {
		err = e.Wait(context.Background())
	}
	if err != nil || s.NoEvent {
		e.drop()
		return nil, err
	}
	return e, nil
}

// checkWaitList refuses a command that comes after a failure, which some drivers would never end.
func (e *event) checkWaitList() error {
	for _, before := range e.after {
		if e.context.userEventFailed {
			before.poll()
		}
		if o := before.outcome.Load(); o != nil && o.err != nil {
			return o.passedOn().report()
		}
	}
	return nil
}

// sweepInterval is the least number of commands between two looks at all of a queue's.
const sweepInterval = 64

func (q *queue) add(e *event) {
	e.holders.Add(1)
	q.mu.Lock()
	defer q.mu.Unlock()
	// Programs that never wait must not pile up events, nor keep more memory than is in use.
	if len(q.commands) >= max(q.sweepAt, sweepInterval) {
		q.sweep(true)
	} else if e.memory != nil {
		q.sweep(false)
	}
	e.previous, q.newest = q.newest, e
	q.commands = append(q.commands, e)
}

func (q *queue) trim() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.sweep(false)
}

// sweep lets go of the commands that have ended: all, or only those before the first that has not.
// The caller has q.mu.
func (q *queue) sweep(all bool) {
	if all {
		q.commands = slices.DeleteFunc(q.commands, q.retire)
		q.failures = slices.DeleteFunc(q.failures, func(o *outcome) bool { return !o.isNews() })
		q.sweepAt = 2*len(q.commands) + len(q.failures)
		return
	}
	for len(q.commands) > 0 && q.retire(q.commands[0]) {
		if q.commands[0] = nil; len(q.commands) == 1 {
			q.commands = q.commands[:0] // keeps the room
		} else {
			q.commands = q.commands[1:]
		}
	}
}

// retire lets go of a command if it has ended, and reports whether it had.
func (q *queue) retire(e *event) bool {
	o := e.poll()
	if o == nil {
		return false
	}
	if n := len(q.failures); o.isNews() && (n == 0 || q.failures[n-1].origin != o.origin) {
		q.failures = append(q.failures, o)
	}
	e.drop()
	return true
}

// unfinished holds and returns the commands that are not known to have ended.
func (q *queue) unfinished() []*event {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, e := range q.commands {
		e.holders.Add(1)
	}
	return slices.Clone(q.commands)
}

func (q *queue) Finish(ctx context.Context) (err error) {
	commands := q.unfinished()
	var unknown error // why the end of some command is not known
	if ctx.Done() == nil {
		err = q.lib.call(clFinish, q.handle)
	} else if len(commands) > 0 {
		unknown = commands[len(commands)-1].await(ctx) // in most queues the others end before it
	}
	for _, e := range commands {
		if unknown == nil && e.poll() == nil {
			unknown = e.await(ctx)
		}
		e.drop()
	}
	if unknown != nil {
		return unknown
	}
	return cmp.Or(q.news(), err)
}

// news returns the first failure that has not been heard, which then stands for the later ones.
func (q *queue) news() (first error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.sweep(true)
	for _, o := range q.failures {
		if o.isNews() {
			first = cmp.Or(first, o.report())
		}
	}
	q.failures = nil
	return first
}

// Release waits for the commands that have borrowed memory. If the driver cannot tell their end, the
// queue stays among the open ones, with that memory.
func (q *queue) Release() (err error) {
	q.mu.Lock()
	commands := q.commands
	q.commands = nil
	q.mu.Unlock()
	var stranded []*event
	for _, e := range commands {
		if e.memory != nil {
			if failure := e.await(context.Background()); failure != nil {
				err, stranded = failure, append(stranded, e)
				continue
			}
		}
		e.drop()
	}
	if openQueues.Delete(q); stranded != nil {
		openQueues.Store(q, stranded)
	}
	return errors.Join(err, q.lib.call(clReleaseCommandQueue, q.handle))
}
