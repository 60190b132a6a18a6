package cpu

import (
	"errors"
	"sync/atomic"
	"time"

	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/native"
)

// Stats is what a device is doing, and what the process's devices have done. Package cl documents the fields.
type Stats struct {
	BytesInUse, BytesKept, MemoryLimit int64
	Threads, Running, Waiting          int
	Launches, Failures, Canceled       int64
	Compiles                           int64
	CompileTime                        time.Duration
}

var counters struct {
	launches, failures, canceled atomic.Int64
	compiles, compileTime        atomic.Int64
}

// Stats reads each value once, while the device goes on.
func (d *Device) Stats() Stats {
	s, c := d.scheduler, &counters
	inUse, kept := native.Usage()
	return Stats{
		BytesInUse: inUse, BytesKept: kept, MemoryLimit: SetBudget(-1),
		Threads: len(s.current()), Running: s.running(), Waiting: int(s.waiters.Load()),
		Launches: c.launches.Load(), Failures: c.failures.Load(), Canceled: c.canceled.Load(),
		Compiles: c.compiles.Load(), CompileTime: time.Duration(c.compileTime.Load()),
	}
}

// countLaunches notes that so many have ended with err.
func countLaunches(n int, err error) {
	if counters.launches.Add(int64(n)); err == nil {
		return
	}
	if fault, ok := errors.AsType[*launch.Fault](err); ok && fault.Kind == launch.Canceled {
		counters.canceled.Add(int64(n))
	} else {
		counters.failures.Add(int64(n))
	}
}

// CountFailure notes that a launch which ran to its end has failed by its own account.
func CountFailure() { counters.failures.Add(1) }

func countCompile(took time.Duration) {
	counters.compiles.Add(1)
	counters.compileTime.Add(int64(took))
}
