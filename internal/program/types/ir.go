package types

import "github.com/clove-cl/clove/internal/ir"

var irTypes = [Event + 1]ir.Type{
	Bool: ir.I1, Char: ir.I8, UChar: ir.I8, Short: ir.I16, UShort: ir.I16, Int: ir.I32, UInt: ir.I32,
	Long: ir.I64, ULong: ir.I64, Half: ir.F16, Float: ir.F32, Double: ir.F64,
	Pointer: ir.Ptr, Sampler: ir.I32, Event: ir.I64,
}

// IR is the type of t's values in the IR. It is Void for an aggregate, which stays in memory.
func (t Type) IR() ir.Type {
	if t.Kind.IsImage() {
		return ir.Ptr
	}
	t = t.Form()
	return irTypes[t.Kind].Vec(t.Count())
}

// Form is the type whose lanes hold t's bits: ulong2 for a wide integer, and otherwise t.
func (t Type) Form() Type {
	if t.Kind.IsWide() {
		return Vector(ULong, 2)
	}
	return t
}

// IR is the same space in the IR.
func (s Space) IR() ir.Space { return ir.Space(max(s, Private) - Private) }

// SpaceOf is the inverse of Space.IR.
func SpaceOf(s ir.Space) Space { return Space(s) + Private }
