package opt

import (
	"slices"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
)

// An Alloca that is only accessed at constant offsets is cut into slots, each with the type of the
// widest access that starts there, and each slot becomes a variable. Copies carry those types from
// one Alloca to another. An access that does not match a slot, as in a union, is put together from
// the lanes that it overlaps.

// maxSplit is the bytes of the largest Alloca that may become registers. Most of a larger one would be spilled.
const maxSplit = 2048

type object struct {
	alloca           *ir.Value
	escapes, indexed bool
	volatile         bool
	writes           int
	lastWrite        *ir.Value
	table            bool      // it is only ever a copy of constant memory
	types            []ir.Type // for each byte of one that is split, the widest access that starts there
	slots            []slot
}

type slot struct {
	offset int
	ir.Var
}

// place is where a pointer points. The offset means nothing once the object is indexed.
type place struct {
	*object
	offset int
}

func (p place) plus(n int) place { return place{p.object, p.offset + n} }
func (p place) isSplit() bool    { return p.object != nil && p.types != nil }

type splitter struct {
	*ir.Builder
	places   []place
	accesses []*ir.Value
}

// SplitAllocas keeps private variables in registers where it can, and
// reads a table from constant memory if it is only a copy of that.
//
// Assumes: an Alloca whose address does not escape is reached only through that address (the
// specification).
func SplitAllocas(f *ir.Func) bool {
	if !hasAllocas(f) {
		return false
	}
	f.Reorder()
	s, objects := survey(f)
	objects = slices.DeleteFunc(objects, func(o *object) bool { return !o.plan() })
	if len(objects) == 0 {
		return false
	}
	s.findTypes()
	for _, o := range objects {
		o.cut(f)
	}
	f.Rebuild(func(b *ir.Builder, v *ir.Value) bool {
		s.Builder = b
		return s.rewrite(v)
	})
	f.BuildSSA()
	return true
}

func hasAllocas(f *ir.Func) bool {
	return holds(f.Blocks[:1], func(v *ir.Value) bool { return v.Op == ir.Alloca })
}

// survey finds how f, whose blocks are in order, uses each Alloca.
func survey(f *ir.Func) (*splitter, []*object) {
	s := &splitter{places: make([]place, f.NumValues())}
	objects := s.findObjects(f)
	s.findUses(f)
	return s, objects
}

func (s *splitter) findObjects(f *ir.Func) (objects []*object) {
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			switch {
			case v.Op == ir.Alloca:
				s.places[v.ID].object = &object{alloca: v}
				objects = append(objects, s.places[v.ID].object)
			case v.Op == ir.ToGeneric:
				s.places[v.ID] = s.places[v.Args[0].ID]
			case v.Op == ir.PtrAdd && s.places[v.Args[0].ID].object != nil:
				p, n := s.places[v.Args[0].ID], v.Args[1]
				s.places[v.ID] = p.plus(int(n.Int()))
				p.indexed = p.indexed || n.Op != ir.Const || n.Int() != int64(int16(n.Imm))
			}
		}
	}
	return objects
}

func (s *splitter) findUses(f *ir.Func) {
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			for i, a := range v.Args {
				if p := s.places[a.ID]; p.object != nil && v.Op != ir.PtrAdd && v.Op != ir.ToGeneric {
					s.use(p, v, i)
				}
			}
		}
		for _, a := range b.Args {
			if p := s.places[a.ID]; p.object != nil {
				p.escapes = true
			}
		}
	}
}

// use notes that operand i of v points at p.
func (s *splitter) use(p place, v *ir.Value, i int) {
	plain := ir.Load <= v.Op && v.Op <= ir.MemZero && v.Mask() == nil
	if isStored := v.Op == ir.Store && i == 1; !plain || isStored {
		p.escapes = true
		return
	}
	p.volatile = p.volatile || v.Flags&ir.Volatile != 0
	if v.Op != ir.Load && i == 0 {
		p.writes, p.lastWrite = p.writes+1, v
	}
	if p.offset < 0 || p.offset+v.AccessType().Size()+int(v.Imm) > int(p.alloca.Imm) {
		base, _ := analysis.SplitOffset(v.Args[i])
		p.escapes = p.escapes || base == p.alloca // the fault stays, to be found
	}
	s.accesses = append(s.accesses, v)
}

