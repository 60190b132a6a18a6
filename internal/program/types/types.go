// Package types describes the types of OpenCL C and their layout.
//
// A Type is a small value. Scalars, vectors and qualified types need no allocation and no table: a
// vector has its element's Kind and a number of Lanes. Pointers, arrays, functions and tagged types
// keep the rest behind one pointer. A typedef adds a name and changes nothing else.
package types

// Kind is a type's class, or that of a vector's element.
type Kind uint8

// The kinds. The arithmetic ones are in order of conversion rank.
const (
	Invalid Kind = iota // the type of an expression that has been reported as wrong
	Void
	Bool
	Char
	UChar
	Short
	UShort
	Int
	UInt
	Long
	ULong
	LongLong // 128 bits, as in clang
	ULongLong
	Half
	Float
	Double
	Pointer
	Array
	Struct
	Union
	Function
	Sampler
	Event
	Image1D
	Image1DArray
	Image1DBuffer
	Image2D
	Image2DArray
	Image2DDepth
	Image2DArrayDepth
	Image3D
)

// IsInteger reports whether k is bool or an integer.
func (k Kind) IsInteger() bool { return Bool <= k && k <= ULongLong }

// IsWide reports whether k is an integer of 128 bits. The IR holds one as two lanes of 64, low first.
func (k Kind) IsWide() bool { return k == LongLong || k == ULongLong }

// Narrow is the long of a wide kind's sign, and otherwise k.
func (k Kind) Narrow() Kind {
	if k.IsWide() {
		return k - LongLong + Long
	}
	return k
}

// IsFloat reports whether k is half, float or double.
func (k Kind) IsFloat() bool { return Half <= k && k <= Double }

// IsArithmetic reports whether k is a number.
func (k Kind) IsArithmetic() bool { return Bool <= k && k <= Double }

// IsSigned reports whether k is a signed integer.
func (k Kind) IsSigned() bool { return k != Bool && k.IsInteger() && (k-Char)%2 == 0 }

// IsImage reports whether k is one of the images.
func (k Kind) IsImage() bool { return k >= Image1D }

// IsRecord reports whether k is a struct or a union.
func (k Kind) IsRecord() bool { return k == Struct || k == Union }

// Signed is the signed integer of k's size.
func (k Kind) Signed() Kind {
	return [...]Kind{1: Char, 2: Short, 4: Int, 8: Long, 16: LongLong}[k.Size()]
}

// Unsigned is the unsigned integer of k's size.
func (k Kind) Unsigned() Kind { return k.Signed() + 1 }

// Quals is a set of type qualifiers.
type Quals uint8

// The qualifiers.
const (
	Const Quals = 1 << iota
	Volatile
	Restrict
)

// Space is an address space.
type Space uint8

// The address spaces. Every object has one, and so has what a pointer points at; values have none.
const (
	NoSpace Space = iota
	Private
	Global
	Constant
	Local
	Generic
)

// Within reports whether a pointer into s converts to a pointer into outer.
func (s Space) Within(outer Space) bool { return s == outer || outer == Generic && s != Constant }

// Access is what a kernel may do with an image.
type Access uint8

// The access qualifiers.
const (
	NoAccess Access = iota
	ReadOnly
	WriteOnly
	ReadWrite
)

// Unsized is the length of an array whose declaration gives none.
const Unsized = -1

// Type is a type with its qualifiers. Compare types with Same.
type Type struct {
	Kind   Kind
	Lanes  uint8 // of a vector; 0 for anything else
	Quals  Quals
	Space  Space
	Access Access // of an image
	Atomic bool   // atomic_int and its kin

	alignment uint8 // one more than the logarithm of what a typedef's attribute asks for, or 0
	parts     *parts
	alias     *string
}

type parts struct {
	elem     Type // of a pointer or an array; a function's result
	length   int
	tag      *Tag
	params   []Type
	variadic bool
}

// Tag is the definition of a struct, a union or an enum.
type Tag struct {
	Name     string // empty where the source gives none
	Typedef  string // the first typedef for it
	Complete bool
	Fields   []Field

	size, align int
	depth       int
	byName      map[string]int
}

// Field is a member of a struct or a union.
type Field struct {
	Name   string // empty for an anonymous struct or union
	Type   Type
	Offset int
	Align  int  // what its attribute asks for, or 0
	Packed bool // by an attribute of its own
}

