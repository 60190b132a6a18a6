package spmd

import (
	"slices"

	facts "github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/opt"
)

// flow is a body whose blocks are numbered in the order in which a gang goes through them. That
// order is topological; a loop's blocks are together, and so are the blocks that one dominates.
// Loops have one latch, and values leave them through phis.
type flow struct {
	*body
	nodes   []node
	nest    *ir.LoopNest
	ranges  *facts.Ranges
	used    []bool
	indexes []bool // values that serve only to index memory

	magnitudes []float64 // see needed; nil until then
}

type node struct {
	anchor   *ir.Block   // the nearest dominator that is in no loop which the block is outside of
	anchored []*ir.Block // the reverse
	meet     int32       // the nearest post-dominator, counting a loop's latch as leading to its exits
	exits    []int32     // of the loop that this block heads
}

func newFlow(b *body) *flow {
	dom, nest := opt.CanonicalizeLoops(b.Func)
	opt.CloseLoops(b.Func, dom, nest)
	b.SetOrder(compactOrder(b.Func, dom, nest))
	dom = b.DominatorsInOrder()
	f := &flow{body: b, nodes: make([]node, len(b.Blocks)), nest: b.Loops(dom), used: usedValues(b.Func)}
	f.ranges = facts.FindRanges(b.Func, dom, b.bounds)
	for _, block := range b.Blocks[1:] {
		anchor := dom.Parent(block)
		if left := outermostLeft(f.nest, anchor, block); left != nil {
			anchor = dom.Parent(left.Header)
		}
		f.nodes[block.ID].anchor = anchor
		f.nodes[anchor.ID].anchored = append(f.nodes[anchor.ID].anchored, block)
		for _, p := range block.Preds {
			for l := f.nest.Of(p); l != nil && !f.nest.Contains(l, block); l = l.Parent {
				f.nodes[l.Header.ID].exits = insert(f.nodes[l.Header.ID].exits, block.ID)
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
		b := stack[len(stack)-1]
		order = append(order, b)
		top := len(stack) - 1
		stack = append(append(stack[:top], inside[b.ID]...), after[b.ID]...)
		slices.Reverse(stack[top:])
	}
	return order
}

func (f *flow) findMeets() {
	end := int32(len(f.Blocks))
	for _, b := range slices.Backward(f.Blocks) {
		meet := int32(-1)
		reach := func(to int32) {
			for meet >= 0 && meet != to {
				meet, to = f.nodes[min(meet, to)].meet, max(meet, to)
			}
			meet = to
		}
		for _, s := range b.Succs {
			if s.ID > b.ID {
				reach(s.ID)
				continue
			}
			for _, exit := range f.nodes[s.ID].exits {
				reach(exit)
			}
		}
		if f.nodes[b.ID].meet = meet; meet < 0 {
			f.nodes[b.ID].meet = end
		}
	}
}

// rejoins reports whether every work-item that passes b's anchor comes to b.
func (f *flow) rejoins(b *ir.Block) bool {
	at := f.nodes[b.ID].anchor.ID
	for at < b.ID {
		at = f.nodes[at].meet
	}
	return at == b.ID
}

// leaves reports whether b is reached from inside a loop that it is not in.
func (f *flow) leaves(b *ir.Block) bool {
	return slices.ContainsFunc(b.Preds, func(p *ir.Block) bool { return !f.nest.Contains(f.nest.Of(p), b) })
}

func (f *flow) isHeader(b *ir.Block) bool {
	l := f.nest.Of(b)
	return l != nil && l.Header == b
}

// findIndexes marks the values that are only scaled and added to pointers.
func (f *flow) findIndexes() {
	f.indexes = slices.Clone(f.used)
	spoil := func(args []*ir.Value) {
		for _, a := range args {
			f.indexes[a.ID] = false
		}
	}
	for _, b := range f.Blocks {
		spoil(b.Args)
		for _, phi := range b.Phis() {
			spoil(phi.Args)
		}
	}
	for _, b := range slices.Backward(f.Blocks) {
		for _, v := range slices.Backward(b.Values) {
			scales := (v.Op == ir.Mul || v.Op == ir.Shl) && v.Args[1].Op == ir.Const && v.Args[1].Imm != 0
			if v.Op != ir.PtrAdd && (!scales || !f.indexes[v.ID]) {
				spoil(v.Args)
			}
		}
	}
}

// insert adds id to a sorted set, which it does not change.
func insert(set []int32, id int32) []int32 {
	i, found := slices.BinarySearch(set, id)
	if found {
		return set
	}
	return slices.Concat(set[:i], []int32{id}, set[i:])
}

func union(a, b []int32) []int32 {
	if len(a) < len(b) {
		a, b = b, a
	}
	for _, id := range b {
		a = insert(a, id)
	}
	return a
}
