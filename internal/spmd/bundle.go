package spmd

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// bundle is the loads, or the stores, of a block that touch neighbouring fields of a record of which
// each work-item has its own: the parts of a float4, say. Together they become wide accesses and
// shuffles. The loads all happen at the first, and the stores at the last.
type bundle struct {
	members []*ir.Value
	root    *ir.Value // the address less its constant offset
	low     int64     // the least and the greatest offset
	high    int64
	size    int64 // of a field
	stride  int64 // from one work-item's record to the next
	fields  map[*ir.Value]wide
}

func splitOffset(p *ir.Value) (root *ir.Value, offset int64) {
	for ; p.Op == ir.PtrAdd && p.Args[1].Op == ir.Const; p = p.Args[0] {
		offset += p.Args[1].Int()
	}
	return p, offset
}

func (b *bundle) field(v *ir.Value) int {
	_, offset := splitOffset(v.Args[0])
	return int((offset - b.low) / b.size)
}

func (b *bundle) used() int { return int((b.high-b.low)/b.size) + 1 }

// pitch is the number of lanes that a record takes in the wide accesses. A long record gets a
// whole vector, which holds its first fields.
func (b *bundle) pitch(lanes int) int { return int(min(b.stride/b.size, int64(lanes))) }

func (b *bundle) isLong(lanes int) bool { return b.stride > b.size*int64(lanes) }

func (w *widener) findBundles(block *ir.Block) {
	const maxOpen = 16
	var open []*bundle
	finish := func(b *bundle) bool {
		if !w.pays(b) {
			return true
		}
		if w.bundles == nil {
			w.bundles = map[*ir.Value]*bundle{}
		}
		for _, v := range b.members {
			w.bundles[v] = b
		}
		return true
	}
	for _, v := range block.Values {
		if !v.Op.Reads() && !v.Op.Writes() {
			continue
		}
		open = slices.DeleteFunc(open, func(b *bundle) bool { return w.disturbs(v, b) && finish(b) })
		if v.Op != ir.Load && v.Op != ir.Store || v.Flags&ir.Volatile != 0 || slices.ContainsFunc(open, func(b *bundle) bool { return w.admit(b, v) }) {
			continue
		}
		p, size := w.shapes.of(v.Args[0]), int64(v.AccessType().Size())
		if !p.isAffine() || p.dx <= size || p.dx%size != 0 {
			continue
		}
		if len(open) == maxOpen && finish(open[0]) {
			open = open[1:]
		}
		root, offset := splitOffset(v.Args[0])
		open = append(open, &bundle{members: []*ir.Value{v}, root: root, low: offset, high: offset, size: size, stride: p.dx})
	}
	for _, b := range open {
		finish(b)
	}
}

func (w *widener) admit(b *bundle, v *ir.Value) bool {
	root, offset := splitOffset(v.Args[0])
	first := b.members[0]
	low, high := min(b.low, offset), max(b.high, offset)
	if root != b.root || v.Op != first.Op || v.Space != first.Space || int64(v.AccessType().Size()) != b.size ||
		(offset-b.low)%b.size != 0 || high-low >= b.size*int64(b.pitch(w.gang.Lanes)) {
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
	case v.Op != ir.Load && v.Op != ir.Store || v.Flags&ir.Volatile != 0:
		return true
	case v.Op == ir.Load && first.Op == ir.Load, v.Space != first.Space && v.Space != ir.Generic && first.Space != ir.Generic:
		return false
	}
	root, offset := splitOffset(v.Args[0])
	if root != b.root {
		return !w.distinct(root, b.root)
	}
	overlaps := func(m *ir.Value) bool {
		_, at := splitOffset(m.Args[0])
		return offset < at+b.size && at < offset+int64(v.AccessType().Size())
	}
	return first.Op == ir.Load || slices.ContainsFunc(b.members, overlaps)
}

// distinct reports whether two pointers are known to point into different objects.
func (w *widener) distinct(p, q *ir.Value) bool {
	for p.Op == ir.PtrAdd {
		p = p.Args[0]
	}
	for q.Op == ir.PtrAdd {
		q = q.Args[0]
	}
	if p.Op == ir.Param && q.Op == ir.Param && p != q {
		a, b := w.source.Params[p.Imm], w.source.Params[q.Imm]
		return a.NoAlias && b.NoAlias
	}
	return p.Op == ir.Addr && q.Op == ir.Addr && p != q
}

// pays weighs a bundle against a gather or a scatter for each member.
func (w *widener) pays(b *bundle) bool {
	if b.isLong(w.gang.Lanes) {
		return w.isFull() && len(b.members) > 1 && (w.unit.MaskRegs || b.size >= word)
	}
	return b.pitch(w.gang.Lanes) <= 4*len(b.members)+4
}

func (w *widener) loadBundle(v *ir.Value) wide {
	b := w.bundles[v]
	w.explain(v.Pos, "load has a stride of %d bytes, and is shuffled from wide loads", b.stride)
	if b.fields != nil {
		return b.fields[v]
	}
	s, root := w.shapes.of(v), w.of(b.root)
	var parts [][]*ir.Value
	w.build(s, func(row, col int) *ir.Value {
		start, mask := w.Offset(w.start(root, row, col), b.low), w.maskFor(!s.rows, row, col)
		pieces := make([]*ir.Value, b.pitch(w.gang.Lanes))
		for i := range pieces {
			pieces[i] = w.loadPiece(b, start, i, mask)
		}
		parts = append(parts, w.unzip(pieces))
		return nil
	})
	b.fields = map[*ir.Value]wide{}
	for _, m := range b.members {
		b.fields[m] = w.build(s, func(row, col int) *ir.Value { return w.as(w.vec(m.Type), parts[row*w.gang.Cols+col][b.field(m)]) })
	}
	return b.fields[v]
}

