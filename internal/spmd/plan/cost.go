package plan

import (
	"math"
	"slices"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

// A gather costs more than the scalar loads that it stands for, and in a divergent loop half the
// lanes are idle. A kernel that does little else, as a sparse matrix product, is faster one
// work-item at a time. The figures are cycles, on recent x86 cores.
const (
	scalarOp     = 0.3
	vectorOp     = 0.6
	slowOp       = 4.0 // a division or a call, and as much again for every four lanes
	loadLatency  = 8.0
	floatLatency = 4.0
	mispredicted = 6.0 // a branch that goes either way, on average
	leavingLoop  = 1.0 // the misprediction at the end of a loop of uncertain length, shared among its trips

	driftingLane = 4.5 // tested, and then gathered or scattered
	fieldLane    = 0.3 // each field of a record after the first two
)

// idleLanes is how many times longer a divergent loop runs than its average work-item needs.
const idleLanes = 2.0

// cyclesOf prices a load or a store, for each lane.
func (c *Copy) cyclesOf(v *ir.Value, a *Access) float64 {
	const driftDepth = 10 // operations between an address and its phi
	fields := 1
	switch g := a.Group; {
	case a.Kind != Table && c.drifts(v.Args[0], driftDepth):
		return driftingLane
	case a.Kind == Interleaved && g.Stride <= PieceBytes: // a few shuffles for the whole vector
		return 0
	case a.Kind == Interleaved || a.Kind == Transposed:
		fields = len(g.Members)
	case a.Kind == Columnar:
		fields = a.Size
	}
	return (kinds[a.Kind].cycles + fieldLane*float64(max(fields-2, 0))) / float64(fields)
}

// drifts reports whether v follows what each lane moves in its own way in a divergent loop, such as
// the top of a stack. The lanes start in step, and soon are not.
func (c *Copy) drifts(v *ir.Value, depth int) bool {
	if depth == 0 || c.Of(v).Kind != shape.Likely {
		return false
	}
	return v.Op == ir.Phi && c.Divergent[v.Block.ID] || slices.ContainsFunc(v.Args, func(x *ir.Value) bool { return c.drifts(x, depth-1) })
}

// dearAccesses counts those that take time for each lane.
func (c *Copy) dearAccesses() (n int) {
	for v, a := range c.Accesses {
		if a.Cycles > 0 && !v.Block.Cold {
			n++
		}
	}
	return n
}

func (c *Copy) prefersScalar() bool {
	const margin = 1.5 // the estimate of scalars is the less certain
	waste := c.kernel.waste()
	if waste < margin && (c.dearAccesses() == 0 || c.walksRows()) {
		return false
	}
	scalar, vector := c.cycles()
	return scalar*margin < vector*waste
}

// waste is how many times longer vectors take than they would if there were the work-items to fill their
// lanes, and to give every thread that scalars would use a vector.
func (k *Kernel) waste() float64 {
	w, threads := &k.Walk, float64(max(k.machine.Threads, 1))
	row, rows := float64(w.Extent(0)), float64(w.Extent(1))*float64(w.Extent(2))
	if row*rows == 0 {
		return 1
	}
	if k.Traits.NeedsGroups { // the axes span one, which has one thread
		threads = 1
	}
	lanes := float64(w.Lanes)
	return lanes * math.Ceil(math.Ceil(row/lanes)*rows/threads) / math.Ceil(row*rows/threads)
}

// cycles estimates the time for one work-item, alone and in a vector.
func (c *Copy) cycles() (scalar, vector float64) {
	for _, b := range c.Blocks {
		if b.Cold {
			continue
		}
		idle, loop := 1.0, c.Nest.Of(b)
		for l := loop; l != nil; l = l.Parent {
			if c.Divergent[l.Header.ID] {
				idle = idleLanes
			}
		}
		alone, together := c.blockCycles(b)
		// Scalar code also waits for its own results, and for branches; a vector's lanes hide both.
		switch isLatch := loop != nil && b == loop.Blocks[len(loop.Blocks)-1]; {
		case isLatch && c.Splits(b):
			alone = max(alone, recurrence(loop)) + leavingLoop
		case isLatch:
			alone = max(alone, recurrence(loop))
		case c.Splits(b):
			alone += mispredicted
		}
		if c.Mixed[b.ID] && len(b.Preds) == 1 && c.Nest.Of(b.Preds[0]) == loop {
			alone /= 2 // a work-item takes one side of a branch, and a gang both
		}
		times := c.Frequency(b)
		scalar, vector = scalar+times*alone, vector+times*idle*together/float64(c.Gang.Lanes)
	}
	return scalar, vector
}

// blockCycles is the time that b's operations take for one work-item, and for a vector of them.
func (c *Copy) blockCycles(b *ir.Block) (alone, together float64) {
	lanes := float64(c.Gang.Lanes)
	for _, v := range b.Values {
		if v.Op == ir.Phi || v.Op == ir.PtrAdd || c.IsIndex[v.ID] { // these fold into their users
			continue
		}
		alone, together = alone+scalarOp, together+vectorOp
		if isSlow(v.Op) || v.Op == ir.Call {
			alone, together = alone+slowOp, together+slowOp*lanes/4
		} else if v.Op == ir.Load || v.Op == ir.Store {
			together += c.Accesses[v].Cycles * lanes
		}
	}
	return alone, together
}

// recurrence is the latency of the longest chain that goes round a loop, which no trip can beat.
func recurrence(loop *ir.Loop) (longest float64) {
	const maxPhis, maxBlocks = 8, 16 // a larger loop is bound by its throughput
	phis := loop.Header.Phis()
	if len(loop.Inner) > 0 || len(loop.Blocks) > maxBlocks {
		return 0
	}
	for _, phi := range phis[:min(len(phis), maxPhis)] {
		ready := map[*ir.Value]float64{phi: 0}
		for _, b := range loop.Blocks {
			for _, v := range b.Values {
				for _, x := range v.Args {
					if at, ok := ready[x]; ok && (v.Op != ir.Phi || b != loop.Header) {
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
