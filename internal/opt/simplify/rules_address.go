package simplify

import (
	"slices"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
)

// An address is brought to the form (pointer + variable part) + constant. Extensions move in through
// the arithmetic that does not wrap, so a[i*4+1] and a[(i+1)*4] come to share a variable part:
// their distance is then plain to alias analysis and the vectoriser, and free in machine code.
//
// Assumes: the no-wrap flags; arithmetic without them stays inside its extension. A pointer stays in its
// object, which is under 2⁶³ bytes long and not at address 0 (the specification).

// maxTerms bounds the sums that are taken apart, so that a long chain is not copied for each link.
const maxTerms = 20

// maxLinks is how many pointers back offsets looks for one that two share: a row, a column, a field and some.
const maxLinks = 6

func (s *simplifier) address(v *ir.Value) *ir.Value {
	p, x := v.Args[0], v.Args[1]
	// pointer + 0 => pointer
	if x.IsInt(0) {
		return p
	}
	// (base + c) + d => base + (c+d), and (base + c) + x => (base + x) + c
	if base, c, ok := p.WithConst(ir.PtrAdd); ok {
		if x.Op == ir.Const {
			return s.binaryConst(ir.PtrAdd, base, c+x.Imm)
		}
		return s.binaryConst(ir.PtrAdd, s.binary(ir.PtrAdd, base, x), c)
	}
	if x.Op == ir.Const || v.Type.IsVector() {
		return nil
	}
	// pointer + (z + c) => (pointer + z) + c
	if rest, c := s.splitOffset(x, ir.Invalid, maxTerms); rest != x {
		return s.binaryConst(ir.PtrAdd, s.binary(ir.PtrAdd, p, rest), c)
	}
	return nil
}

// splitOffset writes x, extended to 64 bits with ext unless that is Invalid, as a value plus a constant.
func (s *simplifier) splitOffset(x *ir.Value, ext ir.Op, depth int) (*ir.Value, uint64) {
	switch {
	case x.Op == ir.Const:
		return s.f.Const(ir.I64, 0), analysis.ExtendConst(x.Type, x.Imm, ext)
	case depth == 0:
		// ext(z + c) => ext(z) + c
	case x.IsExt() && ext == ir.Invalid && x.Args[0].Type == ir.I32:
		if z := x.Args[0]; z.Flags != 0 || z.Op == ir.Or {
			return s.splitOffset(z, x.Op, depth)
		}
		// z | c => z + c, if they share no bit
	case x.Op == ir.Or && x.Args[1].Op == ir.Const && x.Args[1].Imm&^s.Of(x.Args[0]).Zeros == 0:
		rest, c := s.splitOffset(x.Args[0], ext, depth-1)
		return rest, c + analysis.ExtendConst(x.Type, x.Args[1].Imm, ext)
	case !analysis.Distributes(x, ext):
		// (a + c) + (b + d) => (a + b) + (c+d); likewise -
	case x.Op == ir.Add || x.Op == ir.Sub:
		if x.Args[1].Op != ir.Const && countTerms(x, maxTerms) < 0 {
			break
		}
		left, a := s.splitOffset(x.Args[0], ext, depth-1)
		right, b := s.splitOffset(x.Args[1], ext, depth-1)
		if left == x.Args[0] && right == x.Args[1] {
			return x, 0
		}
		return s.binary(x.Op, left, right), choose(x.Op == ir.Add, a+b, a-b)
	default:
		// (z + c) * d => z*d + c*d
		if z, factor, ok := analysis.Scaled(x); ok {
			rest, c := s.splitOffset(z, ext, depth-1)
			if rest == z {
				return x, 0
			}
			factor = analysis.ExtendConst(x.Type, factor, ext)
			return s.binaryConst(ir.Mul, rest, factor), c * factor
		}
	}
	return s.resize(ext, ir.I64, x), 0
}

// countTerms takes the size of a sum from the budget, and stops once that is negative.
func countTerms(x *ir.Value, budget int) int {
	if budget--; budget < 0 {
		return budget
	}
	if z, _, ok := analysis.Scaled(x); ok {
		return countTerms(z, budget)
	}
	if x.Op == ir.Add || x.Op == ir.Sub {
		return countTerms(x.Args[1], countTerms(x.Args[0], budget))
	}
	return budget
}

// offsets gives the distances of two pointers from a third that both come from, or nils.
func (s *simplifier) offsets(p, q *ir.Value) (x, y *ir.Value) {
	chain := func(p *ir.Value) []*ir.Value {
		links := []*ir.Value{p}
		for ; p.Op == ir.PtrAdd && len(links) < maxLinks; p = p.Args[0] {
			links = append(links, p.Args[0])
		}
		return links
	}
	sum := func(links []*ir.Value) *ir.Value {
		total := s.f.Const(p.Type.Of(ir.I64), 0)
		for _, link := range slices.Backward(links) {
			total = s.flagged(ir.Add, ir.NoSignedWrap, total, link.Args[1])
		}
		return total
	}
	left, right := chain(p), chain(q)
	for i, base := range left {
		if j := slices.Index(right, base); j >= 0 {
			return sum(left[:i]), sum(right[:j])
		}
	}
	return nil, nil
}

func (s *simplifier) comparePointers(v, p, q *ir.Value) *ir.Value {
	// base + a < base + b => a < b; likewise the other comparisons
	if x, y := s.offsets(p, q); x != nil {
		return s.binary(choose(v.Op >= ir.LtU, v.Op-ir.LtU+ir.LtS, v.Op), x, y) // no object wraps round memory
	}
	// &variable == null => false, and &variable != null => true
	base, offset := analysis.SplitOffset(p)
	isVariable := offset == 0 && (base.Op == ir.Alloca || base.Op == ir.Addr)
	if v.Op <= ir.Ne && q.IsInt(0) && isVariable {
		return s.f.Const(v.Type, truth(v.Op == ir.Ne))
	}
	return nil
}

// inSpace answers early what opt.InferSpaces would. SYCL asks before most accesses, and until then the
// choice would hide the pointer's object.
func (s *simplifier) inSpace(v *ir.Value) *ir.Value {
	// inspace(togeneric(p) + x) => whether p is in that space
	p := v.Args[0]
	for links := 0; p.Op == ir.PtrAdd && links < maxLinks; links++ {
		p = p.Args[0].Resolve()
	}
	if p.Op != ir.ToGeneric {
		return nil
	}
	return s.f.Const(v.Type, truth(p.Space == v.Space))
}
