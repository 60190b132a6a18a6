package check

import (
	"cmp"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/source"
)

const wordBytes = 8

// A table holds a header, room for a few findings, and an entry for each object.
const (
	countWord     = iota // of findings
	noticeWord           // the position of a read that was given zeros
	heapWord             // the address of a Heap
	heapCountWord        // its length
	hostWord             // the size of what a pointer into no known object may reach
	headerWords
)

// maxFindings is a power of two. Threads may fail at the same time.
const maxFindings = 64

// The words of a finding.
const (
	kindWord = iota // and the site
	itemWord
	objectWord
	offsetWord
	// A stray access has these.
	indexWord // to be scaled, and added to the offset
	sizeWord
	callerWord
	strayWords
	// A race has these in their place.
	otherSiteWord, otherItemWord = indexWord, sizeWord
	findingWords                 = strayWords
)

const kindBits = 8

func kindOf(kind, site int) int64 { return int64(site<<kindBits | kind) }

// The kinds of finding, the gravest last.
const (
	uninitialised = 1 + iota
	race
	outOfBounds
)

// The words of an entry.
const (
	entryStart = iota
	entrySize
	entryShadow
	entryShift
	entryLocal
	entryWords
)

func entryAt(object, field int) int {
	return headerWords + maxFindings*findingWords + object*entryWords + field
}

// Fail writes code that logs a finding in a table and stops the launch.
func Fail(b *ir.Builder, table *ir.Value, words []*ir.Value) {
	b.Block.Cold = true
	log(b, table, words)
	b.EmitImm(ir.Trap, ir.Void, uint64(ir.TrapCheck), b.Const(ir.I1, 1))
}

// log writes the kind last, since the thread may be stopped on the way.
func log(b *ir.Builder, table *ir.Value, words []*ir.Value) {
	count := b.EmitImm(ir.Atomic, ir.I64, uint64(ir.AtomicAdd), table, b.Int(ir.I64, 1))
	count.Space, count.Align = ir.Global, wordBytes
	finding := b.Emit(ir.PtrAdd, ir.Ptr, table, b.BinaryInt(ir.Mul, b.BinaryInt(ir.And, count, maxFindings-1), findingWords*wordBytes))
	for i := len(words) - 1; i >= 0; i-- {
		b.Store(ir.Global, b.Offset(finding, int64(headerWords+i)*wordBytes), words[i]).Flags = ir.Volatile
	}
}

// Table is what a checked kernel is told of one launch's objects, and where it logs its findings. The
// zero value is ready to be Reset.
type Table struct {
	words  []uint64
	layout *Layout
	heap   Heap // which the words point at
}

// Heap lists the allocations that a stored pointer may lead to, besides the arguments: the address and
// the size of each, by rising address. Each has a mapping of its own.
type Heap [][2]uint64

// NewHeap takes the size of each allocation, by its address.
func NewHeap(sizes map[uint64]uint64) Heap {
	heap := make(Heap, 1, 1+len(sizes)) // an empty one first, so that every search ends somewhere
	for address, size := range sizes {
		heap = append(heap, [2]uint64{address, size})
	}
	slices.SortFunc(heap, func(a, b [2]uint64) int { return cmp.Compare(a[0], b[0]) })
	return heap
}

// Reset empties t for a launch of the kernel that l describes, and returns its address.
func (t *Table) Reset(l *Layout) uint64 {
	if need := entryAt(len(l.Objects), 0); need > len(t.words) {
		t.words = make([]uint64, need)
	} else if t.words[countWord] != 0 {
		clear(t.words)
	}
	t.layout, t.heap, t.words[noticeWord] = l, nil, 0
	if l.NeedsPlaces() {
		clear(t.words[entryAt(0, 0):])
		for i, o := range l.Objects {
			if o.Space == ir.Local {
				t.words[entryAt(i, entryLocal)] = 1
			}
		}
	}
	return addressOf(&t.words[0])
}

func addressOf(word *uint64) uint64 { return uint64(uintptr(unsafe.Pointer(word))) }

// NeedsPlaces reports whether the kernel's table must be told where each object is.
func (l *Layout) NeedsPlaces() bool { return l.Searches || l.reads || l.mode&Races != 0 }

// Place says where an object is.
func (t *Table) Place(object int, start, size uint64) {
	t.words[entryAt(object, entryStart)], t.words[entryAt(object, entrySize)] = start, size
}

// Surround says where else a pointer may lead: into the heap, and perhaps to the host's own memory.
func (t *Table) Surround(heap Heap, host bool) {
	t.heap = heap
	t.words[heapWord], t.words[heapCountWord], t.words[hostWord] = addressOf(&heap[0][0]), uint64(len(heap)), 0
	if host {
		t.words[hostWord] = HostBytes
	}
}

// Notice returns where a read was given zeros, or source.NoPos.
func (t *Table) Notice() source.Pos { return source.Pos(t.words[noticeWord]) }

// Watch gives an object its shadow, which is zeroed and has ShadowBytes for each granule.
func (t *Table) Watch(object int, shadow uint64, granule int) {
	t.words[entryAt(object, entryShadow)], t.words[entryAt(object, entryShift)] = shadow, uint64(bits.TrailingZeros(uint(granule)))
}