// Scalar returns the unqualified type of a kind that has no parts.
func Scalar(k Kind) Type { return Type{Kind: k} }

// Vector returns a vector type, or a scalar one for fewer than two lanes.
func Vector(k Kind, lanes int) Type {
	if lanes < 2 {
		lanes = 0
	}
	return Type{Kind: k, Lanes: uint8(lanes)}
}

// PointerTo returns the type of elem's address.
func PointerTo(elem Type) Type { return Type{Kind: Pointer, parts: &parts{elem: elem}} }

// ArrayOf returns an array type, which takes over the qualifiers and the space of its element.
func ArrayOf(elem Type, length int) Type {
	return Type{Kind: Array, Quals: elem.Quals, Space: elem.Space, parts: &parts{elem: elem, length: length}}
}

// FunctionOf returns a function type.
func FunctionOf(result Type, params []Type, variadic bool) Type {
	return Type{Kind: Function, parts: &parts{elem: result, params: params, variadic: variadic}}
}

// Tagged returns the struct or union of that tag or, for an integer kind, the enum.
func Tagged(k Kind, tag *Tag) Type { return Type{Kind: k, parts: &parts{tag: tag}} }

// Named returns t as a typedef names it.
func (t Type) Named(name *string) Type {
	t.alias = name
	return t
}

// Typedef is the name by which the source wrote t, or empty.
func (t Type) Typedef() string {
	if t.alias == nil {
		return ""
	}
	return *t.alias
}

// Elem is what a pointer points at, an array's or a vector's element, or a function's result.
// A scalar is its own element.
func (t Type) Elem() Type {
	switch t.Kind {
	case Pointer, Function:
		return t.parts.elem
	case Array:
		return t.parts.elem.Inside(t)
	}
	return Type{Kind: t.Kind}
}

// Inside returns t as part of an object of type outer, whose qualifiers and space it gains.
func (t Type) Inside(outer Type) Type {
	t.Quals |= outer.Quals
	t.Space = outer.Space
	return t
}

// In returns t in an address space.
func (t Type) In(s Space) Type {
	t.Space = s
	return t
}

// Value returns t without qualifiers or a space.
func (t Type) Value() Type {
	t.Quals, t.Space = 0, NoSpace
	return t
}

// Of returns the type with t's lanes and another element.
func (t Type) Of(k Kind) Type { return Type{Kind: k, Lanes: t.Lanes} }

// Len is the length of an array, or Unsized.
func (t Type) Len() int { return t.parts.length }

// Count is the number of a vector's lanes, or 1.
func (t Type) Count() int { return max(1, int(t.Lanes)) }

// Tag is the definition of a struct, a union or an enum, or nil.
func (t Type) Tag() *Tag {
	if t.parts == nil {
		return nil
	}
	return t.parts.tag
}

// Params are a function's parameters.
func (t Type) Params() []Type { return t.parts.params }

// Variadic reports whether a function takes more arguments than it has parameters.
func (t Type) Variadic() bool { return t.parts.variadic }

// IsVector reports whether t has lanes.
func (t Type) IsVector() bool { return t.Lanes != 0 }

// IsInteger reports whether t is bool, an enum or a scalar integer.
func (t Type) IsInteger() bool { return t.Kind.IsInteger() && t.Lanes == 0 }

// IsNumber reports whether t is a scalar integer or floating-point type.
func (t Type) IsNumber() bool { return t.Kind.IsArithmetic() && t.Lanes == 0 }

// IsScalar reports whether t is a number or a pointer.
func (t Type) IsScalar() bool { return t.IsNumber() || t.Kind == Pointer }

// IsAggregate reports whether t is an array, a struct or a union.
func (t Type) IsAggregate() bool { return t.Kind == Array || t.Kind.IsRecord() }

// IsComplete reports whether t has a size.
func (t Type) IsComplete() bool {
	switch t.Kind {
	case Void, Function:
		return false
	case Array:
		return t.Len() != Unsized
	case Struct, Union:
		return t.Tag().Complete
	}
	return true
}

// Innermost is t without its array dimensions.
func (t Type) Innermost() Type {
	for t.Kind == Array {
		t = t.Elem()
	}
	return t
}
