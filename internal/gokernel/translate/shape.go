package translate

import (
	"fmt"
	"go/types"
	"maps"
	"math"
	"slices"
	"strings"
)

type kind int

const (
	boolean kind = iota
	integer
	float
	record // a struct, or a complex number
	array
	slice // or a string
	pointer
	function
)

// shape is a Go type with its type parameters filled in, laid out as on 64-bit platforms.
type shape struct {
	kind        kind
	size, align int64
	signed      bool
	complex     bool
	text        bool // a string
	elem        *shape
	length      int64
	fields      []field
	named       *types.Named // or nil
	args        []*shape     // the type arguments of named
	goType      types.Type   // for finding methods, and for messages
}

type field struct {
	name   string
	shape  *shape
	offset int64
}

// typeArgs gives the type parameters that are in scope.
type typeArgs map[*types.TypeParam]*shape

func basicShape(k types.BasicKind) *shape {
	b := types.Typ[k]
	s := &shape{goType: b, size: types.SizesFor("gc", "amd64").Sizeof(b)}
	switch s.align = s.size; {
	case b.Info()&types.IsInteger != 0:
		s.kind, s.signed = integer, b.Info()&types.IsUnsigned == 0
	case b.Info()&types.IsFloat != 0:
		s.kind = float
	case b.Info()&types.IsComplex != 0:
		part := basicShape(k - types.Complex64 + types.Float32)
		s.kind, s.complex, s.align, s.fields = record, true, part.size, []field{{"re", part, 0}, {"im", part, part.size}}
	case k == types.String:
		s.kind, s.text, s.align, s.elem = slice, true, 8, basicShape(types.Uint8)
	}
	return s
}

var (
	boolShape    = basicShape(types.Bool)
	intShape     = basicShape(types.Int)
	byteShape    = basicShape(types.Uint8)
	runeShape    = basicShape(types.Int32)
	float32Shape = basicShape(types.Float32)
	float64Shape = basicShape(types.Float64)
)

func pointerTo(elem *shape) *shape {
	return &shape{kind: pointer, size: 8, align: 8, elem: elem, goType: types.NewPointer(elem.goType)}
}

func arrayOf(elem *shape, length int64) *shape {
	return &shape{kind: array, size: length * elem.size, align: elem.align, elem: elem, length: length, goType: types.NewArray(elem.goType, length)}
}

func (t *translator) shapeOf(typ types.Type) *shape { return t.shapeIn(typ, t.frame.typeArgs, nil) }

// shapeIn is given the named types that typ lies within.
func (t *translator) shapeIn(typ types.Type, args typeArgs, within []*types.Named) *shape {
	of := func(typ types.Type) *shape { return t.shapeIn(typ, args, within) }
	switch typ := types.Unalias(types.Default(typ)).(type) {
	case *types.TypeParam:
		return args[typ]
	case *types.Named:
		return t.namedShape(typ, args, within)
	case *types.Basic:
		if typ.Kind() != types.UnsafePointer && typ.Kind() != types.Invalid {
			return basicShape(typ.Kind())
		}
		t.refuse("a kernel cannot use %s", typ)
	case *types.Pointer:
		return pointerTo(of(typ.Elem()))
	case *types.Signature:
		return &shape{kind: function, size: 8, align: 8, goType: typ}
	case *types.Array:
		return arrayOf(of(typ.Elem()), typ.Len())
	case *types.Slice:
		elem := of(typ.Elem())
		if !elem.isPlain() || elem.size == 0 {
			name := t.typeName(typ)
			for _, outer := range slices.Backward(within) {
				name += " in " + t.typeName(outer)
			}
			t.refuse("a kernel cannot use %s: a slice's elements must be numbers, bools, or arrays and structs of them", name)
		}
		return &shape{kind: slice, size: 24, align: 8, elem: elem, goType: typ}
	case *types.Struct:
		return structShape(typ, of)
	case *types.Map:
		t.refuse("a kernel cannot use a map, which needs Go's runtime; use a slice or an array")
	case *types.Chan:
		t.refuse("a kernel cannot use a channel, since a device has no goroutines")
	}
	t.refuse("a kernel cannot use an interface, whose type is known only at run time; use a type parameter")
	return nil
}

func (t *translator) typeName(typ types.Type) string {
	return types.TypeString(typ, types.RelativeTo(t.main.Types))
}

func (t *translator) namedShape(named *types.Named, outer typeArgs, within []*types.Named) *shape {
	origin := named.Origin()
	if slices.Contains(within, origin) {
		t.refuse("a kernel cannot use %s, which refers to itself; link by indices", t.typeName(named))
	}
	t.use(t.declarationOf(origin.Obj()))
	var args []*shape
	for arg := range named.TypeArgs().Types() {
		args = append(args, t.shapeIn(arg, outer, within))
	}
	s := *t.shapeIn(origin.Underlying(), outer.with(origin.TypeParams(), args), append(slices.Clip(within), origin))
	s.named, s.args, s.goType = origin, args, named
	return &s
}

func (a typeArgs) with(params *types.TypeParamList, args []*shape) typeArgs {
	all := typeArgs{}
	maps.Copy(all, a)
	for i := range min(params.Len(), len(args)) {
		all[params.At(i)] = args[i]
	}
	return all
}

