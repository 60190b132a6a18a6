package sema

import (
	"cmp"

	"github.com/clove-cl/clove/internal/front/clc/token"
	"github.com/clove-cl/clove/internal/front/clc/tree"
	"github.com/clove-cl/clove/internal/program/types"
	"github.com/clove-cl/clove/internal/source"
)

// Each function here builds a type, or reports why there is none and returns Invalid.

func (c *Checker) noType(pos source.Pos, format string, args ...any) types.Type {
	return c.Errorf(pos, format, args...).Type
}

func (c *Checker) limited(t types.Type, pos source.Pos) types.Type {
	if t.Depth() > MaxTypeDepth {
		return c.noType(pos, "type is nested deeper than the limit of %d", MaxTypeDepth)
	}
	if t.Size() > MaxObjectBytes {
		return c.noType(pos, "type is larger than the limit of %d MiB", MaxObjectBytes>>20)
	}
	return t
}

// PointerTo is elem *.
func (c *Checker) PointerTo(elem types.Type, pos source.Pos) types.Type {
	switch {
	case elem.Kind == types.Invalid:
		return elem
	case elem.Kind == types.Function:
		return c.noType(pos, "pointers to functions are not allowed")
	case elem.Kind.IsImage() || elem.Kind == types.Sampler:
		return c.noType(pos, "pointer to type %s is invalid in OpenCL", elem)
	case elem.Space != types.NoSpace:
	case c.Generic:
		elem.Space = types.Generic
	default:
		elem.Space = types.Private
	}
	return c.limited(types.PointerTo(elem), pos)
}

// ArrayOf is elem[length], where length may be nil.
func (c *Checker) ArrayOf(elem types.Type, length *tree.Expr, pos source.Pos) types.Type {
	n := int64(types.Unsized)
	if length != nil {
		switch length = c.Value(length); {
		case isBad(length):
			return length.Type
		case !length.Type.IsInteger():
			return c.noType(length.Pos, "size of array has non-integer type %s", length.Type)
		case length.Op != tree.Const:
			return c.noType(length.Pos, "variable length arrays are not supported in OpenCL")
		case exactly(length).Sign() < 0:
			return c.noType(length.Pos, "array size is negative")
		}
		n, _ = c.Integer(length)
		n = int64(min(uint64(n), MaxObjectBytes+1))
	}
	switch {
	case elem.Kind == types.Invalid:
		return elem
	case !elem.IsComplete():
		return c.noType(pos, "array has incomplete element type %s", elem)
	case elem.Kind.IsImage() || elem.Kind == types.Sampler:
		return c.noType(pos, "array of %s type is invalid in OpenCL", elem)
	case n*int64(elem.Size()) > MaxObjectBytes:
		return c.noType(pos, "array is larger than the limit of %d MiB", MaxObjectBytes>>20)
	}
	return c.limited(types.ArrayOf(elem, int(n)), pos)
}

// FunctionOf is a function type, whose parameters have been through Parameter.
func (c *Checker) FunctionOf(result types.Type, params []Decl, variadic bool, pos source.Pos) types.Type {
	if result.Kind == types.Array || result.Kind == types.Function || result.Kind.IsImage() {
		result = c.noType(pos, "function cannot return type %s", result)
	}
	if result.Space > types.Private {
		c.Errorf(pos, "return value cannot be qualified with address space")
	}
	list := make([]types.Type, len(params))
	for i := range params {
		list[i] = params[i].Type
	}
	return types.FunctionOf(result.Value(), list, variadic)
}

// VectorOf is a vector type that an attribute makes.
func (c *Checker) VectorOf(elem types.Type, lanes int64, pos source.Pos) types.Type {
	if !elem.IsNumber() || elem.Kind == types.Bool || elem.Kind.IsWide() {
		return c.noType(pos, "invalid vector element type %s", elem)
	}
	if !validLanes(lanes) {
		return c.noType(pos, "a vector must have 2, 3, 4, 8 or 16 elements")
	}
	return types.Vector(elem.Kind, int(lanes)).Inside(elem)
}

// Qualifiers are the words that qualify a type.
type Qualifiers struct {
	Quals  types.Quals
	Space  types.Space
	Access types.Access
}

// Qualify adds qualifiers to a type.
func (c *Checker) Qualify(t types.Type, q Qualifiers, pos source.Pos) types.Type {
	switch {
	case t.Kind == types.Invalid:
		return t
	case q.Space != types.NoSpace && t.Space != types.NoSpace && t.Space != q.Space:
		c.Errorf(pos, "multiple address spaces specified for type")
	case q.Space == types.Generic && !c.Generic && !c.Library:
		c.Errorf(pos, "the generic address space needs -cl-std=CL2.0 or -cl-std=CL3.0")
	case q.Quals&types.Restrict != 0 && t.Innermost().Kind != types.Pointer:
		c.Errorf(pos, "restrict requires a pointer or reference (%s is invalid)", t)
	case q.Access != types.NoAccess && !t.Kind.IsImage():
		c.Errorf(pos, "access qualifier can only be used for pipe and image type")
		q.Access = types.NoAccess
	case q.Access == types.ReadWrite && c.Version < 200:
		c.Errorf(pos, "access qualifier 'read_write' can not be used for %s prior to OpenCL C version 2.0", t)
	}
	t.Quals, t.Space = t.Quals|q.Quals, max(t.Space, q.Space)
	if q.Access != types.NoAccess {
		t.Access = q.Access
	} else if t.Kind.IsImage() && t.Access == types.NoAccess {
		t.Access = types.ReadOnly
	}
	return t
}

// TagUse says how a struct, a union or an enum is mentioned.
type TagUse uint8

// The uses.
const (
	Referring TagUse = iota
	Declaring        // struct s;
	Defining
)

