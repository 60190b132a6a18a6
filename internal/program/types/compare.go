package types

import "slices"

// Same reports whether a and b are compatible types, leaving aside their own qualifiers and space.
func Same(a, b Type) bool { return alike(a, b, nil) }

// Linkable is Same for types from two units, whose structs are compared by their members.
func Linkable(a, b Type) bool { return alike(a, b, map[[2]*Tag]bool{}) }

// alike compares records by identity if assumed is nil. Otherwise that holds the pairs met so far.
func alike(a, b Type, assumed map[[2]*Tag]bool) bool {
	if a.Kind != b.Kind || a.Lanes != b.Lanes || a.Atomic != b.Atomic || a.Access != b.Access {
		return false
	}
	if a.parts == b.parts {
		return true
	}
	switch a.Kind {
	case Pointer:
		a, b = a.Elem(), b.Elem()
		return a.Quals == b.Quals && a.Space == b.Space && alike(a, b, assumed)
	case Array:
		return (a.Len() == b.Len() || a.Len() == Unsized || b.Len() == Unsized) && alike(a.Elem(), b.Elem(), assumed)
	case Function:
		return a.Variadic() == b.Variadic() && alike(a.Elem(), b.Elem(), assumed) &&
			slices.EqualFunc(a.Params(), b.Params(), func(x, y Type) bool { return alike(x, y, assumed) })
	case Struct, Union:
		return a.Tag() == b.Tag() || assumed != nil && alikeTags(a.Tag(), b.Tag(), assumed)
	}
	return true
}

func alikeTags(a, b *Tag, assumed map[[2]*Tag]bool) bool {
	if !a.Complete || !b.Complete || assumed[[2]*Tag{a, b}] {
		return true
	}
	assumed[[2]*Tag{a, b}] = true
	return a.size == b.size && slices.EqualFunc(a.Fields, b.Fields, func(x, y Field) bool {
		// What pointers in records lead to does not change the layout, and may be a long chain.
		pointers := x.Type.Kind == Pointer && y.Type.Kind == Pointer
		return x.Offset == y.Offset && (pointers || alike(x.Type, y.Type, assumed))
	})
}
