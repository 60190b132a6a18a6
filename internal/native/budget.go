package native

import (
	"fmt"
	"math"
	"sync"
	"sync/atomic"
)

var (
	inUse      atomic.Int64 // the cost of all buffers that have not been freed
	budgetLeft atomic.Int64 // below math.MaxInt64, so that zero is no budget
	budgetLock sync.Mutex   // held from the test of the budget until the buffer counts
)

func budget() int64 { return math.MaxInt64 - budgetLeft.Load() }

// cost is the memory that a buffer takes once all of it has been touched.
func cost(size int) int64 {
	page := int64(pageSize())
	return (max(int64(size), 1)-1)/page*page + page
}

// SetBudget sets the most bytes that WithinBudget lets buffers take, unless that is negative, and
// returns the budget before. Freed buffers are kept only while they fit too.
func SetBudget(bytes int64) int64 {
	if bytes < 0 {
		return budget()
	}
	defer spares.trimToBudget()
	return math.MaxInt64 - budgetLeft.Swap(math.MaxInt64-bytes)
}

// WithinBudget calls alloc, unless the buffer would pass the budget. Other buffers count too, but are
// never refused: they are what kernels need to run.
func WithinBudget(size int, alloc func(int) (*Buffer, error)) (*Buffer, error) {
	if budgetLeft.Load() == 0 {
		return alloc(size)
	}
	budgetLock.Lock()
	defer budgetLock.Unlock()
	if used, limit := inUse.Load(), budget(); cost(size) > limit-used {
		return nil, fmt.Errorf("%w: %d bytes are in use, and %d more would pass the device's limit of %d", ErrNoMemory, used, size, limit)
	}
	defer spares.trimToBudget()
	return alloc(size)
}

// Discount takes b out of the budget. It is for a large buffer of which little is ever touched.
func (b *Buffer) Discount() {
	inUse.Add(-b.cost)
	b.cost = 0
}

// Usage returns the bytes of the buffers that are in use, and of those that are kept for reuse.
func Usage() (used, kept int64) {
	spares.Lock()
	defer spares.Unlock()
	return inUse.Load(), int64(spares.bytes)
}

func (s *spareRooms) trimToBudget() { s.trim(int(max(min(maxSpareBytes, budget()-inUse.Load()), 0))) }
