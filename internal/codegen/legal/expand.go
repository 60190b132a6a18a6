package legal

import (
	"math"
	"math/bits"

	"github.com/clove-cl/clove/internal/ir"
)

// expand is the rule that replaces what the target lacks. What it appends is expanded in its turn,
// so an expansion may use any operation that does not lead back to itself.
func (r *rewriter) expand(v *ir.Value) *ir.Value {
	if v.Op == ir.Phi {
		if len(v.Args) == 1 {
			return v.Args[0].Resolve()
		}
		return nil
	}
	resolve(v.Args)
	r.expanding = true
	w := r.expansion(v)
	r.expanding = false
	return w
}

func (r *rewriter) expansion(v *ir.Value) *ir.Value {
	if w := r.normalise(v); w != nil || r.target.Has(v) {
		return w
	}
	switch v.Op {
	case ir.Load, ir.Store:
		return r.maskedAccess(v)
	case ir.Gather, ir.Scatter:
		return r.scatteredAccess(v)
	case ir.Atomic:
		return r.atomicLoop(v)
	case ir.Rsqrt:
		return r.rsqrt(v.Args[0])
	case ir.UToF:
		return r.unsignedToFloat(v.Type, v.Args[0])
	case ir.FToU:
		return r.floatToUnsigned(v.Type, v.Args[0])
	case ir.DivS, ir.DivU, ir.RemS, ir.RemU:
		return r.divide(v)
	case ir.Clz, ir.Ctz:
		return r.countZeros(v.Op, v.Args[0])
	case ir.DotS, ir.DotU, ir.DotUS:
		return r.dot(v.Op, v.Args[0], v.Args[1])
	case ir.Abs:
		return r.sel(r.binInt(ir.LtS, v.Args[0], 0), r.neg(v.Args[0]), v.Args[0])
	}
	if len(v.Args) == 2 {
		if w := r.binary(v.Op, v.Args[0], v.Args[1]); w != nil {
			return w
		}
	}
	return r.perLane(v)
}

// normalise does what every target wants. It may change v and return nil.
func (r *rewriter) normalise(v *ir.Value) *ir.Value {
	args := v.Args
	if v.Op < ir.NumOps && v.Op.Commutes() && args[0].Op == ir.Const {
		args[0], args[1] = args[1], args[0]
	}
	switch v.Op {
	case ir.Eq, ir.Ne:
		if args[0].Type.Elem() == ir.I1 {
			differ := r.bin(ir.Xor, args[0], args[1])
			if v.Op == ir.Eq {
				return r.not(differ)
			}
			return differ
		}
	case ir.Shl, ir.ShrS, ir.ShrU:
		if v.Type.IsVector() || args[1].Op == ir.Const {
			args[1] = r.lowBits(args[1], bits.Len(uint(v.Type.Bits()-1)))
		}
	case ir.DivS, ir.DivU, ir.RemS, ir.RemU:
		if !v.Type.IsVector() {
			args[1] = r.safeDivisor(v)
		}
	case ir.Mul:
		if v.Type.IsVector() && v.Type.Bits() == 64 {
			if narrowFactors(v); v.Op == ir.Mul && args[1].Op == ir.Const {
				return r.shiftAndAdd(args[0], args[1].Imm)
			}
		}
	case ir.Select:
		return r.normaliseSelect(v)
	case ir.Splat:
		if args[0].Op == ir.Const {
			return r.splat(args[0], v.Type.Lanes())
		}
	case ir.Build:
		if IsMask(v.Type) {
			for i, a := range args {
				args[i] = r.to(ir.ZExt, ir.I32, a)
			}
			return r.binInt(ir.Ne, r.op(ir.Build, v.Type.Of(ir.I32), args...), 0)
		}
	case ir.Extract:
		if IsMask(args[0].Type) {
			return r.binInt(ir.Ne, r.binInt(ir.And, r.op(ir.MaskBits, ir.I32, args[0]), 1<<v.Imm), 0)
		}
		return r.knownLane(args[0], int(v.Imm))
	case ir.Load, ir.Store:
		if v.Op == ir.Load && v.Space == ir.Private {
			v.Flags &^= ir.Volatile // nothing from here on forwards a store, and nobody else sees the load
		}
		if last := len(args) - 1; last > 0 && args[last].Type.Elem() == ir.I1 && MaskOf(v) == nil {
			v.Args = args[:last]
		}
		if v.Op == ir.Store && v.Aux == nil && isScalarCast(args[1]) {
			args[1] = args[1].Args[0] // which need not change its kind of register
		}
		if v.Op == ir.Store && MaskOf(v) != nil && r.target.SlowMaskedStores && !r.Block.Cold {
			return r.unlessFull(v, func() *ir.Value { return r.like(v, ir.Void, args...) })
		}
	case ir.Gather, ir.Scatter:
		// Single accesses are quicker, if they need no mask and, for a gather, no work for their addresses.
		if MaskOf(v) == nil && !r.Block.Cold && (v.Op == ir.Scatter || isConstant(args[1])) {
			return r.byLanes(v)
		}
	case ir.LoadPieces, ir.StorePieces:
		if PieceBytes(v) < 16 {
			return r.smallPieces(v)
		}
	case ir.Atomic:
		if v.Space == ir.Local || v.Space == ir.Private {
			return r.unsharedAtomic(v)
		}
	case ir.Trap:
		if !args[0].IsInt(1) {
			return r.either(r.not(args[0]), func() *ir.Value { return nil }, func() *ir.Value { return r.like(v, ir.Void, r.Int(ir.I1, 1)) })
		}
	}
	return nil
}

