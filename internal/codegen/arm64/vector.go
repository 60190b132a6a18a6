package arm64

import (
	"github.com/clove-cl/clove/internal/codegen/legal"
	"github.com/clove-cl/clove/internal/codegen/mach"
	"github.com/clove-cl/clove/internal/ir"
)

// step emits an instruction with a new vector register for its result.
func (s *selector) step(op uint32, sources ...mach.Reg) mach.Reg {
	return s.Make(ir.F64, inst(op, sources...))
}

// vectorOps has the operations that are one instruction. A comparison's has its operands the other way round.
var vectorOps = [...]uint32{
	ir.Add: vAdd, ir.Sub: vSub, ir.Mul: vMul, ir.Abs: vAbs, ir.Clz: vClz,
	ir.MinS: vSmin, ir.MinU: vSmin | unsigned, ir.MaxS: vSmax, ir.MaxU: vSmax | unsigned,
	ir.Eq: vCmeq, ir.LtS: vCmgt, ir.LeS: vCmge, ir.LtU: vCmgt | unsigned, ir.LeU: vCmge | unsigned,
	ir.FEq: vFcmeq, ir.FLt: vFcmgt, ir.FLe: vFcmge,
}

// vector makes the last instruction of a vector.
func (s *selector) vector(v *ir.Value) mach.Inst {
	t, args, size := v.Type, v.Args, if64(v.Type, wide)
	if dot, sum := s.DotAndSum(v); dot != nil {
		return into(s.Reg(sum), s.on(vSdot|either(dot.Op == ir.DotU, unsigned, 0), dot.Args...))
	}
	switch v.Op {
	case ir.And, ir.Or, ir.Xor:
		return s.vectorLogic(v)
	case ir.Shl, ir.ShrS, ir.ShrU, ir.Rotl:
		return s.vectorShift(v)
	case ir.Select:
		return into(s.Reg(args[2]), s.on(vBit, args[1], args[0]))
	case ir.FMul, ir.Fma:
		return s.product(v)
	case ir.MulHiS, ir.MulHiU:
		op := vSmull | either(v.Op == ir.MulHiU, unsigned, 0)
		return inst(vUzp1|vSecond, s.Make(t, s.on(op, args...)), s.Make(t, s.on(op|upper, args...)))
	case legal.MulWideS, legal.MulWideU:
		return inst(vSmull|either(v.Op == legal.MulWideU, unsigned, 0), s.lowerHalves(args[0]), s.lowerHalves(args[1]))
	case ir.Packed, ir.Unpack, ir.Pack:
		return s.packed(v)
	case ir.Popcount:
		in := s.on(vCnt, args[0])
		for width := 8; width < t.Bits(); width *= 2 {
			in = inst(vUaddlp|uint32(width/16)<<22, s.Make(t, in))
		}
		return in
	}
	switch {
	case v.Op > ir.Select:
		return s.reshape(v)
	case v.Op.IsCompare():
		return s.on(vectorOps[v.Op]|size, args[1], args[0])
	case t.IsFloat():
		return s.on(floatOps[v.Op][1]|size, args...)
	}
	return s.on(vectorOps[v.Op]|size, args...)
}

// lowerHalves packs the lower halves of x's two lanes.
func (s *selector) lowerHalves(x *ir.Value) mach.Reg {
	switch x.Op {
	case ir.SExt, ir.ZExt:
		return s.Reg(x.Args[0])
	case ir.Const:
		return s.Const(ir.I32.Vec(4), x.Imm)
	}
	return s.Make(x.Type, narrow(32, s.Reg(x)))
}

func (s *selector) vectorLogic(v *ir.Value) mach.Inst {
	if x := legal.Negated(v); x != nil {
		return s.on(vNot, x)
	}
	if x, y, ok := s.AndNot(v); ok {
		return s.on(vBic, y, x)
	}
	return s.on([...]uint32{vAnd, vOrr, vEor}[v.Op-ir.And], v.Args...)
}

