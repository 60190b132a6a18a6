package amd64

import (
	"github.com/clove-cl/clove/internal/codegen/legal"
	"github.com/clove-cl/clove/internal/codegen/mach"
	"github.com/clove-cl/clove/internal/ir"
)

var generalOps = [...]opcode{
	ir.Add: opAdd, ir.Sub: opSub, ir.Mul: opImul, ir.And: opAnd, ir.Or: opOr, ir.Xor: opXor,
	ir.MulHiS: opMulS, ir.MulHiU: opMulU, ir.DivS: opDivS, ir.DivU: opDivU, ir.RemS: opDivS, ir.RemU: opDivU,
	ir.Clz: opLzcnt, ir.Ctz: opTzcnt, ir.Popcount: opPopcnt,
}

// scalar selects a value that goes in a general register.
func (s *selector) scalar(v *ir.Value) {
	t, args := v.Type, v.Args
	switch v.Op {
	case ir.Add, ir.PtrAdd:
		s.add(v)
	case ir.Sub, ir.Mul, ir.And, ir.Or, ir.Xor:
		s.Set(v, s.arithmetic(v))
	case ir.Shl, ir.ShrS, ir.ShrU, ir.Rotl:
		s.Set(v, s.shift(v))
	case ir.MulHiS, ir.MulHiU, ir.DivS, ir.DivU, ir.RemS, ir.RemU:
		in := regs(opUpper, t, s.Reg(args[0]), s.Reg(args[1]), int(generalOps[v.Op]))
		if in.Flags = mach.Clobbers | mach.Foldable; v.Op == ir.DivS || v.Op == ir.DivU {
			in.Op = opQuotient
		}
		s.Set(v, in)
	case ir.Clz, ir.Ctz, ir.Popcount:
		s.Set(v, s.unary(generalOps[v.Op], t, args[0]))
	case ir.Select:
		in := inst(opCmov|opcode(s.Test(args[0])), t)
		in.R[mach.Tied], in.R[mach.B], in.Flags = s.Reg(args[2]), s.Reg(args[1]), mach.Foldable
		s.Set(v, in)
	case ir.MaskBits:
		s.Set(v, s.maskBits(args[0]))
	case legal.Junk:
		s.Set(v, mach.Inst{Op: opLea, Size: 8, Mem: mach.JunkArea})
	default:
		if t == ir.I1 {
			s.Set(v, mach.Inst{Op: opSet, Imm: int32(s.compare(v))})
		} else {
			s.toInteger(v)
		}
	}
}

func (s *selector) add(v *ir.Value) {
	x, y := v.Args[0], v.Args[1]
	if n, ok := immediateOf(y); ok {
		s.Set(v, regs(opSumI, v.Type, s.Reg(x), 0, int(n)))
		return
	}
	if _, scale := s.Scaled(x); scale > 0 && v.Op == ir.Add {
		x, y = y, x
	}
	switch index, scale := s.Scaled(y); {
	case scale > 0:
		in := inst(opLea, v.Type)
		in.Mem, in.R[mach.Base], in.R[mach.Index], in.Scale = mach.Address, s.Reg(x), s.Reg(index), scale
		s.Set(v, in)
	case s.folds(opAdd, x) || s.folds(opAdd, y):
		s.Set(v, s.binary(opAdd, v.Type, mach.Tied, x, y))
	default:
		s.Set(v, regs(opSum, v.Type, s.Reg(x), s.Reg(y), 0))
	}
}

// tied makes an instruction on t that changes x in place.
func tied(op opcode, t ir.Type, x mach.Reg, imm int32) mach.Inst {
	in := inst(op, t)
	in.R[mach.Tied], in.Imm = x, imm
	return in
}

func (s *selector) arithmetic(v *ir.Value) mach.Inst {
	op, t, x, y := generalOps[v.Op], v.Type, v.Args[0], v.Args[1]
	n, immediate := immediateOf(y)
	switch {
	case v.Op == ir.Sub && x.IsInt(0):
		return tied(opNeg, t, s.Reg(y), 0)
	case v.Op == ir.Xor && n == -1 && immediate:
		return tied(opNot, t, s.Reg(x), 0)
	case v.Op == ir.And && y.Op == ir.Const && y.Imm == 0xff:
		return regs(opMovzx8, ir.I32, 0, s.Reg(x), 0)
	case v.Op == ir.And && y.Op == ir.Const && y.Imm == 0xffffffff:
		return regs(opMov, ir.I32, 0, s.Reg(x), 0)
	case v.Op == ir.Mul && immediate:
		in := s.unary(opImulI, t, x)
		in.Imm = n
		return in
	case immediate:
		return tied(withImmediate(op), t, s.Reg(x), n)
	}
	if x, y, ok := s.AndNot(v); ok {
		return s.binary(opAndn, t, mach.A, x, y)
	}
	return s.binary(op, t, mach.Tied, x, y)
}

