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

// nothingShared is borrowSVM for a kernel that needs none. It is not empty, since older versions of
// the specification have no empty list, and NVIDIA's driver crashes on one.
func (c *clContext) nothingShared() (_ allocations, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.placeholder == nil {
		if c.placeholder, err = c.allocate(driver.MemReadWrite, 1, 0); err != nil {
			return nil, err
		}
	}
	c.placeholder.holders.Add(1)
	return allocations{c.placeholder}, nil
}

func (c *clContext) allocate(flags, size uint64, alignment uint32) (*allocation, error) {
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
	return &allocation{context: c, address: address, free: free}, nil
}

func (c *clContext) AllocSVM(flags, size uint64, alignment uint32) ([]byte, error) {
	a, err := c.allocate(flags, size, alignment)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.svm = append(slices.Clip(c.svm), a)
	return cMemory(a.address, size), nil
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
