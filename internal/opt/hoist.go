package opt

import (
	"slices"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
)

const (
	maxLoopAccesses = 256 // in a loop whose memory is looked at
	// In a loop of more values than this, code that only some trips run stays there: it may be one case among many.
	maxSpeculativeLoop = 600
	// In a loop of vectors, more loads than this would only be copied to the stack.
	maxHoistedLoads = 12
)

// Hoist moves what is the same on every trip out of loops, and keeps in a register a place that a
// loop updates, such as c[i] in "c[i] += a[k]". Inner loops go first, so code moves as far as it can.
//
// Assumes: what analysis.Location does. A load moves only if the first trip is sure to do it, or it lies inside
// a variable (a proof).
func Hoist(f *ir.Func) bool {
	if !hasLoops(f) {
		return false
	}
	dom, nest := CanonicalizeLoops(f)
	hoisted, promoted := false, false
	h := &hoister{dom: dom}
	for _, loop := range nest.Loops {
		if loop.Height > maxHeight {
			continue
		}
		h.survey(newCycle(nest, loop))
		hoisted = h.hoist() || hoisted
		promoted = h.promote() || promoted
	}
	if promoted {
		f.BuildSSA()
	}
	return hoisted || promoted
}

type hoister struct {
	*cycle
	dom      *ir.DomTree
	always   *ir.Block // it and its dominators run on the first trip, or nil if that may stop anywhere
	accesses []access
	writes   []analysis.Location
	room     int // for more loads
}

type access struct {
	*ir.Value
	where analysis.Location
}

func (h *hoister) survey(c *cycle) {
	h.cycle, h.always, h.accesses, h.writes = c, c.latch, h.accesses[:0], h.writes[:0]
	stops, vectors := false, false
	for _, b := range c.Blocks {
		if c.ExitEdge(b) >= 0 {
			h.always = h.dom.Common(h.always, b)
		}
		for _, v := range b.Values {
			stops = stops || v.Op == ir.Trap || v.Op == ir.Call && v.HasEffect()
			vectors = vectors || v.Type.IsVector()
			if v.Op == ir.SetVar || !v.Op.IsAccess() && !analysis.ChangesMemory(v) {
				continue
			}
			if h.accesses = append(h.accesses, access{v, analysis.Locate(v)}); v.Op.Writes() {
				h.writes = append(h.writes, h.accesses[len(h.accesses)-1].where)
			}
		}
	}
	if len(h.writes) > maxLoopAccesses {
		h.writes = append(h.writes[:0], analysis.Location{Space: ir.Generic})
	}
	if h.room = choose(vectors, maxHoistedLoads, maxLoopAccesses); stops {
		h.always = nil
	}
}

func (h *hoister) alwaysRuns(b *ir.Block) bool {
	return h.always != nil && h.dom.Dominates(b, h.always)
}

func (h *hoister) hoist() (changed bool) {
	speculative := sizeOf(h.Blocks) <= maxSpeculativeLoop
	for _, b := range h.Blocks {
		switch {
		case h.nest.Of(b) != h.Loop: // what could leave an inner loop is in its preheader by now
			continue
		case b.Cold && !h.Header.Cold, !speculative && !h.dom.Dominates(b, h.latch):
			continue
		}
		b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool {
			if !h.movable(v) {
				return false
			}
			h.preheader.Append(v)
			h.room -= int(truth(v.Op.Reads()))
			changed = true
			return true
		})
	}
	return changed
}

func (h *hoister) movable(v *ir.Value) bool {
	isLoad := v.Op == ir.Load || v.Op == ir.Gather || v.Op == ir.LoadPieces
	if !v.Op.Pure() && (!isLoad || v.HasEffect()) {
		return false
	}
	if slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return !h.Invariant(a) }) {
		return false
	}
	if v.Op.Pure() {
		return true
	}
	l, params := analysis.Locate(v), v.Block.Func.Params
	return h.room > 0 && (h.alwaysRuns(v.Block) || l.AlwaysValid()) && !slices.ContainsFunc(h.writes, func(m analysis.Location) bool { return l.Overlaps(&m, params) })
}

