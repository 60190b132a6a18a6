package amd64

import (
	"github.com/clove-cl/clove/internal/codegen/legal"
	"github.com/clove-cl/clove/internal/codegen/mach"
	"github.com/clove-cl/clove/internal/ir"
)

type selector struct {
	*mach.Selector
	avx512, vnni bool
}

// sizeOf is the size of an operation on t.
func sizeOf(t ir.Type) uint8 {
	if mach.IsGeneral(t) {
		return uint8(max(4, t.Size()))
	}
	return uint8(max(16, t.Size()))
}

// ifWide returns bits if t's lanes have 64 bits, and otherwise nothing.
func ifWide(t ir.Type, bits opcode) opcode {
	if t.Bits() == 64 {
		return bits
	}
	return 0
}

func (s *selector) Value(v *ir.Value) {
	if s.ExtendsLoad(v) {
		s.load(v, v.Args[0], true)
		return
	}
	switch v.Op {
	case ir.Load:
		s.load(v, v, false)
	case ir.Store:
		s.store(v)
	case ir.LoadPieces, ir.StorePieces:
		s.pieces(v)
	case ir.Gather, ir.Scatter:
		s.scattered(v)
	case ir.Atomic, ir.CmpXchg, ir.Fence:
		s.atomic(v)
	case ir.Prefetch:
		in := inst(opPrefetch, ir.I32)
		s.address(&in, v)
		s.Emit(in)
	case ir.Extract:
		s.extract(v)
	default:
		switch {
		case legal.IsMask(v.Type):
			s.mask(v)
		case mach.IsGeneral(v.Type):
			s.scalar(v)
		default:
			s.vector(v)
		}
	}
}

// inst starts an instruction on t.
func inst(op opcode, t ir.Type) mach.Inst { return mach.Inst{Op: op, Size: sizeOf(t)} }

// regs makes an instruction on t whose operands are all in registers.
func regs(op opcode, t ir.Type, a, b mach.Reg, imm int) mach.Inst {
	in := inst(op, t)
	in.R[mach.A], in.R[mach.B], in.Imm = a, b, int32(imm)
	return in
}

// step is Make for an instruction on t whose B may be a constant from the pool.
func (s *selector) step(op opcode, t ir.Type, a, b mach.Reg, imm int) mach.Reg {
	in := regs(op, t, a, b, imm)
	if s.Func.Values[b].Leaf != nil && op&digit == 0 {
		in.Flags = mach.Foldable
	}
	return s.Make(t, in)
}

// unary makes an instruction on t that reads x.
func (s *selector) unary(op opcode, t ir.Type, x *ir.Value) mach.Inst {
	in := inst(op, t)
	s.source(&in, x)
	return in
}

// binary makes an instruction on t that reads x, in the slot given, and y.
func (s *selector) binary(op opcode, t ir.Type, slot int, x, y *ir.Value) mach.Inst {
	in := inst(op, t)
	if op&commutes != 0 && s.folds(op, x) && !s.folds(op, y) {
		x, y = y, x
	}
	in.R[slot] = s.Reg(x)
	s.source(&in, y)
	return in
}

// loadFor returns the load that op can do itself to get x, if any, and whether it is of one lane for all.
func (s *selector) loadFor(op opcode, x *ir.Value) (load *ir.Value, broadcast bool) {
	for x.Op == ir.Bitcast && s.Owns(x) {
		x = x.Args[0]
	}
	broadcasts := s.avx512 && op&bcast != 0
	if broadcasts && x.Op == ir.Splat && s.Owns(x) && x.Type.Elem().Size() == extent(op, 0, true) {
		x, broadcast = x.Args[0], true
	}
	// A scalar is too short for an instruction that reads a whole vector.
	fits := broadcast || x.Type.IsVector() || op&(legacy|bmi) != 0 || op&extentField == single
	if fits && s.Movable(x) && legal.Stored(x).Size() >= 4 {
		return x, broadcast
	}
	return nil, false
}

func (s *selector) folds(op opcode, x *ir.Value) bool {
	load, _ := s.loadFor(op, x)
	return load != nil
}

// source makes x the operand of in that may be in memory.
func (s *selector) source(in *mach.Inst, x *ir.Value) {
	if in.Op&(digit|legacy) == digit && !s.avx512 {
		in.R[mach.B] = s.Reg(x)
		return
	}
	load, broadcast := s.loadFor(in.Op, x)
	if load == nil {
		in.R[mach.B] = s.Reg(x)
		in.Flags |= mach.Foldable
		return
	}
	s.address(in, load)
	if broadcast {
		in.Flags |= mach.Broadcast
	}
}

// immediateOf returns x if it is a constant that an instruction on its type can hold.
func immediateOf(x *ir.Value) (int32, bool) {
	if x.Op != ir.Const {
		return 0, false
	}
	if x.Type == ir.I1 {
		return int32(x.Imm), true
	}
	return int32(x.Int()), x.Int() == int64(int32(x.Int()))
}
