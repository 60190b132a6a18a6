package arm64

import (
	"encoding/binary"
	"math/bits"

	"github.com/clove-cl/clove/internal/codegen/mach"
	"github.com/clove-cl/clove/internal/ir"
)

type encoder struct{ *mach.Assembler }

func (e *encoder) word(w uint32) { e.Code = binary.LittleEndian.AppendUint32(e.Code, w) }

func (e *encoder) op(op, d, n, m uint32) { e.word(op | d | n<<5 | m<<16) }

func number(l mach.Loc) uint32 { return uint32(mach.PReg(l).Num()) }

// addTo encodes d = n + offset, where both may be the stack pointer.
func (e *encoder) addTo(d, n uint32, offset int32) {
	if op, ok := addImmediate(int64(offset)); ok {
		e.op(op|sf, d, n, 0)
		return
	}
	e.integer(status, uint64(offset))
	e.op(opAddSP, d, n, status)
}

// addImmediate returns the instruction that adds n, if there is one.
func addImmediate(n int64) (op uint32, ok bool) {
	if op = opAddI; n < 0 {
		op, n = opSubI, -n
	}
	if n&^0xfff000 == 0 && n != 0 {
		return op | 1<<22 | uint32(n>>12)<<10, true
	}
	return op | uint32(n)<<10, n&^0xfff == 0
}

func (e *encoder) Prologue() {
	frame := int32(e.Func.Frame)
	e.addTo(sp, sp, -frame-mach.FrameAlign)
	e.access(accessOp(opStr, mach.General, 8), 8, link, sp, frame)
	if e.Func.IsEntry {
		e.ReferToPool(0)
		e.op(opAdr, poolBase, 0, 0)
		e.op(opMovz, scratch, 0, 0)
		e.op(opMovk|1<<21, scratch, 0, 0)
		e.op(opAdd|sf, poolBase, poolBase, scratch)
	}
}

func (e *encoder) Epilogue() {
	frame := int32(e.Func.Frame)
	e.access(accessOp(opLdr, mach.General, 8), 8, link, sp, frame)
	e.addTo(sp, sp, frame+mach.FrameAlign)
	e.word(opRet)
}

func (e *encoder) Patch(code []byte, distance int) {
	set := func(at int, field uint32) {
		binary.LittleEndian.PutUint32(code[at:], binary.LittleEndian.Uint32(code[at:])|field)
	}
	if binary.LittleEndian.Uint32(code) == opBl {
		set(0, uint32(distance/4)&(1<<26-1))
	} else {
		set(4, uint32(distance)&0xffff<<5)
		set(8, uint32(distance)>>16<<5)
	}
}

func (e *encoder) JumpSize(cond uint8, distance int) int {
	if cond == mach.Always || distance >= -1<<20 && distance < 1<<20 {
		return 4
	}
	return 8
}

// conditional is the field of a conditional branch that goes that far.
func conditional(distance int) uint32 { return uint32(distance/4) & (1<<19 - 1) << 5 }

func (e *encoder) Jump(cond uint8, distance, size int) {
	if cond != mach.Always && size == 4 {
		e.word(opBcond | conditional(distance) | uint32(cond))
		return
	}
	if size == 8 {
		e.word(opBcond | conditional(8) | uint32(cond^1))
	}
	e.word(opB | uint32((distance+4-size)/4)&(1<<26-1))
}

func (e *encoder) Pad(size int) {
	for ; size > 0; size -= 4 {
		e.word(opNop)
	}
}

// accessOp completes a load or a store for that many bytes of a register.
func accessOp(op uint32, class mach.Class, size int) uint32 {
	if size == 16 {
		return op | simd128
	}
	return op | uint32(bits.TrailingZeros(uint(size)))<<30 | simd*uint32(class)
}

// The other forms of an access, as changes to that with an unsigned offset.
const (
	unscaled = 1 << 24
	indexed  = unscaled | 1<<21 | 0x6800
)

func (e *encoder) access(op uint32, size int32, data, base uint32, offset int32) {
	switch {
	case offset >= 0 && offset%size == 0 && offset/size < 1<<12:
		e.op(op|uint32(offset/size)<<10, data, base, 0)
	case offset >= -256 && offset < 256:
		e.op(op^unscaled|uint32(offset)&0x1ff<<12, data, base, 0)
	default:
		e.integer(scratch, uint64(offset))
		e.op(op^indexed, data, base, scratch)
	}
}

