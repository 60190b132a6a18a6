package analysis

import (
	"math"

	"github.com/clove-cl/clove/internal/ir"
)

// Ranges are found in one walk of the dominator tree. A value's range follows from those of its
// operands, as the branches that lead to it have narrowed them; leaving a subtree undoes what its
// branch taught. A loop's phi is met before the value that feeds it, so the walk guesses that it
// only rises or only falls, and keeps a guess that survives one trip round the loop.
//
// Assumes: the no-wrap flags, but not those of products (see package opt's comment), and the hints
// (tested at launch).

// Limits that keep the work for each value constant.
const (
	branchDepth       = 6  // levels of "and", "or" and "not" that are looked into, in a branch's condition
	trapDepth         = 4  // the same in a Trap's, of which checks may leave many
	maxBranchesAbove  = 16 // dominators that At consults
	maxBranchesInLoop = 8  // dominators of a latch that may bound a counter
)

// Hints gives the signed bounds of an integer query, parameter or load, if the caller knows any. It may be nil.
type Hints func(v *ir.Value) (lo, hi int64, ok bool)

// Ranges knows about a function's integers, in the executions that need their values.
type Ranges struct {
	hints Hints
	dom   *ir.DomTree
	facts []Range
	undo  []shadowedRange
}

type shadowedRange struct {
	id  int32
	old Range
}

// FindRanges finds the ranges of f's integers, and adds the no-wrap flags that follow from them.
func FindRanges(f *ir.Func, dom *ir.DomTree, hints Hints) *Ranges {
	r := &Ranges{hints: hints, dom: dom, facts: make([]Range, f.NumValues())}
	var visit func(*ir.Block)
	visit = func(b *ir.Block) {
		mark := r.Enter(b)
		for _, v := range b.Values {
			if v.Type.IsInt() {
				r.Define(v)
			}
		}
		for _, child := range dom.Children(b) {
			visit(child)
		}
		r.Forget(mark)
	}
	visit(f.Entry())
	return r
}

// Reset readies r for a caller that walks f's dominator tree itself, as the simplifier does. It calls
// Enter for each block, Define for each integer, and Forget when it has done the block's subtree.
func (r *Ranges) Reset(f *ir.Func, dom *ir.DomTree, hints Hints) {
	r.hints, r.dom, r.facts, r.undo = hints, dom, ir.ClearedTable(r.facts, f.NumValues()), r.undo[:0]
}

// Undefine drops what is known of v, which is about to become another operation.
func (r *Ranges) Undefine(v *ir.Value) { *ir.TableEntry(&r.facts, v.ID) = Range{} }

// Fixed gives the bits of v if what has been defined and assumed so far leaves it one value.
func (r *Ranges) Fixed(v *ir.Value) (n uint64, ok bool) {
	if int(v.ID) >= len(r.facts) {
		return 0, false
	}
	fact := &r.facts[v.ID]
	return fact.ULo, fact.IsConst() && fact.isSet()
}

// Of is the range of an integer where it is defined.
func (r *Ranges) Of(v *ir.Value) Range {
	if v.Op == ir.Const {
		return Exactly(v.Type, v.Imm)
	}
	if int(v.ID) < len(r.facts) && r.facts[v.ID].isSet() {
		return r.facts[v.ID]
	}
	if v.Op.IsLeaf() {
		r.Define(v)
		return r.facts[v.ID]
	}
	return anything(v.Type)
}

// At is the range of an integer in block b, given the nearest branches that lead there.
func (r *Ranges) At(v *ir.Value, b *ir.Block) Range {
	defer r.Forget(len(r.undo))
	r.assumeAbove(b, nil, maxBranchesAbove)
	return r.Of(v)
}

// unknown reports whether nothing has been learnt of v.
func (r *Ranges) unknown(v *ir.Value) bool {
	return v.Block != nil && (int(v.ID) >= len(r.facts) || !r.facts[v.ID].isSet())
}

// hopeless is a quick test for the values of which nothing can be learnt. Hashes are made of them.
func (r *Ranges) hopeless(v *ir.Value) bool {
	switch v.Op {
	case ir.Add, ir.Sub, ir.Xor:
		return v.Flags == 0 && (r.unknown(v.Args[0]) || r.unknown(v.Args[1]))
	case ir.Rotl, ir.Trunc:
		return r.unknown(v.Args[0])
	case ir.And, ir.Or:
		return r.unknown(v.Args[0]) && r.unknown(v.Args[1])
	}
	return false
}

// Define records v's range, and returns its bits if it is a constant.
func (r *Ranges) Define(v *ir.Value) (n uint64, constant bool) {
	if r.hopeless(v) {
		return 0, false
	}
	fact, flags := r.compute(v)
	v.Flags = flags
	if v.Block == nil || fact != anything(v.Type) {
		*ir.TableEntry(&r.facts, v.ID) = fact
	}
	return fact.ULo, fact.IsConst()
}

