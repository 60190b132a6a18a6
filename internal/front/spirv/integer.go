package spirv

import (
	"github.com/clove-cl/clove/internal/front/builtin"
	"github.com/clove-cl/clove/internal/front/spirv/spv"
	"github.com/clove-cl/clove/internal/ir"
)

// signed gives an integer with its sign in the bits that an odd width leaves.
func (f *function) signed(v value) *ir.Value {
	if !v.t.isOdd() {
		return v.Value
	}
	spare := int64(v.Type.Bits() - v.t.bits)
	return f.BinaryInt(ir.ShrS, f.BinaryInt(ir.Shl, v.Value, spare), spare)
}

// zeroExtend is Resize for unsigned integers.
func (f *function) zeroExtend(t ir.Type, v *ir.Value) *ir.Value {
	switch {
	case v.Op == ir.Const:
		return f.Const(t, v.Imm)
	case v.Type.Bits() < t.Bits():
		return f.Emit(ir.ZExt, t, v)
	}
	return f.Resize(t, v)
}

// giveInteger is give for an integer of any width.
func (f *function) giveInteger(v *ir.Value, resize func(ir.Type, *ir.Value) *ir.Value) {
	require(f.t.kind == integer && f.t.ir.Lanes() == v.Type.Lanes(), "its result has the wrong type")
	f.give(resize(f.t.ir, v))
}

// pair gives the first two operands, which have one type of kind k.
func (f *function) pair(k kind) (x, y value) {
	x = f.arg(0, k)
	return x, f.like(1, x.t)
}

// binaryOp gives the IR's operation for a binary one on integers, and whether it takes them as signed
// and in the other order.
func binaryOp(op spv.Op) (_ ir.Op, signed, swapped bool) {
	switch op {
	case spv.OpIAdd:
		return ir.Add, false, false
	case spv.OpISub:
		return ir.Sub, false, false
	case spv.OpIMul:
		return ir.Mul, false, false
	case spv.OpUDiv:
		return ir.DivU, false, false
	case spv.OpSDiv:
		return ir.DivS, true, false
	case spv.OpUMod:
		return ir.RemU, false, false
	case spv.OpSRem:
		return ir.RemS, true, false
	case spv.OpBitwiseAnd, spv.OpLogicalAnd:
		return ir.And, false, false
	case spv.OpBitwiseOr, spv.OpLogicalOr:
		return ir.Or, false, false
	case spv.OpBitwiseXor, spv.OpLogicalNotEqual:
		return ir.Xor, false, false
	case spv.OpIEqual, spv.OpLogicalEqual:
		return ir.Eq, false, false
	case spv.OpINotEqual:
		return ir.Ne, false, false
	case spv.OpULessThan, spv.OpUGreaterThan:
		return ir.LtU, false, op == spv.OpUGreaterThan
	case spv.OpULessThanEqual, spv.OpUGreaterThanEqual:
		return ir.LeU, false, op == spv.OpUGreaterThanEqual
	case spv.OpSLessThan, spv.OpSGreaterThan:
		return ir.LtS, true, op == spv.OpSGreaterThan
	case spv.OpSLessThanEqual, spv.OpSGreaterThanEqual:
		return ir.LeS, true, op == spv.OpSGreaterThanEqual
	}
	return ir.Invalid, false, false
}

// integerOp lowers arithmetic on integers and bools.
func (f *function) integerOp() bool {
	if op, signed, swapped := binaryOp(f.in.Op); op != ir.Invalid {
		x := f.operand(0)
		y := f.like(1, x.t)
		// llvm-spirv uses the instructions for integers on bools and pointers too. The IR says which are sound.
		require(x.t.kind == integer || x.t.kind == boolean || x.t.kind == pointer, "its operands are not integers")
		if x.t.kind == boolean && op > ir.Ne {
			x.Value, y.Value = f.Resize(x.Type.Of(ir.I32), x.Value), f.Resize(y.Type.Of(ir.I32), y.Value)
		} else if signed {
			x.Value, y.Value = f.signed(x), f.signed(y)
		}
		if swapped {
			x, y = y, x
		}
		f.give(f.narrowed(f.promised(f.Binary(op, x.Value, y.Value))))
		return true
	}
	switch f.in.Op {
	case spv.OpShiftLeftLogical:
		f.shift(ir.Shl, f.like(0, f.t).Value)
	case spv.OpShiftRightLogical:
		f.shift(ir.ShrU, f.like(0, f.t).Value)
	case spv.OpShiftRightArithmetic:
		f.shift(ir.ShrS, f.signed(f.like(0, f.t)))
	case spv.OpSNegate:
		x := f.arg(0, integer)
		f.give(f.promised(f.Binary(ir.Sub, f.Const(x.Type, 0), x.Value)))
	case spv.OpNot:
		f.give(f.Not(f.arg(0, integer).Value))
	case spv.OpLogicalNot:
		f.give(f.Not(f.arg(0, boolean).Value))
	case spv.OpSMod:
		x, y := f.pair(integer)
		divisor := f.signed(y)
		r := f.Binary(ir.RemS, f.signed(x), divisor)
		opposed := f.Binary(ir.And, f.BinaryInt(ir.Ne, r, 0), f.BinaryInt(ir.LtS, f.Binary(ir.Xor, r, divisor), 0))
		f.give(f.Select(opposed, f.Binary(ir.Add, r, divisor), r))
	case spv.OpIAddCarry, spv.OpISubBorrow, spv.OpUMulExtended, spv.OpSMulExtended:
		f.doubleWidth()
	case spv.OpAny, spv.OpAll:
		x, op := f.arg(0, boolean).Value, ir.Or
		if f.in.Op == spv.OpAll {
			op = ir.And
		}
		v := f.extract(x, 0)
		for i := 1; i < x.Type.Lanes(); i++ {
			v = f.Binary(op, v, f.extract(x, i))
		}
		f.give(v)
	default:
		return f.bitOp()
	}
	return true
}

