package native

import (
	"errors"
	"sync"
	"sync/atomic"
)

// A cushion is a guard that can be read, and holds zeros. One lies on each side of a room, and is as
// long. They take addresses and mappings but no memory, and a buffer goes without where those are scarce.
const (
	maxCushioned      = 1 << 29 // bytes; the far end of a cushion must be within launch.MaxSmall
	maxCushionedRooms = 4 << 10 // each counts as a mapped guard, of which most are left for others
)

var (
	cushionedRooms atomic.Int32
	mayCushion     = sync.OnceValue(func() bool { return mapsMemory && !limitsAddresses() })
	errNoCushion   = errors.New("no cushion")
)

// AllocCushioned is Alloc, with cushions if it can have them.
func AllocCushioned(size int) (*Buffer, error) {
	if size <= maxCushioned && mayCushion() {
		if b, err := allocate(size, findCushionedRoom); err == nil {
			return b, nil
		}
	}
	return Alloc(size)
}

// IsCushioned reports whether as many zeros as the buffer is long may be read on each side of it.
func (b *Buffer) IsCushioned() bool { return b.cushioned }

func findCushionedRoom(size int) (room, error) {
	size = roomFor(size)
	if r, ok := spares.take(size, true); ok {
		return r, nil
	}
	if cushionedRooms.Load() >= maxCushionedRooms || !affordGuard() {
		return room{}, errNoCushion
	}
	r, err := reserveRoom(max(size, minGuard), size, max(size, minGuard))
	if err != nil {
		return room{}, err
	}
	if err := errors.Join(protect(r.mapping, readable), protect(r.pages, writable)); err != nil {
		unmap(r.mapping)
		return room{}, err
	}
	if r.guarded, r.cushioned = true, true; size > largeBuffer {
		preferHugePages(r.pages)
	}
	cushionedRooms.Add(1)
	mappedGuards.Add(1)
	return r, nil
}
