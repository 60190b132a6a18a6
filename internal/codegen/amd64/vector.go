package amd64

import (
	"math/bits"

	"github.com/clove-cl/clove/internal/codegen/legal"
	"github.com/clove-cl/clove/internal/codegen/mach"
	"github.com/clove-cl/clove/internal/ir"
)

// float turns an instruction for packed F32 into that for t.
func float(op opcode, t ir.Type) opcode {
	if !t.IsVector() {
		op = op&^bcast | single
	}
	switch op & mapField {
	case map38:
		return op + opcode(bit(!t.IsVector())) | ifWide(t, w1)
	case map3A:
		return op + 2*opcode(bit(!t.IsVector())) + ifWide(t, 1) | ifWide(t, lanes)
	}
	if t.IsVector() {
		return op | ifWide(t, p66|lanes)
	}
	return op | scalarPrefix(t) | ifWide(t, lanes)
}

// integerOps has the instructions for 32-bit and for 64-bit lanes.
var integerOps = [...][2]opcode{
	ir.Add: {vpaddd, vpaddq}, ir.Sub: {vpsubd, vpsubq}, ir.Mul: {vpmulld, vpmulld | lanes | evex},
	ir.And: {vpand, vpand | lanes}, ir.Or: {vpor, vpor | lanes}, ir.Xor: {vpxor, vpxor | lanes},
	ir.Shl: {vpsllvd, vpsllvd | w1}, ir.ShrU: {vpsrlvd, vpsrlvd | w1}, ir.ShrS: {vpsravd, vpsravd | lanes | evex},
	ir.Rotl: {vprolvd, vprolvd | lanes}, ir.Abs: {vpabsd, vpabsq}, ir.Clz: {vplzcntd, vplzcntd | lanes},
	ir.MinS: {vpminsd, vpminsd | lanes | evex}, ir.MinU: {vpminud, vpminud | lanes | evex},
	ir.MaxS: {vpmaxsd, vpmaxsd | lanes | evex}, ir.MaxU: {vpmaxud, vpmaxud | lanes | evex},
}

// immediateShifts is like integerOps, from Shl on.
var immediateShifts = [...][2]opcode{{vpslld, vpsllq}, {vpsrad, vpsrad | lanes | evex}, {vpsrld, vpsrlq}, {vprold, vprold | lanes}}

var floatOps = [...]opcode{
	ir.FAdd: vaddps, ir.FSub: vsubps, ir.FMul: vmulps, ir.FDiv: vdivps, ir.FMin: vminps, ir.FMax: vmaxps,
	ir.Sqrt: vsqrtps, ir.Floor: vroundps, ir.Ceil: vroundps, ir.RoundZero: vroundps, ir.RoundEven: vroundps,
}

func wide(t ir.Type) int { return t.Bits() / 64 }

// vector selects a value that goes in a vector register.
func (s *selector) vector(v *ir.Value) {
	t, args := v.Type, v.Args
	switch dot, sum := s.DotAndSum(v); {
	case dot != nil:
		s.Set(v, s.dot(dot, sum))
	case s.isSimple(v):
		s.Set(v, s.simple(v))
	case v.Op.IsCompare():
		s.Set(v, s.comparison(v))
	case v.Op == ir.Select:
		s.choose(v)
	case v.Op >= ir.Packed && v.Op <= ir.Pack:
		s.Set(v, s.packed(v))
	case v.Op == ir.Fma:
		s.Set(v, s.fused(v, nil))
	case v.Op == ir.Mul:
		s.multiply64(v)
	case v.Op == ir.MulHiS || v.Op == ir.MulHiU:
		s.multiplyHigh(v)
	case v.Op == ir.Popcount:
		s.popcount(v)
	case v.Op == ir.Rotl:
		size, by := t.Elem().Size(), int(args[1].Imm%64/8)
		in := regs(vpshufb, t, s.Reg(args[0]), s.BytePattern(t, func(i int) int { return i%16&^(size-1) | (i-by)&(size-1) }), 0)
		in.Flags = mach.Foldable
		s.Set(v, in)
	case v.Op.IsConversion() || v.Op >= legal.SignExtend && v.Op != legal.Compress:
		s.convert(v)
	default:
		s.rearrange(v)
	}
}

