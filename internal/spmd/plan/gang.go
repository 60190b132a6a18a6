package plan

import (
	"slices"

	"github.com/clove-cl/clove/internal/spmd/shape"
)

// One vector of work-items is bound by latency, so a gang has as many as the registers hold. Rows
// are worth more than columns where they share loads, as in a matrix product.

// Sizes in values.
const (
	largeBody = 2000 // past which a second copy of a body costs more than it gains
	maxCode   = 2500 // times parts: about what the processor's cache of decoded instructions holds
)

// maxCols is the vectors along a row of the widest gang.
const maxCols = 8

// ChooseGangs settles the gang of each region that has none yet.
func (k *Kernel) ChooseGangs() {
	for r := range k.undecided {
		r.chosen = k.packedGang(r)
		if r.chosen == nil {
			r.chosen = k.plainGang(r)
		}
	}
}

func (k *Kernel) plainGang(r *Region) *shape.Analysis {
	trial, g := k.tried(r), shape.Vector(k.Walk.Lanes)
	switch {
	case r.Resumes:
		g = k.resumingGang(r)
	case trial.Gang == g: // nothing larger is possible
		k.nameCandidates(r, g, 1)
		return trial.Analysis
	case r.asked.Cols > 0:
		g = k.allowed(r.asked)
	default:
		g = k.best(trial.demand(), 1)
		k.nameCandidates(r, g, 1)
	}
	a := k.analyze(r, g)
	if g.Lanes == 1 && slices.ContainsFunc(r.Blocks, a.Splits) {
		return k.analyze(r, shape.Scalar) // there are no masks for whole work-items
	}
	return a
}

// allowed is as much of a gang that overrides the tuner's as the kernel can have.
func (k *Kernel) allowed(g shape.Gang) shape.Gang {
	if k.MaxCols > 0 {
		return k.gang(min(g.Cols, k.MaxCols), 1)
	}
	return k.gang(g.Cols, g.Rows)
}

func (k *Kernel) gang(cols, rows int) shape.Gang {
	return shape.Gang{Lanes: k.Walk.Lanes, Cols: cols, Rows: rows}
}

// packedGang looks for one whose columns share registers, and gives nil if there is none that pays.
func (k *Kernel) packedGang(r *Region) *shape.Analysis {
	trial := k.tried(r)
	if countsLanes := k.SubGroups || k.Queue != nil; countsLanes || trial.Gang.Lanes != k.machine.Lanes || !trial.Has(trial.IsNarrowRun) {
		return nil
	}
	asked := r.asked.Cols > 0
	for _, bits := range [...]int{8, 16} {
		ratio := shape.Unpacked / bits
		g := k.gang(ratio, 1)
		if asked {
			g = k.allowed(r.asked)
		}
		if g.Cols%ratio != 0 || !asked && !k.fits(g) {
			continue
		}
		a := k.analyze(r, g)
		registers := a.Pack(bits)
		if registers == 0 || registers > 1 && a.Size()*registers > maxCode {
			continue
		}
		// That was the narrowest gang. Now that its registers are known, a larger one may fit.
		larger := k.best(trial.demand().times(registers), ratio)
		if a.Assumes() && k.Walk.Extent(1) != 1 {
			larger.Cols = ratio // the gangs at each row's ends fail
		}
		if !asked && larger != g {
			if b := k.analyze(r, larger); b.Pack(bits) > 0 {
				a = b
			}
		}
		k.nameCandidates(r, a.Gang, ratio)
		return a
	}
	return nil
}

// best takes ratio columns for one. Of two equals, the one with fewer rows wins.
func (k *Kernel) best(d demand, ratio int) shape.Gang {
	best, most := k.gang(ratio, 1), 0.0
	for _, rows := range [...]int{1, 2, 3, 4, 6, 8} {
		for cols := 1; cols*ratio <= maxCols; cols *= 2 {
			g, whole := k.gang(cols, rows), k.gang(cols*ratio, rows)
			if merit := d.merit(g); merit > most && k.fits(whole) && k.holds(g, d) {
				best, most = whole, merit
			}
		}
	}
	return best
}

