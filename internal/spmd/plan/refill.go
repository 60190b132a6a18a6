package plan

import (
	"cmp"
	"slices"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

// Lanes are idle in a loop that most work-items have left, and behind a test that few pass. Whether
// that happens depends on the data, so only a candidate suspends those that are left.

// Refill says how work-items go on, once they are few in their gang.
type Refill uint8

// The ways.
const (
	Stay      Refill = iota // where they are
	Regrouped               // in a new gang
	OneByOne                // in scalars, however many they are
)

// RefillLanes adds the region that resumes work-items, or names the candidates that would.
func (k *Kernel) RefillLanes() {
	r := k.Regions[0]
	if !k.CanSuspend() || k.Walk.Lanes != k.machine.Lanes || r.Size() > largeBody {
		return
	}
	trial := k.tried(r)
	guarded, loop := trial.sparseBlocks()
	if k.choice.Refill == Stay && guarded != nil && trial.dearAccesses() > 0 {
		k.name(Choice{Refill: OneByOne})
	}
	at := cmp.Or(loop, guarded)
	if at == nil {
		return
	}
	if k.name(Choice{Refill: Regrouped}); k.choice.Refill == Stay {
		return
	}
	oneByOne := k.choice.Refill == OneByOne
	if oneByOne {
		at = cmp.Or(guarded, loop)
	}
	k.Regions = append(k.Regions, &Region{Region: k.Suspend(at, oneByOne), trialGang: k.gang(2, 1), oneByOne: oneByOne, asked: r.asked})
	r.trial = nil
}

// sparseBlocks finds the first block that some work-items skip, and the header of the first divergent
// loop, of those that have most of the work under them. Either may be nil.
func (c *Copy) sparseBlocks() (guarded, header *ir.Block) {
	const minWork = 48 // values, which repay a journey through the queue
	work := make([]float64, len(c.Blocks))
	for _, b := range slices.Backward(c.Blocks) {
		work[b.ID] += c.Work(b)
		if anchor := c.Nodes[b.ID].Anchor; anchor != nil {
			work[anchor.ID] += work[b.ID]
		}
	}
	for _, b := range c.Blocks {
		switch loop := c.Nest.Of(b); {
		case work[b.ID] < max(minWork, work[0]/2):
		case loop == nil && !c.Block[b.ID].Full:
			guarded = cmp.Or(guarded, b)
		case loop != nil && loop.Parent == nil && c.Divergent[b.ID]:
			return guarded, b
		}
	}
	return guarded, nil
}

// resumingGang has the parts of the best gang in one row, since the queue has no others.
func (k *Kernel) resumingGang(r *Region) shape.Gang {
	g := k.best(k.tried(r).demand(), 1)
	if r.asked.Cols > 0 {
		g = k.allowed(r.asked)
	}
	cols := maxCols
	for cols > g.Parts() {
		cols /= 2
	}
	return k.gang(cols, 1)
}
