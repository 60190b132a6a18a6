package spmd

import (
	"cmp"
	"slices"

	facts "github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
)

// bundle is the loads, or the stores, of a block that touch neighbouring fields of a record of which
// each work-item has its own: the parts of a float4, say. Together they become wide accesses and
// shuffles. The loads all happen at the first, and the stores at the last.
//
// Assumes: what analysis.Location does, for the accesses that are moved past each other.
type bundle struct {
	members []*ir.Value
	root    *ir.Value // the address less its constant offset
	low     int64     // the least and the greatest offset
	high    int64
	size    int64         // of a field
	stride  int64         // from one work-item's record to the next, or 0 if they lie far apart
	window  int           // the vectors that may hold all the records, or 0
	parts   [][]*ir.Value // the fields, once they are loaded
}

func (b *bundle) field(v *ir.Value) int {
	_, offset := facts.SplitOffset(v.Args[0])
	return int((offset - b.low) / b.size)
}

func (b *bundle) used() int { return int((b.high-b.low)/b.size) + 1 }

// pitch is the number of fields from one record to the next, where they are near each other.
func (b *bundle) pitch() int { return int(b.stride / b.size) }

func (w *widener) findBundles(block *ir.Block) {
	const maxOpen = 16
	var all, open []*bundle
	for _, v := range block.Values {
		if !v.Op.Reads() && !v.Op.Writes() {
			continue
		}
		open = slices.DeleteFunc(open, func(b *bundle) bool { return w.disturbs(v, b) })
		if v.Op != ir.Load && v.Op != ir.Store || v.Flags&ir.Volatile != 0 || slices.ContainsFunc(open, func(b *bundle) bool { return w.admit(b, v) }) {
			continue
		}
		p, size := w.shapes.of(v.Args[0]), int64(v.AccessType().Size())
		if p.isFlat() || p.isAffine() && abs(p.dx) <= size || w.shapes.tableSize(v) > 0 {
			continue
		}
		if !p.isAffine() || p.dx < 0 || p.dx%size != 0 || p.dx > size*int64(w.gang.Lanes) {
			p.dx = 0
		}
		root, offset := facts.SplitOffset(v.Args[0])
		b := &bundle{members: []*ir.Value{v}, root: root, low: offset, high: offset, size: size, stride: p.dx}
		if all = append(all, b); size < word || w.windowFor(b) == 0 { // only narrow fields gain by sharing a window
			open = append(open[max(len(open)-maxOpen, 0):], b)
		}
	}
	for _, b := range slices.DeleteFunc(all, func(b *bundle) bool { return !w.pays(b) }) {
		for _, v := range b.members {
			w.bundles[v] = b
		}
	}
}

func (w *widener) admit(b *bundle, v *ir.Value) bool {
	root, offset := facts.SplitOffset(v.Args[0])
	first := b.members[0]
	low, high := min(b.low, offset), max(b.high, offset)
	if root != b.root || v.Op != first.Op || v.Space != first.Space || int64(v.AccessType().Size()) != b.size ||
		(offset-b.low)%b.size != 0 || high-low >= cmp.Or(b.stride, maxRecordBytes) {
		return false
	}
	b.members, b.low, b.high = append(b.members, v), low, high
	return true
}

// disturbs reports whether a bundle must end before v. Loads to come would move up past v, and
// stores so far would move down past it.
func (w *widener) disturbs(v *ir.Value, b *bundle) bool {
	first := b.members[0]
	switch {
	case v.Op == ir.Call && v.Aux.(*ir.Func).Pure:
		return false
	case v.Op != ir.Load && v.Op != ir.Store || v.Flags&ir.Volatile != 0:
		return true
	case v.Op == ir.Load && first.Op == ir.Load, v.Space != first.Space && v.Space != ir.Generic && first.Space != ir.Generic:
		return false
	}
	root, offset := facts.SplitOffset(v.Args[0])
	if root != b.root {
		return !facts.Distinct(root, b.root, w.shapes.Params)
	}
	overlaps := func(m *ir.Value) bool {
		_, at := facts.SplitOffset(m.Args[0])
		return offset < at+b.size && at < offset+int64(v.AccessType().Size())
	}
	return first.Op == ir.Load || slices.ContainsFunc(b.members, overlaps)
}

// pays weighs a bundle against a gather or a scatter for each member.
func (w *widener) pays(b *bundle) bool {
	if b.window = w.windowFor(b); b.window > 0 || b.stride > 0 && b.pitch() <= (3*len(b.members)+2)*max(word/int(b.size), 1) {
		return true
	}
	b.stride = 0
	if p := w.shapes.of(b.root); b.size < word || p.kind == likely && abs(p.dx) <= b.size && len(b.members) > 1 {
		return false
	}
	return slices.ContainsFunc(b.pieces(), func(p piece) bool { return p.count > 1 })
}

func (w *widener) explainBundle(v *ir.Value, b *bundle) {
	if b.stride > 0 {
		w.explain(v.Pos, "%s has a stride of %d bytes: wide accesses and shuffles", v.Op, b.stride)
	} else if b.window == 0 {
		w.explain(v.Pos, "%s is of records that lie apart: one access for each, transposed", v.Op)
	}
}

func (w *widener) loadBundle(v *ir.Value) wide {
	b, s := w.bundles[v], w.shapes.of(v)
	switch {
	case b.parts != nil:
	case b.window > 0:
		b.parts = w.loadWindows(b, s)
	case b.stride > 0:
		b.parts = w.loadNear(b, s)
	default:
		b.parts = w.loadRecords(b, s)
	}
	if b.parts[0][b.field(v)] == nil {
		return w.indexed(v, s)
	}
	w.explainBundle(v, b)
	return w.build(s, func(row, col int) *ir.Value { return w.as(w.vec(v.Type), b.parts[row*w.gang.Cols+col][b.field(v)]) })
}

func (w *widener) storeBundle(v *ir.Value) {
	b := w.bundles[v]
	if w.explainBundle(v, b); v != b.members[len(b.members)-1] {
		return
	}
	if b.stride == 0 {
		w.storeRecords(b, vectors(w.gang.Rows > 1))
	} else {
		w.storeNear(b)
	}
}