// loadPiece loads vector i of the records. The gaps between records that are all read are safe to
// read too, but not what follows the last.
func (w *widener) loadPiece(b *bundle, start *ir.Value, i int, mask *ir.Value) *ir.Value {
	like, lanes := b.members[0], w.gang.Lanes
	pitch, t := b.pitch(lanes), w.vec(like.Type)
	at, beyond := w.pieceAt(b, start, i), pitch-b.used()
	switch {
	case mask != nil:
		return w.access(like, t, at, nil, w.pieceMask(pitch, i, mask, func(field int) bool { return field < b.used() }))
	case i < pitch-1 || beyond == 0:
		return w.access(like, t, at, nil, nil)
	}
	early := w.access(like, t, w.Offset(at, -int64(beyond)*b.size), nil, nil)
	return w.rearrange(early, func(lane int) int { return (lane + beyond) % lanes })
}

func (w *widener) pieceAt(b *bundle, start *ir.Value, i int) *ir.Value {
	return w.Offset(start, int64(i)*max(b.size*int64(w.gang.Lanes), b.stride))
}

// pieceMask gives the lanes of vector i that hold a wanted field of a record that is on, or nil for all.
func (w *widener) pieceMask(pitch, i int, mask *ir.Value, wanted func(field int) bool) *ir.Value {
	lanes := make([]uint64, w.gang.Lanes)
	for lane := range lanes {
		if wanted((i*len(lanes) + lane) % pitch) {
			lanes[lane] = 1
		}
	}
	on := w.ConstVec(w.vec(ir.I1), lanes)
	if mask != nil {
		return w.Binary(ir.And, w.rearrange(mask, func(lane int) int { return (i*len(lanes) + lane) / pitch }), on)
	} else if on.IsInt(1) {
		return nil
	}
	return on
}

func (w *widener) storeBundle(v *ir.Value) {
	b := w.bundles[v]
	w.explain(v.Pos, "store has a stride of %d bytes, and is shuffled into wide stores", b.stride)
	if v != b.members[len(b.members)-1] {
		return
	}
	root, t, pitch := w.of(b.root), w.vec(v.AccessType()), b.pitch(w.gang.Lanes)
	w.build(vectors(w.gang.Rows > 1), func(row, col int) *ir.Value {
		fields := make([]*ir.Value, pitch)
		for _, m := range b.members {
			fields[b.field(m)] = w.as(t, w.vector(w.of(m.Args[1]), row, col))
		}
		start, mask := w.Offset(w.start(root, row, col), b.low), w.maskFor(false, row, col)
		for i, piece := range w.zip(fields) {
			if piece != nil {
				w.access(v, t, w.pieceAt(b, start, i), piece, w.pieceMask(pitch, i, mask, func(f int) bool { return fields[f] != nil }))
			}
		}
		return nil
	})
}

// unzip turns n vectors that hold records of n fields into one vector for each field.
func (w *widener) unzip(pieces []*ir.Value) []*ir.Value {
	n := len(pieces)
	fields := make([]*ir.Value, n)
	if n%2 == 1 {
		for f := range fields {
			fields[f] = w.pick(pieces, func(lane int) int { return lane*n + f })
		}
		return fields
	}
	for odd := range 2 {
		half := make([]*ir.Value, n/2)
		for i := range half {
			half[i] = w.pick(pieces[2*i:], func(lane int) int { return 2*lane + odd })
		}
		for f, field := range w.unzip(half) {
			fields[2*f+odd] = field
		}
	}
	return fields
}

// zip undoes unzip. Fields that do not matter are nil.
func (w *widener) zip(fields []*ir.Value) []*ir.Value {
	n, lanes := len(fields), w.gang.Lanes
	pieces := make([]*ir.Value, n)
	if n%2 == 1 {
		for i := range pieces {
			pieces[i] = w.pick(fields, func(lane int) int { return (i*lanes+lane)%n*lanes + (i*lanes+lane)/n })
		}
		return pieces
	}
	var halves [2][]*ir.Value
	for f, field := range fields {
		halves[f%2] = append(halves[f%2], field)
	}
	even, odd := w.zip(halves[0]), w.zip(halves[1])
	for i := range pieces {
		pieces[i] = w.pick([]*ir.Value{even[i/2], odd[i/2]}, func(lane int) int { return lane%2*lanes + i%2*lanes/2 + lane/2 })
	}
	return pieces
}

// pick makes a vector of lanes from several, which are numbered through. It is nil if all that it
// takes from are.
func (w *widener) pick(sources []*ir.Value, from func(lane int) int) (got *ir.Value) {
	lanes := w.gang.Lanes
	if len(sources) == 1 {
		return sources[0]
	}
	where := slices.Repeat([]int{-1}, lanes) // each lane's place in got
	shuffled := false
	for i, source := range sources {
		next, takes := slices.Clone(where), false
		for lane := range lanes {
			if at := from(lane); at/lanes == i && source != nil {
				next[lane], takes = lanes+at%lanes, true
			}
		}
		if !takes {
			continue
		}
		if shuffled = got != nil; shuffled {
			source = w.shuffle(got, source, func(lane int) int { return next[lane] })
		}
		for lane, at := range next {
			if where[lane] = at % lanes; shuffled && at >= 0 {
				where[lane] = lane
			}
		}
		got = source
	}
	if got == nil || shuffled {
		return got
	}
	return w.rearrange(got, func(lane int) int { return where[lane] })
}
