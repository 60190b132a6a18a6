package arm64

import (
	"math/bits"

	"github.com/clove-cl/clove/internal/codegen/legal"
	"github.com/clove-cl/clove/internal/codegen/mach"
	"github.com/clove-cl/clove/internal/ir"
)

type selector struct{ *mach.Selector }

func (s *selector) Value(v *ir.Value) {
	switch {
	case v.Op == ir.Load:
		s.Set(v, s.load(v, false))
	case v.Op == ir.Store:
		s.store(v)
	case v.Op == ir.Prefetch:
		s.prefetch(v)
	case v.Op == ir.Fence:
		s.Emit(mach.Inst{Op: opDmb})
	case v.Op == ir.Atomic || v.Op == ir.CmpXchg:
		s.Set(v, s.atomic(v))
	case s.ExtendsLoad(v):
		s.Set(v, s.load(v.Args[0], true))
	case v.Type.IsVector():
		s.Set(v, s.vector(v))
	case v.Type.IsFloat():
		s.Set(v, s.float(v))
	default:
		s.Set(v, s.integer(v))
	}
}

// inst makes an instruction that reads those registers, as A, B and Mask.
func inst(op uint32, sources ...mach.Reg) mach.Inst {
	in := mach.Inst{Op: op}
	copy(in.R[mach.A:], sources)
	return in
}

// on is inst for the registers of values.
func (s *selector) on(op uint32, sources ...*ir.Value) mach.Inst {
	in := mach.Inst{Op: op}
	for i, x := range sources {
		in.R[mach.A+i] = s.Reg(x)
	}
	return in
}

func into(r mach.Reg, in mach.Inst) mach.Inst {
	in.R[mach.Tied] = r
	return in
}

// if64 returns bits if t's lanes have 64 bits, and otherwise nothing.
func if64(t ir.Type, bits uint32) uint32 { return either(t.Bits() == 64, bits, 0) }

var generalOps = [...]uint32{
	ir.Add: opAdd, ir.PtrAdd: opAdd, ir.Sub: opSub, ir.Mul: opMadd | zr<<10, ir.MulHiS: opSmulh, ir.MulHiU: opUmulh,
	ir.DivS: opSdiv, ir.DivU: opUdiv, ir.And: opAnd, ir.Or: opOrr, ir.Xor: opEor,
	ir.Shl: opLslv, ir.ShrS: opAsrv, ir.ShrU: opLsrv, ir.Clz: opClz,
}

// integer makes the last instruction of a value that goes in a general register.
func (s *selector) integer(v *ir.Value) mach.Inst {
	t, args, size := v.Type, v.Args, if64(v.Type, sf)
	switch v.Op {
	case ir.Add, ir.PtrAdd, ir.Sub:
		return s.sum(v)
	case ir.And, ir.Or, ir.Xor:
		return s.logic(v)
	case ir.Shl, ir.ShrS, ir.ShrU, ir.Rotl:
		return s.shift(v)
	case ir.Mul, ir.MulHiS, ir.MulHiU, ir.DivS, ir.DivU, ir.Clz:
		return s.on(generalOps[v.Op]|size, args...)
	case ir.Ctz:
		return inst(opClz|size, s.Make(t, s.on(opRbit|size, args[0])))
	case ir.Popcount:
		counts := s.step(vCnt, s.step(fMovTo|if64(t, sf|wide), s.Reg(args[0])))
		return inst(fMovFrom, s.step(vAddv8, counts))
	case ir.Select:
		return s.on(opCsel|size|uint32(s.Test(args[0]))<<12, args[1], args[2])
	case ir.MaskBits:
		weights := s.Reg(s.IR.ConstVec(args[0].Type, []uint64{1, 2, 4, 8}))
		return inst(fMovFrom, s.step(vAddv, s.step(vAnd, s.Reg(args[0]), weights)))
	case ir.Extract:
		return s.on(vUmov|if64(t, upper)|lane(t, int(v.Imm)), args[0])
	case legal.Junk:
		return mach.Inst{Op: opJunk, Mem: mach.JunkArea}
	}
	if t == ir.I1 {
		return inst(opCsinc | zr<<5 | zr<<16 | uint32(s.compare(v)^1)<<12)
	}
	return s.toInteger(v)
}

