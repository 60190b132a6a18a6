package spmd

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// A gang goes through the blocks in their order, with a mask (partial linearisation, after Moll and
// Hack). A uniform branch stays a branch. At one that splits the gang, both targets become pending,
// and wherever the gang could go on, it goes to the earliest pending block first. A mixed block
// collects its mask and blends its phis from the edges that lead to it, and is skipped if no lane
// came. A divergent loop goes round while any lane is in it, with all its exits pending.
//
// Assumes: the flow is reducible (opt.MakeReducible), and a divergent loop ends for each lane without
// the help of those that have left it (see the package's comment).

// step is a block of the source while it is being widened.
type step struct {
	start   *ir.Block
	pending []int32
	mask    wide
	arrived variable // the mask that the edges build up
	entered bool     // an edge to it has been written
}

// run writes the flow at the builder's place, and leaves the builder after it. At each return it
// calls leave, which may be nil, with the block.
func (w *widener) run(leave func(*ir.Block)) {
	blocks := w.source.Blocks
	w.steps = make([]step, len(blocks)+1)
	w.steps[0] = step{start: w.Block, mask: w.mask}
	for _, b := range blocks {
		if w.enter(b); w.gang.Lanes > 1 {
			w.findBundles(b)
		}
		for _, v := range b.Values {
			w.value(v)
		}
		w.At, w.Block.Pos = b.Pos, b.Pos
		for _, later := range w.shapes.nodes[b.ID].anchored {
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
func (w *widener) next(pending []int32) *ir.Block {
	to, cold := &w.steps[len(w.steps)-1], false
	if len(pending) > 0 {
		to, cold = &w.steps[pending[0]], w.source.Blocks[pending[0]].Cold && !w.shapes.mixed[pending[0]]
		to.pending = union(to.pending, pending[1:])
	}
	if to.start == nil {
		to.start = w.NewBlock()
		to.start.Cold = cold
	}
	return to.start
}

// collects reports whether b has a mask of its own.
func (w *widener) collects(b *ir.Block) bool {
	return w.shapes.divergent[b.ID] || w.shapes.mixed[b.ID] && !w.shapes.rejoins(b)
}

// prepare starts a block's variables afresh each time that the gang passes its anchor.
func (w *widener) prepare(b *ir.Block) {
	s := &w.steps[b.ID]
	if w.collects(b) {
		s.arrived = w.newVariable(w.maskShape(w.gang.Rows > 1), ir.I1)
		w.set(s.arrived, w.single(uniform, w.Const(ir.I1, 0)))
	}
	if w.shapes.mixed[b.ID] {
		for _, phi := range b.Phis() {
			w.forget(w.phi(phi))
		}
	}
}

func (w *widener) phi(v *ir.Value) variable {
	x, ok := w.phis[v]
	if !ok {
		x = w.newVariable(w.shapes.of(v), v.Type)
		w.phis[v] = x
	}
	return x
}

func (w *widener) enter(b *ir.Block) {
	s, n := &w.steps[b.ID], &w.shapes.nodes[b.ID]
	w.Block = s.start
	switch {
	case n.anchor == nil:
	case !w.collects(b):
		s.mask = w.steps[n.anchor.ID].mask
	case w.shapes.divergent[b.ID]:
		s.mask, s.pending = w.get(s.arrived), union(s.pending, n.exits)
	default:
		if s.mask = w.get(s.arrived); !w.isHarmless(b) {
			body := w.NewBlock()
			body.Cold = b.Cold
			w.Block.BranchTo(w.anyOn(s.mask), body, w.next(s.pending))
			w.Block = body
		}
	}
	w.mask = s.mask
}

// isHarmless reports whether b costs less to run with no lane on than to branch around.
func (w *widener) isHarmless(b *ir.Block) bool {
	const worthSkipping = 10
	if b.Cold || b.Exit == ir.Branch || len(b.Values) > worthSkipping {
		return false
	}
	if b.Exit == ir.Jump && (!w.shapes.mixed[b.Succs[0].ID] || len(w.shapes.nodes[b.ID].anchored) > 0) {
		return false
	}
	return (b.Exit == ir.Jump || len(b.Args) == 0) && !slices.ContainsFunc(b.Values, func(v *ir.Value) bool {
		if v.Op == ir.Load {
			from := w.shapes.of(v.Args[0])
			return !from.isAffine() || from.dx != int64(v.Type.Size())
		}
		return v.Op != ir.Phi && (!v.Op.Pure() || isSlow(v.Op))
	})
}

func isSlow(op ir.Op) bool { return op >= ir.DivS && op <= ir.RemU || op == ir.FDiv || op == ir.Sqrt }

func (w *widener) exit(b *ir.Block) {
	pending := w.steps[b.ID].pending
	switch {
	case b.Exit == ir.Return:
		w.Block.JumpTo(w.next(pending))
	case b.Exit == ir.Jump:
		w.follow(b, b.Succs[0])
	case !w.shapes.splits(b):
		cond, from := w.of(b.Args[0]).parts[0], w.Block
		arms := [2]*ir.Block{w.NewBlock(), w.NewBlock()}
		from.BranchTo(cond, arms[0], arms[1])
		for i, arm := range arms {
			w.Block, arm.Cold = arm, from.Cold || b.Succs[i].Cold
			w.follow(b, b.Succs[i])
		}
	default:
		w.split(b, pending)
	}
}

// follow takes all the lanes that are on along one edge.
func (w *widener) follow(from, to *ir.Block) {
	w.take(from, to, w.mask, nil)
	if to.ID <= from.ID {
		w.Block.JumpTo(w.steps[to.ID].start)
	} else {
		w.Block.JumpTo(w.next(insert(w.steps[from.ID].pending, to.ID)))
	}
}

func (w *widener) split(b *ir.Block, pending []int32) {
	w.explain(b.Pos, "branch diverges")
	var header *ir.Block
	var stay wide
	frozen := w.freeze(b)
	for i, to := range b.Succs {
		var mask wide
		if w.collects(to) {
			mask = w.narrow(w.of(b.Args[0]), i == 1)
		}
		if w.take(b, to, mask, frozen); to.ID <= b.ID {
			header, stay = w.steps[to.ID].start, mask
		} else {
			pending = insert(pending, to.ID)
		}
	}
	if header == nil {
		w.Block.JumpTo(w.next(pending))
	} else {
		w.Block.BranchTo(w.anyOn(stay), header, w.next(pending))
	}
}

// freeze serves a loop whose only way out is at its latch. What both goes round and leaves needs just
// one register, if the lanes that have left stop changing it. It gives that value for both phis.
func (w *widener) freeze(latch *ir.Block) map[*ir.Value]wide {
	const fewPhis = 4 // without mask registers a blend is slow, and stays out of the loop's chain if it can
	header, exit := latch.Succs[0], latch.Succs[1]
	if header.ID > latch.ID {
		header, exit = exit, header
	}
	if header.ID > latch.ID || len(w.shapes.nodes[header.ID].exits) > 1 || len(exit.Preds) > 1 || w.isFull() ||
		!w.unit.MaskRegs && len(exit.Phis()) <= fewPhis {
		return nil
	}
	carriers, frozen := map[*ir.Value]*ir.Value{}, map[*ir.Value]wide{}
	for _, phi := range header.Phis() {
		carriers[phi.Args[header.PredIndex(latch)]] = phi
	}
	for _, result := range exit.Phis() {
		next := result.Args[0]
		if phi := carriers[next]; phi != nil && !w.of(phi).isAffine() && w.of(phi).rows == w.shapes.of(result).rows &&
			w.of(phi).elem == w.shapes.of(result).elem {
			frozen[phi] = w.blend(w.of(next), w.of(phi))
			frozen[result] = frozen[phi]
		}
	}
	return frozen
}

// take gives a block the lanes that come along one edge, and their values for its phis. A blend
// takes in all the lanes that are on: any of them that comes by a later edge is blended again.
func (w *widener) take(from, to *ir.Block, lanes wide, frozen map[*ir.Value]wide) {
	s := &w.steps[to.ID]
	adds := w.shapes.mixed[to.ID] && (s.entered || w.shapes.leaves(to))
	s.entered = true
	if w.collects(to) {
		if lanes = w.spelled(lanes); adds {
			had, more := w.get(s.arrived), lanes
			lanes = w.build(had.shape, func(row, col int) *ir.Value {
				return w.Binary(ir.Or, w.part(had.shape, had, row, col), w.part(had.shape, more, row, col))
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

func (w *widener) blend(on, off wide) wide {
	return w.build(off.shape, func(row, col int) *ir.Value {
		part := func(x wide) *ir.Value { return w.part(off.shape, x, row, col) }
		return w.selectPart(off.shape, part(w.mask), part(on), part(off))
	})
}
