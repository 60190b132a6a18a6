package spirv

import (
	"github.com/clove-cl/clove/internal/front/spirv/spv"
	"github.com/clove-cl/clove/internal/ir"
)

// Halves are computed as floats, which have enough bits that rounding twice gives the same. Nothing is
// fused here: a compiler that contracts writes mad.

func (f *function) widen(x *ir.Value) *ir.Value {
	if x.Type.Elem() != ir.F16 {
		return x
	}
	return f.Emit(ir.FConv, x.Type.Of(ir.F32), x)
}

// giveFloat is give for what was computed from widened operands.
func (f *function) giveFloat(x *ir.Value) {
	if f.t.ir.Elem() == ir.F16 {
		x = f.Emit(ir.FConv, x.Type.Of(ir.F16), x)
	}
	f.give(x)
}

func (f *function) floats() (x, y *ir.Value) {
	a, b := f.pair(float)
	return f.widen(a.Value), f.widen(b.Value)
}

// floatOp lowers arithmetic on floats.
func (f *function) floatOp() bool {
	binary := func(op ir.Op) {
		x, y := f.floats()
		f.giveFloat(f.Binary(op, x, y))
	}
	test := func(name string) {
		x := f.arg(0, float).Value
		f.give(f.Resize(x.Type.Of(ir.I1), f.call(name, number(x, true))))
	}
	switch f.in.Op {
	case spv.OpFAdd:
		binary(ir.FAdd)
	case spv.OpFSub:
		binary(ir.FSub)
	case spv.OpFMul:
		binary(ir.FMul)
	case spv.OpFDiv:
		binary(ir.FDiv)
	case spv.OpFNegate:
		x := f.widen(f.arg(0, float).Value)
		f.giveFloat(f.Emit(ir.FNeg, x.Type, x))
	case spv.OpFRem, spv.OpFMod:
		f.remainder()
	case spv.OpVectorTimesScalar:
		x := f.widen(f.arg(0, float).Value)
		f.giveFloat(f.Binary(ir.FMul, x, f.Emit(ir.Splat, x.Type, f.widen(f.arg(1, float).Value))))
	case spv.OpDot:
		x, y := f.floats()
		sum := f.Binary(ir.FMul, f.extract(x, 0), f.extract(y, 0))
		for i := 1; i < x.Type.Lanes(); i++ {
			sum = f.Emit(ir.Fma, sum.Type, f.extract(x, i), f.extract(y, i), sum)
		}
		f.giveFloat(sum)
	case spv.OpIsNan:
		test("isnan")
	case spv.OpIsInf:
		test("isinf")
	case spv.OpIsFinite:
		test("isfinite")
	case spv.OpIsNormal:
		test("isnormal")
	case spv.OpSignBitSet:
		test("signbit")
	default:
		isComparison := spv.OpLessOrGreater <= f.in.Op && f.in.Op <= spv.OpUnordered ||
			spv.OpFOrdEqual <= f.in.Op && f.in.Op <= spv.OpFUnordGreaterThanEqual
		if isComparison {
			x, y := f.floats()
			f.give(f.compare(f.in.Op, x, y))
		}
		return isComparison
	}
	return true
}

// remainder has the sign of the dividend for OpFRem, and of the divisor for OpFMod.
func (f *function) remainder() {
	x, y := f.floats()
	r := f.call("fmod", number(x, true), number(y, true))
	if f.in.Op == spv.OpFMod {
		signed := f.call("copysign", number(r, true), number(y, true))
		r = f.Select(f.Binary(ir.FEq, signed, r), signed, f.Binary(ir.FAdd, r, y))
	}
	f.giveFloat(r)
}

// compare writes an unordered comparison as the complement of an ordered one.
func (f *function) compare(op spv.Op, x, y *ir.Value) *ir.Value {
	switch op {
	case spv.OpFOrdEqual:
		return f.Binary(ir.FEq, x, y)
	case spv.OpFUnordNotEqual:
		return f.Binary(ir.FNe, x, y)
	case spv.OpFOrdNotEqual, spv.OpLessOrGreater:
		return f.Binary(ir.Or, f.Binary(ir.FLt, x, y), f.Binary(ir.FLt, y, x))
	case spv.OpFOrdLessThan:
		return f.Binary(ir.FLt, x, y)
	case spv.OpFOrdLessThanEqual:
		return f.Binary(ir.FLe, x, y)
	case spv.OpFOrdGreaterThan:
		return f.Binary(ir.FLt, y, x)
	case spv.OpFOrdGreaterThanEqual:
		return f.Binary(ir.FLe, y, x)
	case spv.OpOrdered:
		return f.Binary(ir.And, f.Binary(ir.FEq, x, x), f.Binary(ir.FEq, y, y))
	case spv.OpUnordered:
		return f.Binary(ir.Or, f.Binary(ir.FNe, x, x), f.Binary(ir.FNe, y, y))
	}
	opposite := map[spv.Op]spv.Op{
		spv.OpFUnordEqual: spv.OpFOrdNotEqual, spv.OpFUnordLessThan: spv.OpFOrdGreaterThanEqual,
		spv.OpFUnordLessThanEqual: spv.OpFOrdGreaterThan, spv.OpFUnordGreaterThan: spv.OpFOrdLessThanEqual,
		spv.OpFUnordGreaterThanEqual: spv.OpFOrdLessThan,
	}[op]
	return f.Not(f.compare(opposite, x, y))
}

