package region

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/source"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

// Region is all that a work-item can do from the kernel's start, or from one barrier, until the
// next barrier or its return. Every gang of the group runs a region before any runs the next.
//
// Assumes: all that have not ended come to the same barrier (the specification; also tested in the code).
type Region struct {
	*shape.Body
	Pos     source.Pos  // of its barrier
	Exits   []*Exit     // the return comes last; a kernel without barriers lists none
	Renewed [][2]ir.Var // what to copy before it runs, to and from
	InTurn  bool        // its work-items must run one after another
	Resumes bool        // they come from the kernel's Queue, and not from a barrier

	Thins    bool // some work-items may end in it, and others go on
	Thinned  bool // some may have ended before it
	NeedsAll bool // that is a fault

	start   *ir.Block   // in the kernel
	carried []*ir.Value // the values of the kernel that it needs from before
}

// Exit is a way out of a region.
type Exit struct {
	To    *Region // nil for the return
	Taken ir.Var  // set by the gangs that leave this way
}

// cutter makes the regions of a kernel.
type cutter struct {
	*Kernel
	group   *shape.Analysis // in which uniform means the same for the whole group
	parting map[*ir.Block]bool
	starts  map[*ir.Block]*Region
	carrier
}

func isBarrier(v *ir.Value) bool { return v.Op == ir.Barrier }

func endsRegion(b *ir.Block) bool { return slices.ContainsFunc(b.Values, isBarrier) }

// Cut makes the Regions.
func (k *Kernel) Cut() {
	if !k.Body.Has(isBarrier) {
		k.Regions = []*Region{{Body: k.Body, Pos: k.Body.Pos, InTurn: k.MayWait && !k.SubGroups}}
		return
	}
	c := &cutter{Kernel: k, starts: map[*ir.Block]*Region{}, carrier: newCarrier()}
	c.analyzeGroup()
	if c.separateInductions() {
		k.Body.Changed()
		c.analyzeGroup()
	}
	if !k.MayWait { // a lock may be held where a barrier would go
		together := c.findTogether()
		c.fenceLoops(together)
		c.fenceJoins(together)
	}
	c.splitAtBarriers()
	c.assignSlots(c.findCarried())
	for i, r := range k.Regions {
		c.extract(r, i)
	}
	markThinned(k.Regions)
}

func (c *cutter) analyzeGroup() {
	f := c.Body.Flow()
	params := make([]shape.Shape, len(f.Inputs))
	for i, in := range f.Inputs {
		if params[i] = shape.Uniform; in.Dim > 0 {
			params[i] = shape.Vectors(false)
		}
	}
	o := shape.Options{WholeGroup: true, Unshared: map[*ir.Value]bool{}}
	if c.MayWait {
		o.Unshared = lockedReads(f.Func)
	}
	for grew := true; grew; {
		c.group = c.Context.Analyze(f, shape.Vector(c.lanes), params, o)
		c.parting = findPartings(c.group)
		grew = c.unshareDrifting(o.Unshared)
	}
}

// findTogether marks the blocks to which the whole group comes, if any of it does. One more barrier
// there changes nothing.
func (c *cutter) findTogether() []bool {
	a := c.group
	together := make([]bool, len(a.Blocks))
	for _, b := range a.Blocks[:c.firstParted()] {
		anchor := a.Nodes[b.ID].Anchor
		if anchor == nil {
			together[b.ID] = true
		} else if together[anchor.ID] && !a.Divergent[b.ID] {
			together[b.ID] = !a.Mixed[b.ID] || a.Rejoins(b)
		}
	}
	return together
}

// fenceLoops adds barriers at the top and at the exits of each loop that holds one. A trip's code then
// belongs to one region, apart from what is around the loop.
func (c *cutter) fenceLoops(together []bool) {
	a := c.group
	for _, loop := range a.Nest.Loops {
		if !slices.ContainsFunc(loop.Blocks, endsRegion) {
			continue
		}
		for _, id := range append([]int32{loop.Header.ID}, a.Nodes[loop.Header.ID].Exits...) {
			if together[id] {
				fence(a.Blocks[id])
			}
		}
	}
}

// fenceJoins adds a barrier where many regions flow together, since each gets a copy of all that it
// reaches. Without that, n stages that the group may skip would make n² copies.
func (c *cutter) fenceJoins(together []bool) {
	const maxCopies = 3
	leaving := make([][]int32, len(c.group.Blocks)) // the blocks in which the regions start that leave each
	for _, b := range c.group.Blocks {
		var arriving []int32
		for _, p := range b.Preds {
			for _, start := range leaving[p.ID] {
				if len(arriving) <= maxCopies && !slices.Contains(arriving, start) {
					arriving = append(arriving, start)
				}
			}
		}
		if len(arriving) > maxCopies && together[b.ID] {
			fence(b)
		}
		if leaving[b.ID] = arriving; len(b.Preds) == 0 || endsRegion(b) {
			leaving[b.ID] = []int32{b.ID}
		}
	}
}

// fence puts a barrier at the start of b, unless one comes before b touches memory.
func fence(b *ir.Block) {
	first := slices.IndexFunc(b.Values, func(v *ir.Value) bool { return v.Op.Reads() || v.Op.Writes() })
	if first < 0 || !isBarrier(b.Values[first]) {
		v := b.Func.NewValue(ir.Barrier, ir.Void)
		v.Block, v.Pos = b, b.Pos
		b.Values = slices.Insert(b.Values, len(b.Phis()), v)
	}
}

// splitAtBarriers starts a block after each barrier. Blocks stay after those that dominate them.
func (c *cutter) splitAtBarriers() {
	f := c.Body.Func
	c.Regions = []*Region{{start: f.Entry(), Pos: f.Pos}}
	var order []*ir.Block
	for _, b := range slices.Clone(f.Blocks) {
		// From the last barrier up, so that each value moves once.
		var later []*Region
		for i := len(b.Values) - 1; i >= 0; i-- {
			if v := b.Values[i]; isBarrier(v) {
				r := &Region{Pos: v.Pos, NeedsAll: v.Imm == ir.WholeGroup, start: b.SplitAt(i + 1)}
				c.parting[r.start], c.parting[b] = c.parting[b], false
				b.Values = b.Values[:i]
				b.JumpTo(r.start)
				later = append(later, r)
			}
		}
		order = append(order, b)
		for _, r := range slices.Backward(later) {
			c.Regions, c.starts[r.start], order = append(c.Regions, r), r, append(order, r.start)
		}
	}
	f.SetOrder(order)
}
