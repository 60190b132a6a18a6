package ir

import "slices"

// Loop is a natural loop.
type Loop struct {
	Header  *Block
	Parent  *Loop
	Depth   int      // 1 for an outermost loop
	Blocks  []*Block // in block order, those of inner loops included; loops may share its memory
	Inner   []*Loop
	Height  int      // 1 for an innermost loop
	Exiting []*Block // those of its blocks that had an edge out of it when it was found, in block order

	nest        *LoopNest
	first, size int // its span in a preorder of the nest, which makes Contains a comparison
}

// Contains reports whether b is in l, or in a loop inside it.
func (l *Loop) Contains(b *Block) bool { return l.nest.Contains(l, b) }

// Invariant reports whether v is defined outside l.
func (l *Loop) Invariant(v *Value) bool { return v.Block == nil || !l.Contains(v.Block) }

// ExitEdge is the successor by which b leaves l, or -1.
func (l *Loop) ExitEdge(b *Block) int {
	return slices.IndexFunc(b.Succs, func(s *Block) bool { return !l.Contains(s) })
}

// LoopNest is the loops of a function. A cycle with two entries is no loop.
type LoopNest struct {
	Loops []*Loop // inner ones before those that hold them
	of    []*Loop
}

// Loops finds the natural loops.
func (f *Func) Loops(dom *DomTree) *LoopNest {
	nest := &LoopNest{of: make([]*Loop, len(f.Blocks))}
	for _, header := range slices.Backward(f.Blocks) {
		var latches []*Block
		for _, p := range header.Preds {
			if dom.Dominates(header, p) {
				latches = append(latches, p)
			}
		}
		if latches != nil {
			nest.collect(&Loop{Header: header, nest: nest}, latches)
		}
	}
	if nest.Loops != nil {
		nest.number()
		nest.listBlocks(f.Blocks)
	}
	return nest
}

// number gives each loop its height, depth and span.
func (n *LoopNest) number() {
	for _, l := range n.Loops {
		l.Height, l.size = l.Height+1, l.size+1
		if p := l.Parent; p != nil {
			p.Height, p.size = max(p.Height, l.Height), p.size+l.size
		}
	}
	next := 0
	for _, l := range slices.Backward(n.Loops) {
		if l.Parent == nil {
			l.Depth, l.first, next = 1, next, next+l.size
		}
		first := l.first + 1
		for _, inner := range l.Inner {
			inner.Depth, inner.first, first = l.Depth+1, first, first+inner.size
		}
	}
}

// listBlocks fills in Blocks and Exiting. Most loops are a stretch of the order, and share one list, or
// a deep nest would take memory by the square of its depth.
func (n *LoopNest) listBlocks(order []*Block) {
	spans := make([]struct{ count, end int32 }, len(n.Loops)) // by Loop.first
	for _, b := range order {
		if l := n.of[b.ID]; l != nil {
			spans[l.first].count++
			spans[l.first].end = b.ID + 1
		}
		for l := n.of[b.ID]; l != nil && l.ExitEdge(b) >= 0; l = l.Parent {
			l.Exiting = append(l.Exiting, b)
		}
	}
	shared, scattered := slices.Clone(order), false
	for _, l := range n.Loops {
		s := spans[l.first]
		if l.Parent != nil {
			outer := &spans[l.Parent.first]
			outer.count, outer.end = outer.count+s.count, max(outer.end, s.end)
		}
		if s.end-l.Header.ID == s.count {
			l.Blocks = shared[l.Header.ID:s.end:s.end]
		} else {
			l.Blocks, scattered = make([]*Block, 0, s.count), true
		}
	}
	if !scattered {
		return
	}
	for _, b := range order {
		for l := n.of[b.ID]; l != nil; l = l.Parent {
			if len(l.Blocks) < cap(l.Blocks) {
				l.Blocks = append(l.Blocks, b)
			}
		}
	}
}

// collect walks back from the latches to the header, stepping over loops already found.
func (n *LoopNest) collect(loop *Loop, work []*Block) {
	n.Loops = append(n.Loops, loop)
	n.of[loop.Header.ID] = loop
	for len(work) > 0 {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		inner := n.of[b.ID]
		if inner == nil {
			n.of[b.ID] = loop
			work = append(work, b.Preds...)
			continue
		}
		for inner.Parent != nil {
			inner = inner.Parent
		}
		if inner != loop {
			inner.Parent = loop
			loop.Inner = append(loop.Inner, inner)
			work = append(work, inner.Header.Preds...)
		}
	}
}

// Of is the innermost loop around b, or nil. A block made after the nest is in none.
func (n *LoopNest) Of(b *Block) *Loop {
	if int(b.ID) >= len(n.of) {
		return nil
	}
	return n.of[b.ID]
}

// Contains reports whether b is in loop. The nil loop is the whole function.
func (n *LoopNest) Contains(loop *Loop, b *Block) bool {
	l := n.Of(b)
	return loop == nil || l != nil && loop.first <= l.first && l.first < loop.first+loop.size
}
