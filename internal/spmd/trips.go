package spmd

import (
	"fmt"
	"slices"

	facts "github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
)

// A kernel written for a CPU has few work-items, each with a long row of its own to loop over. They
// then run one at a time, and the lanes hold the trips of that loop. The trips must touch
// neighbouring elements, and pass nothing on but counters and integer totals.
//
// Assumes: neighbouring trips touch neighbouring elements (proved modulo 2³², which is enough in a
// small object: see offset.go), and no store meets another access (proved by distinct).

const vectorsPerTrip = 4

// spread is a loop whose trips can run side by side.
type spread struct {
	counted
	early  map[*ir.Value]bool      // it follows from the counters alone
	totals map[*ir.Value]*ir.Value // the phi whose running total it is
	folds  map[*ir.Value]ir.Op     // by that phi
}

// spreadsWell reports whether all the inner loops are better spread than run for a gang.
func (a *analysis) spreadsWell() bool {
	long := int64(vectorsPerTrip * a.unit.Lanes)
	return len(a.nest.Loops) > 0 && !slices.ContainsFunc(a.nest.Loops, func(l *ir.Loop) bool {
		if len(l.Inner) > 0 {
			return false
		}
		s := a.spreadable(l)
		if s == nil || float64(a.ranges.Of(s.bound).Hi)-float64(a.ranges.Of(s.counter.Args[1-s.back]).Lo) < float64(long*s.step) {
			return true
		}
		return !slices.ContainsFunc(s.block.Values, func(v *ir.Value) bool {
			return v.Op.IsAccess() && a.of(v.Args[0]).isAffine() && abs(a.of(v.Args[0]).dx) >= long*int64(v.AccessType().Size())
		})
	})
}

// spreadTrips reports whether it changed the flow, which then must be made again.
func (a *analysis) spreadTrips() (changed bool) {
	for _, l := range a.nest.Loops {
		if s := a.spreadable(l); s != nil {
			s.vectorize(a.unit.Lanes, vectorsPerTrip)
			s.vectorize(a.unit.Lanes, 1)
			changed = true
			if a.unit.Explain != nil {
				a.unit.Explain(Note{s.block.Pos, fmt.Sprintf("loop runs %d trips at a time", vectorsPerTrip*a.unit.Lanes)})
			}
		}
	}
	if changed {
		a.BuildSSA()
	}
	return changed
}

func (a *analysis) spreadable(l *ir.Loop) *spread {
	c, ok := countedLoop(l)
	// A function's vectors all have the same lanes.
	sameLanes := a.unit.walk.lanes == 1 || a.unit.walk.lanes == a.unit.Lanes || !a.unit.Traits.NeedsGroups
	if !ok || !sameLanes || len(c.block.Values) > maxUnrolledSize/vectorsPerTrip {
		return nil
	}
	s := &spread{c, map[*ir.Value]bool{}, map[*ir.Value]*ir.Value{}, map[*ir.Value]ir.Op{}}
	var accesses []*ir.Value
	for _, v := range c.block.Values {
		// Every trip runs, so in a small object no 32-bit index wraps from one to the next.
		if !s.admits(v) || v.Op.IsAccess() && !a.isSmall(v.Args[0]) {
			return nil
		} else if v.Op.IsAccess() {
			accesses = append(accesses, v)
		}
	}
	for _, v := range accesses {
		if v.Op == ir.Store && slices.ContainsFunc(accesses, func(u *ir.Value) bool {
			return u.Args[0] != v.Args[0] && !facts.Distinct(u.Args[0], v.Args[0], a.Params)
		}) {
			return nil
		}
	}
	if accesses == nil || c.block.Args[0].Block != c.block || !s.passesOnlyTotals() {
		return nil
	}
	return s
}

// admits classifies v, and reports whether a vector can stand for it.
func (s *spread) admits(v *ir.Value) bool {
	isPointer := func(x *ir.Value) bool { return x.Type == ir.Ptr }
	isTotal := func(x *ir.Value) bool { return s.totals[x] != nil }
	switch {
	case v.Op == ir.Phi:
		if _, s.early[v] = facts.ConstantStride(s.loop, v); !s.early[v] {
			s.totals[v] = v
		}
		return v.Type.IsInt() && v.Type != ir.I1 || s.early[v]
	case v.Op == ir.Load || v.Op == ir.Store:
		by, ok := facts.ConstantStride(s.loop, v.Args[0])
		return ok && by == int64(v.AccessType().Size()) && v.Flags == 0 && v.AccessType() != ir.Ptr && !slices.ContainsFunc(v.Args, isTotal)
	case !v.Op.Lanewise() || slices.Contains(v.Args, s.block.Args[0]):
		return false
	case slices.ContainsFunc(v.Args, isTotal):
		return s.addsToTotal(v)
	}
	s.early[v] = !slices.ContainsFunc(v.Args, func(x *ir.Value) bool { return x.Block == s.block && !s.early[x] })
	if v.Op == ir.PtrAdd || v == s.block.Args[0] {
		return s.early[v]
	}
	return !isPointer(v) && !slices.ContainsFunc(v.Args, isPointer)
}

