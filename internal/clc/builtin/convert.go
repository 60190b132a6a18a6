package builtin

import "github.com/clove-cl/clove/internal/ir"

// convert changes the kind of x's lanes as a C cast does.
func convert(b *ir.Builder, x *ir.Value, from, to Kind) *ir.Value {
	t := x.Type.Of(kinds[to].ir)
	switch {
	case x.Type == t:
		return x
	case from.isFloat() && to.isFloat():
		return b.Emit(ir.FConv, t, x)
	case from == Half || to == Half: // a float holds exactly every integer that is finite as a half
		return convert(b, convert(b, x, from, Float), Float, to)
	case from.isFloat() && to < Int, to.isFloat() && from < Int:
		return convert(b, convert(b, x, from, Int), Int, to)
	case from.isFloat():
		return b.Emit(bySign(to, ir.FToS, ir.FToU), t, x)
	case to.isFloat():
		return b.Emit(bySign(from, ir.SToF, ir.UToF), t, x)
	case to.bits() < from.bits():
		return b.Emit(ir.Trunc, t, x)
	}
	return b.Emit(bySign(from, ir.SExt, ir.ZExt), t, x)
}

func bySign(k Kind, signed, unsigned ir.Op) ir.Op {
	if k.isSigned() {
		return signed
	}
	return unsigned
}
