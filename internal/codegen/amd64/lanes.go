package amd64

import (
	"github.com/clove-cl/clove/internal/codegen/legal"
	"github.com/clove-cl/clove/internal/codegen/mach"
	"github.com/clove-cl/clove/internal/ir"
)

func broadcastOf(t ir.Type) opcode { return [...]opcode{vbroadcastss, vpbroadcastq}[wide(t)] }

// rearrange selects the operations that move lanes.
func (s *selector) rearrange(v *ir.Value) {
	t := v.Type
	switch v.Op {
	case ir.Splat:
		s.Set(v, s.splat(t, v.Args[0]))
	case ir.Build:
		s.Set(v, s.build(t, v.Args))
	case legal.High:
		s.Set(v, regs([...]opcode{vextracti128, vextracti64x4}[sizeOf(t)/32], v.Args[0].Type, s.Reg(v.Args[0]), 0, 1))
	case legal.Concat:
		s.Set(v, s.concat(t, v.Args[0], v.Args[1]))
	case ir.Shuffle:
		s.Set(v, s.shuffle(t, s.Reg(v.Args[0]), s.Reg(v.Args[1]), v.Aux.([]int)))
	case ir.Permute:
		s.Set(v, s.permute(t, v.Args[0], v.Args[1]))
	case legal.Compress:
		in := inst(vpcompressd|ifWide(t, lanes), t)
		in.R[mach.A], in.R[mach.Mask], in.R[mach.Tied] = s.Reg(v.Args[0]), s.Reg(v.Args[1]), s.Reg(v.Args[2])
		s.Set(v, in)
	default:
		panic(mach.Unsupported(v))
	}
}

func (s *selector) splat(t ir.Type, x *ir.Value) mach.Inst {
	op := broadcastOf(t)
	switch {
	case x.Op == ir.Extract && x.Imm == 0:
		return regs(op, t, 0, s.Reg(x.Args[0]), 0)
	case x.Type.IsFloat() || s.folds(op, x):
		return s.unary(op, t, x)
	case s.avx512:
		return regs(vpbroadcastR|ifWide(t, lanes), t, 0, s.Reg(x), 0)
	}
	return regs(op, t, 0, s.step(vmovd|ifWide(t, w1), ir.F64, 0, s.Reg(x), 0), 0)
}

func insertHalf(t ir.Type, low, high mach.Reg) mach.Inst {
	return regs([...]opcode{vinserti128, vinserti64x4}[sizeOf(t)/64], t, low, high, 1)
}

func (s *selector) concat(t ir.Type, low, high *ir.Value) mach.Inst {
	if low.Op != ir.Trunc || high.Op != ir.Trunc {
		return insertHalf(t, s.Reg(low), s.Reg(high))
	}
	evens := make([]int, t.Lanes())
	for i := range evens {
		evens[i] = 2 * i
	}
	return s.shuffle(t, s.Reg(low.Args[0]), s.Reg(high.Args[0]), evens)
}

func (s *selector) build(t ir.Type, scalars []*ir.Value) mach.Inst {
	if n := len(scalars) / 2; sizeOf(t) > 16 {
		half := t.Vec(n)
		return insertHalf(t, s.Make(half, s.build(half, scalars[:n])), s.Make(half, s.build(half, scalars[n:])))
	}
	var sofar mach.Reg
	if t.IsFloat() {
		sofar = s.Reg(scalars[0])
	} else {
		sofar = s.Make(t, s.unary(vmovd|ifWide(t, w1), t, scalars[0]))
	}
	var in mach.Inst
	for i, x := range scalars[1:] {
		if i > 0 {
			sofar = s.Make(t, in)
		}
		switch op := vpinsrd | ifWide(t, w1); {
		case !t.IsFloat() || s.folds(op, x):
			in = s.unary(op, t, x)
			in.R[mach.A], in.Imm = sofar, int32(i+1)
		case t.Bits() == 32:
			in = regs(vinsertps, t, sofar, s.Reg(x), (i+1)<<4)
		default:
			in = regs(vpunpcklqdq, t, sofar, s.Reg(x), 0)
		}
	}
	return in
}

// fromSlot makes op read the lane that v extracts from the stack, if many lanes of that vector are
// wanted: a store and loads are then cheaper than shuffles.
func (s *selector) fromSlot(op opcode, t ir.Type, v *ir.Value) (in mach.Inst, ok bool) {
	const maxShuffled = 2 // lanes of one vector
	if v.Op != ir.Extract || v.Imm == 0 || !s.Near(v) {
		return in, false
	}
	if s.Extracts(v.Args[0]) <= maxShuffled || s.Func.Values[s.Reg(v.Args[0])].Leaf != nil {
		return in, false
	}
	in = regs(op, t, 0, s.Reg(v.Args[0]), 0)
	in.Disp, in.Flags = int32(v.Imm)*int32(v.Type.Size()), mach.FromSlot
	return in, true
}

func (s *selector) extract(v *ir.Value) {
	t, x := v.Type, v.Args[0]
	offset, load := int(v.Imm)*t.Size(), opMov
	if t.IsFloat() {
		load = float(vmovups, t)
	}
	if in, ok := s.fromSlot(load, t, v); ok {
		s.Set(v, in)
		return
	}
	part := s.Reg(x)
	if offset >= 16 {
		part = s.Make(ir.F64, regs(vextracti128, x.Type, part, 0, offset/16))
	}
	switch offset %= 16; {
	case t.IsFloat():
		s.Set(v, regs(vpshufd, t, 0, part, 0b11_10_01_00>>(offset/2)))
	case offset == 0:
		s.Set(v, regs(vmovdStore|ifWide(t, w1), ir.F64, part, 0, 0))
	default:
		s.Set(v, regs(vpextrd|ifWide(t, w1), ir.F64, part, 0, offset/t.Size()))
	}
}

func (s *selector) permute(t ir.Type, x, index *ir.Value) mach.Inst {
	if sizeOf(t) == 16 {
		return s.binary(vpermilps, t, mach.A, x, index)
	}
	in := s.unary(vpermd, t, x)
	if in.R[mach.A] = s.Reg(index); t.Bits() == 32 {
		return in
	}
	indices := s.step(vpmovzxdq, t, 0, in.R[mach.A], 0)
	if s.avx512 {
		in.Op, in.R[mach.A] = vpermd|lanes|evex, indices
		return in
	}
	// Lane i is the words 2i and 2i+1.
	twice := s.step(vpshufd, t, 0, s.step(vpaddd, t, indices, indices, 0), 0b10_10_00_00)
	in.R[mach.A] = s.step(vpor, t, twice, s.Const(t, 1<<32), 0)
	return in
}
