package core

import (
	"cmp"
	"unsafe"

	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/launch"
)

// Mapping gives the host the object's own memory, so its commands have nothing to do but wait.

func checkMapFlags(flags uint64) error {
	if flags > driver.MapRead|driver.MapWrite && flags != driver.MapWriteInvalidateRegion {
		return invalidValue("%#x is not a set of map flags", flags)
	}
	return nil
}

// MapBuffer maps a range of a buffer.
func (q *Queue) MapBuffer(s driver.Sync, buffer driver.Mem, flags, offset, size uint64) (driver.Mapping, driver.Event, error) {
	m, data, err := q.span(buffer, "the buffer", 0, offset, size)
	if err == nil && size == 0 {
		err = invalidValue("the range to map is empty")
	}
	if err != nil {
		return driver.Mapping{}, nil, err
	}
	return q.mapMem(s, driver.CommandMapBuffer, m, flags, driver.Mapping{Data: data})
}

// MapImage maps a box of an image.
func (q *Queue) MapImage(s driver.Sync, image driver.Mem, flags uint64, box driver.Box) (driver.Mapping, driver.Event, error) {
	m, pixels, err := q.box(image, "the image", 0, box)
	if err != nil {
		return driver.Mapping{}, nil, err
	}
	mapping := driver.Mapping{Data: pixels.Data, RowPitch: m.image.rowPitch, SlicePitch: m.image.reportedSlicePitch()}
	return q.mapMem(s, driver.CommandMapImage, m, flags, mapping)
}

func (q *Queue) mapMem(s driver.Sync, kind uint32, m *Mem, flags uint64, mapping driver.Mapping) (driver.Mapping, driver.Event, error) {
	if err := cmp.Or(checkMapFlags(flags), m.allows(flags)); err != nil {
		return driver.Mapping{}, nil, err
	}
	m.storage.clean() // the host gets the address now, whatever becomes of the command
	e, err := q.enqueue(s, kind, nil)
	if err != nil {
		return driver.Mapping{}, nil, err
	}
	m.countMapping(launch.Address(mapping.Data), +1)
	return mapping, e, nil
}

// Unmap ends a mapping.
func (q *Queue) Unmap(s driver.Sync, mem driver.Mem, address unsafe.Pointer) (driver.Event, error) {
	m, err := q.context.mem(mem, "the memory object")
	if err != nil {
		return nil, err
	}
	at := uint64(uintptr(address))
	if !m.countMapping(at, -1) {
		return nil, invalidValue("the address %#x is not a mapping of the object", at)
	}
	e, err := q.enqueue(s, driver.CommandUnmapMemObject, nil)
	if err != nil {
		m.countMapping(at, +1)
	}
	return e, err
}

// countMapping changes how often an address is mapped, unless that would be less than never.
func (m *Mem) countMapping(address uint64, change int) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch count := m.mapped[address] + change; {
	case count < 0:
		return false
	case count == 0:
		delete(m.mapped, address)
	case m.mapped == nil:
		m.mapped = map[uint64]int{address: count}
	default:
		m.mapped[address] = count
	}
	return true
}

func (m *Mem) mapCount() (total int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, count := range m.mapped {
		total += count
	}
	return total
}
