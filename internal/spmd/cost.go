package spmd

import "github.com/clove-cl/clove/internal/ir"

// A gather costs more than the scalar loads that it stands for, and in a divergent loop half the
// lanes are idle. A kernel that does little else, as a sparse matrix product, is faster one
// work-item at a time. The figures are cycles.
const (
	scalarOp     = 0.3
	scalarChain  = 3.0 // a trip of a loop takes at least the latency of what it carries
	mispredicted = 6.0 // a branch that goes either way, on average
	vectorOp     = 0.6
	gatheredLane = 2.2
	bundledLane  = 0.6
	idleLanes    = 2.0 // how much longer a divergent loop runs than its average work-item needs
	tripsPerLoop = 12.0
)

// prefersScalar compares the time for one work-item each way.
func (a *analysis) prefersScalar() bool {
	const margin = 1.25
	var scalar, vector float64
	lanes := float64(a.gang.Lanes)
	for _, b := range a.Blocks {
		if b.Cold {
			continue
		}
		weight, idle, loop := 1.0, 1.0, a.nest.Of(b)
		for l := loop; l != nil; l = l.Parent {
			if weight *= tripsPerLoop; a.divergent[l.Header.ID] {
				idle = idleLanes
			}
		}
		alone, together := a.costs(b)
		switch latch := loop != nil && b == loop.Blocks[len(loop.Blocks)-1]; {
		case latch && a.splits(b):
			alone = max(alone, scalarChain) + 2*mispredicted/tripsPerLoop
		case latch:
			alone = max(alone, scalarChain)
		case a.splits(b):
			alone += mispredicted
		}
		scalar, vector = scalar+weight*alone, vector+weight*idle*together/lanes
	}
	return scalar*margin < vector
}

// costs gives the cycles that a block takes for one work-item, and for a vector of them.
func (a *analysis) costs(b *ir.Block) (alone, together float64) {
	lanes := float64(a.gang.Lanes)
	roots := map[*ir.Value]bool{}
	for _, v := range b.Values {
		if v.Op == ir.Phi || v.Op == ir.PtrAdd || a.indexes[v.ID] {
			continue
		}
		alone, together = alone+scalarOp, together+vectorOp
		switch {
		case isSlow(v.Op) || v.Op == ir.Call:
			alone += 4
			together += lanes
		case v.Op == ir.Load || v.Op == ir.Store:
			p := a.of(v.Args[0])
			root, _ := splitOffset(v.Args[0])
			if p.kind == varying && !roots[root] && a.tableOf(v) == nil {
				together += gatheredLane * lanes
			} else if p.kind == varying && roots[root] || p.isAffine() && abs(p.dx) > int64(a.gang.Lanes*word) {
				together += bundledLane * lanes
			}
			roots[root] = true
		}
	}
	return alone, together
}
