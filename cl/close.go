package cl

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/clove-cl/clove/internal/core"
)

// Close waits for the queue's commands as [Queue.Finish] does, and frees it with its buffers,
// images and programs. Its user events that are still open fail first. It does not wait for a kernel
// that outlived a cancelled wait: it stops that, or else leaves it to end in the background.
//
// On the built-in device it also stops, after two seconds and with an error, a kernel whose results nobody
// could see any more. To bound the wait for any command, use [Queue.Shutdown].
func (q *Queue) Close() error {
	switch {
	case q == nil:
		return nil
	case q.ownsContext:
		return q.context.Close()
	}
	return q.close()
}

// Shutdown is [Queue.Close], but returns when ctx ends. It then stops the queue's kernels as
// [Queue.Finish] would, and the rest of the closing goes on in the background.
func (q *Queue) Shutdown(ctx context.Context) error {
	if q == nil || q.closed.Load() {
		return nil
	}
	q.refuseUserEvents()
	err := q.Finish(ctx)
	closed := make(chan error, 1)
	go func() { closed <- q.Close() }()
	select {
	case failure := <-closed:
		return errors.Join(err, failure)
	case <-ctx.Done():
		if errors.Is(err, ctx.Err()) {
			return err
		}
		return errors.Join(err, ctx.Err())
	}
}

func (q *Queue) close() error {
	if q.closed.Swap(true) {
		return nil
	}
	defer q.context.forget(q)
	q.refuseUserEvents()
	if unstoppable := q.stopAbandoned(); unstoppable {
		return errors.Join(q.unheardFailures(), q.res.close())
	}
	stopped := make(chan error, 1)
	overdue := time.AfterFunc(closeTime, func() { stopped <- q.stopUnseen() })
	err := q.Finish(context.Background())
	if !overdue.Stop() {
		err = errors.Join(err, <-stopped)
	}
	lent := q.res.lentMemory()
	err = errors.Join(err, q.res.close())
	for _, a := range lent {
		a.drain()
	}
	return err
}

// closeTime is how long Close lets a kernel run only for the sake of its faults.
var closeTime = 2 * time.Second

// stopUnseen stops the kernels that only write memory which closes with the queue, unless some other
// command or wait needs them.
func (q *Queue) stopUnseen() error {
	q.graph.mu.Lock()
	defer q.graph.unlock()
	commands := q.commands()
	reason := fmt.Errorf("it was still running %v after its queue was %w", closeTime, ErrClosed)
	q.context.cancel(cancellation{reason: reason, only: true, covers: func(e *Event) bool { return e.queue == q && e.isUnseen() }})
	for _, e := range commands {
		if o := e.result.Load(); o != nil && errors.Is(o.err, reason) {
			return fmt.Errorf("%s: %w", e.describe(), o.err)
		}
	}
	return nil
}

func (e *Event) isUnseen() bool {
	if e.launch == nil || !e.queue.guarded || e.launch.analysis != nil {
		return false
	}
	// A command buffer has no function, and may print.
	if f := e.launch.kernel.function; f == nil || f.drv.(*core.Kernel).Prints() {
		return false
	}
	for _, u := range e.uses {
		if outlasts := u.mem.owner != e.queue || u.mem.base != nil || u.mem.host != nil; outlasts && u.access&writes != 0 {
			return false
		}
	}
	return true
}