func (s *selector) sum(v *ir.Value) mach.Inst {
	x, y, size := v.Args[0], v.Args[1], if64(v.Type, sf)
	if y.Op == ir.Const {
		if op, ok := addImmediate(y.Int()); ok {
			return s.on(op^generalOps[v.Op]&^opAdd|size, x)
		}
	}
	if v.Op == ir.Add && (x.Op == ir.Mul || x.Op == ir.Shl) {
		x, y = y, x
	}
	index, scale := s.Scaled(y)
	if scale == 0 && y.Op == ir.Mul && s.Owns(y) {
		return s.on(either(v.Op == ir.Sub, opMsub, opMadd)|size, y.Args[0], y.Args[1], x)
	}
	return s.on(generalOps[v.Op]|size|uint32(scale)<<10, x, index)
}

// bitImmediate encodes n, of type t, if it repeats one rotated run of ones.
func bitImmediate(n uint64, t ir.Type) (fields uint32, ok bool) {
	if t.Bits() < 64 {
		n |= n << 32
	}
	if n == 0 || ^n == 0 {
		return 0, false
	}
	period := 64
	for period > 2 && bits.RotateLeft64(n, period/2) == n {
		period /= 2
	}
	start := bits.TrailingZeros64(n &^ bits.RotateLeft64(n, 1))
	ones := bits.TrailingZeros64(^bits.RotateLeft64(n, -start))
	fields = uint32(period/64)<<22 | uint32(-start&(period-1))<<16 | uint32((-2*period|(ones-1))&63)<<10
	return fields, ones*64/period == bits.OnesCount64(n)
}

func (s *selector) logic(v *ir.Value) mach.Inst {
	x, y, size := v.Args[0], v.Args[1], if64(v.Type, sf)
	if fields, ok := bitImmediate(y.Imm, v.Type); y.Op == ir.Const && ok {
		return s.on(generalOps[v.Op]^toBitImm|size|fields, x)
	}
	if legal.Negated(v) != nil {
		return inst(opMvn|size, 0, s.Reg(x))
	}
	if x, y, ok := s.AndNot(v); ok {
		return s.on(opBic|size, y, x)
	}
	return s.on(generalOps[v.Op]|size, x, y)
}

func bitField(op uint32, t ir.Type, rotate, last uint32) uint32 {
	return op | if64(t, sf|1<<22) | rotate<<16 | last<<10
}

func (s *selector) shift(v *ir.Value) mach.Inst {
	t, x, count := v.Type, v.Args[0], v.Args[1]
	last := uint32(t.Bits() - 1)
	switch n := uint32(count.Imm) & last; {
	case count.Op != ir.Const:
		return s.on(generalOps[v.Op]|if64(t, sf), x, count)
	case v.Op == ir.Rotl:
		return s.on(bitField(opExtr, t, 0, -n&last), x, x)
	case v.Op == ir.Shl:
		return s.on(bitField(opUbfm, t, -n&last, last-n), x)
	default:
		return s.on(bitField(either(v.Op == ir.ShrS, opSbfm, opUbfm), t, n, last), x)
	}
}

func (s *selector) toInteger(v *ir.Value) mach.Inst {
	t, x := v.Type, v.Args[0]
	switch v.Op {
	case ir.SExt:
		return s.on(bitField(opSbfm, t, 0, uint32(x.Type.Bits()-1)), x)
	case legal.SignExtend:
		return s.on(bitField(opSbfm, t, 0, uint32(v.Imm-1)), x)
	case ir.ZExt:
		return inst(opMov, 0, s.Reg(x))
	case ir.Bitcast:
		return s.on(fMovFrom|if64(t, sf|wide), x)
	case ir.FToS, ir.FToU:
		return s.on(fCvtzs|uint32(v.Op-ir.FToS)<<16|if64(t, sf)|if64(x.Type, wide), x)
	case legal.ToHalf:
		return inst(fMovFrom, s.step(fCvtHS, s.Reg(x)))
	}
	panic(mach.Unsupported(v))
}

// floatOps has the instructions for a scalar and for a vector.
var floatOps = [...][2]uint32{
	ir.FAdd: {fAdd, vFadd}, ir.FSub: {fSub, vFsub}, ir.FMul: {fMul, vFmul}, ir.FDiv: {fDiv, vFdiv},
	ir.FNeg: {fNeg, vFneg}, ir.FAbs: {fAbs, vFabs}, ir.Sqrt: {fSqrt, vFsqrt}, ir.Floor: {fRintm, vFrintm},
	ir.Ceil: {fRintp, vFrintp}, ir.RoundZero: {fRintz, vFrintz}, ir.RoundEven: {fRintn, vFrintn},
}

