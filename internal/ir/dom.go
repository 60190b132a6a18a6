package ir

import "slices"

// Reorder drops unreachable blocks, sorts the rest in reverse postorder, and numbers them so.
func (f *Func) Reorder() {
	type frame struct {
		block *Block
		left  int
	}
	seen := make([]bool, f.numBlocks)
	order := make([]*Block, 0, len(f.Blocks))
	seen[f.Entry().ID] = true
	for stack := []frame{{f.Entry(), len(f.Entry().Succs)}}; len(stack) > 0; {
		top := &stack[len(stack)-1]
		if top.left == 0 {
			order = append(order, top.block)
			stack = stack[:len(stack)-1]
			continue
		}
		top.left--
		if s := top.block.Succs[top.left]; !seen[s.ID] {
			seen[s.ID] = true
			stack = append(stack, frame{s, len(s.Succs)})
		}
	}
	for _, b := range order {
		for i := len(b.Preds) - 1; i >= 0; i-- {
			if !seen[b.Preds[i].ID] {
				b.RemovePred(i)
			}
		}
	}
	slices.Reverse(order)
	f.SetOrder(order)
}

// SetOrder makes blocks the function's blocks, and numbers them in that order.
func (f *Func) SetOrder(blocks []*Block) {
	for i, b := range blocks {
		b.ID = int32(i)
		if len(b.Preds) > 2 { // fewer are searched as fast
			for k := range b.Preds {
				b.notePlace(k)
			}
		}
	}
	f.Blocks, f.numBlocks = blocks, int32(len(blocks))
}

// DomTree is the dominator tree. It holds until the graph changes or blocks are renumbered.
type DomTree struct {
	nodes []domNode
}

type domNode struct {
	parent      *Block
	children    []*Block
	first, size int32 // the subtree's span in preorder
	visit       int   // the last search that passed here
}

// Dominators calls Reorder and computes the dominator tree, by the iteration of Cooper, Harvey and Kennedy.
func (f *Func) Dominators() *DomTree {
	f.Reorder()
	return f.DominatorsInOrder()
}

// DominatorsInOrder is Dominators for blocks that are already numbered in a topological order of
// their forward edges, which it keeps.
func (f *Func) DominatorsInOrder() *DomTree {
	t := &DomTree{make([]domNode, len(f.Blocks))}
	for changed, search := true, 0; changed; {
		changed = false
		for _, b := range f.Blocks[1:] {
			var parent *Block
			search++
			for i := len(b.Preds) - 1; i >= 0; i-- {
				switch p := b.Preds[i]; {
				case p.ID != 0 && t.Parent(p) == nil:
				case parent == nil:
					parent = p
				default:
					parent = t.meet(parent, p, search)
				}
			}
			changed = changed || parent != t.Parent(b)
			t.nodes[b.ID].parent = parent
		}
	}
	for _, b := range slices.Backward(f.Blocks) {
		n := &t.nodes[b.ID]
		if n.size++; n.parent != nil {
			t.nodes[n.parent.ID].size += n.size
		}
	}
	for _, b := range f.Blocks[1:] {
		n := &t.nodes[b.ID]
		parent := &t.nodes[n.parent.ID]
		n.first = parent.first + 1
		if len(parent.children) > 0 {
			elder := t.nodes[parent.children[len(parent.children)-1].ID]
			n.first = elder.first + elder.size
		}
		parent.children = append(parent.children, b)
	}
	return t
}

// Parent is b's immediate dominator, or nil for the entry.
func (t *DomTree) Parent(b *Block) *Block { return t.nodes[b.ID].parent }

// Children are the blocks that b immediately dominates, in block order.
func (t *DomTree) Children(b *Block) []*Block { return t.nodes[b.ID].children }

// Dominates reports whether every path to b passes a. A block dominates itself.
func (t *DomTree) Dominates(a, b *Block) bool {
	x, y := &t.nodes[a.ID], &t.nodes[b.ID]
	return x.first <= y.first && y.first < x.first+x.size
}

// meet is Common while the tree is being built. What this search has passed is below a already, so a
// join with thousands of predecessors climbs each path once.
func (t *DomTree) meet(a, b *Block, search int) *Block {
	for a != b {
		switch n := &t.nodes[b.ID]; {
		case a.ID > b.ID:
			a = t.Parent(a)
		case n.visit == search:
			return a
		default:
			n.visit, b = search, n.parent
		}
	}
	return a
}

// Common is the nearest block that dominates both a and b.
func (t *DomTree) Common(a, b *Block) *Block {
	if a.ID > b.ID {
		a, b = b, a
	}
	for !t.Dominates(a, b) {
		a = t.Parent(a)
	}
	return a
}

// Walk visits the tree in preorder, and calls leave once a block's subtree is done.
func (t *DomTree) Walk(root *Block, enter, leave func(*Block)) {
	enter(root)
	for _, c := range t.Children(root) {
		t.Walk(c, enter, leave)
	}
	leave(root)
}
