package plan

import (
	"cmp"
	"slices"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/spmd/region"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

// Sizes in bytes.
const (
	PieceBytes     = 16 // what shuffles move cheaply on every target
	maxRecordBytes = region.CacheLine
)

// Group is an access group: the loads, or the stores, of a block that touch neighbouring fields of a
// record of which each work-item has its own, such as the parts of a float4. Together they become wide
// accesses and shuffles. The loads all happen at the first, and the stores at the last.
//
// Assumes:
//   - What analysis.Location does, for the accesses that are moved past each other.
//   - Reading a gap between two interleaved records does no harm (a proof: it is shorter than a page, and
//     both are read), nor does reading the padding of an aligned record, such as a float3's (the
//     specification: it is part of the object). Neither is used or written.
type Group struct {
	Kind      Kind // Window, Interleaved, Shuffled or Transposed
	Members   []*ir.Value
	Root      *ir.Value // the address less its constant offset
	Low, High int64     // the least and the greatest offset
	Size      int64     // of a field; Shuffled: 1, and a member may cover several

	Stride    int64      // Interleaved: from one work-item's record to the next
	ByWords   bool       // Interleaved: narrow fields are loaded a word to a lane
	Pieces    []Piece    // Transposed
	Vectors   int        // in a Window
	Addresses *Addresses // of the first member: for a Window, and for Transposed unless there is a mask
}

// Piece is a run of fields that is moved at once.
type Piece struct {
	First, Count int
}

// Field is the number of the one that v touches.
func (g *Group) Field(v *ir.Value) int {
	_, offset := analysis.SplitOffset(v.Args[0])
	return int((offset - g.Low) / g.Size)
}

// Fields counts from the first that is touched to the last.
func (g *Group) Fields() int { return int((g.High-g.Low)/g.Size) + 1 }

// Pitch is the number of fields from one interleaved record to the next.
func (g *Group) Pitch() int { return int(g.Stride / g.Size) }

// Span is the bytes from the first field of so many interleaved records to the end of the last.
func (g *Group) Span(records int) int { return (records-1)*int(g.Stride) + g.Fields()*int(g.Size) }

// ByField gives the last member that touches each field.
func (g *Group) ByField() []*ir.Value {
	fields := make([]*ir.Value, g.Fields())
	for _, v := range g.Members {
		fields[g.Field(v)] = v
	}
	return fields
}

// IsAlone reports whether a member shares its piece with no other, and so has a plan of its own.
func (g *Group) IsAlone(v *ir.Value) bool { return slices.Contains(g.Pieces, Piece{g.Field(v), 1}) }

// findGroups gives the group of each access that gains by one.
func (c *Copy) findGroups(b *ir.Block) (groups map[*ir.Value]*Group) {
	const maxOpen = 16 // groups that may still grow, which keeps this linear
	var all, open []*Group
	for _, v := range b.Values {
		if !v.Op.Reads() && !v.Op.Writes() {
			continue
		}
		open = slices.DeleteFunc(open, func(g *Group) bool { return c.disturbs(v, g) })
		if !v.IsPlainAccess() || slices.ContainsFunc(open, func(g *Group) bool { return g.admit(v) }) {
			continue
		}
		g := c.startGroup(v)
		if g == nil {
			continue
		}
		if all = append(all, g); g.Size < region.Word || c.windowVectors(g) == 0 { // only narrow fields gain by sharing a window
			open = append(open[max(len(open)-maxOpen, 0):], g)
		}
	}
	for _, g := range all {
		if !c.planGroup(g) {
			continue
		}
		if groups == nil {
			groups = map[*ir.Value]*Group{}
		}
		for _, v := range g.Members {
			groups[v] = g
		}
	}
	return groups
}

// startGroup gives nil for an access that is better off alone.
func (c *Copy) startGroup(v *ir.Value) *Group {
	p, size := c.Of(v.Args[0]), sizeOf(v)
	if p.IsAffine() && p.Stride() <= size || c.tableSize(v) > 0 {
		return nil
	}
	root, offset := analysis.SplitOffset(v.Args[0])
	g := &Group{Members: []*ir.Value{v}, Root: root, Low: offset, High: offset, Size: size}
	if p.IsAffine() && c.isFull(v) && size <= region.Word && hasOddRecords(p.DX, c.Gang.Lanes) {
		g.Kind, g.Stride, g.Size, g.High = Shuffled, p.DX, 1, offset+size-1
		return g
	}
	// Records are near if every vector of them holds a field of some lane.
	if isNear := 0 < p.DX && p.DX <= size*int64(c.Gang.Lanes); p.IsAffine() && isNear && p.DX%size == 0 {
		g.Stride = p.DX
	}
	return g
}

// hasOddRecords reports whether so many records of that size fill more than a piece, but not with words.
func hasOddRecords(size int64, lanes int) bool {
	return size%region.Word != 0 && size < PieceBytes && size*int64(lanes-1) >= PieceBytes
}

func (g *Group) admit(v *ir.Value) bool {
	root, offset := analysis.SplitOffset(v.Args[0])
	first := g.Members[0]
	low, high := min(g.Low, offset), max(g.High, offset)
	fits := sizeOf(v) == g.Size
	if g.Kind == Shuffled {
		rival := slices.IndexFunc(g.Members, func(m *ir.Value) bool { return g.Field(m) == g.Field(v) })
		high, fits = max(high, offset+sizeOf(v)-1), sizeOf(v) <= region.Word && (rival < 0 || sizeOf(g.Members[rival]) == sizeOf(v))
	}
	isAlike := v.Op == first.Op && v.Space == first.Space && fits
	isField := root == g.Root && (offset-g.Low)%g.Size == 0 && high-low < cmp.Or(g.Stride, maxRecordBytes)
	if !isAlike || !isField {
		return false
	}
	g.Members, g.Low, g.High = append(g.Members, v), low, high
	return true
}

// disturbs reports whether a group must end before v. Loads to come would move up past v, and
// stores so far would move down past it.
func (c *Copy) disturbs(v *ir.Value, g *Group) bool {
	first := g.Members[0]
	switch {
	case v.Op == ir.Call && v.Aux.(*ir.Func).Pure:
		return false
	case !v.IsPlainAccess():
		return true
	case v.Op == ir.Load && first.Op == ir.Load:
		return false
	case v.Space != first.Space && v.Space != ir.Generic && first.Space != ir.Generic:
		return false
	}
	root, offset := analysis.SplitOffset(v.Args[0])
	if root != g.Root {
		return !analysis.Distinct(root, g.Root, c.Params)
	}
	overlaps := func(member *ir.Value) bool {
		_, at := analysis.SplitOffset(member.Args[0])
		return offset < at+sizeOf(member) && at < offset+sizeOf(v)
	}
	return first.Op == ir.Load || slices.ContainsFunc(g.Members, overlaps)
}

// planGroup gives g its kind, and reports whether that beats a gather or a scatter for each member.
func (c *Copy) planGroup(g *Group) bool {
	first := g.Members[0]
	if g.Kind == Shuffled && (first.Op == ir.Load || g.fillsRecord()) {
		return true
	}
	if g.Kind == Shuffled && !g.takeWholeFields() {
		return false
	}
	if g.Vectors = c.windowVectors(g); g.Vectors > 0 {
		g.Kind, g.Addresses = Window, c.planAddresses(first.Args[0])
		return g.Addresses.Index == ir.I32 && g.Addresses.Scale%g.Size == 0
	}
	// A gather costs about as much as three vectors of records, and the first as five. Narrow fields need fewer.
	worthLoading := (3*len(g.Members) + 2) * max(region.Word/int(g.Size), 1)
	if g.Stride > 0 && g.Pitch() <= worthLoading {
		span := g.Span(c.Gang.Lanes)
		endsAtWord := span%region.Word == 0 || span >= region.Word*c.Gang.Lanes // or a last vector can step back
		g.Kind, g.ByWords = Interleaved, g.Size < region.Word && endsAtWord && c.isFull(first)
		return true
	}
	p := c.Of(g.Root)
	isStencil := p.Kind == shape.Likely && p.Stride() <= g.Size && len(g.Members) > 1 // each member is likely contiguous
	if g.Size < region.Word || isStencil {
		return false
	}
	g.Kind, g.Stride, g.Pieces = Transposed, 0, g.findPieces()
	if !slices.ContainsFunc(g.Pieces, func(p Piece) bool { return p.Count > 1 }) {
		return false
	}
	if c.isFull(first) {
		g.Addresses = c.planAddresses(first.Args[0])
	}
	return true
}

// fillsRecord reports whether stores leave no gap. They never overlap.
func (g *Group) fillsRecord() bool {
	left := g.Stride
	for _, v := range g.Members {
		left -= sizeOf(v)
	}
	return left == 0
}

// takeWholeFields makes a field of each member, and no longer of each byte, if they are alike.
func (g *Group) takeWholeFields() bool {
	size := sizeOf(g.Members[0])
	differs := func(v *ir.Value) bool { return sizeOf(v) != size || int64(g.Field(v))%size != 0 }
	if g.Stride%size != 0 || slices.ContainsFunc(g.Members, differs) {
		return false
	}
	g.Size, g.High = size, g.High-size+1
	return true
}

// findPieces covers a group's fields with the longest runs that it can.
func (g *Group) findPieces() (pieces []Piece) {
	fields := g.ByField()
	for first := 0; first < len(fields); first++ {
		if fields[first] == nil {
			continue
		}
		count := int(PieceBytes / g.Size)
		for count > 1 && !g.isPiece(fields[first:min(first+count, len(fields))], count) {
			count /= 2
		}
		pieces = append(pieces, Piece{first, count})
		first += count - 1
	}
	return pieces
}

// isPiece reports whether a run of fields can be moved as count of them. Loads may take in the gaps
// between them, and the padding that follows an aligned field; stores may not.
func (g *Group) isPiece(run []*ir.Value, count int) bool {
	if run[0].Op == ir.Store {
		return len(run) == count && !slices.Contains(run, nil)
	}
	safe := len(run) == count || int64(run[0].Align) >= int64(count)*g.Size
	upperHalf := run[min(count/2, len(run)):]
	return safe && slices.ContainsFunc(upperHalf, func(v *ir.Value) bool { return v != nil })
}
