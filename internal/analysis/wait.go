package analysis

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// A work-item waits for another in a loop that polls: it reads what others write, and what it reads
// decides whether it goes round again. Every such loop is taken to wait, unless progress.go proves
// that it ends when a work-item runs alone.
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
			return (&pollingLoop{Waits: w, Loop: l, dom: dom}).waits()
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
	*ir.Loop
	dom     *ir.DomTree
	syncs   []*ir.Value // its synchronizing operations
	fenced  bool
	tainted map[*ir.Value]bool
	written []Location // by tainted writes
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
	if l.syncs == nil || slices.ContainsFunc(l.Blocks, l.endsAlone) {
		return false
	}
	for l.tainted = map[*ir.Value]bool{}; l.propagate(); {
	}
	return slices.ContainsFunc(l.Blocks, func(b *ir.Block) bool {
		return l.ExitEdge(b) >= 0 && (l.tainted[b.Args[0]] || l.steered && !l.isOnEveryTrip(b))
	})
}

func (l *pollingLoop) isOnEveryTrip(b *ir.Block) bool {
	return !slices.ContainsFunc(l.Header.Preds, func(p *ir.Block) bool { return l.Contains(p) && !l.dom.Dominates(b, p) })
}

// propagate goes through the loop once, and reports whether the taint grew.
func (l *pollingLoop) propagate() (grew bool) {
	const maxWritten = 32 // places that are told apart
	for _, b := range l.Blocks {
		for _, v := range b.Values {
			if l.tainted[v] || !l.isPoll(v) && !l.isInfluenced(v) {
				continue
			}
			if l.tainted[v], grew = true, true; ChangesMemory(v) && (v.Op.IsAccess() || v.Op == ir.Call) {
				l.written = append(l.written, touched(v))
			}
			if len(l.written) > maxWritten {
				l.written = []Location{{Space: ir.Generic}}
			}
		}
		if b.Exit == ir.Branch && l.tainted[b.Args[0]] && !l.steered {
			l.steered, grew = true, true
		}
	}
	return grew
}

func (l *pollingLoop) isPoll(v *ir.Value) bool {
	mayBeShared := v.Op != ir.Barrier && (isShared(v.Space) || v.Op != ir.Load)
	return v.Op.Reads() && (l.isSynchronizing(v) || l.fenced && mayBeShared)
}

func (l *pollingLoop) isInfluenced(v *ir.Value) bool {
	isJoin := v.Op == ir.Phi && (v.Block != l.Header || len(v.Args) > 2)
	switch {
	case slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return l.tainted[a] }):
		return true
	case l.steered && (isJoin || ChangesMemory(v)):
		return true
	case !v.Op.Reads():
		return false
	}
	read := touched(v)
	if v.Op == ir.MemCopy {
		read = Location{Space: ir.Generic}
	}
	return slices.ContainsFunc(l.written, func(m Location) bool { return read.Overlaps(&m, l.Header.Func.Params) })
}

// touched is like locate, but for an atomic operation it gives just the word that is updated.
func touched(v *ir.Value) Location {
	if v.Op != ir.Atomic && v.Op != ir.CmpXchg {
		return Locate(v)
	}
	return Locate(&ir.Value{Op: ir.Load, Type: v.Type, Space: v.Space, Args: v.Args[:1]})
}
