package native

import (
	"errors"
	"fmt"
	"math/bits"
	"os"
	"sync"
	"sync/atomic"
)

// ErrNoMemory is the cause of every failure to map memory.
var ErrNoMemory = errors.New("out of memory")

func noMemory(size int, cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%w: mapping %d bytes: %w", ErrNoMemory, size, cause)
}

// access is what may be done with a page.
type access uint8

const (
	inaccessible access = iota
	readable
	writable
	executable
)

func pageSize() int { return os.Getpagesize() }

func alignUp(n, align int) int { return (n + align - 1) &^ (align - 1) }

// pool hands out runs of pages whose sizes are powers of two. A process may have only some 65,000
// mappings, so runs are cut one after another from large chunks, where the system counts neighbours
// with the same access as one. Chunks are never unmapped: a run that is free keeps only its addresses.
type pool struct {
	sync.Mutex
	fixed bool   // it has one chunk, whose access never changes
	rest  []byte // of the latest chunk
	free  [bits.UintSize][][]byte
}

const (
	chunkSize = 16 << 20
	// maxMappedGuards leaves the process half of its mappings where each guard costs two.
	maxMappedGuards = 16 << 10
)

// mappedGuards counts the guards that are pages without access, and not marks in the page tables.
var mappedGuards atomic.Int32

func affordGuard() bool { return mappedGuards.Load() < maxMappedGuards }

func sizeClass(size int) int { return bits.Len(uint(max(size, pageSize()) - 1)) }

// take returns a writable run for size bytes. A new one is followed by a guard if guarded is set
// and the process can afford one.
func (p *pool) take(size int, guarded bool) ([]byte, error) {
	p.Lock()
	defer p.Unlock()
	class := sizeClass(size)
	if free := p.free[class]; len(free) > 0 {
		p.free[class] = free[:len(free)-1]
		return free[len(free)-1], nil
	}
	size = 1 << class
	span := size
	if guarded && (marksGuards() || affordGuard()) {
		span += max(size, minGuard)
	}
	if len(p.rest) < span && p.fixed {
		return nil, noMemory(size, errors.New("the region for machine code is full"))
	} else if len(p.rest) < span {
		chunk, err := reserve(minGuard + max(span, chunkSize))
		if err != nil {
			return nil, err
		}
		p.rest = chunk[minGuard:]
	}
	run, guard := p.rest[:size:size], p.rest[size:span]
	if p.fixed {
		p.rest = p.rest[span:]
		return run, nil
	}
	open := run
	if len(guard) > 0 && marksGuards() {
		open = p.rest[:span]
	}
	if err := protect(open, writable); err != nil {
		return nil, err
	}
	if len(guard) > 0 && !markGuard(guard) {
		mappedGuards.Add(1)
	}
	p.rest = p.rest[span:]
	return run, nil
}

// give takes back a writable run, or one that its user knows how to make so.
func (p *pool) give(run []byte) {
	discard(run)
	p.giveAsIs(run)
}

// giveAsIs is give for a run whose memory has been discarded.
func (p *pool) giveAsIs(run []byte) {
	p.Lock()
	defer p.Unlock()
	class := sizeClass(len(run))
	p.free[class] = append(p.free[class], run)
}
