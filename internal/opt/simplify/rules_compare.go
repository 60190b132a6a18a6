package simplify

import (
	"github.com/clove-cl/clove/internal/ir"
)

// Identities of integer comparisons and of selection.

func (s *simplifier) compare(v *ir.Value) *ir.Value {
	op, x, y := v.Op, v.Args[0], v.Args[1]
	t := x.Type
	switch {
	// x == x, x <= x => true, and x != x, x < x => false
	case x == y:
		return s.f.Const(v.Type, truth(op == ir.Eq || op == ir.LeS || op == ir.LeU))
		// p != q => p ^ q, and p == q => ~(p ^ q)
	case t.Elem() == ir.I1:
		return s.binaryConst(ir.Xor, s.binary(ir.Xor, x, y), truth(op == ir.Eq))
		// ext(p) == ext(q) => p == q; likewise !=
	case op <= ir.Ne && extendTruths(x, y):
		return s.binary(op, x.Args[0], y.Args[0])
	case t.Elem() == ir.Ptr:
		return s.comparePointers(v, x, y)
		// unsigned x < y => signed x < y, if neither is negative; likewise <=
	case op >= ir.LtU && s.Of(x).Lo >= 0 && s.Of(y).Lo >= 0:
		return s.binary(op-ir.LtU+ir.LtS, x, y)
		// x <= c => x < c+1, and c <= y => c-1 < y
	case op == ir.LeS || op == ir.LeU:
		// Ranges have already decided the comparisons in which these would wrap.
		if y.Op == ir.Const {
			return s.binaryConst(op-1, x, y.Imm+1)
		} else if x.Op == ir.Const {
			return s.binary(op-1, s.f.Const(t, x.Imm-1), y)
		}
		// unsigned 0 < y => y != 0
	case op == ir.LtU && x.IsInt(0):
		return s.binary(ir.Ne, y, x)
		// unsigned x < 1 => x == 0
	case op == ir.LtU && y.IsInt(1):
		return s.binaryConst(ir.Eq, x, 0)
	}
	for _, rule := range [...]func(*simplifier, *ir.Value, *ir.Value, *ir.Value) *ir.Value{
		(*simplifier).compareChoice, (*simplifier).compareSums, (*simplifier).narrowCompare, (*simplifier).recall,
	} {
		if w := rule(s, v, x, y); w != nil {
			return w
		}
	}
	return nil
}

// extendTruths reports whether x and y are the same extension of truth values.
func extendTruths(x, y *ir.Value) bool {
	return x.IsExt() && x.Op == y.Op && x.Args[0].Type.Elem() == ir.I1 && y.Args[0].Type.Elem() == ir.I1
}

// recall answers a comparison whose opposite a branch has decided.
func (s *simplifier) recall(v, x, y *ir.Value) *ir.Value {
	// x < y => ~c, if y <= x is known to be c
	op, x, y := ir.Negate(v.Op, x, y)
	probe := s.draft(op, v.Type, x, y)
	s.spare = append(s.spare, probe)
	if slot := s.find(probe, 0); s.available(slot) {
		if known := s.Of(slot.value); known.IsConst() {
			return s.f.Const(v.Type, known.ULo^1)
		}
	}
	return nil
}

// twoValued matches a value that is one constant where cond is true and another where it is false.
func twoValued(v *ir.Value) (cond *ir.Value, then, otherwise uint64, ok bool) {
	switch {
	case v.IsExt() && v.Args[0].Type.Elem() == ir.I1:
		return v.Args[0], choose(v.Op == ir.SExt, v.Type.AllOnes(), 1), 0, true
	case v.Op == ir.Select && v.Args[1].Op == ir.Const && v.Args[2].Op == ir.Const && v.Args[0].Type.Lanes() == v.Type.Lanes():
		return v.Args[0], v.Args[1].Imm, v.Args[2].Imm, true
	}
	return nil, 0, 0, false
}

func (s *simplifier) compareChoice(v, x, y *ir.Value) *ir.Value {
	// (p ? c : d) < n => p ? c<n : d<n; likewise the other comparisons
	cond, then, otherwise, ok := twoValued(choose(x.Op == ir.Const, y, x))
	if !ok || x.Op != ir.Const && y.Op != ir.Const {
		return nil
	}
	outcome := func(n uint64) *ir.Value {
		return s.f.Const(v.Type, ir.EvalLane(v.Op, v.Type, x.Type, choose(x.Op == ir.Const, x.Imm, n), choose(x.Op == ir.Const, n, y.Imm), 0))
	}
	return s.emit(ir.Select, v.Type, cond, outcome(then), outcome(otherwise))
}

// compareSums cancels what the two sides share.
func (s *simplifier) compareSums(v, x, y *ir.Value) *ir.Value {
	equality := v.Op <= ir.Ne
	// a - b == 0, a ^ b == 0 => a == b; likewise !=
	isDifference := x.Op == ir.Sub || x.Op == ir.Xor
	if equality && y.IsInt(0) && isDifference && s.usedOnce(x) {
		return s.binary(v.Op, x.Args[0], x.Args[1])
	}
	split := func(sum *ir.Value) (*ir.Value, uint64) {
		z, c, ok := sum.WithConst(ir.Add)
		if ok && (equality || sum.Flags&choose(v.Op >= ir.LtU, ir.NoUnsignedWrap, ir.NoSignedWrap) != 0) {
			return z, c
		}
		return sum, 0
	}
	// z + c < z + d => c < d, if neither sum wraps; == and != need no such promise
	left, a := split(x)
	right, b := split(y)
	if left == right {
		return s.f.Const(v.Type, ir.EvalLane(v.Op, v.Type, x.Type, a, b, 0))
	}
	return nil
}

