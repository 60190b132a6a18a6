package legal

import (
	"math/bits"

	"github.com/clove-cl/clove/internal/ir"
)

func isNarrow(t ir.Type) bool { return t.Bits() == 8 || t.Bits() == 16 }

// promote holds narrow lanes in I32. Most operations do not care what lies above the narrow bits;
// the others extend their operands first. An access keeps its type in memory in Aux.
func (r *rewriter) promote() {
	r.retype(isNarrow, 1, func(v *ir.Value, t, from ir.Type) *ir.Value {
		switch {
		case v.Op == ir.Load || v.Op == ir.Gather:
			from = t
			fallthrough
		case v.Op == ir.Store || v.Op == ir.Scatter:
			if isNarrow(from) {
				v.Aux = ir.Int(from.Bits())
			}
		case v.Op == ir.CmpXchg && isNarrow(t):
			v.Aux, v.Args[1] = t, r.lowBits(v.Args[1], t.Bits())
		case v.Op.IsConversion() && (isNarrow(t) || isNarrow(from)):
			return r.promoteConversion(v, t, from)
		case isNarrow(from):
			return r.promoteArithmetic(v, from.Bits())
		}
		return nil
	})
}

func (r *rewriter) signExtend(x *ir.Value, n int) *ir.Value {
	switch {
	case Width(x) < n || x.Op == SignExtend && int(x.Imm) <= n:
		return x
	case isConstant(x):
		return r.mapLeaf(x, x.Type, 0, func(c uint64) uint64 { return uint64(ir.Int(n).Signed(c)) })
	}
	return r.opImm(SignExtend, x.Type, n, x)
}

func (r *rewriter) promoteArithmetic(v *ir.Value, n int) *ir.Value {
	args := v.Args
	extend := r.lowBits
	switch v.Op {
	case ir.DivS, ir.RemS, ir.MinS, ir.MaxS, ir.Abs, ir.LtS, ir.LeS, ir.MulHiS, ir.ShrS:
		extend = r.signExtend
	case ir.DivU, ir.RemU, ir.MinU, ir.MaxU, ir.LtU, ir.LeU, ir.MulHiU, ir.ShrU, ir.Eq, ir.Ne, ir.Rotl, ir.Clz, ir.Popcount:
	case ir.Shl:
		extend = func(x *ir.Value, _ int) *ir.Value { return x }
	case ir.Ctz:
		args[0] = r.binInt(ir.Or, args[0], 1<<n)
		return nil
	default:
		return nil
	}
	args[0] = extend(args[0], n)
	if v.Op >= ir.Shl && v.Op <= ir.Rotl {
		args[1] = r.lowBits(args[1], bits.Len(uint(n-1)))
	} else if len(args) > 1 {
		args[1] = extend(args[1], n)
	}
	switch v.Op {
	case ir.MulHiS, ir.MulHiU:
		return r.binInt(ir.ShrU, r.bin(ir.Mul, args[0], args[1]), int64(n))
	case ir.Rotl:
		wide := r.bin(ir.Shl, args[0], args[1])
		return r.bin(ir.Or, wide, r.binInt(ir.ShrU, wide, int64(n)))
	case ir.Clz:
		return r.binInt(ir.Sub, r.op(ir.Clz, v.Type, args[0]), int64(32-n))
	}
	return nil
}

func (r *rewriter) promoteConversion(v *ir.Value, t, from ir.Type) *ir.Value {
	x := v.Args[0]
	switch {
	case t.Lanes() != from.Lanes():
		return r.regroup(x, t, from)
	case from.Elem() == ir.I1:
		return nil
	case v.Op == ir.SExt:
		x = r.signExtend(x, from.Bits())
	case v.Op == ir.ZExt:
		x = r.lowBits(x, from.Bits())
	case v.Op == ir.FConv && from.Elem() == ir.F16:
		x = r.to(FromHalf, ir.F32, r.lowBits(x, 16))
	case v.Op == ir.FConv && t.Elem() == ir.F16:
		if from.Elem() == ir.F64 {
			x = r.roundToOdd(x)
		}
		x = r.to(ToHalf, ir.I32, x)
	}
	if x.Type == v.Type {
		return x
	}
	v.Args[0] = x
	return nil
}

// regroup is a Bitcast to t between a scalar and a vector of narrow lanes.
func (r *rewriter) regroup(x *ir.Value, t, from ir.Type) *ir.Value {
	if t.IsVector() == from.IsVector() {
		panic("no bitcast from " + from.String() + " to " + t.String())
	}
	whole := ir.Int(8 * t.Size())
	resize := func(op ir.Op, to ir.Type, x *ir.Value) *ir.Value {
		if whole == ir.I32 {
			return x
		}
		return r.op(op, to, x)
	}
	if t.IsVector() {
		x = r.op(ir.Bitcast, whole, x)
		lanes := make([]*ir.Value, t.Lanes())
		for i := range lanes {
			lanes[i] = resize(ir.Trunc, ir.I32, r.binInt(ir.ShrU, x, int64(i*t.Bits())))
		}
		return r.op(ir.Build, t.Of(ir.I32), lanes...)
	}
	x = r.lowBits(x, from.Bits())
	sum := resize(ir.ZExt, whole, r.lane(x, 0))
	for i := 1; i < from.Lanes(); i++ {
		sum = r.bin(ir.Or, sum, r.shiftLeft(resize(ir.ZExt, whole, r.lane(x, i)), int64(i*from.Bits())))
	}
	return r.op(ir.Bitcast, t, sum)
}

// roundToOdd narrows x to an F32 that rounds to F16 as x itself does: truncated, with the last bit
// set if anything was lost.
func (r *rewriter) roundToOdd(x *ir.Value) *ir.Value {
	near := r.to(ir.FConv, ir.F32, x)
	back := r.to(ir.FConv, ir.F64, near)
	grew := r.bin(ir.FLt, r.op(ir.FAbs, x.Type, x), r.op(ir.FAbs, x.Type, back))
	truncated := r.bin(ir.Add, r.to(ir.Bitcast, ir.I32, near), r.to(ir.SExt, ir.I32, grew))
	sticky := r.to(ir.ZExt, ir.I32, r.bin(ir.FNe, x, back))
	return r.to(ir.Bitcast, ir.F32, r.bin(ir.Or, truncated, sticky))
}
