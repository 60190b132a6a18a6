package analysis

import "github.com/clove-cl/clove/internal/ir"

// Factor matches a multiplication or a left shift of v's first operand by a constant. The product is
// the same in v's own width.
func Factor(v *ir.Value) (factor int64, ok bool) {
	switch {
	case v.Op != ir.Mul && v.Op != ir.Shl || v.Args[1].Op != ir.Const:
		return 0, false
	case v.Op == ir.Mul:
		return v.Args[1].Int(), true
	}
	return 1 << (v.Args[1].Imm % uint64(v.Type.Bits())), true
}

// Scaled is Factor for callers that keep v's no-wrap flags. It refuses a shift that reaches the sign
// bit, whose promise is not that of a product. The factor has v's type.
func Scaled(v *ir.Value) (x *ir.Value, factor uint64, ok bool) {
	n, ok := Factor(v)
	if !ok || v.Op == ir.Shl && v.Args[1].Imm >= uint64(v.Type.Bits()-1) {
		return nil, 0, false
	}
	return v.Args[0], v.Type.Wrap(uint64(n)), true
}

// Distributes reports whether extending v with ext is the same as extending its operands. Invalid
// stands for no extension.
func Distributes(v *ir.Value, ext ir.Op) bool {
	return ext == ir.Invalid || v.Flags&choose(ext == ir.SExt, ir.NoSignedWrap, ir.NoUnsignedWrap) != 0
}

// ExtendConst is a constant's bits once it is extended with ext, if any.
func ExtendConst(t ir.Type, c uint64, ext ir.Op) uint64 {
	return choose(ext == ir.SExt, uint64(t.Signed(c)), c)
}
