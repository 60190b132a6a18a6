package core

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/launch"
)

// rect is a checked region of memory. Its rows are disjoint, and lie in the order of their addresses.
type rect struct {
	cpu.Rect           // Data runs from the first byte to the last
	region   [3]uint64 // bytes, rows and slices
}

// mulAdd is a*b + c, or the largest number if that overflows, which then fails any test of bounds.
func mulAdd(a, b, c uint64) uint64 {
	high, low := bits.Mul64(a, b)
	sum, carry := bits.Add64(low, c, 0)
	if high|carry != 0 {
		return math.MaxUint64
	}
	return sum
}

// place finds a region in memory. Pitches of zero are derived from the region.
func place(memory []byte, role string, l driver.Layout, region [3]uint64) (rect, error) {
	if region[0] == 0 || region[1] == 0 || region[2] == 0 {
		return rect{}, invalidValue("the region %v is empty", region)
	}
	row := cmp.Or(l.RowPitch, region[0])
	if row < region[0] {
		return rect{}, invalidValue("the row pitch of %s, %d, is less than a row of %d bytes", role, row, region[0])
	}
	packed := mulAdd(row, region[1], 0)
	slice := cmp.Or(l.SlicePitch, packed)
	if slice < packed {
		return rect{}, invalidValue("the slice pitch of %s, %d, is less than %d rows of %d bytes", role, slice, region[1], row)
	}
	begin := mulAdd(l.Origin[2], slice, mulAdd(l.Origin[1], row, l.Origin[0]))
	end := mulAdd(region[2]-1, slice, mulAdd(region[1]-1, row, mulAdd(1, region[0], begin)))
	if end > uint64(len(memory)) {
		return rect{}, invalidValue("the region %v at %v, with pitches %d and %d, does not fit the %d bytes of %s",
			region, l.Origin, row, slice, len(memory), role)
	}
	return rect{cpu.Rect{Data: memory[begin:end:end], RowPitch: row, SlicePitch: slice}, region}, nil
}

// placeRect is place for the rectangular transfers, whose slices are whole rows.
func placeRect(memory []byte, role string, l driver.Layout, region [3]uint64) (rect, error) {
	r, err := place(memory, role, l, region)
	if err == nil && l.SlicePitch%r.RowPitch != 0 {
		err = invalidValue("the slice pitch of %s, %d, is not a multiple of its row pitch, %d", role, l.SlicePitch, r.RowPitch)
	}
	return r, err
}

// solid returns the rect's bytes if there is no gap between them, and otherwise nil.
func (r rect) solid() []byte {
	if uint64(len(r.Data)) != volume(r.region) {
		return nil
	}
	return r.Data
}

// rowCursor walks the addresses of a rect's rows.
type rowCursor struct {
	*rect
	row, slice uint64
}

func (c *rowCursor) address() uint64 {
	return launch.Address(c.Data) + c.slice*c.SlicePitch + c.row*c.RowPitch
}

func (c *rowCursor) next() bool {
	if c.row++; c.row == c.region[1] {
		c.row, c.slice = 0, c.slice+1
	}
	return c.slice < c.region[2]
}

// overlaps reports whether two rects share a byte. It merges their rows, so it is exact whatever
// the pitches, and costs less than the copy that it guards.
func (r rect) overlaps(other rect) bool {
	if !overlap(r.Data, other.Data) {
		return false
	}
	low, high := &rowCursor{rect: &r}, &rowCursor{rect: &other}
	for {
		if low.address() > high.address() {
			low, high = high, low
		}
		if high.address()-low.address() < low.region[0] {
			return true
		}
		if !low.next() {
			return false
		}
	}
}

// rect checks a region of a buffer, as span does a range.
func (q *Queue) rect(buffer driver.Mem, role string, access uint64, l driver.Layout, region [3]uint64) (*Mem, rect, error) {
	m, err := q.context.buffer(buffer, role)
	if err != nil {
		return nil, rect{}, err
	}
	r, err := placeRect(m.data, role, l, region)
	return m, r, cmp.Or(err, m.allows(access))
}

const hostRole = "the host memory"

// ReadRect copies a region of a buffer to the host.
func (q *Queue) ReadRect(s driver.Sync, buffer driver.Mem, at, host driver.Layout, region [3]uint64, dst []byte) (driver.Event, error) {
	m, from, srcErr := q.rect(buffer, "the buffer", driver.MapRead, at, region)
	to, dstErr := placeRect(dst, hostRole, host, region)
	return q.copyRect(s, driver.CommandReadBufferRect, cmp.Or(srcErr, dstErr), to, from, m)
}

// WriteRect copies a region of host memory to a buffer.
func (q *Queue) WriteRect(s driver.Sync, buffer driver.Mem, at, host driver.Layout, region [3]uint64, src []byte) (driver.Event, error) {
	m, to, dstErr := q.rect(buffer, "the buffer", driver.MapWrite, at, region)
	from, srcErr := placeRect(src, hostRole, host, region)
	return q.copyRect(s, driver.CommandWriteBufferRect, cmp.Or(dstErr, srcErr), to, from, m)
}

// CopyRect copies a region between buffers, or within one.
func (q *Queue) CopyRect(s driver.Sync, src, dst driver.Mem, srcAt, dstAt driver.Layout, region [3]uint64) (driver.Event, error) {
	source, from, srcErr := q.rect(src, "the source", 0, srcAt, region)
	target, to, dstErr := q.rect(dst, "the destination", 0, dstAt, region)
	err := cmp.Or(srcErr, dstErr)
	switch {
	case err != nil:
	case source == target && (from.RowPitch != to.RowPitch || from.SlicePitch != to.SlicePitch):
		err = invalidValue("a copy within one buffer needs the same pitches on both sides")
	case from.overlaps(to):
		err = errOverlap()
	}
	return q.copyRect(s, driver.CommandCopyBufferRect, err, to, from, source, target)
}

// copyRect enqueues a copy, unless checking its two sides gave an error.
func (q *Queue) copyRect(s driver.Sync, kind uint32, checked error, dst, src rect, mems ...*Mem) (driver.Event, error) {
	if checked != nil {
		return nil, checked
	}
	return q.enqueueTransfer(s, kind, dst.solid(), src.Data, func() error { return q.device.cpu.CopyRect(dst.Rect, src.Rect, src.region) }, mems...)
}
