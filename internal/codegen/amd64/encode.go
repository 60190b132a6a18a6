package amd64

import (
	"encoding/binary"

	"github.com/clove-cl/clove/internal/codegen/mach"
)

// operand is what the r/m field names.
type operand struct {
	kind        operandKind
	base, index int // base is also the register; none is -1
	scale       uint8
	disp        int32
}

type operandKind uint8

const (
	inRegister operandKind = iota
	inMemory
	inLanes // the index is a vector
	inPool  // at offset disp
)

const none = -1

func register(n int) operand { return operand{base: n, index: none} }

func memory(base int, disp int32) operand {
	return operand{kind: inMemory, base: base, index: none, disp: disp}
}

// encoding is one instruction, field by field.
type encoding struct {
	op        opcode
	size      int // of the operands, or of the vector
	reg, vvvv int
	rm        operand
	mask      int
	zeroing   bool
	broadcast bool
	imm       int32
}

func (e *encoder) bytes(b ...byte) { e.Code = append(e.Code, b...) }

func (e *encoder) word(n int32) { e.Code = binary.LittleEndian.AppendUint32(e.Code, uint32(n)) }

func bit(set bool) byte {
	if set {
		return 1
	}
	return 0
}

func isByte(n int32) bool { return n == int32(int8(n)) }

// high is bit n of a register's number, and 0 for none.
func high(reg, n int) byte { return byte(max(reg, 0)>>n) & 1 }

func (e *encoder) encode(x encoding) {
	if x.op&digit != 0 {
		x.reg = int(x.op >> 14 & 7)
	}
	immBytes, unit := int(bit(x.op&imm8 != 0)), int32(1)
	switch {
	case x.op&legacy != 0:
		immBytes = e.legacyPrefix(&x)
	// Only EVEX has room for any of these.
	case x.op&evex != 0, x.size == 64, x.mask != 0, x.broadcast, max(x.reg, x.vvvv, x.rm.base) > 15,
		x.op&digit != 0 && x.rm.kind != inRegister:
		e.evexPrefix(&x)
		unit = int32(extent(x.op, x.size, x.broadcast))
	default:
		e.vexPrefix(&x)
	}
	e.bytes(byte(x.op))
	e.modRM(x.reg, x.rm, unit, immBytes)
	e.word(x.imm)
	e.Code = e.Code[:len(e.Code)-4+immBytes]
}

// extent is the size of op's memory operand.
func extent(op opcode, size int, broadcast bool) int {
	lane := 4 << bit(op&(w1|lanes) != 0)
	if broadcast {
		return lane
	}
	return [...]int{size, size / 2, size / 4, lane, 1, 2, 16, 32}[op&extentField/half]
}

// legacyPrefix also picks the short form of an immediate, whose size it returns.
func (e *encoder) legacyPrefix(x *encoding) (immBytes int) {
	switch op := x.op &^ (7 << 14); {
	case x.op&imm8 != 0:
		immBytes = 1
	case (op == opArithI || op == opImulI) && isByte(x.imm):
		x.op, immBytes = x.op|2, 1
	case op == opArithI || op == opImulI || x.op == opTestI || op == opStoreI:
		immBytes = 4
	}
	if x.size == 2 {
		e.bytes(0x66)
	}
	if x.op&prefixField == pF3 {
		e.bytes(0xf3)
	}
	byteReg := x.rm.kind == inRegister && x.rm.base >= 4
	if x.op == opStore8 {
		byteReg = byteReg || x.reg >= 4
	}
	rex := bit(x.size == 8)<<3 | high(x.reg, 3)<<2 | high(x.rm.index, 3)<<1 | high(x.rm.base, 3)
	if rex != 0 || byteReg && x.op&extentField == oneByte {
		e.bytes(0x40 | rex)
	}
	if x.op&mapField == map0F {
		e.bytes(0x0f)
	}
	return immBytes
}

