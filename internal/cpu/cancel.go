package cpu

import (
	"sync"
	"sync/atomic"

	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/native"
)

// Cancel stops a launch from another goroutine. The zero value is ready, and serves one launch at a time.
type Cancel struct {
	lock      sync.Mutex
	stopped   atomic.Bool
	compiling atomic.Bool
	job       *job
}

// Stop makes the launch end soon, or never begin, with a launch.Canceled fault. A brief one may succeed.
func (c *Cancel) Stop() {
	c.lock.Lock()
	defer c.lock.Unlock()
	if c.stopped.Store(true); c.job != nil {
		native.Interrupt(&c.job.stop)
	}
}

// Stopped reports whether Stop has been called.
func (c *Cancel) Stopped() bool { return c != nil && c.stopped.Load() }

// attach makes j, which may be nil, the one that Stop stops.
func (c *Cancel) attach(j *job) {
	if c != nil {
		c.lock.Lock()
		defer c.lock.Unlock()
		c.job = j
	}
}

// Idle reports whether a launch that has been stopped is sure to touch no more of its memory, though
// it may take long to end: the compiler cannot be interrupted.
func (c *Cancel) Idle() bool { return c.stopped.Load() && c.compiling.Load() }

// aside runs a step that may compile, and that touches none of the launch's memory.
func (c *Cancel) aside(step func() error) (err error) {
	if c == nil {
		return step()
	}
	if c.compiling.Store(true); !c.Stopped() {
		err = step()
	}
	if c.compiling.Store(false); c.Stopped() {
		return &launch.Fault{Kind: launch.Canceled}
	}
	return err
}
