package amd64

import (
	"slices"

	"github.com/clove-cl/clove/internal/codegen/legal"
	"github.com/clove-cl/clove/internal/codegen/mach"
	"github.com/clove-cl/clove/internal/ir"
)

// forMask turns an instruction for 16 lanes into that for the mask type t.
func forMask(op opcode, t ir.Type) opcode {
	if t.Lanes() <= 8 {
		return op | p66
	}
	return op
}

// onMasks makes an instruction on mask registers. Those with two operands and a result have VEX.L set.
func onMasks(op opcode, a, b mach.Reg) mach.Inst {
	in := mach.Inst{Op: op}
	if in.R[mach.A], in.R[mach.B] = a, b; a != 0 && op&0xf0 == 0x40 {
		in.Size = 32
	}
	return in
}

var predicates = [...]int32{
	ir.Eq: iEq, ir.Ne: iNe, ir.LtS: iLt, ir.LeS: iLe, ir.LtU: iLt, ir.LeU: iLe, ir.FEq: fEq, ir.FNe: fNe, ir.FLt: fLt, ir.FLe: fLe,
}

// comparison makes the comparison v, which gives a mask.
func (s *selector) comparison(v *ir.Value) mach.Inst {
	x, y := v.Args[0], v.Args[1]
	t, op := x.Type, vpcmpd|ifWide(x.Type, lanes)
	switch {
	case t.IsFloat():
		op = float(vcmpps, t) | evex*opcode(bit(s.avx512))
	case !s.avx512 && v.Op == ir.Eq:
		return s.binary([...]opcode{vpcmpeqd, vpcmpeqq}[wide(t)], t, mach.A, x, y)
	case !s.avx512:
		return s.binary([...]opcode{vpcmpgtd, vpcmpgtq}[wide(t)], t, mach.A, y, x)
	case v.Op <= ir.Ne && y.IsInt(0):
		op = [...]opcode{vptestnmd, vptestmd}[v.Op-ir.Eq] | ifWide(t, lanes)
		if x.Op == ir.And && s.Near(x) && (s.Uses(x) == 1 || x.Args[1].Op == ir.Const) {
			return s.binary(op, t, mach.A, x.Args[0], x.Args[1])
		}
		return regs(op, t, s.Reg(x), s.Reg(x), 0)
	case v.Op >= ir.LtU:
		op = vpcmpud | ifWide(t, lanes)
	}
	predicate := predicates[v.Op]
	if s.folds(op, x) && !s.folds(op, y) {
		x, y, predicate = y, x, mirror(op, predicate)
	}
	in := s.binary(op, t, mach.A, x, y)
	in.Imm = predicate
	return in
}

// ownComparison makes the mask v if it is a comparison, or the complement of one, that nothing else uses.
func (s *selector) ownComparison(v *ir.Value, negate bool) (in mach.Inst, ok bool) {
	if x := legal.Negated(v); x != nil && s.Owns(v) {
		return s.ownComparison(x, !negate)
	}
	if !v.Op.IsCompare() || !s.Owns(v) {
		return in, false
	}
	if in = s.comparison(v); negate && in.Op&imm8 != 0 {
		in.Imm ^= 4
	} else if negate {
		in.Op ^= vptestmd ^ vptestnmd
	}
	return in, true
}

// mask selects a value that goes in a mask register.
func (s *selector) mask(v *ir.Value) {
	t, x := v.Type, v.Args[0]
	switch v.Op {
	case ir.And, ir.Or, ir.Xor:
		s.Set(v, s.maskLogic(v))
	case ir.Splat:
		s.Set(v, onMasks(kmovFromReg, 0, s.Make(ir.I32, regs(opImulI, ir.I32, 0, s.Reg(x), 1<<t.Lanes()-1))))
	case legal.High:
		in := onMasks(kshiftrw, 0, s.Reg(x))
		in.Imm = 8
		s.Set(v, in)
	case legal.Concat:
		s.Set(v, onMasks(kunpckbw, s.Reg(v.Args[1]), s.Reg(x)))
	default:
		s.Set(v, s.comparison(v))
	}
}

