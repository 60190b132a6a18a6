package opt

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// NarrowLoops gives 32 bits to the 64-bit phis whose values fit, such as size_t loop counters, and
// to their steps. Each old value becomes the extension of its new one, and Simplify does the rest.
func NarrowLoops(f *ir.Func, hints Hints) bool {
	isWide := func(v *ir.Value) bool { return v.Op == ir.Phi && v.Type.Elem() == ir.I64 }
	if !holds(f.Blocks, isWide) {
		return false
	}
	ranges := Analyze(f, f.Dominators(), hints)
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
				steps[a] = (a.Op == ir.Add || a.Op == ir.Sub) && fits(a) && fits(a.Args[0]) && fits(a.Args[1])
			}
		}
	}
	if phis == nil {
		return false
	}
	rebuild(f, func(b *ir.Builder, v *ir.Value) bool {
		if t := v.Type.Of(ir.I32); v.Type.Elem() == ir.I64 && steps[v] {
			narrow := b.Binary(v.Op, b.Emit(ir.Trunc, t, v.Args[0]), b.Emit(ir.Trunc, t, v.Args[1]))
			narrow.Flags = ir.NoSignedWrap
			v.Reset(ir.SExt, narrow)
		}
		return false
	})
	for _, phi := range phis {
		narrowPhi(phi)
	}
	return true
}

func narrowPhi(phi *ir.Value) {
	b, f := phi.Block, phi.Block.Func
	narrow := f.CopyValue(phi)
	narrow.Type, narrow.Block = phi.Type.Of(ir.I32), b
	for i, p := range b.Preds {
		narrow.Args[i] = p.Append(f.NewValue(ir.Trunc, narrow.Type, phi.Args[i]))
	}
	b.Values[slices.Index(b.Values, phi)] = narrow
	phi.Reset(ir.SExt, narrow)
	b.Values = slices.Insert(b.Values, len(b.Phis()), phi)
}
