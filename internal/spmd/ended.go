package spmd

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// A work-item that has ended no longer counts at a barrier, as on GPUs. In a region where some may end
// while others go on, each notes in scratch memory which it does. A group that has lost none runs the
// later regions as usual, and any other runs their masked code.
//
// Assumes: work-items part only at the branches that partings finds (proved, unless the kernel has a
// data race; also tested in the code).

// partings finds the branches at which the group may split, and not meet again before a barrier.
func (a *analysis) partings() map[*ir.Block]bool {
	found, seenFrom := map[*ir.Block]bool{}, make([]*ir.Block, len(a.Blocks))
	for _, branch := range a.Blocks {
		if !a.splits(branch) {
			continue
		}
		for work := slices.Clone(branch.Succs); len(work) > 0 && !found[branch]; work = work[1:] {
			b := work[0]
			if b.ID == a.nodes[branch.ID].meet || seenFrom[b.ID] == branch {
				continue
			}
			if seenFrom[b.ID], work = branch, append(work, b.Succs...); slices.ContainsFunc(b.Values, isBarrier) {
				found[branch] = true
			}
		}
	}
	return found
}

// unshareDrifting covers the loops in which some work-items may skip a barrier and stay. Those can then
// wait at one barrier in different trips, and so agree on nothing that the loop changes or reads.
func (c *cutter) unshareDrifting(unshared map[*ir.Value]bool) (grew bool) {
	nest, drifting := c.group.nest, map[*ir.Loop]bool{}
	for branch := range c.parting {
		if l := outermost(nest.Of(branch)); l != nil && nest.Contains(l, branch.Succs[0]) && nest.Contains(l, branch.Succs[1]) {
			drifting[l] = true
		}
	}
	for l := range drifting {
		for _, b := range l.Blocks {
			for _, v := range b.Values {
				if changes := v.Op == ir.Phi || v.Op.Reads() && v.Space != ir.Constant; changes && !unshared[v] {
					unshared[v], grew = true, true
				}
			}
		}
	}
	return grew
}

func outermost(l *ir.Loop) *ir.Loop {
	for l != nil && l.Parent != nil {
		l = l.Parent
	}
	return l
}

// firstParted is the first block that a work-item may come to while others wait at a barrier.
func (c *cutter) firstParted() int32 {
	first := int32(len(c.group.Blocks))
	for branch := range c.parting {
		first = min(first, branch.ID+1)
		if l := outermost(c.group.nest.Of(branch)); l != nil {
			first = min(first, l.Header.ID)
		}
	}
	return first
}

func (k *copier) thins() bool {
	var parts, returns, goesOn bool
	for _, b := range k.kernel.Blocks {
		if k.blocks[b.ID] != nil {
			parts, returns = parts || k.parting[b], returns || b.Exit == ir.Return
			goesOn = goesOn || b.Exit == ir.Jump && k.starts[b.Succs[0]] != nil
		}
	}
	return parts && returns && goesOn
}

func markThinned(regions []*region) {
	work := slices.DeleteFunc(slices.Clone(regions), func(r *region) bool { return !r.thins })
	for ; len(work) > 0; work = work[1:] {
		for _, x := range work[0].exits {
			if x.to != nil && !x.to.thinned {
				x.to.thinned, work = true, append(work, x.to)
			}
		}
	}
}

func (k *copier) noteAlive(alive bool) {
	u, note := k.placer.unit, k.Int(ir.I32, 0)
	if u.alive < 0 {
		u.alive = u.reserve(word*u.slots(), 0)
	}
	if alive {
		note = k.Int(ir.I32, 1)
	}
	k.Store(ir.Private, k.inScratch(k.BinaryInt(ir.Mul, k.slot(), word), u.alive), note)
}

func (e *entry) noneEnded() *ir.Value { return e.BinaryInt(ir.Eq, e.Get(e.ended), 0) }

// runSurvivors runs those work-items of a vector that have not ended, among the lanes of a mask if
// there is one. Until one has ended, the notes may never have been written.
func (e *entry) runSurvivors(w *widener, among *ir.Value) {
	u := e.unit
	slot := u.slotAt(e.Builder, func(axis int) *ir.Value { return e.Get(e.position[u.walk.dims[axis]]) })
	notes := e.Load(w.vec(ir.I32), ir.Private, e.Emit(ir.PtrAdd, ir.Ptr, e.Offset(e.memory, int64(u.alive)), e.BinaryInt(ir.Mul, slot, word)))
	on := e.BinaryInt(ir.Ne, e.Select(e.noneEnded(), e.Int(notes.Type, 1), notes), 0)
	if among != nil {
		on = e.Binary(ir.And, on, among)
	}
	if w.gang.Lanes > 1 {
		w.mask, on = w.single(vectors(false), on), e.Emit(ir.Any, ir.I1, on)
	}
	w.when(on, func() { w.run(nil) })
}
