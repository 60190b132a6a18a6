package amd64

import (
	"github.com/clove-cl/clove/internal/codegen/mach"
	"github.com/clove-cl/clove/internal/ir"
)

type encoder struct {
	*mach.Assembler
	avx512 bool
}

// general encodes an instruction with no more operands than these.
func (e *encoder) general(op opcode, size, reg int, rm operand) {
	e.encode(encoding{op: op, size: size, reg: reg, rm: rm})
}

func (e *encoder) immediate(op opcode, size int, rm operand, imm int32) {
	e.encode(encoding{op: withImmediate(op), size: size, rm: rm, imm: imm})
}

func withImmediate(op opcode) opcode { return opArithI | op>>3&7<<14 }

// A frame and the return address take Frame+FrameAlign bytes. The entry aligns its own frame, and
// keeps the stack pointer that it was given above it.

func (e *encoder) Prologue() {
	frame := int32(e.Func.Frame)
	if !e.Func.IsEntry {
		e.immediate(opSub, 8, register(rsp), frame+mach.FrameAlign-8)
		return
	}
	e.general(opMov, 8, rax, register(rsp))
	e.immediate(opSub, 8, register(rsp), frame+8)
	e.immediate(opAnd, 8, register(rsp), -mach.FrameAlign)
	e.general(opStore, 8, rax, memory(rsp, frame))
}

func (e *encoder) Epilogue() {
	if frame := int32(e.Func.Frame); e.Func.IsEntry {
		e.general(opMov, 8, rsp, memory(rsp, frame))
		e.bytes(0xc5, 0xf8, 0x77) // vzeroupper
	} else {
		e.immediate(opAdd, 8, register(rsp), frame+mach.FrameAlign-8)
	}
	e.bytes(0xc3)
}

func (e *encoder) Move(m *mach.Move, keepFlags bool) {
	place := func(l mach.Loc) operand {
		if l.IsReg() {
			return register(mach.PReg(l).Num())
		}
		return memory(rsp, int32(l-mach.Stack))
	}
	switch {
	case m.From == mach.Constant:
		e.constant(mach.PReg(m.To), &e.Func.Values[m.Value], keepFlags)
	case m.To.IsReg():
		e.load(mach.PReg(m.To), int(m.Size), place(m.From))
	default:
		e.store(mach.PReg(m.From), int(m.Size), place(m.To))
	}
}

func (e *encoder) load(r mach.PReg, size int, from operand) {
	op := [...]opcode{opMov, vmovups, kmov}[r.Class()]
	if op == vmovups && from.kind == inRegister {
		op = vmovaps
	}
	e.general(sized(op, r, size), size, r.Num(), from)
}

func (e *encoder) store(r mach.PReg, size int, to operand) {
	e.general(sized([...]opcode{opStore, vmovupsStore, kmovStore}[r.Class()], r, size), size, r.Num(), to)
}

// wholeMask is the size of a mask that has a bit for each byte.
const wholeMask = 8

func sized(move opcode, r mach.PReg, size int) opcode {
	if r.Class() == mach.Predicate && size == wholeMask {
		return move | w1
	}
	return move
}

func (e *encoder) pooled(leaf *ir.Value, size int) operand {
	return operand{kind: inPool, base: none, index: none, disp: int32(e.Pool(leaf, size))}
}

// itself encodes op with r as all its operands, which is how zeros and ones are made.
func (e *encoder) itself(op opcode, size, r int) {
	e.encode(encoding{op: op, size: size, reg: r, vvvv: r, rm: register(r)})
}

func (e *encoder) constant(to mach.PReg, v *mach.Value, keepFlags bool) {
	leaf, r, size := v.Leaf, to.Num(), int(v.Size)
	switch {
	case leaf.Op == ir.Undef:
	case v.Class == mach.General:
		e.integer(r, leaf.Imm, keepFlags)
	case v.Class == mach.Predicate && leaf.IsInt(0):
		e.itself(kxor, 32, r)
	case v.Class == mach.Predicate && leaf.IsInt(1) && leaf.Type.Lanes() >= 8:
		e.itself(forMask(kxnor, leaf.Type), 32, r)
	case v.Class == mach.Predicate:
		e.load(to, size, e.pooled(leaf, 4))
	case leaf.IsInt(0):
		e.itself(vpxor, 16, r)
	case leaf.IsInt(-1) && !e.avx512:
		e.itself(vpcmpeqd, size, r)
	case leaf.Op == ir.Const:
		e.general(broadcastOf(leaf.Type), size, r, e.pooled(leaf, leaf.Type.Elem().Size()))
	default:
		e.load(to, size, e.pooled(leaf, size))
	}
}

func (e *encoder) integer(r int, n uint64, keepFlags bool) {
	switch {
	case n == 0 && !keepFlags:
		e.general(opXor, 4, r, register(r))
	case n>>32 == 0:
		if r >= 8 {
			e.bytes(0x41)
		}
		e.bytes(0xb8 | byte(r&7))
		e.word(int32(n))
	case int64(n) == int64(int32(n)):
		e.encode(encoding{op: opStoreI, size: 8, rm: register(r), imm: int32(n)})
	default:
		e.bytes(0x48|high(r, 3), 0xb8|byte(r&7))
		e.word(int32(n))
		e.word(int32(n >> 32))
	}
}

// number is the register in a slot, or none.
func number(in *mach.Inst, slot int) int {
	if in.R[slot] == 0 {
		return none
	}
	return in.P[slot].Num()
}

