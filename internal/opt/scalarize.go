package opt

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// Scalarize breaks the source's vectors into pieces, in every function and its signature. A vector
// whose lanes are a multiple of keepLanes becomes pieces of that many; any other, and every one if
// keepLanes is 0, becomes scalars. Narrow lanes move to and from memory in words, so that a uchar4
// is one 32-bit access.
//
// Assumes nothing: alignment only picks the width.
func Scalarize(m *ir.Module, keepLanes int) {
	s := &scalarizer{keep: keepLanes, results: map[*ir.Func][]int{}}
	for _, f := range m.Funcs {
		var types []ir.Type
		for _, t := range f.Results {
			s.results[f] = append(s.results[f], len(types))
			types = append(types, slices.Repeat([]ir.Type{s.pieceType(t)}, s.count(t))...)
		}
		f.Results = types
	}
	for _, f := range m.Funcs {
		s.function(f)
	}
}

type scalarizer struct {
	*ir.Builder
	keep    int
	results map[*ir.Func][]int // where the pieces of each result begin
	pieces  [][]*ir.Value      // by value
	phis    []*ir.Value
}

func (s *scalarizer) pieceType(t ir.Type) ir.Type {
	return t.Vec(choose(s.keep > 0 && t.Lanes()%max(s.keep, 1) == 0, s.keep, 1))
}

func (s *scalarizer) count(t ir.Type) int { return t.Lanes() / s.pieceType(t).Lanes() }

func (s *scalarizer) splits(v *ir.Value) bool { return v.Type.IsVector() && s.count(v.Type) > 1 }

func (s *scalarizer) touches(v *ir.Value) bool {
	return s.splits(v) || slices.ContainsFunc(v.Args, s.splits) || v.Op == ir.Result
}

func (s *scalarizer) function(f *ir.Func) {
	s.Builder, s.pieces, s.phis = &ir.Builder{Func: f}, make([][]*ir.Value, f.NumValues()), nil
	s.parameters(f)
	f.Reorder()
	if !f.Has(s.touches) && !slices.ContainsFunc(f.Blocks, func(b *ir.Block) bool { return slices.ContainsFunc(b.Args, s.splits) }) {
		return
	}
	f.Rebuild(func(b *ir.Builder, v *ir.Value) bool {
		s.Builder = b
		return s.touches(v) && s.split(v)
	})
	for _, phi := range s.phis {
		for k, piece := range s.pieces[phi.ID] {
			for _, a := range phi.Args {
				piece.Args = append(piece.Args, s.piece(a, k))
			}
		}
	}
	for _, b := range f.Blocks {
		b.Args = s.flatten(b.Args)
	}
	f.Sweep()
}

func (s *scalarizer) parameters(f *ir.Func) {
	old := f.Params
	f.Params = nil
	for _, p := range old {
		if !s.splits(p.Value) {
			p.Value.Imm, f.Params = uint64(len(f.Params)), append(f.Params, p)
			continue
		}
		for range s.count(p.Value.Type) {
			s.pieces[p.Value.ID] = append(s.pieces[p.Value.ID], f.AddParam(p.Name, s.pieceType(p.Value.Type)))
		}
	}
}

// piece is piece k of v. A value that is not split, such as a scalar condition, serves for all.
func (s *scalarizer) piece(v *ir.Value, k int) *ir.Value {
	switch t := s.pieceType(v.Type); {
	case !s.splits(v):
		return v
	case v.Op == ir.Const:
		return s.Const(t, v.Imm)
	case v.Op == ir.ConstVec:
		return s.ConstVec(t, slices.Clone(v.Aux.([]uint64)[k*t.Lanes():][:t.Lanes()]))
	case v.Op == ir.Undef:
		return s.Undef(t)
	}
	return s.pieces[v.ID][k]
}

func (s *scalarizer) lane(v *ir.Value, i int) *ir.Value {
	n := s.pieceType(v.Type).Lanes()
	return lane(s.Builder, s.piece(v, i/n), i%n)
}

func (s *scalarizer) flatten(args []*ir.Value) (flat []*ir.Value) {
	for _, a := range args {
		for k := range s.count(a.Type) {
			flat = append(flat, s.piece(a, k))
		}
	}
	return flat
}

// define gives v its pieces.
func (s *scalarizer) define(v *ir.Value, piece func(t ir.Type, k int) *ir.Value) {
	pieces := make([]*ir.Value, s.count(v.Type))
	for k := range pieces {
		pieces[k] = piece(s.pieceType(v.Type), k)
	}
	if s.pieces[v.ID] = pieces; len(pieces) == 1 {
		v.ReplaceWith(pieces[0])
	}
}