// plan decides what becomes of o, and reports whether anything does.
func (o *object) plan() bool {
	switch {
	case o.escapes, o.volatile && o.indexed: // otherwise nothing can tell whether a volatile access happened
		o.escapes = true
		return false
	case o.writes == 1 && o.isFilledFromTable(o.lastWrite):
		o.table = true
	case o.indexed || o.alloca.Imm > maxSplit:
		return false
	default:
		o.types = make([]ir.Type, o.alloca.Imm)
	}
	return true
}

// isFilledFromTable reports whether w copies all of o from the start of an object in constant memory.
func (o *object) isFilledFromTable(w *ir.Value) bool {
	fills := w.Op == ir.MemCopy && w.Args[0] == o.alloca && w.Imm == o.alloca.Imm
	return fills && w.Aux == ir.Constant && w.Args[1].Op.IsLeaf()
}

func (p place) suggest(t ir.Type) {
	if p.isSplit() && t.Size() > p.types[p.offset].Size() {
		p.types[p.offset] = t
	}
}

func (s *splitter) findTypes() {
	var copies []*ir.Value
	for _, v := range s.accesses {
		switch p := s.places[v.Args[0].ID]; {
		case v.Op == ir.Load || v.Op == ir.Store:
			p.suggest(v.AccessType())
		case v.Op == ir.MemCopy && p.isSplit() && s.places[v.Args[1].ID].isSplit():
			copies = append(copies, v)
		}
	}
	for range 2 {
		for _, v := range copies {
			to, from := s.places[v.Args[0].ID], s.places[v.Args[1].ID]
			for i := range int(v.Imm) {
				if t := from.types[from.offset+i]; i+t.Size() <= int(v.Imm) {
					to.plus(i).suggest(t)
				}
				if t := to.types[to.offset+i]; i+t.Size() <= int(v.Imm) {
					from.plus(i).suggest(t)
				}
			}
		}
		slices.Reverse(copies)
	}
}

// filler is the integer with which to move the first of size bytes that lie at offset.
func filler(offset, size int) ir.Type {
	n := int(alignAt(4, offset))
	for n > size {
		n /= 2
	}
	return ir.Int(8 * n)
}

func (o *object) cut(f *ir.Func) {
	for offset := 0; offset < len(o.types); {
		t := o.types[offset]
		if t == ir.Void {
			gap := 1
			for gap < 4 && offset+gap < len(o.types) && o.types[offset+gap] == ir.Void {
				gap++
			}
			t = filler(offset, gap)
		}
		o.slots = append(o.slots, slot{offset, f.NewVar(t)})
		offset += t.Size()
	}
}

// slot is the one that holds the byte at p.
func (p place) slot() slot {
	i, found := slices.BinarySearchFunc(p.slots, p.offset, func(s slot, offset int) int { return s.offset - offset })
	return p.slots[i-int(truth(!found))]
}

// rewrite replaces v if it accesses an object that is going away.
func (s *splitter) rewrite(v *ir.Value) bool {
	p := s.places[v.ID]
	if v.Op.IsAccess() {
		p = s.places[v.Args[0].ID]
	}
	if v.Op == ir.MemCopy {
		if from := s.places[v.Args[1].ID]; from.object != nil && from.table {
			v.Aux = ir.Constant
		}
	}
	switch {
	case p.object == nil || p.escapes:
	case v.Op.Writes() && p.table:
		return true
	case p.table && v.Op == ir.Alloca:
		v.Reset(ir.Copy, p.lastWrite.Args[1])
	case p.table && v.Op.HasSpace():
		v.Space = ir.Constant
	case p.isSplit() && v.Op == ir.Load:
		v.ReplaceWith(s.read(p, v.Type))
		return true
	case p.isSplit() && v.Op == ir.Store:
		s.write(p, v.Args[1])
		return true
	}
	copiesSplit := v.Op == ir.MemCopy && (p.isSplit() || s.places[v.Args[1].ID].isSplit())
	if copiesSplit || v.Op == ir.MemZero && p.isSplit() {
		s.transfer(v, p, s.places[v.Args[len(v.Args)-1].ID])
		return true
	}
	return false
}

