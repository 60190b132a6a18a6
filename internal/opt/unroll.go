package opt

import (
	"slices"
	"sync"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
)

// A loop's trips are counted by running its exit tests on constants, so any counter will do: one that
// halves, one that goes from x-1 to x+1, or one that starts at a local id and strides over a tile. That
// many copies of the body are then peeled off, without those tests, and nothing reaches the loop any more.

const (
	maxUnrolled      = 400    // operations, for a loop that only saves its branches
	maxTrips         = 32     // of such a loop, past which its branch is well predicted and cheap
	maxEagerUnrolled = 6000   // for one that is asked for, indexes a private array or rereads
	maxEagerTrips    = 256    // of one that is asked for, and half as many for the others
	maxUnrollGrowth  = 24_000 // for the function
	freeUnrolled     = 64     // past that, since so few compile faster than the loop would
	maxUnrollRounds  = 6      // each of which takes one level of a nest
	atomicCost       = 100    // operations: a gang does an atomic one lane by lane
	wordBytes        = 4      // of the usual element of a private array
)

// How far the searches here look, so that each takes constant time.
const (
	maxIndexSize   = 48 // values behind an index into a private array
	maxAddressSize = 32 // values behind the address of a load
	evalDepth      = 6  // levels of arithmetic in an exit test or a counter's step
)

// Unroll replaces short loops by their trips, and then simplifies f and splits its allocas.
//
// Assumes: only the no-wrap flags and ranges; the number of trips is proved by running the tests.
func Unroll(f *ir.Func, hints analysis.Hints) (changed bool) {
	budget := maxUnrollGrowth
	for round := 0; round < maxUnrollRounds && hasLoops(f); round++ {
		dom, nest := CanonicalizeLoops(f)
		var plans []*unroller
		indexing := indexingLoops(f)
		ranges := sync.OnceValue(func() *analysis.Ranges { return analysis.FindRanges(f, dom, hints) })
		joins := sync.OnceValue(func() []*ir.Block { return analysis.PostDominators(f) })
		waits := map[*ir.Loop]bool{}
		for _, loop := range nest.Loops {
			u := &unroller{cycle: newCycle(nest, loop), ranges: ranges}
			isReady := loop.Height <= maxHeight && !waits[loop]
			isCounted := isReady && u.plan(dom, max(budget, freeUnrolled), indexing[loop.Header] || u.rereads())
			if isCounted && (len(u.turns) == 1 || !u.mayDrift(joins)) {
				plans, waits[loop] = append(plans, u), true
				budget -= (len(u.turns) - 1) * sizeOf(loop.Blocks)
			}
			waits[loop.Parent] = waits[loop.Parent] || waits[loop]
		}
		if plans == nil {
			break
		}
		CloseLoops(f, dom, nest)
		var tables copyTables
		for _, u := range plans {
			u.unroll(&tables)
		}
		simplifyAndSplit(f, hints)
		changed = true
	}
	return changed
}

type unroller struct {
	*cycle
	ranges func() *analysis.Ranges
	turns  [][]turn // by trip
	phis   []*ir.Value
	state  []term // of each phi, on the trip being counted
	clues  int    // comparisons that counting could decide
}

// turn is a branch whose way is known.
type turn struct {
	block *ir.Block
	edge  int
}

// term is base + n, where a nil base is zero.
type term struct {
	base         *ir.Value
	n            uint64
	known, wraps bool
}

func (u *unroller) plan(dom *ir.DomTree, budget int, eager bool) bool {
	size, asked := u.cost(), u.Header.Unroll
	most := 0
	// The most trips that are worth their code: by default, then if it gains more, then as the source asks.
	if len(u.Inner) == 0 && (!holds(u.Blocks, isBarrier) || u.dividesByCounter()) {
		most = min(maxUnrolled/size, maxTrips)
	}
	if asked == ir.UnrollFully || eager {
		most = min(maxEagerUnrolled/size, choose(asked == ir.UnrollFully, maxEagerTrips, maxEagerTrips/2))
	}
	most = max(most, min(asked, maxEagerUnrolled/size))
	most = choose(asked == 1, 1, max(1, min(most, budget/size)))
	// Only the exits that every trip passes can end the count.
	var tests []*ir.Block
	for b := u.latch; u.Contains(b); b = dom.Parent(b) {
		if u.nest.Of(b) == u.Loop && u.ExitEdge(b) >= 0 {
			tests = append(tests, b)
		}
	}
	return u.count(tests, most)
}

// cost is about the size of one trip once it is vectorised.
func (u *unroller) cost() int {
	total := 1 - len(u.Header.Phis())
	for _, b := range u.Blocks {
		for _, v := range b.Values {
			total += choose(v.Op == ir.Atomic || v.Op == ir.CmpXchg, atomicCost, 1)
		}
	}
	return total
}