// conversion lowers the instructions that change a number's type.
func (f *function) conversion() bool {
	saturates := f.decorated(f.in.Result, spv.DecorationSaturatedConversion)
	switch op := f.in.Op; {
	case op == spv.OpUConvert && !saturates:
		f.giveInteger(f.arg(0, integer).Value, f.zeroExtend)
	case op == spv.OpSConvert && !saturates:
		f.giveInteger(f.signed(f.arg(0, integer)), f.Resize)
	case op == spv.OpUConvert || op == spv.OpSConvert:
		f.convert(f.argument(f.arg(0, integer), op == spv.OpSConvert), integer, op == spv.OpSConvert, true)
	case op == spv.OpSatConvertSToU || op == spv.OpSatConvertUToS:
		f.convert(f.argument(f.arg(0, integer), op == spv.OpSatConvertSToU), integer, op == spv.OpSatConvertUToS, true)
	case op == spv.OpConvertFToU || op == spv.OpConvertFToS:
		f.convert(f.argument(f.arg(0, float), true), integer, op == spv.OpConvertFToS, saturates)
	case op == spv.OpConvertUToF || op == spv.OpConvertSToF:
		f.convert(f.argument(f.arg(0, integer), op == spv.OpConvertSToF), float, true, false)
	case op == spv.OpFConvert:
		f.convert(f.argument(f.arg(0, float), true), float, true, false)
	case op == spv.OpBitcast:
		f.bitcast(f.operand(0))
	default:
		return false
	}
	return true
}

func roundingSuffix(mode uint32) string {
	suffixes := [...]string{"_rte", "_rtz", "_rtp", "_rtn"}
	require(mode < uint32(len(suffixes)), "its rounding mode is unknown")
	return suffixes[mode]
}

func (f *function) convert(x argument, to kind, signed, saturates bool) {
	require(f.t.kind == to && f.t.ir.Lanes() == x.v.Type.Lanes(), "its result has the wrong type")
	name := "convert_" + numberType(f.t.ir, signed).String()
	if saturates {
		name += "_sat"
		whole(value{t: f.t})
	}
	if mode, ok := f.decoration(f.in.Result, spv.DecorationFPRoundingMode); ok {
		name += roundingSuffix(mode[0])
	}
	f.give(f.call(name, x))
}

func (f *function) bitcast(x value) {
	total := func(t *typ) int { return t.bits * t.ir.Lanes() }
	isPlain := func(t *typ) bool { return t.kind != boolean && !t.isOdd() }
	require(x.t.ir != ir.Void && total(x.t) == total(f.t) && f.t.kind != sampledImage, "its operand and its result differ in size")
	switch {
	case x.t.kind == pointer && f.t.kind == pointer && x.t.space == f.t.space:
		f.result = value{Value: x.Value, t: f.t, space: x.space}
	case x.Type.IsVector() && f.t.ir == ir.Ptr || x.Type == ir.Ptr && f.t.ir.IsVector():
		f.give(f.As(f.t.ir, f.As(ir.I64, x.Value)))
	case isPlain(x.t) && isPlain(f.t):
		f.give(f.As(f.t.ir, x.Value))
	case total(x.t) > 64:
		panic(lacking("on over 64 bits in odd lanes, it"))
	default: // as when LLVM tests the lanes of a comparison together
		whole := ir.Int(max(32, powerOfTwoAbove(total(x.t))))
		bits := f.Const(whole, 0)
		for i := range x.Type.Lanes() {
			lane := f.zeroExtend(whole, f.As(ir.Int(x.Type.Bits()), f.extract(x.Value, i)))
			bits = f.Binary(ir.Or, bits, f.BinaryInt(ir.Shl, lane, int64(i*x.t.bits)))
		}
		f.give(f.build(f.t.ir, func(i int) *ir.Value {
			lane := f.Binary(ir.And, f.BinaryInt(ir.ShrU, bits, int64(i*f.t.bits)), f.Const(whole, ones(f.t.bits)))
			return f.As(f.t.ir.Elem(), f.Resize(ir.Int(f.t.ir.Bits()), lane))
		}))
	}
}
