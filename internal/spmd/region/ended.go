package region

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

// A work-item that has ended no longer counts at a barrier, as on GPUs. In a region where some may end
// while others go on, each notes in scratch memory which it does. A group that has lost none runs the
// later regions as usual, and any other runs their masked code.
//
// Assumes: work-items part only at the branches that findPartings finds (proved, unless the kernel has a
// data race; also tested in the code).

// findPartings finds the branches at which the group may split, and not meet again before a barrier.
func findPartings(a *shape.Analysis) map[*ir.Block]bool {
	found, seenFrom := map[*ir.Block]bool{}, make([]*ir.Block, len(a.Blocks))
	for _, branch := range a.Blocks {
		if !a.Splits(branch) {
			continue
		}
		for work := slices.Clone(branch.Succs); len(work) > 0 && !found[branch]; work = work[1:] {
			b := work[0]
			if b.ID == a.Nodes[branch.ID].Meet || seenFrom[b.ID] == branch {
				continue
			}
			if seenFrom[b.ID], work = branch, append(work, b.Succs...); endsRegion(b) {
				found[branch] = true
			}
		}
	}
	return found
}

// unshareDrifting covers the loops in which some work-items may skip a barrier and stay. Those can then
// wait at one barrier in different trips, and so agree on nothing that the loop changes or reads.
func (c *cutter) unshareDrifting(unshared map[*ir.Value]bool) (grew bool) {
	nest, drifting := c.group.Nest, map[*ir.Loop]bool{}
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
		if l := outermost(c.group.Nest.Of(branch)); l != nil {
			first = min(first, l.Header.ID)
		}
	}
	return first
}

func (k *copier) thins() bool {
	var parts, returns, goesOn bool
	for _, b := range k.reached {
		parts, returns = parts || k.cutter.parting[b], returns || b.Exit == ir.Return
		goesOn = goesOn || b.Exit == ir.Jump && k.cutter.starts[b.Succs[0]] != nil
	}
	return parts && returns && goesOn
}

func markThinned(regions []*Region) {
	work := slices.DeleteFunc(slices.Clone(regions), func(r *Region) bool { return !r.Thins })
	for ; len(work) > 0; work = work[1:] {
		for _, x := range work[0].Exits {
			if x.To != nil && !x.To.Thinned {
				x.To.Thinned, work = true, append(work, x.To)
			}
		}
	}
}

func (k *copier) noteAlive(alive bool) {
	kernel, note := k.kernel, k.Int(ir.I32, 0)
	if kernel.AliveAt < 0 {
		kernel.AliveAt = kernel.Reserve(Word*kernel.slots(), 0)
	}
	if alive {
		note = k.Int(ir.I32, 1)
	}
	k.Store(ir.Private, k.inScratch(k.BinaryInt(ir.Mul, k.slot(), Word), kernel.AliveAt), note)
}
