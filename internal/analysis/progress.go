package analysis

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// The common loops that poll and yet wait for nobody. Each has a test on every trip, which a work-item
// that runs alone is sure to fail before long.

const progressDepth = 6 // of the expressions that are looked into

// endsAlone reports whether b makes such a test.
func (l *pollingLoop) endsAlone(b *ir.Block) bool {
	exit := l.ExitEdge(b)
	return exit >= 0 && l.isOnEveryTrip(b) && l.failsAlone(b.Args[0], exit == 1, progressDepth)
}

// failsAlone reports whether cond cannot keep that truth.
func (l *pollingLoop) failsAlone(cond *ir.Value, truth bool, depth int) bool {
	op := cond.Op
	switch {
	case depth == 0:
		return false
	case op == ir.Xor && cond.Args[1].IsInt(1):
		return l.failsAlone(cond.Args[0], !truth, depth-1)
	case op == choose(truth, ir.And, ir.Or):
		return l.failsAlone(cond.Args[0], truth, depth-1) || l.failsAlone(cond.Args[1], truth, depth-1)
	case !op.IsCompare():
		return false
	}
	x, y := bitsOf(cond.Args[0]), bitsOf(cond.Args[1])
	switch {
	case truth:
	case op <= ir.LeU:
		op, x, y = ir.Negate(op, x, y)
	case op == ir.FEq:
		op = ir.FNe
	default:
		return false
	}
	unequal := op == ir.Ne || op == ir.FNe
	strict := unequal || op == ir.LtS || op == ir.LtU || op == ir.FLt
	either := func(match func(x, y *ir.Value) bool) bool { return match(x, y) || match(y, x) }
	switch {
	case unequal && either(l.retries), strict && either(l.installs):
		return true
	case ir.LtS <= op && op <= ir.LeU && l.drawsTickets(x, y):
		return true
	}
	return ir.Ne <= op && op <= ir.LeU && either(l.counts)
}

func bitsOf(v *ir.Value) *ir.Value {
	for v.Op == ir.Bitcast {
		v = v.Args[0]
	}
	return v
}

// isFixed reports whether v is the same on every trip, though it may not have been hoisted.
func (l *pollingLoop) isFixed(v *ir.Value, depth int) bool {
	if l.Invariant(v) {
		return true
	}
	return depth > 0 && v.Op.Pure() && !slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return !l.isFixed(a, depth-1) })
}

// retries matches "swap != old", where old is what swap expected. It holds only if another work-item
// has got on meanwhile.
func (l *pollingLoop) retries(swap, old *ir.Value) bool {
	return l.isFreshSwap(swap) && bitsOf(swap.Args[1]) == old
}

// installs matches "old < mine" in a loop that swaps mine in, as one that raises a maximum does.
func (l *pollingLoop) installs(old, mine *ir.Value) bool {
	return l.isFixed(mine, progressDepth) && slices.ContainsFunc(l.syncs, func(swap *ir.Value) bool {
		swapsMine := l.isFreshSwap(swap) && l.isOnEveryTrip(swap.Block) && bitsOf(swap.Args[2]) == mine
		return swapsMine && l.isFresh(old, swap) && !l.writesAgain(swap)
	})
}

// isFreshSwap reports whether v is a compare-and-swap of one place, which expects what was last there.
func (l *pollingLoop) isFreshSwap(v *ir.Value) bool {
	return v.Op == ir.CmpXchg && !l.Invariant(v) && l.isFixed(v.Args[0], progressDepth) && l.isFresh(bitsOf(v.Args[1]), v)
}

// isFresh reports whether v was read from the place that swap updates, on this trip or the last.
func (l *pollingLoop) isFresh(v, swap *ir.Value) bool {
	isRead := func(v *ir.Value) bool {
		return v.Op.IsAccess() && !l.Invariant(v) && v.Type.Bits() == swap.Type.Bits() && ir.Alike(v.Args[0], swap.Args[0], progressDepth)
	}
	return !slices.ContainsFunc(l.nextValues(v), func(next *ir.Value) bool { return !isRead(bitsOf(next)) })
}

// writesAgain reports whether the loop may also update what the atomic v does in another way.
func (l *pollingLoop) writesAgain(v *ir.Value) bool {
	place := touched(v)
	return slices.ContainsFunc(l.syncs, func(u *ir.Value) bool {
		other := touched(u)
		return u != v && u.Op != ir.Fence && u.Op.Writes() && place.Overlaps(&other, l.Header.Func.Params)
	})
}

// moving strips v of extensions and of what is added to it on every trip alike.
func (l *pollingLoop) moving(v *ir.Value) *ir.Value {
	switch {
	case v.IsExt():
		return l.moving(v.Args[0])
	case v.Op == ir.Add && l.isFixed(v.Args[1], progressDepth):
		return l.moving(v.Args[0])
	case v.Op == ir.Add && l.isFixed(v.Args[0], progressDepth):
		return l.moving(v.Args[1])
	}
	return v
}

// nextValues gives what a header's phi is on later trips, and any other value itself.
func (l *pollingLoop) nextValues(v *ir.Value) (next []*ir.Value) {
	if v.Op != ir.Phi || v.Block != l.Header {
		return []*ir.Value{v}
	}
	for i, from := range l.Header.Preds {
		if l.Contains(from) {
			next = append(next, v.Args[i])
		}
	}
	return next
}

// drawsTickets matches "ticket < bound", where each trip raises a counter to get its ticket, as from
// a queue of work.
func (l *pollingLoop) drawsTickets(ticket, bound *ir.Value) bool {
	next := l.nextValues(l.moving(ticket))
	draw := l.moving(next[0])
	if len(next) > 1 || draw.Op != ir.Atomic || ir.AtomicOp(draw.Imm) != ir.AtomicAdd || l.Invariant(draw) {
		return false
	}
	step := draw.Args[1]
	return step.Op == ir.Const && step.Int() > 0 && l.isFixed(bound, progressDepth) && !l.writesAgain(draw)
}

// counts matches a test of a plain counter, in a loop that does work of its own and only looks whether
// it may stop early. One that just spins until its time is up, or tries for a lock, still waits.
func (l *pollingLoop) counts(counter, bound *ir.Value) bool {
	const maxSpin = 16 // values, in a loop that does no work
	phi := l.moving(counter)
	if phi.Op != ir.Phi || phi.Block != l.Header || !l.isFixed(bound, progressDepth) {
		return false
	}
	stands := func(next *ir.Value) bool { return next == phi || l.moving(next) != phi }
	locks := func(v *ir.Value) bool {
		return v.Op == ir.CmpXchg || v.Op == ir.Call || v.Op == ir.Atomic && ir.AtomicOp(v.Imm) == ir.AtomicXchg
	}
	size := 0
	for _, b := range l.Blocks {
		size += len(b.Values)
	}
	works := len(l.Header.Phis()) > 1 || size > maxSpin
	return works && !slices.ContainsFunc(l.nextValues(phi), stands) && !slices.ContainsFunc(l.syncs, locks)
}
