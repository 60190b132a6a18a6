package cl

import (
	"time"

	"github.com/clove-cl/clove/internal/cpu"
)

// Stats is the state of the built-in device, and what it has done since the process began. That
// includes kernels in Go, unless they ran as Go functions.
type Stats struct {
	BytesInUse  int64 // by buffers, images and the memory that kernels run in, in whole pages
	BytesKept   int64 // of closed buffers, for the next ones
	MemoryLimit int64 // see SetMemoryLimit

	Threads int // that may run at once
	Running int // threads that do
	Waiting int // threads that wait for their turn

	Launches int64 // that have run, to any end
	Failures int64 // those of them that went wrong, as for ErrFault
	Canceled int64 // those of them that were stopped

	Compiles    int64 // of a kernel to machine code
	CompileTime time.Duration
}

// ReadStats returns the built-in device's statistics, without stopping it. They are zeros if it cannot be opened.
func ReadStats() Stats {
	d, err := cpu.Open()
	if err != nil {
		return Stats{}
	}
	return Stats(d.Stats())
}

// SetMemoryLimit sets the bytes that the built-in device's buffers and images may take in all, and returns
// the limit before. Past it, making one fails with [ErrAllocationFailure]. A negative limit changes
// nothing, and [math.MaxInt64] is none.
//
// At first it is what CLOVE_MEMORY says, or else three quarters of the container's limit.
func SetMemoryLimit(bytes int64) int64 {
	_, _ = cpu.Open() // which sets the first, and whose failure Open reports
	return cpu.SetBudget(bytes)
}
