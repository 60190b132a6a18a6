package spmd

import (
	"math"
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// demand is what a flow's hottest code needs, for one part.
type demand struct {
	shared, own   int  // vector registers for values that the rows share, and for the others
	total, points int  // the sum of own over all the points measured
	masks         int  // mask registers
	sharedLoads   int  // of vectors that the rows share
	sharesLoads   bool // they set the pace
	waits         bool // on a long chain of operations, so that two parts gain even if they spill
	overlaps      int  // parts that could run in the time of one, whose operations wait for each other
	diverges      bool
	loops         bool
	serial        bool // lanes take turns, or a callee runs one vector at a time
	tests         bool // one part that is not contiguous makes them all gather
	streams       bool // each lane reads through memory of its own, in few cache sets
	transposes    bool // the rows are neighbours in memory, and the lanes are not
	size          int
}

// times is the demand if each value takes n registers.
func (d demand) times(n int) demand {
	d.shared, d.own, d.total, d.size, d.overlaps = d.shared*n, d.own*n, d.total*n, d.size*n, d.overlaps/n
	return d
}

// demand measures the innermost loops, or all of the flow if it has none.
func (a *analysis) demand() demand {
	d := demand{overlaps: math.MaxInt, size: a.Size() + valuesPerBlock*len(a.Blocks), diverges: slices.ContainsFunc(a.Blocks, func(b *ir.Block) bool {
		return a.splits(b) && !b.Cold && !b.Succs[0].Cold && !b.Succs[1].Cold
	})}
	eachValue(a.Func, func(v *ir.Value) {
		if a.isApart(v) {
			d.size += valuesPerGather
		}
	})
	for _, loop := range a.nest.Loops {
		if len(loop.Inner) == 0 {
			d.loops = true
			a.measure(&d, loop.Blocks)
		}
	}
	if !d.loops {
		a.measure(&d, a.Blocks)
	}
	return d
}

// measure finds the most values that are live at once of those that blocks define. The others can
// wait in memory at little cost.
func (a *analysis) measure(d *demand, blocks []*ir.Block) {
	const overlapped = 80 // operations that the processor can run ahead, into the next trip
	ops, overlaps := a.chain(blocks)
	d.waits, d.overlaps = d.waits || ops > overlapped && overlaps > 0, min(d.overlaps, overlaps)
	var live demand
	isLive := map[*ir.Value]bool{}
	first, last := blocks[0].ID, blocks[len(blocks)-1].ID
	count := func(v *ir.Value, on bool) {
		s := a.of(v)
		if v.Block == nil || v.Block.ID < first || v.Block.ID > last || isLive[v] == on || s.isAffine() && !v.Type.IsVector() || s.isUniform() {
			return
		}
		regs := max(v.Type.Bits()*max(a.gang.Lanes, v.Type.Lanes())/(32*a.unit.Lanes), 1)
		if isLive[v] = on; !on {
			regs = -regs
		}
		switch {
		case v.Type.Elem() == ir.I1:
			live.masks += regs
		case v.Type == ir.Ptr || a.indexes[v.ID]: // it folds into the access
		case s.byRow():
			live.own += regs
		default:
			live.shared += regs
		}
	}
	for _, b := range slices.Backward(blocks) {
		for _, s := range b.Succs {
			for _, phi := range s.Phis() {
				count(phi.Args[s.PredIndex(b)], true)
			}
		}
		for _, v := range b.Args {
			count(v, true)
		}
		for _, v := range slices.Backward(b.Values) {
			if !b.Cold {
				if live.own+live.shared > d.own+d.shared {
					d.own, d.shared = live.own, live.shared
				}
				d.masks, d.total, d.points = max(d.masks, live.masks), d.total+live.own, d.points+1
				if a.gang.Rows == 1 || a.unit.walk.extent(1) == 1 {
					d.total += live.shared
				}
				a.inspect(d, v)
			}
			if count(v, false); v.Op != ir.Phi {
				for _, x := range v.Args {
					count(x, true)
				}
			}
		}
	}
}

func (a *analysis) inspect(d *demand, v *ir.Value) {
	switch v.Op {
	case ir.Call, ir.CmpXchg:
		d.serial = d.serial || !a.of(v).isUniform()
	case ir.Atomic:
		d.serial = d.serial || d.loops && d.diverges && v.Space == ir.Global && !a.of(v.Args[0]).isUniform()
	case ir.Load:
		p := a.of(v.Args[0])
		if !p.isFlat() && !p.byRow() {
			d.sharedLoads++
		}
		d.sharesLoads = !d.diverges && (d.loops && d.sharedLoads > 0 || d.sharedLoads >= 8)
		d.streams = d.streams || d.loops && p.isAffine() && p.dx != 0 && p.dx%setStride == 0
		fallthrough
	case ir.Store:
		d.tests = d.tests || a.isTested(v)
		d.transposes = d.transposes || a.isTransposed(v)
	}
}

// chain counts the operations of blocks, and how often they would all fit, with time to spare, into
// their longest chain.
func (a *analysis) chain(blocks []*ir.Block) (ops, overlaps int) {
	const intLatency = 2
	ready := map[*ir.Value]float64{}
	var longest float64
	for _, b := range blocks {
		for _, v := range b.Values {
			if b.Cold || a.of(v).isAffine() || v.Op == ir.Phi || v.Op.IsAccess() {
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
	return len(ready), int(longest / (1.25 * vectorOp * float64(max(len(ready), 1))))
}
