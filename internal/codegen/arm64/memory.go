package arm64

import (
	"github.com/clove-cl/clove/internal/codegen/legal"
	"github.com/clove-cl/clove/internal/codegen/mach"
	"github.com/clove-cl/clove/internal/ir"
)

// access makes the instruction op for the load or store v.
func (s *selector) access(op uint32, class mach.Class, v *ir.Value) mach.Inst {
	size := legal.Stored(v).Size() * legal.Data(v).Type.Lanes()
	in := mach.Inst{Op: accessOp(op, class, size), Size: uint8(size), Mem: mach.Address, Pos: v.Pos}
	p := s.Displace(&in, v.Args[0], 0)
	if in.Disp == 0 && p.Op == ir.PtrAdd && s.Near(p) && s.Uses(p) == 1 {
		if index, scale := s.Scaled(p.Args[1]); scale == 0 || 1<<scale == size {
			in.R[mach.Index], in.Scale, p = s.Reg(index), scale, p.Args[0]
		}
	}
	in.R[mach.Base] = s.Reg(p)
	return in
}

func classOf(t ir.Type) mach.Class {
	if mach.IsGeneral(t) {
		return mach.General
	}
	return mach.Vector
}

func (s *selector) load(v *ir.Value, signed bool) mach.Inst {
	t, stored := v.Type, legal.Stored(v)
	in := s.access(either(signed && !t.IsVector(), opLdrs, opLdr), classOf(t), v)
	for width := stored.Bits(); width < 32 && t.IsVector(); width *= 2 {
		in = inst(vSshll|either(signed, 0, unsigned)|uint32(width)<<16, s.Make(t, in))
	}
	return in
}

// narrow keeps the lower half of each lane of x, which leaves lanes of that many bits.
func narrow(bits int, x mach.Reg) mach.Inst { return inst(vXtn|uint32(bits/16)<<22, x) }

func (s *selector) store(v *ir.Value) {
	t, stored, x := v.Args[1].Type, legal.Stored(v), s.Reg(v.Args[1])
	for width := 16; width >= stored.Bits() && t.IsVector(); width /= 2 {
		x = s.Make(t, narrow(width, x))
	}
	in := s.access(opStr, classOf(t), v)
	in.R[mach.A] = x
	s.Emit(in)
}

func (s *selector) prefetch(v *ir.Value) {
	in := mach.Inst{Op: opPrfm, Size: 8, Mem: mach.Address}
	in.R[mach.Base] = s.Reg(s.Displace(&in, v.Args[0], 0))
	s.Emit(in)
}

var atomicOps = [...]int32{ir.AtomicAdd: opAdd, ir.AtomicAnd: opAnd, ir.AtomicOr: opOrr, ir.AtomicXor: opEor, ir.AtomicXchg: opMov}

func (s *selector) atomic(v *ir.Value) mach.Inst {
	in := s.on(opCmpXchg, v.Args[1:]...)
	if v.Op == ir.Atomic {
		in.Op, in.Imm = opAtomic, atomicOps[v.Imm]
	}
	in.R[mach.Base], in.Size, in.Flags = s.Reg(v.Args[0]), uint8(legal.Stored(v).Size()), mach.EarlyDst
	return in
}
