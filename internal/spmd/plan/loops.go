package plan

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/loopvec"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

const (
	vectorsPerTrip  = 4   // of a vectorised loop, which hides the latency of its totals
	maxUnrolledSize = 400 // values
)

// VectorizeLoops takes the regions that are faster one work-item at a time out of the lanes, and puts
// the trips of their inner loops there instead, where it can. That suits a kernel that does little but
// gather, and one written for a CPU, whose few work-items each have a long row to loop over.
func (k *Kernel) VectorizeLoops() {
	for r := range k.undecided {
		if isFree := k.Walk.Lanes > 1 && !k.SubGroups && r.asked.Cols == 0; !isFree || k.Queue != nil {
			continue
		}
		if r.oneByOne = k.tried(r).hasLongRows() || k.gainsByScalars(r); r.oneByOne {
			k.nameCandidates(r, shape.Scalar, 1)
		}
	}
	for _, r := range k.Regions {
		if r.chosen != nil || !r.oneByOne {
			continue
		}
		r.chosen = k.analyze(r, shape.Scalar)
		for _, loop := range r.chosen.Nest.Loops {
			if l := k.vectorizable(r.chosen, loop); l != nil {
				l.Vectorize(k.machine.Lanes, vectorsPerTrip)
				l.Vectorize(k.machine.Lanes, 1)
				r.vectorized = append(r.vectorized, l.Block.Pos)
			}
		}
		if r.vectorized != nil {
			r.BuildSSA()
			r.rewritten()
			r.chosen = k.analyze(r, shape.Scalar)
		}
	}
}

// gainsByScalars asks again once the bytes of a record count as one gather, unless merging them might cost
// a loop its vectors.
func (k *Kernel) gainsByScalars(r *Region) bool {
	trial := k.tried(r)
	if !trial.prefersScalar() {
		return false
	}
	mayVectorize := slices.ContainsFunc(trial.Nest.Loops, func(l *ir.Loop) bool { return k.vectorizable(trial.Analysis, l) != nil })
	return mayVectorize || !k.mergeNarrow(r) || k.tried(r).prefersScalar()
}

func (k *Kernel) vectorizable(a *shape.Analysis, loop *ir.Loop) *loopvec.Vectorizable {
	c, ok := loopvec.Match(loop)
	// A function's vectors all have the same lanes, and other regions may have those of the walk.
	sameLanes := k.Walk.Lanes == 1 || k.Walk.Lanes == k.machine.Lanes || !k.Traits.NeedsGroups
	if !ok || !sameLanes || len(c.Block.Values) > maxUnrolledSize/vectorsPerTrip {
		return nil
	}
	return c.Vectorizable(a.IsSmall)
}

// hasLongRows reports whether each inner loop can be vectorised, and goes along rows that fill its vectors.
func (c *Copy) hasLongRows() bool {
	long := int64(vectorsPerTrip * c.kernel.machine.Lanes) // elements
	isLongRow := func(v *ir.Value) bool {
		return v.Op.IsAccess() && c.Of(v.Args[0]).IsAffine() && c.Of(v.Args[0]).Stride() >= long*sizeOf(v)
	}
	for _, loop := range c.Nest.Loops {
		if len(loop.Inner) > 0 {
			continue
		}
		l := c.kernel.vectorizable(c.Analysis, loop)
		if l == nil || !slices.ContainsFunc(l.Block.Values, isLongRow) {
			return false
		}
		if distance := float64(c.Ranges.Of(l.Bound).Hi) - float64(c.Ranges.Of(l.Start()).Lo); distance < float64(long*l.Step) {
			return false
		}
	}
	return len(c.Nest.Loops) > 0
}

// UnrollRows serves loops in which each work-item walks along a row of its own, and so would gather on
// every trip. Several trips at once touch neighbouring elements, which make an access group.
func (k *Kernel) UnrollRows() {
	if k.Walk.Lanes == 1 {
		return
	}
	for r := range k.undecided {
		trial, changed := k.tried(r), false
		for _, loop := range trial.Nest.Loops {
			if l, ok := loopvec.Match(loop); ok {
				if trips := trial.tripsToGroup(l); trips > 1 {
					l.Unroll(trips)
					changed = true
				}
			}
		}
		if changed {
			r.BuildSSA()
			r.rewritten()
		}
	}
}

// walksRows reports whether unrolling would take the gathers out of a loop that has no idle lanes.
func (c *Copy) walksRows() bool {
	return slices.ContainsFunc(c.Nest.Loops, func(loop *ir.Loop) bool {
		l, ok := loopvec.Match(loop)
		return ok && !c.Splits(l.Block) && c.tripsToGroup(l) > 1
	})
}

func (c *Copy) tripsToGroup(l loopvec.Counted) int {
	const (
		rowBytes  = 2 * PieceBytes // that one long trip is to cover
		mostTrips = 16
	)
	least := int64(rowBytes) // that an address of a row advances by
	for _, v := range l.Block.Values {
		if !v.IsPlainAccess() {
			continue
		}
		p := c.Of(v.Args[0])
		by, ok := l.Advance(v.Args[0])
		ownRow := p.Kind == shape.Varying || p.IsAffine() && p.Stride() > 2*by
		if ok && ownRow && by >= sizeOf(v) {
			least = min(least, by)
		}
	}
	trips := min(int(rowBytes/least), mostTrips)
	if c.Splits(l.Block) {
		trips /= 2 // every gang has lanes that are left with nearly that many
	}
	for trips > 1 && trips*len(l.Block.Values) > maxUnrolledSize {
		trips /= 2
	}
	return trips
}