// operand also tells what a branch has taught of a byte that was extended in the other way.
func (r *Ranges) operand(v *ir.Value, i int) Range {
	x := v.Args[i].Resolve()
	if x.IsExt() && x.Args[0].Type == ir.I8 && len(r.undo) > 0 {
		return r.Of(x).meet(unary(x.Op, x.Type, ir.I8, r.Of(x.Args[0].Resolve()))).tighten(x.Type)
	}
	return r.Of(x)
}

// compute gives v's range and flags from what is known of its operands now.
func (r *Ranges) compute(v *ir.Value) (Range, ir.Flags) {
	t, op, flags := v.Type, v.Op, v.Flags
	var fact Range
	switch op {
	case ir.Add, ir.Sub, ir.Mul:
		fact, flags = arithmetic(op, t, flags, r.operand(v, 0), r.operand(v, 1))
	case ir.Shl, ir.ShrS, ir.ShrU, ir.Rotl:
		fact, flags = shift(op, t, flags, r.operand(v, 0), r.operand(v, 1))
	case ir.And, ir.Or, ir.Xor, ir.MinS, ir.MinU, ir.MaxS, ir.MaxU, ir.MulHiU, ir.DivS, ir.DivU, ir.RemS, ir.RemU:
		fact = binary(op, t, r.operand(v, 0), r.operand(v, 1))
	case ir.SExt, ir.ZExt, ir.Trunc, ir.Abs, ir.Clz, ir.Ctz, ir.Popcount:
		fact = unary(op, t, v.Args[0].Type, r.operand(v, 0))
	default:
		return r.choice(v), flags
	}
	return fact.tighten(t), flags
}

// choice gives the range of a value that is not arithmetic.
func (r *Ranges) choice(v *ir.Value) (fact Range) {
	switch op := v.Op; {
	case op == ir.Phi:
		return r.phi(v)
	case op.IsCompare() && v.Args[0].Type.IsInt():
		return Decide(op, r.operand(v, 0), r.operand(v, 1))
	case op == ir.Select:
		return r.given(v.Args[0], true, v.Args[1]).union(r.given(v.Args[0], false, v.Args[2]))
	case op == ir.Splat, op == ir.Extract, op == ir.Permute, op == ir.Any, op == ir.All, op == ir.Copy:
		return r.operand(v, 0)
	case op == ir.Build, op == ir.Shuffle:
		for i := range v.Args {
			fact = fact.union(r.operand(v, i))
		}
		return fact
	case op == ir.ConstVec:
		for _, lane := range v.Aux.([]uint64) {
			fact = fact.union(Exactly(v.Type, lane))
		}
		return fact
	case op == ir.MaskBits:
		return anything(v.Type).withinUnsigned(0, lowBits(v.Args[0].Type.Lanes())).tighten(v.Type)
	case r.hints == nil:
	case op.IsQuery(), op == ir.Param, op == ir.Load, op == ir.SubGroupWidth:
		if lo, hi, ok := r.hints(v); ok {
			return between(v.Type, lo, hi)
		}
	}
	return anything(v.Type)
}

// given is the range of x in the lanes where cond has that value.
func (r *Ranges) given(cond *ir.Value, holds bool, x *ir.Value) Range {
	cond, x = cond.Resolve(), x.Resolve()
	if !cond.Op.IsCompare() || cond.Args[0] != x && cond.Args[1] != x {
		return r.Of(x)
	}
	mark := len(r.undo)
	r.assume(cond, holds, 1)
	fact := r.Of(x)
	r.Forget(mark)
	return fact
}

// incoming is the range of a phi's operand as it arrives.
func (r *Ranges) incoming(phi *ir.Value, i int) Range {
	from, to := phi.Block.Preds[i], phi.Block
	if from.Exit == ir.Jump && len(from.Preds) == 1 {
		from, to = from.Preds[0], from
	}
	if from.Exit != ir.Branch {
		return r.operand(phi, i)
	}
	return r.given(from.Args[0], from.Succs[0] == to, phi.Args[i])
}

// Enter assumes what the branch into b tells, and returns the mark that undoes it.
func (r *Ranges) Enter(b *ir.Block) int {
	mark := len(r.undo)
	if len(b.Preds) == 1 {
		r.assumeEdge(b.Preds[0], b)
	}
	return mark
}

// Forget undoes what has been assumed since Enter gave that mark.
func (r *Ranges) Forget(mark int) {
	for i := len(r.undo) - 1; i >= mark; i-- {
		r.facts[r.undo[i].id] = r.undo[i].old
	}
	r.undo = r.undo[:mark]
}

func (r *Ranges) assumeEdge(from, to *ir.Block) {
	if from.Exit == ir.Branch {
		r.assume(from.Args[0], from.Succs[0] == to, branchDepth)
	}
}