func isScalarCast(v *ir.Value) bool {
	return v.Op == ir.Bitcast && !v.Type.IsVector() && !v.Args[0].Type.IsVector()
}

// narrowFactors marks a product of 64-bit lanes whose factors fit in 32 bits.
func narrowFactors(v *ir.Value) {
	x, y := v.Args[0], v.Args[1]
	signed := func(a *ir.Value) bool {
		return a.Op == ir.SExt || Width(a) < 32 || a.Op == ir.Const && a.Int() == int64(int32(a.Int()))
	}
	if Width(x) <= 32 && Width(y) <= 32 {
		v.Op = MulWideU
		for i, a := range v.Args {
			if a.Op == ir.And && a.Args[1].IsInt(math.MaxUint32) {
				v.Args[i] = a.Args[0]
			}
		}
	} else if signed(x) && signed(y) {
		v.Op = MulWideS
	}
}

// shiftAndAdd multiplies by a factor next to a power of two, and gives nil for any other.
func (r *rewriter) shiftAndAdd(x *ir.Value, factor uint64) *ir.Value {
	switch {
	case bits.OnesCount64(factor-1) == 1:
		return r.bin(ir.Add, r.shiftLeft(x, int64(bits.TrailingZeros64(factor-1))), x)
	case bits.OnesCount64(factor+1) == 1:
		return r.bin(ir.Sub, r.shiftLeft(x, int64(bits.TrailingZeros64(factor+1))), x)
	}
	return nil
}

func (r *rewriter) normaliseSelect(v *ir.Value) *ir.Value {
	args := v.Args
	for Negated(args[0]) != nil {
		args[0], args[1], args[2] = Negated(args[0]), args[2], args[1]
	}
	if v.Type.IsVector() && !args[0].Type.IsVector() {
		args[0] = r.splat(args[0], v.Type.Lanes())
	}
	cond, then, otherwise := args[0], args[1], args[2]
	switch {
	case otherwise.Op == ir.Undef:
		return then
	case then.Op == ir.Undef:
		return otherwise
	case then.Op == ir.Load && MaskOf(then) == cond && otherwise.IsInt(0):
		return then // an instruction for it clears the lanes that are off
	case !IsMask(v.Type):
		return nil
	case otherwise.IsInt(0):
		return r.bin(ir.And, cond, then)
	case then.IsInt(1):
		return r.bin(ir.Or, cond, otherwise)
	case then.IsInt(0):
		return r.bin(ir.And, otherwise, r.not(cond))
	}
	return r.bin(ir.Or, r.bin(ir.And, cond, then), r.bin(ir.And, otherwise, r.not(cond)))
}