// merit is higher for a faster gang, and 0 for one that is larger than is of use. Its unit is that of
// whatever sets the pace.
func (d demand) merit(g shape.Gang) float64 {
	const (
		someParts = 4   // that hide the latency of one operation
		manyParts = 8   // that keep two units busy so
		longBody  = 100 // values
		perRow    = 1.0 / 16
	)
	// Vectors in flight, up to the most that help.
	inFlight := func(enough int) float64 {
		if g.Parts() > enough {
			return 0
		}
		return float64(g.Parts())
	}
	switch {
	case d.partsRows && g.Rows > 1:
		return 0
	case d.serial:
		return inFlight(1)
	case d.columnar && g.Rows%2 == 1:
		return 1
	case d.columnar: // rows that share a transposition, for each vector along them
		return float64(1 + g.Rows/g.Cols)
	case d.crowds && d.sharesLoads() && g.Cols == 1: // rows that each line serves before it is evicted
		return float64(g.Rows)
	case d.crowds:
		return inFlight(1)
	case d.sharesLoads(): // operations for each load: a row and a column each load one operand
		return float64(g.Parts()) / float64(g.Cols+g.Rows)
	case d.diverges && d.loops && g.Parts() <= someParts: // near neighbours tend to go the same way
		return inFlight(someParts) + perRow*float64(g.Rows)
	case !d.diverges && (d.loops || d.size > longBody):
		return inFlight(manyParts)
	}
	return inFlight(someParts)
}

// fits reports whether the axes have room for gangs of g, and the range has enough for every thread.
func (k *Kernel) fits(g shape.Gang) bool {
	const gangsPerThread = 4 // so that threads finish together
	extent := [3]int{k.Walk.Extent(0), k.Walk.Extent(1), k.Walk.Extent(2)}
	mostlyWhole := func(size, extent int) bool { return extent%size == 0 || extent >= shape.Rare*size }
	local := int(k.Spec.Local[k.Walk.Dims[0]])
	switch {
	case g.Cols > 1 && !mostlyWhole(g.Width(), extent[0]), !mostlyWhole(g.Rows, extent[1]):
		return false
	case k.MaxCols > 0 && (g.Cols > k.MaxCols || g.Rows > 1):
		return false
	case k.Traits.NeedsGroups:
		return true
	case k.Traits.SeesGroups && local%g.Lanes == 0 && local%g.Width() != 0:
		return false // a vector lies in one group, and the gang would not
	case extent == [3]int{} && g.Rows > 1:
		return false // it may well have one dimension
	}
	items := float64(extent[0]) * float64(extent[1]) * float64(extent[2])
	return items == 0 || items >= float64(gangsPerThread*max(k.machine.Threads, 1)*g.Size())
}

// holds reports whether the registers and the cache of code have room for a gang.
func (k *Kernel) holds(g shape.Gang, d demand) bool {
	const (
		maskRegs  = 7 // of AVX-512; as many again may wait in general registers
		spareRegs = 2 // for constants and addresses
	)
	parts, regs := g.Parts(), k.machine.VectorRegs
	switch {
	case d.size*parts > maxCode:
		return false
	case d.waits && parts <= 2:
		return true
	case k.machine.MaskRegs && d.masks*parts > 2*maskRegs:
		return false
	}
	fitOnAverage := func(regs int) bool { return d.total*parts <= d.points*regs }
	if boundByLatency := !d.diverges && !d.sharesLoads() && 2*d.overlaps >= parts; boundByLatency && fitOnAverage(regs) {
		return true // half as many would leave the units idle, which is worse than having no register to spare
	}
	own, room := d.own, regs*5/4 // the parts need not all be at their peak at once
	if !k.machine.MaskRegs {
		own += d.masks
	}
	if d.sharesLoads() { // but accumulators are
		room = regs - 1
	}
	return fitOnAverage(regs-spareRegs) && d.shared*g.Cols+own*parts <= room
}
