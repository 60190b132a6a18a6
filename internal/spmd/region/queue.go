package region

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

// Where few of a gang's work-items are still at work, they stop and join a queue in scratch memory,
// with the values that they will need. A second region takes a full gang off the queue and goes on from
// there, until that is sparse in its turn.
//
// Assumes: a work-item may pause while others run (see package spmd), and has nothing but its values
// (proved by CanSuspend).

// Queue holds the work-items that are suspended. Each of their values has an array.
type Queue struct {
	LengthAt int    // the offset in scratch memory of an I32
	First    ir.Var // I64: the place of the first that a gang resumes
	Taken    ir.Var // I32: how many it does
	IsFull   ir.Var // I1: they fill it, so it is not sparse at once
}

// In work-items.
const (
	// Batch is how many wait before any is resumed. It fills the widest gang.
	Batch = 128
	// queueRoom is for those, the largest gang, and a vector that is stored whole.
	queueRoom = Batch + 64*16 + 16
)

// CanSuspend reports whether the kernel is one region, whose work-items have no memory of their own
// and no use for their neighbours.
func (k *Kernel) CanSuspend() bool {
	needsOthers := k.Traits.NeedsGroups || k.SubGroups || k.MayWait
	return !needsOthers && k.MaxCols == 0
}

// Suspend adds the region that resumes at a block, which is in no loop or heads an outermost one. If
// always is set, every work-item that comes there is suspended, and none again.
func (k *Kernel) Suspend(at *ir.Block, always bool) *Region {
	first := k.Regions[0]
	k.Queue = &Queue{k.Reserve(Word, 0), k.newVariable(ir.I64), k.newVariable(ir.I32), k.newVariable(ir.I1)}
	s := &suspension{Kernel: k, flow: first.Flow(), at: at, known: map[*ir.Value]bool{}}
	s.findLive()
	isLoop := at.IsHeader()
	sparse := s.addExit()
	r := &Region{Body: s.resume(always || !isLoop), Pos: at.Pos, Resumes: true}
	if always {
		sparse.ReplaceWith(first.Const(ir.I1, 1))
	}
	k.Regions = append(k.Regions, r)
	for _, r := range k.Regions {
		r.Sweep()
		r.Simplify()
	}
	return r
}

// suspension is a place where work-items stop.
type suspension struct {
	*Kernel
	flow       *shape.Flow
	at         *ir.Block
	later      []bool // by block: it can be reached from there
	known      map[*ir.Value]bool
	saved      []field
	recomputed []*ir.Value // each after its operands
}

// field is a value's array in the queue.
type field struct {
	value  *ir.Value
	stored ir.Type
	offset int // in scratch memory
}

// findLive sorts all that later code needs into what is saved and what is computed again.
func (s *suspension) findLive() {
	s.later = make([]bool, len(s.flow.Blocks))
	s.later[s.at.ID] = true
	for _, phi := range s.at.Phis() {
		s.save(phi)
	}
	for _, b := range s.flow.Blocks {
		if !s.later[b.ID] {
			continue
		}
		s.keep(b.Args...)
		for _, v := range b.Values[len(b.Phis()):] {
			s.keep(v.Args...)
		}
		for _, to := range b.Succs {
			s.later[to.ID] = true
			for _, phi := range to.Phis() {
				s.keep(phi.Args[to.PredIndex(b)])
			}
		}
	}
}

func (s *suspension) keep(values ...*ir.Value) {
	for _, v := range values {
		isAtHand := v.Op.IsLeaf() && s.flow.InputOf(v).Dim == 0 || v.Block != nil && s.later[v.Block.ID]
		if isAtHand || s.known[v] {
			continue
		}
		if s.known[v] = true; s.isRecomputed(v) {
			s.keep(v.Args...)
			s.recomputed = append(s.recomputed, v)
		} else {
			s.save(v)
		}
	}
}