func (e *encoder) frameAccess(op uint32, r mach.PReg, size uint8, offset int32) {
	e.access(accessOp(op, r.Class(), int(size)), int32(size), uint32(r.Num()), sp, offset)
}

func (e *encoder) Move(m *mach.Move, _ bool) {
	to, from := mach.PReg(m.To), mach.PReg(m.From)
	switch {
	case m.From == mach.Constant:
		e.constant(to, e.Func.Values[m.Value].Leaf)
	case !m.To.IsReg():
		e.frameAccess(opStr, from, m.Size, int32(m.To-mach.Stack))
	case !m.From.IsReg():
		e.frameAccess(opLdr, to, m.Size, int32(m.From-mach.Stack))
	case to.Class() == mach.General:
		e.op(opMov|sf, number(m.To), 0, number(m.From))
	default:
		e.op(vOrr, number(m.To), number(m.From), number(m.From))
	}
}

func (e *encoder) constant(to mach.PReg, leaf *ir.Value) {
	switch r := uint32(to.Num()); {
	case leaf.Op == ir.Undef:
	case to.Class() == mach.General:
		e.integer(r, leaf.Imm)
	case leaf.IsInt(0):
		e.op(vZero, r, 0, 0)
	case leaf.IsInt(-1):
		e.op(vOnes, r, 0, 0)
	default:
		e.access(opLdr|simd128, 16, r, poolBase, int32(e.Pool(leaf, 16)))
	}
}

// integer sets r sixteen bits at a time, starting from all zeros or all ones.
func (e *encoder) integer(r uint32, n uint64) {
	op, background := uint32(opMovz), uint16(0)
	if bits.OnesCount64(n) > 32 {
		op, background = opMovn, 0xffff
	}
	for i := range uint32(4) {
		part := uint16(n >> (16 * i))
		if part == background && (i < 3 || op == opMovk) {
			continue
		}
		if op == opMovn {
			part = ^part
		}
		e.op(op|sf|i<<21|uint32(part)<<5, r, 0, 0)
		op = opMovk
	}
}

func (e *encoder) Inst(in *mach.Inst) {
	var r [mach.NumSlots]uint32
	for slot, v := range in.R {
		if v != 0 {
			r[slot] = uint32(in.P[slot].Num())
		}
	}
	data := r[mach.Dst] | r[mach.A]
	switch {
	case in.Kind == mach.Get:
		e.frameAccess(opLdr, in.P[mach.Dst], in.Size, e.Func.FrameOffset(in))
	case in.Kind == mach.Put:
		e.frameAccess(opStr, in.P[mach.A], in.Size, e.Func.FrameOffset(in))
	case in.Kind == mach.Call:
		e.ReferToCallee(in)
		e.word(opBl)
	case in.Op == opPoll || in.Op == opCallTrap:
		e.callAnchor(in.Op)
	case in.Kind == mach.Trap:
		e.word(opUdf)
	case in.Op == opJunk:
		e.addTo(data, sp, e.Func.FrameOffset(in))
	case in.Op == opAtomic || in.Op == opCmpXchg:
		e.exclusive(in, &r)
	case in.R[mach.Index] != 0:
		e.op(in.Op^indexed|uint32(min(in.Scale, 1))<<12, data, r[mach.Base], r[mach.Index])
	case in.Mem == mach.Address:
		e.access(in.Op, int32(in.Size), data, r[mach.Base], in.Disp)
	default:
		e.op(in.Op|r[mach.Mask]<<10, r[mach.Dst], r[mach.A], r[mach.B])
	}
}

// exclusive encodes an atomic update as a loop that tries until nothing has come between.
func (e *encoder) exclusive(in *mach.Inst, r *[mach.NumSlots]uint32) {
	start, is64, stored := len(e.Code), uint32(in.Size/8), uint32(scratch)
	size := uint32(bits.TrailingZeros8(in.Size)) << 30
	e.op(opLdaxr|size, r[mach.Dst], r[mach.Base], 0)
	if in.Op == opCmpXchg {
		stored = r[mach.B]
		e.op(opCmp|is64<<31, 0, r[mach.Dst], r[mach.A])
		e.Jump(ccNE, 12, 4)
	} else {
		e.op(uint32(in.Imm)|is64<<31, scratch, r[mach.Dst], r[mach.A])
	}
	e.op(opStlxr|size, stored, r[mach.Base], status)
	e.word(opCbnz | conditional(start-len(e.Code)) | status)
}