// isSimple reports whether v is one instruction, which can take a mask.
func (s *selector) isSimple(v *ir.Value) bool {
	switch v.Op {
	case ir.Mul:
		return v.Type.Bits() == 32 || s.avx512
	case ir.Rotl:
		return s.avx512
	case ir.FNeg, ir.FAbs, legal.RsqrtEstimate, legal.MulWideS, legal.MulWideU:
		return true
	}
	return int(v.Op) < len(integerOps) && integerOps[v.Op][0] != 0 || int(v.Op) < len(floatOps) && floatOps[v.Op] != 0
}

func (s *selector) simple(v *ir.Value) mach.Inst {
	t, x := v.Type, v.Args[0]
	switch v.Op {
	case ir.FNeg:
		return s.binary(vpxor|ifWide(t, lanes), t, mach.A, x, s.IR.Const(t, 1<<(t.Bits()-1)))
	case ir.FAbs:
		return s.binary(vpand|ifWide(t, lanes), t, mach.A, x, s.IR.Const(t, 1<<(t.Bits()-1)-1))
	case legal.RsqrtEstimate:
		return s.floatUnary(float(vrsqrt14ps, t), t, x)
	case ir.Sqrt:
		return s.floatUnary(float(vsqrtps, t), t, x)
	case ir.Floor, ir.Ceil, ir.RoundZero, ir.RoundEven:
		const quiet = 8 // the bit that suppresses the precision exception
		in := s.floatUnary(float(vroundps, t), t, x)
		in.Imm = quiet | int32(v.Op-ir.Floor+1)%4
		return in
	case legal.MulWideS, legal.MulWideU:
		return s.binary([...]opcode{vpmuldq, vpmuludq}[v.Op-legal.MulWideS], t, mach.A, x, v.Args[1])
	case ir.Abs, ir.Clz:
		return s.unary(integerOps[v.Op][wide(t)], t, x)
	}
	y := v.Args[1]
	if t.IsFloat() {
		return s.binary(float(floatOps[v.Op], t), t, mach.A, x, y)
	}
	op := integerOps[v.Op][wide(t)]
	switch {
	case v.Op >= ir.Shl && v.Op <= ir.Rotl && y.Op == ir.Const:
		in := s.unary(immediateShifts[v.Op-ir.Shl][wide(t)], t, x)
		in.Imm = int32(y.Imm % uint64(t.Bits()))
		return in
	case v.Op == ir.Mul && t.Bits() == 32 && (fitsWords(x, y) || fitsWords(y, x)):
		op = vpmaddwd
	case v.Op >= ir.And && v.Op <= ir.Xor:
		if in, ok := s.logic(v); ok {
			return in
		}
	}
	return s.binary(op, t, mach.A, x, y)
}

// fitsWords reports whether the signed product of the lower 16 bits of x and y is their product,
// and that of the upper 16 is zero. On Intel's cores that takes half the time.
func fitsWords(x, y *ir.Value) bool {
	isShort := y.Op == legal.SignExtend || y.Op == ir.Const && y.Int() == int64(int16(y.Imm))
	return legal.Width(x) < 16 && (legal.Width(y) < 16 || isShort)
}

// floatUnary makes an instruction that reads x. A scalar one copies the other lanes from A, and x
// is the one register that it must wait for anyway.
func (s *selector) floatUnary(op opcode, t ir.Type, x *ir.Value) mach.Inst {
	if t.IsVector() {
		return s.unary(op, t, x)
	}
	return regs(op, t, s.Reg(x), s.Reg(x), 0)
}

