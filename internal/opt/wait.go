package opt

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// A work-item waits for another in a loop that polls: it reads what others write, and what it reads
// decides whether it goes round again. Every such loop is taken to wait, but for two forms that are
// proven to end when a work-item runs alone: drawing tickets, and retrying a compare-and-swap.
//
// Assumes: only atomic and volatile reads, and plain ones beside a fence, see what another work-item
// has just written (the specification: anything else is a data race).

// Waits finds the functions in which a work-item may wait for another. The zero value is ready.
type Waits struct {
	known map[*ir.Func]polling
}

type polling struct {
	polls bool // it, or what it calls, reads what others write
	waits bool
}

// In reports whether f, or what it calls, may wait. It reorders a function when it first meets it.
func (w *Waits) In(f *ir.Func) bool { return w.of(f).waits }

func (w *Waits) of(f *ir.Func) polling {
	p, ok := w.known[f]
	if ok {
		return p
	}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			p.polls = w.isSynchronizing(v) || p.polls
			p.waits = p.waits || v.Op == ir.Call && w.In(v.Aux.(*ir.Func))
		}
	}
	if p.polls && !p.waits {
		dom := f.Dominators()
		nest := f.Loops(dom)
		p.waits = slices.ContainsFunc(nest.Loops, func(l *ir.Loop) bool {
			return (&pollingLoop{Waits: w, cycle: &cycle{Loop: l, nest: nest}, dom: dom}).waits()
		})
	}
	if w.known == nil {
		w.known = map[*ir.Func]polling{}
	}
	w.known[f] = p
	return p
}

func isShared(s ir.Space) bool { return s != ir.Private && s != ir.Constant }

// isSynchronizing reports whether v is one of the means by which work-items talk to each other.
func (w *Waits) isSynchronizing(v *ir.Value) bool {
	switch v.Op {
	case ir.Atomic, ir.CmpXchg, ir.Fence:
		return true
	case ir.Call:
		return w.of(v.Aux.(*ir.Func)).polls
	}
	return v.Op.IsAccess() && v.Flags&ir.Volatile != 0 && (isShared(v.Space) || v.Op == ir.MemCopy)
}

// pollingLoop follows what a loop polls to all that it may influence.
type pollingLoop struct {
	*Waits
	*cycle
	dom     *ir.DomTree
	syncs   []*ir.Value // its synchronizing operations
	fenced  bool
	tainted map[*ir.Value]bool
	written []location // by tainted writes
	steered bool       // a branch inside it is tainted
}

func (l *pollingLoop) waits() bool {
	for _, b := range l.Blocks {
		for _, v := range b.Values {
			if l.isSynchronizing(v) {
				l.syncs, l.fenced = append(l.syncs, v), l.fenced || v.Op == ir.Fence || v.Op == ir.Call
			}
		}
	}
	if l.syncs == nil || slices.ContainsFunc(l.Blocks, l.leavesOnSuccess) {
		return false
	}
	for l.tainted = map[*ir.Value]bool{}; l.spread(); {
	}
	return slices.ContainsFunc(l.Blocks, func(b *ir.Block) bool {
		return l.exitEdge(b) >= 0 && (l.tainted[b.Args[0]] || l.steered && !l.isOnEveryTrip(b))
	})
}

func (l *pollingLoop) isOnEveryTrip(b *ir.Block) bool {
	return !slices.ContainsFunc(l.Header.Preds, func(p *ir.Block) bool { return l.contains(p) && !l.dom.Dominates(b, p) })
}

// spread goes through the loop once, and reports whether the taint grew.
func (l *pollingLoop) spread() (grew bool) {
	const maxWritten = 32 // places that are told apart
	for _, b := range l.Blocks {
		for _, v := range b.Values {
			if l.tainted[v] || !l.isPoll(v) && !l.isInfluenced(v) {
				continue
			}
			if l.tainted[v], grew = true, true; changesMemory(v) && (v.Op.IsAccess() || v.Op == ir.Call) {
				l.written = append(l.written, touched(v))
			}
			if len(l.written) > maxWritten {
				l.written = []location{{space: ir.Generic}}
			}
		}
		if b.Exit == ir.Branch && l.tainted[b.Args[0]] && !l.steered {
			l.steered, grew = true, true
		}
	}
	return grew
}

