package compile

import (
	"slices"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
)

// Reduction is a buffer that a kernel only ever updates by one atomic operation, whose result it ignores.
// Nothing in the kernel can tell when those updates happen, or in what order.
//
// Assumes: no other pointer leads to the buffer. Another argument does not (tested at launch), and the
// kernel has no pointer of another origin (proved by makesPointers).
type Reduction struct {
	Param int
	Op    ir.AtomicOp
	Type  ir.Type
}

func findReductions(f *ir.Func) (reductions []Reduction) {
	spoiled := make([]bool, len(f.Params))
	use := func(v *ir.Value) {
		if v.Op == ir.Atomic { // its result is used
			v = v.Args[0]
		}
		if i := paramOf(v); i >= 0 {
			spoiled[i] = true
		}
	}
	for _, b := range f.Blocks {
		for _, a := range b.Args {
			use(a)
		}
		for _, v := range b.Values {
			// Any use spoils a buffer, but for deriving a pointer and the first kind of update that is met.
			args := v.Args
			if analysis.IsDerived(v) {
				args = args[1:]
			} else if v.Op == ir.Atomic && ir.AtomicOp(v.Imm) != ir.AtomicXchg {
				t := Reduction{paramOf(args[0]), ir.AtomicOp(v.Imm), v.Type}
				if i := slices.IndexFunc(reductions, func(u Reduction) bool { return u.Param == t.Param }); i < 0 && t.Param >= 0 {
					reductions, args = append(reductions, t), args[1:]
				} else if i >= 0 && reductions[i] == t {
					args = args[1:]
				}
			}
			for _, a := range args {
				use(a)
			}
		}
	}
	return slices.DeleteFunc(reductions, func(t Reduction) bool { return spoiled[t.Param] })
}

// makesPointers reports whether f gets a pointer from memory or from an integer. That may lead into
// any buffer, and see a reduction's updates.
func makesPointers(f *ir.Func) bool {
	return slices.ContainsFunc(f.Blocks, func(b *ir.Block) bool {
		return slices.ContainsFunc(b.Values, func(v *ir.Value) bool {
			fromInteger := v.Op == ir.Bitcast || v.Op == ir.PtrAdd && v.Args[0].Op == ir.Const
			return v.Type == ir.Ptr && (fromInteger || v.Op == ir.Load && v.Flags&ir.Texels == 0)
		})
	})
}

// paramOf gives the parameter that p is an offset from, or -1.
func paramOf(p *ir.Value) int {
	if p = analysis.Root(p); p.Op != ir.Param {
		return -1
	}
	return int(p.Imm)
}