// knownLane returns lane i of x if that takes no instruction.
func (r *rewriter) knownLane(x *ir.Value, i int) *ir.Value {
	switch {
	case isConstant(x):
		return r.mapLeaf(x, x.Type.Elem(), i, func(c uint64) uint64 { return c })
	case x.Op == ir.Splat:
		return x.Args[0]
	case x.Op == ir.Build:
		return x.Args[i]
	}
	return nil
}

func (r *rewriter) lane(x *ir.Value, i int) *ir.Value {
	return r.opImm(ir.Extract, x.Type.Elem(), i, x)
}

func (r *rewriter) perLane(v *ir.Value) *ir.Value {
	if !v.Type.IsVector() {
		panic("no instruction for " + v.Op.String() + " of " + v.Type.String())
	}
	lanes := make([]*ir.Value, v.Type.Lanes())
	for i := range lanes {
		var args [3]*ir.Value
		for j, a := range v.Args {
			args[j] = r.lane(a, i)
		}
		lanes[i] = r.like(v, v.Type.Elem(), args[:len(v.Args)]...)
	}
	return r.op(ir.Build, v.Type, lanes...)
}

func (r *rewriter) binary(op ir.Op, x, y *ir.Value) *ir.Value {
	switch op {
	case ir.MinS:
		return r.sel(r.bin(ir.LtS, x, y), x, y)
	case ir.MinU:
		return r.sel(r.bin(ir.LtU, x, y), x, y)
	case ir.MaxS:
		return r.sel(r.bin(ir.LtS, x, y), y, x)
	case ir.MaxU:
		return r.sel(r.bin(ir.LtU, x, y), y, x)
	case ir.FMin:
		return r.sel(r.bin(ir.FLt, x, y), x, y)
	case ir.FMax:
		return r.sel(r.bin(ir.FLt, y, x), x, y)
	case ir.Ne:
		return r.not(r.bin(ir.Eq, x, y))
	case ir.FNe:
		return r.not(r.bin(ir.FEq, x, y))
	case ir.LeS:
		return r.not(r.bin(ir.LtS, y, x))
	case ir.LeU:
		if x.Type.Bits() == 32 {
			return r.bin(ir.Eq, r.bin(ir.MinU, x, y), x)
		}
		return r.not(r.bin(ir.LtU, y, x))
	case ir.LtU:
		if max(Width(x), Width(y)) < x.Type.Bits() {
			return r.bin(ir.LtS, x, y)
		}
		return r.bin(ir.LtS, r.flipSign(x), r.flipSign(y))
	case ir.Rotl:
		if y.Op == ir.Const {
			return r.bin(ir.Or, r.bin(ir.Shl, x, y), r.binInt(ir.ShrU, x, -y.Int()))
		}
		return r.bin(ir.Or, r.bin(ir.Shl, x, y), r.bin(ir.ShrU, x, r.neg(y)))
	case ir.ShrS:
		sign := r.to(ir.SExt, x.Type, r.binInt(ir.LtS, x, 0))
		return r.bin(ir.Xor, r.bin(ir.ShrU, r.bin(ir.Xor, x, sign), y), sign)
	case ir.MulHiS, ir.MulHiU:
		return r.mulHigh(op, x, y)
	}
	return nil
}

func (r *rewriter) flipSign(x *ir.Value) *ir.Value {
	sign := r.signBit(x.Type)
	if x.Op == ir.Const {
		return r.Const(x.Type, x.Imm^sign.Imm)
	}
	return r.bin(ir.Xor, x, sign)
}

func (r *rewriter) upperHalf(x *ir.Value) *ir.Value {
	if x.Op == ir.Const {
		return r.Const(x.Type, x.Imm>>32)
	}
	return r.binInt(ir.ShrU, x, 32)
}

