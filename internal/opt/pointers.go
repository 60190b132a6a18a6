package opt

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// IndexPointers turns each pointer that a loop advances into its first value plus a counter. The
// counter is often the same in all work-items though the pointer is not, and "p != end" becomes a
// test of it, so trips can be counted. ReduceStrength brings pointers back where they pay.
//
// Assumes: a pointer stays within 2⁶³ bytes of where it began, so distances compare as signed numbers
// (the specification: it stays in its object).
func IndexPointers(f *ir.Func) (changed bool) {
	isPointer := func(v *ir.Value) bool { return v.Op == ir.Phi && v.Type == ir.Ptr }
	if !f.Has(isPointer) || !hasLoops(f) {
		return false
	}
	_, nest := CanonicalizeLoops(f)
	for _, loop := range nest.Loops {
		c := newCycle(nest, loop)
		for _, phi := range slices.Clone(c.Header.Phis()) {
			if budget := maxAdvanceSteps; isPointer(phi) && advances(phi.Args[c.back], phi, &budget) {
				c.index(phi)
				changed = true
			}
		}
	}
	if changed {
		f.Sweep()
	}
	return changed
}

// maxAdvanceSteps bounds the offsets, phis and selects on the way round a loop, each of which is copied.
const maxAdvanceSteps = 32

// advances reports whether p is start plus offsets, on every path, within a budget of steps.
func advances(p, start *ir.Value, budget *int) bool {
	*budget--
	switch {
	case p == start:
		return true
	case *budget < 0:
		return false
	case p.Op == ir.PtrAdd:
		return advances(p.Args[0], start, budget)
	case p.Op != ir.Phi && p.Op != ir.Select:
		return false
	}
	return !slices.ContainsFunc(p.Args[truth(p.Op == ir.Select):], func(a *ir.Value) bool { return !advances(a, start, budget) })
}

func (c *cycle) index(phi *ir.Value) {
	h, zero := c.Header, c.Header.Func.Const(ir.I64, 0)
	counter := h.AddPhi(ir.I64, zero, zero)
	var distance func(p *ir.Value, in *ir.Block) *ir.Value
	distance = func(p *ir.Value, in *ir.Block) *ir.Value {
		b := &ir.Builder{Func: h.Func, Block: in, At: p.Pos}
		switch {
		case p == phi:
			return counter
		case p.Op == ir.PtrAdd:
			sum := b.Binary(ir.Add, distance(p.Args[0], in), p.Args[1])
			sum.Flags = ir.NoSignedWrap
			return sum
		case p.Op == ir.Select:
			return b.Select(p.Args[0], distance(p.Args[1], in), distance(p.Args[2], in))
		}
		join := p.Block.AddPhi(ir.I64)
		for i, from := range p.Block.Preds {
			join.Args = append(join.Args, distance(p.Args[i], from))
		}
		return join
	}
	counter.Args[c.back] = distance(phi.Args[c.back], c.latch)
	h.Values = slices.DeleteFunc(h.Values, func(v *ir.Value) bool { return v == phi })
	phi.Reset(ir.PtrAdd, phi.Args[c.entry], counter)
	h.Values = slices.Insert(h.Values, len(h.Phis()), phi)
}
