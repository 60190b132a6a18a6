package analysis

import "github.com/clove-cl/clove/internal/ir"

// Stride is how much a value grows on each trip of a loop: Scale × Step × Factor.
//
// Assumes: the no-wrap flags, unless MayWrap is set.
type Stride struct {
	Scale int64
	// Step is the invariant that a counter adds, and Factor one that multiplies the counter. Either is
	// left out where it is 1 or a constant, which goes into Scale.
	Step, Factor Extended
	// MayWrap says that the stride holds only modulo 2³², or in the value's own width if that is less.
	MayWrap bool
}

// Extended is an integer that Ext widens to 64 bits. Ext is Invalid if it has them already.
type Extended struct {
	Value *ir.Value
	Ext   ir.Op
}

// IsConstant reports whether the stride is just its Scale.
func (s Stride) IsConstant() bool { return s.Step.Value == nil && s.Factor.Value == nil }

// strideDepth is how many levels of arithmetic may lie between a value and a counter.
const strideDepth = 8

// StrideOf gives the stride of an integer or a pointer, if it has one. That of an invariant is zero.
// The loop must have one way in and one latch.
func StrideOf(loop *ir.Loop, v *ir.Value) (Stride, bool) {
	return strideOf(loop, v, ir.Invalid, strideDepth)
}

// ConstantStride is StrideOf for callers that need a constant, and only modulo 2³². If v is a phi of the
// loop that has one, its next value is an Add or a PtrAdd of v and that constant, in that order.
func ConstantStride(loop *ir.Loop, v *ir.Value) (int64, bool) {
	s, ok := StrideOf(loop, v)
	return s.Scale, ok && s.IsConstant()
}

// strideOf gives the stride of v once it is extended with ext, unless that is Invalid.
func strideOf(loop *ir.Loop, v *ir.Value, ext ir.Op, depth int) (s Stride, ok bool) {
	switch {
	case loop.Invariant(v):
		return s, true
	case v.Op == ir.Phi:
		return counterStride(loop, v, ext)
	case depth == 0:
		return s, false
	}
	operand := func(i int) (Stride, bool) { return strideOf(loop, v.Args[i], ext, depth-1) }
	switch v.Op {
	case ir.SExt, ir.ZExt:
		s, ok = strideOf(loop, v.Args[0], v.Op, depth-1)
		// What wraps in fewer than 32 bits does not step evenly in more.
		ok = ok && (!s.MayWrap || v.Args[0].Type.Bits() >= 32)
		s.MayWrap = s.MayWrap || ext != ir.Invalid
		return s, ok
	case ir.Trunc:
		s, ok = strideOf(loop, v.Args[0], ir.Invalid, depth-1)
		s.MayWrap = true
		return s, ok
	case ir.Add, ir.PtrAdd, ir.Sub:
		left, first := operand(0)
		right, second := operand(1)
		if v.Op == ir.Sub {
			right.Scale = -right.Scale
		}
		s, ok = left.plus(right)
		ok = ok && first && second
	case ir.Mul, ir.Shl:
		if factor, isConstant := Factor(v); isConstant {
			s, ok = operand(0)
			_, _, keepsFlags := Scaled(v)
			s.Scale *= extendStep(v, uint64(factor), ext)
			s.MayWrap = s.MayWrap || !keepsFlags
			break
		}
		moving := int(truth(loop.Invariant(v.Args[0])))
		s, ok = operand(moving)
		ok = ok && v.Op == ir.Mul && s.Factor.Value == nil && loop.Invariant(v.Args[1-moving])
		s.Factor = Extended{v.Args[1-moving], ext}
	}
	s.MayWrap = s.MayWrap || !Distributes(v, ext)
	return s, ok
}

// counterStride matches a header's phi to which each trip adds an invariant.
func counterStride(loop *ir.Loop, phi *ir.Value, ext ir.Op) (Stride, bool) {
	if phi.Block != loop.Header || len(phi.Args) != 2 {
		return Stride{}, false
	}
	next := phi.Args[truth(loop.Contains(phi.Block.Preds[1]))]
	if next.Op != ir.Add && next.Op != ir.PtrAdd || next.Other(phi) == nil {
		return Stride{}, false
	}
	step, mayWrap := next.Other(phi), !Distributes(next, ext)
	if next.Args[1].Op == ir.Const {
		return Stride{Scale: extendStep(next, step.Imm, ext), MayWrap: mayWrap}, true
	}
	return Stride{Scale: 1, Step: Extended{step, ext}, MayWrap: mayWrap}, loop.Invariant(step)
}

// extendStep widens a constant operand of v. Where v may wrap, either way is right, and the signed one
// gives the smaller number.
func extendStep(v *ir.Value, c uint64, ext ir.Op) int64 {
	t := v.Args[1].Type
	if ext == ir.ZExt && Distributes(v, ext) {
		return int64(t.Wrap(c))
	}
	return t.Signed(t.Wrap(c))
}

// plus adds two strides, if they differ only in Scale or one is zero.
func (s Stride) plus(t Stride) (Stride, bool) {
	if s.Scale == 0 {
		s, t = t, s
	}
	s.Scale, s.MayWrap = s.Scale+t.Scale, s.MayWrap || t.MayWrap
	return s, t.Scale == 0 || s.Step == t.Step && s.Factor == t.Factor
}

// Factor matches a multiplication or a left shift of v's first operand by a constant. The product is
// the same in v's own width.
func Factor(v *ir.Value) (factor int64, ok bool) {
	switch {
	case v.Op != ir.Mul && v.Op != ir.Shl || v.Args[1].Op != ir.Const:
		return 0, false
	case v.Op == ir.Mul:
		return v.Args[1].Int(), true
	}
	return 1 << (v.Args[1].Imm % uint64(v.Type.Bits())), true
}

// Scaled is Factor for callers that keep v's no-wrap flags. It refuses a shift that reaches the sign
// bit, whose promise is not that of a product. The factor has v's type.
func Scaled(v *ir.Value) (x *ir.Value, factor uint64, ok bool) {
	n, ok := Factor(v)
	if !ok || v.Op == ir.Shl && v.Args[1].Imm >= uint64(v.Type.Bits()-1) {
		return nil, 0, false
	}
	return v.Args[0], v.Type.Wrap(uint64(n)), true
}

// Distributes reports whether extending v with ext is the same as extending its operands. Invalid
// stands for no extension.
func Distributes(v *ir.Value, ext ir.Op) bool {
	return ext == ir.Invalid || v.Flags&choose(ext == ir.SExt, ir.NoSignedWrap, ir.NoUnsignedWrap) != 0
}

// ExtendConst is a constant's bits once it is extended with ext, if any.
func ExtendConst(t ir.Type, c uint64, ext ir.Op) uint64 {
	return choose(ext == ir.SExt, uint64(t.Signed(c)), c)
}
