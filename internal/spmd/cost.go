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
	slowOp       = 4.0
	gatheredLane = 1.8
	bundledLane  = 0.3
	idleLanes    = 2.0 // how much longer a divergent loop runs than its average work-item needs
	tripsPerLoop = 12.0
)

func (a *analysis) prefersScalar() bool {
	const margin = 1.5
	scalar, vector := a.cycles()
	return scalar*margin < vector
}

// isApart reports whether v is an access whose lanes are not next to each other.
func (a *analysis) isApart(v *ir.Value) bool {
	if v.Op != ir.Load && v.Op != ir.Store {
		return false
	}
	p := a.of(v.Args[0])
	return p.kind == varying || abs(p.dx) > pieceBytes
}

// cycles estimates the time for one work-item each way.
func (a *analysis) cycles() (scalar, vector float64) {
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
	return scalar, vector
}

// costs gives the cycles that a block takes for one work-item, and for a vector of them.
func (a *analysis) costs(b *ir.Block) (alone, together float64) {
	lanes := float64(a.gang.Lanes)
	fields := map[*ir.Value]int{}
	for _, v := range b.Values {
		if v.Op == ir.Phi || v.Op == ir.PtrAdd || a.indexes[v.ID] {
			continue
		}
		alone, together = alone+scalarOp, together+vectorOp
		switch {
		case isSlow(v.Op) || v.Op == ir.Call:
			alone, together = alone+slowOp, together+slowOp*lanes/4
		case a.isApart(v) && a.tableOf(v) == nil:
			root, _ := splitOffset(v.Args[0])
			if fields[root]++; fields[root] == 1 {
				together += gatheredLane * lanes
			} else if fields[root] == 2 {
				together -= gatheredLane * lanes / 2 // it is a record
			} else {
				together += bundledLane * lanes
			}
		}
	}
	return alone, together
}