// fused makes the multiply-add v. If keep is not nil it is the operand to tie, which must be one.
func (s *selector) fused(v, keep *ir.Value) mach.Inst {
	args := [3]*ir.Value(v.Args)
	in := inst(float(vfmadd231, v.Type), v.Type)
	for i, a := range args {
		if a.Op == ir.FNeg && a != keep && s.Near(a) {
			args[i] = a.Args[0]
			in.Op ^= [...]opcode{4, 4, 2}[i]
		}
	}
	operands := [...]*ir.Value{mach.Tied: args[2], mach.A: args[0], mach.B: args[1]}
	exchange := func(i, j int) {
		operands[i], operands[j] = operands[j], operands[i]
		in.Op = reformed(in.Op, i, j)
	}
	for _, slot := range [...]int{mach.A, mach.B} {
		if operands[slot] == keep && operands[mach.Tied] != keep {
			exchange(mach.Tied, slot)
		}
	}
	for _, slot := range [...]int{mach.A, mach.Tied} {
		if operands[slot] != keep && s.folds(in.Op, operands[slot]) && !s.folds(in.Op, operands[mach.B]) {
			exchange(slot, mach.B)
		}
	}
	in.R[mach.Tied], in.R[mach.A] = s.Reg(operands[mach.Tied]), s.Reg(operands[mach.A])
	s.source(&in, operands[mach.B])
	return in
}

// upperHalves moves the odd 32-bit lanes of x, a t, down into the even ones.
func (s *selector) upperHalves(x *ir.Value) mach.Reg {
	switch {
	case x.Op == ir.Const && x.Type.Bits() == 64:
		return s.Const(x.Type, x.Imm>>32)
	case (x.Op == ir.Const || x.Op == ir.Splat) && x.Type.Bits() == 32:
		return s.Reg(x)
	}
	return s.step(vpshufd, x.Type, 0, s.Reg(x), 0b11_11_01_01)
}

func (s *selector) multiply64(v *ir.Value) {
	t, x, y := v.Type, v.Args[0], v.Args[1]
	var cross mach.Reg
	for i, a := range v.Args {
		if legal.Width(a) <= 32 && (i == 0 || cross != 0) {
			continue
		}
		term := s.step(vpmuludq, t, s.upperHalves(a), s.Reg(v.Args[1-i]), 0)
		if cross != 0 {
			term = s.step(vpaddq, t, cross, term, 0)
		}
		cross = term
	}
	s.Set(v, regs(vpaddq, t, s.step(vpmuludq, t, s.Reg(x), s.Reg(y), 0), s.step(vpsllq, t, 0, cross, 32), 0))
}

func (s *selector) multiplyHigh(v *ir.Value) {
	t, x, y := v.Type, v.Args[0], v.Args[1]
	op := [...]opcode{vpmuldq, vpmuludq}[v.Op-ir.MulHiS]
	even := s.step(op, t, s.Reg(x), s.Reg(y), 0)
	odd := s.step(op, t, s.upperHalves(x), s.upperHalves(y), 0)
	pick := make([]int, t.Lanes())
	for i := range pick {
		pick[i] = i | 1 + i%2*len(pick)
	}
	s.Set(v, s.shuffle(t, even, odd, pick))
}

// popcount looks up each nibble in a register.
func (s *selector) popcount(v *ir.Value) {
	t, x := v.Type, s.Reg(v.Args[0])
	words := ir.I32.Vec(int(sizeOf(t)) / 4)
	table, nibbles := s.BytePattern(t, func(i int) int { return bits.OnesCount(uint(i % 16)) }), s.Const(words, 0x0f0f0f0f)
	count := func(x mach.Reg) mach.Reg { return s.step(vpshufb, t, table, s.step(vpand, t, x, nibbles, 0), 0) }
	bytes := s.step(vpaddb, t, count(x), count(s.step(vpsrld, t, 0, x, 4)), 0)
	if t.Bits() == 64 {
		s.Set(v, regs(vpsadbw, t, bytes, s.Const(t, 0), 0))
	} else {
		s.Set(v, regs(vpmaddwd, t, s.step(vpmaddubsw, t, bytes, s.Const(t, 0x01010101), 0), s.Const(t, 0x00010001), 0))
	}
}

