package opt

import (
	"cmp"
	"slices"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
)

// MergeNarrowAccesses joins the 8- and 16-bit loads of a block that lie side by side, and likewise
// its stores, into accesses of up to 32 bits. It asks worth about the pointer that they are offsets
// from, since a gather costs the same at any width, but a contiguous access does not gain.
//
// Assumes: what analysis.Location does. A word has no byte that the source does not touch, and may lie at any
// address, but for an aligned one of local memory. The rest of that is read, and written back: one thread
// has it all (package cpu), and lanes that share the word write the same bytes of it (analysis.Alignments).
func MergeNarrowAccesses(f *ir.Func, worth func(base *ir.Value) bool) bool {
	m := merger{params: f.Params}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Op.Reads() || v.Op.Writes() {
				m.add(access{v, analysis.Locate(v)}, worth)
			}
		}
		m.closeWhere(func([]access) bool { return true })
	}
	if m.words == nil {
		return false
	}
	f.Rebuild(func(b *ir.Builder, v *ir.Value) bool {
		w := m.words[v]
		if w != nil {
			w.replace(b, v)
		}
		return w != nil
	})
	f.Sweep()
	return true
}

type merger struct {
	params []ir.Parameter
	open   [][]access // each the loads or the stores at one base, which may yet move past what follows
	words  map[*ir.Value]*word
}

// word is accesses that together fill an integer.
type word struct {
	ir.Type
	start int64    // its offset
	parts []access // by offset
	gaps  uint64   // the bits that none of them covers
	seen  int
	bits  *ir.Value
}

func (m *merger) add(a access, worth func(*ir.Value) bool) {
	// Each access is compared with all that is open, so that is kept small.
	const (
		maxOpen  = 8  // groups
		maxGroup = 64 // accesses
	)
	t := a.AccessType()
	plain := (a.Op == ir.Load || a.Op == ir.Store) && a.Flags == 0 && a.Space != ir.Private
	narrow := plain && (t == ir.I8 || t == ir.I16) && worth(a.where.Base)
	joins := func(group []access) bool {
		return narrow && group[0].Op == a.Op && group[0].Space == a.Space && group[0].where.Base == a.where.Base
	}
	m.closeWhere(func(group []access) bool {
		if joins(group) {
			return len(group) == maxGroup || slices.ContainsFunc(group, func(b access) bool { return b.where.Overlaps(&a.where, m.params) })
		}
		all := analysis.Location{Object: group[0].where.Object, Space: group[0].Space}
		conflicts := (a.Op.Writes() || group[0].Op.Writes()) && all.Overlaps(&a.where, m.params)
		return conflicts || a.Op == ir.Trap || len(m.open) == maxOpen
	})
	if i := slices.IndexFunc(m.open, joins); i >= 0 {
		m.open[i] = append(m.open[i], a)
	} else if narrow {
		m.open = append(m.open, []access{a})
	}
}

func (m *merger) closeWhere(ends func([]access) bool) {
	m.open = slices.DeleteFunc(m.open, func(group []access) bool {
		if !ends(group) {
			return false
		}
		slices.SortFunc(group, func(a, b access) int { return cmp.Compare(a.where.Offset, b.where.Offset) })
		for len(group) > 0 {
			group = group[m.takeWord(group):]
		}
		return true
	})
}

// takeWord makes the widest word that starts a sorted group, and returns how many accesses it covers.
func (m *merger) takeWord(group []access) int {
	w, size := word{start: group[0].where.Offset, parts: group[:1]}, int64(0)
	for i := 0; i < len(group) && size < wordBytes && group[i].where.Offset == w.start+size; i++ {
		if size += group[i].where.Size; size == 2 || size == wordBytes {
			w.Type, w.parts = ir.Int(8*int(size)), group[:i+1]
		}
	}
	if padded := m.paddedWord(group); len(padded.parts) > len(w.parts) {
		w = padded
	}
	for i := 0; i < len(w.parts) && len(w.parts) > 1; i++ {
		if m.words == nil {
			m.words = map[*ir.Value]*word{}
		}
		m.words[w.parts[i].Value] = &w
	}
	return len(w.parts)
}

// paddedWord takes the accesses that lie in the same aligned word of local memory as the first.
func (m *merger) paddedWord(group []access) word {
	first := group[0]
	w := word{Type: ir.I32, start: first.where.Offset &^ (wordBytes - 1), gaps: ir.I32.AllOnes()}
	root := analysis.Root(first.where.Base)
	isObject := root.Op == ir.Addr || root.Op == ir.Param && m.params[root.Imm].Space == ir.Local
	if first.Space != ir.Local || !isObject || (analysis.Alignments{}).Of(first.where.Base) < wordBytes {
		return w
	}
	for i := 0; i < len(group) && group[i].where.Offset+group[i].where.Size <= w.start+wordBytes; i++ {
		w.parts = group[:i+1]
		w.gaps &^= group[i].AccessType().AllOnes() << (8 * (group[i].where.Offset - w.start))
	}
	return w
}

// replace loads the word for the first of its parts, or stores it for the last.
func (w *word) replace(b *ir.Builder, v *ir.Value) {
	_, offset := analysis.SplitOffset(v.Args[0])
	distance := int(offset - w.start)
	address := func() *ir.Value { return b.Offset(v.Args[0], int64(-distance)) }
	model := &ir.Value{Space: v.Space, Align: 1}
	if w.seen++; v.Op == ir.Load {
		if w.bits == nil {
			w.bits = loadPart(b, model, w.Type, address(), 0)
		}
		v.ReplaceWith(moveBits(b, v.Type, w.bits, -distance))
		return
	}
	bits := moveBits(b, w.Type, v.Args[1], distance)
	if w.bits != nil {
		bits = b.Binary(ir.Or, w.bits, bits)
	}
	if w.bits = bits; w.seen < len(w.parts) {
		return
	}
	if w.gaps != 0 {
		model.Flags = ir.Volatile // the gaps may be another lane's, so nothing may come between or stand in for the load
		bits = b.Binary(ir.Or, bits, b.Binary(ir.And, loadPart(b, model, w.Type, address(), 0), b.Const(w.Type, w.gaps)))
	}
	storePart(b, model, bits, address(), 0)
}