// dividesByCounter reports whether unrolling may make a divisor constant, as in the stages of a tree.
func (u *unroller) dividesByCounter() bool {
	return holds(u.Blocks, func(v *ir.Value) bool {
		c := counters{budget: maxIndexSize}
		return v.Op.IsDivision() && c.explain(v.Args[1]) && slices.Contains(c.headers, u.Header)
	})
}

// indexingLoops marks the headers of the loops whose counters index a private array that would go to
// registers if they were all unrolled.
func indexingLoops(f *ir.Func) map[*ir.Block]bool {
	if !hasAllocas(f) {
		return nil
	}
	s, _ := survey(f)
	headers := map[*object][]*ir.Block{}
	for _, v := range s.accesses {
		for _, p := range v.Args[:1+truth(v.Op == ir.MemCopy)] {
			if o := s.places[p.ID].object; o != nil && o.indexed && !o.escapes {
				c := counters{budget: maxIndexSize}
				o.escapes = o.alloca.Imm > maxSplit || !c.explain(p) && o.alloca.Imm > wordBytes*c.choices()
				headers[o] = append(headers[o], c.headers...)
			}
		}
	}
	marked := map[*ir.Block]bool{}
	for o, blocks := range headers {
		for _, b := range blocks {
			marked[b] = marked[b] || !o.escapes
		}
	}
	return marked
}

// rereads reports whether the loop walks along a row of the work-item's own, the same on each trip of
// the loop around it. Those are gathers, which can be hoisted once they are unrolled.
func (u *unroller) rereads() bool {
	if u.Parent == nil || len(u.Inner) > 0 {
		return false
	}
	var budget int
	var walks, own bool
	var isFixed func(*ir.Value) bool
	isFixed = func(x *ir.Value) bool {
		budget--
		own = own || x.Op == ir.GlobalID || x.Op == ir.LocalID
		switch {
		case x.Op == ir.Phi && x.Block == u.Header:
			walks = true
			return isCounter(x) && x.Args[u.entry].Op == ir.Const
		case x.Op.IsLeaf() || !x.Op.Pure():
			return x.Op.IsLeaf() || !u.nest.Contains(u.Parent, x.Block)
		}
		return budget > 0 && !slices.ContainsFunc(x.Args, func(a *ir.Value) bool { return !isFixed(a) })
	}
	return holds(u.Blocks, func(v *ir.Value) bool {
		budget, walks, own = maxAddressSize, false, false
		mayGather := v.Op == ir.Load && v.Space != ir.Private && v.Space != ir.Local
		return mayGather && isFixed(v.Args[0]) && walks && own
	})
}

// counters collects the loops on whose counters a value depends.
type counters struct {
	headers []*ir.Block
	phis    []*ir.Value
	budget  int
}

// explain reports whether x comes from nothing but counters, constants and tables.
func (c *counters) explain(x *ir.Value) bool {
	if c.budget--; x.Op == ir.Phi {
		c.note(x)
		return x.Block.IsHeader() && isCounter(x)
	}
	if x.Op == ir.Const || x.Op == ir.Alloca || x.Op == ir.Addr {
		return true
	}
	derived := x.Op.Lanewise() || x.Op == ir.ToGeneric || x.Op == ir.Load && x.Space == ir.Constant
	return derived && c.budget > 0 && !slices.ContainsFunc(x.Args, func(a *ir.Value) bool { return !c.explain(a) })
}

// choices is how many elements an index that is not explained may yet pick among.
func (c *counters) choices() uint64 { return choose[uint64](len(c.headers) > 1, maxStops, maxChoices) }

// note takes in the loop of a phi, and those of the counters that it starts from or chooses among.
func (c *counters) note(x *ir.Value) {
	if x.Op == ir.Add && x.Args[1].Op == ir.Const {
		x = x.Args[0]
	}
	if x.Op != ir.Phi || slices.Contains(c.phis, x) || len(c.phis) == maxChoices {
		return
	}
	if c.phis = append(c.phis, x); x.Block.IsHeader() {
		c.headers = append(c.headers, x.Block)
	}
	for _, a := range x.Args {
		c.note(a)
	}
}

// isCounter guesses whether a header's phi is a constant on each trip.
func isCounter(phi *ir.Value) bool {
	simple := func(a *ir.Value) bool { return a.Op == ir.Const || a.Op == ir.Phi }
	return !slices.ContainsFunc(phi.Args, func(a *ir.Value) bool {
		isStep := a.Op.Lanewise() && len(a.Args) == 2 && simple(a.Args[1])
		return !simple(a) && !isStep
	})
}

