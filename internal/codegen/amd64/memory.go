package amd64

import (
	"math/bits"

	"github.com/clove-cl/clove/internal/codegen/legal"
	"github.com/clove-cl/clove/internal/codegen/mach"
	"github.com/clove-cl/clove/internal/ir"
)

// address has in do the access, whose position a fault must name.
func (s *selector) address(in *mach.Inst, access *ir.Value) {
	in.Pos = access.Pos
	s.pointAt(in, access.Args[0])
}

func (s *selector) pointAt(in *mach.Inst, p *ir.Value) {
	in.Mem = mach.Address
	p = s.Displace(in, p, 0)
	// A sum that many accesses share is better kept in a register: Intel's cores split indexed operations.
	if p.Op == ir.PtrAdd && s.Near(p) && s.Uses(p) <= 2 {
		index, scale := s.Scaled(s.Displace(in, p.Args[1], 0))
		in.R[mach.Index], in.Scale = s.Reg(s.Displace(in, index, scale)), scale
		p = s.Displace(in, p.Args[0], 0)
	}
	in.R[mach.Base] = s.Reg(p)
}

// load selects the load from, with its result in v's register.
func (s *selector) load(v, from *ir.Value, signed bool) {
	t, size, mask := from.Type, legal.Stored(from).Size(), legal.MaskOf(from)
	in := inst(0, t)
	switch {
	case size < 4 && t.IsVector():
		in.Op = [...][2]opcode{{vpmovzxbd, vpmovsxbd}, {vpmovzxwd, vpmovsxwd}}[size-1][bit(signed)]
	case size < 4:
		in.Op = [...][2]opcode{{opMovzx8, opMovsx8}, {opMovzxW, opMovsxW}}[size-1][bit(signed)]
	case mach.IsGeneral(t):
		in.Op = opMov
	case mask != nil && !s.avx512:
		in.Op = vmaskmovps + ifWide(t, 1)
	default:
		in.Op = float(vmovups, t)
	}
	if mask != nil {
		in.R[mach.Mask], in.Flags = s.Reg(mask), mach.Zeroing
	}
	s.address(&in, from)
	s.Set(v, in)
}

func (s *selector) store(v *ir.Value) {
	x, size, mask := v.Args[1], legal.Stored(v).Size(), legal.MaskOf(v)
	t := x.Type
	in := inst(0, t)
	s.address(&in, v)
	if s.updateInPlace(in, v) {
		return
	}
	if mask != nil {
		in.R[mach.Mask] = s.Reg(mask)
	}
	switch n, immediate := immediateOf(x); {
	case !t.IsVector() && immediate && size >= 4:
		in.Op, in.Size, in.Imm = opStoreI, uint8(size), n
		s.Emit(in)
		return
	case mach.IsGeneral(t) && size == 1:
		in.Op = opStore8
	case mach.IsGeneral(t):
		in.Op, in.Size = opStore, uint8(size)
	case size < 4 && s.avx512:
		in.Op = [...]opcode{vpmovdb, vpmovdw}[size-1]
	case size < 4:
		in.R[mach.A], in.Size = s.pack(s.Reg(x), t, size), 16
		in.Op = [...]opcode{vmovdStore, vmovdStore | w1, vmovupsStore}[size*t.Lanes()/8]
	case mask != nil && !s.avx512:
		in.Op = vmaskmovps + 2 + ifWide(t, 1) | stores
	case v.Flags&ir.Streaming != 0:
		in.Op = vmovntps
	default:
		in.Op = float(vmovupsStore, t)
	}
	if in.R[mach.A] == 0 {
		in.R[mach.A] = s.Reg(x)
	}
	s.Emit(in)
}

