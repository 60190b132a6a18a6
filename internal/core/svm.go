package core

import (
	"cmp"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/launch"
)

// svmHeap is a context's shared virtual memory. Kernels can reach all of the host's memory, so an
// allocation adds only guards, and a known extent.
type svmHeap struct {
	mu     sync.RWMutex
	blocks []svmBlock // by falling address, since the system tends to map each below the last

	hasUnified atomic.Bool // it has ever had unified shared memory
}

type svmBlock struct {
	data  []byte
	owned *cpu.Memory
	unified
}

// search returns the index of the last block that starts at or below address.
func (h *svmHeap) search(address uint64) (index int, exact bool) {
	return slices.BinarySearchFunc(h.blocks, address, func(b svmBlock, address uint64) int {
		return cmp.Compare(address, launch.Address(b.data))
	})
}

// find returns the memory from address to the end of its allocation, or nil.
func (h *svmHeap) find(address uint64) []byte {
	if whole := h.around(address).data; whole != nil && address-launch.Address(whole) < uint64(len(whole)) {
		return whole[address-launch.Address(whole):]
	}
	return nil
}

// around returns the allocation that holds address or ends there, if there is one.
func (h *svmHeap) around(address uint64) svmBlock {
	h.mu.RLock()
	defer h.mu.RUnlock()
	if i, _ := h.search(address); i < len(h.blocks) {
		if data := h.blocks[i].data; address-launch.Address(data) <= uint64(len(data)) {
			return h.blocks[i]
		}
	}
	return svmBlock{}
}

func (h *svmHeap) freeAll() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, b := range h.blocks {
		b.owned.Free()
	}
	h.blocks = nil
}

// AllocSVM allocates shared virtual memory.
func (c *Context) AllocSVM(flags, size uint64, alignment uint32) ([]byte, error) {
	const fine, atomics = driver.MemSVMFineGrainBuffer, driver.MemSVMAtomics
	if flags&^(kernelAccess|fine|atomics) != 0 || bits.OnesCount64(flags&kernelAccess) > 1 || flags&(fine|atomics) == atomics {
		return nil, invalidValue("%#x is not a set of flags for shared virtual memory", flags)
	}
	return c.allocShared(unified{}, size, alignment)
}

func (c *Context) allocShared(u unified, size uint64, alignment uint32) ([]byte, error) {
	if bits.OnesCount32(alignment) > 1 {
		return nil, invalidValue("the alignment %d is not a power of two", alignment)
	}
	if limit := c.devices[0].maxAlloc(); size == 0 || size > limit {
		return nil, driver.Errorf(driver.InvalidBufferSize, "an allocation has 1 to %d bytes, not %d", limit, size)
	}
	align := max(uint64(alignment), cpu.MemAlign)
	storage, err := c.allocate(size + align - cpu.MemAlign)
	if err != nil {
		return nil, err
	}
	storage.clean() // the host and kernels reach it without a command that names it
	owned := storage.memory
	data := owned.Bytes()
	data = data[-launch.Address(data)&(align-1):][:size:size]

	c.allocations.Add(data)
	h := &c.svm
	h.mu.Lock()
	defer h.mu.Unlock()
	i, _ := h.search(launch.Address(data))
	h.blocks = slices.Insert(h.blocks, i, svmBlock{data, owned, u})
	return data, nil
}

// FreeSVM frees an allocation at once.
func (c *Context) FreeSVM(address unsafe.Pointer) error { return c.freeShared(address, false) }

func (c *Context) freeShared(address unsafe.Pointer, isUnified bool) error {
	if address == nil {
		return nil
	}
	h := &c.svm
	h.mu.Lock()
	defer h.mu.Unlock()
	i, exact := h.search(uint64(uintptr(address)))
	if !exact || isUnified != (h.blocks[i].kind != 0) {
		return invalidValue("%p is not an allocation of this kind of shared memory", address)
	}
	c.allocations.Remove(h.blocks[i].data)
	h.blocks[i].owned.Free()
	h.blocks = slices.Delete(h.blocks, i, i+1)
	return nil
}

// FreeSVM enqueues the freeing of allocations, by free if that is not nil.
func (q *Queue) FreeSVM(s driver.Sync, addresses []unsafe.Pointer, free func()) (driver.Event, error) {
	return q.enqueueTask(s, driver.CommandSVMFree, func() (err error) {
		if free != nil {
			free()
			return nil
		}
		for _, address := range addresses {
			err = cmp.Or(err, q.context.FreeSVM(address))
		}
		return err
	})
}

// checkShared checks that memory that starts in an allocation also ends in it.
func (c *Context) checkShared(memory []byte) error {
	if rest := c.svm.find(launch.Address(memory)); rest != nil && len(memory) > len(rest) {
		return invalidValue("%d bytes do not fit the %d that are left of the allocation", len(memory), len(rest))
	}
	return needHost(memory)
}

// CopySVM copies between any two places in memory.
func (q *Queue) CopySVM(s driver.Sync, dst, src []byte) (driver.Event, error) {
	return q.copyShared(s, driver.CommandSVMMemcpy, dst, src)
}

func (q *Queue) copyShared(s driver.Sync, kind uint32, dst, src []byte) (driver.Event, error) {
	if len(dst) != len(src) {
		return nil, invalidValue("the source has %d bytes, and the destination %d", len(src), len(dst))
	}
	if dst != nil && src != nil && overlap(dst, src) {
		return nil, errOverlap()
	}
	if err := cmp.Or(q.context.checkShared(dst), q.context.checkShared(src)); err != nil {
		return nil, err
	}
	return q.copy(s, kind, dst, src)
}

// FillSVM repeats a pattern over any memory.
func (q *Queue) FillSVM(s driver.Sync, dst, pattern []byte) (driver.Event, error) {
	return q.fillShared(s, driver.CommandSVMMemfill, dst, pattern)
}

func (q *Queue) fillShared(s driver.Sync, kind uint32, dst, pattern []byte) (driver.Event, error) {
	if err := q.context.checkShared(dst); err != nil {
		return nil, err
	}
	return q.fill(s, kind, dst, pattern, launch.Address(dst))
}

// MapSVM only waits: all shared memory is fine grained.
func (q *Queue) MapSVM(s driver.Sync, flags uint64, memory []byte) (driver.Event, error) {
	if len(memory) == 0 {
		return nil, invalidValue("the range to map is empty")
	}
	if err := cmp.Or(checkMapFlags(flags), q.context.checkShared(memory)); err != nil {
		return nil, err
	}
	return q.enqueue(s, driver.CommandSVMMap, nil)
}

// UnmapSVM only waits.
func (q *Queue) UnmapSVM(s driver.Sync, address unsafe.Pointer) (driver.Event, error) {
	if address == nil {
		return nil, invalidValue("the address to unmap is null")
	}
	return q.enqueue(s, driver.CommandSVMUnmap, nil)
}

// MigrateSVM only checks its arguments.
func (q *Queue) MigrateSVM(s driver.Sync, ranges [][]byte, flags uint64) (driver.Event, error) {
	return q.migrateShared(s, driver.CommandSVMMigrateMem, ranges, flags)
}

func (q *Queue) migrateShared(s driver.Sync, kind uint32, ranges [][]byte, flags uint64) (driver.Event, error) {
	err := checkMigration(len(ranges), flags)
	for _, memory := range ranges {
		err = cmp.Or(err, q.context.checkShared(memory))
	}
	if err != nil {
		return nil, err
	}
	return q.enqueue(s, kind, nil)
}
