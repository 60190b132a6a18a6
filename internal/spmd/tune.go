package spmd

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/opt"
)

// One vector of work-items is bound by latency, so a gang has as many as the registers hold. Rows
// are worth more than columns where they share loads, as in a matrix product.

const (
	largeBody       = 2000 // values, past which a second copy of a body costs more than it gains
	valuesPerBlock  = 8    // for its mask and its blends
	valuesPerGather = 10   // or for whatever stands in for one
	setStride       = 512  // lanes that are multiples of this apart crowd into a few sets of the cache
	maxCode         = 2500 // values times parts
)

// tune picks the gang for a body, and returns the analysis for it.
func (u *unit) tune(b *body) *analysis {
	analyze := func(g Gang) *analysis {
		return u.analyze(b.flow(), g, u.inputShapes(b, g), options{assume: b.Size() <= largeBody && g.size() > 1})
	}
	alone, g := Gang{1, 1, 1}, Gang{u.walk.lanes, 1, 1}
	oneByOne := func(a *analysis) *analysis {
		if a.spreadTrips() {
			b.tidy()
		}
		return analyze(alone)
	}
	if g == alone && u.KeptLanes == 0 {
		return oneByOne(analyze(alone))
	}
	trial := Gang{g.Lanes, 2, 2}
	if u.subGroups || u.maxCols == 1 || b.Size()*2 > maxCode {
		trial = g
	} else if u.maxCols > 0 {
		trial.Rows = 1
	}
	a := analyze(trial)
	if a.narrowOffsets() {
		b.tidy()
		a = analyze(trial)
	}
	if g.Lanes > 1 && !u.subGroups && u.Gang.Cols == 0 && (a.spreadsWell() || a.prefersScalar() && !a.walksRows()) {
		u.noteRivals(a, alone, 1)
		return oneByOne(a)
	}
	if g.Lanes > 1 && a.unrollRows() {
		b.tidy()
		a = analyze(trial)
	}
	if g.Lanes > 1 && opt.MergeNarrowAccesses(b.Func, a.gainsByWords) {
		b.tidy()
		a = analyze(trial)
	}
	if packed := u.tunePacked(a, analyze); packed != nil {
		return packed
	}
	switch {
	case trial == g:
		u.noteRivals(a, g, 1)
		return a
	case u.Gang.Cols > 0:
		g = u.asked()
	default:
		g = u.best(a.demand(), 1)
		u.noteRivals(a, g, 1)
	}
	if a = analyze(g); g.Lanes == 1 && slices.ContainsFunc(b.Blocks, a.splits) {
		return analyze(alone) // there are no masks for whole work-items
	}
	return a
}

// asked is the gang that overrides the tuner's.
func (u *unit) asked() Gang {
	if u.maxCols > 0 {
		return Gang{u.walk.lanes, min(u.Gang.Cols, u.maxCols), 1}
	}
	return Gang{u.walk.lanes, u.Gang.Cols, u.Gang.Rows}
}

// tunePacked looks for a gang whose columns share registers, and gives nil if there is none that pays.
func (u *unit) tunePacked(trial *analysis, analyze func(Gang) *analysis) *analysis {
	for least := 8; least < unpacked && trial.mayPack(); least *= 2 {
		ratio := unpacked / least
		g, asked := Gang{u.walk.lanes, ratio, 1}, u.Gang.Cols > 0
		if asked {
			g = u.asked()
		}
		if g.Cols%ratio != 0 || !asked && !u.fits(g) {
			continue
		}
		a := analyze(g)
		spread := a.pack(least)
		if spread == 0 || spread > 1 && a.Size()*spread > maxCode {
			continue
		}
		wider := u.best(trial.demand().times(spread), ratio)
		if a.assumes() && u.walk.extent(1) != 1 {
			wider.Cols = ratio // the gangs at each row's ends fail
		}
		if !asked && wider != g {
			if b := analyze(wider); b.pack(least) > 0 {
				a = b
			}
		}
		u.noteRivals(a, a.gang, ratio)
		return a
	}
	return nil
}

// gainsByWords reports whether neighbouring bytes at p are better moved as words.
func (a *analysis) gainsByWords(p *ir.Value) bool {
	if int(p.ID) >= len(a.shapes) {
		return false
	}
	s := a.of(p)
	if step, ok := a.stepOf(p, word); ok && !s.isAffine() && a.fitsWindow(p, step) {
		return false
	}
	return s.kind == varying || s.isAffine() && s.dx != 0 && (s.dx%word == 0 || abs(s.dx) > pieceBytes)
}

// best takes ratio columns for one.
func (u *unit) best(d demand, ratio int) Gang {
	best, bestScore := Gang{u.walk.lanes, ratio, 1}, 0
	for _, rows := range [...]int{1, 2, 3, 4, 6, 8} {
		for cols := 1; cols*ratio <= 8; cols *= 2 {
			g, whole := Gang{u.walk.lanes, cols, rows}, Gang{u.walk.lanes, cols * ratio, rows}
			if score := d.score(g); score > bestScore && u.fits(whole) && u.holds(g, d) {
				best, bestScore = whole, score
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
	if d.size*g.parts() > maxCode || d.waits && g.parts() <= 2 {
		return d.size*g.parts() <= maxCode
	}
	own := d.own
	if !u.MaskRegs {
		own += d.masks
	} else if d.masks*g.parts() > 2*maskRegs {
		return false
	}
	if !d.diverges && !d.sharesLoads && 2*d.overlaps >= g.parts() && d.total*g.parts() <= d.points*u.VectorRegs {
		return true // half as many would leave the units idle, which is worse than having no register to spare
	}
	room := u.VectorRegs * 5 / 4 // the parts need not all be at their peak at once
	if d.sharesLoads {
		room = u.VectorRegs - 1
	}
	return d.total*g.parts() <= d.points*(u.VectorRegs-2) && d.shared*g.Cols+own*g.parts() <= room
}