// widen extends 32-bit lanes to 64 bits.
func (r *rewriter) widen(x *ir.Value, signed bool) *ir.Value {
	switch t := x.Type.Of(ir.I64); {
	case x.Op == ir.Const && signed:
		return r.Int(t, x.Int())
	case x.Op == ir.Const:
		return r.Const(t, x.Imm)
	case signed:
		return r.op(ir.SExt, t, x)
	default:
		return r.op(ir.ZExt, t, x)
	}
}

// mulHigh widens 32-bit lanes, and multiplies 64-bit ones by halves.
func (r *rewriter) mulHigh(op ir.Op, x, y *ir.Value) *ir.Value {
	if x.Type.Bits() == 32 {
		return r.to(ir.Trunc, ir.I32, r.upperHalf(r.bin(ir.Mul, r.widen(x, op == ir.MulHiS), r.widen(y, op == ir.MulHiS))))
	}
	x0, x1, y0, y1 := r.lowBits(x, 32), r.upperHalf(x), r.lowBits(y, 32), r.upperHalf(y)
	t := r.bin(ir.Add, r.bin(ir.Mul, x1, y0), r.upperHalf(r.bin(ir.Mul, x0, y0)))
	u := r.bin(ir.Add, r.bin(ir.Mul, x0, y1), r.lowBits(t, 32))
	high := r.bin(ir.Add, r.bin(ir.Mul, x1, y1), r.bin(ir.Add, r.upperHalf(t), r.upperHalf(u)))
	if op == ir.MulHiS {
		high = r.sel(r.binInt(ir.LtS, x, 0), r.bin(ir.Sub, high, y), high)
		high = r.sel(r.binInt(ir.LtS, y, 0), r.bin(ir.Sub, high, x), high)
	}
	return high
}

func isSignedDivision(op ir.Op) bool { return op == ir.DivS || op == ir.RemS }

// safeDivisor is v's divisor, or 1 where the division would trap, which gives the IR's answers.
func (r *rewriter) safeDivisor(v *ir.Value) *ir.Value {
	x, y := v.Args[0], v.Args[1]
	if y.Op == ir.Const && !y.IsInt(0) && !y.IsInt(-1) {
		return y
	}
	one := r.Int(y.Type, 1)
	if !isSignedDivision(v.Op) {
		return r.bin(ir.MaxU, y, one)
	}
	safe := r.sel(r.binInt(ir.Eq, y, 0), one, y)
	if isSmall(x) {
		return safe
	}
	overflows := r.binInt(ir.Eq, r.bin(ir.Or, r.flipSign(x), r.not(y)), 0)
	return r.sel(overflows, one, safe)
}

// isSmall reports whether x's magnitude is at most 2¹⁶.
func isSmall(x *ir.Value) bool { return x.Op == SignExtend || Width(x) <= 16 }

// divide divides 32-bit lanes in a floating-point type that holds the dividend with bits to spare:
// there a quotient that is not whole never rounds up to a whole number.
func (r *rewriter) divide(v *ir.Value) *ir.Value {
	x := v.Args[0]
	if v.Type.IsVector() && v.Type.Bits() == 64 {
		return r.perLane(v)
	}
	quotient := r.NewValue(ir.DivU, v.Type, v.Args...)
	if isSignedDivision(v.Op) {
		quotient.Op = ir.DivS
	}
	y := v.Args[1]
	if v.Type.IsVector() {
		y = r.safeDivisor(v)
		float, widen, narrow := ir.F64, ir.UToF, ir.FToU
		if isSignedDivision(v.Op) {
			widen, narrow = ir.SToF, ir.FToS
		}
		if Width(x) <= 16 || isSmall(x) && isSignedDivision(v.Op) {
			float, narrow = ir.F32, ir.FToS
		}
		quotient = r.to(narrow, ir.I32, r.bin(ir.FDiv, r.to(widen, float, x), r.to(widen, float, y)))
	} else {
		quotient.Pos = r.At
		r.Block.Append(quotient) // its divisor is safe already
	}
	if v.Op == ir.DivS || v.Op == ir.DivU {
		return quotient
	}
	return r.bin(ir.Sub, x, r.bin(ir.Mul, quotient, y))
}

