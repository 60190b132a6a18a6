// Package loopvec runs several trips of one work-item's inner loop at once: unrolled, or in the lanes of
// a vector, or outlined for a gang to run. Each way a new loop goes in front, which runs while so many trips
// are left, and the original takes the rest. Its caller decides which loops gain, and afterwards calls BuildSSA.
//
// Assumes: so many trips are left (tested in the code).
package loopvec

import (
	"slices"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
)

// Counted is a loop that goes on while its counter, stepped, is below a bound. Values leave it only
// through phis.
type Counted struct {
	Block          *ir.Block // the header
	latch          *ir.Block
	Counter, Bound *ir.Value
	Step           int64
	loop           *ir.Loop
	back           int   // the index of the back edge
	less           ir.Op // how the counter compares with the bound while the loop goes on
}

// Match finds the counter of a loop of one block.
func Match(l *ir.Loop) (Counted, bool) {
	const maxStep = 32 // a pointer that steps further leaves nothing for neighbouring trips to share
	c, ok := findCounter(l)
	return c, ok && len(l.Blocks) == 1 && c.Step <= maxStep
}

func findCounter(l *ir.Loop) (c Counted, ok bool) {
	b, latch := l.Header, l.Blocks[len(l.Blocks)-1]
	endsAtLatch := len(l.Exiting) == 1 && l.Exiting[0] == latch && slices.Contains(latch.Succs, b)
	if !endsAtLatch || b.Cold || b.Unroll == 1 {
		return c, false
	}
	test, stays := latch.Args[0], latch.Succs[0] == b
	if !test.Op.IsCompare() || test.Args[0].Type.IsFloat() {
		return c, false
	}
	c = Counted{loop: l, Block: b, latch: latch, back: b.PredIndex(latch), Bound: test.Args[1], less: test.Op}
	next := test.Args[0]
	if test.Op.Commutes() && l.Invariant(next) {
		next, c.Bound = c.Bound, next
	}
	switch {
	case stays && test.Op != ir.Eq: // next < bound, next <= bound or next != bound
	case !stays && test.Op == ir.Eq:
		c.less = ir.Ne
	case !stays && (test.Op == ir.LeS || test.Op == ir.LeU): // !(bound <= next)
		next, c.Bound, c.less = c.Bound, next, test.Op-1
	default:
		return c, false
	}
	if adds := next.Op == ir.Add || next.Op == ir.PtrAdd; !adds || next.Args[1].Op != ir.Const || !l.Invariant(c.Bound) {
		return c, false
	}
	c.Counter, c.Step = next.Args[0], next.Args[1].Int()
	goesRound := c.Counter.Op == ir.Phi && c.Counter.Block == b && c.Counter.Args[c.back] == next
	return c, goesRound && 0 < c.Step && c.Step <= maxStride
}

// maxStride keeps the steps of a vector of trips, together, far from wrapping in 32 bits.
const maxStride = 1 << 20

// Start is the counter's first value.
func (c Counted) Start() *ir.Value { return c.Counter.Args[1-c.back] }

// Advance is how much v grows on each trip, modulo 2³².
func (c Counted) Advance(v *ir.Value) (int64, bool) { return analysis.ConstantStride(c.loop, v) }

// Unroll puts a loop in front that takes so many trips at once.
func (c Counted) Unroll(trips int) {
	phis := c.Block.Phis()
	c.runAhead(trips, func(b *ir.Builder, copies map[*ir.Value]*ir.Value) {
		for trip := range trips {
			if trip > 0 {
				c.goRound(phis, copies)
			}
			emit(b, c.Block.Values[len(phis):], copies)
		}
	})
}

func emit(b *ir.Builder, values []*ir.Value, copies map[*ir.Value]*ir.Value) {
	for _, v := range values {
		copies[v] = b.EmitLike(v, v.Type, renamed(copies, v.Args...)...)
	}
}

// goRound gives those phis their values on the next trip, which is known to run.
func (c Counted) goRound(phis []*ir.Value, copies map[*ir.Value]*ir.Value) {
	// The counter stays below the bound, which lets addresses fold to constant offsets.
	copies[c.Counter.Args[c.back]].Flags |= c.noWrap()
	carried := make([]*ir.Value, len(phis))
	for i, phi := range phis {
		carried[i] = renamed(copies, phi.Args[c.back])[0]
	}
	for i, phi := range phis {
		copies[phi] = carried[i]
	}
}

func (c Counted) noWrap() ir.Flags {
	switch {
	case c.less == ir.Ne || c.Counter.Type == ir.Ptr:
		return 0
	case c.less == ir.LtS || c.less == ir.LeS:
		return ir.NoSignedWrap
	}
	return ir.NoUnsignedWrap
}

func renamed(copies map[*ir.Value]*ir.Value, values ...*ir.Value) []*ir.Value {
	values = slices.Clone(values)
	for i, v := range values {
		if copies[v] != nil {
			values[i] = copies[v]
		}
	}
	return values
}

func (c Counted) exit() *ir.Block { return c.latch.Succs[1-slices.Index(c.latch.Succs, c.Block)] }

// runAhead puts a loop in front that runs while so many trips are left. body writes them: it gets
// copies of the phis, and leaves copies of what the last trip passes on.
//
//	before → top → long → top or exit
//	          └──→ rest → the original loop → exit
func (c Counted) runAhead(trips int, body func(b *ir.Builder, copies map[*ir.Value]*ir.Value)) {
	loop, f, exit := c.Block, c.Block.Func, c.exit()
	phis, entry := loop.Phis(), 1-c.back
	before, top, long, rest := loop.Preds[entry], f.NewBlock(), f.NewBlock(), f.NewBlock()
	before.Succs[0], top.Preds = top, []*ir.Block{before}
	rest.Exit, rest.Succs, loop.Preds[entry] = ir.Jump, []*ir.Block{loop}, rest

	b := ir.NewBuilder(before)
	vars, copies := make([]ir.Var, len(phis)), map[*ir.Value]*ir.Value{}
	for i, phi := range phis {
		vars[i] = f.NewVar(phi.Type)
		b.Set(vars[i], phi.Args[entry])
	}
	b.Block = top
	for i, phi := range phis {
		copies[phi] = b.Get(vars[i])
		phi.Args[entry] = copies[phi]
	}
	at, bound := copies[c.Counter], c.Bound
	if at.Type == ir.Ptr {
		at, bound = b.Emit(ir.Bitcast, ir.I64, at), b.Emit(ir.Bitcast, ir.I64, bound)
	}
	left, needed := b.Binary(ir.Sub, bound, at), b.Int(at.Type, int64(trips-1)*c.Step)
	if c.less == ir.Ne {
		top.BranchTo(b.Binary(ir.LtU, needed, left), long, rest)
	} else { // the first trip runs even if the counter starts past its bound
		top.BranchTo(b.Binary(ir.And, b.Binary(c.less, at, bound), b.Binary(ir.LtU, needed, left)), long, rest)
	}

	b.Block = long
	body(b, copies)
	for i, phi := range phis {
		b.Set(vars[i], renamed(copies, phi.Args[c.back])[0])
	}
	for _, phi := range exit.Phis() {
		phi.Args = append(phi.Args, renamed(copies, phi.Args[exit.PredIndex(c.latch)])...)
	}
	targets := [2]*ir.Block{top, exit}
	if c.latch.Succs[0] == exit {
		targets = [2]*ir.Block{exit, top}
	}
	long.Pos = loop.Pos
	long.BranchTo(renamed(copies, c.latch.Args...)[0], targets[0], targets[1])
}