// count looks for a trip, among the first most, on which one of the tests is sure to leave.
func (u *unroller) count(tests []*ir.Block, most int) bool {
	u.phis = u.Header.Phis()
	u.state = make([]term, len(u.phis))
	next := make([]term, len(u.phis))
	for i, phi := range u.phis {
		u.state[i] = u.eval(phi.Args[u.entry], evalDepth)
	}
	doubts := 0 // trips that only some runs make
	for trip := range most {
		u.clues, u.turns = 0, append(u.turns, nil)
		for _, b := range tests {
			if t := u.eval(b.Args[0], evalDepth); t.known && t.base == nil {
				if u.turns[trip] = append(u.turns[trip], turn{b, int(1 - t.n)}); int(1-t.n) == u.ExitEdge(b) {
					return true
				}
			}
		}
		if doubts += int(truth(u.clues == 0)); doubts > 1 {
			return false
		}
		for i, phi := range u.phis {
			next[i] = u.eval(phi.Args[u.back], evalDepth)
		}
		u.state, next = next, u.state
	}
	return false
}

func (u *unroller) eval(v *ir.Value, depth int) term {
	switch {
	case v.Type.IsVector() || !v.Type.IsInt():
		return term{}
	case v.Op == ir.Const:
		return term{n: v.Imm, known: true}
	case v.Op == ir.Phi && v.Block == u.Header:
		return u.state[slices.Index(u.phis, v)]
	case u.Invariant(v) && (v.Op != ir.Add || v.Args[1].Op != ir.Const || depth == 0):
		return term{base: v, known: true}
	case depth == 0 || !v.Op.Lanewise():
		return term{}
	}
	var in [3]term
	constant := true
	for i, a := range v.Args {
		in[i] = u.eval(a, depth-1)
		fixed := in[i].known && in[i].base == nil
		decides := v.Op == ir.And && in[i].n == 0 || v.Op == ir.Or && in[i].n == 1
		if fixed && v.Type == ir.I1 && decides {
			return in[i]
		}
		constant = constant && fixed
	}
	x, y := in[0], in[1]
	switch {
	case constant:
	case !x.known || !y.known:
		return term{}
	case v.Op == ir.Add && y.base == nil:
		kept := v.Flags & analysis.NoWrap(ir.Add, v.Type, x.n, y.n)
		return term{x.base, v.Type.Wrap(x.n + y.n), true, x.wraps || kept&ir.NoSignedWrap == 0}
	case v.Op < ir.Eq || v.Op > ir.LeU:
		return term{}
	// A shared base cancels in an equality, or in a signed comparison that does not wrap. Ranges try the rest.
	case x.base != y.base, v.Op > ir.LeS, v.Op > ir.Ne && (x.wraps || y.wraps):
		outcome := analysis.Decide(v.Op, u.rangeOf(x, v.Args[0].Type), u.rangeOf(y, v.Args[0].Type))
		u.clues += int(truth(outcome.IsConst()))
		return term{n: outcome.ULo, known: outcome.IsConst()}
	}
	u.clues += int(truth(v.Op.IsCompare()))
	return term{n: ir.EvalLane(v.Op, v.Type, v.Args[0].Type, x.n, y.n, in[2].n), known: true}
}

func (u *unroller) rangeOf(x term, t ir.Type) analysis.Range {
	if x.base == nil {
		return analysis.Exactly(t, x.n)
	}
	return u.ranges().Of(x.base).Plus(t, x.n)
}

// copyTables map what is being copied to its latest copy.
type copyTables struct {
	values []*ir.Value
	blocks []*ir.Block
}

func (t *copyTables) twin(v *ir.Value) *ir.Value {
	return choose(t.values[v.ID] != nil, t.values[v.ID], v)
}

func (u *unroller) unroll(t *copyTables) {
	f := u.Header.Func
	var decided []turn
	for _, turns := range u.turns {
		ir.TableEntry(&t.values, int32(f.NumValues()))
		ir.TableEntry(&t.blocks, int32(f.NumBlocks()))
		f.CopyBlocks(u.Blocks, t.values, t.blocks)
		u.peel(t)
		for _, known := range turns {
			decided = append(decided, turn{t.blocks[known.block.ID], known.edge})
		}
	}
	for _, known := range slices.Backward(decided) {
		known.block.KeepEdge(known.edge)
	}
	for _, b := range u.Blocks {
		t.blocks[b.ID] = nil
		for _, v := range b.Values {
			t.values[v.ID] = nil
		}
	}
}

// peel links a fresh copy of the loop in as one trip that runs just before it.
func (u *unroller) peel(t *copyTables) {
	h := u.Header
	from, head, latch := h.Preds[u.entry], t.blocks[h.ID], t.blocks[u.latch.ID]
	for _, b := range u.Blocks {
		if i := u.ExitEdge(b); i >= 0 {
			exit := b.Succs[i]
			for _, phi := range exit.Phis() {
				phi.Args = append(phi.Args, t.twin(phi.Args[exit.PredIndex(b)]))
			}
			exit.Preds = append(exit.Preds, t.blocks[b.ID])
		}
	}
	for _, phi := range h.Phis() {
		phi.Args[u.entry] = t.twin(phi.Args[u.back])
	}
	head.RemovePred(u.back)
	head.Unroll = 0
	from.Succs[slices.Index(from.Succs, h)] = head
	latch.Succs[slices.Index(latch.Succs, head)] = h
	h.Preds[u.entry] = latch
}