func (s *selector) vectorShift(v *ir.Value) mach.Inst {
	x, count, width := s.Reg(v.Args[0]), v.Args[1], uint32(v.Type.Bits())
	sign, size := either(v.Op == ir.ShrU, unsigned, 0), if64(v.Type, wide)
	switch n := uint32(count.Imm) % width; {
	case count.Op != ir.Const && v.Op == ir.Shl:
		return inst(vSshl|size, x, s.Reg(count))
	case count.Op != ir.Const:
		return inst(vSshl|size|sign, x, s.step(vNeg|size, s.Reg(count)))
	case v.Op == ir.Rotl && n != 0:
		return into(s.step(vShl|(width+n)<<16, x), inst(vSri|(width+n)<<16, x))
	default:
		return shiftBy(v.Op, x, width, n)
	}
}

func shiftBy(op ir.Op, x mach.Reg, width, n uint32) mach.Inst {
	if op == ir.Shl || n == 0 {
		return inst(vShl|(width+n)<<16, x)
	}
	return inst(vSshr|either(op == ir.ShrU, unsigned, 0)|(2*width-n)<<16, x)
}

// product makes a multiplication or a multiply-add, in which a factor that is a splat may stay a scalar.
func (s *selector) product(v *ir.Value) mach.Inst {
	a, b, ops := v.Args[0], v.Args[1], [2]uint32{vFmul, vFmulBy}
	if v.Op == ir.Fma {
		var negated bool
		if a, b, negated = s.factors(v); negated {
			ops = [2]uint32{vFmls, vFmlsBy}
		} else {
			ops = [2]uint32{vFmla, vFmlaBy}
		}
	}
	if a.Op == ir.Splat && s.Near(a) {
		a, b = b, a
	}
	op := ops[0]
	if b.Op == ir.Splat && s.Near(b) {
		op, b = ops[1], b.Args[0]
	}
	in := s.on(op|if64(v.Type, wide), a, b)
	if v.Op == ir.Fma {
		in.R[mach.Tied] = s.Reg(v.Args[2])
	}
	return in
}

// widen makes an instruction that widens the lanes of x, which is half of a register.
func (s *selector) widen(op uint32, x *ir.Value) mach.Inst {
	if x.Op == legal.High {
		return s.on(op|upper, x.Args[0])
	}
	return s.on(op, x)
}

// reshape makes conversions, and the operations that move lanes.
func (s *selector) reshape(v *ir.Value) mach.Inst {
	t, x := v.Type, v.Args[0]
	switch v.Op {
	case ir.SExt, ir.ZExt:
		return s.widen(vSshll|either(v.Op == ir.ZExt, unsigned, 0)|32<<16, x)
	case ir.Trunc:
		return narrow(32, s.Reg(x))
	case ir.FConv:
		if t.Bits() == 64 {
			return s.widen(vFcvtl|wide, x)
		}
		return s.on(vFcvtn|wide, x)
	case ir.SToF, ir.UToF, ir.FToS, ir.FToU:
		return s.convert(v)
	case legal.SignExtend:
		return inst(vSshr|uint32(32+v.Imm)<<16, s.step(vShl|uint32(64-v.Imm)<<16, s.Reg(x)))
	case legal.FromHalf:
		return inst(vFcvtl, s.Make(t, narrow(16, s.Reg(x))))
	case legal.ToHalf:
		return inst(vSshll|unsigned|16<<16, s.step(vFcvtn, s.Reg(x)))
	}
	return s.rearrange(v)
}

// convert goes between integers and floats, at the greater of their widths.
func (s *selector) convert(v *ir.Value) mach.Inst {
	t, x := v.Type, v.Args[0]
	sign := either(v.Op == ir.UToF || v.Op == ir.FToU, unsigned, 0)
	op := either(t.IsFloat(), vScvtf, vFcvtzs) | sign
	switch {
	case t.Bits() > x.Type.Bits():
		return inst(op|wide, s.Make(t, s.widen(either(t.IsFloat(), vSshll|sign|32<<16, vFcvtl|wide), x)))
	case t.Bits() < x.Type.Bits():
		return inst(vSqxtn|sign, s.step(op|wide, s.Reg(x)))
	}
	return s.on(op|if64(t, wide), x)
}
