// Package gotype compares Go types with OpenCL C's, and names the Go type for one of OpenCL C's.
// Each comparison returns the difference in words, or "" for none.
package gotype

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/program/types"
)

// Unchecked is a byte that matches every type, for callers that lay out the data themselves.
type Unchecked byte

// CheckPlain refuses a type whose bytes cannot be given to a device.
func CheckPlain(t reflect.Type) error {
	if part := unplain(t); part != nil {
		return driver.Errorf(driver.InvalidValue, "a device cannot hold %v: only numbers, and arrays and structs of them, are plain bytes, and %v is not", t, part)
	}
	if t.Size() == 0 {
		return driver.Errorf(driver.InvalidValue, "a device cannot hold %v, which has no size", t)
	}
	return nil
}

// IsPlain reports whether t holds no addresses.
func IsPlain(t reflect.Type) bool { return unplain(t) == nil }

func unplain(t reflect.Type) reflect.Type {
	switch kind := t.Kind(); {
	case kind == reflect.Array:
		return unplain(t.Elem())
	case kind == reflect.Struct:
		for i := range t.NumField() {
			if part := unplain(t.Field(i).Type); part != nil {
				return part
			}
		}
	case kind > reflect.Complex128:
		return t
	}
	return nil
}

// scalarKind returns the one kind of scalar that t consists of, or Invalid. Blank fields are padding.
func scalarKind(t reflect.Type) types.Kind {
	switch kind := t.Kind(); {
	case t.Name() == "Half" && t.PkgPath() == "github.com/clove-cl/clove/cl":
		return types.Half
	case kind == reflect.Array:
		return scalarKind(t.Elem())
	case kind == reflect.Struct:
		common, end := types.Invalid, uintptr(0)
		for i, field := range namedFields(t) {
			if kind := scalarKind(field.Type); field.Offset == end && (i == 0 || kind == common) {
				common, end = kind, end+field.Type.Size()
			} else {
				return types.Invalid
			}
		}
		return common
	case kind == reflect.Float32 || kind == reflect.Complex64:
		return types.Float
	case kind == reflect.Float64 || kind == reflect.Complex128:
		return types.Double
	case kind >= reflect.Int && kind <= reflect.Int64:
		return integerKind(t.Size())
	}
	return integerKind(t.Size()).Unsigned()
}

func integerKind(size uintptr) types.Kind {
	return [...]types.Kind{1: types.Char, 2: types.Short, 4: types.Int, 8: types.Long}[size]
}

func namedFields(t reflect.Type) []reflect.StructField {
	var fields []reflect.StructField
	for i := range t.NumField() {
		if field := t.Field(i); field.Name != "_" && field.Type.Size() > 0 {
			fields = append(fields, field)
		}
	}
	return fields
}

// Differs compares g with c, which is a parameter's type or, with pointer, what it points at.
func Differs(g reflect.Type, c types.Type, pointer bool) string {
	if c.Kind == types.Invalid || !c.IsComplete() || g == reflect.TypeFor[Unchecked]() {
		return ""
	}
	if c.Kind.IsWide() {
		return differsExactly(g, c)
	}
	// Arrays of scalars and of their vectors are the same bytes, but for the gaps in those of three.
	inner := c.Innermost()
	flat := int(g.Size()) == inner.Kind.Size() && inner.Lanes != 3 || c.IsNumber()
	if pointer && inner.Kind.IsArithmetic() && flat && sameScalar(scalarKind(g), inner.Kind) {
		return ""
	}
	return differsExactly(g, c)
}

// sameScalar lets bytes be chars, for text, and bools.
func sameScalar(g, c types.Kind) bool {
	return g == c || g == types.UChar && (c == types.Char || c == types.Bool)
}

const genHint = "; clove gen writes matching structs, and if it wrote this one, run go generate"

func differsExactly(g reflect.Type, c types.Type) string {
	switch {
	case c.Kind == types.Struct:
		if why := fieldsDiffer(g, c); why != "" {
			return why + genHint
		}
	case c.Kind == types.Array && c.Innermost().Kind.IsRecord():
		if g.Kind() != reflect.Array || g.Len() != c.Len() {
			return "use " + Name(c)
		}
		return differsExactly(g.Elem(), c.Elem())
	case c.Innermost().Kind == types.Pointer:
		if scalarKind(g) != types.ULong {
			return "use " + Name(c)
		}
	case c.Kind != types.Union && !sameScalar(scalarKind(g), c.Innermost().Form().Kind):
		return "use " + Name(c)
	}
	if int(g.Size()) != c.Size() {
		why := fmt.Sprintf("%v has %d bytes and %s has %d", g, g.Size(), c.Name(), c.Size())
		if !c.Kind.IsRecord() {
			why += "; use " + Name(c)
		}
		return why
	}
	return ""
}

func fieldsDiffer(g reflect.Type, c types.Type) string {
	if g.Kind() != reflect.Struct {
		return "use a struct"
	}
	theirs, generated := Fields(c)
	ours := namedFields(g)
	if len(ours) != len(theirs) {
		return fmt.Sprintf("%v has %d fields and %s has %d (name padding _)", g, len(ours), c.Name(), len(theirs))
	}
	var ourNames, theirNames []string
	for i := range ours {
		ourNames, theirNames = append(ourNames, ours[i].Name), append(theirNames, theirs[i].Name)
	}
	if at, belongs, found := Misplaced(ourNames, theirNames, generated); found {
		return fmt.Sprintf("the fields are in another order: %s is field %d of %v, and %s is field %d of %s", ourNames[at], at+1, g, theirNames[belongs], belongs+1, c.Name())
	}
	for i, field := range ours {
		want := theirs[i]
		if int(field.Offset) != want.Offset {
			return fmt.Sprintf("field %s is at offset %d and %s at %d", field.Name, field.Offset, want.Name, want.Offset)
		}
		raw := field.Type == reflect.ArrayOf(want.Type.Size(), reflect.TypeFor[byte]()) // as a packed struct needs
		three := want.Type.Lanes == 3 && int(field.Type.Size()) == 3*want.Type.Kind.Size() && scalarKind(field.Type) == want.Type.Kind
		if why := differsExactly(field.Type, want.Type); why != "" && !raw && !three {
			return fmt.Sprintf("field %s is not %s %s: %s", field.Name, want.Type.Name(), want.Name, strings.TrimSuffix(why, genHint))
		}
	}
	return ""
}

// Name returns the Go type for t, or T where that is up to the user.
func Name(t types.Type) string {
	switch {
	case t.Kind == types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), Name(t.Elem()))
	case t.Kind == types.Pointer:
		return "uint64"
	case t.Kind == types.Sampler:
		return "cl.Sampler"
	case t.Kind.IsImage():
		return "*cl.Image"
	case t.Kind.IsWide():
		return "[2]uint64"
	case t.IsVector():
		name := types.Scalar(t.Kind).Name()
		return fmt.Sprintf("cl.%s%s%d", strings.ToUpper(name[:1]), name[1:], t.Lanes)
	case t.Kind.IsArithmetic():
		return strings.Fields("bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 - - cl.Half float32 float64")[t.Kind-types.Bool]
	}
	return "T"
}
