package cl

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/clove-cl/clove/internal/driver"
)

// Queue sends commands to one device.
type Queue struct {
	res         *resource
	drv         driver.Queue
	context     *Context
	device      *Device
	localMemory int // the device's, in bytes
	inOrder     bool
	ownsContext bool
	trace       *timeline // nil unless CLOVE_TRACE is set

	troubled atomic.Bool // failures is not empty

	mu         sync.Mutex
	failures   []*outcome // of commands that never reached the driver, oldest first
	gates      []*Event   // of the last command, if the queue is in order
	batch      *batch     // takes the next event
	userEvents map[*Event]struct{}
}

// Open returns a queue on the device that CLOVE_DEVICE names, or else on the best one that works:
// a GPU if there is one. The queue has [Profiling], and a context of its own that closes with it.
func Open(properties ...QueueProperties) (*Queue, error) {
	devices, err := findDevices("")
	for _, d := range devices {
		q, failure := d.Open(properties...)
		if failure == nil {
			return q, nil
		}
		err = errors.Join(err, failure)
	}
	return nil, err
}

// Open is [Open] for this device.
func (d *Device) Open(properties ...QueueProperties) (*Queue, error) {
	c, err := NewContext(d)
	if err != nil {
		return nil, err
	}
	q, err := c.NewQueue(d, Profiling|union(properties))
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	q.ownsContext = true
	return q, nil
}

// NewQueue makes a queue for one of the context's devices.
func (c *Context) NewQueue(d *Device, properties ...QueueProperties) (*Queue, error) {
	if !slices.Contains(c.devices, d) {
		return nil, driver.Errorf(driver.InvalidDevice, "the device is not one of the context's")
	}
	wanted := union(properties)
	trace, err := newTimeline(d)
	if err != nil {
		return nil, err
	} else if trace != nil {
		wanted |= Profiling
	}
	return holding(c.res, func() (*Queue, error) {
		drv, err := c.drv.CreateQueue(d.drv, uint64(wanted))
		if err != nil {
			return nil, fmt.Errorf("a queue with %v on %s: %w", wanted, d, err)
		}
		q := &Queue{drv: drv, context: c, device: d, inOrder: wanted&OutOfOrder == 0, trace: trace, userEvents: map[*Event]struct{}{}}
		q.localMemory = d.ask().int(driver.DeviceLocalMemSize)
		q.res = c.res.adopt("queue", drv.Release)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.queues[q] = struct{}{}
		return q, nil
	})
}

// Context returns the queue's context.
func (q *Queue) Context() *Context { return q.context }

// Device returns the queue's device.
func (q *Queue) Device() *Device { return q.device }

// QueueInfo describes a queue.
type QueueInfo struct {
	Context        *Context
	Device         *Device
	Properties     QueueProperties
	ReferenceCount int
}

// Info describes the queue.
func (q *Queue) Info() (QueueInfo, error) {
	return holding(q.res, func() (QueueInfo, error) {
		ask := query(q.drv.Info)
		return QueueInfo{q.context, q.device, QueueProperties(ask.uint(driver.QueueProperties)), ask.int(driver.QueueReferenceCount)}, nil
	})
}

// Marker returns an event that ends after the given ones or, with none, after every earlier command.
func (q *Queue) Marker(after ...*Event) *Event {
	return q.submit(command{kind: CommandMarker, after: after}, q.drv.Marker)
}

// Barrier is a [Queue.Marker] that all later commands wait for.
func (q *Queue) Barrier(after ...*Event) *Event {
	return q.submit(command{kind: CommandBarrier, after: after}, q.drv.Barrier)
}

// Flush makes sure that the commands so far start, though nobody waits for them.
func (q *Queue) Flush() error {
	if err := q.res.hold(); err != nil {
		return err
	}
	defer q.res.release()
	return q.drv.Flush()
}

// Finish waits for all commands so far, and returns the first failure among them that the program
// has not been given yet. It treats ctx as [Event.Wait] does.
func (q *Queue) Finish(ctx context.Context) error {
	if err := q.res.hold(); err != nil {
		return err
	}
	defer q.res.release()
	err := q.drv.Finish(ctx)
	q.trace.flush()
	if first := q.unreported(); first != nil {
		q.mu.Lock()
		defer q.mu.Unlock()
		for _, failure := range q.failures {
			failure.reported.Store(true)
		}
		return errors.Join(first.err, err)
	}
	return err
}

// Close waits for the queue's commands as [Queue.Finish] does, and frees it with its buffers,
// images and programs. Its user events that are still open fail first.
func (q *Queue) Close() error {
	switch {
	case q == nil:
		return nil
	case q.ownsContext:
		return q.context.Close()
	}
	return q.close()
}

func (q *Queue) close() error {
	c := q.context
	c.mu.Lock()
	_, open := c.queues[q]
	delete(c.queues, q)
	c.mu.Unlock()
	if !open {
		return nil
	}
	q.failUserEvents()
	// A kernel that outlived a cancelled wait may never end, and the caller has given up on it.
	if d, ok := q.drv.(interface{ Abandoned() bool }); ok && d.Abandoned() && q.res.hold() == nil {
		q.res.closeAfter(func() { _ = q.drv.Finish(context.Background()) })
		return nil
	}
	return errors.Join(q.Finish(context.Background()), q.res.close())
}

func (q *Queue) failUserEvents() {
	q.mu.Lock()
	open := slices.Collect(maps.Keys(q.userEvents))
	q.mu.Unlock()
	for _, e := range open {
		e.end(fmt.Errorf("the queue of an open user event was %w", ErrClosed))
	}
}
