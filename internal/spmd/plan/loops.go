package plan

import (
	"fmt"
	"slices"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/loopvec"
	"github.com/clove-cl/clove/internal/source"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

const (
	vectorsPerTrip  = 4   // of a vectorised loop, which hides the latency of its totals
	maxUnrolledSize = 400 // values
)

// Trips overrides the tuner for the loops that a gang could run.
type Trips uint8

// The choices.
const (
	ScalarTrips Trips = iota + 1
	VectorTrips
)

type vectorizedLoop struct {
	pos   source.Pos
	trips int // at a time
}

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
				r.vectorized = append(r.vectorized, vectorizedLoop{loop.Header.Pos, vectorsPerTrip * k.machine.Lanes})
			} else if k.outline(r, loop) {
				r.vectorized = append(r.vectorized, vectorizedLoop{loop.Exiting[0].Pos, k.machine.Lanes})
			}
		}
		if r.vectorized != nil {
			r.BuildSSA()
			r.rewritten()
			r.chosen = k.analyze(r, shape.Scalar)
		}
	}
}

// InterleavesInVain reports whether private memory is laid out for lanes, though no region has any.
func (k *Kernel) InterleavesInVain() bool {
	hasLanes := func(r *Region) bool { return !r.Idle && r.Gang != shape.Scalar }
	return k.Interleaved && !k.SubGroups && !slices.ContainsFunc(k.Regions, hasLanes)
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
	if !ok || !k.mayFillLanes() || len(c.Block.Values) > maxUnrolledSize/vectorsPerTrip {
		return nil
	}
	return c.Vectorizable(a.IsSmall)
}

// mayFillLanes reports whether a loop may use whole vectors. A function's vectors all have the same lanes,
// and other regions may have those of the walk.
func (k *Kernel) mayFillLanes() bool {
	return k.Walk.Lanes == 1 || k.Walk.Lanes == k.machine.Lanes || !k.Traits.NeedsGroups
}

// outline has a gang run the trips of a loop as if they were work-items, if that looks faster. How the
// data falls may prove it wrong, so the other way is a candidate.
func (k *Kernel) outline(r *Region, loop *ir.Loop) bool {
	const margin = 1.2 // the estimates leave out the trips that fill no vector
	lanes, size := k.machine.Lanes, 0
	for _, b := range loop.Blocks {
		size += len(b.Values)
	}
	if k.choice.Trips == ScalarTrips || !k.mayFillLanes() || size > maxUnrolledSize {
		return false
	}
	l := loopvec.Separate(loop)
	if l == nil || !mayRun(r.chosen, l.Counted, lanes) {
		return false
	}
	body := r.Blank(fmt.Sprintf("%s.loop%d", r.Name, len(r.vectorized)))
	trip := l.Outline(body.Func, lanes)
	version := k.planTrips(r.chosen, body, trip)
	scalar, vector := version.cycles()
	vector += vectorOp * float64(trip.Scalars())
	other := func(trips Trips) { k.name(Choice{Gang: k.choice.Gang, Region: k.choice.Region, Trips: trips}) }
	if k.choice.Trips != VectorTrips && vector*margin > scalar {
		if vector < scalar {
			other(VectorTrips)
		}
		return false
	}
	trip.Call(func(b *ir.Builder) *ir.Value { return k.InScratch(b, r.Body, k.Reserve(trip.BufferBytes(), 0)) })
	k.Adopt(body)
	k.Module.Funcs, k.trips[body.Func] = append(k.Module.Funcs, body.Func), version
	if k.choice.Trips == 0 {
		other(ScalarTrips)
	}
	return true
}

// planTrips tells the function for one trip what its caller knows, and plans it for a vector of trips.
func (k *Kernel) planTrips(caller *shape.Analysis, body *shape.Body, trip *loopvec.Trip) *Version {
	shapes := make([]shape.Shape, len(trip.Args))
	for i, arg := range trip.Args {
		if i == len(body.Inputs) {
			body.Inputs = append(body.Inputs, shape.Input{})
		}
		in := &body.Inputs[i]
		if in.Dim = 0; arg.Type.IsInt() && !arg.Op.IsLeaf() && arg.Type != ir.I1 {
			in.Lo, in.Hi = caller.Ranges.Of(arg).Lo, caller.Ranges.Of(arg).Hi
		}
		shapes[i] = shape.Shape{Kind: shape.Affine, DX: arg.Type.Signed(uint64(trip.Steps[i]))}
	}
	body.Simplify()
	a := k.Context.Analyze(body.Flow(), shape.Vector(k.machine.Lanes), shapes, shape.Options{})
	return &Version{Copy: k.newCopy(a, false), Name: body.Name, Arguments: shapes, ForTrips: true}
}

// mayRun reports whether a loop may have so many trips.
func mayRun(a *shape.Analysis, l loopvec.Counted, trips int) bool {
	return float64(a.Ranges.Of(l.Bound).Hi)-float64(a.Ranges.Of(l.Start()).Lo) >= float64(int64(trips)*l.Step)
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
		if l == nil || !slices.ContainsFunc(l.Block.Values, isLongRow) || !mayRun(c.Analysis, l.Counted, int(long)) {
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
