package plan

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/spmd/region"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

// In each step of a reduction, only work-items with "id < step" do anything. The others need not
// be run at all: what they would pass on to the next region, the first vector passes on too.
//
// Assumes: only that the others have no effect (proved by guard.count).

// Shorten starts the plan of each region. It finds those that few work-items need run, and settles the
// gang wherever there is nothing to tune.
func (k *Kernel) Shorten() {
	for _, cut := range k.Kernel.Regions {
		r := &Region{Region: cut, Idle: isIdle(cut)}
		if k.Regions = append(k.Regions, r); k.choice.Region == 0 || k.choice.Region == len(k.Regions) {
			r.asked = k.choice.Gang
		}
		if !r.Idle && r.Exits != nil && k.Walk.Room(0) > k.Walk.Lanes {
			a := k.Analyze(r.Body, shape.Vector(k.Walk.Lanes), shape.Options{})
			if count := (guard{a, &k.Walk}).count(); count != nil && !k.mostPass(r, count) {
				r.Count, r.chosen, r.Guard = count, k.analyze(r, a.Gang), k.newCopy(a, false)
			}
		}
		// In a vector, the lane whose turn has come would stay in its loop until the others left it.
		if r.Idle || r.InTurn {
			r.chosen = k.Analyze(r.Body, shape.Scalar, shape.Options{})
		}
		r.trialGang, r.oneByOne = k.trialGang(r), (k.Walk.Lanes == 1 || r.asked.Lanes == 1) && k.sourceLanes == 0
	}
}

// mostPass reports whether so many work-items pass a region's test, to do so much, that a wide gang gains
// more than leaving out the others.
func (k *Kernel) mostPass(r *Region, count *ir.Value) bool {
	const muchWork = 200 // values
	return count.Op == ir.Const && count.Int() > int64(k.Walk.Room(0)/2) && r.work() > muchWork
}

// isIdle reports whether a region between barriers only works out what the group does next.
func isIdle(r *region.Region) bool {
	isPosition := func(v *ir.Value) bool { return r.InputOf(v).Dim != 0 }
	return r.Exits != nil && !r.Has(func(v *ir.Value) bool {
		return v.Op.Convergent() || v.HasEffect() && !r.SetsOutput(v) || slices.ContainsFunc(v.Args, isPosition)
	})
}

type guard struct {
	*shape.Analysis
	walk *region.Walk
}

// count finds a test that only the first work-items of a row pass, and without which none has an
// effect of its own. It returns how many do.
func (g guard) count() (count *ir.Value) {
	along := g.dependsOnLane()
	var guarded *ir.Block // where those that pass go
	for _, b := range g.Blocks {
		if guarded != nil && g.isBelow(b, guarded) {
			continue
		}
		for _, v := range b.Values {
			if v.HasEffect() && (!g.SetsOutput(v) || along[v.Args[1].ID]) {
				return nil
			}
		}
		if b.Exit != ir.Branch || !along[b.Args[0].ID] {
			continue
		}
		if guarded != nil || g.Nest.Of(b) != nil {
			return nil
		}
		if guarded, count = g.match(b); guarded == nil || len(guarded.Preds) > 1 || !g.closesAt(guarded, g.Nodes[b.ID].Meet) {
			return nil
		}
	}
	return count
}

func (g guard) isBelow(b, top *ir.Block) bool {
	for b.ID > top.ID {
		b = g.Nodes[b.ID].Anchor
	}
	return b == top
}

// closesAt reports whether the blocks below top lead only to a block that the others go straight to.
func (g guard) closesAt(top *ir.Block, meet int32) bool {
	leaves := func(b *ir.Block) bool { return slices.ContainsFunc(b.Values, g.SetsOutput) && g.isBelow(b, top) }
	return slices.ContainsFunc(top.Preds[0].Succs, func(s *ir.Block) bool { return s.ID == meet }) && !slices.ContainsFunc(g.Blocks, leaves)
}

// match takes "id < n" and "id == 0", whose count of 0 stands for one.
func (g guard) match(b *ir.Block) (then *ir.Block, count *ir.Value) {
	const maxDepth = 6 // operations that compute the count
	test := b.Args[0]
	isID := func(v *ir.Value) bool {
		if v.Op == ir.Trunc && v.Type == ir.I32 {
			v = v.Args[0]
		}
		return g.walk.IsOn(0, g.InputOf(v))
	}
	switch {
	case (test.Op == ir.LtS || test.Op == ir.LtU) && isID(test.Args[0]):
		then, count = b.Succs[0], test.Args[1]
	case (test.Op == ir.LeS || test.Op == ir.LeU) && isID(test.Args[1]):
		then, count = b.Succs[1], test.Args[0]
	case test.Op == ir.Eq && isID(test.Args[0]) && test.Args[1].IsInt(0):
		then, count = b.Succs[0], test.Args[1]
	case test.Op == ir.Ne && isID(test.Args[0]) && test.Args[1].IsInt(0):
		then, count = b.Succs[1], test.Args[1]
	}
	if then == nil || !g.isFixed(count, maxDepth) {
		return nil, nil
	}
	return then, count
}

// isFixed reports whether v can be computed once for the group.
func (g guard) isFixed(v *ir.Value, depth int) bool {
	if v.Op.IsLeaf() {
		return g.InputOf(v).Dim == 0
	}
	return v.Op.Pure() && depth > 0 && !slices.ContainsFunc(v.Args, func(x *ir.Value) bool { return !g.isFixed(x, depth-1) })
}

// dependsOnLane marks the values that may differ along a row of the group.
func (g guard) dependsOnLane() []bool {
	along := make([]bool, g.NumValues())
	for i, in := range g.Inputs {
		along[g.Params[i].Value.ID] = g.walk.IsOn(0, in)
	}
	for v := range g.Values {
		isOpaque := v.Op == ir.Phi || v.Op.Convergent() || v.HasEffect()
		along[v.ID] = isOpaque || slices.ContainsFunc(v.Args, func(x *ir.Value) bool { return along[x.ID] })
	}
	return along
}