func (s *simplifier) selection(v *ir.Value) *ir.Value {
	t, cond, x, y := v.Type, v.Args[0], v.Args[1], v.Args[2]
	inverse, inverted := complemented(cond)
	switch {
	// true ? x : y => x, and false ? x : y => y
	case cond.Op == ir.Const || cond.Op == ir.Undef:
		return choose(cond.Imm != 0, x, y)
		// p ? x : x, p ? x : undef => x
	case x == y, y.Op == ir.Undef:
		return x
		// p ? undef : y => y
	case x.Op == ir.Undef:
		return y
		// ~p ? x : y => p ? y : x
	case inverted:
		return s.emit(ir.Select, t, inverse, y, x)
		// p ? (p ? a : b) : y => p ? a : y
	case x.Op == ir.Select && x.Args[0] == cond:
		return s.emit(ir.Select, t, cond, x.Args[1], y)
		// p ? x : (p ? a : b) => p ? x : b
	case y.Op == ir.Select && y.Args[0] == cond:
		return s.emit(ir.Select, t, cond, x, y.Args[2])
	case cond.Type.Lanes() != t.Lanes():
		return nil
	case t.Elem() == ir.I1:
		return s.selectTruth(cond, x, y)
		// p ? (q ? a : y) : y => p&q ? a : y
	case x.Op == ir.Select && x.Args[2] == y && x.Args[0].Type == cond.Type && s.usedOnce(x):
		return s.emit(ir.Select, t, s.binary(ir.And, cond, x.Args[0]), x.Args[1], y)
	case t.IsFloat():
		return s.selectFloat(cond, x, y)
	case !t.IsInt():
		return nil
		// p ? 1 : 0 => zext(p), and p ? -1 : 0 => sext(p)
	case y.IsInt(0) && (x.IsInt(1) || x.IsInt(-1)):
		return s.emit(choose(x.Imm == 1, ir.ZExt, ir.SExt), t, cond)
		// p ? 0 : 1 => zext(~p), and p ? 0 : -1 => sext(~p)
	case x.IsInt(0) && (y.IsInt(1) || y.IsInt(-1)):
		return s.emit(choose(y.Imm == 1, ir.ZExt, ir.SExt), t, s.not(cond))
		// x == y ? x : y => y, and x != y ? x : y => x
	case cond.Op == ir.Eq || cond.Op == ir.Ne:
		if cond.Other(x) == y {
			return choose(cond.Op == ir.Eq, y, x)
		}
	case ir.LtS <= cond.Op && cond.Op <= ir.LeU && cond.Args[0].Type == t:
		return s.selectExtreme(cond, x, y)
	}
	return nil
}

func (s *simplifier) selectTruth(cond, x, y *ir.Value) *ir.Value {
	switch {
	// p ? q : false, p ? q : p => p & q
	case y.IsInt(0), y == cond:
		return s.binary(ir.And, cond, x)
		// p ? true : q, p ? p : q => p | q
	case x.IsInt(1), x == cond:
		return s.binary(ir.Or, cond, y)
		// p ? false : q => ~p & q
	case x.IsInt(0):
		return s.binary(ir.And, s.not(cond), y)
		// p ? q : true => ~p | q
	case y.IsInt(1):
		return s.binary(ir.Or, s.not(cond), x)
	}
	return nil
}

// selectExtreme recognises minimum, maximum and absolute value in "a < b ? x : y".
func (s *simplifier) selectExtreme(cond, x, y *ir.Value) *ir.Value {
	a, b, signed := cond.Args[0], cond.Args[1], cond.Op <= ir.LeS
	// Against a constant, a < c is also a <= c-1, and c < b is also c+1 <= b.
	strict := cond.Op == ir.LtS || cond.Op == ir.LtU
	isA := func(v *ir.Value) bool { return v == a || strict && a.Op == ir.Const && v.IsInt(a.Int()+1) }
	isB := func(v *ir.Value) bool { return v == b || strict && b.Op == ir.Const && v.IsInt(b.Int()-1) }
	minusX, _ := negated(x)
	minusY, _ := negated(y)
	zero := s.f.Const(x.Type, 0)
	switch {
	// a < b ? a : b => min(a, b)
	case isA(x) && isB(y):
		return s.binary(choose(signed, ir.MinS, ir.MinU), x, y)
		// a < b ? b : a => max(a, b)
	case isB(x) && isA(y):
		return s.binary(choose(signed, ir.MaxS, ir.MaxU), x, y)
		// a < 0 ? -a : a => abs(a)
	case signed && minusX == y && a == y && isB(zero):
		return s.emit(ir.Abs, y.Type, y)
		// 0 < b ? b : -b => abs(b)
	case signed && minusY == x && b == x && isA(zero):
		return s.emit(ir.Abs, x.Type, x)
	}
	return nil
}