// isRecomputed reports whether v is the same for the whole launch, or is a step from an index to its
// address, which the vectoriser needs to see.
func (s *suspension) isRecomputed(v *ir.Value) bool {
	if v.Op.IsLeaf() || v.Op == ir.Phi {
		return false
	}
	isStep := len(v.Args) == 2 && v.Args[1].Op == ir.Const && v.Type.IsInt() && v.Op.Pure()
	if v.Op == ir.PtrAdd || v.IsExt() || v.Op == ir.Trunc || isStep {
		return true
	}
	budget := maxRecomputed
	var isFixed func(*ir.Value) bool
	isFixed = func(x *ir.Value) bool {
		if budget--; x.Op.IsLeaf() {
			return s.flow.InputOf(x).Dim == 0
		}
		repeats := x.Op.Pure() || x.Op == ir.Load && x.Space == ir.Constant
		return repeats && budget > 0 && !slices.ContainsFunc(x.Args, func(a *ir.Value) bool { return !isFixed(a) })
	}
	return isFixed(v)
}

func (s *suspension) save(v *ir.Value) {
	t := v.Type
	if t.IsInt() && (t.Bits() < 32 || s.flow.Ranges.Of(v).FitsSigned(ir.I32)) {
		t = ir.I32
	}
	// The extra line keeps the arrays out of each other's cache sets.
	s.saved = append(s.saved, field{v, t, s.Reserve(queueRoom*t.Size()+CacheLine, 0)})
}

func (f field) address(p placer, place *ir.Value) *ir.Value {
	return p.inScratch(p.BinaryInt(ir.Mul, place, int64(f.stored.Size())), f.offset)
}

// addExit lets work-items leave for the queue, and returns the test of whether they do.
func (s *suspension) addExit() *ir.Value {
	body := s.flow.Body
	rest, exit := s.at.SplitAt(len(s.at.Phis())), body.NewBlock()
	p := placer{ir.NewBuilder(s.at), s.Kernel, body}
	sparse := p.Emit(ir.Sparse, ir.I1)
	s.at.BranchTo(sparse, exit, rest)

	p.Block = exit
	place := p.EmitImm(ir.Atomic, ir.I32, uint64(ir.AtomicAdd), p.inScratch(p.Int(ir.I64, 0), s.Queue.LengthAt), p.Int(ir.I32, 1))
	place.Space, place.Align = ir.Private, Word
	for _, f := range s.saved {
		p.Store(ir.Private, f.address(p, p.Emit(ir.SExt, ir.I64, place)), p.Resize(f.stored, f.value))
	}
	exit.ReturnWith()
	return sparse
}

// resume makes a copy of the body that starts in the queue. Unless it is final, work-items may go back there.
func (s *suspension) resume(final bool) *shape.Body {
	from := s.flow.Body
	body := from.Blank(from.Name + ".resumed")
	f := body.Func
	values, blocks := make([]*ir.Value, from.NumValues()), make([]*ir.Block, from.NumBlocks())
	for i, p := range from.Params {
		values[p.Value.ID] = f.Params[i].Value
	}
	p, along := placer{ir.NewBuilder(f.Entry()), s.Kernel, body}, s.Walk.Dims[0]
	lane := body.AddInput(shape.Input{From: s.Position[along], Dim: along + 1, Hi: Batch - 1})
	place := p.Binary(ir.Add, body.AddInput(shape.Input{From: s.Queue.First, Hi: queueRoom}), lane)
	restored := make([]*ir.Value, len(s.saved))
	for i, saved := range s.saved {
		restored[i] = p.Resize(saved.value.Type, p.Load(saved.stored, ir.Private, saved.address(p, place)))
		if saved.value.Op == ir.Param {
			values[saved.value.ID] = restored[i]
		}
	}
	f.CopyBlocks(from.Blocks, values, blocks)

	at, start, idle := blocks[s.at.ID], f.NewBlock(), f.NewBlock()
	taken := body.AddInput(shape.Input{From: s.Queue.Taken, Lo: 1, Hi: Batch})
	f.Entry().BranchTo(p.Binary(ir.LtS, p.Emit(ir.Trunc, ir.I32, lane), taken), start, idle)
	idle.ReturnWith()
	start.JumpTo(at)
	for i, saved := range s.saved {
		if v := values[saved.value.ID]; v.Block == at {
			v.Args = append(v.Args, restored[i])
		} else if v != restored[i] {
			v.ReplaceWith(restored[i])
		}
	}
	for _, v := range s.recomputed {
		values[v.ID].ReplaceWith(start.Append(f.CopyValue(values[v.ID])))
	}

	if p.Block = at; final {
		at.KeepEdge(1)
	} else {
		at.Args[0] = p.Binary(ir.And, at.Args[0], body.AddInput(shape.Input{From: s.Queue.IsFull}))
	}
	f.Reorder()
	return body
}
