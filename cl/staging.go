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

// samePart returns the object of an earlier argument that is the same bytes as the newest, or nil. A GPU's
// driver may lose what is written through one of two objects for the same memory.
func (l *argList) samePart() driver.Object {
	newest := &l.uses[len(l.uses)-1]
	i := slices.IndexFunc(l.uses, func(u use) bool { return u.mem == newest.mem && u.bounds == newest.bounds })
	if l.uses[i].param == newest.param {
		return nil
	}
	object := l.args[l.uses[i].param].Object
	for j := range l.staged {
		if s := &l.staged[j]; s.copy == object {
			s.access |= newest.access
		}
	}
	return object
}

// checkOverlaps refuses a launch in which two objects would hide that arguments share memory. Only a CPU's
// driver is sure to keep a sub-buffer in its parent.
func (l *argList) checkOverlaps() error {
	k, q := &l.kernel, l.kernel.queue
	for _, sub := range l.subBuffers {
		isCopy := slices.ContainsFunc(l.staged, func(s staged) bool { return s.copy == sub })
		if q.limits.isCPU && !isCopy {
			continue
		}
		for _, u := range l.uses {
			clashes := func(other use) bool {
				overlaps := other.allocation == u.allocation && other.bounds.Overlaps(u.bounds)
				return overlaps && l.args[other.param].Object != sub && (u.access|other.access)&writes != 0
			}
			if l.args[u.param].Object == sub && slices.ContainsFunc(l.uses, clashes) {
				return &ArgError{Kernel: k.name, Index: int(u.param), Name: k.function.params[u.param].Name, Err: badArg(
					"the slice overlaps another argument in part, so %s might lose what is written; pass the whole buffer, and offsets", q.device)}
			}
		}
	}
	return nil
}

// stagedSteps puts a launch between its copies.
func (l *argList) stagedSteps() []step {
	var before, after []step
	for _, s := range l.staged {
		offset, size := uint64(s.bounds.Lo), uint64(s.bounds.Hi-s.bounds.Lo)
		before = append(before, func(q driver.Queue, sync driver.Sync) (driver.Event, error) {
			return q.CopyBuffer(sync, s.mem.drv, s.copy, offset, 0, size)
		})
		if s.access&writes != 0 {
			after = append(after, func(q driver.Queue, sync driver.Sync) (driver.Event, error) {
				return q.CopyBuffer(sync, s.copy, s.mem.drv, 0, offset, size)
			})
		}
	}
	return slices.Concat(before, []step{l.issueKernel}, after)
}
