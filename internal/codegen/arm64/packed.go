package arm64

import (
	"github.com/clove-cl/clove/internal/codegen/mach"
	"github.com/clove-cl/clove/internal/ir"
)

// packed makes the last instruction of a Packed, an Unpack or a Pack.
func (s *selector) packed(v *ir.Value) mach.Inst {
	const sizeField = 3 << 22
	p, x := v.PackedOp(), v.Args[0]
	size, width := uint32(p.Elem-ir.I8)<<22, uint32(p.Elem.Bits())
	if v.Op == ir.Unpack {
		return s.on(vSshll|either(p.Op == ir.ZExt, unsigned, 0)|uint32(p.Half)*upper|width<<16, x)
	}
	switch y := v.Args[1]; {
	case v.Op == ir.Pack:
		return into(s.Make(v.Type, s.on(vSqxtun|size, x)), s.on(vSqxtun|size|upper, y))
	case p.Op >= ir.Shl && p.Op <= ir.ShrU:
		return shiftBy(p.Op, s.Reg(x), width, uint32(y.Imm)%width)
	case p.Op == ir.MulHiU:
		op := vSmull&^sizeField | size | unsigned
		return inst(vUzp1&^sizeField|size|vSecond, s.Make(v.Type, s.on(op, x, y)), s.Make(v.Type, s.on(op|upper, x, y)))
	case p.Op == ir.Permute:
		return inst(vTbl, s.Reg(x), s.Reg(y))
	case p.Op == ir.Abs:
		return s.on(vAbs&^sizeField|size, x)
	case p.Op.IsCompare():
		return s.on(vectorOps[p.Op]&^sizeField|size, y, x)
	default:
		return s.on(vectorOps[p.Op]&^sizeField|size, x, y)
	}
}