// transfer does a MemCopy or MemZero slot by slot.
func (s *splitter) transfer(v *ir.Value, to, from place) {
	guide := choose(to.isSplit(), to, from)
	for done := 0; done < int(v.Imm); {
		here, left := guide.plus(done), int(v.Imm)-done
		sl := here.slot()
		t := sl.Type
		if sl.offset != here.offset || t.Size() > left {
			t = filler(here.offset, min(left, sl.offset+t.Size()-here.offset))
		}
		x := s.Const(t, 0)
		if v.Op == ir.MemCopy && from.isSplit() {
			x = s.read(from.plus(done), t)
		} else if v.Op == ir.MemCopy {
			x = loadPart(s.Builder, v, t, s.Offset(v.Args[1], int64(done)), done)
		}
		if to.isSplit() {
			s.write(to.plus(done), x)
		} else {
			storePart(s.Builder, v, x, s.Offset(v.Args[0], int64(done)), done)
		}
		done += t.Size()
	}
}

func lane(b *ir.Builder, x *ir.Value, i int) *ir.Value {
	if !x.Type.IsVector() {
		return x
	}
	return b.EmitImm(ir.Extract, x.Type.Elem(), uint64(i), x)
}

// assemble makes a value of type t from each of its lanes.
func assemble(b *ir.Builder, t ir.Type, lane func(i int) *ir.Value) *ir.Value {
	if !t.IsVector() {
		return lane(0)
	}
	lanes := make([]*ir.Value, t.Lanes())
	for i := range lanes {
		lanes[i] = lane(i)
	}
	return b.Emit(ir.Build, t, lanes...)
}

// moveBits gives the bits of scalar x as integer t, moved up by that many bytes, or down if negative.
func moveBits(b *ir.Builder, t ir.Type, x *ir.Value, bytes int) *ir.Value {
	x = b.As(ir.Int(x.Type.Bits()), x)
	if bytes < 0 {
		x = b.BinaryInt(ir.ShrU, x, int64(-8*bytes))
	}
	if x = resize(b, ir.ZExt, t, x); bytes > 0 {
		x = b.BinaryInt(ir.Shl, x, int64(8*bytes))
	}
	return x
}

// eachLane visits the lanes of slots that overlap size bytes at p, with each one's distance from p.
func (p place) eachLane(size int, visit func(s slot, lane, distance int)) {
	for offset := p.offset; offset < p.offset+size; {
		s := place{p.object, offset}.slot()
		width := s.Type.Elem().Size()
		lane := (offset - s.offset) / width
		visit(s, lane, s.offset+lane*width-p.offset)
		offset = s.offset + (lane+1)*width
	}
}

func (s *splitter) read(p place, t ir.Type) *ir.Value {
	if sl := p.slot(); sl.offset == p.offset && sl.Type.Size() == t.Size() {
		return s.As(t, s.Get(sl.Var))
	}
	if t.IsVector() {
		return assemble(s.Builder, t, func(i int) *ir.Value { return s.read(p.plus(i*t.Elem().Size()), t.Elem()) })
	}
	bits := s.Const(ir.Int(t.Bits()), 0)
	p.eachLane(t.Size(), func(sl slot, i, distance int) {
		bits = s.Binary(ir.Or, bits, moveBits(s.Builder, bits.Type, lane(s.Builder, s.Get(sl.Var), i), distance))
	})
	return s.As(t, bits)
}

func (s *splitter) write(p place, x *ir.Value) {
	t := x.Type
	if sl := p.slot(); sl.offset == p.offset && sl.Type.Size() == t.Size() {
		s.Set(sl.Var, s.As(sl.Type, x))
		return
	}
	if t.IsVector() {
		for i := range t.Lanes() {
			s.write(p.plus(i*t.Elem().Size()), lane(s.Builder, x, i))
		}
		return
	}
	p.eachLane(t.Size(), func(sl slot, i, distance int) {
		old, word := s.Get(sl.Var), ir.Int(sl.Type.Bits())
		written := t.AllOnes() >> (8 * max(distance, 0)) << (8 * max(-distance, 0))
		kept := s.BinaryInt(ir.And, s.As(word, lane(s.Builder, old, i)), int64(^written))
		fresh := s.As(sl.Type.Elem(), s.Binary(ir.Or, kept, moveBits(s.Builder, word, x, -distance)))
		s.Set(sl.Var, assemble(s.Builder, sl.Type, func(k int) *ir.Value {
			if k == i {
				return fresh
			}
			return lane(s.Builder, old, k)
		}))
	})
}