func structShape(typ *types.Struct, of func(types.Type) *shape) *shape {
	s := &shape{kind: record, align: 1, goType: typ}
	roundUp := func(n, to int64) int64 { return (n + to - 1) / to * to }
	for f := range typ.Fields() {
		part := of(f.Type())
		if part.isAlign64() {
			part.align = 8
		}
		s.size = roundUp(s.size, part.align)
		s.fields = append(s.fields, field{f.Name(), part, s.size})
		s.size, s.align = s.size+part.size, max(s.align, part.align)
	}
	if s.size > 0 && s.fields[len(s.fields)-1].shape.size == 0 { // Go keeps its address inside the struct
		s.size++
	}
	s.size = roundUp(s.size, s.align)
	return s
}

// isAlign64 recognises the empty struct by which sync/atomic asks Go's compiler for alignment.
func (s *shape) isAlign64() bool {
	return s.named != nil && s.named.Obj().Name() == "align64" && s.named.Obj().Pkg().Path() == "sync/atomic"
}

// isPlain reports whether s holds no addresses, and so means the same in any memory.
func (s *shape) isPlain() bool {
	switch s.kind {
	case array:
		return s.elem.isPlain()
	case record:
		return !slices.ContainsFunc(s.fields, func(f field) bool { return !f.shape.isPlain() })
	}
	return s.kind <= float
}

// isStatic reports whether values of s exist only during translation.
func (s *shape) isStatic() bool { return s.kind == function || s.kind == pointer && !s.elem.isPlain() }

// parts returns the shapes that a value of s is held as, beside its C expression.
func (s *shape) parts() (parts []*shape) {
	switch {
	case s.kind == slice:
		return []*shape{boolShape, intShape, intShape}
	case s.kind == pointer && !s.isStatic():
		return []*shape{boolShape}
	case s.kind == array && !s.isPlain():
		return slices.Repeat([]*shape{s.elem}, int(s.length))
	}
	for _, f := range s.fields {
		parts = append(parts, f.shape)
	}
	return parts
}

func (s *shape) bits() int64 { return 8 * s.size }

// isUint64 reports whether s has values that an int64 has not. Forms hold their bits.
func (s *shape) isUint64() bool { return !s.signed && s.size == 8 }

func (s *shape) limits() (lo, hi int64) {
	switch {
	case s.size == 8:
		return math.MinInt64, math.MaxInt64
	case s.signed:
		return -1 << (s.bits() - 1), 1<<(s.bits()-1) - 1
	}
	return 0, 1<<s.bits() - 1
}

// layout spells s as package kernel does a reflect.Type.
func (s *shape) layout() string {
	switch {
	case s.text:
		return "string"
	case s.complex:
		return fmt.Sprint("c", s.bits())
	case s.kind == boolean:
		return "bool"
	case s.kind == float:
		return fmt.Sprint("f", s.bits())
	case s.kind == integer && s.signed:
		return fmt.Sprint("i", s.bits())
	case s.kind == integer:
		return fmt.Sprint("u", s.bits())
	case s.kind == array:
		return fmt.Sprintf("[%d]%s", s.length, s.elem.layout())
	case s.kind == slice:
		return "[]" + s.elem.layout()
	case s.kind == pointer:
		return "*" + s.elem.layout()
	}
	var fields []string
	for _, f := range s.fields {
		fields = append(fields, fmt.Sprintf("%s@%d %s", f.name, f.offset, f.shape.layout()))
	}
	return fmt.Sprintf("{%s}%d", strings.Join(fields, ", "), s.size)
}

// cTypes holds the C structs for plain shapes. An array is a struct too, so that it can be assigned.
type cTypes struct {
	names map[string]string // by layout
	text  []string
}

func (s *shape) scalarName() string {
	switch {
	case s.kind == boolean:
		return "uchar"
	case s.kind == float && s.size == 4:
		return "float"
	case s.kind == float:
		return "double"
	}
	name := map[int64]string{1: "char", 2: "short", 4: "int", 8: "long"}[s.size]
	if !s.signed {
		return "u" + name
	}
	return name
}

func (c *cTypes) of(s *shape) string {
	if s.kind <= float {
		return s.scalarName()
	}
	key := s.layout()
	if name, ok := c.names[key]; ok {
		return name
	}
	members, end := "", int64(0)
	pad := func(to int64) {
		if to > end {
			members += fmt.Sprintf(" uchar pad%d[%d];", end, to-end)
		}
	}
	if s.kind == array {
		members, end = fmt.Sprintf(" %s e[%d];", c.of(s.elem), max(s.length, 1)), max(s.size, 1)
	}
	for i, f := range s.fields {
		if f.shape.size > 0 {
			pad(f.offset)
			members, end = members+fmt.Sprintf(" %s f%d;", c.of(f.shape), i), f.offset+f.shape.size
		}
	}
	pad(max(s.size, 1))
	name := fmt.Sprintf("type%d", len(c.names))
	c.text = append(c.text, fmt.Sprintf("typedef struct {%s } %s;", members, name))
	if s.size > 0 { // with no gap left for C to fill, the right size means the right offsets
		c.text = append(c.text, fmt.Sprintf("ASSERT(size_of_%s, sizeof(%[1]s) == %d);", name, s.size))
	}
	if c.names == nil {
		c.names = map[string]string{}
	}
	c.names[key] = name
	return name
}