func (s *selector) maskLogic(v *ir.Value) mach.Inst {
	t, x, y := v.Type, v.Args[0], v.Args[1]
	if legal.Negated(v) != nil {
		if in, ok := s.ownComparison(x, true); ok {
			return in
		}
		if t.Lanes() >= 8 {
			return onMasks(forMask(knot, t), 0, s.Reg(x))
		}
	}
	for i := 1; i >= 0 && v.Op == ir.And; i-- {
		if in, ok := s.ownComparison(v.Args[i], false); ok {
			in.R[mach.Mask] = s.Reg(v.Args[1-i])
			return in
		}
	}
	// In a chain of ands the comparison goes last: it takes longest, and needs no register before.
	for i, inner := range v.Args {
		for j := 1; j >= 0 && v.Op == ir.And && inner.Op == ir.And && s.Owns(inner); j-- {
			if in, ok := s.ownComparison(inner.Args[j], false); ok {
				in.R[mach.Mask] = s.Make(t, onMasks(forMask(kand, t), s.Reg(v.Args[1-i]), s.Reg(inner.Args[1-j])))
				return in
			}
		}
	}
	if x, y, ok := s.AndNot(v); ok {
		return onMasks(forMask(kandn, t), s.Reg(x), s.Reg(y))
	}
	return onMasks(forMask([...]opcode{kand, kor, kxor}[v.Op-ir.And], t), s.Reg(x), s.Reg(y))
}

func (s *selector) maskBits(x *ir.Value) mach.Inst {
	if s.avx512 {
		return onMasks(forMask(kmovToReg, x.Type), 0, s.Reg(x))
	}
	return regs(vmovmskps, x.Type, 0, s.Reg(x), 0)
}

// testMask sets the flags by whether all, or any, of x's lanes are on.
func (s *selector) testMask(all bool, x *ir.Value) uint8 {
	t := x.Type
	if y := legal.Negated(x); y != nil && s.Near(x) {
		return s.testMask(!all, y) ^ 1
	}
	either := func(op opcode, a, b *ir.Value) {
		if s.avx512 {
			s.Emit(onMasks(forMask(op, t), s.Reg(a), s.Reg(b)))
		} else {
			s.Emit(regs(vtestps, t, s.Reg(a), s.Reg(b), 0))
		}
	}
	switch {
	case all && (!s.avx512 || t.Lanes() < 8):
		either(ktest, x, s.IR.Int(t, -1))
	case s.avx512 && x.Op == ir.Or && s.Owns(x):
		either(kortest, x.Args[0], x.Args[1])
	default:
		either(kortest, x, x)
	}
	if all {
		return ccB
	}
	return ccNE
}

// masked puts in under the mask. The other lanes are those of rest, or zero if that is nil.
func (s *selector) masked(in mach.Inst, mask, rest *ir.Value) mach.Inst {
	if in.R[mach.Mask] = s.Reg(mask); rest == nil || rest.IsInt(0) {
		in.Flags |= mach.Zeroing
	} else {
		in.R[mach.Tied] = s.Reg(rest)
	}
	return in
}

func (s *selector) copyOf(x *ir.Value) mach.Inst {
	return s.unary(float(vmovups, x.Type), x.Type, x)
}

// scalarMask returns a mask whose lowest lane is the truth value v.
func (s *selector) scalarMask(v *ir.Value) mach.Reg {
	t := ir.F32
	if s.avx512 {
		t = ir.I1.Vec(8)
	}
	return s.Make(t, s.comparison(v))
}

func (s *selector) chooseScalar(v *ir.Value) {
	t, cond := v.Type, v.Args[0]
	var mask mach.Reg
	comparesFloats := cond.Op >= ir.FEq && cond.Op <= ir.FLe
	switch {
	case comparesFloats && s.Repeatable(cond) && (s.avx512 || cond.Args[0].Type.Bits() >= t.Bits()):
		mask = s.scalarMask(cond)
	case s.avx512:
		mask = s.Make(ir.I1.Vec(8), onMasks(kmovFromReg, 0, s.Reg(cond)))
	default:
		mask = s.step(vmovd|w1, t, 0, s.Make(ir.I64, tied(opNeg, ir.I64, s.Reg(cond), 0)), 0)
	}
	s.Set(v, s.blend(v, mask))
}

