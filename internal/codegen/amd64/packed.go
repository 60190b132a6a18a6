package amd64

import (
	"github.com/clove-cl/clove/internal/codegen/mach"
	"github.com/clove-cl/clove/internal/ir"
)

// packedOps has the instructions for bytes and for shorts.
var packedOps = [...][2]opcode{
	ir.Add: {vpaddb, vpaddw}, ir.Sub: {vpsubb, vpsubw}, ir.Mul: {0, vpmullw}, ir.MulHiU: {0, vpmulhuw},
	ir.MinS: {vpminsb, vpminsw}, ir.MinU: {vpminub, vpminuw}, ir.MaxS: {vpmaxsb, vpmaxsw}, ir.MaxU: {vpmaxub, vpmaxuw},
	ir.Shl: {0, vpsllw}, ir.ShrS: {0, vpsraw}, ir.ShrU: {0, vpsrlw}, ir.Abs: {vpabsb, vpabsw},
	ir.Eq: {vpcmpeqb, vpcmpeqw}, ir.LtS: {vpcmpgtb, vpcmpgtw},
	ir.Permute: {vpshufb, 0},
	ir.SExt:    {vpmovsxbw, vpmovsxwd}, ir.ZExt: {vpmovzxbw, vpmovzxwd},
}

// packed makes the last instruction of a Packed, an Unpack or a Pack.
func (s *selector) packed(v *ir.Value) mach.Inst {
	t, p, x := v.Type, v.PackedOp(), v.Args[0]
	short := p.Elem - ir.I8
	switch op := packedOps[p.Op][short]; {
	case v.Op == ir.Pack:
		return s.packHalves([...]opcode{vpackuswb, vpackusdw}[short], t, x, v.Args[1])
	case v.Op == ir.Unpack:
		return s.unpack(op, t, x, p.Half)
	case p.Op == ir.Abs:
		return s.unary(op, t, x)
	case p.Op >= ir.Shl && p.Op <= ir.ShrU:
		return regs(op, t, 0, s.Reg(x), int(v.Args[1].Imm%16))
	case p.Op.IsCompare() && s.avx512:
		mask := s.Make(t.Of(ir.I1), s.binary(op|evex, t, mach.A, v.Args[1], x))
		s.Func.Values[mask].Size = wholeMask
		return regs(vpmovm2b|opcode(short)*w1, t, 0, mask, 0)
	case p.Op.IsCompare():
		return s.binary(op, t, mach.A, v.Args[1], x)
	default:
		return s.binary(op, t, mach.A, x, v.Args[1])
	}
}

// packHalves puts right the order of an instruction that packs each 16 bytes by themselves.
func (s *selector) packHalves(op opcode, t ir.Type, low, high *ir.Value) mach.Inst {
	mixed := s.Make(t, s.binary(op, t, mach.A, low, high))
	pick := make([]int, t.Lanes()/2)
	for i := range pick {
		pick[i] = 2*i%len(pick) + 2*i/len(pick)
	}
	return s.shuffle(ir.I64.Vec(len(pick)), mixed, mixed, pick)
}

func (s *selector) unpack(op opcode, t ir.Type, x *ir.Value, half int) mach.Inst {
	in := inst(op, t)
	switch {
	case s.Reloadable(x):
		in.Disp = int32(half * t.Size() / 2)
		s.address(&in, x)
	case half == 0:
		in.R[mach.B] = s.Reg(x)
	case t.Size() == 16:
		in.R[mach.B] = s.step(vpshufd, t, 0, s.Reg(x), 0b11_10)
	default:
		in.R[mach.B] = s.Make(t, regs([...]opcode{vextracti128, vextracti64x4}[t.Size()/64], t, s.Reg(x), 0, 1))
	}
	return in
}

func (s *selector) dot(v, sum *ir.Value) mach.Inst {
	op := vpdpbusd
	if s.avx512 {
		op |= evex // the VEX form is another extension
	}
	in := s.binary(op, v.Type, mach.A, v.Args[0], v.Args[1])
	in.R[mach.Tied] = s.Reg(sum)
	return in
}
