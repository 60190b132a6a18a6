package system

import (
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/clove-cl/clove/internal/driver"
)

// allocation is shared virtual memory. A launch names all of its context's allocations to the driver,
// which may then touch them, so each lasts until the program has freed it and those launches have ended.
type allocation struct {
	context *clContext
	address uintptr
	free    uintptr      // clSVMFree
	holders atomic.Int32 // besides the program
}

func (a *allocation) release() {
	if a.holders.Add(-1) < 0 {
		invoke(a.free, a.context.handle, a.address)
	}
}

type allocations []*allocation

// borrowSVM holds all the allocations that the program has not freed.
func (c *clContext) borrowSVM() allocations {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, a := range c.svm {
		a.holders.Add(1)
	}
	return c.svm
}

func (all allocations) giveBack() {
	for _, a := range all {
		a.release()
	}
}

func (all allocations) addresses() []uintptr {
	addresses := make([]uintptr, len(all))
	for i, a := range all {
		addresses[i] = a.address
	}
	return addresses
}

func (c *clContext) AllocSVM(flags, size uint64, alignment uint32) ([]byte, error) {
	alloc, err := c.lib.entry(clSVMAlloc)
	if err != nil {
		return nil, err
	}
	free, err := c.lib.entry(clSVMFree)
	if err != nil {
		return nil, err
	}
	address := invoke(alloc, c.handle, flags, size, alignment)
	if address == 0 {
		return nil, check(clSVMAlloc, int32(driver.MemObjectAllocationFailure))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.svm = append(slices.Clip(c.svm), &allocation{context: c, address: address, free: free})
	return cMemory(address, size), nil
}

func (c *clContext) FreeSVM(address unsafe.Pointer) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.svm, func(a *allocation) bool { return a.address == uintptr(address) })
	if i < 0 {
		return driver.Errorf(driver.InvalidValue, "%p is not an allocation of shared virtual memory", address)
	}
	c.svm[i].release()
	c.svm = slices.Concat(c.svm[:i], c.svm[i+1:])
	return nil
}