func (s *selector) blend(v *ir.Value, mask mach.Reg) mach.Inst {
	op := vblendvps + ifWide(v.Type, 1)
	if s.avx512 {
		op = vpblendmd | ifWide(v.Type, lanes)
	}
	in := s.binary(op, v.Type, mach.A, v.Args[2], v.Args[1])
	in.R[mach.Mask] = mask
	return in
}

// choose selects a Select.
func (s *selector) choose(v *ir.Value) {
	t, mask, then, otherwise := v.Type, v.Args[0], v.Args[1], v.Args[2]
	switch {
	case !t.IsVector():
		s.chooseScalar(v)
	case !s.avx512:
		s.Set(v, s.chooseByLanes(v))
	case s.isLookup(v):
		if mask.Op == ir.Eq {
			then, otherwise = otherwise, then
		}
		in := s.binary(vpermt2d, t, mach.A, then.Args[1], then.Args[0])
		in.R[mach.Tied] = s.Reg(otherwise.Args[0])
		s.Set(v, in)
	case s.Owns(then) && then.Op == ir.Fma && slices.Contains(then.Args, otherwise):
		in := s.fused(then, otherwise)
		in.R[mach.Mask] = s.Reg(mask)
		s.Set(v, in)
	case s.Owns(then) && s.isSimple(then) && !isTree(then):
		s.Set(v, s.masked(s.simple(then), mask, otherwise))
	case otherwise.IsInt(0):
		s.Set(v, s.masked(s.copyOf(then), mask, nil))
	default:
		s.Set(v, s.blend(v, s.Reg(mask)))
	}
}

// isLookup matches a choice between two Permutes with one index, by the next bit of that index.
func (s *selector) isLookup(v *ir.Value) bool {
	mask, a, b := v.Args[0], v.Args[1], v.Args[2]
	oneIndex := a.Op == ir.Permute && b.Op == ir.Permute && a.Args[1] == b.Args[1]
	if !oneIndex || !s.Owns(a) || !s.Owns(b) || v.Type.Bits() != 32 {
		return false
	}
	if mask.Op != ir.Eq && mask.Op != ir.Ne || !mask.Args[1].IsInt(0) {
		return false
	}
	test := mask.Args[0]
	return test.Op == ir.And && test.Args[0] == a.Args[1] && test.Args[1].IsInt(int64(v.Type.Lanes()))
}

// isTree reports whether v may become a vpternlog, which has no room for another operand, or a
// vpshufb, whose mask is of bytes.
func isTree(v *ir.Value) bool {
	return isLogic(v) && (slices.ContainsFunc(v.Args, isLogic) || v.Args[0].Op == ir.ShrU)
}

// chooseByLanes does without a blend where it can, since that takes up to three operations.
func (s *selector) chooseByLanes(v *ir.Value) mach.Inst {
	t, mask, then, otherwise := v.Type, v.Args[0], v.Args[1], v.Args[2]
	switch {
	case otherwise.IsInt(0):
		return s.binary(vpand, t, mach.A, mask, then)
	case then.IsInt(0):
		return s.binary(vpandn, t, mach.A, mask, otherwise)
	case then.IsInt(-1):
		return s.binary(vpor, t, mach.A, mask, otherwise)
	case !s.Owns(then) || !slices.Contains([]ir.Op{ir.Add, ir.Sub, ir.Or, ir.Xor}, then.Op) || then.Args[0] != otherwise:
		return s.blend(v, s.Reg(mask))
	case then.Op == ir.Add && then.Args[1].IsInt(1):
		return s.binary(integerOps[ir.Sub][wide(t)], t, mach.A, otherwise, mask)
	}
	return regs(integerOps[then.Op][wide(t)], t, s.Reg(otherwise), s.Make(t, s.binary(vpand, t, mach.A, mask, then.Args[1])), 0)
}
