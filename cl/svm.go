package cl

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/clove-cl/clove/internal/driver"
)

// NewSVM returns a buffer of n elements in shared virtual memory, whose addresses mean the same to
// the host and to kernels, so that it can hold pointers. A kernel that is given one such buffer may
// follow pointers into all others of the context. It holds zeros. The garbage collector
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
	ask, failure := q.device.ask().strict()
	if have := SVMCapabilities(ask.uint(driver.DeviceSVMCapabilities)); *failure != nil {
		return nil, *failure
	} else if needed&^have != 0 {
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
	m := &memory{allocation: q.newAllocation(size, true), drv: drv, owner: q, host: svm, svm: svm, flags: flags}
	if flags&FineGrain != 0 && m.blank.Swap(false) { // the host may look with no command
		clear(svm)
	}
	// Since this refers to m, it keeps the queue from the garbage collector too. Commands hold the
	// memory until they have ended.
	m.res = &handle{q.res.adopt("buffer", func() error {
		c.mu.Lock()
		c.svm = slices.DeleteFunc(slices.Clone(c.svm), func(other *memory) bool { return other == m })
		c.mu.Unlock()
		return errors.Join(drv.Release(), c.drv.FreeSVM(address))
	})}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.svm = append(slices.Clip(c.svm), m)
	return m, nil
}

func (c *Context) sharedMemory() []*memory {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.svm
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
