package spmd

import (
	"slices"

	facts "github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
)

// A loop in which each work-item walks along a row of its own would gather on every trip. Several
// trips at once touch neighbouring elements, which can be bundled. The loop that does that runs
// while so many trips are left, and the original takes the rest.
//
// Assumes: so many trips are left (tested in the code). How an address advances is only a hint here.

const (
	bundledBytes    = 32 // of a row, in one long trip
	maxUnrolledSize = 400
)

// counted is a loop of one block that goes on while its counter, stepped, is below a bound.
type counted struct {
	loop           *ir.Loop
	block          *ir.Block
	back           int // the index of the back edge
	counter, bound *ir.Value
	step           int64
	less           ir.Op
}

// unrollRows reports whether it changed the flow, which then must be made again.
func (a *analysis) unrollRows() (changed bool) {
	for _, l := range a.nest.Loops {
		if c, ok := countedLoop(l); ok {
			if trips := a.tripsToBundle(c); trips > 1 {
				c.unroll(trips)
				changed = true
			}
		}
	}
	if changed {
		a.BuildSSA()
	}
	return changed
}

// walksRows reports whether unrolling would take the gathers out of a loop that has no idle lanes.
func (a *analysis) walksRows() bool {
	return slices.ContainsFunc(a.nest.Loops, func(l *ir.Loop) bool {
		c, ok := countedLoop(l)
		return ok && !a.splits(c.block) && a.tripsToBundle(c) > 1
	})
}

func countedLoop(l *ir.Loop) (c counted, ok bool) {
	b := l.Header
	if len(l.Blocks) > 1 || b.Exit != ir.Branch || b.Cold || b.Unroll == 1 {
		return c, false
	}
	test, stays := b.Args[0], b.Succs[0] == b
	if !test.Op.IsCompare() || test.Args[0].Type.IsFloat() {
		return c, false
	}
	c = counted{loop: l, block: b, back: b.PredIndex(b), bound: test.Args[1], less: test.Op}
	next := test.Args[0]
	if test.Op.Commutes() && next.Block != b {
		next, c.bound = c.bound, next
	}
	switch {
	case stays && (test.Op == ir.LtS || test.Op == ir.LtU || test.Op == ir.LeS || test.Op == ir.LeU):
	case !stays && (test.Op == ir.LeS || test.Op == ir.LeU):
		next, c.bound, c.less = c.bound, next, test.Op-1
	case stays && test.Op == ir.Ne || !stays && test.Op == ir.Eq:
		c.less = ir.Ne
	default:
		return c, false
	}
	if next.Op != ir.Add && next.Op != ir.PtrAdd || next.Args[1].Op != ir.Const || c.bound.Block == b {
		return c, false
	}
	c.counter, c.step = next.Args[0], next.Args[1].Int()
	return c, c.counter.Op == ir.Phi && c.counter.Block == b && c.counter.Args[c.back] == next && 0 < c.step && c.step <= bundledBytes
}

func (a *analysis) tripsToBundle(c counted) int {
	const mostTrips = 16
	least := int64(bundledBytes)
	for _, v := range c.block.Values {
		if v.Op != ir.Load && v.Op != ir.Store || v.Flags&ir.Volatile != 0 {
			continue
		}
		p, size := a.of(v.Args[0]), int64(v.AccessType().Size())
		if by, ok := facts.ConstantStride(c.loop, v.Args[0]); ok && by >= size && (p.kind == varying || p.isAffine() && abs(p.dx) > 2*by) {
			least = min(least, by)
		}
	}
	trips := min(int(bundledBytes/least), mostTrips)
	if a.splits(c.block) {
		trips /= 2 // every gang has lanes that are left with nearly that many
	}
	for trips > 1 && trips*len(c.block.Values) > maxUnrolledSize {
		trips /= 2
	}
	return trips
}

func (c counted) unroll(trips int) {
	phis := c.block.Phis()
	c.runAhead(trips, func(b *ir.Builder, copies map[*ir.Value]*ir.Value) {
		carried := make([]*ir.Value, len(phis))
		for trip := range trips {
			for _, v := range c.block.Values[len(phis):] {
				copies[v] = b.EmitLike(v, v.Type, renamed(copies, v.Args...)...)
			}
			if trip == trips-1 {
				return
			}
			copies[c.counter.Args[c.back]].Flags |= c.noWrap()
			for i, phi := range phis {
				carried[i] = renamed(copies, phi.Args[c.back])[0]
			}
			for i, phi := range phis {
				copies[phi] = carried[i]
			}
		}
	})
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

func (c counted) exit() *ir.Block { return c.block.Succs[1-slices.Index(c.block.Succs, c.block)] }

// runAhead puts a loop in front that runs while so many trips are left. body writes them: it gets
// copies of the phis, and leaves copies of what the last trip passes on.
func (c counted) runAhead(trips int, body func(b *ir.Builder, copies map[*ir.Value]*ir.Value)) {
	loop, f, exit := c.block, c.block.Func, c.exit()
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
	at := copies[c.counter]
	bound := c.bound
	if at.Type == ir.Ptr {
		at, bound = b.Emit(ir.Bitcast, ir.I64, at), b.Emit(ir.Bitcast, ir.I64, bound)
	}
	left, needed := b.Binary(ir.Sub, bound, at), b.Int(at.Type, int64(trips-1)*c.step)
	if c.less == ir.Ne {
		top.BranchTo(b.Binary(ir.LtU, needed, left), long, rest)
	} else {
		top.BranchTo(b.Binary(ir.And, b.Binary(c.less, at, bound), b.Binary(ir.LtU, needed, left)), long, rest)
	}

	b.Block = long
	body(b, copies)
	for i, phi := range phis {
		b.Set(vars[i], renamed(copies, phi.Args[c.back])[0])
	}
	for _, phi := range exit.Phis() {
		phi.Args = append(phi.Args, renamed(copies, phi.Args[exit.PredIndex(loop)])...)
	}
	targets := [2]*ir.Block{top, exit}
	if loop.Succs[0] == exit {
		targets = [2]*ir.Block{exit, top}
	}
	long.Pos = loop.Pos
	long.BranchTo(renamed(copies, loop.Args...)[0], targets[0], targets[1])
}

func (c counted) noWrap() ir.Flags {
	switch {
	case c.less == ir.Ne || c.counter.Type == ir.Ptr:
		return 0
	case c.less == ir.LtS || c.less == ir.LeS:
		return ir.NoSignedWrap
	}
	return ir.NoUnsignedWrap
}