func (s *selector) shift(v *ir.Value) mach.Inst {
	t, x, count := v.Type, v.Args[0], v.Args[1]
	last := int32(t.Bits() - 1)
	if v.Op == ir.Rotl {
		in := s.unary(opRorx, t, x)
		in.Imm = -int32(count.Imm) & last
		return in
	}
	if count.Op == ir.Const {
		return tied([...]opcode{opShlI, opSarI, opShrI}[v.Op-ir.Shl], t, s.Reg(x), int32(count.Imm)&last)
	}
	if count.Op == ir.And && count.Args[1].IsInt(int64(last)) {
		count = count.Args[0]
	}
	return s.binary([...]opcode{opShlx, opSarx, opShrx}[v.Op-ir.Shl], t, mach.A, count, x)
}

// scalarPrefix picks the instruction for a scalar of type t, among those of one opcode.
func scalarPrefix(t ir.Type) opcode { return pF3 + ifWide(t, pF2-pF3) }

// toInteger selects a conversion that gives a scalar integer.
func (s *selector) toInteger(v *ir.Value) {
	t, x := v.Type, v.Args[0]
	switch v.Op {
	case ir.SExt:
		if x.Type == ir.I1 {
			s.Set(v, tied(opNeg, t, s.Reg(x), 0))
		} else if in, ok := s.fromSlot(opMovsxd, t, x); ok {
			s.Set(v, in)
		} else {
			s.Set(v, s.unary(opMovsxd, t, x))
		}
	case ir.ZExt:
		s.Set(v, s.unary(opMov, ir.I32, x))
	case legal.SignExtend:
		s.Set(v, regs([...]opcode{opMovsx8, opMovsxW}[v.Imm/16], t, 0, s.Reg(x), 0))
	case ir.Bitcast:
		s.Set(v, regs(vmovdStore|ifWide(t, w1), x.Type, s.Reg(x), 0, 0))
	case ir.FToS, ir.FToU:
		op := [...]opcode{vcvtts2si, vcvtts2usi}[v.Op-ir.FToS]
		s.Set(v, regs(op|scalarPrefix(x.Type)|ifWide(t, w1), x.Type, 0, s.Reg(x), 0))
	case legal.ToHalf:
		s.Set(v, regs(vmovdStore, x.Type, s.step(vcvtps2ph, x.Type, s.Reg(x), 0, 0), 0, 0))
	default:
		panic(mach.Unsupported(v))
	}
}

func (s *selector) Test(v *ir.Value) uint8 {
	if x := legal.Negated(v); x != nil && s.Near(v) {
		return s.Test(x) ^ 1
	}
	if s.Repeatable(v) {
		return s.compare(v)
	}
	if v.Op == ir.And && s.Owns(v) {
		s.Emit(regs(opTest, ir.I32, s.Reg(v.Args[0]), s.Reg(v.Args[1]), 0))
	} else {
		s.Emit(regs(opTest, ir.I32, s.Reg(v), s.Reg(v), 0))
	}
	return ccNE
}

// conditions has each integer comparison's condition, and that for its operands the other way round.
var conditions = [...][2]uint8{
	ir.Eq: {ccE, ccE}, ir.Ne: {ccNE, ccNE}, ir.LtS: {ccL, ccG}, ir.LeS: {ccLE, ccGE}, ir.LtU: {ccB, ccA}, ir.LeU: {ccBE, ccAE},
}

// compare sets the flags by the comparison or the test of a mask v.
func (s *selector) compare(v *ir.Value) uint8 {
	if v.Op == ir.Any || v.Op == ir.All {
		return s.testMask(v.Op == ir.All, v.Args[0])
	}
	x, y := v.Args[0], v.Args[1]
	t := x.Type
	switch v.Op {
	case ir.FLt, ir.FLe:
		s.Emit(s.binary(vucomiss|ifWide(t, p66|lanes), t, mach.A, y, x))
		return [...]uint8{ccA, ccAE}[v.Op-ir.FLt]
	case ir.FEq, ir.FNe:
		truth := s.scalarMask(v)
		if s.avx512 {
			s.Emit(mach.Inst{Op: kortest, R: [mach.NumSlots]mach.Reg{mach.A: truth, mach.B: truth}})
		} else {
			word := s.Make(ir.I32, regs(vmovdStore, t, truth, 0, 0))
			s.Emit(regs(opTest, ir.I32, word, word, 0))
		}
		return ccNE
	}
	cc := conditions[v.Op][0]
	if x.Op == ir.Const {
		x, y, cc = y, x, conditions[v.Op][1]
	}
	var in mach.Inst
	switch n, immediate := immediateOf(y); {
	case y.IsInt(0) && x.Op == ir.And && s.Owns(x):
		if n, immediate = immediateOf(x.Args[1]); immediate {
			in = regs(opTestI, t, 0, s.Reg(x.Args[0]), int(n))
		} else {
			in = s.binary(opTest, t, mach.A, x.Args[0], x.Args[1])
		}
	case y.IsInt(0):
		in = regs(opTest, t, s.Reg(x), s.Reg(x), 0)
	case immediate:
		in = s.unary(withImmediate(opCmp), t, x)
		in.Imm = n
	default:
		in = s.binary(opCmp, t, mach.A, x, y)
	}
	s.Emit(in)
	return cc
}