// Tag returns the type that a tag names, declaring it if need be. The kind of an enum is Int, and
// sym is 0 where there is no tag.
func (c *Checker) Tag(kind types.Kind, sym token.Sym, use TagUse, pos source.Pos) types.Type {
	o := c.symbol(sym).bindings[tags].object
	if use != Referring {
		o = c.inThisScope(sym, tags)
	}
	switch {
	case o == nil:
	case min(o.Type.Kind, kind).IsInteger() != max(o.Type.Kind, kind).IsInteger() || kind.IsRecord() && o.Type.Kind != kind:
		c.conflict(pos, o, "use of '%s' with tag type that does not match previous declaration")
	case use == Defining && o.Defined:
		c.conflict(pos, o, "redefinition of '%s'")
	default:
		o.Defined = o.Defined || use == Defining
		return o.Type
	}
	name := c.Table.Name(sym)
	o = &tree.Object{Name: name, Pos: pos, Class: tree.Typedef, Defined: use == Defining}
	o.Type = types.Tagged(kind, &types.Tag{Name: name})
	c.bind(sym, tags, o)
	return o.Type
}

// DefineRecord completes a struct or a union. A member with no name is an anonymous record.
func (c *Checker) DefineRecord(t types.Type, members []Decl, attrs *Attributes, pos source.Pos) {
	fields := make([]types.Field, len(members))
	for i := range members {
		d := &members[i]
		flexible := t.Kind == types.Struct && i > 0 && i == len(members)-1 && d.Type.Kind == types.Array
		switch inner := d.Type.Innermost(); {
		case !d.Type.IsComplete() && !flexible:
			d.Type = c.noType(d.Pos, "field has incomplete type %s", d.Type)
		case inner.Kind >= types.Sampler:
			d.Type = c.noType(d.Pos, "the %s type cannot be used to declare a structure or union field", d.Type)
		case d.Type.Space != types.NoSpace:
			c.Errorf(d.Pos, "field may not be qualified with an address space")
		}
		if attrs.Pack > 0 {
			d.Packed, d.Align = true, min(attrs.Pack, max(d.Align, d.Type.Align()))
		}
		fields[i] = types.Field{Name: c.Table.Name(d.Name), Type: d.Type, Align: d.Align, Packed: d.Packed}
		c.declareField(t.Tag(), &fields[i], i, d.Pos)
	}
	t.Define(fields, attrs.Packed, attrs.Align)
	if c.limited(t, pos).Kind == types.Invalid {
		t.Define(nil, false, 0)
	}
}

func (c *Checker) declareField(tag *types.Tag, f *types.Field, index int, pos source.Pos) {
	if c.members++; c.members > MaxMembers {
		c.Log.Fatalf(pos, "structs and unions have more members than the limit of %d", MaxMembers)
		return
	}
	if f.Name != "" && !tag.Declare(f.Name, index) {
		c.Errorf(pos, "duplicate member '%s'", f.Name)
	}
	if f.Name == "" && f.Type.Kind.IsRecord() {
		for i := range f.Type.Tag().Fields {
			c.declareField(tag, &f.Type.Tag().Fields[i], index, pos)
		}
	}
}

// Enum is an enum whose constants are being declared.
type Enum struct {
	next, low, high int64
	fixed           types.Kind // the type that the source gives it, or Invalid
}

// FixEnum gives an enum and its constants a type of the source's choice.
func (c *Checker) FixEnum(enum *Enum, t types.Type, pos source.Pos) {
	if t.IsInteger() && t.Kind != types.Bool && !t.Kind.IsWide() {
		enum.fixed = t.Kind
	} else if t.Kind != types.Invalid {
		c.Errorf(pos, "%s is an invalid underlying type for an enum", t)
	}
}

// Enumerator declares the next constant of an enum. Its value may be nil.
func (c *Checker) Enumerator(enum *Enum, sym token.Sym, value *tree.Expr, pos source.Pos) {
	n := enum.next
	if value != nil {
		n, _ = c.Integer(value)
	}
	enum.next, enum.low, enum.high = n+1, min(enum.low, n), max(enum.high, n)
	t := intType
	if enum.fixed != types.Invalid {
		if t = types.Scalar(enum.fixed); value == nil && c.constant(t, uint64(n), pos).Int() != n {
			c.Errorf(pos, "enumerator value %d is not representable in the underlying type %s", n, t)
		}
		enum.next = c.constant(t, uint64(n), pos).Int() + 1
	} else if int64(int32(n)) != n {
		t = types.Scalar(smallest(min(n, 0), max(n, 0), types.Int))
	}
	c.bindNew(sym, &tree.Object{Name: c.Table.Name(sym), Pos: pos, Class: tree.Enumerator, Type: t, Value: c.constant(t, uint64(n), pos)})
}

// DefineEnum gives an enum the integer type that holds its constants.
func (c *Checker) DefineEnum(t types.Type, sym token.Sym, enum *Enum, attrs *Attributes) types.Type {
	least := types.Int
	if attrs.Packed {
		least = types.Char
	}
	t = types.Tagged(cmp.Or(enum.fixed, smallest(enum.low, enum.high, least)), t.Tag())
	t.Tag().Complete = true
	if o := c.inThisScope(sym, tags); o != nil {
		o.Type = t
	}
	return t
}

// smallest is the first integer kind from least that holds a range, unsigned if that can be.
func smallest(low, high int64, least types.Kind) types.Kind {
	for k := least; ; k += 2 {
		bits := 8 * k.Size()
		if low >= 0 && (k == types.Long || high < 1<<bits) {
			return k.Unsigned()
		}
		if k == types.Long || low >= -1<<(bits-1) && high < 1<<(bits-1) {
			return k
		}
	}
}
