package mach

import "slices"

// isEmpty reports whether b does nothing but jump.
func (b *Block) isEmpty() bool {
	return len(b.Succs) == 1 && len(b.Insts) == 0 && len(b.Moves) == 0 && b.ID != 0
}

// layout points edges past empty blocks, and returns the others in the order for the text: loops
// with a test at the bottom, and cold blocks last. It also says which ones begin an innermost loop.
func layout(f *Func) (order []*Block, aligned []bool) {
	final := make([]*Block, len(f.Blocks))
	for _, b := range slices.Backward(f.Blocks) {
		final[b.ID] = b
		if b.isEmpty() && b.LoopEnd == 0 {
			if final[b.ID] = b.Succs[0]; b.Succs[0].ID > b.ID {
				final[b.ID] = final[b.Succs[0].ID]
			}
		}
	}
	for _, b := range f.Blocks {
		for i, s := range b.Succs {
			b.Succs[i] = final[s.ID]
		}
	}
	l := &layouter{f: f, final: final, order: make([]*Block, 0, len(f.Blocks)), aligned: make([]bool, len(f.Blocks))}
	l.place(0, len(f.Blocks))
	for _, b := range f.Blocks {
		if b.Cold && final[b.ID] == b {
			l.order = append(l.order, b)
		}
	}
	return l.order, l.aligned
}

type layouter struct {
	f       *Func
	final   []*Block
	order   []*Block
	aligned []bool
}

// place appends the hot blocks with ids from first up to end, and reports whether there is a loop in them.
func (l *layouter) place(first, end int) (hasLoop bool) {
	for id := first; id < end; id++ {
		b := l.f.Blocks[id]
		if b.Cold || l.final[id] != b {
			continue
		}
		l.order = append(l.order, b)
		if b.LoopEnd > 0 {
			start := len(l.order) - 1
			outer := l.place(id+1, b.LoopEnd)
			rotate(l.order[start:])
			l.aligned[l.order[start].ID] = !outer
			id, hasLoop = b.LoopEnd-1, true
		}
	}
	return hasLoop
}

// rotate makes a loop that would end with a jump to its header end with its last exit instead.
func rotate(loop []*Block) {
	header, last := loop[0], loop[len(loop)-1]
	if len(last.Succs) != 1 || last.Succs[0] != header {
		return
	}
	leaves := func(s *Block) bool { return !s.Cold && (s.ID < header.ID || s.ID >= header.LoopEnd) }
	for i, b := range slices.Backward(loop) {
		if b.Loop == header && slices.ContainsFunc(b.Succs, leaves) {
			copy(loop, slices.Concat(loop[i+1:], loop[:i+1]))
			return
		}
	}
}
