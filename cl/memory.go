package cl

import (
	"context"
	"unsafe"

	"github.com/clove-cl/clove/internal/driver"
)

// memory is one buffer or image of the driver's.
type memory struct {
	res     *handle
	drv     driver.Mem
	context *Context
	size    int    // of a buffer, in bytes
	svm     []byte // the shared virtual memory that it lies in, or nil
	flags   MemoryFlags
}

// newMemory has create make a memory object that q owns.
func (q *Queue) newMemory(what string, create func(driver.Context) (driver.Mem, error)) (*memory, error) {
	return holding(q.res, func() (*memory, error) {
		drv, err := create(q.context.drv)
		if err != nil {
			return nil, err
		}
		return &memory{res: collectable(q.res.adopt(what, drv.Release)), drv: drv, context: q.context}, nil
	})
}

// holdFor holds m for a command of q.
func (m *memory) holdFor(q *Queue) error {
	if m.context != q.context {
		return driver.Errorf(driver.InvalidContext, "the %s belongs to another context than the queue", m.res.what)
	}
	return m.res.hold()
}

// Memory is a [*Buffer] of any type, or an [*Image].
type Memory interface {
	// Close frees the memory once the commands that use it have ended.
	Close() error
	isMemory()
}

// MemoryInfo describes a buffer or an image.
type MemoryInfo struct {
	Context        *Context
	Type           MemoryType
	Flags          MemoryFlags
	Offset, Size   int // in bytes, within the whole allocation
	SVM            bool
	MapCount       int
	ReferenceCount int
}

func (m *memory) info() MemoryInfo {
	ask := query(m.drv.Info)
	return MemoryInfo{
		Context:        m.context,
		Type:           MemoryType(ask.uint(driver.MemType)),
		Flags:          MemoryFlags(ask.uint(driver.MemFlags)) | m.flags,
		Size:           ask.int(driver.MemSize),
		SVM:            m.svm != nil,
		MapCount:       ask.int(driver.MemMapCount),
		ReferenceCount: ask.int(driver.MemReferenceCount),
	}
}

func (m *memory) migrate(q *Queue, c command) *Event {
	c.kind, c.memory[0] = CommandMigrate, m
	return q.submit(c, func(s driver.Sync) (driver.Event, error) { return q.drv.Migrate(s, []driver.Mem{m.drv}, 0) })
}

// mapped runs c, which enqueue makes a map of m, then calls use, and unmaps.
func (m *memory) mapped(ctx context.Context, q *Queue, c command,
	enqueue func(driver.Sync) (driver.Mapping, driver.Event, error), use func(driver.Mapping),
) (err error) {
	if err := m.holdFor(q); err != nil {
		return err
	}
	defer m.res.release()
	var mapping driver.Mapping
	event := q.submit(c, func(s driver.Sync) (e driver.Event, err error) {
		mapping, e, err = enqueue(s)
		return e, err
	})
	err = event.Wait(ctx)
	if mapping.Data != nil {
		defer func() { err = m.unmap(ctx, q, mapping, event, err) }()
	}
	if err == nil {
		use(mapping)
	}
	return err
}

func (m *memory) unmap(ctx context.Context, q *Queue, mapping driver.Mapping, mapEvent *Event, mapErr error) error {
	c := command{kind: CommandUnmap, always: true}
	if status, _ := mapEvent.status(); status > Complete {
		c.after = []*Event{mapEvent}
	}
	event := q.submit(c, func(s driver.Sync) (driver.Event, error) {
		return q.drv.Unmap(s, m.drv, unsafe.Pointer(unsafe.SliceData(mapping.Data)))
	})
	if mapErr != nil {
		_ = event.Err() // only follows from mapErr
		return mapErr
	}
	return event.Wait(ctx)
}

// firstError returns the first of errs that is not nil.
func firstError(errs ...error) error {
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}

func nilMemory() error { return driver.Errorf(driver.InvalidMemObject, "the buffer or image is nil") }