// float makes the last instruction of a scalar float.
func (s *selector) float(v *ir.Value) mach.Inst {
	t, x, size := v.Type, v.Args[0], if64(v.Type, wide)
	switch v.Op {
	case ir.Fma:
		a, b, negated := s.factors(v)
		op, addend := fMadd|size|either(negated, 1<<15, 0), v.Args[2]
		if addend.Op == ir.FNeg && s.Near(addend) {
			op, addend = op^(1<<21|1<<15), addend.Args[0]
		}
		return s.on(op, a, b, addend)
	case ir.Select:
		return s.on(fCsel|size|uint32(s.Test(x))<<12, v.Args[1], v.Args[2])
	case ir.Extract:
		return s.on(vDupOne|lane(t, int(v.Imm)), x)
	case ir.Bitcast:
		return s.on(fMovTo|if64(t, sf|wide), x)
	case ir.FConv:
		return s.on(either(t == ir.F64, fCvtDS, fCvtSD), x)
	case ir.SToF, ir.UToF:
		return s.on(fScvtf|uint32(v.Op-ir.SToF)<<16|size|if64(x.Type, sf), x)
	case legal.FromHalf:
		return inst(fCvtSH, s.step(fMovTo, s.Reg(x)))
	}
	return s.on(floatOps[v.Op][0]|size, v.Args...)
}

// factors returns those of the multiply-add v, without their negations, and whether the product has one.
func (s *selector) factors(v *ir.Value) (a, b *ir.Value, negated bool) {
	bare := [2]*ir.Value(v.Args[:2])
	for i, x := range bare {
		if x.Op == ir.FNeg && s.Near(x) {
			bare[i], negated = x.Args[0], !negated
		}
	}
	return bare[0], bare[1], negated
}

func (s *selector) Test(v *ir.Value) uint8 {
	if x := legal.Negated(v); x != nil && s.Near(v) {
		return s.Test(x) ^ 1
	}
	if s.Repeatable(v) {
		return s.compare(v)
	}
	s.Emit(s.on(opCmpI, v))
	return ccNE
}

// conditions has each comparison's condition, and that for its operands the other way round.
var conditions = [...][2]uint8{
	ir.Eq: {ccEQ, ccEQ}, ir.Ne: {ccNE, ccNE}, ir.LtS: {ccLT, ccGT}, ir.LeS: {ccLE, ccGE}, ir.LtU: {ccLO, ccHI}, ir.LeU: {ccLS, ccHS},
	ir.FEq: {ccEQ}, ir.FNe: {ccNE}, ir.FLt: {ccMI}, ir.FLe: {ccLS},
}

// compare sets the flags by the comparison or the test of a mask v.
func (s *selector) compare(v *ir.Value) uint8 {
	x := v.Args[0]
	if v.Op == ir.Any || v.Op == ir.All {
		return s.testMask(v.Op == ir.All, x)
	}
	y, cc := v.Args[1], conditions[v.Op][0]
	if x.Type.IsFloat() {
		s.Emit(s.on(fCmp|if64(x.Type, wide), x, y))
		return cc
	}
	if x.Op == ir.Const {
		x, y, cc = y, x, conditions[v.Op][1]
	}
	if y.Op == ir.Const && y.Imm < 1<<12 {
		s.Emit(s.on(opCmpI|if64(x.Type, sf)|uint32(y.Imm)<<10, x))
	} else {
		s.Emit(s.on(opCmp|if64(x.Type, sf), x, y))
	}
	return cc
}

// testMask folds x's lanes into 64 bits, and sets the flags by whether all, or any, are on.
func (s *selector) testMask(all bool, x *ir.Value) uint8 {
	if y := legal.Negated(x); y != nil && s.Near(x) {
		return s.testMask(!all, y) ^ 1
	}
	folded := s.Make(ir.I64, inst(fMovFrom|sf|wide, s.step(either(all, vUminp, vUmaxp), s.Reg(x), s.Reg(x))))
	s.Emit(inst(either(all, opCmnI|1<<10, opCmpI)|sf, folded))
	return uint8(either(all, uint32(ccEQ), uint32(ccNE)))
}
