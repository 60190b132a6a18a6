package builtin

import (
	"math"
	"strings"

	"github.com/clove-cl/clove/internal/ir"
)

// A conversion makes the IR of a convert_ function. The IR converts floats to integers toward zero and
// everything to floats to nearest even. For the other roundings, a float is first rounded to a whole
// number, and a float result is compared with its source and moved by one place if it is on the wrong side.
type conversion struct {
	*ir.Builder
	saturate bool
	rounding ir.Op // RoundEven, RoundZero, Ceil, Floor, or Invalid for the default
}

func conversionNamed(b *ir.Builder, name string) conversion {
	c := conversion{Builder: b, saturate: strings.Contains(name, "_sat")}
	switch name[len(name)-len("_rte"):] {
	case "_rte":
		c.rounding = ir.RoundEven
	case "_rtz":
		c.rounding = ir.RoundZero
	case "_rtp":
		c.rounding = ir.Ceil
	case "_rtn":
		c.rounding = ir.Floor
	}
	return c
}

func (c conversion) convert(x *ir.Value, from, to Kind) *ir.Value {
	switch {
	case from == to:
		return x
	case from.isFloat() && to.isFloat():
		return c.floatToFloat(x, from, to)
	case from == Half || to == Half: // a float holds exactly every integer that is finite as a half
		return c.convert(c.convert(x, from, Float), Float, to)
	case from.isFloat():
		return c.floatToInt(x, to)
	case to.isFloat():
		return c.intToFloat(x, from, to)
	case c.saturate:
		x = c.clampInt(x, from, to)
	}
	return c.resize(x, from, to)
}

func bySign(k Kind, signed, unsigned ir.Op) ir.Op {
	if k.isSigned() {
		return signed
	}
	return unsigned
}

// magnitude is the number of an integer's bits that are not its sign.
func magnitude(k Kind) int {
	if k.isSigned() {
		return k.bits() - 1
	}
	return k.bits()
}

func lowest(k Kind) int64 {
	if k.isSigned() {
		return -1 << magnitude(k)
	}
	return 0
}

func highest(k Kind) uint64 { return 1<<magnitude(k) - 1 }

// precision is the number of significant bits of an F32 or an F64.
func precision(t ir.Type) int {
	if t.Elem() == ir.F32 {
		return 24
	}
	return 53
}

func (c conversion) float(t ir.Type, x float64) *ir.Value { return c.Const(t, ir.FloatBits(t, x)) }

func (c conversion) resize(x *ir.Value, from, to Kind) *ir.Value {
	switch t := x.Type.Of(kinds[to].ir); {
	case to.bits() < from.bits():
		return c.Emit(ir.Trunc, t, x)
	case to.bits() > from.bits():
		return c.Emit(bySign(from, ir.SExt, ir.ZExt), t, x)
	}
	return x
}

func (c conversion) clampInt(x *ir.Value, from, to Kind) *ir.Value {
	if lowest(from) < lowest(to) {
		x = c.BinaryInt(ir.MaxS, x, lowest(to))
	}
	if highest(from) > highest(to) {
		x = c.Binary(bySign(from, ir.MinS, ir.MinU), x, c.Const(x.Type, highest(to)))
	}
	return x
}

func (c conversion) floatToInt(x *ir.Value, to Kind) *ir.Value {
	if c.rounding != ir.Invalid && c.rounding != ir.RoundZero {
		x = c.Emit(c.rounding, x.Type, x)
	}
	if !c.saturate {
		return c.truncate(x, to)
	}
	clamped := c.Binary(ir.FMax, x, c.float(x.Type, float64(lowest(to)))) // which a NaN becomes too
	if to.isSigned() {
		clamped = c.Select(c.Binary(ir.FEq, x, x), clamped, c.float(x.Type, 0))
	}
	if magnitude(to) <= precision(x.Type) {
		return c.truncate(c.Binary(ir.FMin, clamped, c.float(x.Type, float64(highest(to)))), to)
	}
	n := c.truncate(clamped, to)
	return c.Select(c.tooLarge(x, to), c.Const(n.Type, highest(to)), n)
}

func (c conversion) tooLarge(x *ir.Value, k Kind) *ir.Value {
	return c.Binary(ir.FLe, c.float(x.Type, math.Ldexp(1, magnitude(k))), x)
}

func (c conversion) truncate(x *ir.Value, to Kind) *ir.Value {
	via := max(to, Int)
	return c.resize(c.Emit(bySign(via, ir.FToS, ir.FToU), x.Type.Of(kinds[via].ir), x), via, to)
}

func (c conversion) isDirected() bool { return c.rounding != ir.Invalid && c.rounding != ir.RoundEven }

func (c conversion) intToFloat(x *ir.Value, from, to Kind) *ir.Value {
	via := max(from, Int)
	near := c.Emit(bySign(via, ir.SToF, ir.UToF), x.Type.Of(kinds[to].ir), c.resize(x, from, via))
	if !c.isDirected() || magnitude(from) <= precision(near.Type) {
		return near
	}
	less, over := bySign(from, ir.LtS, ir.LtU), c.tooLarge(near, from)
	back := c.Select(over, x, c.truncate(near, from))
	return c.nudge(near, c.Binary(less, back, x), c.Binary(ir.Or, over, c.Binary(less, x, back)))
}

func (c conversion) floatToFloat(x *ir.Value, from, to Kind) *ir.Value {
	near := c.Emit(ir.FConv, x.Type.Of(kinds[to].ir), x)
	if !c.isDirected() || to > from {
		return near
	}
	back := c.Emit(ir.FConv, x.Type, near)
	return c.nudge(near, c.Binary(ir.FLt, back, x), c.Binary(ir.FLt, x, back))
}

// nudge corrects a nearest float that is below or above the true value. Adding one to a float's bits
// moves it away from zero, even from a zero, and subtracting one moves it back, even from an infinity.
func (c conversion) nudge(near, below, above *ir.Value) *ir.Value {
	t := near.Type.Of(ir.Int(near.Type.Bits()))
	bits := c.Emit(ir.Bitcast, t, near)
	negative := c.BinaryInt(ir.LtS, bits, 0)
	var wrong, step *ir.Value
	switch c.rounding {
	case ir.Ceil:
		wrong, step = below, c.Select(negative, c.Int(t, -1), c.Int(t, 1))
	case ir.Floor:
		wrong, step = above, c.Select(negative, c.Int(t, 1), c.Int(t, -1))
	default:
		wrong, step = c.Select(negative, below, above), c.Int(t, -1)
	}
	return c.Emit(ir.Bitcast, near.Type, c.Select(wrong, c.Binary(ir.Add, bits, step), bits))
}
