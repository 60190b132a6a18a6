package plan

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// Block is the plan for a block.
type Block struct {
	Full     bool // all the gang's lanes are on
	Collects bool // it has a mask of its own, which its edges build up; otherwise it has its anchor's
	Skipped  bool // the gang branches around it if that mask is empty
	Frozen   []Frozen
	// Rivals are the other exits of a divergent loop, if the block's mask is all that entered the loop less
	// theirs, and so need not be built up on every trip.
	Rivals []int32
}

// Frozen is a value that both goes round a loop and leaves it, at its latch. It needs just one register,
// if the lanes that have left stop changing it.
type Frozen struct {
	Carried, Result *ir.Value // its phis in the header and in the exit
}

func (c *Copy) planBlocks(masked bool) {
	c.Block = make([]Block, len(c.Blocks))
	c.Block[0].Full = !masked
	for _, b := range c.Blocks[1:] {
		p, divergent := &c.Block[b.ID], c.Divergent[b.ID]
		p.Collects = divergent || c.Mixed[b.ID] && !c.Rejoins(b)
		p.Full = !p.Collects && c.Block[c.Nodes[b.ID].Anchor.ID].Full
		p.Skipped = p.Collects && !divergent && !c.isHarmless(b)
		if c.Splits(b) && !p.Full {
			p.Frozen = c.frozenAt(b)
		}
	}
	for _, loop := range c.Nest.Loops {
		c.planExits(loop)
	}
}

// planExits gives rivals to the last exit at which a divergent loop splits the gang.
func (c *Copy) planExits(loop *ir.Loop) {
	header, rest := c.Nodes[loop.Header.ID], -1
	for i, id := range header.Exits {
		exit := c.Blocks[id]
		hasOtherWays := slices.ContainsFunc(exit.Preds, func(p *ir.Block) bool { return !c.Nest.Contains(loop, p) })
		if hasOtherWays || c.Nodes[id].Anchor != header.Anchor || !c.Block[id].Collects {
			return
		}
		if slices.ContainsFunc(exit.Preds, c.Splits) {
			rest = i
		}
	}
	if rest >= 0 && len(header.Exits) > 1 {
		c.Block[header.Exits[rest]].Rivals = slices.Delete(slices.Clone(header.Exits), rest, rest+1)
	}
}

// isHarmless reports whether b may run with no lane on, and costs less so than to branch around.
func (c *Copy) isHarmless(b *ir.Block) bool {
	const worthSkipping = 10 // values, which take about as long as the test and its mispredictions
	switch {
	case b.Cold || len(b.Values) > worthSkipping:
		return false
	case b.Exit == ir.Branch && !c.onlySorts(b):
		return false
	case b.Exit == ir.Return && len(b.Args) > 0:
		return false
	case b.Exit == ir.Jump && (!c.Mixed[b.Succs[0].ID] || len(c.Nodes[b.ID].Anchored) > 0):
		return false // what follows takes it that some lane is on
	}
	return !slices.ContainsFunc(b.Values, func(v *ir.Value) bool {
		if v.Op == ir.Load { // only a contiguous one has a mask that switches it off
			from := c.Of(v.Args[0])
			return !from.IsAffine() || from.DX != int64(v.Type.Size())
		}
		return v.Op != ir.Phi && (!v.Op.Pure() || isSlow(v.Op))
	})
}

// onlySorts reports whether b's branch shares its lanes out among later blocks that each have a mask of
// their own, as in a switch.
func (c *Copy) onlySorts(b *ir.Block) bool {
	lacksMask := func(later *ir.Block) bool {
		return later.ID <= b.ID || !c.Mixed[later.ID] || c.Rejoins(later) && c.Nodes[later.ID].Anchor == b
	}
	return c.Splits(b) && !slices.ContainsFunc(b.Succs, lacksMask) && !slices.ContainsFunc(c.Nodes[b.ID].Anchored, lacksMask)
}

func isSlow(op ir.Op) bool { return op.IsDivision() || op == ir.FDiv || op == ir.Sqrt }

// frozenAt serves a loop whose only way out is at its latch.
func (c *Copy) frozenAt(latch *ir.Block) (frozen []Frozen) {
	const fewPhis = 4 // without mask registers a blend is slow, and stays out of the loop's chain if it can
	header, exit := latch.Succs[0], latch.Succs[1]
	if header.ID > latch.ID {
		header, exit = exit, header
	}
	isOnlyExit := header.ID <= latch.ID && len(c.Nodes[header.ID].Exits) == 1 && len(exit.Preds) == 1
	if !isOnlyExit || !c.kernel.machine.MaskRegs && len(exit.Phis()) <= fewPhis {
		return nil
	}
	carriers, back := map[*ir.Value]*ir.Value{}, header.PredIndex(latch)
	for _, phi := range header.Phis() {
		carriers[phi.Args[back]] = phi
	}
	for _, result := range exit.Phis() {
		phi := carriers[result.Args[0]]
		if phi == nil {
			continue
		}
		if s, t := c.Of(phi), c.Of(result); !s.IsAffine() && s.Rows == t.Rows && s.Elem == t.Elem {
			frozen = append(frozen, Frozen{phi, result})
		}
	}
	return frozen
}
