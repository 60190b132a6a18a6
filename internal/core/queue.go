package core

import (
	"context"
	"slices"

	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/driver"
)

// Queue is a command queue.
type Queue struct {
	header
	context    *Context
	device     *Device
	properties uint64
	list       []uint64 // the properties as a C program listed them
	maxRunners int
	alone      []Object       // itself, as what each of its events holds
	recording  *CommandBuffer // that takes its commands, in place of the graph; or nil

	// The graph's lock guards the rest.
	pending, ready eventList
	barrier        *Event // the newest that has not ended
	flushed        uint64 // the serial of the newest command that has been flushed
	runners        int
	waking         bool // a runner has been started, and has yet to claim a command
	stirred        bool

	failure       *failure // the one that later commands inherit
	failedAt      uint64   // the serial of its first command here
	failedBarrier bool     // it has passed a barrier, so commands that do not wait their turn get it too
}

// CreateQueue makes a queue for one of the context's devices.
func (c *Context) CreateQueue(device driver.Device, properties uint64) (driver.Queue, error) {
	if properties&^queueProperties != 0 {
		return nil, invalidValue("%#x is not a set of queue properties", properties)
	}
	return c.newQueue(device, properties, nil)
}

// CreateQueueFromList is CreateQueue with a C property list.
func (c *Context) CreateQueueFromList(device driver.Device, list []uint64) (driver.Queue, error) {
	const onDevice = driver.QueueOnDevice | driver.QueueOnDeviceDefault
	var properties uint64
	var sized bool
	err := eachProperty(list, driver.InvalidValue, func(name driver.Param, value uint64) error {
		switch {
		case name == driver.QueueProperties && value&^(queueProperties|onDevice) == 0:
			properties = value
		case name == driver.QueueSize:
			sized = true
		default:
			return invalidValue("a queue cannot have the property %#x = %#x", uint32(name), value)
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, err
	case properties&onDevice != 0:
		return nil, driver.Errorf(driver.InvalidQueueProperties, "the device has no queues of its own")
	case sized:
		return nil, invalidValue("only a queue on the device has a size")
	}
	return c.newQueue(device, properties, list)
}

func (c *Context) newQueue(device driver.Device, properties uint64, list []uint64) (driver.Queue, error) {
	d, err := ownDevice(device, c.devices)
	if err != nil {
		return nil, err
	}
	if err := holdAll[Object](c, d); err != nil {
		return nil, err
	}
	q := &Queue{context: c, device: d, properties: properties, list: list, maxRunners: max(d.facts.Threads, 2)}
	q.ready.which, q.alone = readyLinks, []Object{q}
	q.start(driver.InvalidCommandQueue)
	c.graph.mu.Lock()
	defer c.graph.mu.Unlock()
	c.graph.queues = append(c.graph.queues, q)
	return q, nil
}

// Release flushes the queue and takes away a reference. Its commands still run.
func (q *Queue) Release() error {
	q.flush()
	return release(q)
}

func (q *Queue) destroy() []Object {
	g := &q.context.graph
	g.mu.Lock()
	defer g.mu.Unlock()
	g.queues = slices.DeleteFunc(g.queues, func(other *Queue) bool { return other == q })
	return []Object{q.context, q.device}
}

// Info answers clGetCommandQueueInfo.
func (q *Queue) Info(name driver.Param) ([]byte, error) { return answer(name, q.info(name)) }

func (q *Queue) info(name driver.Param) any {
	switch name {
	case driver.QueueContext:
		return q.context
	case driver.QueueDevice:
		return q.device
	case driver.QueueReferenceCount:
		return q.users()
	case driver.QueueProperties:
		return q.properties
	case driver.QueuePropertiesArray:
		return q.list
	case driver.QueueDeviceDefault:
		return size(0)
	case driver.QueueSize:
		return driver.Errorf(driver.InvalidCommandQueue, "only a queue on the device has a size")
	}
	return nil
}

// Flush starts the commands so far, without waiting for them.
func (q *Queue) Flush() error {
	q.flush()
	return nil
}

func (q *Queue) flush() {
	g := &q.context.graph
	g.mu.Lock()
	defer g.unlock()
	q.flushed = g.serial
}

// Finish waits for the commands so far, and returns the first failure that is news.
func (q *Queue) Finish(ctx context.Context) error {
	g := &q.context.graph
	g.mu.Lock()
	last := q.pending.last
	if last == nil {
		defer g.mu.Unlock()
		if f := q.failure; f != nil && f.knownAt == 0 {
			g.tell(f)
			return f.err
		}
		return nil
	}
	if !last.inTurn {
		last = &Event{context: q.context, queue: q, status: driver.Queued, inTurn: true}
		g.add(last, nil)
	}
	if g.wait(ctx, last) == nil {
		return nil
	}
	return last.failure.err
}

// Marker enqueues a command that only waits.
func (q *Queue) Marker(s driver.Sync) (driver.Event, error) {
	return q.enqueue(s, driver.CommandMarker, nil)
}

// Barrier enqueues a marker that all later commands wait for.
func (q *Queue) Barrier(s driver.Sync) (driver.Event, error) {
	return q.enqueue(s, driver.CommandBarrier, nil)
}

// enqueue adds a command whose own arguments have been checked. The work is released in any case.
func (q *Queue) enqueue(s driver.Sync, kind uint32, w work) (driver.Event, error) {
	if q.recording != nil {
		q.recording.add(w)
		return nil, nil
	}
	err := q.checkWaitList(s.After)
	if err == nil {
		err = q.hold() // for the event
	}
	if err != nil {
		if w != nil {
			w.release()
		}
		return nil, err
	}
	e := &Event{context: q.context, queue: q, kind: kind, status: driver.Queued, work: w, guard: s.Guard}
	e.inTurn = q.properties&driver.QueueOutOfOrderExecModeEnable == 0 ||
		len(s.After) == 0 && (kind == driver.CommandMarker || kind == driver.CommandBarrier)
	if q.properties&driver.QueueProfilingEnable != 0 && !s.NoEvent && !s.Untimed {
		e.times = &times{driver.Queued: Now()}
	}
	if w != nil && q.context.svm.hasUnified.Load() {
		e.reach = w.reach()
	}

	g := &q.context.graph
	g.mu.Lock()
	g.add(e, s.After)
	if kind == driver.CommandBarrier {
		q.barrier = e
	}
	if s.Block {
		err = g.wait(context.Background(), e)
	} else {
		g.unlock()
	}

	if err != nil || s.NoEvent {
		drop(q)
		return nil, err
	}
	e.start(driver.InvalidEvent)
	return e, nil
}

func (q *Queue) checkWaitList(list []driver.Event) error {
	for _, item := range list {
		e, err := own[*Event](item, driver.InvalidEventWaitList, "an event of the wait list")
		if err != nil {
			return err
		}
		if e.context != q.context {
			return otherContext("an event of the wait list")
		}
	}
	return nil
}

// task is work that is a function, on memory objects that it holds.
type task struct {
	do       func() error
	mems     []*Mem
	dst, src []byte // all that it touches, unless dst is nil
}

func (t *task) run(*cpu.Cancel) error { return t.do() }
func (t *task) release()              { drop(t.mems...) }

func (t *task) reach() [][]byte {
	if t.src == nil {
		return [][]byte{t.dst}
	}
	return [][]byte{t.dst, t.src}
}

// enqueueTask adds a command that calls do, and keeps the memory objects alive until then.
func (q *Queue) enqueueTask(s driver.Sync, kind uint32, do func() error, mems ...*Mem) (driver.Event, error) {
	return q.submit(s, kind, &task{do: do, mems: mems})
}

func (q *Queue) submit(s driver.Sync, kind uint32, t *task) (driver.Event, error) {
	if err := holdAll(t.mems...); err != nil {
		return nil, err
	}
	return q.enqueue(s, kind, t)
}

// Native enqueues a function of the host, which gets the memory of the buffers.
func (q *Queue) Native(s driver.Sync, buffers []driver.Mem, f func(memory [][]byte)) (driver.Event, error) {
	mems, memory := make([]*Mem, len(buffers)), make([][]byte, len(buffers))
	for i, buffer := range buffers {
		m, err := q.context.buffer(buffer, "a buffer")
		if err != nil {
			return nil, err
		}
		m.storage.clean()
		mems[i], memory[i] = m, m.data
	}
	return q.enqueueTask(s, driver.CommandNativeKernel, func() error {
		f(memory)
		return nil
	}, mems...)
}
