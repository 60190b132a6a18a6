package cl

import (
	"context"
	"unsafe"

	"github.com/clove-cl/clove/internal/driver"
)

// memory is one buffer or image of the driver's.
type memory struct {
	*allocation
	res    *handle
	drv    driver.Mem
	owner  *Queue    // which lasts as long
	base   *memory   // the buffer that an image lies in, or nil
	host   []byte    // the caller's slice or the shared virtual memory that it lies in, or nil
	svm    []byte    // host, where it is the latter
	pixels [3]uint64 // the size of an image
	flags  MemoryFlags
}

// newMemory has create make a memory object that q owns. It lies in base, or else has length bytes.
func (q *Queue) newMemory(what string, flags MemoryFlags, base *memory, create func(driver.Context) (_ driver.Mem, length int, _ error)) (*memory, error) {
	return holding(q.res, func() (*memory, error) {
		var length int
		drv, err := withRoom(func() (drv driver.Mem, err error) {
			drv, length, err = create(q.context.drv)
			return drv, err
		})
		if err != nil {
			return nil, err
		}
		m, parent, weight := &memory{drv: drv, owner: q, base: base, flags: flags}, q.res.resource, 0
		switch {
		case base == nil:
			m.allocation = q.newAllocation(length, flags&(CopyHostPtr|UseHostPtr) == 0)
			if flags&UseHostPtr == 0 {
				weight = length
			}
		case base.res.lent.Load() != nil: // closing that buffer must end all use of the caller's slice
			m.allocation, parent = base.allocation, base.res.resource
		default:
			m.allocation = base.allocation
		}
		m.res = weighed(parent, what, weight, drv.Release)
		return m, nil
	})
}

func (q *Queue) newAllocation(length int, empty bool) *allocation {
	a := &allocation{graph: q.graph, length: length}
	a.blank.Store(empty && length > 0 && !q.device.isBuiltin())
	return a
}

func (m *memory) isImage() bool { return m.pixels[0] != 0 }

// holdFor holds m for a command of q.
func (m *memory) holdFor(q *Queue) error {
	if m.owner.context != q.context {
		return m.elsewhere()
	}
	return m.res.hold()
}

func (m *memory) elsewhere() error {
	return driver.Errorf(driver.InvalidContext, "the %s belongs to another context than the queue", m.res.what)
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

func (m *memory) info(ask query) MemoryInfo {
	return MemoryInfo{
		Context:        m.owner.context,
		Type:           MemoryType(ask.uint(driver.MemType)),
		Flags:          MemoryFlags(ask.uint(driver.MemFlags)) | m.flags,
		Size:           ask.int(driver.MemSize),
		SVM:            m.svm != nil,
		MapCount:       ask.int(driver.MemMapCount),
		ReferenceCount: ask.int(driver.MemReferenceCount),
	}
}

func (m *memory) migrate(q *Queue, c command) *Event {
	c.kind, c.uses[0] = CommandMigrate, m.use(0, 0, m.length)
	return q.submit(c, func(s driver.Sync) (driver.Event, error) { return q.drv.Migrate(s, []driver.Mem{m.drv}, 0) })
}

// access returns what a map and its function do together.
func (mode MapMode) access() access {
	switch mode {
	case MapRead:
		return reads
	case MapOverwrite:
		return writes
	}
	return reads | writes
}

// mapped runs c, which enqueue makes a map of m, then calls f, and unmaps.
func (m *memory) mapped(ctx context.Context, q *Queue, c command,
	enqueue func(driver.Sync) (driver.Mapping, driver.Event, error), f func(driver.Mapping),
) (err error) {
	if err := q.res.hold(); err != nil {
		return err
	}
	defer q.res.release()
	if err := m.holdFor(q); err != nil {
		return err
	}
	defer m.res.release()
	var mapping driver.Mapping
	event := q.submit(c, func(s driver.Sync) (e driver.Event, err error) {
		mapping, e, err = enqueue(s)
		return e, err
	})
	if err = event.Wait(ctx); err != nil && !event.mayReachDriver() {
		return err
	}
	// Ending the map is a command too, which takes its turn whether or not the map has had its own.
	unmap := command{kind: CommandUnmap, uses: c.uses, follows: event, empty: c.empty, upkeep: true}
	switch u := &unmap.uses[0]; {
	case u.access == writes && err == nil:
		u.access = overwrites
	case u.access == writes && !q.guarded: // the driver may have thrown away what f was to overwrite
		unmap.spoils = heardOutcome(err, err)
	case u.access == reads || err != nil:
		u.access = 0
	}
	defer func() {
		ended := q.submit(unmap, func(s driver.Sync) (driver.Event, error) {
			if mapping.Data == nil {
				return q.drv.Marker(s)
			}
			return q.drv.Unmap(s, m.drv, unsafe.Pointer(unsafe.SliceData(mapping.Data)))
		})
		if err == nil {
			err = ended.Wait(ctx)
		}
	}()
	if err == nil {
		f(mapping)
	}
	return err
}

// mayReachDriver reports whether the driver has been given the command, or may yet be.
func (e *Event) mayReachDriver() bool {
	e.queue.graph.mu.Lock()
	defer e.queue.graph.unlock()
	return e.drv != nil || e.stage == held || e.stage == issuing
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
