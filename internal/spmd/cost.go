package spmd

import (
	"slices"

	facts "github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
)

// A gather costs more than the scalar loads that it stands for, and in a divergent loop half the
// lanes are idle. A kernel that does little else, as a sparse matrix product, is faster one
// work-item at a time. The figures are cycles.
const (
	scalarOp     = 0.3
	loadLatency  = 8.0
	floatLatency = 4.0
	mispredicted = 6.0 // a branch that goes either way, on average
	vectorOp     = 0.6
	slowOp       = 4.0
	gatheredLane = 1.8
	driftingLane = 4.5 // tested, and then gathered or scattered
	bundledLane  = 0.3
	idleLanes    = 2.0 // how much longer a divergent loop runs than its average work-item needs
	tripsPerLoop = 12.0
)

func (a *analysis) prefersScalar() bool {
	const margin = 1.5
	if !anyValue(a.Func, a.isApart) {
		return false
	}
	scalar, vector := a.cycles()
	return scalar*margin < vector
}

// isApart reports whether v is an access whose lanes are not next to each other.
func (a *analysis) isApart(v *ir.Value) bool {
	if v.Op != ir.Load && v.Op != ir.Store {
		return false
	}
	p := a.of(v.Args[0])
	return p.kind == varying && !a.hasWindow(v) || abs(p.dx) > pieceBytes || a.drifts(v.Args[0], driftDepth)
}

const driftDepth = 10

// drifts reports whether v follows what each lane moves in its own way in a divergent loop, such as
// the top of a stack. The lanes start in step, and soon are not.
func (a *analysis) drifts(v *ir.Value, depth int) bool {
	if depth == 0 || a.of(v).kind != likely {
		return false
	}
	return v.Op == ir.Phi && a.divergent[v.Block.ID] || slices.ContainsFunc(v.Args, func(x *ir.Value) bool { return a.drifts(x, depth-1) })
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
			alone = max(alone, recurrence(loop)) + 2*mispredicted/tripsPerLoop
		case latch:
			alone = max(alone, recurrence(loop))
		case a.splits(b):
			alone += mispredicted
		}
		if a.mixed[b.ID] && len(b.Preds) == 1 && a.nest.Of(b.Preds[0]) == loop {
			alone /= 2 // a work-item takes one side of a branch, and a gang both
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
		case (v.Op == ir.Load || v.Op == ir.Store) && a.tableSize(v) == 0 && a.drifts(v.Args[0], driftDepth):
			together += driftingLane * lanes
		case a.isApart(v) && a.tableSize(v) == 0:
			root, _ := facts.SplitOffset(v.Args[0])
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

// recurrence is the latency of the longest chain that goes round a loop, which no trip can beat.
func recurrence(loop *ir.Loop) (longest float64) {
	const maxPhis, maxBlocks = 8, 16
	phis := loop.Header.Phis()
	if len(loop.Inner) > 0 || len(loop.Blocks) > maxBlocks {
		return 0
	}
	for _, phi := range phis[:min(len(phis), maxPhis)] {
		ready := map[*ir.Value]float64{phi: 0}
		for _, b := range loop.Blocks {
			for _, v := range b.Values {
				for _, x := range v.Args {
					if at, ok := ready[x]; ok && !slices.Contains(phis, v) {
						ready[v] = max(ready[v], at+latency(v))
					}
				}
			}
		}
		for _, x := range phi.Args {
			longest = max(longest, ready[x])
		}
	}
	return longest
}

func latency(v *ir.Value) float64 {
	switch {
	case v.Op == ir.Load:
		return loadLatency
	case v.Op == ir.Phi || v.Op == ir.PtrAdd || v.Op.IsConversion() && v.Type.IsInt():
		return 0
	case v.Type.IsFloat():
		return floatLatency
	}
	return 1
}
