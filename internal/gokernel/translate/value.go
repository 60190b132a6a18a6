package translate

import (
	"fmt"
	"go/constant"
	"go/types"
	"math"
	"strconv"
	"strings"
)

// value is a Go value, held in C variables that nothing changes while it is in use.
type value struct {
	shape *shape
	c     string   // a number, a bool, an address, or a plain array as an lvalue
	parts []value  // as shape.parts lists them
	at    location // of what an address points at, or of an array

	form    form   // of an integer
	known   bool   // it is the constant bits
	bits    int64  //
	single  string // a float64 as a C expression in float, to use if it is rounded to that
	exactly bool   // single has the same value
	yes, no []fact // what a bool implies

	ref *place   // what a static pointer points at
	fn  *closure // a function
}

// The parts of a pointer or a slice.
const (
	nilPart = iota
	lenPart
	capPart
)

func (v value) len() value {
	if v.shape.kind == slice {
		return v.parts[lenPart]
	}
	return value{shape: intShape, c: fmt.Sprint(v.shape.length, "L"), form: form{k: v.shape.length}, known: true, bits: v.shape.length}
}

func truth(b bool) value {
	if b {
		return value{shape: boolShape, c: "1", known: true, bits: 1}
	}
	return value{shape: boolShape, c: "0", known: true}
}

// compute puts the result of a C expression in a new variable.
func (t *translator) compute(s *shape, format string, args ...any) value {
	ctype := s.scalarName()
	if s.kind == boolean {
		ctype = "bool"
	}
	v := value{shape: s, c: t.declare(ctype, "")}
	t.define(v.c, fmt.Sprintf(format, args...))
	switch s.kind {
	case integer:
		v.form = t.anyOf(s, byData)
	case boolean:
		v.yes, v.no = []fact{{kind: selective}}, []fact{{kind: selective}}
	}
	return v
}

func (t *translator) define(name, expression string) {
	t.emit("%s = %s;", name, expression)
	t.lines[len(t.lines)-1].sets = name
}

func (v value) as(f form) value {
	v.form = f
	return v
}

func (t *translator) integer(s *shape, n int64) value {
	c := strconv.FormatInt(n, 10)
	switch {
	case s.isUint64():
		c = strconv.FormatUint(uint64(n), 10) + "UL"
	case n == math.MinInt64:
		c = "LONG_MIN"
	case s.size == 8:
		c += "L"
	case s.size == 4 && !s.signed:
		c += "U"
	case s.size < 4 || n == math.MinInt32:
		c = "(" + s.scalarName() + ")" + c
	}
	if strings.ContainsAny(c, "-(") {
		c = "(" + c + ")"
	}
	return value{shape: s, c: c, form: t.constant(n), known: true, bits: n}
}

func floatLiteral(s *shape, k constant.Value) value {
	k = constant.ToFloat(k)
	x, _ := constant.Float64Val(k)
	narrow, _ := constant.Float32Val(k)
	spell := func(x float64, suffix string) string {
		return "(" + strconv.FormatFloat(x+0, 'x', -1, 64) + suffix + ")"
	}
	if s.size == 4 {
		return value{shape: s, c: spell(float64(narrow), "f")}
	}
	v := value{shape: s, c: spell(x, "")}
	if float64(narrow) == x {
		v.single, v.exactly = spell(x, "f"), true
	}
	return v
}

func (t *translator) literal(s *shape, k constant.Value) value {
	switch {
	case s.kind == boolean:
		v := truth(constant.BoolVal(k))
		v.shape = s
		return v
	case s.kind == float:
		return floatLiteral(s, k)
	case s.complex:
		part := s.fields[0].shape
		return value{shape: s, parts: []value{floatLiteral(part, constant.Real(k)), floatLiteral(part, constant.Imag(k))}}
	case s.text:
		v := t.text(constant.StringVal(k))
		v.shape = s
		return v
	case s.kind != integer:
		t.refuse("a kernel cannot convert a constant to %s, which allocates", t.typeName(s.goType))
	}
	n, fits := constant.Int64Val(constant.ToInt(k))
	if !fits {
		large, _ := constant.Uint64Val(constant.ToInt(k))
		n = int64(large)
	}
	return t.integer(s, n)
}

// text is a constant string. Its bytes are written as numbers, so none of them is read as C.
func (t *translator) text(s string) value {
	if _, ok := t.strings[s]; !ok {
		name, numbers := t.name("text"), strings.Trim(fmt.Sprintf("%d", []byte(s+"\x00")), "[]")
		t.tables = append(t.tables, fmt.Sprintf("constant uchar %s[] = {%s};", name, strings.ReplaceAll(numbers, " ", ",")))
		length := t.integer(intShape, int64(len(s)))
		t.strings[s] = value{shape: basicShape(types.String), c: name, parts: []value{truth(false), length, length}, at: (&root{name: "a string", space: "constant"}).start()}
	}
	return t.strings[s]
}

func (t *translator) zero(s *shape) value {
	v := value{shape: s, c: "0"}
	switch {
	case s.kind == boolean:
		return t.literal(s, constant.MakeBool(false))
	case s.kind <= float:
		return t.literal(s, constant.MakeInt64(0))
	case s.kind == array && s.isPlain():
		p := t.variable(s, "")
		t.clear(p)
		return value{shape: s, c: p.c, at: p.at}
	}
	for _, part := range s.parts() {
		v.parts = append(v.parts, t.zero(part))
	}
	if v.isAddress() {
		v.parts[nilPart], v.at = truth(true), location{origin: &origin{}}
	}
	return v
}

func (v value) isAddress() bool {
	return v.shape.kind == slice || v.shape.kind == pointer && !v.shape.isStatic()
}
