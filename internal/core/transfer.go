package core

import (
	"bytes"
	"cmp"
	"math/bits"

	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/launch"
)

// span checks a range of a buffer that the host will access, or with access 0 that it will not.
func (q *Queue) span(buffer driver.Mem, role string, access, offset, size uint64) (*Mem, []byte, error) {
	m, err := q.context.buffer(buffer, role)
	if err != nil {
		return nil, nil, err
	}
	data, err := m.bytes(offset, size)
	if err != nil {
		return nil, nil, err
	}
	return m, data, m.allows(access)
}

func needHost(memory []byte) error {
	if memory == nil {
		return invalidValue("the host memory is missing")
	}
	return nil
}

// ReadBuffer copies from a buffer to the host.
func (q *Queue) ReadBuffer(s driver.Sync, buffer driver.Mem, offset uint64, dst []byte) (driver.Event, error) {
	m, src, err := q.span(buffer, "the buffer", driver.MapRead, offset, uint64(len(dst)))
	if err = cmp.Or(err, needHost(dst)); err != nil {
		return nil, err
	}
	return q.copy(s, driver.CommandReadBuffer, dst, src, m)
}

// WriteBuffer copies from the host to a buffer.
func (q *Queue) WriteBuffer(s driver.Sync, buffer driver.Mem, offset uint64, src []byte) (driver.Event, error) {
	m, dst, err := q.span(buffer, "the buffer", driver.MapWrite, offset, uint64(len(src)))
	if err = cmp.Or(err, needHost(src)); err != nil {
		return nil, err
	}
	return q.copy(s, driver.CommandWriteBuffer, dst, src, m)
}

// CopyBuffer copies between buffers, or within one.
func (q *Queue) CopyBuffer(s driver.Sync, src, dst driver.Mem, srcOffset, dstOffset, size uint64) (driver.Event, error) {
	source, from, srcErr := q.span(src, "the source", 0, srcOffset, size)
	target, to, dstErr := q.span(dst, "the destination", 0, dstOffset, size)
	if err := cmp.Or(srcErr, dstErr); err != nil {
		return nil, err
	}
	if overlap(from, to) {
		return nil, errOverlap()
	}
	return q.copy(s, driver.CommandCopyBuffer, to, from, source, target)
}

func errOverlap() error {
	return driver.Errorf(driver.MemCopyOverlap, "the source and the destination overlap")
}

func overlap(a, b []byte) bool {
	x, y := launch.Address(a), launch.Address(b)
	return x < y+uint64(len(b)) && y < x+uint64(len(a))
}

func (q *Queue) copy(s driver.Sync, kind uint32, dst, src []byte, mems ...*Mem) (driver.Event, error) {
	return q.enqueueTransfer(s, kind, dst, src, func() error { return q.device.cpu.Copy(dst, src) }, mems...)
}

// FillBuffer repeats a pattern over a range of a buffer.
func (q *Queue) FillBuffer(s driver.Sync, buffer driver.Mem, pattern []byte, offset, size uint64) (driver.Event, error) {
	m, dst, err := q.span(buffer, "the buffer", 0, offset, size)
	if err != nil {
		return nil, err
	}
	return q.fill(s, driver.CommandFillBuffer, dst, pattern, offset, m)
}

// fill checks a pattern against the size of dst and its place, an offset or an address.
func (q *Queue) fill(s driver.Sync, kind uint32, dst, pattern []byte, place uint64, mems ...*Mem) (driver.Event, error) {
	n := uint64(len(pattern))
	if bits.OnesCount64(n) != 1 || n > maxPatternBytes {
		return nil, invalidValue("a pattern has a power of two of bytes up to %d, not %d", maxPatternBytes, n)
	}
	if (place|uint64(len(dst)))%n != 0 {
		return nil, invalidValue("%d bytes at %d are not whole patterns of %d", len(dst), place, n)
	}
	pattern = bytes.Clone(pattern)
	return q.enqueueTransfer(s, kind, dst, nil, func() error { return q.device.cpu.Fill(dst, pattern) }, mems...)
}

// Migrate only checks its arguments: the device's memory is the host's.
func (q *Queue) Migrate(s driver.Sync, mems []driver.Mem, flags uint64) (driver.Event, error) {
	for _, m := range mems {
		if _, err := q.context.mem(m, "an object to migrate"); err != nil {
			return nil, err
		}
	}
	if err := checkMigration(len(mems), flags); err != nil {
		return nil, err
	}
	return q.enqueue(s, driver.CommandMigrateMemObjects, nil)
}

func checkMigration(count int, flags uint64) error {
	if count == 0 {
		return invalidValue("there is nothing to migrate")
	}
	if flags&^(driver.MigrateMemObjectHost|driver.MigrateMemObjectContentUndefined) != 0 {
		return invalidValue("the migration flags %#x have unknown bits", flags)
	}
	return nil
}
