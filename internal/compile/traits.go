package compile

import "github.com/clove-cl/clove/internal/ir"

// survey adds what f asks of a launch to k's traits.
func (k *Kernel) survey(f *ir.Func) {
	seen := map[*ir.Variable]bool{}
	note := func(args []*ir.Value) {
		for _, a := range args {
			if g, ok := a.Aux.(*ir.Variable); ok && g.Space == ir.Local && !seen[g] {
				seen[g] = true
				k.NeedsGroups = true
				k.LocalBytes += g.Size
			}
		}
	}
	for _, p := range f.Params {
		k.NeedsGroups = k.NeedsGroups || p.Space == ir.Local
	}
	for _, b := range f.Blocks {
		note(b.Args)
		for _, v := range b.Values {
			note(v.Args)
			if v.Op == ir.GlobalID || v.Op == ir.LocalID || v.Op == ir.GroupID {
				k.Asks[v.Imm] = true
			}
			switch v.Op {
			case ir.LocalID, ir.GroupID, ir.LocalSize, ir.EnqueuedLocalSize, ir.NumGroups:
				k.SeesGroups = true
			case ir.PrintBuffer:
				k.Prints = true
			case ir.Alloca:
				k.PrivateBytes += int(v.Imm)
			default:
				k.NeedsGroups = k.NeedsGroups || v.Op.Convergent()
			}
		}
	}
}
