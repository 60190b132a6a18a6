package cl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/clove-cl/clove/internal/driver"
)

// Queue sends commands to one device.
type Queue struct {
	res         *handle
	drv         driver.Queue
	context     *Context
	graph       *graph
	device      *Device
	limits      limits
	inOrder     bool
	guarded     bool // the driver asks before it runs a command, and can stop one
	ownsContext bool
	trace       *timeline // nil unless CLOVE_TRACE is set

	closing, closed atomic.Bool
	issuing         sync.Mutex // held while a command is added or issued

	// The graph's lock guards the rest.
	first, last *Event     // of the commands that are neither dropped nor retired
	barrier     *Event     // the newest that is not retired, if the queue is out of order
	released    []*Event   // held commands that are ready, for the goroutine that issues them
	wanted      *Event     // how far a goroutine is collecting, or nil
	sweeping    bool       // a timer is set
	runningUpTo bool       // somebody is in Event.runUpTo
	failures    []*outcome // for Finish, oldest first
	batch       *batch     // takes the next event
	userEvents  map[*Event]struct{}
}

// limits is what commands are checked against. Sizes are in bytes.
type limits struct {
	localMemory, alignment int
	bufferSize             uint64
	isCPU                  bool
}

func (d *Device) limits() (limits, error) {
	ask, failure := d.ask().strict()
	l := limits{
		localMemory: ask.int(driver.DeviceLocalMemSize), alignment: max(1, ask.int(driver.DeviceMemBaseAddrAlign)/8),
		bufferSize: ask.uint(driver.DeviceMaxMemAllocSize), isCPU: DeviceType(ask.uint(driver.DeviceType))&CPU != 0,
	}
	return l, *failure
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
		if err = errors.Join(err, failure); d.isBuiltin() { // a setting is wrong, and the next device has no checks
			break
		}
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
	limits, err := d.limits()
	if err != nil {
		return nil, fmt.Errorf("the limits of %s: %w", d, err)
	}
	return holding(c.res, func() (*Queue, error) {
		makeRoom()
		drv, err := c.drv.CreateQueue(d.drv, uint64(wanted))
		if err != nil {
			return nil, fmt.Errorf("a queue with %v on %s: %w", wanted, d, err)
		}
		q := &Queue{
			drv: drv, context: c, graph: c.graph, device: d, limits: limits, trace: trace,
			inOrder: wanted&OutOfOrder == 0, guarded: d.isBuiltin(), userEvents: map[*Event]struct{}{},
		}
		q.res = weighed(c.res.resource, "queue", queueWeight, drv.Release)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.queues = append(slices.DeleteFunc(c.queues, func(w weak.Pointer[Queue]) bool { return w.Value() == nil }), weak.Make(q))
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
		ask, failure := query(q.drv.Info).strict()
		info := QueueInfo{q.context, q.device, QueueProperties(ask.uint(driver.QueueProperties)), ask.int(driver.QueueReferenceCount)}
		return info, *failure
	})
}

// Marker returns an event that ends after the given ones or, with none, after every earlier command.
// It fails only if one of the given events does.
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

// Finish waits for all commands so far, and returns the failures among them that the program has not
// been given yet. If ctx ends first, it stops their kernels as [Event.Wait] would.
func (q *Queue) Finish(ctx context.Context) error {
	if err := q.res.hold(); err != nil {
		return err
	}
	defer q.res.release()
	err := q.finish(ctx)
	q.trace.flush()
	return errors.Join(q.unheardFailures(), err)
}

func (q *Queue) finish(ctx context.Context) error {
	g := q.graph
	g.mu.Lock()
	defer g.unlock()
	newest := g.serial
	for q.first != nil && q.first.serial <= newest {
		e := q.first
		if ctx.Done() == nil {
			e.settle()
			continue
		}
		// One that has failed may still be in the driver's queue, but will do nothing there.
		for e = q.last; e != nil && (e.serial > newest || e.result.Load() != nil); {
			e = e.prev
		}
		if e == nil {
			break
		}
		if ctx.Err() != nil {
			if q.poll(); e.result.Load() != nil {
				continue
			}
			q.context.cancel(cancellation{reason: ctx.Err(), covers: func(e *Event) bool { return e.queue == q && e.serial <= newest }})
			return ctx.Err()
		}
		done := e.ended()
		g.unlock()
		select {
		case <-done:
		case <-ctx.Done():
		}
		g.mu.Lock()
	}
	return nil
}
