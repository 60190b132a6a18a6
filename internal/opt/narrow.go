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

// WidenCounters gives 64 bits to the counters that an innermost loop extends. The narrow counter is then
// the low half of the same register. The simplifier would undo that.
//
// Assumes: the no-wrap flags.
func WidenCounters(f *ir.Func) (changed bool) {
	if !hasLoops(f) {
		return false
	}
	_, nest := CanonicalizeLoops(f)
	for _, loop := range nest.Loops {
		if len(loop.Inner) > 0 {
			continue
		}
		c, extensions := newCycle(nest, loop), []*ir.Value(nil)
		for _, b := range loop.Blocks {
			for _, v := range b.Values {
				if !b.Cold && c.extendsCounter(v) {
					extensions = append(extensions, v)
				}
			}
		}
		for _, v := range extensions {
			if c.extendsCounter(v) { // unless another extension has had it widened
				v.ReplaceWith(c.widen(v.Args[0], v.Op))
				changed = true
			}
		}
	}
	if changed {
		f.Sweep()
	}
	return changed
}

// extendsCounter reports whether v extends to 64 bits a counter that steps by a constant, and never wraps.
func (c *cycle) extendsCounter(v *ir.Value) bool {
	if !v.IsExt() || v.Type != ir.I64 || v.Args[0].Type != ir.I32 {
		return false
	}
	phi := v.Args[0]
	if phi.Op != ir.Phi || phi.Block != c.Header {
		return false
	}
	from, _, steps := phi.Args[c.back].WithConst(ir.Add)
	return steps && from == phi && analysis.Distributes(phi.Args[c.back], v.Op)
}

// widen makes a counter the low half of a new one, which it returns.
func (c *cycle) widen(phi *ir.Value, ext ir.Op) *ir.Value {
	b, next := &ir.Builder{Func: c.Header.Func, Block: c.preheader, At: phi.Pos}, phi.Args[c.back]
	start := resize(b, ext, ir.I64, phi.Args[c.entry])
	wide := c.Header.AddPhi(ir.I64, start, start)
	step := b.Int(ir.I64, choose(ext == ir.SExt, next.Args[1].Int(), int64(next.Args[1].Imm)))
	sum := b.NewValue(ir.Add, ir.I64, wide, step)
	sum.Block, sum.Pos, wide.Args[c.back] = next.Block, next.Pos, sum
	next.Block.Values = slices.Insert(next.Block.Values, slices.Index(next.Block.Values, next), sum)
	next.Reset(ir.Trunc, sum)

	c.Header.Values = slices.DeleteFunc(c.Header.Values, func(v *ir.Value) bool { return v == phi })
	phi.Reset(ir.Trunc, wide)
	c.Header.Values = slices.Insert(c.Header.Values, len(c.Header.Phis()), phi)
	return wide
}
