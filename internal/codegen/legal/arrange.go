package legal

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// arrange splits critical edges, spreads coldness, and orders the blocks.
func arrange(f *ir.Func) *ir.LoopNest {
	for _, b := range f.Blocks {
		for i, s := range b.Succs {
			if len(b.Succs) > 1 && len(s.Preds) > 1 {
				b.SplitEdge(i)
			}
		}
	}
	loops := f.Loops(f.Dominators())
	f.Entry().Cold = false
	for _, b := range f.Blocks[1:] {
		b.Cold = b.Cold || isDetour(b) || !slices.ContainsFunc(b.Preds, func(p *ir.Block) bool { return p.ID < b.ID && !p.Cold })
		for _, p := range b.Preds {
			if l := loops.Of(b); p.ID >= b.ID && (l == nil || l.Header != b || !loops.Contains(l, p)) {
				panic("the flow is irreducible")
			}
		}
	}
	order := make([]*ir.Block, 0, len(f.Blocks))
	var place func(loop *ir.Loop, blocks []*ir.Block)
	place = func(loop *ir.Loop, blocks []*ir.Block) {
		for _, b := range blocks {
			if l := loops.Of(b); l == loop {
				order = append(order, b)
			} else if l.Header == b && l.Parent == loop {
				place(l, l.Blocks)
			}
		}
	}
	place(nil, f.Blocks)
	f.Blocks = order // the ids stay, for the sake of loops
	return loops
}

// isDetour reports whether b is one arm of a choice, and has a call. The registers that the call
// loses should be that arm's cost alone, and beside a call it loses little by counting as cold.
func isDetour(b *ir.Block) bool {
	isArm := len(b.Preds) == 1 && len(b.Preds[0].Succs) == 2 && len(b.Succs) == 1
	return isArm && slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return v.Op == ir.Call }) &&
		slices.ContainsFunc(b.Succs[0].Preds, func(p *ir.Block) bool { return p != b && !p.Cold && p.ID < b.Succs[0].ID })
}

// hoist moves invariant values that legalisation made, those with ids from first on, out of their loops.
func hoist(f *ir.Func, loops *ir.LoopNest, first int) {
	for _, b := range f.Blocks {
		if loops.Of(b) == nil || b.Cold {
			continue
		}
		b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool {
			if int(v.ID) < first || v.Op < ir.NumOps && !v.Op.Pure() {
				return false
			}
			to := b
			for l := loops.Of(b); l != nil && isInvariant(v, loops, l); l = l.Parent {
				if p := preheader(loops, l); p != nil {
					to = p
				}
			}
			if to != b {
				to.Append(v)
			}
			return to != b
		})
	}
}

func isInvariant(v *ir.Value, loops *ir.LoopNest, l *ir.Loop) bool {
	return !slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return a.Block != nil && loops.Contains(l, a.Block) })
}

// preheader is the one block from which l is entered, or nil.
func preheader(loops *ir.LoopNest, l *ir.Loop) *ir.Block {
	var found *ir.Block
	for _, p := range l.Header.Preds {
		if !loops.Contains(l, p) {
			if found != nil {
				return nil
			}
			found = p
		}
	}
	return found
}