func (s *scalarizer) defineLanes(v *ir.Value, lane func(i int) *ir.Value) {
	s.define(v, func(t ir.Type, k int) *ir.Value {
		return assemble(s.Builder, t, func(i int) *ir.Value { return lane(k*t.Lanes() + i) })
	})
}

// split replaces v, or reports that it stays.
func (s *scalarizer) split(v *ir.Value) bool {
	switch x := v.Args[0]; {
	case v.Op == ir.Call:
		v.Args = s.flatten(v.Args)
		return false
	case v.Op == ir.Result:
		first := s.results[x.Aux.(*ir.Func)][v.Imm]
		s.define(v, func(t ir.Type, k int) *ir.Value { return s.EmitImm(ir.Result, t, uint64(first+k), x) })
	case v.Op == ir.Phi:
		s.phis = append(s.phis, v)
		s.define(v, func(t ir.Type, _ int) *ir.Value { return s.Emit(ir.Phi, t) })
	case v.Op == ir.Load:
		s.load(v)
	case v.Op == ir.Store:
		s.store(v, v.Args[1])
	case v.Op == ir.Extract:
		v.ReplaceWith(s.lane(x, int(v.Imm)))
	case v.Op == ir.Build:
		s.defineLanes(v, func(i int) *ir.Value { return v.Args[i] })
	case v.Op == ir.Splat:
		s.defineLanes(v, func(int) *ir.Value { return x })
	case v.Op == ir.Shuffle:
		s.defineLanes(v, func(i int) *ir.Value {
			from := max(v.Aux.([]int)[i], 0)
			return s.lane(v.Args[from/x.Type.Lanes()], from%x.Type.Lanes())
		})
	case v.Op == ir.Bitcast && x.Type.Lanes() != v.Type.Lanes():
		s.defineLanes(v, func(i int) *ir.Value { return s.bytesOf(x, i*v.Type.Elem().Size(), v.Type.Elem()) })
	default:
		s.define(v, func(t ir.Type, k int) *ir.Value {
			w := s.EmitLike(v, t, v.Args...)
			for i, a := range w.Args {
				w.Args[i] = s.piece(a, k)
			}
			return w
		})
	}
	return true
}

// bytesOf reads a scalar of type t at an offset in x.
func (s *scalarizer) bytesOf(x *ir.Value, offset int, t ir.Type) *ir.Value {
	size, word := x.Type.Elem().Size(), ir.Int(t.Bits())
	var bits *ir.Value
	for i := offset / size; i*size < offset+t.Size(); i++ {
		part := moveBits(s.Builder, word, s.lane(x, i), i*size-offset)
		if bits != nil {
			part = s.Binary(ir.Or, bits, part)
		}
		bits = part
	}
	return s.As(t, bits)
}

// unit is the type with which an access moves its bytes at that offset.
func (s *scalarizer) unit(access *ir.Value, offset int) ir.Type {
	whole := access.AccessType()
	t := s.pieceType(whole)
	// Private memory is laid out by lanes, so an access there must not straddle words.
	if t.IsVector() || t.Bits() >= 32 || access.Space == ir.Private && int(access.Align) < min(whole.Size(), 4) {
		return t
	}
	return filler(offset, whole.Size()-offset)
}

func (s *scalarizer) load(v *ir.Value) {
	var word *ir.Value
	start := 0
	s.define(v, func(t ir.Type, k int) *ir.Value {
		offset := k * t.Size()
		if word == nil || offset >= start+word.Type.Size() {
			start, word = offset, loadPart(s.Builder, v, s.unit(v, offset), s.Offset(v.Args[0], int64(offset)), offset)
		}
		if word.Type == t {
			return word
		}
		return s.As(t, moveBits(s.Builder, ir.Int(t.Bits()), word, start-offset))
	})
}

func (s *scalarizer) store(v, x *ir.Value) {
	for offset := 0; offset < x.Type.Size(); offset += s.unit(v, offset).Size() {
		t := s.unit(v, offset)
		part := s.piece(x, offset/s.pieceType(x.Type).Size())
		if part.Type != t {
			part = s.bytesOf(x, offset, t)
		}
		storePart(s.Builder, v, part, s.Offset(v.Args[0], int64(offset)), offset)
	}
}