func (h *hoister) promote() (changed bool) {
	if !slices.ContainsFunc(h.Blocks, func(b *ir.Block) bool { return h.ExitEdge(b) >= 0 }) {
		return false // the store would never happen
	}
	for _, a := range h.accesses {
		if a.Op != ir.Store || len(h.accesses) > maxLoopAccesses || !h.Invariant(a.Args[0]) || !h.alwaysRuns(a.Block) {
			continue
		}
		if group := h.accessesLike(a); group != nil {
			h.keepInRegister(*a.Value, group)
			changed = true
		}
	}
	return changed
}

// accessesLike lists the accesses that touch what store does, if all are plain and touch just that.
func (h *hoister) accessesLike(store access) (group []*ir.Value) {
	for _, a := range h.accesses {
		switch {
		case a.Op == ir.GetVar || a.Op == ir.SetVar || !a.where.Overlaps(&store.where, h.Header.Func.Params):
		case a.Op != ir.Load && a.Op != ir.Store, a.Flags&ir.Volatile != 0, a.Mask() != nil,
			!a.where.SameAs(&store.where), a.AccessType() != store.AccessType():
			return nil
		default:
			group = append(group, a.Value)
		}
	}
	return group
}

func (h *hoister) keepInRegister(store ir.Value, group []*ir.Value) {
	p, t := store.Args[0], store.AccessType()
	b := &ir.Builder{Func: h.Header.Func, Block: h.preheader, At: store.Pos}
	x := b.NewVar(t)
	b.Set(x, loadPart(b, &store, t, p, 0))
	for _, v := range group {
		if v.Op == ir.Load {
			v.Reset(ir.GetVar)
		} else {
			v.Reset(ir.SetVar, v.Args[1])
		}
		v.Imm = uint64(x.Index)
	}
	for _, exit := range exitsOf(h.nest, h.Loop) {
		phis := len(exit.Phis())
		rest := exit.Values[phis:]
		b.Block, exit.Values = exit, exit.Values[:phis:phis]
		storePart(b, &store, b.Get(x), p, 0)
		exit.Values = append(exit.Values, rest...)
	}
}

// Sink moves each pure value down to the block that needs it, so that paths that do not need it skip
// it. It never enters a loop, and on a busy path it does not keep two values alive in place of one.
//
// Assumes nothing.
func Sink(f *ir.Func) (changed bool) {
	if len(f.Blocks) == 1 {
		return false
	}
	dom := f.Dominators()
	s := sinker{dom, f.Loops(dom), make([]*ir.Block, f.NumValues())}
	for _, b := range f.Blocks {
		for _, phi := range b.Phis() {
			for i, a := range phi.Args {
				s.need(a, b.Preds[i])
			}
		}
	}
	arrivals := make([][]*ir.Value, len(f.Blocks))
	for _, b := range slices.Backward(f.Blocks) {
		for _, a := range b.Args {
			s.need(a, b)
		}
		for _, v := range slices.Backward(b.Values[len(b.Phis()):]) {
			if to := s.destination(v); to != b {
				v.Block, arrivals[to.ID], changed = to, append(arrivals[to.ID], v), true
			}
			for _, a := range v.Args {
				s.need(a, v.Block)
			}
		}
	}
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool { return v.Block != b })
		slices.Reverse(arrivals[b.ID])
		b.Values = slices.Insert(b.Values, len(b.Phis()), arrivals[b.ID]...)
	}
	return changed
}

type sinker struct {
	dom    *ir.DomTree
	nest   *ir.LoopNest
	latest []*ir.Block // by value: the nearest block that dominates its uses
}

func (s *sinker) need(v *ir.Value, in *ir.Block) {
	switch have := s.latest[v.ID]; {
	case v.Block == nil:
	case have == nil:
		s.latest[v.ID] = in
	default:
		s.latest[v.ID] = s.dom.Common(have, in)
	}
}

func (s *sinker) destination(v *ir.Value) *ir.Block {
	to := s.latest[v.ID]
	if to == nil || !v.Op.Pure() {
		return v.Block
	}
	for loop := s.nest.Of(to); !s.nest.Contains(loop, v.Block); loop = s.nest.Of(to) {
		to = s.dom.Parent(loop.Header)
	}
	extended := 0
	for _, a := range v.Args {
		if have := s.latest[a.ID]; a.Block != nil && (have == nil || !s.dom.Dominates(to, have)) {
			extended++
		}
	}
	return choose(extended <= 1 || to.Cold && !v.Block.Cold, to, v.Block)
}
