package shape

import (
	"math"
	"slices"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
)

// A 32-bit index may wrap from one lane to the next, and an address may be a huge index less a huge
// base. But no byte of a small object is far from a pointer into it. That bounds the parts of an
// address, and lets the whole distance be computed in 32 bits.
//
// Assumes:
//   - An access lies in the object that its pointer was derived from (the specification).
//   - The arguments are small where Spec.SmallBuffers says so (tested at launch). Nothing is assumed
//     of a pointer that comes from memory, from an integer or from a caller.

// IsSmall reports whether p is an offset from a pointer into an object of at most launch.MaxSmall bytes.
func (a *Analysis) IsSmall(p *ir.Value) bool {
	const maxJoins = 8 // phis and selects, which bounds the search
	var joins []*ir.Value
	var isInside func(*ir.Value) bool // an offset pointer may lie anywhere, until it is offset back
	isInside = func(p *ir.Value) bool {
		switch {
		case p.Op == ir.Param:
			return a.InputOf(p).Small
		case p.Op == ir.Addr:
			return p.Aux.(*ir.Variable).Size <= launch.MaxSmall
		case p.Op == ir.Load:
			return p.Flags&ir.Texels != 0 && a.context.Spec.SmallBuffers
		case slices.Contains(joins, p):
			return true
		case p.Op != ir.Phi && p.Op != ir.Select || len(joins) == maxJoins:
			return false
		}
		joins = append(joins, p)
		return !slices.ContainsFunc(p.Args, func(x *ir.Value) bool { return x.Type == ir.Ptr && !isInside(x) })
	}
	return isInside(analysis.Root(p))
}

// magnitude bounds a 64-bit integer, wherever an effect depends on it.
func (a *Analysis) magnitude(v *ir.Value) float64 {
	if a.magnitudes == nil {
		a.findMagnitudes()
	}
	return a.magnitudes[v.ID]
}

// findMagnitudes works back from the accesses to small objects. A pointer's magnitude is its
// distance from its root.
func (a *Analysis) findMagnitudes() {
	const noOverflow = 1 << 62
	bounds, anything := make([]float64, a.NumValues()), math.Inf(1)
	allow := func(bound float64, values ...*ir.Value) {
		for _, v := range values {
			bounds[v.ID] = max(bounds[v.ID], bound)
		}
	}
	// What ranges tell, which is the other way to bound a term.
	distances := make([]float64, a.NumValues())
	known := func(v *ir.Value) float64 {
		if v.Type == ir.Ptr {
			return distances[v.ID]
		}
		r := a.Ranges.Of(v)
		return max(-float64(r.Lo), float64(r.Hi))
	}
	isOffset := func(v *ir.Value) bool { return v.Op == ir.PtrAdd && v.Type == ir.Ptr }
	for _, b := range a.Blocks {
		allow(anything, b.Args...)
		for _, v := range b.Values {
			if v.Op == ir.Phi {
				allow(anything, v.Args...)
			} else if isOffset(v) {
				distances[v.ID] = known(v.Args[0]) + known(v.Args[1])
			}
		}
	}
	for _, b := range slices.Backward(a.Blocks) {
		for _, v := range slices.Backward(b.Values) {
			factor, _ := analysis.Factor(v)
			switch bound, scale := bounds[v.ID], math.Abs(float64(factor)); {
			case v.Op.IsAccess() && a.IsSmall(v.Args[0]):
				allow(launch.MaxSmall, v.Args[0])
				allow(anything, v.Args[1:]...)
			case isOffset(v), v.Type == ir.I64 && (v.Op == ir.Add || v.Op == ir.Sub): // |x| <= |x + y| + |y|
				allow(bound+known(v.Args[1]), v.Args[0])
				allow(bound+known(v.Args[0]), v.Args[1])
			case v.Type == ir.I64 && factor != 0 && known(v.Args[0])*scale < noOverflow: // |x| = |x * c| / |c|
				allow(bound/scale, v.Args[0])
			default:
				allow(anything, v.Args...)
			}
		}
	}
	a.magnitudes = bounds
}
