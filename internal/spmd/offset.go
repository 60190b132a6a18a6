package spmd

import (
	"math"
	"slices"

	facts "github.com/clove-cl/clove/internal/analysis"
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

// isSmall reports whether p is an offset from a pointer into an object of at most launch.MaxSmall bytes.
func (a *analysis) isSmall(p *ir.Value) bool {
	const maxJoins = 8
	var joins []*ir.Value
	var isInside func(*ir.Value) bool // an offset pointer may lie anywhere, until it is offset back
	isInside = func(p *ir.Value) bool {
		switch {
		case p.Op == ir.Param:
			return a.inputs != nil && a.inputs[p.Imm].small
		case p.Op == ir.Addr:
			return p.Aux.(*ir.Variable).Size <= launch.MaxSmall
		case p.Op == ir.Load:
			return p.Flags&ir.Texels != 0 && a.unit.Spec.SmallBuffers
		case slices.Contains(joins, p):
			return true
		case p.Op != ir.Phi && p.Op != ir.Select || len(joins) == maxJoins:
			return false
		}
		joins = append(joins, p)
		return !slices.ContainsFunc(p.Args, func(x *ir.Value) bool { return x.Type == ir.Ptr && !isInside(x) })
	}
	return isInside(facts.Root(p))
}

// needed bounds the magnitude of a 64-bit integer, wherever an effect depends on it.
func (a *analysis) needed(v *ir.Value) float64 {
	if a.magnitudes == nil {
		a.findMagnitudes()
	}
	return a.magnitudes[v.ID]
}

// findMagnitudes works back from the accesses to small objects. A pointer's magnitude is its
// distance from its root.
func (a *analysis) findMagnitudes() {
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
		r := a.ranges.Of(v)
		return max(-float64(r.Lo), float64(r.Hi))
	}
	for _, b := range a.Blocks {
		allow(anything, b.Args...)
		for _, v := range b.Values {
			if v.Op == ir.Phi {
				allow(anything, v.Args...)
			} else if v.Op == ir.PtrAdd && v.Type == ir.Ptr {
				distances[v.ID] = known(v.Args[0]) + known(v.Args[1])
			}
		}
	}
	for _, b := range slices.Backward(a.Blocks) {
		for _, v := range slices.Backward(b.Values) {
			factor, isScaled := facts.Factor(v)
			switch bound, scale := bounds[v.ID], math.Abs(float64(factor)); {
			case v.Op.IsAccess() && a.isSmall(v.Args[0]):
				allow(launch.MaxSmall, v.Args[0])
				allow(anything, v.Args[1:]...)
			case v.Op == ir.PtrAdd && v.Type == ir.Ptr, v.Type == ir.I64 && (v.Op == ir.Add || v.Op == ir.Sub):
				allow(bound+known(v.Args[1]), v.Args[0])
				allow(bound+known(v.Args[0]), v.Args[1])
			case v.Type == ir.I64 && isScaled && factor != 0 && known(v.Args[0])*scale < noOverflow:
				allow(bound/scale, v.Args[0])
			default:
				allow(anything, v.Args...)
			}
		}
	}
	a.magnitudes = bounds
}

// maxDisplacement is the largest constant that may stay out of a 32-bit distance, for which
// launch.MaxSmall leaves room.
const maxDisplacement = 1 << 15

// fromRoot takes the whole of an address apart. Where the object is small, the sum of the terms is
// the same when it is computed in 32 bits.
func (a *analysis) fromRoot(p *ir.Value) (s sum) {
	for ; p.Op == ir.PtrAdd; p = p.Args[0] {
		a.addTerm(&s, p.Args[1], 1, 0)
	}
	s.root, s.spread, s.flat = p, append(s.spread, s.flat...), nil
	if uint64(abs(s.constant)) > maxDisplacement {
		s.spread, s.constant = append(s.spread, term{a.Int(ir.I64, 1), s.constant}), 0
	}
	return s
}

// narrowOffsets finds the addresses in small objects that would be affine if no 32-bit index
// wrapped, and computes their distance from the root in 32 bits, where wrapping does no harm.
// It reports whether it changed the flow, which then must be made again.
func (a *analysis) narrowOffsets() bool {
	mayWrap := func(t term) bool {
		isExtension := t.value.Op == ir.SExt || t.value.Op == ir.ZExt
		return isExtension && t.value.Args[0].Type == ir.I32 && a.of(t.value.Args[0]).isAffine()
	}
	varies := func(t term) bool { return !a.of(t.value).isAffine() && !mayWrap(t) }
	narrowed := map[*ir.Value]sum{}
	eachValue(a.Func, func(v *ir.Value) {
		if v.Op.IsAccess() && a.of(v.Args[0]).kind == likely && a.isSmall(v.Args[0]) {
			if s := a.fromRoot(v.Args[0]); a.of(s.root).isAffine() && !slices.ContainsFunc(s.spread, varies) {
				narrowed[v] = s
			}
		}
	})
	if len(narrowed) == 0 {
		return false
	}
	rewrite(a.Func, func(b *ir.Builder, v *ir.Value) {
		s, ok := narrowed[v]
		if !ok {
			return
		}
		index, scale := b.Int(ir.I32, 0), commonScale(s.spread)
		for _, t := range s.spread {
			index = b.Binary(ir.Add, index, b.BinaryInt(ir.Mul, b.Emit(ir.Trunc, ir.I32, t.value), t.scale/scale))
		}
		distance := b.BinaryInt(ir.Mul, b.Emit(ir.SExt, ir.I64, index), scale)
		v.Args[0] = b.Offset(b.Emit(ir.PtrAdd, ir.Ptr, s.root, distance), s.constant)
	})
	return true
}
