package check

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// An access that every trip of a counted loop makes, at an address that is linear in the counter, strays
// just if it does on the first trip or the last. So those two are tested before the loop. A launch that
// was going to fail then fails sooner, and the loop stays fit to be unrolled or vectorised.
//
// Assumes: the no-wrap flags, which have all been proved by now.

// counted is a loop that ends only at its latch, when its counter has reached a bound.
type counted struct {
	*ir.Loop
	before, latch *ir.Block
	counter       *ir.Value
	bound         *ir.Value
	step          int64
	signed        bool
}

func matchCounted(l *ir.Loop) (c counted, ok bool) {
	if len(l.Exiting) != 1 || len(l.Header.Preds) != 2 {
		return c, false
	}
	c = counted{Loop: l, latch: l.Exiting[0]}
	back := slices.Index(l.Header.Preds, c.latch)
	if back < 0 || !c.latch.Args[0].Op.IsCompare() {
		return c, false
	}
	test := c.latch.Args[0]
	op, next, bound := test.Op, test.Args[0], test.Args[1]
	if c.latch.Succs[0] != l.Header && op < ir.FEq {
		op, next, bound = ir.Negate(op, next, bound)
	}
	counter, step, adds := next.WithConst(ir.Add)
	c.before, c.counter, c.bound, c.step, c.signed = l.Header.Preds[1-back], counter, bound, int64(step), op == ir.LtS
	if !adds || op != ir.LtS && op != ir.LtU {
		return c, false
	}
	goesRound := counter.Op == ir.Phi && counter.Block == l.Header && counter.Args[back] == next
	rises := 0 < c.step && c.step < maxDistance && next.Flags&c.noWrap() != 0
	return c, goesRound && rises && l.Invariant(bound) && c.before.Exit == ir.Jump
}

func (c counted) noWrap() ir.Flags {
	if c.signed {
		return ir.NoSignedWrap
	}
	return ir.NoUnsignedWrap
}

// isLinear reports whether v, read as signed or else as unsigned, is a whole multiple of the counter plus an invariant.
func (c counted) isLinear(v *ir.Value, signed bool, depth int) bool {
	noWrap := counted{signed: signed}.noWrap()
	switch {
	case c.Invariant(v):
		return true
	case v == c.counter:
		return signed == c.signed || v.Args[c.Header.PredIndex(c.latch)].Flags&noWrap != 0
	case depth == 0:
		return false
	case v.Op == ir.PtrAdd:
		return c.isLinear(v.Args[0], true, depth-1) && c.isLinear(v.Args[1], true, depth-1)
	case v.Op == ir.ZExt, v.Op == ir.SExt && signed:
		return c.isLinear(v.Args[0], v.Op == ir.SExt, depth-1)
	case v.Flags&noWrap == 0:
		return false
	case v.Op == ir.Add || v.Op == ir.Sub:
		return c.isLinear(v.Args[0], signed, depth-1) && c.isLinear(v.Args[1], signed, depth-1)
	}
	return (v.Op == ir.Mul || v.Op == ir.Shl) && c.Invariant(v.Args[1]) && c.isLinear(v.Args[0], signed, depth-1)
}

// ends gives the counter on the first trip and on the last.
func (c counted) ends(b *ir.Builder) [2]*ir.Value {
	first, greater := c.counter.Args[c.Header.PredIndex(c.before)], ir.MaxU
	if c.signed {
		greater = ir.MaxS
	}
	// The first trip runs whatever the bound.
	last := b.BinaryInt(ir.Sub, b.Binary(greater, c.bound, b.BinaryInt(ir.Add, first, 1)), 1)
	if c.step > 1 {
		last = b.Binary(ir.Sub, last, b.BinaryInt(ir.RemU, b.Binary(ir.Sub, last, first), c.step))
	}
	return [2]*ir.Value{first, last}
}

// onTrip computes v as it is when the counter has that value.
func (c counted) onTrip(b *ir.Builder, v, counter *ir.Value) *ir.Value {
	switch {
	case v == c.counter:
		return counter
	case c.Invariant(v):
		return v
	}
	args := slices.Clone(v.Args)
	for i, x := range args {
		args[i] = c.onTrip(b, x, counter)
	}
	return b.EmitLike(v, v.Type, args...)
}

// hoistGroups moves the tests that it can out of their innermost loops.
func (fn *function) hoistGroups(dom *ir.DomTree, nest *ir.LoopNest) {
	const maxDepth = 10 // operations in an address
	for _, l := range nest.Loops {
		c, ok := matchCounted(l)
		if !ok {
			continue
		}
		for _, block := range l.Blocks {
			if nest.Of(block) != l || !dom.Dominates(block, c.latch) {
				continue
			}
			for _, v := range block.Values {
				fn.groups[v] = slices.DeleteFunc(fn.groups[v], func(g *group) bool {
					moves := g.array == nil && fn.onlyTests(g) && c.isLinear(g.base, true, maxDepth)
					if moves {
						fn.hoist(c, g)
					}
					return moves
				})
			}
		}
	}
}

// onlyTests reports whether g's guard leaves its loads where they are.
func (fn *function) onlyTests(g *group) bool {
	inside := spanWhere(g.members, fn.mode.mustBeInside)
	return g.cushioned || !slices.ContainsFunc(g.members, func(m member) bool { return !inside.holds(m.use) })
}

func (fn *function) hoist(c counted, g *group) {
	b := &ir.Builder{Func: fn.Func, Block: c.before, At: g.members[0].pos}
	ends := c.ends(b)
	for i, counter := range ends {
		if i > 0 && c.Invariant(g.base) {
			break
		}
		moved := *g
		moved.base = c.onTrip(b, g.base, counter)
		fn.trace(moved.base)
		fn.groups[b.Emit(ir.Copy, ir.Ptr, moved.base)] = []*group{&moved}
	}
}