func (r *rewriter) countZeros(op ir.Op, x *ir.Value) *ir.Value {
	t := x.Type
	switch {
	case op == ir.Ctz:
		below := r.bin(ir.And, r.binInt(ir.Add, x, -1), r.not(x))
		return r.bin(ir.Sub, r.Int(t, int64(t.Bits())), r.op(ir.Clz, t, below))
	case t.Bits() == 64:
		high := r.to(ir.Clz, ir.I32, r.to(ir.Trunc, ir.I32, r.upperHalf(x)))
		low := r.to(ir.Clz, ir.I32, r.to(ir.Trunc, ir.I32, x))
		return r.to(ir.ZExt, ir.I64, r.sel(r.binInt(ir.Eq, high, 32), r.bin(ir.Add, high, low), high))
	}
	// Read the exponent of x as a float. Clearing the bit after the first keeps it from rounding up;
	// a negative x has a field over 255, and zero a field of 0, which the two clamps deal with.
	float := r.to(ir.SToF, ir.F32, r.bin(ir.And, x, r.not(r.binInt(ir.ShrU, x, 1))))
	field := r.binInt(ir.ShrU, r.to(ir.Bitcast, ir.I32, float), 23)
	return r.binInt(ir.MinS, r.binInt(ir.MaxS, r.bin(ir.Sub, r.Int(t, 127+31), field), 0), 32)
}

// rsqrt refines the estimate y, where there is one. With e = 1 - xy², the answer is
// y(1 + e/2 + 3e²/8 + 5e³/16 + ...), of which F32 needs two terms and F64 four.
func (r *rewriter) rsqrt(x *ir.Value) *ir.Value {
	t := x.Type
	estimate := r.NewValue(RsqrtEstimate, t, x)
	if !r.target.Has(estimate) {
		return r.bin(ir.FDiv, r.float(t, 1), r.op(ir.Sqrt, t, x))
	}
	y, half := r.put(estimate), r.float(t, 0.5)
	e := r.op(ir.Fma, t, r.op(ir.FNeg, t, r.bin(ir.FMul, x, y)), y, r.float(t, 1))
	e = r.bin(ir.FMin, e, half) // at zero and infinity y is exact, and e was NaN
	series := half
	if t.Bits() == 64 {
		series = r.op(ir.Fma, t, e, r.op(ir.Fma, t, e, r.float(t, 5.0/16), r.float(t, 3.0/8)), half)
	}
	return r.op(ir.Fma, t, r.bin(ir.FMul, y, series), e, y)
}

func (r *rewriter) unsignedToFloat(t ir.Type, x *ir.Value) *ir.Value {
	switch {
	case Width(x) < x.Type.Bits():
		return r.op(ir.SToF, t, x)
	case x.Type == ir.I32:
		return r.op(ir.SToF, t, r.to(ir.ZExt, ir.I64, x))
	case x.Type.Bits() == 64:
		// Halve a large number, keeping the lost bit for the rounding.
		large := r.binInt(ir.LtS, x, 0)
		halved := r.bin(ir.Or, r.binInt(ir.ShrU, x, 1), r.lowBits(x, 1))
		y := r.op(ir.SToF, t, r.sel(large, halved, x))
		return r.sel(large, r.bin(ir.FAdd, y, y), y)
	case t.Bits() == 64:
		return r.bin(ir.FAdd, r.op(ir.SToF, t, r.flipSign(x)), r.float(t, 1<<31))
	}
	high, low := r.op(ir.SToF, t, r.binInt(ir.ShrU, x, 16)), r.op(ir.SToF, t, r.lowBits(x, 16))
	return r.op(ir.Fma, t, high, r.float(t, 1<<16), low)
}

func (r *rewriter) floatToUnsigned(t ir.Type, x *ir.Value) *ir.Value {
	limit := r.float(x.Type, math.Ldexp(1, t.Bits()-1))
	large := r.bin(ir.FLe, limit, x)
	y := r.op(ir.FToS, t, r.sel(large, r.bin(ir.FSub, x, limit), x))
	return r.sel(large, r.flipSign(y), y)
}
