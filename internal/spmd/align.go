package spmd

import (
	"cmp"

	"github.com/clove-cl/clove/internal/ir"
)

// alignments holds the pointers that phis, parameters and results receive which may not be at a word.
// Kernels cast pointers into byte arrays and packed structs with less care than the language asks,
// and it works elsewhere.
//
// Assumes nothing: an access's own claim is never believed, and a pointer that comes from memory may
// be anywhere. Offsets count from the start of an object.
type alignments map[*ir.Value]int

func findAlignments(m *ir.Module) alignments {
	a := alignments{}
	for changed := true; changed; {
		changed = false
		flow := func(to, from *ir.Value) {
			if to.Type == ir.Ptr && a.of(from) < a.of(to) {
				a[to], changed = a.of(from), true
			}
		}
		for _, f := range m.Funcs {
			eachValue(f, func(v *ir.Value) {
				if v.Op == ir.Result {
					for _, b := range v.Args[0].Aux.(*ir.Func).Blocks {
						if b.Exit == ir.Return {
							flow(v, b.Args[v.Imm])
						}
					}
				}
				for i, from := range v.Args {
					if v.Op == ir.Call {
						flow(v.Aux.(*ir.Func).Params[i].Value, from)
					} else if v.Op == ir.Phi || v.Op == ir.Select && i > 0 {
						flow(v, from)
					}
				}
			})
		}
	}
	return a
}

// of is what the arithmetic that makes v leaves of a word's alignment.
func (a alignments) of(v *ir.Value) int { return a.within(v, 0) }

func (a alignments) within(v *ir.Value, depth int) int {
	v = v.Resolve()
	arg := func(i int) int { return a.within(v.Args[i], depth-1) }
	switch {
	case v.Op == ir.Const:
		return 1 << log2(int(v.Imm|word))
	case v.Op == ir.PtrAdd:
		return min(a.within(v.Args[0], depth), a.within(v.Args[1], 4))
	case v.Op == ir.Bitcast && v.Type == ir.Ptr:
		return a.within(v.Args[0], 4)
	case v.Type == ir.Ptr && v.Op != ir.Load:
		return cmp.Or(a[v], word)
	case depth == 0:
	case v.Op == ir.Add || v.Op == ir.Sub:
		return min(arg(0), arg(1))
	case v.Op == ir.Mul:
		return min(arg(0)*arg(1), word)
	case v.Op == ir.And:
		return max(arg(0), arg(1))
	case v.Op == ir.SExt || v.Op == ir.ZExt:
		return arg(0)
	case v.Op == ir.Shl && v.Args[1].Op == ir.Const:
		return min(arg(0)<<min(v.Args[1].Imm%uint64(v.Type.Bits()), word), word)
	}
	return 1
}
