package analysis

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// PostDominators returns, by each block's id, the nearest block that every way from it to a return
// passes, or nil. It is Cooper, Harvey and Kennedy's algorithm on the reversed graph, with nil as the exit.
func PostDominators(f *ir.Func) []*ir.Block {
	var order []*ir.Block
	rank := map[*ir.Block]int{} // in postorder
	var visit func(b *ir.Block)
	visit = func(b *ir.Block) {
		if _, seen := rank[b]; !seen {
			rank[b] = 0
			for _, p := range b.Preds {
				visit(p)
			}
			rank[b], order = len(order), append(order, b)
		}
	}
	for _, b := range f.Blocks {
		if b.Exit == ir.Return {
			visit(b)
		}
	}
	rank[nil] = len(order)

	parent, reached := make([]*ir.Block, f.NumBlocks()), make([]bool, f.NumBlocks())
	common := func(a, b *ir.Block) *ir.Block {
		for a != b {
			if rank[a] > rank[b] {
				a, b = b, a
			}
			a = parent[a.ID]
		}
		return a
	}
	for changed := true; changed; {
		changed = false
		for _, b := range slices.Backward(order) {
			var nearest *ir.Block
			first := true
			for _, s := range b.Succs {
				if reached[s.ID] && first {
					nearest, first = s, false
				} else if reached[s.ID] {
					nearest = common(nearest, s)
				}
			}
			changed = changed || !reached[b.ID] || parent[b.ID] != nearest
			parent[b.ID], reached[b.ID] = nearest, true
		}
	}
	return parent
}
