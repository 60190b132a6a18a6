package widen

import "github.com/clove-cl/clove/internal/ir"

// A gang goes through the blocks in their order, with a mask (partial linearisation, after Moll and
// Hack). A uniform branch stays a branch. At one that splits the gang, both targets become pending,
// and wherever the gang could go on, it goes to the earliest pending block first. A mixed block
// collects its mask and blends its phis from the edges that lead to it, and is skipped if no lane
// came. A divergent loop goes round while any lane is in it, with all its exits pending.
//
// Assumes: the flow is reducible (opt.MakeReducible), and a divergent loop ends for each lane without
// the help of those that have left it (see package spmd).

// step is a block of the body while it is being widened.
type step struct {
	start   *ir.Block
	pending *pending
	mask    wide
	arrived variable // the mask that the edges build up
	entered bool     // an edge to it has been written
}

// run writes the copy at the builder's place, and leaves the builder after it. At each return it
// calls leave, which may be nil, with the block.
func (w *widener) run(leave func(*ir.Block)) {
	blocks := w.plan.Blocks
	w.steps = make([]step, len(blocks)+1) // the last is what follows them all
	w.steps[0] = step{start: w.Block, mask: w.mask}
	for _, b := range blocks {
		w.enter(b)
		for _, v := range b.Values {
			w.value(v)
		}
		w.At, w.Block.Pos = b.Pos, b.Pos
		for _, later := range w.plan.Nodes[b.ID].Anchored {
			w.prepare(later)
		}
		if b.Exit == ir.Return && leave != nil {
			leave(b)
		}
		w.exit(b)
	}
	w.Block = w.next(nil)
}

// next is where the gang goes when those blocks are pending.
func (w *widener) next(blocks *pending) *ir.Block {
	to, cold := &w.steps[len(w.steps)-1], false
	if blocks != nil {
		first, rest := blocks.first()
		to, cold = &w.steps[first], w.plan.Blocks[first].Cold && !w.plan.Mixed[first]
		to.pending = to.pending.union(rest)
	}
	if to.start == nil {
		to.start = w.NewBlock()
		to.start.Cold = cold
	}
	return to.start
}

func (w *widener) collects(b *ir.Block) bool { return w.plan.Block[b.ID].Collects }

// prepare starts a block's variables afresh each time that the gang passes its anchor.
func (w *widener) prepare(b *ir.Block) {
	s := &w.steps[b.ID]
	if w.collects(b) {
		s.arrived = w.newVariable(w.maskShape(w.gang.Rows > 1), ir.I1)
		w.set(s.arrived, w.uniform(w.Const(ir.I1, 0)))
	}
	if w.plan.Mixed[b.ID] {
		for _, phi := range b.Phis() {
			w.forget(w.phi(phi))
		}
	}
}

func (w *widener) phi(v *ir.Value) variable {
	x, ok := w.phis[v]
	if !ok {
		x = w.newVariable(w.plan.Of(v), v.Type)
		w.phis[v] = x
	}
	return x
}

func (w *widener) enter(b *ir.Block) {
	s, n := &w.steps[b.ID], &w.plan.Nodes[b.ID]
	w.Block = s.start
	switch rivals := w.plan.Block[b.ID].Rivals; {
	case rivals != nil:
		w.mask = w.steps[n.Anchor.ID].mask
		for _, exit := range rivals {
			w.mask = w.narrow(w.get(w.steps[exit].arrived), true)
		}
		s.mask = w.mask
	case w.collects(b):
		s.mask = w.get(s.arrived)
	case n.Anchor != nil:
		s.mask = w.steps[n.Anchor.ID].mask
	}
	if w.plan.Divergent[b.ID] {
		for _, exit := range n.Exits {
			s.pending = s.pending.with(exit)
		}
	}
	if w.plan.Block[b.ID].Skipped {
		body := w.NewBlock()
		body.Cold = b.Cold
		w.Block.BranchTo(w.anyOn(s.mask), body, w.next(s.pending))
		w.Block = body
	}
	w.mask = s.mask
}

func (w *widener) exit(b *ir.Block) {
	switch {
	case b.Exit == ir.Return:
		w.Block.JumpTo(w.next(w.steps[b.ID].pending))
	case b.Exit == ir.Jump:
		w.follow(b, b.Succs[0])
	case w.plan.Splits(b):
		w.split(b)
	default:
		cond, from := w.of(b.Args[0]).parts[0], w.Block
		arms := [2]*ir.Block{w.NewBlock(), w.NewBlock()}
		from.BranchTo(cond, arms[0], arms[1])
		for i, arm := range arms {
			w.Block, arm.Cold = arm, from.Cold || b.Succs[i].Cold
			w.follow(b, b.Succs[i])
		}
	}
}

// follow takes all the lanes that are on along one edge.
func (w *widener) follow(from, to *ir.Block) {
	w.take(from, to, w.mask, nil)
	if to.ID <= from.ID {
		w.Block.JumpTo(w.steps[to.ID].start)
	} else {
		w.Block.JumpTo(w.next(w.steps[from.ID].pending.with(to.ID)))
	}
}

// split takes some lanes along each edge. At a latch, the gang goes round if any takes the back edge.
func (w *widener) split(b *ir.Block) {
	var header *ir.Block
	var stay wide
	pending, frozen := w.steps[b.ID].pending, map[*ir.Value]wide{}
	for _, f := range w.plan.Block[b.ID].Frozen {
		frozen[f.Carried] = w.blend(w.of(f.Result.Args[0]), w.of(f.Carried))
		frozen[f.Result] = frozen[f.Carried]
	}
	for i, to := range b.Succs {
		var mask wide
		if w.collects(to) {
			mask = w.narrow(w.of(b.Args[0]), i == 1)
		}
		if w.take(b, to, mask, frozen); to.ID <= b.ID {
			header, stay = w.steps[to.ID].start, mask
		} else {
			pending = pending.with(to.ID)
		}
	}
	if header == nil {
		w.Block.JumpTo(w.next(pending))
	} else {
		w.Block.BranchTo(w.anyOn(stay), header, w.next(pending))
	}
}

// take gives a block the lanes that come along one edge, and their values for its phis. A blend
// takes in all the lanes that are on: any of them that comes by a later edge is blended again.
func (w *widener) take(from, to *ir.Block, lanes wide, frozen map[*ir.Value]wide) {
	s := &w.steps[to.ID]
	adds := w.plan.Mixed[to.ID] && (s.entered || w.plan.IsLoopExit(to)) // other lanes may have come before
	s.entered = true
	if w.collects(to) {
		if lanes = w.spelled(lanes); adds {
			had, more := w.get(s.arrived), lanes
			lanes = w.build(had.Shape, func(row, col int) *ir.Value {
				return w.Binary(ir.Or, w.part(had.Shape, had, row, col), w.part(had.Shape, more, row, col))
			})
		}
		w.set(s.arrived, lanes)
	}
	i := to.PredIndex(from)
	for _, phi := range to.Phis() {
		x, value := w.phi(phi), w.of(phi.Args[i])
		if adds && phi.Args[i].Op == ir.Undef {
			continue
		}
		if kept, ok := frozen[phi]; ok {
			value = kept
		} else if adds && !w.isFull() {
			value = w.blend(value, w.get(x))
		}
		w.set(x, value)
	}
}

// blend is on in the lanes that are on, and off in the others.
func (w *widener) blend(on, off wide) wide {
	return w.build(off.Shape, func(row, col int) *ir.Value {
		part := func(x wide) *ir.Value { return w.part(off.Shape, x, row, col) }
		return w.selectPart(off.Shape, part(w.mask), part(on), part(off))
	})
}