// conversions has the instructions from SToF on, by the widths of the operand and of the result.
var conversions = [...][2][2]opcode{
	{{vcvtdq2ps, vcvtdq2pd}, {vcvtqq2ps, vcvtqq2pd}},
	{{vcvtudq2ps, vcvtudq2pd}, {vcvtuqq2ps, vcvtuqq2pd}},
	{{vcvttps2dq, vcvttps2qq}, {vcvttpd2dq, vcvttpd2qq}},
	{{vcvttps2udq, vcvttps2uqq}, {vcvttpd2udq, vcvttpd2uqq}},
}

func (s *selector) convert(v *ir.Value) {
	t, x := v.Type, v.Args[0]
	larger := t.Of(ir.Int(max(t.Bits(), x.Type.Bits())))
	switch {
	case !t.IsVector():
		s.Set(v, s.toFloat(v))
	case legal.IsMask(x.Type) && v.Op == ir.SExt:
		s.Set(v, regs(vpmovm2d|ifWide(t, lanes), t, 0, s.Reg(x), 0))
	case legal.IsMask(x.Type):
		s.Set(v, s.masked(s.copyOf(s.IR.Const(t, 1)), x, nil))
	case v.Op == ir.SExt || v.Op == ir.ZExt:
		s.Set(v, s.unary([...]opcode{vpmovsxdq, vpmovzxdq}[v.Op-ir.SExt], t, x))
	case v.Op == ir.Trunc && s.avx512:
		s.Set(v, regs(vpmovqd, larger, s.Reg(x), 0, 0))
	case v.Op == ir.Trunc:
		s.Set(v, regs(vshufps, t, s.Reg(x), s.Make(t, regs(vextracti128, larger, s.Reg(x), 0, 1)), 0b10_00_10_00))
	case v.Op == ir.FConv:
		s.Set(v, s.unary([...]opcode{vcvtpd2ps, vcvtps2pd}[wide(t)], larger, x))
	case v.Op == ir.FToS && x.Op == ir.RoundEven && larger.Bits() == 32 && s.Owns(x):
		s.Set(v, s.unary(vcvtps2dq, t, x.Args[0]))
	case v.Op == legal.SignExtend:
		s.Set(v, regs(vpsrad, t, 0, s.step(vpslld, t, 0, s.Reg(x), 32-int(v.Imm)), 32-int(v.Imm)))
	case v.Op == legal.FromHalf:
		s.Set(v, s.fromHalves(t, x))
	case v.Op == legal.ToHalf:
		s.Set(v, regs(vpmovzxwd, t, 0, s.step(vcvtps2ph, t, s.Reg(x), 0, 0), 0))
	default:
		s.Set(v, s.unary(conversions[v.Op-ir.SToF][wide(x.Type)][wide(t)], larger, x))
	}
}

func (s *selector) fromHalves(t ir.Type, x *ir.Value) mach.Inst {
	in := inst(vcvtph2ps, t)
	switch {
	case s.Movable(x) && legal.Stored(x) == ir.I16:
		s.address(&in, x)
	case s.avx512:
		in.R[mach.B] = s.step(vpmovdw, t, s.Reg(x), 0, 0)
	default:
		in.R[mach.B] = s.pack(s.Reg(x), t, 2)
	}
	return in
}

// toFloat makes a conversion that gives a scalar float.
func (s *selector) toFloat(v *ir.Value) mach.Inst {
	t, x := v.Type, v.Args[0]
	switch v.Op {
	case ir.Bitcast:
		return s.unary(vmovd|ifWide(t, w1), t, x)
	case ir.FConv:
		return s.floatUnary([...]opcode{vcvtsd2ss, vcvtss2sd}[wide(t)], t, x)
	case legal.FromHalf:
		return regs(vcvtph2ps, t, 0, s.step(vmovd, t, 0, s.Reg(x), 0), 0)
	}
	// The other lanes come from a zero, which is never late.
	op := [...]opcode{vcvtsi2s, vcvtusi2s}[v.Op-ir.SToF] | scalarPrefix(t) | ifWide(x.Type, w1)
	return s.binary(op, t, mach.A, s.IR.Const(ir.F32, 0), x)
}
