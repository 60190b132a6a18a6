package spmd

import (
	"math"
	"math/bits"
	"slices"

	facts "github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
)

// Assumes: an index has 32 bits only if ranges prove that it fits, or the object is small (see
// offset.go).

// location is a vector of addresses as hardware takes them: base + index*scale, for each part.
type location struct {
	bases []*ir.Value
	index wide
	scale int64
	clear bool // in the lanes that are on, the index is too far from the ends of its type to wrap within a vector
}

// moved is the location so many bytes further on.
func (at location) moved(b *ir.Builder, by int64) location {
	at.bases = slices.Clone(at.bases)
	for i, base := range at.bases {
		at.bases[i] = b.Offset(base, by)
	}
	return at
}

// term is a part of an offset.
type term struct {
	value *ir.Value
	scale int64
}

// sum is an address taken apart.
type sum struct {
	root     *ir.Value
	flat     []term
	spread   []term
	constant int64
}

const maxScale = 8

func (a *analysis) takeApart(p *ir.Value) (s sum) {
	for ; p.Op == ir.PtrAdd && !a.of(p).isUniform(); p = p.Args[0] {
		a.addTerm(&s, p.Args[1], 1, 0)
	}
	s.root = p
	return s
}

func (a *analysis) addTerm(s *sum, v *ir.Value, scale int64, depth int) {
	const maxDepth = 4
	switch factor, isScaled := facts.Factor(v); {
	case v.Op == ir.Const:
		s.constant += v.Int() * scale
	case isScaled:
		a.addTerm(s, v.Args[0], scale*factor, depth)
	case a.of(v).isFlat():
		s.flat = append(s.flat, term{v, scale})
	case v.Op == ir.Add && depth < maxDepth:
		a.addTerm(s, v.Args[0], scale, depth+1)
		a.addTerm(s, v.Args[1], scale, depth+1)
	case v.Op == ir.Sub && depth < maxDepth:
		a.addTerm(s, v.Args[0], scale, depth+1)
		a.addTerm(s, v.Args[1], -scale, depth+1)
	default:
		s.spread = append(s.spread, term{v, scale})
	}
}

// commonScale is the largest that hardware has and that divides all the terms'.
func commonScale(terms []term) int64 {
	all := uint64(maxScale)
	for _, t := range terms {
		all |= uint64(t.scale)
	}
	return 1 << bits.TrailingZeros64(all)
}

// locate gives the addresses in p for each part of shape s. It tries hard for 32-bit indices, which
// take half the registers.
func (w *widener) locate(p *ir.Value, s shape) location {
	x := w.of(p)
	if x.isAffine() {
		return w.locateStrided(x, s)
	}
	parts := w.shapes.takeApart(p)
	if !w.shapes.of(parts.root).isFlat() {
		index := w.convert(x, s)
		return location{w.single(s, w.Const(ir.Ptr, 0)).parts, index, 1, true}
	}
	t, scale, clear := ir.I32, commonScale(parts.spread), true
	switch lo, hi := w.indexRange(parts.spread, scale); {
	case lo >= math.MinInt32 && hi <= math.MaxInt32:
		clear = lo >= -launch.MaxSmall && hi <= launch.MaxSmall
	case w.shapes.isSmall(p):
		parts = w.shapes.fromRoot(p)
		scale = commonScale(parts.spread)
	default:
		t = ir.I64
	}
	bases := make([]*ir.Value, 0, w.gang.parts())
	index := w.build(s, func(row, col int) *ir.Value {
		if col > 0 {
			bases = append(bases, bases[len(bases)-1])
		} else {
			bases = append(bases, w.flatPart(&parts, row))
		}
		total := w.Const(w.vec(t), 0)
		for _, f := range parts.spread {
			total = w.Binary(ir.Add, total, w.BinaryInt(ir.Mul, w.indexOf(t, f.value, row, col), f.scale/scale))
		}
		return total
	})
	return location{bases, index, scale, clear}
}

// flatPart is the sum of all but the spread terms.
func (w *widener) flatPart(s *sum, row int) *ir.Value {
	base := w.base(w.of(s.root), row)
	for _, f := range s.flat {
		base = w.Emit(ir.PtrAdd, ir.Ptr, base, w.BinaryInt(ir.Mul, w.base(w.of(f.value), row), f.scale))
	}
	return w.Offset(base, s.constant)
}

// indexRange bounds the sum of some terms, in units of scale.
func (w *widener) indexRange(terms []term, scale int64) (lo, hi float64) {
	const exact = 1 << 48 // a few floats up to this add up without rounding
	for _, t := range terms {
		r, by := w.shapes.ranges.Of(t.value), float64(t.scale/scale)
		least, most := min(float64(r.Lo)*by, float64(r.Hi)*by), max(float64(r.Lo)*by, float64(r.Hi)*by)
		if least < -exact || most > exact {
			return math.Inf(-1), math.Inf(1)
		}
		lo, hi = lo+least, hi+most
	}
	return lo, hi
}

// indexOf is one part of a 64-bit value, or the low half of that.
func (w *widener) indexOf(t ir.Type, v *ir.Value, row, col int) *ir.Value {
	x := w.of(v)
	switch {
	case t == ir.I64:
		return w.vector(x, row, col)
	case x.isAffine():
		low := w.Emit(ir.Trunc, ir.I32, w.start(x, row, col))
		return w.Binary(ir.Add, w.splat(low), w.ramp(w.vec(t), 0, x.dx))
	case (v.Op == ir.SExt || v.Op == ir.ZExt) && v.Args[0].Type == ir.I32:
		return w.vector(w.of(v.Args[0]), row, col)
	}
	return w.Emit(ir.Trunc, w.vec(t), w.vector(x, row, col))
}

func (w *widener) locateStrided(p wide, s shape) location {
	scale, t := commonScale([]term{{scale: p.dx}}), ir.I32
	if !p.isTame() || abs(p.dx/scale)*int64(w.gang.Lanes) > math.MaxInt32 {
		t = ir.I64
	}
	bases := w.build(s, func(row, col int) *ir.Value { return w.start(p, row, col) })
	return location{bases.parts, w.single(s, w.ramp(w.vec(t), 0, p.dx/scale)), scale, true}
}
