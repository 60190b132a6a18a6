package cpu

import (
	"sync"

	"github.com/clove-cl/clove/internal/check"
	"github.com/clove-cl/clove/internal/launch"
)

// Allocations is all the memory that an owner has allocated, any of which a stored pointer may lead to.
type Allocations struct {
	mu     sync.Mutex
	sizes  map[uint64]uint64 // by address
	sorted check.Heap        // nil after a change; few kernels need it
}

// Add notes memory from Alloc.
func (a *Allocations) Add(memory []byte) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.sizes == nil {
		a.sizes = map[uint64]uint64{}
	}
	a.sizes[launch.Address(memory)], a.sorted = uint64(len(memory)), nil
}

// Remove undoes Add.
func (a *Allocations) Remove(memory []byte) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.sizes, launch.Address(memory))
	a.sorted = nil
}

func (a *Allocations) heap() check.Heap {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.sorted == nil {
		a.sorted = check.NewHeap(a.sizes)
	}
	return a.sorted
}
