package spirv

import "github.com/clove-cl/clove/internal/ir"

// LLVM keeps "int i = get_global_id(0)" in 64 bits, and writes the truncation with shifts or a mask.
// The analyses of indices know conversions, so these forms become conversions again.

const halfBits = 32

// narrowed gives v, or the same with its conversions restored.
func (f *function) narrowed(v *ir.Value) *ir.Value {
	if v.Type != ir.I64 {
		return v
	}
	// x & 0xffffffff => zext(int(x))
	if x, mask, ok := v.WithConst(ir.And); ok && mask == ones(halfBits) {
		return f.Emit(ir.ZExt, ir.I64, f.Resize(ir.I32, x))
	}
	// (x << 32) >> 32-n => sext(int(x)) << n
	x, count, ok := v.WithConst(ir.ShrS)
	if !ok || count > halfBits || !isHigh(x, highDepth) {
		return v
	}
	wide := f.Resize(ir.I64, f.high(x))
	if count < halfBits {
		wide = f.BinaryInt(ir.Shl, wide, int64(halfBits-count))
		wide.Flags = ir.NoSignedWrap
	}
	return wide
}

// highDepth is the levels of arithmetic that LLVM moves past the shift: enough for a*i + b*j + c.
const highDepth = 3

// isHigh reports whether the form of x shows that its low half is zero.
func isHigh(x *ir.Value, depth int) bool {
	switch {
	case x.Op == ir.Const:
		return uint32(x.Imm) == 0
	case depth == 0:
		return false
	case x.Op == ir.Shl:
		return x.Args[1].Op == ir.Const && halfBits <= x.Args[1].Imm && x.Args[1].Imm < 2*halfBits
	case x.Op == ir.Mul:
		return isHigh(x.Args[0], depth-1) || isHigh(x.Args[1], depth-1)
	case x.Op == ir.Add || x.Op == ir.Sub || x.Op.IsBitwise():
		return isHigh(x.Args[0], depth-1) && isHigh(x.Args[1], depth-1)
	}
	return false
}

// high computes the high half of such an x in 32 bits.
func (f *function) high(x *ir.Value) *ir.Value {
	if x.Op == ir.Const {
		return f.Const(ir.I32, x.Imm>>halfBits)
	}
	a, b := x.Args[0], x.Args[1]
	switch {
	case x.Op == ir.Shl && b.Imm == halfBits:
		return f.Resize(ir.I32, a)
	case x.Op == ir.Shl:
		return f.BinaryInt(ir.Shl, f.Resize(ir.I32, a), int64(b.Imm-halfBits))
	case x.Op != ir.Mul:
		return f.Binary(x.Op, f.high(a), f.high(b))
	case isHigh(b, highDepth):
		a, b = b, a
	}
	return f.Binary(ir.Mul, f.high(a), f.zeroExtend(ir.I32, b))
}
