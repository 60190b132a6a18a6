package compile

import "github.com/clove-cl/clove/internal/ir"

// specialize replaces what the Spec fixes with constants.
//
// Assumes: all that the Spec says (tested at launch, where package cpu picks a variant).
func (j *job) specialize() {
	f := j.module.Funcs[0]
	for i, a := range j.Spec.Args {
		f.Params[i].NoAlias = f.Params[i].NoAlias || a.NoAlias
		f.Params[i].Data = a.Data
	}
	fix := func(args []*ir.Value) {
		for i, a := range args {
			if a.Op == ir.Param && int(a.Imm) < len(j.Spec.Args) && j.Spec.Args[a.Imm].Known {
				args[i] = f.Const(a.Type, j.Spec.Args[a.Imm].Bits)
			}
		}
	}
	for _, b := range f.Blocks {
		fix(b.Args)
		for _, v := range b.Values {
			fix(v.Args)
			if v.Op == ir.SubGroupWidth {
				v.ReplaceWith(f.Int(ir.I32, int64(j.Target.Lanes)))
			} else if lo, hi, ok := j.bounds(v); ok && lo == hi {
				v.ReplaceWith(f.Int(v.Type, lo))
			}
		}
	}
	f.Sweep()
}

func (j *job) bounds(v *ir.Value) (lo, hi int64, ok bool) { return j.Spec.Bounds(v.Op, v.Imm) }
