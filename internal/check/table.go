package check

import (
	"fmt"
	"math/bits"
	"strconv"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/source"
)

const wordBytes = 8

// A table holds the number of findings, room for a few of them, and an entry for each object.
const (
	maxFindings  = 64 // a power of two; threads may fail at the same time
	findingWords = 9
	boundsWords  = 7 // a finding's kind, site, object, offset and work-item; a race adds the other's
)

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

func entryAt(object, field int) int { return 1 + maxFindings*findingWords + object*entryWords + field }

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
		b.Store(ir.Global, b.Offset(finding, int64(1+i)*wordBytes), words[i]).Flags = ir.Volatile
	}
}

// Table is what a checked kernel is told of one launch's objects, and where it logs its findings.
type Table struct {
	Words  []uint64
	layout *Layout
}

// NewTable returns a table that knows the objects that belong to no parameter.
func (l *Layout) NewTable() *Table {
	t := &Table{make([]uint64, entryAt(len(l.Objects), 0)), l}
	for i, o := range l.Objects {
		if t.Place(i, 0, uint64(o.Size)); o.Space == ir.Local {
			t.Words[entryAt(i, entryLocal)] = 1
		}
	}
	return t
}

// Place says where an object is.
func (t *Table) Place(object int, start, size uint64) {
	t.Words[entryAt(object, entryStart)], t.Words[entryAt(object, entrySize)] = start, size
}

// Watch gives an object its shadow, which is zeroed and has ShadowBytes for each granule.
func (t *Table) Watch(object int, shadow uint64, granule int) {
	t.Words[entryAt(object, entryShadow)], t.Words[entryAt(object, entryShift)] = shadow, uint64(bits.TrailingZeros(uint(granule)))
}

// Report is what a check found.
type Report struct {
	pos, other source.Pos
	text       string
}

// Error leaves out the positions, which only the owner of the source can spell.
func (r *Report) Error() string { return r.text }

// Describe is the whole message.
func (r *Report) Describe(place func(source.Pos) string) string {
	if r.other != source.NoPos {
		return fmt.Sprintf("%s: %s at %s", place(r.pos), r.text, place(r.other))
	}
	return place(r.pos) + ": " + r.text
}

// Report returns the gravest finding, or nil.
func (t *Table) Report() *Report {
	worst := make([]uint64, findingWords)
	for i := range maxFindings {
		if finding := t.Words[1+i*findingWords:][:findingWords]; finding[0] > worst[0] {
			worst = finding
		}
	}
	if worst[0] == 0 {
		return nil
	}
	s, object := t.layout.sites[worst[1]], int(worst[2])
	r := &Report{pos: s.pos, text: fmt.Sprintf("%s %s %s at offset %d of %s", item(worst[4], worst[5], worst[6]), s.verb(), count(uint64(s.size)), int64(worst[3]), t.name(object))}
	switch worst[0] {
	case uninitialised:
		r.text += ", which is uninitialised: no work-item of its group has written there"
	case race:
		other, ids := t.layout.sites[worst[7]], worst[8]
		r.other = other.pos
		r.text += fmt.Sprintf(", in a data race with %s, which %s there", item(ids>>(2*idBits), ids>>idBits%(1<<idBits), ids%(1<<idBits)), other.verb())
	}
	return r
}

func (t *Table) name(object int) string {
	if object == nullObject {
		return "a null pointer"
	}
	name := "an unnamed object"
	if o := t.layout.Objects[object]; o.Name != "" {
		name = strconv.Quote(o.Name)
	}
	return fmt.Sprintf("%s (%s)", name, count(t.Words[entryAt(object, entrySize)]))
}

func item(x, y, z uint64) string { return fmt.Sprintf("work-item (%d,%d,%d)", x, y, z) }

func count(bytes uint64) string {
	if bytes == 1 {
		return "1 byte"
	}
	return fmt.Sprintf("%d bytes", bytes)
}

func (s site) verb() string {
	switch {
	case s.writes && s.atomic:
		return "atomically updates"
	case s.writes:
		return "writes"
	}
	return "reads"
}
