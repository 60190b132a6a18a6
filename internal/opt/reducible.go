package opt

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// MakeReducible gives each cycle a single entry, which only goto and switch can have taken from it.
// Every edge to one of a cycle's entries notes which it wants and goes to a new header, which
// dispatches on that. No code is copied.
//
// Assumes nothing.
func MakeReducible(f *ir.Func) (changed bool) {
	for hasLoops(f) {
		entries := findEntries(f, f.DominatorsInOrder())
		if entries == nil {
			break
		}
		dispatch(f, entries)
		changed = true
	}
	return changed
}

// findEntries lists the entries of a cycle that has several, or gives nil.
func findEntries(f *ir.Func, dom *ir.DomTree) (entries []*ir.Block) {
	for _, b := range f.Blocks {
		i := slices.IndexFunc(b.Preds, func(p *ir.Block) bool { return p.ID > b.ID && !dom.Dominates(b, p) })
		if i < 0 {
			continue
		}
		top := dom.Common(b, b.Preds[i])
		below := func(x *ir.Block) bool { return x != top && dom.Dominates(top, x) }
		after := flood(b, below, func(x *ir.Block) []*ir.Block { return x.Succs })
		cycle := flood(b, func(x *ir.Block) bool { return after[x.ID] }, func(x *ir.Block) []*ir.Block { return x.Preds })
		for _, x := range f.Blocks {
			if cycle[x.ID] && slices.ContainsFunc(x.Preds, func(p *ir.Block) bool { return !cycle[p.ID] }) {
				entries = append(entries, x)
			}
		}
		return entries
	}
	return nil
}

// flood marks the blocks that edges lead to from start, among those allowed.
func flood(start *ir.Block, allowed func(*ir.Block) bool, edges func(*ir.Block) []*ir.Block) []bool {
	seen := make([]bool, start.Func.NumBlocks())
	seen[start.ID] = true
	for work := []*ir.Block{start}; len(work) > 0; work = work[1:] {
		for _, b := range edges(work[0]) {
			if !seen[b.ID] && allowed(b) {
				seen[b.ID], work = true, append(work, b)
			}
		}
	}
	return seen
}

func dispatch(f *ir.Func, entries []*ir.Block) {
	header, wanted := f.NewBlock(), f.NewVar(ir.I32)
	b := ir.NewBuilder(header)
	for k, entry := range entries {
		phis := entry.Phis()
		vars := make([]ir.Var, len(phis))
		for i, phi := range phis {
			vars[i] = f.NewVar(phi.Type)
		}
		for i, p := range entry.Preds {
			b.Block = p.SplitEdge(slices.Index(p.Succs, entry))
			b.Set(wanted, f.Int(ir.I32, int64(k)))
			for j, phi := range phis {
				b.Set(vars[j], phi.Args[i])
			}
			b.Block.Succs = nil
			b.Block.JumpTo(header)
		}
		for i, phi := range phis {
			phi.Reset(ir.GetVar)
			phi.Imm = uint64(vars[i].Index)
		}
		entry.Preds = nil
	}
	b.Block = header
	for k, entry := range entries[:len(entries)-1] {
		next := f.NewBlock()
		b.Block.BranchTo(b.BinaryInt(ir.Eq, b.Get(wanted), int64(k)), entry, next)
		b.Block = next
	}
	b.Block.JumpTo(entries[len(entries)-1])
	f.BuildSSA()
}