func (e *encoder) vexPrefix(x *encoding) {
	w := bit(x.op&w1 != 0 || x.op&bmi != 0 && x.size == 8)
	r, xb := high(x.reg, 3), high(x.rm.index, 3)<<1|high(x.rm.base, 3)
	last := ^byte(x.vvvv)&15<<3 | bit(x.size == 32)<<2 | byte(x.op>>10&3)
	if xb == 0 && w == 0 && x.op&mapField == map0F {
		e.bytes(0xc5, (r^1)<<7|last)
	} else {
		e.bytes(0xc4, ^(r<<2|xb)<<5|byte(x.op>>8&3), w<<7|last)
	}
}

func (e *encoder) evexPrefix(x *encoding) {
	xBit, v := high(x.rm.index, 3), high(x.vvvv, 4)
	switch x.rm.kind {
	case inRegister:
		xBit = high(x.rm.base, 4)
	case inLanes:
		v = high(x.rm.index, 4)
	}
	extension := high(x.reg, 3)<<3 | xBit<<2 | high(x.rm.base, 3)<<1 | high(x.reg, 4)
	e.bytes(0x62, ^extension<<4|byte(x.op>>8&3),
		bit(x.op&(w1|lanes) != 0)<<7|^byte(x.vvvv)&15<<3|4|byte(x.op>>10&3),
		bit(x.zeroing)<<7|byte(x.size/32)<<5|bit(x.broadcast)<<4|(v^1)<<3|byte(x.mask))
}

// modRM encodes the operands. A one-byte displacement counts in units.
func (e *encoder) modRM(reg int, rm operand, unit int32, immBytes int) {
	const hasSIB, noBase = 4, 5
	field, base := byte(reg&7)<<3, byte(rm.base&7)
	switch rm.kind {
	case inRegister:
		e.bytes(0xc0 | field | base)
		return
	case inPool:
		e.bytes(field | noBase)
		e.ReferToPool(int(rm.disp) - immBytes)
		e.word(0)
		return
	}
	mode := byte(2)
	switch {
	case rm.base == none:
		mode, base = 0, noBase
	case rm.disp == 0 && base != noBase:
		mode = 0
	case rm.disp%unit == 0 && isByte(rm.disp/unit):
		mode = 1
	}
	switch {
	case rm.index != none:
		e.bytes(mode<<6|field|hasSIB, rm.scale<<6|byte(rm.index&7)<<3|base)
	case base == hasSIB || rm.base == none:
		e.bytes(mode<<6|field|hasSIB, hasSIB<<3|base)
	default:
		e.bytes(mode<<6 | field | base)
	}
	if mode == 1 {
		e.bytes(byte(rm.disp / unit))
	} else if mode == 2 || rm.base == none {
		e.word(rm.disp)
	}
}

func (e *encoder) JumpSize(cond uint8, distance int) int {
	if isByte(int32(distance - 2)) {
		return 2
	}
	return 5 + int(bit(cond != mach.Always))
}

func (e *encoder) Jump(cond uint8, distance, size int) {
	switch {
	case size == 2 && cond == mach.Always:
		e.bytes(0xeb, byte(distance-size))
	case size == 2:
		e.bytes(0x70|cond, byte(distance-size))
	case cond == mach.Always:
		e.bytes(0xe9)
		e.word(int32(distance - size))
	default:
		e.bytes(0x0f, 0x80|cond)
		e.word(int32(distance - size))
	}
}

// nops are the no-ops that the manuals recommend, by size.
var nops = [...]string{
	"", "\x90", "\x66\x90", "\x0f\x1f\x00", "\x0f\x1f\x40\x00", "\x0f\x1f\x44\x00\x00", "\x66\x0f\x1f\x44\x00\x00",
	"\x0f\x1f\x80\x00\x00\x00\x00", "\x0f\x1f\x84\x00\x00\x00\x00\x00", "\x66\x0f\x1f\x84\x00\x00\x00\x00\x00",
}

func (e *encoder) Pad(size int) {
	for size > 0 {
		nop := nops[min(size, len(nops)-1)]
		e.Code = append(e.Code, nop...)
		size -= len(nop)
	}
}

func (e *encoder) Patch(code []byte, distance int) {
	binary.LittleEndian.PutUint32(code, uint32(distance-4))
}