// addsToTotal reports whether v folds something into a total, or chooses whether to.
func (s *spread) addsToTotal(v *ir.Value) bool {
	if len(v.Args) < 2 {
		return false
	}
	x, y, op := s.totals[v.Args[len(v.Args)-2]], s.totals[v.Args[len(v.Args)-1]], v.Op
	if op == ir.Select {
		s.totals[v] = x
		return x == y
	}
	if op == ir.Sub && y == nil {
		op = ir.Add
	}
	if x == nil {
		x, y = y, x
	}
	if s.totals[v] = x; s.folds[x] == ir.Invalid {
		s.folds[x] = op
	}
	return y == nil && s.folds[x] == op && (op == ir.Add || op >= ir.And && op <= ir.Xor || isClamp(op))
}

// passesOnlyTotals reports whether each total goes round the loop, and leaves it only when it is whole.
func (s *spread) passesOnlyTotals() bool {
	for _, phi := range s.block.Phis() {
		if !s.early[phi] && (s.totals[phi.Args[s.back]] != phi || s.folds[phi] == ir.Invalid) {
			return false
		}
	}
	return !slices.ContainsFunc(s.exit().Phis(), func(phi *ir.Value) bool {
		v := phi.Args[s.exit().PredIndex(s.block)]
		return s.totals[v] != nil && s.totals[v].Args[s.back] != v
	})
}

// vectorize puts a loop in front that takes so many vectors of trips at once.
func (s *spread) vectorize(lanes, vectors int) {
	s.runAhead(lanes*vectors, func(b *ir.Builder, copies map[*ir.Value]*ir.Value) {
		w := &widener{Builder: b, gang: Gang{lanes, 1, 1}, splats: map[*ir.Value]*ir.Value{}}
		wides := map[*ir.Value]*ir.Value{}
		for phi, op := range s.eachTotal {
			if wides[phi] = w.splat(copies[phi]); op == ir.Add || op == ir.Xor {
				wides[phi] = w.Int(w.vec(phi.Type), 0)
			}
		}
		for i := range vectors {
			s.writeVector(w, s.onTrip(b, copies, i*lanes), wides)
			for phi := range s.eachTotal {
				wides[phi] = wides[phi.Args[s.back]]
			}
		}
		last := s.onTrip(b, copies, lanes*vectors-1)
		for _, v := range s.block.Values {
			if s.early[v] {
				copies[v] = last[v]
			} else if s.totals[v] == nil && v.Type != ir.Void {
				copies[v] = w.EmitImm(ir.Extract, v.Type, uint64(lanes-1), wides[v])
			}
		}
		for phi, op := range s.eachTotal {
			copies[phi.Args[s.back]] = w.Binary(op, copies[phi], w.reduce(op, wides[phi]))
		}
	})
}

func (s *spread) eachTotal(yield func(*ir.Value, ir.Op) bool) {
	for _, phi := range s.block.Phis() {
		if !s.early[phi] && !yield(phi, s.folds[phi]) {
			return
		}
	}
}

// onTrip computes the early values so many trips after the phis were what start holds.
func (s *spread) onTrip(b *ir.Builder, start map[*ir.Value]*ir.Value, trips int) map[*ir.Value]*ir.Value {
	values := map[*ir.Value]*ir.Value{}
	for _, v := range s.block.Values {
		switch {
		case !s.early[v]:
		case v.Op == ir.Phi:
			next := v.Args[s.back]
			values[v] = b.Binary(next.Op, start[v], b.Int(next.Args[1].Type, next.Args[1].Int()*int64(trips)))
		default:
			values[v] = b.EmitLike(v, v.Type, renamed(values, v.Args...)...)
		}
	}
	return values
}

// writeVector does one vector of trips, given the early values of the first.
func (s *spread) writeVector(w *widener, first, wides map[*ir.Value]*ir.Value) {
	wide := func(v *ir.Value) *ir.Value {
		if v.Block != s.block {
			return w.splat(v)
		}
		return wides[v]
	}
	for _, v := range s.block.Values {
		switch {
		case v.Type == ir.Ptr || v == s.block.Args[0]:
		case v.Op == ir.Phi && s.early[v]:
			wides[v] = w.Binary(ir.Add, w.splat(first[v]), w.ramp(w.vec(v.Type), 0, v.Args[s.back].Args[1].Int()))
		case v.Op == ir.Phi:
		case v.Op == ir.Load:
			wides[v] = w.access(v, w.vec(v.Type), first[v.Args[0]], nil, nil)
		case v.Op == ir.Store:
			w.access(v, ir.Void, first[v.Args[0]], wide(v.Args[1]), nil)
		default:
			args := make([]*ir.Value, len(v.Args))
			for i, x := range v.Args {
				args[i] = wide(x)
			}
			if wides[v] = w.EmitLike(v, w.vec(v.Type), args...); s.totals[v] != nil {
				wides[v].Flags = 0 // the partial sums are others
			}
		}
	}
}
