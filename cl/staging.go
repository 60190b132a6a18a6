package cl

// OpenCL's sub-buffers start at multiples of a large alignment. The built-in device takes any offset.
// On another, a slice that starts elsewhere is staged: the kernel gets a copy, which is then copied back.

import (
	"slices"

	"github.com/clove-cl/clove/internal/core"
	"github.com/clove-cl/clove/internal/driver"
)

// staged is a slice whose copy is an argument.
type staged struct {
	use
	copy driver.Mem
}

// part returns the driver's object for the newest argument, which is a part of a buffer.
func (l *argList) part(q *Queue, s *span) (driver.Mem, error) {
	if own, ok := s.mem.drv.(*core.Mem); ok {
		return own.Part(uint64(s.offset), uint64(s.size))
	}
	if s.offset%q.limits.alignment == 0 {
		return s.mem.drv.SubBuffer(0, uint64(s.offset), uint64(s.size))
	}
	own, err := q.context.drv.CreateBuffer(uint64(ReadWrite), uint64(s.size), nil)
	if err == nil {
		l.staged = append(l.staged, staged{l.uses[len(l.uses)-1], own})
	}
	return own, err
}

// checkStaged refuses a launch in which a copy would hide that two arguments share memory.
func (l *argList) checkStaged() error {
	for _, s := range l.staged {
		if slices.ContainsFunc(l.uses, func(u use) bool {
			overlaps := u.param != s.param && u.allocation == s.allocation && u.bounds.Overlaps(s.bounds)
			return overlaps && (u.access|s.access)&writes != 0
		}) {
			k, q := &l.kernel, l.kernel.queue
			return &ArgError{Kernel: k.name, Index: int(s.param), Name: k.function.params[s.param].Name, Err: driver.Errorf(driver.MisalignedSubBufferOffset,
				"the slice starts at byte %d and overlaps another argument, for which %s needs a multiple of %d", s.bounds.Lo, q.device, q.limits.alignment)}
		}
	}
	return nil
}

// enqueueStaged enqueues a launch between its copies.
func (l *argList) enqueueStaged(sync driver.Sync) (driver.Event, error) {
	q := l.kernel.queue.drv
	var before, after []enqueuer
	for _, s := range l.staged {
		offset, size := uint64(s.bounds.Lo), uint64(s.bounds.Hi-s.bounds.Lo)
		before = append(before, func(sync driver.Sync) (driver.Event, error) {
			return q.CopyBuffer(sync, s.mem.drv, s.copy, offset, 0, size)
		})
		if s.access&writes != 0 {
			after = append(after, func(sync driver.Sync) (driver.Event, error) {
				return q.CopyBuffer(sync, s.copy, s.mem.drv, 0, offset, size)
			})
		}
	}
	return chain(sync, slices.Concat(before, []enqueuer{l.enqueueKernel}, after)...)
}
