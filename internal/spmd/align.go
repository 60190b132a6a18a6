package spmd

import "github.com/clove-cl/clove/internal/ir"

// alignments holds the pointers that phis and parameters receive which may not be at a word. Kernels
// cast pointers into byte arrays with less care than the language asks, and it works elsewhere, so
// an access's own claim is believed only of a pointer that came from memory or from a call.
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
	case v.Type == ir.Ptr && a[v] == 0:
		return word
	case v.Type == ir.Ptr:
		return a[v]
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