// source is in's memory operand, or else B, or else Dst. It says too whether that is one lane for all.
func (e *encoder) source(in *mach.Inst) (rm operand, broadcast bool) {
	switch {
	case in.Mem == mach.Address:
		rm = operand{inMemory, number(in, mach.Base), number(in, mach.Index), in.Scale, in.Disp}
		return rm, in.Flags&mach.Broadcast != 0
	case in.Folded() && e.Func.Values[in.R[mach.B]].Leaf != nil:
		leaf := e.Func.Values[in.R[mach.B]].Leaf
		if in.Op&(legacy|bmi) != 0 || in.Op&familyField == macro {
			return e.pooled(leaf, 8), false
		}
		broadcast = e.avx512 && in.Op&bcast != 0 && leaf.Op != ir.ConstVec && leaf.Type.Elem().Size() <= extent(in.Op, 0, true)
		return e.pooled(leaf, extent(in.Op, int(in.Size), broadcast)), broadcast
	case in.Folded() || in.Mem != mach.NoMemory:
		return memory(rsp, e.Func.FrameOffset(in)), false
	case in.R[mach.B] != 0:
		return register(number(in, mach.B)), false
	}
	return register(number(in, mach.Dst)), false
}

func (e *encoder) Inst(in *mach.Inst) {
	rm, broadcast := e.source(in)
	switch {
	case in.Kind == mach.Get:
		e.load(in.P[mach.Dst], int(in.Size), rm)
	case in.Kind == mach.Put:
		e.store(in.P[mach.A], int(in.Size), rm)
	case in.Kind == mach.Call:
		e.bytes(0xe8)
		e.ReferToCallee(in)
		e.word(0)
	case in.Kind == mach.Trap:
		e.bytes(0x0f, 0x0b)
	case in.Op&familyField == macro:
		e.macro(in, rm)
	default:
		e.encode(fields(in, rm, broadcast))
	}
}

// fields deals in's operands out to the fields of the encoding.
func fields(in *mach.Inst, rm operand, broadcast bool) encoding {
	x := encoding{op: in.Op, size: int(in.Size), rm: rm, broadcast: broadcast, imm: in.Imm, zeroing: in.Flags&mach.Zeroing != 0}
	switch dst, a := number(in, mach.Dst), number(in, mach.A); {
	case in.Op&digit != 0:
		x.vvvv = max(dst, 0)
	case in.Op&stores != 0 || dst == none:
		x.reg = a
	default:
		x.reg, x.vvvv = dst, max(a, 0)
	}
	switch mask := number(in, mach.Mask); {
	case mask == none:
	case in.P[mach.Mask].Class() == mach.Predicate:
		x.mask = mask
	case in.Op&mapField == map3A:
		x.op, x.imm = x.op|imm8, int32(mask<<4)
	default:
		x.vvvv = mask
	}
	return x
}

func (e *encoder) macro(in *mach.Inst, rm operand) {
	const lock = 0xf0
	size, dst, a, b := int(in.Size), number(in, mach.Dst), number(in, mach.A), number(in, mach.B)
	switch in.Op {
	case opSum:
		switch dst {
		case a:
			e.general(opAdd, size, dst, rm)
		case b:
			e.general(opAdd, size, dst, register(a))
		default:
			e.general(opLea, size, dst, operand{kind: inMemory, base: a, index: b})
		}
	case opSumI:
		if dst == a {
			e.immediate(opAdd, size, register(dst), in.Imm)
		} else {
			e.general(opLea, size, dst, memory(a, in.Imm))
		}
	case opSet:
		e.general(opSetcc|opcode(in.Imm), 4, 0, rm)
		e.general(opMovzx8, 4, dst, rm)
	case opQuotient, opUpper:
		e.wideArithmetic(in, rm)
	case opCmpXchg:
		e.general(opMov, size, rax, register(a))
		e.bytes(lock)
		e.general(opCas, size, b, rm)
		e.general(opMov, size, dst, register(rax))
	case opLockAdd:
		e.bytes(lock)
		e.general(opXadd, size, dst, rm)
	case opFence:
		e.bytes(lock)
		e.immediate(opOr, 4, memory(rsp, 0), 0)
	case opGather, opScatter:
		e.scattered(in, rm)
	}
}

// wideArithmetic multiplies or divides in RDX and RAX.
func (e *encoder) wideArithmetic(in *mach.Inst, rm operand) {
	op, size, result := opcode(in.Imm), int(in.Size), rax
	e.general(opMov, size, rax, register(number(in, mach.A)))
	switch op {
	case opDivU:
		e.integer(rdx, 0, false)
	case opDivS:
		if size == 8 {
			e.bytes(0x48)
		}
		e.bytes(0x99) // cdq or cqo
	}
	e.general(op, size, 0, rm)
	if in.Op == opUpper {
		result = rdx
	}
	e.general(opMov, size, number(in, mach.Dst), register(result))
}

// scattered encodes a gather or a scatter, which destroys its mask and so gets a copy in Temp.
func (e *encoder) scattered(in *mach.Inst, rm operand) {
	rm.kind = inLanes
	x := encoding{op: opcode(in.Imm), size: int(in.Size), reg: number(in, mach.A), rm: rm}
	temp := number(in, mach.Temp)
	switch mask := number(in, mach.Mask); {
	case mask != none:
		e.load(in.P[mach.Temp], int(e.Func.Values[in.R[mach.Temp]].Size), register(mask))
	case e.avx512:
		e.encode(encoding{op: kxnor, size: 32, reg: temp, rm: register(0)}) // from k0, which is never written
	default:
		e.itself(vpcmpeqd, x.size, temp)
	}
	if in.Op == opGather {
		x.reg = number(in, mach.Dst)
		e.itself(vpxor, 16, x.reg) // or it would wait for the register's last value
	}
	if e.avx512 {
		x.mask = temp
	} else {
		x.vvvv = temp
	}
	e.encode(x)
}
