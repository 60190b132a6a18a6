package loopvec

import (
	"slices"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
)

// Separable is a loop, with any branches and accesses, whose trips could be the work-items of a gang. It
// passes on only sequences, which follow from each other as counters do, and sums that it never looks at.
// Both stay in scalars and in order, so floats keep their bits.
//
// Assumes: no trip touches what another writes (proved by keepsApart).
type Separable struct {
	Counted
	sequences []*ir.Value // their phis
	stepping  []*ir.Value // the values that take them to the next trip, or out of the loop
	sums      []*sum
	sumOf     map[*ir.Value]*sum // by each value that it has on the way round
}

// sum is a phi, and the operations that may each add a term to it, in their order.
type sum struct {
	phi   *ir.Value
	steps []*ir.Value
}

// Separate gives nil unless the innermost loop l is separable.
func Separate(l *ir.Loop) *Separable {
	c, ok := findCounter(l)
	if !ok || len(l.Inner) > 0 {
		return nil
	}
	s := &Separable{Counted: c, sumOf: map[*ir.Value]*sum{}}
	var body []*ir.Value
	for _, b := range l.Blocks {
		body = append(body, b.Values...)
	}
	body = body[len(c.Block.Phis()):]
	follows := s.findSequences(body)
	if !s.findSums(body, follows) || !s.findStepping(body, follows) || !s.keepsApart(body) {
		return nil
	}
	return s
}

// findSequences marks the values that follow from the sequences alone.
func (s *Separable) findSequences(body []*ir.Value) (follows map[*ir.Value]bool) {
	isOther := func(v *ir.Value) bool { return !follows[v] && !s.loop.Invariant(v) }
	s.sequences = slices.Clone(s.Block.Phis())
	for count := -1; count != len(s.sequences); {
		count, follows = len(s.sequences), map[*ir.Value]bool{}
		for _, phi := range s.sequences {
			follows[phi] = true
		}
		for _, v := range body {
			follows[v] = v.Op.Lanewise() && !slices.ContainsFunc(v.Args, isOther)
		}
		s.sequences = slices.DeleteFunc(s.sequences, func(phi *ir.Value) bool { return isOther(phi.Args[s.back]) })
	}
	return follows
}

// findSums reports whether every other phi is a sum.
func (s *Separable) findSums(body []*ir.Value, follows map[*ir.Value]bool) bool {
	for _, phi := range s.Block.Phis() {
		if !follows[phi] {
			s.sumOf[phi] = &sum{phi: phi}
			s.sums = append(s.sums, s.sumOf[phi])
		}
	}
	isSum := func(v *ir.Value) bool { return s.sumOf[v] != nil }
	for _, v := range body {
		at := slices.IndexFunc(v.Args, isSum)
		if at < 0 {
			continue
		}
		own := s.sumOf[v.Args[at]]
		isOther := func(x *ir.Value) bool { return s.sumOf[x] != own }
		switch s.sumOf[v] = own; {
		case v.Op == ir.Phi && !slices.ContainsFunc(v.Args, isOther):
		case v.Op == ir.Select && at == 1 && !isOther(v.Args[2]):
		case addsTo(v, at) && !slices.ContainsFunc(v.Args[at+1:], isSum):
			own.steps = append(own.steps, v)
		default:
			return false
		}
	}
	steers := func(b *ir.Block) bool { return slices.ContainsFunc(b.Args, isSum) }
	breaksOff := func(own *sum) bool { return own.steps == nil || s.sumOf[own.phi.Args[s.back]] != own }
	return !slices.ContainsFunc(s.loop.Blocks, steers) && !slices.ContainsFunc(s.sums, breaksOff)
}

// addsTo reports whether v leaves that operand as it is, if the others are those of nothing.
func addsTo(v *ir.Value, at int) bool {
	switch v.Op {
	case ir.Add, ir.Or, ir.Xor, ir.FAdd:
		return true
	case ir.Sub, ir.FSub:
		return at == 0
	}
	return v.Op == ir.Fma && at == 2
}

// nothing gives the terms with which a step changes no sum. For floats that is -0, since -0 + 0 is 0.
func nothing(f *ir.Func, step *ir.Value) []*ir.Value {
	zero, minusZero := f.Const(step.Type, 0), f.Const(step.Type, 1<<(step.Type.Bits()-1))
	switch step.Op {
	case ir.FAdd:
		return []*ir.Value{minusZero}
	case ir.Fma:
		return []*ir.Value{minusZero, zero}
	}
	return []*ir.Value{zero}
}

// findStepping reports whether only sequences and whole sums leave the loop.
func (s *Separable) findStepping(body []*ir.Value, follows map[*ir.Value]bool) bool {
	needed := map[*ir.Value]bool{s.latch.Args[0]: true}
	for _, phi := range s.sequences {
		needed[phi.Args[s.back]] = true
	}
	for _, phi := range s.exit().Phis() {
		v := phi.Args[s.exit().PredIndex(s.latch)]
		isWhole := s.sumOf[v] != nil && s.sumOf[v].phi.Args[s.back] == v
		if needed[v] = follows[v]; !follows[v] && !isWhole && !s.loop.Invariant(v) {
			return false
		}
	}
	for _, v := range slices.Backward(body) {
		if needed[v] {
			s.stepping = append(s.stepping, v)
			for _, x := range v.Args {
				needed[x] = true
			}
		}
	}
	slices.Reverse(s.stepping)
	return true
}

// keepsApart reports whether each store is to a record of the trip's own, in an object that the loop
// reaches in no other way.
func (s *Separable) keepsApart(body []*ir.Value) bool {
	var accesses []*ir.Value
	for _, v := range body {
		if v.IsPlainAccess() {
			accesses = append(accesses, v)
		} else if !mayShareLanes(v) {
			return false
		}
	}
	for _, store := range accesses {
		if store.Op != ir.Store {
			continue
		}
		written := analysis.Locate(store)
		stride, ok := s.Advance(written.Base)
		stride = max(stride, -stride)
		meets := func(v *ir.Value) bool {
			other := analysis.Locate(v)
			if other.Base != written.Base {
				return written.Overlaps(&other, s.Block.Func.Params)
			}
			return max(written.Offset+written.Size, other.Offset+other.Size)-min(written.Offset, other.Offset) > stride
		}
		if !ok || stride > maxStride || slices.ContainsFunc(accesses, meets) {
			return false
		}
	}
	return true
}

// mayShareLanes reports whether v, which is no plain access, is the same for trips that run together.
func mayShareLanes(v *ir.Value) bool {
	switch v.Op {
	case ir.Phi, ir.Trap, ir.Some, ir.Result:
		return true
	case ir.Call: // the trips have one frame of private memory between them
		callee := v.Aux.(*ir.Func)
		return callee.Pure && !callee.Has(func(x *ir.Value) bool { return x.Op == ir.Store || x.Op == ir.Call && !mayShareLanes(x) })
	}
	return v.Op.Lanewise()
}
