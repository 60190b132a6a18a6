package spmd

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/opt"
)

// One vector of work-items is bound by latency, so a gang has as many as the registers hold. Rows
// are worth more than columns where they share loads, as in a matrix product.

const (
	largeBody      = 2000 // values, past which a second copy of a body costs more than it gains
	valuesPerBlock = 8    // for its mask and its blends
	setStride      = 512  // lanes that are multiples of this apart crowd into a few sets of the cache
	maxCode        = 2500 // values times parts
)

// demand is what a flow's hottest code needs, for one part.
type demand struct {
	shared, own   int  // vector registers for values that the rows share, and for the others
	total, points int  // the sum of own over all the points measured
	masks         int  // mask registers
	sharedLoads   int  // of vectors that the rows share
	sharesLoads   bool // they set the pace
	diverges      bool
	loops         bool
	serial        bool // lanes take turns, or a callee runs one vector at a time
	tests         bool // one part that is not contiguous makes them all gather
	streams       bool // each lane reads through memory of its own, in few cache sets
	transposes    bool // the rows are neighbours in memory, and the lanes are not
	size          int
}

// tune picks the gang for a body, and returns the analysis for it.
func (u *unit) tune(b *body) *analysis {
	analyze := func(g Gang) *analysis {
		return u.analyze(b.flow(), g, u.inputShapes(b, g), options{assume: b.Size() <= largeBody && g.size() > 1})
	}
	alone, g := Gang{1, 1, 1}, Gang{u.walk.lanes, 1, 1}
	if g == alone && u.KeptLanes == 0 {
		return analyze(alone)
	}
	trial := Gang{g.Lanes, 2, 2}
	if u.subGroups || u.maxCols == 1 || b.Size()*2 > maxCode {
		trial = g
	} else if u.maxCols > 0 {
		trial.Rows = 1
	}
	a := analyze(trial)
	if g.Lanes > 1 && !u.subGroups && u.Gang.Cols == 0 && a.prefersScalar() && !a.walksRows() {
		return analyze(alone)
	}
	if g.Lanes > 1 && a.unrollRows() {
		b.tidy()
		a = analyze(trial)
	}
	if g.Lanes > 1 && opt.MergeNarrowAccesses(b.Func, a.gainsByWords) {
		b.tidy()
		a = analyze(trial)
	}
	switch {
	case trial == g:
		return a
	case u.Gang.Cols > 0 && u.maxCols > 0:
		g.Cols = min(u.Gang.Cols, u.maxCols)
	case u.Gang.Cols > 0:
		g.Cols, g.Rows = u.Gang.Cols, u.Gang.Rows
	default:
		g = u.best(a.demand())
	}
	if a = analyze(g); g.Lanes == 1 && slices.ContainsFunc(b.Blocks, a.splits) {
		return analyze(alone) // there are no masks for whole work-items
	}
	return a
}

// gainsByWords reports whether neighbouring bytes at p are better moved as words.
func (a *analysis) gainsByWords(p *ir.Value) bool {
	if int(p.ID) >= len(a.shapes) {
		return false
	}
	s := a.of(p)
	return s.kind == varying || s.isAffine() && s.dx != 0 && (s.dx%word == 0 || abs(s.dx) > pieceBytes)
}

func (u *unit) best(d demand) Gang {
	best, bestScore := Gang{u.walk.lanes, 1, 1}, 0
	for _, rows := range [...]int{1, 2, 3, 4, 6, 8} {
		for cols := 1; cols <= 8; cols *= 2 {
			g := Gang{u.walk.lanes, cols, rows}
			if score := d.score(g); score > bestScore && u.fits(g) && u.holds(g, d) {
				best, bestScore = g, score
			}
		}
	}
	return best
}

// score is higher for a faster gang. Of two equals, the one with fewer rows wins.
func (d demand) score(g Gang) int {
	enough, shape := 4, 0
	switch {
	case d.serial || d.streams && !d.transposes && (g.Cols > 1 || !d.sharesLoads):
		enough = 1
	case d.transposes:
		return 1 + g.Rows*(1-g.Rows%2)/g.Cols
	case d.streams:
		return 32 * g.Rows
	case d.sharesLoads:
		return 1 + 16*g.parts()/(g.Cols+g.Rows)
	case d.tests:
	case d.diverges && d.loops:
		shape = g.Rows // near neighbours tend to go the same way
	case !d.diverges && (d.loops || d.size > 100):
		enough = 8
	}
	if g.parts() > enough {
		return 0
	}
	return 16*g.parts() + shape
}

// fits reports whether the axes have room for gangs of g, and the range has enough for every thread.
func (u *unit) fits(g Gang) bool {
	const gangsPerThread = 4
	extent := [3]int{u.walk.extent(0), u.walk.extent(1), u.walk.extent(2)}
	room := func(size, extent int) bool { return extent == 0 || extent%size == 0 || extent >= rare*size }
	if g.Cols > 1 && !room(g.width(), extent[0]) || !room(g.Rows, extent[1]) || u.maxCols > 0 && (g.Cols > u.maxCols || g.Rows > 1) {
		return false
	}
	if u.Traits.NeedsGroups {
		return true
	}
	if local := int(u.Spec.Local[u.walk.dims[0]]); u.Traits.SeesGroups && local%g.Lanes == 0 && local%g.width() != 0 {
		return false
	}
	if extent[1] == 0 && g.Rows > 1 && extent[2] == 0 && extent[0] == 0 {
		return false // it may well have one dimension
	}
	items := float64(extent[0]) * float64(extent[1]) * float64(extent[2])
	return items == 0 || items >= float64(gangsPerThread*max(u.Threads, 1)*g.size())
}

func (u *unit) holds(g Gang, d demand) bool {
	const maskRegs = 7
	own := d.own
	if !u.MaskRegs {
		own += d.masks
	} else if d.masks*g.parts() > 2*maskRegs {
		return false
	}
	room := u.VectorRegs * 5 / 4 // the parts need not all be at their peak at once
	if d.sharesLoads {
		room = u.VectorRegs - 1
	}
	return d.size*g.parts() <= maxCode && d.total*g.parts() <= d.points*(u.VectorRegs-2) && d.shared*g.Cols+own*g.parts() <= room
}

// demand measures the innermost loops, or all of the flow if it has none.
func (a *analysis) demand() demand {
	d := demand{size: a.Size() + valuesPerBlock*len(a.Blocks), diverges: slices.ContainsFunc(a.Blocks, func(b *ir.Block) bool {
		return a.splits(b) && !b.Cold && !b.Succs[0].Cold && !b.Succs[1].Cold
	})}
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