func (l *pollingLoop) isPoll(v *ir.Value) bool {
	if v.Op == ir.Atomic && l.drawsTickets(v) {
		return false
	}
	return v.Op.Reads() && (l.isSynchronizing(v) || l.fenced && v.Op != ir.Barrier && (isShared(v.Space) || v.Op != ir.Load))
}

func (l *pollingLoop) isInfluenced(v *ir.Value) bool {
	isJoin := v.Op == ir.Phi && (v.Block != l.Header || len(v.Args) > 2)
	switch {
	case slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return l.tainted[a] }):
		return true
	case l.steered && (isJoin || changesMemory(v)):
		return true
	case !v.Op.Reads():
		return false
	}
	read := touched(v)
	if v.Op == ir.MemCopy {
		read = location{space: ir.Generic}
	}
	return slices.ContainsFunc(l.written, func(m location) bool { return read.overlaps(&m, l.Header.Func.Params) })
}

// touched is like locate, but for an atomic operation it gives just the word that is updated.
func touched(v *ir.Value) location {
	if v.Op != ir.Atomic && v.Op != ir.CmpXchg {
		return locate(v)
	}
	return locate(&ir.Value{Op: ir.Load, Type: v.Type, Space: v.Space, Args: v.Args[:1]})
}

// drawsTickets reports whether the atomic v steps a counter that the loop never sets back. It then
// reads something new on every trip, whatever others do.
func (l *pollingLoop) drawsTickets(v *ir.Value) bool {
	if step := v.Args[1]; ir.AtomicOp(v.Imm) != ir.AtomicAdd || step.Op != ir.Const || step.Imm == 0 {
		return false
	}
	counter := touched(v)
	return !slices.ContainsFunc(l.syncs, func(u *ir.Value) bool {
		other := touched(u)
		return u != v && u.Op != ir.Fence && u.Op.Writes() && counter.overlaps(&other, l.Header.Func.Params)
	})
}

// leavesOnSuccess reports whether b lets the loop go on only if a compare-and-swap has failed, though
// it expected what was last there. Then another work-item has got on.
func (l *pollingLoop) leavesOnSuccess(b *ir.Block) bool {
	exit := l.exitEdge(b)
	return exit >= 0 && l.isOnEveryTrip(b) && l.meansFailure(b.Args[0], exit == 1, 4)
}

// meansFailure reports whether cond has that truth only if such a compare-and-swap has failed.
func (l *pollingLoop) meansFailure(cond *ir.Value, truth bool, depth int) bool {
	switch op := cond.Op; {
	case depth == 0:
	case op == ir.Xor && cond.Args[1].IsInt(1):
		return l.meansFailure(cond.Args[0], !truth, depth-1)
	case op == choose(truth, ir.And, ir.Or):
		return l.meansFailure(cond.Args[0], truth, depth-1) || l.meansFailure(cond.Args[1], truth, depth-1)
	case op == choose(truth, ir.Ne, ir.Eq), op == choose(truth, ir.FNe, ir.FEq):
		x, y := bitsOf(cond.Args[0]), bitsOf(cond.Args[1])
		return l.expects(x, y) || l.expects(y, x)
	}
	return false
}

func bitsOf(v *ir.Value) *ir.Value {
	for v.Op == ir.Bitcast {
		v = v.Args[0]
	}
	return v
}

// expects reports whether swap is a compare-and-swap whose expected value is old, and the loop reads
// that afresh for each try.
func (l *pollingLoop) expects(swap, old *ir.Value) bool {
	if swap.Op != ir.CmpXchg || l.invariant(swap) || bitsOf(swap.Args[1]) != old || !l.invariant(swap.Args[0]) {
		return false
	}
	isFresh := func(v *ir.Value) bool {
		return v.Op.IsAccess() && !l.invariant(v) && v.Type.Bits() == swap.Type.Bits() && v.Args[0] == swap.Args[0]
	}
	if old.Op != ir.Phi || old.Block != l.Header {
		return isFresh(old)
	}
	for i, from := range l.Header.Preds {
		if l.contains(from) && !isFresh(bitsOf(old.Args[i])) {
			return false
		}
	}
	return true
}
