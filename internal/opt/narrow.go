package opt

import (
	"slices"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
)

// NarrowLoops gives 32 bits to the 64-bit phis whose values fit, such as size_t loop counters, and
// to their steps. Each old value becomes the extension of its new one, and the simplifier does the rest.
//
// Assumes: only ranges, which prove that each value fits.
func NarrowLoops(f *ir.Func, hints analysis.Hints) bool {
	isWide := func(v *ir.Value) bool { return v.Op == ir.Phi && v.Type.Elem() == ir.I64 }
	if !f.Has(isWide) {
		return false
	}
	ranges := analysis.FindRanges(f, f.Dominators(), hints)
	fits := func(v *ir.Value) bool { return ranges.Of(v).FitsSigned(ir.I32) }
	var phis []*ir.Value
	steps := map[*ir.Value]bool{}
	for _, b := range f.Blocks {
		for _, phi := range b.Phis() {
			if !isWide(phi) || !fits(phi) {
				continue
			}
			phis = append(phis, phi)
			for _, a := range phi.Args {
				isStep := a.Op == ir.Add || a.Op == ir.Sub
				steps[a] = isStep && fits(a) && fits(a.Args[0]) && fits(a.Args[1])
			}
		}
	}
	if phis == nil {
		return false
	}
	for _, phi := range phis {
		narrowPhi(phi)
	}
	f.Rebuild(func(b *ir.Builder, v *ir.Value) bool {
		if v.Type.Elem() == ir.I64 && steps[v] {
			narrow := b.Binary(v.Op, lowHalf(b, v.Args[0]), lowHalf(b, v.Args[1]))
			narrow.Flags = ir.NoSignedWrap
			v.Reset(ir.SExt, narrow)
		}
		return false
	})
	for _, phi := range phis {
		narrow := phi.Args[0]
		for i, p := range phi.Block.Preds {
			narrow.Args[i] = lowHalf(ir.NewBuilder(p), narrow.Args[i])
		}
	}
	return true
}

// lowHalf cancels at once what it can, so that the next analysis sees a plain counter.
func lowHalf(b *ir.Builder, x *ir.Value) *ir.Value {
	t := x.Type.Of(ir.I32)
	switch {
	case x.Op == ir.SExt && x.Args[0].Type == t:
		return x.Args[0]
	case x.Op == ir.Const:
		return b.Const(t, x.Imm)
	}
	return b.Emit(ir.Trunc, t, x)
}

// narrowPhi makes phi the extension of a new one, whose operands are still wide.
func narrowPhi(phi *ir.Value) {
	b := phi.Block
	narrow := b.Func.CopyValue(phi)
	narrow.Type, narrow.Block = phi.Type.Of(ir.I32), b
	b.Values[slices.Index(b.Values, phi)] = narrow
	phi.Reset(ir.SExt, narrow)
	b.Values = slices.Insert(b.Values, len(b.Phis()), phi)
}