// promised adds the no-wrap decorations of the instruction at hand. Only addresses gain by them.
func (f *function) promised(v *ir.Value) *ir.Value {
	canWrap := ir.Add <= v.Op && v.Op <= ir.Mul || v.Op == ir.Shl
	if canWrap && (f.t.ir == ir.I32 || f.t.ir == ir.I64) && !f.t.isOdd() {
		if f.decorated(f.in.Result, spv.DecorationNoSignedWrap) {
			v.Flags |= ir.NoSignedWrap
		}
		if f.decorated(f.in.Result, spv.DecorationNoUnsignedWrap) {
			v.Flags |= ir.NoUnsignedWrap
		}
	}
	return v
}

func (f *function) shift(op ir.Op, x *ir.Value) {
	count := f.arg(1, integer)
	require(f.t.kind == integer && count.Type.Lanes() == x.Type.Lanes(), "its operands do not fit each other")
	f.give(f.narrowed(f.promised(f.Binary(op, x, f.zeroExtend(x.Type, count.Value)))))
}

// whole checks that an integer is not of an odd width.
func whole(v value) value {
	if v.t.isOdd() {
		panic(lacking("on integers of %d bits, it", v.t.bits))
	}
	return v
}

// doubleWidth lowers the operations whose result is a struct of a low part and a high one.
func (f *function) doubleWidth() {
	x, y := f.pair(integer)
	var low, high *ir.Value
	switch a, b := whole(x).Value, y.Value; f.in.Op {
	case spv.OpIAddCarry:
		low = f.Binary(ir.Add, a, b)
		high = f.Emit(ir.ZExt, a.Type, f.Binary(ir.LtU, low, a))
	case spv.OpISubBorrow:
		low, high = f.Binary(ir.Sub, a, b), f.Emit(ir.ZExt, a.Type, f.Binary(ir.LtU, a, b))
	case spv.OpUMulExtended:
		low, high = f.Binary(ir.Mul, a, b), f.Binary(ir.MulHiU, a, b)
	default:
		low, high = f.Binary(ir.Mul, a, b), f.Binary(ir.MulHiS, a, b)
	}
	f.construct([]value{{Value: low, t: x.t}, {Value: high, t: x.t}})
}

func (f *function) bitOp() bool {
	unsigned := func(i int) argument { return f.argument(whole(f.like(i, f.t)), false) }
	count := func(i int) argument { return number(f.scalarArg(i, ir.I32), false) }
	switch f.in.Op {
	case spv.OpBitCount:
		x := f.arg(0, integer)
		f.giveInteger(f.Emit(ir.Popcount, x.Type, x.Value), f.zeroExtend)
	case spv.OpBitReverse:
		x := f.arg(0, integer)
		f.give(f.BinaryInt(ir.ShrU, f.call("bit_reverse", number(x.Value, false)), int64(x.Type.Bits()-x.t.bits)))
	case spv.OpBitFieldInsert:
		f.give(f.call("bitfield_insert", unsigned(0), unsigned(1), count(2), count(3)))
	case spv.OpBitFieldSExtract:
		f.give(f.call("bitfield_extract_signed", unsigned(0), count(1), count(2)))
	case spv.OpBitFieldUExtract:
		f.give(f.call("bitfield_extract_unsigned", unsigned(0), count(1), count(2)))
	case spv.OpSDot, spv.OpUDot, spv.OpSUDot:
		f.give(f.integerDot(f.in.Op != spv.OpUDot, f.in.Op == spv.OpSDot))
	case spv.OpSDotAccSat, spv.OpUDotAccSat, spv.OpSUDotAccSat:
		signed := f.in.Op != spv.OpUDotAccSat
		product := f.integerDot(signed, f.in.Op == spv.OpSDotAccSat)
		f.give(f.call("add_sat", number(product, signed), f.argument(whole(f.like(2, f.t)), signed)))
	default:
		return false
	}
	return true
}

func (f *function) integerDot(leftSigned, rightSigned bool) *ir.Value {
	x, y := f.pair(integer)
	require(f.t.kind == integer && !f.t.ir.IsVector(), "its result is not an integer")
	bytes := ir.I8.Vec(4)
	if whole(x).Type == ir.I32 { // packed
		x.Value, y.Value = f.As(bytes, x.Value), f.As(bytes, y.Value)
	}
	left, right := number(x.Value, leftSigned), number(y.Value, rightSigned)
	if x.Type == bytes && f.t.ir == ir.I32 {
		return f.call("dot", left, right)
	}
	lane := func(a argument, i int) *ir.Value {
		if a.Kind == kindOf(a.v.Type, true) {
			return f.Resize(f.t.ir, f.extract(a.v, i))
		}
		return f.zeroExtend(f.t.ir, f.extract(a.v, i))
	}
	sum := f.Const(f.t.ir, 0)
	for i := range x.Type.Lanes() {
		sum = f.Binary(ir.Add, sum, f.Binary(ir.Mul, lane(left, i), lane(right, i)))
	}
	return sum
}

// kindOf is OpenCL C's name for the lanes of a number.
func kindOf(t ir.Type, signed bool) builtin.Kind {
	switch {
	case t.IsFloat():
		return builtin.Half + builtin.Kind(t.Elem()-ir.F16)
	case t.Elem() == ir.I1:
		return builtin.Bool
	case signed:
		return builtin.Char + 2*builtin.Kind(t.Elem()-ir.I8)
	}
	return builtin.UChar + 2*builtin.Kind(t.Elem()-ir.I8)
}
