package shape

import (
	"slices"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/opt"
)

// Flow is a body whose blocks are numbered in the order in which a gang goes through them. That
// order is topological; a loop's blocks are together, and so are the blocks that one dominates.
// Loops have one latch, and values leave them through phis.
type Flow struct {
	*Body
	Nodes    []Node // by block
	Nest     *ir.LoopNest
	Ranges   *analysis.Ranges
	IsUsed   []bool // by value
	IsIndex  []bool // by value: it is only scaled and added to pointers
	IsRaised []bool // by value: it is shifted left by a count that is no constant

	magnitudes []float64 // see magnitude; nil until then
}

// Node is a block's place in the flow.
type Node struct {
	Anchor   *ir.Block   // the nearest dominator that is in no loop which the block is outside of
	Anchored []*ir.Block // the reverse
	Meet     int32       // the nearest post-dominator, counting a loop's latch as leading to its exits
	Exits    []int32     // of the loop that this block heads
}

func newFlow(b *Body) *Flow {
	dom, nest := opt.CanonicalizeLoops(b.Func)
	opt.CloseLoops(b.Func, dom, nest)
	b.SetOrder(compactOrder(b.Func, dom, nest))
	dom = b.DominatorsInOrder()
	f := &Flow{Body: b, Nodes: make([]Node, len(b.Blocks)), Nest: b.Loops(dom), IsUsed: b.Used()}
	f.Ranges = analysis.FindRanges(b.Func, dom, b.bounds)
	for _, block := range b.Blocks[1:] {
		anchor := dom.Parent(block)
		if left := outermostLeft(f.Nest, anchor, block); left != nil {
			anchor = dom.Parent(left.Header)
		}
		f.Nodes[block.ID].Anchor = anchor
		f.Nodes[anchor.ID].Anchored = append(f.Nodes[anchor.ID].Anchored, block)
		// The block is an exit of each loop that one of its edges leaves.
		for _, p := range block.Preds {
			for l := f.Nest.Of(p); l != nil && !f.Nest.Contains(l, block); l = l.Parent {
				if exits := &f.Nodes[l.Header.ID].Exits; len(*exits) == 0 || (*exits)[len(*exits)-1] != block.ID {
					*exits = append(*exits, block.ID)
				}
			}
		}
	}
	f.findMeets()
	f.findIndexes()
	return f
}

// outermostLeft is the largest loop that holds from but not to.
func outermostLeft(nest *ir.LoopNest, from, to *ir.Block) (left *ir.Loop) {
	for l := nest.Of(from); l != nil && !nest.Contains(l, to); l = l.Parent {
		left = l
	}
	return left
}

// compactOrder is a preorder of the dominator tree in which what follows a loop hangs off its header.
func compactOrder(f *ir.Func, dom *ir.DomTree, nest *ir.LoopNest) []*ir.Block {
	inside, after := make([][]*ir.Block, len(f.Blocks)), make([][]*ir.Block, len(f.Blocks))
	for _, b := range f.Blocks[1:] {
		parent := dom.Parent(b)
		if left := outermostLeft(nest, parent, b); left != nil {
			after[left.Header.ID] = append(after[left.Header.ID], b)
		} else {
			inside[parent.ID] = append(inside[parent.ID], b)
		}
	}
	order := make([]*ir.Block, 0, len(f.Blocks))
	for stack := []*ir.Block{f.Entry()}; len(stack) > 0; {
		top := len(stack) - 1
		b := stack[top]
		order = append(order, b)
		stack = append(append(stack[:top], inside[b.ID]...), after[b.ID]...)
		slices.Reverse(stack[top:])
	}
	return order
}

// findMeets builds the post-dominator tree from the last block up, by intersecting those of the successors.
func (f *Flow) findMeets() {
	end := int32(len(f.Blocks))
	for _, b := range slices.Backward(f.Blocks) {
		meet := int32(-1)
		reach := func(to int32) {
			for meet >= 0 && meet != to {
				meet, to = f.Nodes[min(meet, to)].Meet, max(meet, to)
			}
			meet = to
		}
		for _, s := range b.Succs {
			if s.ID > b.ID {
				reach(s.ID)
				continue
			}
			for _, exit := range f.Nodes[s.ID].Exits {
				reach(exit)
			}
		}
		if f.Nodes[b.ID].Meet = meet; meet < 0 {
			f.Nodes[b.ID].Meet = end
		}
	}
}

// Rejoins reports whether every work-item that passes b's anchor comes to b.
func (f *Flow) Rejoins(b *ir.Block) bool {
	at := f.Nodes[b.ID].Anchor.ID
	for at < b.ID {
		at = f.Nodes[at].Meet
	}
	return at == b.ID
}

// IsLoopExit reports whether b is reached from inside a loop that it is not in.
func (f *Flow) IsLoopExit(b *ir.Block) bool {
	return slices.ContainsFunc(b.Preds, func(p *ir.Block) bool { return !f.Nest.Contains(f.Nest.Of(p), b) })
}

func (f *Flow) isHeader(b *ir.Block) bool {
	l := f.Nest.Of(b)
	return l != nil && l.Header == b
}

// tripsPerLoop is the guess at how often a loop goes round.
const tripsPerLoop = 12.0

// Frequency guesses how often b runs for each time that the body does.
func (f *Flow) Frequency(b *ir.Block) float64 {
	times := 1.0
	for l := f.Nest.Of(b); l != nil; l = l.Parent {
		times *= tripsPerLoop
	}
	return times
}

// Work guesses how many values b computes for each run of the body.
func (f *Flow) Work(b *ir.Block) float64 {
	if b.Cold {
		return 0
	}
	return f.Frequency(b) * float64(len(b.Values))
}

func (f *Flow) findIndexes() {
	f.IsIndex, f.IsRaised = slices.Clone(f.IsUsed), make([]bool, len(f.IsUsed))
	spoil := func(args []*ir.Value) {
		for _, a := range args {
			f.IsIndex[a.ID] = false
		}
	}
	// Apart from phis, a value's users come after it, so one walk backwards is enough.
	for _, b := range f.Blocks {
		spoil(b.Args)
		for _, phi := range b.Phis() {
			spoil(phi.Args)
		}
	}
	for _, b := range slices.Backward(f.Blocks) {
		for _, v := range slices.Backward(b.Values) {
			if v.Op == ir.Shl && v.Args[1].Op != ir.Const {
				f.IsRaised[v.Args[0].ID] = true
			}
			scales := (v.Op == ir.Mul || v.Op == ir.Shl) && v.Args[1].Op == ir.Const && v.Args[1].Imm != 0
			if v.Op != ir.PtrAdd && (!scales || !f.IsIndex[v.ID]) {
				spoil(v.Args)
			}
		}
	}
}
