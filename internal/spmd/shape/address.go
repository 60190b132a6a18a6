package shape

import (
	"math/bits"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
)

// Term is a part of an offset: a 64-bit value times a constant.
type Term struct {
	Value *ir.Value
	Scale int64
}

// Sum is an address taken apart.
type Sum struct {
	Root     *ir.Value
	Flat     []Term // added to the root once for each row
	Lanewise []Term // added up in each lane
	Constant int64
}

// TakeApart strips the offsets from p, down to a root that is uniform or is no offset.
func (a *Analysis) TakeApart(p *ir.Value) (s Sum) {
	for ; p.Op == ir.PtrAdd && !a.Of(p).IsUniform(); p = p.Args[0] {
		a.addTerm(&s, p.Args[1], 1, 0)
	}
	s.Root = p
	return s
}

// FromRoot takes the whole of an address apart, and leaves no term flat. Where the object is small,
// the sum of the terms is the same when it is computed in 32 bits.
func (a *Analysis) FromRoot(p *ir.Value) (s Sum) {
	const maxDisplacement = 1 << 15 // bytes that may stay out of that sum, for which launch.MaxSmall leaves room
	for ; p.Op == ir.PtrAdd; p = p.Args[0] {
		a.addTerm(&s, p.Args[1], 1, 0)
	}
	s.Root, s.Lanewise, s.Flat = p, append(s.Lanewise, s.Flat...), nil
	if uint64(abs(s.Constant)) > maxDisplacement {
		s.Lanewise, s.Constant = append(s.Lanewise, Term{a.Int(ir.I64, 1), s.Constant}), 0
	}
	return s
}

func (a *Analysis) addTerm(s *Sum, v *ir.Value, scale int64, depth int) {
	const maxDepth = 4 // of additions; a deeper sum is cheaper to use as it is
	switch factor, isScaled := analysis.Factor(v); {
	case v.Op == ir.Const:
		s.Constant += v.Int() * scale
	case isScaled:
		a.addTerm(s, v.Args[0], scale*factor, depth)
	case a.Of(v).IsFlat():
		s.Flat = append(s.Flat, Term{v, scale})
	case v.Op == ir.Add && depth < maxDepth:
		a.addTerm(s, v.Args[0], scale, depth+1)
		a.addTerm(s, v.Args[1], scale, depth+1)
	case v.Op == ir.Sub && depth < maxDepth:
		a.addTerm(s, v.Args[0], scale, depth+1)
		a.addTerm(s, v.Args[1], -scale, depth+1)
	default:
		s.Lanewise = append(s.Lanewise, Term{v, scale})
	}
}

// Scale is the largest that hardware applies to an index and that divides those of the lanewise terms.
func (s *Sum) Scale() int64 {
	var all int64
	for _, t := range s.Lanewise {
		all |= t.Scale
	}
	return ScaleOf(all)
}

// ScaleOf is the largest that hardware applies to an index and that divides n.
func ScaleOf(n int64) int64 {
	const maxScale = 8
	return 1 << bits.TrailingZeros64(uint64(n)|maxScale)
}

// ArgumentOf gives the kernel's argument that p is sure to point into, or -1.
func (a *Analysis) ArgumentOf(p *ir.Value) int {
	if root := analysis.Root(p); root.Op == ir.Param && a.Inputs != nil && int(root.Imm) < len(a.context.Spec.Args) {
		return int(root.Imm)
	}
	return -1
}
