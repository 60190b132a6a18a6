package native

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/clove-cl/clove/internal/launch"
)

// Align is the alignment of every buffer. Up to Align-1 bytes lie between its end and its guard.
const Align = 128

const (
	minGuard    = 64 << 10
	maxGuard    = 64 << 20
	hugePage    = 2 << 20
	largeBuffer = hugePage / 2 // a larger one has a mapping of its own

	maxHeapBuffer = 1 << 30 // Go's heap has no way to fail but to end the process
)

// Buffer is memory outside the Go heap that ends at a guard.
type Buffer struct {
	data  []byte
	stale int   // bytes at the end of data
	cost  int64 // what it adds to inUse
	room
}

// room is the pages that a buffer is put at the end of.
type room struct {
	pages     []byte
	mapping   []byte // nil if the pages are the pool's
	guarded   bool   // of a mapping
	cushioned bool   // likewise
	used      int    // bytes at the end that a buffer has had; the others are zeros
}

var bufferPool pool

// Alloc returns a buffer of zeros, but for its Stale part. The padding around it is all zeros.
func Alloc(size int) (*Buffer, error) { return allocate(size, findRoom) }

// AllocZeroed returns a buffer of zeros. A large one takes memory only where it is touched.
func AllocZeroed(size int) (*Buffer, error) {
	if size > largeBuffer {
		return allocate(size, func(size int) (room, error) { return mapRoom(alignUp(size, largeBuffer)) })
	}
	b, err := Alloc(size)
	if err == nil {
		clear(b.Stale())
	}
	return b, err
}

func allocate(size int, find func(int) (room, error)) (*Buffer, error) {
	if size < 0 || size > math.MaxInt/2 || !mapsMemory && size > maxHeapBuffer {
		return nil, fmt.Errorf("%w: no buffer can have %d bytes", ErrNoMemory, uint(size))
	}
	padded := alignUp(size, Align)
	if !mapsMemory {
		inUse.Add(cost(size))
		return &Buffer{data: launch.AlignedBytes(padded, Align)[:size], cost: cost(size)}, nil
	}
	r, err := find(padded)
	if err != nil {
		return nil, err
	}
	if size == 0 {
		padded = Align // the address of an empty slice at the very end would be that of the start
	}
	start, firstUsed := len(r.pages)-padded, len(r.pages)-r.used
	if r.used > 0 {
		clear(r.pages[min(firstUsed, start):start])
		clear(r.pages[start+size:])
	}
	r.used = padded
	stale := max(start+size-max(firstUsed, start), 0)
	inUse.Add(cost(size))
	return &Buffer{r.pages[start:][:size:size], stale, cost(size), r}, nil
}

// Stale is the part of a new buffer that may hold the bytes of a freed one. Pages that come from the
// system have none.
func (b *Buffer) Stale() []byte { return b.data[len(b.data)-b.stale:] }

// Bytes is the buffer's memory.
func (b *Buffer) Bytes() []byte { return b.data }

// Free gives the memory back. A second call does nothing.
func (b *Buffer) Free() {
	if inUse.Add(-b.cost); b.pages != nil {
		spares.keep(b.room)
	}
	*b = Buffer{}
}

// roomFor rounds a size up, so that rooms can be reused.
func roomFor(size int) int {
	if size > largeBuffer {
		return alignUp(size, largeBuffer)
	}
	return 1 << sizeClass(size)
}

func findRoom(size int) (r room, err error) {
	rounded := roomFor(size)
	if r, ok := spares.take(rounded, false); ok {
		return r, nil
	}
	if size <= largeBuffer {
		r.pages, err = bufferPool.take(size, true)
		return r, err
	}
	if r, err = mapRoom(rounded); err != nil {
		spares.trim(0)
		r, err = mapRoom(rounded)
	}
	return r, err
}

// reserveRoom leaves at least so many bytes before and after the pages. It ends those of a large buffer
// on the boundary of a huge page, so that the guard splits none.
func reserveRoom(before, size, after int) (room, error) {
	align := pageSize()
	if size > largeBuffer {
		align = hugePage
	}
	mapping, err := reserve(before + size + align + after)
	if err != nil {
		return room{}, err
	}
	end := before + size
	end += int(-(launch.Address(mapping) + uint64(end)) % uint64(align))
	return room{pages: mapping[end-size : end], mapping: mapping}, nil
}

func mapRoom(size int) (room, error) {
	r, err := reserveRoom(minGuard, size, min(size, maxGuard))
	if err != nil {
		return room{}, err
	}
	mapping, open := r.mapping, r.pages
	if r.guarded = affordGuard(); !r.guarded {
		open = mapping // which the system then joins with its neighbours
	}
	if err := protect(open, writable); err != nil {
		unmap(mapping)
		return room{}, err
	}
	preferHugePages(open)
	if r.guarded {
		mappedGuards.Add(1)
	}
	return r, nil
}

// spareRooms are those of the buffers freed last, still in memory: a program that makes a buffer
// for each step of its work then pays no system call and no page fault.
type spareRooms struct {
	sync.Mutex
	rooms []room // the oldest first
	bytes int
}

const (
	maxSpareBytes = 256 << 20
	maxSpareRooms = 64
)

var spares spareRooms

func (s *spareRooms) take(size int, cushioned bool) (room, bool) {
	s.Lock()
	defer s.Unlock()
	for i, r := range slices.Backward(s.rooms) {
		if len(r.pages) == size && r.cushioned == cushioned {
			s.rooms, s.bytes = slices.Delete(s.rooms, i, i+1), s.bytes-size
			return r, true
		}
	}
	return room{}, false
}

func (s *spareRooms) keep(r room) {
	if len(r.pages) > maxSpareBytes {
		r.release()
		return
	}
	s.Lock()
	s.rooms, s.bytes = append(s.rooms, r), s.bytes+len(r.pages)
	s.Unlock()
	s.trimToBudget()
}

func (s *spareRooms) trim(bytes int) {
	s.Lock()
	defer s.Unlock()
	for s.bytes > bytes || len(s.rooms) > maxSpareRooms {
		oldest := s.rooms[0]
		s.rooms, s.bytes = slices.Delete(s.rooms, 0, 1), s.bytes-len(oldest.pages)
		oldest.release()
	}
}

func (r room) release() {
	if r.guarded {
		mappedGuards.Add(-1)
	}
	if r.cushioned {
		cushionedRooms.Add(-1)
	}
	if r.mapping != nil {
		unmap(r.mapping)
	} else {
		wipe(r.pages)
		bufferPool.giveAsIs(r.pages)
	}
}
