package ir

import "slices"

// Loop is a natural loop.
type Loop struct {
	Header *Block
	Parent *Loop
	Depth  int      // 1 for an outermost loop
	Blocks []*Block // in block order, those of inner loops included
	Inner  []*Loop

	nest *LoopNest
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
	for _, b := range f.Blocks {
		for l := nest.of[b.ID]; l != nil; l = l.Parent {
			l.Blocks = append(l.Blocks, b)
			if nest.of[b.ID].Header == b {
				nest.of[b.ID].Depth++
			}
		}
	}
	return nest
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
	for l != nil && l != loop {
		l = l.Parent
	}
	return l == loop
}
