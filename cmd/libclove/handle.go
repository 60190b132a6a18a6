//go:build linux

package main

import "C"

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/clove-cl/clove/internal/core"
	"github.com/clove-cl/clove/internal/driver"
)

// handle is a cl_context, a cl_mem or any of their kin: the address of a word in the arena, where
// the loader finds the dispatch table. The word stays when the object goes, so a stale handle still
// reaches this library, whose table then refuses it. Nothing here reads through a handle.
type handle uintptr

const (
	chunkSize  = 1 << 13 // handles: whole pages, even of 64 KiB
	maxHandles = 1 << 24
	// quarantine is how many other handles are released before one is used again.
	quarantine = 1 << 14
	wordSize   = unsafe.Sizeof(uintptr(0))
)

type chunk [chunkSize]atomic.Pointer[core.Object]

var table struct {
	dispatch         uintptr
	platform, device handle // the stub's
	arena            []uintptr
	chunks           [maxHandles / chunkSize]atomic.Pointer[chunk]

	mu   sync.Mutex
	used uint32
	free []uint32 // oldest first
}

// openTable reserves the arena, whose chunks become memory as they are needed.
func openTable(dispatch uintptr, platform, device handle) error {
	arena, err := unix.Mmap(-1, 0, int(maxHandles*wordSize), unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
	if err != nil {
		return driver.Errorf(driver.OutOfHostMemory, "reserving the table of handles: %w", err)
	}
	table.dispatch, table.platform, table.device = dispatch, platform, device
	table.arena = unsafe.Slice((*uintptr)(unsafe.Pointer(&arena[0])), maxHandles)
	return nil
}

// newHandle enters a new object into the table, until it is destroyed.
func newHandle(created driver.Object) handle {
	o := created.(core.Object)
	index, err := takeIndex()
	if err != nil {
		check(o.Release())
		check(err)
	}
	slot := &table.chunks[index/chunkSize].Load()[index%chunkSize]
	o.Header().Handle = uintptr(unsafe.Pointer(&table.arena[index]))
	o.Header().OnDestroy(func() {
		slot.Store(nil)
		table.mu.Lock()
		defer table.mu.Unlock()
		table.free = append(table.free, index)
	})
	slot.Store(&o)
	return handle(o.Header().Handle)
}

func takeIndex() (index uint32, err error) {
	table.mu.Lock()
	defer table.mu.Unlock()
	if len(table.free) > quarantine {
		index, table.free = table.free[0], table.free[1:]
		return index, nil
	}
	if index = table.used; index == maxHandles {
		return 0, driver.Errorf(driver.OutOfHostMemory, "there are %d objects already", maxHandles)
	}
	if index%chunkSize == 0 {
		words := memory(unsafe.Pointer(&table.arena[index]), chunkSize*uint64(wordSize))
		if err := unix.Mprotect(words, unix.PROT_READ|unix.PROT_WRITE); err != nil {
			return 0, driver.Errorf(driver.OutOfHostMemory, "growing the table of handles: %w", err)
		}
		table.chunks[index/chunkSize].Store(new(chunk))
	}
	table.used++
	table.arena[index] = table.dispatch
	return index, nil
}

// object returns what a handle stands for, or nil.
func (h handle) object() core.Object {
	if h == table.device {
		return must(core.RootDevice())
	}
	offset := uintptr(h) - uintptr(unsafe.Pointer(&table.arena[0]))
	if index := offset / wordSize; offset%wordSize == 0 && index < maxHandles {
		if c := table.chunks[index/chunkSize].Load(); c != nil {
			if o := c[index%chunkSize].Load(); o != nil {
				return *o
			}
		}
	}
	return nil
}

func as[T core.Object](h handle, code driver.Code) T {
	o, ok := h.object().(T)
	if !ok {
		check(driver.Errorf(code, "the handle %#x is null, released, of the wrong kind or from before a fork", uintptr(h)))
	}
	return o
}

func (h handle) device() *core.Device   { return as[*core.Device](h, driver.InvalidDevice) }
func (h handle) context() *core.Context { return as[*core.Context](h, driver.InvalidContext) }
func (h handle) queue() *core.Queue     { return as[*core.Queue](h, driver.InvalidCommandQueue) }
func (h handle) mem() *core.Mem         { return as[*core.Mem](h, driver.InvalidMemObject) }
func (h handle) sampler() *core.Sampler { return as[*core.Sampler](h, driver.InvalidSampler) }
func (h handle) program() *core.Program { return as[*core.Program](h, driver.InvalidProgram) }
func (h handle) kernel() *core.Kernel   { return as[*core.Kernel](h, driver.InvalidKernel) }
func (h handle) event() *core.Event     { return as[*core.Event](h, driver.InvalidEvent) }

func (h handle) optionalDevice() driver.Device {
	if h == 0 {
		return nil
	}
	return h.device()
}

// each converts a C array of handles.
func each[T any](handles []handle, convert func(handle) T) []T {
	if len(handles) == 0 {
		return nil
	}
	objects := make([]T, len(handles))
	for i, h := range handles {
		objects[i] = convert(h)
	}
	return objects
}

func devices(count uint32, list *handle) []driver.Device {
	return each(array(list, count, driver.InvalidValue), func(h handle) driver.Device { return h.device() })
}

func mems(count uint32, list *handle) []driver.Mem {
	return each(array(list, count, driver.InvalidValue), func(h handle) driver.Mem { return h.mem() })
}

// giveAll answers a call that makes several objects, or only counts them if to is null.
func giveAll[T driver.Object](objects []T, capacity uint32, to *handle, count *uint32) {
	fits := uint64(capacity) >= uint64(len(objects))
	for i, o := range objects {
		if to != nil && fits {
			unsafe.Slice(to, capacity)[i] = newHandle(o)
		} else {
			check(o.Release())
		}
	}
	require(to == nil || fits, driver.InvalidValue, "the list for the results is too short")
	store(count, uint32(len(objects)))
}