// assumeAbove assumes the branches into b and some of its dominators, up to top.
func (r *Ranges) assumeAbove(b, top *ir.Block, steps int) {
	if b != top && b != nil && steps > 0 {
		r.assumeAbove(r.dom.Parent(b), top, steps-1)
		r.Enter(b)
	}
}

// AssumeFalse takes every lane of cond to be false, as it is after a Trap, until the block is forgotten.
func (r *Ranges) AssumeFalse(cond *ir.Value) { r.assume(cond, false, trapDepth) }

// assume takes every lane of cond to have that value, until it is forgotten.
func (r *Ranges) assume(cond *ir.Value, holds bool, depth int) {
	cond = cond.Resolve()
	r.refine(cond, Exactly(ir.I1, truth(holds)))
	switch op := cond.Op; {
	case depth == 0:
	case op == choose(holds, ir.And, ir.Or), op == choose(holds, ir.All, ir.Any):
		for _, a := range cond.Args {
			r.assume(a, holds, depth-1)
		}
	case op == ir.Xor && cond.Args[1].IsInt(1):
		r.assume(cond.Args[0], !holds, depth-1)
	case op.IsCompare() && cond.Args[0].Type.IsInt() && cond.Args[0].Type.Elem() != ir.I1:
		x, y := cond.Args[0].Resolve(), cond.Args[1].Resolve()
		if !holds {
			op, x, y = ir.Negate(op, x, y)
		}
		left, right := constrain(op, r.Of(x), r.Of(y))
		r.refine(x, left.tighten(x.Type))
		r.refine(y, right.tighten(y.Type))
	}
}

// refine replaces v's range for now, and passes the news to an operand that is the same number.
func (r *Ranges) refine(v *ir.Value, fact Range) {
	if v.Op == ir.Const {
		return
	}
	slot := ir.TableEntry(&r.facts, v.ID)
	r.undo = append(r.undo, shadowedRange{v.ID, *slot})
	*slot = fact
	if v.Op != ir.SExt && v.Op != ir.ZExt && v.Op != ir.Trunc {
		return
	}
	x := v.Args[0].Resolve()
	switch old := r.Of(x); {
	case v.Op == ir.SExt, v.Op == ir.Trunc && old.FitsSigned(v.Type):
		r.refine(x, old.within(fact.Lo, fact.Hi).tighten(x.Type))
	case v.Op == ir.ZExt, old.FitsUnsigned(v.Type):
		r.refine(x, old.withinUnsigned(fact.ULo, fact.UHi).tighten(x.Type))
	}
}

func (r *Ranges) phi(v *ir.Value) Range {
	var start Range
	back, b := -1, v.Block
	for i, p := range b.Preds {
		switch {
		case p.ID < b.ID:
			start = start.union(r.incoming(v, i))
		case back >= 0:
			return anything(v.Type)
		default:
			back = i
		}
	}
	switch {
	case !start.isSet():
		return anything(v.Type)
	case back < 0:
		return start
	}
	return r.induction(v, start, back)
}

// induction gives the range of a phi that begins in start and is fed again by its operand back.
func (r *Ranges) induction(phi *ir.Value, start Range, back int) Range {
	t, next := phi.Type, phi.Args[back].Resolve()
	if start == anything(t) || next.Op < ir.Add || next.Op > ir.MaxU {
		return anything(t)
	}
	// trip is the phi's range after one more trip, if it lay in guess before it.
	trip := func(guess Range) Range {
		mark, latch := len(r.undo), phi.Block.Preds[back]
		r.refine(phi, guess.tighten(t))
		r.assumeAbove(latch, phi.Block, maxBranchesInLoop)
		r.assumeEdge(latch, phi.Block)
		fact, _ := r.compute(next)
		r.refine(next, fact.meet(r.Of(next)).tighten(t))
		r.assumeEdge(latch, phi.Block)
		fact = start.union(r.Of(next))
		r.Forget(mark)
		return fact
	}
	// The loop's tests alone may bound it.
	known := trip(anything(t))
	if next.Args[0].Resolve() != phi && next.Args[1].Resolve() != phi {
		return known
	}
	// Does it only rise, only fall to zero, or only fall? A guess that a trip keeps holds by induction.
	zeros := lowBits(start.TrailingZeros())
	for _, guess := range [...][2]int64{{start.Lo, math.MaxInt64}, {0, start.Hi}, {math.MinInt64, start.Hi}} {
		if got := trip(known.within(guess[0], guess[1])); guess[0] <= got.Lo && got.Hi <= guess[1] {
			known = known.meet(got).tighten(t)
			break
		}
	}
	// Low bits that are clear in both the start and the step stay clear.
	if step := next.Args[1].Resolve(); (next.Op == ir.Add || next.Op == ir.Sub) && step != phi {
		known.Zeros |= zeros & lowBits(r.Of(step).TrailingZeros())
	}
	return known.tighten(t)
}
