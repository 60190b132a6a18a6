package opt

import (
	"cmp"
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// A few gotos are mended one cycle at a time, which keeps the loops that the source has. A state machine
// of many would become a nest as deep as it has states, with ways out of each level to all the others,
// and every later pass would take time by the square of that. So it becomes one loop around a switch.

const (
	// maxEntries is the most blocks that a dispatch tests for in turn, each with variables of its own.
	// It is more than hand-written control flow has, short of a state machine.
	maxEntries = 8
	// maxLevelsLeft is the most loops that a block may leave at once, on average over a nest's blocks.
	// Structured code leaves fewer than one.
	maxLevelsLeft = 2
)

// MakeReducible gives each cycle a single entry, which only goto and switch can have taken from it.
// Every edge to one of a cycle's entries notes which it wants and goes to a new header, which
// dispatches on that. No code is copied.
//
// Assumes nothing: each work-item runs the same operations in the same order. Merging loops changes which
// work-items run together, so a function with convergent operations keeps its own.
func MakeReducible(f *ir.Func) (changed bool) {
	for hasLoops(f) {
		r := reducer{f: f, dom: f.DominatorsInOrder()}
		r.mayMerge = !f.Has(func(v *ir.Value) bool { return v.Op.Convergent() })
		sets := r.irreducibleCycles()
		if sets == nil {
			sets = r.tangledNests()
		}
		if sets == nil {
			break
		}
		for _, entries := range sets {
			dispatch(f, entries)
		}
		if r.merged {
			mendDominance(f)
		} else {
			f.BuildSSA()
		}
		changed = true
	}
	return changed
}

// reducer finds sets of blocks that should each be entered through one header. The sets lie in cycles
// that share no block, so all can be given theirs at once.
type reducer struct {
	f        *ir.Func
	dom      *ir.DomTree
	nest     *ir.LoopNest // once it is needed
	mayMerge bool
	merged   bool // a set has blocks that were not entries of its cycle
}

// sideEdge gives a predecessor that comes back to b although b does not dominate it, or nil.
func (r *reducer) sideEdge(b *ir.Block) *ir.Block {
	for _, p := range b.Preds {
		if p.ID > b.ID && !r.dom.Dominates(b, p) {
			return p
		}
	}
	return nil
}

func (r *reducer) irreducibleCycles() (sets [][]*ir.Block) {
	taken := blockSet{}
	for _, b := range r.f.Blocks {
		from := r.sideEdge(b)
		if from == nil || taken[b] {
			continue
		}
		// The cycle is the blocks that lead to b, and that b leads to, without passing top.
		top := r.dom.Common(b, from)
		below := func(x *ir.Block) bool { return x != top && r.dom.Dominates(top, x) }
		before, _ := flood(b, below, func(x *ir.Block) []*ir.Block { return x.Preds })
		cycle, blocks := flood(b, func(x *ir.Block) bool { return before[x] }, func(x *ir.Block) []*ir.Block { return x.Succs })
		if !slices.ContainsFunc(blocks, func(x *ir.Block) bool { return taken[x] }) {
			sets = append(sets, r.entriesOf(cycle, blocks))
		}
		for _, x := range blocks {
			taken[x] = true // what overlaps waits for the next round
		}
	}
	return sets
}

// entriesOf lists the blocks by which a cycle is entered, or all the states if it is a state machine.
func (r *reducer) entriesOf(cycle blockSet, blocks []*ir.Block) (entries []*ir.Block) {
	slices.SortFunc(blocks, func(a, b *ir.Block) int { return cmp.Compare(a.ID, b.ID) })
	states := blockSet{}
	for _, b := range blocks {
		if slices.ContainsFunc(b.Preds, func(p *ir.Block) bool { return !cycle[p] }) {
			entries, states[b] = append(entries, b), true
		} else if r.sideEdge(b) != nil {
			states[b] = true
		}
	}
	if !r.mayMerge || len(states) <= maxEntries {
		return entries
	}
	if r.nest == nil {
		r.nest = r.f.Loops(r.dom)
	}
	// The dispatch would enter a loop around a state from the side, so that loop is merged too. An inner
	// loop's header comes later in the order, and passes the news outwards.
	for _, b := range slices.Backward(blocks) {
		loop := r.nest.Of(b)
		if loop != nil && loop.Header == b {
			loop = loop.Parent
		}
		if states[b] && loop != nil && cycle[loop.Header] {
			states[loop.Header] = true
		}
	}
	r.merged = true
	return slices.DeleteFunc(blocks, func(b *ir.Block) bool { return !states[b] })
}

// tangledNests finds the state machines whose jumps happen to be reducible, and lists the headers of
// all but the innermost loops of each.
func (r *reducer) tangledNests() (sets [][]*ir.Block) {
	if !r.mayMerge || len(r.f.Blocks) <= maxHeight {
		return nil
	}
	for _, outer := range r.f.Loops(r.dom).Loops {
		if outer.Parent != nil {
			continue
		}
		var headers []*ir.Block
		levelsLeft := 0
		for work := []*ir.Loop{outer}; len(work) > 0; work = work[1:] {
			if loop := work[0]; loop.Height > maxHeight {
				headers, levelsLeft = append(headers, loop.Header), levelsLeft+len(loop.Exiting)
				work = append(work, loop.Inner...)
			}
		}
		if len(headers) > 1 && levelsLeft > maxLevelsLeft*len(outer.Blocks) {
			sets, r.merged = append(sets, headers), true
		}
	}
	return sets
}

type blockSet map[*ir.Block]bool

// flood finds the blocks that edges lead to from start, among those allowed.
func flood(start *ir.Block, allowed func(*ir.Block) bool, edges func(*ir.Block) []*ir.Block) (blockSet, []*ir.Block) {
	seen, found := blockSet{start: true}, []*ir.Block{start}
	for i := 0; i < len(found); i++ {
		for _, b := range edges(found[i]) {
			if !seen[b] && allowed(b) {
				seen[b], found = true, append(found, b)
			}
		}
	}
	return seen, found
}

// dispatch leads all the edges into entries through a new header. Their phis become variables.
func dispatch(f *ir.Func, entries []*ir.Block) {
	header, wanted := f.NewBlock(), f.NewVar(ir.I32)
	b := ir.NewBuilder(header)
	pool := map[ir.Type][]ir.Var{}
	for k, entry := range entries {
		// Each variable is a phi of the header, with an operand for every edge. So many entries share
		// theirs, which are live only from an edge to its entry.
		if len(entries) <= maxEntries {
			clear(pool)
		}
		phis := entry.Phis()
		vars := variablesFor(f, phis, pool)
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
	branchTo(b, wanted, entries, 0)
}

// variablesFor gives each phi a different variable from the pool, which grows as it must.
func variablesFor(f *ir.Func, phis []*ir.Value, pool map[ir.Type][]ir.Var) (vars []ir.Var) {
	used := map[ir.Type]int{}
	for _, phi := range phis {
		t := phi.Type
		if used[t] == len(pool[t]) {
			pool[t] = append(pool[t], f.NewVar(t))
		}
		vars = append(vars, pool[t][used[t]])
		used[t]++
	}
	return vars
}

// branchTo goes to entries[wanted-first], by a binary search until few are left.
func branchTo(b *ir.Builder, wanted ir.Var, entries []*ir.Block, first int) {
	if half := len(entries) / 2; len(entries) > maxEntries {
		low, high := b.NewBlock(), b.NewBlock()
		b.Block.BranchTo(b.BinaryInt(ir.LtS, b.Get(wanted), int64(first+half)), low, high)
		branchTo(ir.NewBuilder(low), wanted, entries[:half], first)
		branchTo(ir.NewBuilder(high), wanted, entries[half:], first+half)
		return
	}
	for k, entry := range entries[:len(entries)-1] {
		next := b.NewBlock()
		b.Block.BranchTo(b.BinaryInt(ir.Eq, b.Get(wanted), int64(first+k)), entry, next)
		b.Block = next
	}
	b.Block.JumpTo(entries[len(entries)-1])
}

// mendDominance carries round the new loop each value that a dispatch now seems to lead past, and builds
// SSA form. That must come second, or a former phi would be read from its shared variable too late.
func mendDominance(f *ir.Func) {
	dom, r := f.Dominators(), versions{f: f}
	eachUse(f, func(v *ir.Value, in *ir.Block) {
		if v.Block != nil && !dom.Dominates(v.Block, in) {
			r.add(v, v)
		}
	})
	r.mend()
}
