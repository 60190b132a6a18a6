package check

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/source"
)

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

type finding []uint64

func (f finding) kind() uint64 { return f[kindWord] % (1 << kindBits) }

// Report returns the gravest finding of a launch, or nil.
func (t *Table) Report(b *launch.Block) *Report {
	if t.words[countWord] == 0 {
		return nil
	}
	f := make(finding, findingWords)
	for words := range slices.Chunk(t.words[headerWords:entryAt(0, 0)], findingWords) {
		if finding(words).kind() > f.kind() {
			f = words
		}
	}
	if f.kind() == 0 {
		return nil
	}
	s := &t.layout.sites[f[kindWord]>>kindBits]
	u, object, offset := s.uses[0], int(f[objectWord]), int64(f[offsetWord])
	var size int64
	if f.kind() == outOfBounds {
		if size = int64(f[sizeWord]); s.object != noObject {
			object, size = s.object, int64(t.layout.Objects[s.object].Size)
		}
		offset += s.scaled(f[indexWord])
		u = s.straying(t.layout.mode, offset, size)
		u.pos = cmp.Or(u.pos, source.Pos(f[callerWord]))
	} else {
		size = int64(t.words[entryAt(object, entrySize)])
	}
	r := &Report{pos: u.pos, text: fmt.Sprintf("%s %s %s %s", item(b, f[itemWord]), u.verb(), count(u.size), t.place(object, offset+u.at, size))}
	switch f.kind() {
	case uninitialised:
		r.text += ", which is uninitialised: no work-item of its group has written there"
	case race:
		other := t.layout.sites[f[otherSiteWord]].uses[0]
		r.other = other.pos
		r.text += fmt.Sprintf(", in a data race with %s, which %s there", item(b, f[otherItemWord]), other.verb())
	}
	return r
}

func (s *site) scaled(index uint64) int64 {
	if s.signed {
		return int64(int32(index)) * s.scale
	}
	return int64(uint32(index)) * s.scale
}

// straying gives the first of the accesses that had to fail.
func (s *site) straying(mode Mode, offset, size int64) use {
	return s.uses[max(0, slices.IndexFunc(s.uses, func(u use) bool {
		at, size := offset+u.at, size
		if !mode.mustBeInside(u) {
			at, size = at+size, 3*size
		}
		return at < 0 || at > size-u.size
	}))]
}

func (t *Table) place(object int, offset, size int64) string {
	// A pointer that is either null or in one object is tested against that object.
	if object >= 0 && t.layout.Objects[object].Param >= 0 && t.layout.NeedsPlaces() {
		start := t.words[entryAt(object, entryStart)]
		if address := start + uint64(offset); start != 0 && address < nullBytes {
			object, offset = nullObject, int64(address)
		}
	}
	name := "an unnamed object"
	switch {
	case object == noObject:
		return "through a pointer that leads to no object"
	case object == nullObject:
		return fmt.Sprintf("at offset %d of a null pointer", offset)
	case object == allocation:
		name = "an allocation"
	case t.layout.Objects[object].Name != "":
		name = strconv.Quote(t.layout.Objects[object].Name)
	}
	return fmt.Sprintf("at offset %d of %s (%s)", offset, name, count(size))
}

func item(b *launch.Block, n uint64) string {
	x, y, z := n%b.Global[0], n/b.Global[0]%b.Global[1], n/b.Global[0]/b.Global[1]
	return fmt.Sprintf("work-item (%d,%d,%d)", b.Offset[0]+x, b.Offset[1]+y, b.Offset[2]+z)
}

func count(bytes int64) string {
	if bytes == 1 {
		return "1 byte"
	}
	return fmt.Sprintf("%d bytes", bytes)
}

func (u use) verb() string {
	switch {
	case u.writes && u.atomic:
		return "atomically updates"
	case u.writes:
		return "writes"
	}
	return "reads"
}
