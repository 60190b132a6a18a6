package cl

import (
	"errors"
	"fmt"
	"reflect"
	"sync"
	"unsafe"

	"github.com/clove-cl/clove/internal/driver"
)

// NewSVM returns a buffer of n elements in shared virtual memory, whose addresses mean the same to
// the host and to kernels, so that it can hold pointers. A kernel that is given one such buffer may
// follow pointers into all others of the context. The contents are undefined. The garbage collector
// leaves this memory alone: it lasts until it or its queue is closed.
func NewSVM[T any](q *Queue, n int, flags ...MemoryFlags) (*Buffer[T], error) {
	size, err := bufferSize[T](q, n)
	if err != nil {
		return nil, err
	}
	all, needed := union(flags), SVMCoarseGrainBuffer
	if all&FineGrain != 0 {
		needed = SVMFineGrainBuffer
	}
	if all&SharedAtomics != 0 {
		needed |= SVMAtomics
	}
	if have := SVMCapabilities(q.device.ask().uint(driver.DeviceSVMCapabilities)); needed&^have != 0 {
		return nil, unsupported("%v on %s", needed&^have, q.device)
	}
	mem, err := holding(q.res, func() (*memory, error) { return q.allocSVM(size, all) })
	if err != nil {
		return nil, fmt.Errorf("%d bytes of shared virtual memory with flags %v: %w", size, all, err)
	}
	return &Buffer[T]{span{mem: mem, queue: q, size: size}}, nil
}

// allocSVM lays an ordinary buffer over the memory, which serves every command but a launch.
func (q *Queue) allocSVM(size int, flags MemoryFlags) (*memory, error) {
	c := q.context
	if flags&(ReadOnly|WriteOnly) == 0 {
		flags |= ReadWrite
	}
	svm, err := c.drv.AllocSVM(uint64(flags), uint64(max(size, 1)), 0)
	if err != nil {
		return nil, err
	}
	address := unsafe.Pointer(&svm[0])
	drv, err := c.drv.CreateBuffer(uint64(flags&^(FineGrain|SharedAtomics)|UseHostPtr), uint64(len(svm)), svm)
	if err != nil {
		return nil, errors.Join(err, c.drv.FreeSVM(address))
	}
	res := q.res.adopt("buffer", func() error {
		c.afterCommands(func() { _ = errors.Join(drv.Release(), c.drv.FreeSVM(address)) })
		return nil
	})
	return &memory{res: &handle{res}, drv: drv, context: c, size: size, svm: svm, flags: flags}, nil
}

// afterCommands calls f when the commands now in the context's queues have ended. The caller keeps
// the context from being freed until it returns, and from then on it does so itself.
func (c *Context) afterCommands(f func()) {
	queues := c.openQueues()
	if len(queues) == 0 {
		f()
		return
	}
	c.res.state.Add(user)
	var pending sync.WaitGroup
	for _, q := range queues {
		if q.res.hold() != nil {
			continue
		}
		if marker, err := q.drv.Marker(driver.Sync{}); err == nil {
			pending.Add(1)
			if marker.OnStatus(driver.Complete, func(error) { pending.Done() }) != nil {
				pending.Done()
			}
			_ = marker.Release() // the callback comes regardless
		}
		q.res.release()
	}
	go func() {
		pending.Wait()
		f()
		c.res.release()
	}()
}

// Address returns where element i of a buffer from [NewSVM] is, to be stored in a pointer that
// kernels follow: a uint64 on the Go side. I may be the length. Like indexing, it panics beyond
// that, and for any other buffer.
func (b *Buffer[T]) Address(i int) uint64 {
	if b.err != nil || b.mem.svm == nil || i < 0 || i > b.Len() {
		panic(fmt.Sprintf("cl: Address(%d) needs a buffer from NewSVM of at least that length, not %d of %v", i, b.Len(), reflect.TypeFor[T]()))
	}
	return uint64(uintptr(unsafe.Pointer(&b.mem.svm[0]))) + uint64(b.offset+i*sizeOf[T]())
}

// Shared returns the memory of a buffer from [NewSVM] with [FineGrain], which the host may use with
// no [Buffer.Map] until the buffer is closed.
func (b *Buffer[T]) Shared() ([]T, error) {
	return holding(b.mem.res, func() ([]T, error) {
		if b.mem.flags&FineGrain == 0 {
			return nil, driver.Errorf(driver.InvalidOperation, "Shared needs a buffer from NewSVM with FineGrain; use Map for others")
		} else if b.err != nil {
			return nil, b.err
		}
		return elementsOf[T](b.mem.svm[b.offset:][:b.size]), nil
	})
}