// updateInPlace selects the store v together with a load from the same place and an operation on it.
func (s *selector) updateInPlace(in mach.Inst, v *ir.Value) bool {
	x := v.Args[1]
	hasMemoryForm := x.Op == ir.Add || x.Op == ir.Sub || isLogic(x)
	if !hasMemoryForm || !mach.IsGeneral(x.Type) || legal.Stored(v).Size() < 4 || !s.Owns(x) {
		return false
	}
	old, y := x.Args[0], x.Args[1]
	if !s.Movable(old) || old.Args[0] != v.Args[0] || legal.Stored(old) != legal.Stored(v) {
		return false
	}
	const toMemory = 2 // the opcode's direction bit
	if n, ok := immediateOf(y); ok {
		in.Op, in.Imm = withImmediate(generalOps[x.Op]), n
	} else {
		in.Op, in.R[mach.A] = generalOps[x.Op]&^commutes^toMemory, s.Reg(y)
	}
	in.Pos = old.Pos
	s.Emit(in)
	return true
}

// pack gathers the lowest size bytes of each lane of x, a t, at the bottom of a register.
func (s *selector) pack(x mach.Reg, t ir.Type, size int) mach.Reg {
	x = s.step(vpshufb, t, x, s.BytePattern(t, func(i int) int { return i/size*4%16 + i%size }), 0)
	switch {
	case t.Lanes() == 4:
		return x
	case size == 2:
		return s.step(vpermq, t, 0, x, 0b1000)
	}
	return s.step(vunpcklps, t.Vec(4), x, s.Make(t.Vec(4), regs(vextracti128, t, x, 0, 1)), 0)
}

// pieces moves a vector in pieces of 16 or 32 bytes.
func (s *selector) pieces(v *ir.Value) {
	data, size := legal.Data(v), legal.PieceBytes(v)
	ops := [...]opcode{vmovups, [...]opcode{vinserti128, vinserti64x4}[size/32]}
	var sofar mach.Reg
	if v.Op == ir.StorePieces {
		ops, sofar = [...]opcode{vmovupsStore, [...]opcode{vextracti128, vextracti64x4}[size/32]}, s.Reg(data)
	}
	for i, p := range v.Pieces() {
		in := regs(ops[min(i, 1)], data.Type, sofar, 0, i)
		if s.pointAt(&in, p); i == 0 {
			in.Size = uint8(size)
		}
		switch {
		case v.Op == ir.StorePieces:
			in.Flags = mach.Ordered
			s.Emit(in)
		case i < len(v.Args)-1:
			sofar = s.Make(v.Type, in)
		default:
			s.Set(v, in)
		}
	}
}

func (s *selector) scattered(v *ir.Value) {
	t, index := legal.Data(v).Type, v.Args[1]
	in := mach.Inst{Op: opGather, Imm: int32(vpgatherdd), Size: max(sizeOf(t), sizeOf(index.Type)), Mem: mach.Address}
	if v.Op == ir.Scatter {
		in.Op, in.Imm, in.R[mach.A] = opScatter, int32(vpscatterdd), s.Reg(v.Args[2])
	} else {
		in.R[mach.Dst], in.Flags = s.Reg(v), mach.EarlyDst
	}
	in.Imm |= int32(ifWide(t, w1) | ifWide(index.Type, 1))
	if base := s.Displace(&in, v.Args[0], 0); !base.IsInt(0) {
		in.R[mach.Base] = s.Reg(base)
	}
	in.R[mach.Index], in.Scale = s.Reg(index), uint8(bits.TrailingZeros64(v.Imm))
	if mask := legal.MaskOf(v); mask != nil {
		in.R[mach.Mask] = s.Reg(mask)
	}
	in.R[mach.Temp] = s.Temp(v.Args[len(v.Args)-1].Type)
	s.Emit(in)
}

func (s *selector) atomic(v *ir.Value) {
	var in mach.Inst
	switch {
	case v.Op == ir.Fence:
		s.Emit(mach.Inst{Op: opFence})
		return
	case v.Op == ir.CmpXchg:
		in = regs(opCmpXchg, v.Type, s.Reg(v.Args[1]), s.Reg(v.Args[2]), 0)
		in.Size, in.Flags = uint8(legal.Stored(v).Size()), mach.Clobbers
	case ir.AtomicOp(v.Imm) == ir.AtomicAdd:
		in = tied(opLockAdd, v.Type, s.Reg(v.Args[1]), 0)
	default:
		in = tied(opXchg, v.Type, s.Reg(v.Args[1]), 0)
	}
	s.address(&in, v)
	s.Set(v, in)
}
