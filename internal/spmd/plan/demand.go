package plan

import (
	"math"
	"slices"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

// demand is what a copy's hottest code needs, for one part of a gang.
type demand struct {
	size          int // values that it becomes
	shared, own   int // vector registers at the peak, for values that the rows share and for the others
	total, points int // the sum of own over all the points measured, and their number
	masks         int // mask registers
	sharedLoads   int // of vectors that the rows share
	overlaps      int // parts that could run in the time of one, whose operations wait for each other

	loops, diverges bool
	waits           bool // on a long chain of operations, so that two parts gain even if they spill
	serial          bool // lanes take turns, or a callee runs one vector at a time
	crowds          bool // each lane reads through memory of its own, in few cache sets
	partsRows       bool // a branch would split no gang of one row
	columnar        bool // the rows are neighbours in memory, and the lanes are not
}

// sharesLoads reports whether the loads that rows share set the pace.
func (d demand) sharesLoads() bool {
	const many = 8 // in code without loops
	return !d.diverges && (d.loops && d.sharedLoads > 0 || d.sharedLoads >= many)
}

// times is the demand if each value takes n registers.
func (d demand) times(n int) demand {
	d.shared, d.own, d.total, d.size, d.overlaps = d.shared*n, d.own*n, d.total*n, d.size*n, d.overlaps/n
	return d
}

// demand measures the innermost loops, or all of the copy if it has none.
func (c *Copy) demand() demand {
	const (
		valuesPerBlock  = 8  // for its mask and its blends
		valuesPerGather = 10 // or for whatever stands in for one
	)
	d := demand{overlaps: math.MaxInt, size: c.Size() + valuesPerBlock*len(c.Blocks) + valuesPerGather*c.dearAccesses()}
	d.diverges = slices.ContainsFunc(c.Blocks, func(b *ir.Block) bool {
		return c.Splits(b) && !b.Cold && !b.Succs[0].Cold && !b.Succs[1].Cold
	})
	d.partsRows = slices.ContainsFunc(c.Blocks, func(b *ir.Block) bool { return c.Splits(b) && c.Of(b.Args[0]).IsFlat() })
	for _, loop := range c.Nest.Loops {
		if len(loop.Inner) == 0 {
			d.loops = true
			c.measure(&d, loop.Blocks)
		}
	}
	if !d.loops {
		c.measure(&d, c.Blocks)
	}
	return d
}

// measure finds the most values that are live at once of those that blocks define. The others can
// wait in memory at little cost.
func (c *Copy) measure(d *demand, blocks []*ir.Block) {
	const overlapped = 80 // operations that the processor can run ahead, into the next trip
	ops, overlaps := c.chain(blocks)
	d.waits, d.overlaps = d.waits || ops > overlapped && overlaps > 0, min(d.overlaps, overlaps)

	var live demand
	isLive := map[*ir.Value]bool{}
	first, last := blocks[0].ID, blocks[len(blocks)-1].ID
	mark := func(v *ir.Value, on bool) {
		if isOwn := v.Block != nil && first <= v.Block.ID && v.Block.ID <= last; isOwn && isLive[v] != on {
			isLive[v] = on
			c.count(&live, v, on)
		}
	}
	// One walk backwards, as if the blocks were a straight line.
	for _, b := range slices.Backward(blocks) {
		for _, s := range b.Succs {
			for _, phi := range s.Phis() {
				mark(phi.Args[s.PredIndex(b)], true)
			}
		}
		for _, v := range b.Args {
			mark(v, true)
		}
		for _, v := range slices.Backward(b.Values) {
			if !b.Cold {
				c.sample(d, &live)
				c.inspect(d, v)
			}
			if mark(v, false); v.Op != ir.Phi {
				for _, x := range v.Args {
					mark(x, true)
				}
			}
		}
	}
}

// count adds v's registers to those that are live, or takes them off.
func (c *Copy) count(live *demand, v *ir.Value, on bool) {
	s := c.Of(v)
	if s.IsUniform() || s.IsAffine() && !v.Type.IsVector() {
		return
	}
	regs := max(v.Type.Bits()*max(c.Gang.Lanes, v.Type.Lanes())/(shape.Unpacked*c.kernel.machine.Lanes), 1)
	if !on {
		regs = -regs
	}
	switch {
	case v.Type.Elem() == ir.I1:
		live.masks += regs
	case v.Type == ir.Ptr || c.IsIndex[v.ID]: // it folds into the access
	case s.ByRow():
		live.own += regs
	default:
		live.shared += regs
	}
}

// sample notes what is live at one point.
func (c *Copy) sample(d, live *demand) {
	if live.own+live.shared > d.own+d.shared {
		d.own, d.shared = live.own, live.shared
	}
	d.masks, d.total, d.points = max(d.masks, live.masks), d.total+live.own, d.points+1
	if c.Gang.Rows == 1 || c.kernel.Walk.Extent(1) == 1 { // there are no rows to share anything
		d.total += live.shared
	}
}

func (c *Copy) inspect(d *demand, v *ir.Value) {
	const setStride = 512 // bytes; lanes that are multiples of this apart crowd into a few sets of the cache
	switch v.Op {
	case ir.Call, ir.CmpXchg:
		d.serial = d.serial || !c.Of(v).IsUniform()
	case ir.Atomic:
		if d.loops && d.diverges && v.Space == ir.Global && !c.Of(v.Args[0]).IsUniform() {
			d.serial = true
		}
	case ir.Load:
		p := c.Of(v.Args[0])
		if !p.IsFlat() && !p.ByRow() {
			d.sharedLoads++
		}
		if d.loops && p.IsAffine() && p.DX != 0 && p.DX%setStride == 0 {
			d.crowds = true
		}
		fallthrough
	case ir.Store:
		d.columnar = d.columnar || c.Accesses[v].Kind == Columnar
	}
}

// chain counts the operations of blocks, and how often they would all fit, with time to spare, into
// their longest chain.
func (c *Copy) chain(blocks []*ir.Block) (ops, overlaps int) {
	const (
		intLatency = 2    // cycles, in vectors
		toSpare    = 1.25 // times what the operations take
	)
	ready := map[*ir.Value]float64{}
	var longest float64
	for _, b := range blocks {
		for _, v := range b.Values {
			if computes := v.Op != ir.Phi && !v.Op.IsAccess(); !computes || b.Cold || c.Of(v).IsAffine() {
				continue
			}
			at := 0.0
			for _, x := range v.Args {
				at = max(at, ready[x])
			}
			ready[v] = at + max(latency(v), intLatency)
			longest = max(longest, ready[v])
		}
	}
	return len(ready), int(longest / (toSpare * vectorOp * float64(max(len(ready), 1))))
}
