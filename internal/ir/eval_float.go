package ir

import "math"

// FloatOf reads one lane of a floating-point type, exactly.
func FloatOf(t Type, lane uint64) float64 {
	switch t.Elem() {
	case F32:
		return float64(math.Float32frombits(uint32(lane)))
	case F16:
		return fromHalf(lane)
	}
	return math.Float64frombits(lane)
}

// FloatBits rounds x to the nearest value of a floating-point type, and returns that lane.
func FloatBits(t Type, x float64) uint64 {
	switch t.Elem() {
	case F32:
		return uint64(math.Float32bits(float32(x)))
	case F16:
		return toHalf(x)
	}
	return math.Float64bits(x)
}

// evalFloat computes in float64. That has over twice float32's digits, so rounding a sum, product,
// quotient or root a second time gives what rounding once would.
func evalFloat(op Op, t Type, a, b, c uint64) uint64 {
	x, y := FloatOf(t, a), FloatOf(t, b)
	switch op {
	case FAdd:
		x += y
	case FSub:
		x -= y
	case FMul:
		x *= y
	case FDiv:
		x /= y
	case Fma:
		if t == F32 {
			x = addToOdd(float64(x*y), FloatOf(t, c))
		} else {
			x = math.FMA(x, y, FloatOf(t, c))
		}
	case FMin:
		return EvalLane(Select, t, I1, truth(x < y), a, b)
	case FMax:
		return EvalLane(Select, t, I1, truth(x > y), a, b)
	case FNeg:
		return a ^ 1<<(t.Bits()-1)
	case FAbs:
		return a &^ (1 << (t.Bits() - 1))
	case Sqrt:
		x = math.Sqrt(x)
	case Rsqrt:
		x = 1 / math.Sqrt(x)
	case Floor:
		x = math.Floor(x)
	case Ceil:
		x = math.Ceil(x)
	case RoundZero:
		x = math.Trunc(x)
	case RoundEven:
		x = math.RoundToEven(x)
	}
	return FloatBits(t, x)
}

// addToOdd rounds an inexact x+y to the neighbour whose last bit is set, which a later rounding to
// fewer digits cannot mistake for a tie.
func addToOdd(x, y float64) float64 {
	sum := x + y
	part := sum - x
	lost := (x - (sum - part)) + (y - part)
	if math.Abs(lost) > 0 && math.Float64bits(sum)&1 == 0 {
		return math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return sum
}

func convert(op Op, to, from Type, a uint64) uint64 {
	switch op {
	case ZExt, Trunc, Bitcast:
		return a
	case SExt:
		return uint64(from.Signed(a))
	case FConv:
		return FloatBits(to, FloatOf(from, a))
	case SToF:
		return intToFloat(to, from.Signed(a))
	case UToF:
		return intToFloat(to, a)
	case FToS, FToU:
		return floatToInt(op, to, FloatOf(from, a))
	}
	panic("ir: cannot evaluate " + op.String())
}

func intToFloat[T int64 | uint64](to Type, n T) uint64 {
	if to == F32 {
		return uint64(math.Float32bits(float32(n)))
	}
	return FloatBits(to, float64(n))
}

// floatToInt answers as x86 does where x is out of range.
func floatToInt(op Op, to Type, x float64) uint64 {
	switch fits := fitsInt(op, to, x); {
	case fits && x < 0:
		return uint64(int64(x))
	case fits:
		return uint64(x)
	case op == FToS:
		return 1 << (to.Bits() - 1)
	}
	return math.MaxUint64
}

func fitsInt(op Op, to Type, x float64) bool {
	x, half := math.Trunc(x), float64(uint64(1)<<(to.Bits()-1))
	if op == FToS {
		return -half <= x && x < half
	}
	return 0 <= x && x < 2*half
}

const (
	halfSign     = 0x8000
	halfInfinity = 0x7c00
	halfQuiet    = 0x0200
)

func fromHalf(h uint64) float64 {
	sign, exponent, fraction := h&halfSign<<48, int(h>>10&31), h&1023
	switch exponent {
	case 31:
		return math.Float64frombits(sign | 0x7ff<<52 | fraction<<42)
	case 0:
		return math.Float64frombits(sign | math.Float64bits(float64(fraction)*0x1p-24))
	}
	return math.Float64frombits(sign | uint64(exponent-15+1023)<<52 | fraction<<42)
}

func toHalf(x float64) uint64 {
	sign, size := math.Float64bits(x)>>48&halfSign, math.Abs(x)
	switch {
	case math.IsNaN(x):
		return sign | halfInfinity | halfQuiet | math.Float64bits(x)>>42&1023
	case size >= 0x1p16:
		return sign | halfInfinity
	}
	// The leading digit adds one to the exponent field, as does a carry out of the rounding.
	exponent := max(int(math.Float64bits(size)>>52)-1023, -14)
	return sign | (uint64(exponent+14)<<10 + uint64(math.RoundToEven(math.Ldexp(size, 10-exponent))))
}
