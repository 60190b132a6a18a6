package npy

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Type is the layout of an element.
type Type struct {
	Size    int
	Fields  []Field
	Record  bool // it has named fields
	Complex bool // its numbers are pairs

	// What a header says is kept nested, since it would be too long once it is flat.
	members []member // of a record
	element *Type    // of a sub-array
	shape   []int    // likewise
}

type member struct {
	name   string
	offset int
	Type
}

// Field is a run of numbers in an element.
type Field struct {
	Name string // with dots where records nest
	Number
	Offset, Count int
}

// Number is a kind of scalar.
type Number struct {
	Kind      byte // 'b' for a bool, 'i', 'u' or 'f'
	Size      int
	BigEndian bool
}

// Scalar returns the type of an element that is one number.
func Scalar(n Number) Type { return Type{Size: n.Size, Fields: []Field{{Number: n, Count: 1}}} }

// Numbers returns how many an element holds.
func (t Type) Numbers() (n int) {
	for _, f := range t.Fields {
		n += f.Count
	}
	return n
}

// maxFields bounds what a few bytes of header can unfold to.
const maxFields = 1 << 16

// Repeat returns the type of a sub-array of t.
func (t Type) Repeat(shape ...int) (Type, error) {
	size, err := Size(t.Size, shape)
	switch {
	case len(shape) == 0:
		return t, nil
	case err != nil || size > math.MaxInt32:
		return t, fmt.Errorf("a field of shape %v is too large", shape)
	}
	array := Type{Size: size, Record: t.Record, element: &t, shape: shape}
	return array, array.unfold("", t, 0, size/max(t.Size, 1))
}

// Add gives a record its next member.
func (t *Type) Add(name string, m Type, offset int) error {
	t.members = append(t.members, member{name, offset, m})
	return t.unfold(name, m, offset, 1)
}

// unfold appends the fields of count elements of type m.
func (t *Type) unfold(name string, m Type, offset, count int) error {
	if count == 0 || len(m.Fields) == 0 {
		return nil
	}
	if f := m.Fields[0]; !m.Record && f.Count*f.Size == m.Size {
		t.Fields = append(t.Fields, Field{name, f.Number, offset, f.Count * count})
		return nil
	}
	if count > (maxFields-len(t.Fields))/len(m.Fields) {
		return fmt.Errorf("a record may have %d fields at most", maxFields)
	}
	for i := range count {
		prefix := name
		if count > 1 {
			prefix = dotted(name, strconv.Itoa(i))
		}
		for _, f := range m.Fields {
			f.Name, f.Offset = dotted(prefix, f.Name), offset+i*m.Size+f.Offset
			t.Fields = append(t.Fields, f)
		}
	}
	return nil
}

func dotted(outer, inner string) string {
	if outer == "" || inner == "" {
		return outer + inner
	}
	return outer + "." + inner
}

// parseType reads a scalar's code, a record's list of members, or a pair of a type and a shape.
func parseType(descr any) (Type, error) {
	switch d := descr.(type) {
	case string:
		return parseScalar(d)
	case []any:
		if len(d) == 2 {
			if _, isShape := extents(d[1]); isShape {
				return parseSubArray(d[0], d[1])
			}
		}
		return parseRecord(d)
	}
	return Type{}, fmt.Errorf("the type %.80q is damaged", fmt.Sprint(descr))
}

func parseSubArray(descr, shape any) (Type, error) {
	t, err := parseType(descr)
	if err != nil {
		return t, err
	}
	extents, ok := extents(shape)
	if !ok {
		return t, fmt.Errorf("the shape %.80q is damaged", fmt.Sprint(shape))
	}
	return t.Repeat(extents...)
}

func parseScalar(descr string) (Type, error) {
	code := strings.TrimLeft(descr, "<>|=")
	if size, err := strconv.ParseUint(strings.TrimPrefix(code, "V"), 10, 31); err == nil {
		return Type{Size: int(size)}, nil // padding
	}
	if !slices.Contains(strings.Fields("b1 i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16"), code) {
		return Type{}, fmt.Errorf("the type %.80q is not a bool, an integer, or a real or complex number of 16 to 64 bits; convert it with astype", descr)
	}
	size, _ := strconv.Atoi(code[1:])
	n := Number{code[0], size, descr[0] == '>' && size > 1}
	if n.Kind == 'c' {
		n.Kind, n.Size = 'f', size/2
		return Type{Size: size, Fields: []Field{{Number: n, Count: 2}}, Complex: true}, nil
	}
	return Scalar(n), nil
}

func parseRecord(members []any) (Type, error) {
	record := Type{Record: true}
	for _, member := range members {
		parts, _ := member.([]any)
		if len(parts) < 2 {
			return record, fmt.Errorf("the field %.80q is damaged", fmt.Sprint(member))
		}
		if titled, ok := parts[0].([]any); ok && len(titled) == 2 {
			parts[0] = titled[1]
		}
		t, err := parseSubArray(parts[1], append(parts, []any{})[2])
		if err != nil {
			return record, err
		}
		if t.Size > math.MaxInt32-record.Size {
			return record, fmt.Errorf("the field %.80q is too large", parts[0])
		}
		if isGap := parts[0] == "" && len(t.Fields) == 0; !isGap {
			if err := record.Add(fmt.Sprint(parts[0]), t, record.Size); err != nil {
				return record, err
			}
		}
		record.Size += t.Size
	}
	return record, nil
}

func (n Number) String() string {
	order := "<"
	if n.Size == 1 {
		order = "|"
	} else if n.BigEndian {
		order = ">"
	}
	return fmt.Sprintf("%s%c%d", order, n.Kind, n.Size)
}

// descr returns the type as a Python literal. That of a sub-array stands for one whole element.
func (t Type) descr() string {
	switch {
	case t.Record && t.element != nil:
		return "[" + member{Type: t}.descr() + "]"
	case t.Record:
		return "[" + strings.Join(t.memberDescrs(), ", ") + "]"
	case len(t.Fields) == 0:
		return fmt.Sprintf("'|V%d'", t.Size)
	case t.Complex:
		return fmt.Sprintf("'%cc%d'", t.Fields[0].String()[0], t.Size)
	}
	return "'" + t.Fields[0].String() + "'"
}

func (t Type) memberDescrs() (descrs []string) {
	end := 0
	pad := func(to int) {
		if to > end {
			descrs = append(descrs, fmt.Sprintf("('', '|V%d')", to-end))
		}
	}
	for _, m := range t.members {
		pad(m.offset)
		if m.name == "" && m.Record && m.element == nil { // an anonymous struct's members are its parent's
			descrs, end = append(descrs, m.memberDescrs()...), m.offset+m.Size
			continue
		}
		descrs, end = append(descrs, m.descr()), m.offset+m.Size
		if m.isPaddedVector() {
			end = m.offset + m.Numbers()*m.Fields[0].Size
		}
	}
	pad(t.Size)
	return descrs
}

// isPaddedVector reports whether t is a vector of three, with room for four.
func (t Type) isPaddedVector() bool {
	return !t.Record && t.element == nil && len(t.Fields) == 1 && t.Numbers()*t.Fields[0].Size < t.Size
}

func (m member) descr() string {
	t, shape := m.Type, []int(nil)
	for ; t.element != nil; t = *t.element {
		shape = append(shape, t.shape...)
	}
	switch isVector := !t.Record && !t.Complex && t.Numbers() > 1; {
	case t.isPaddedVector() && shape != nil: // a sub-array has no gaps, but a record has
		t = Type{Size: t.Size, Record: true, members: []member{{"xyz", 0, t}}}
	case isVector:
		shape = append(shape, t.Numbers())
	}
	quoted := strconv.QuoteToASCII(cmp.Or(m.name, "f0"))
	parts := []string{"'" + strings.NewReplacer(`\"`, `"`, `\\`, `\\`, "'", `\'`).Replace(quoted[1:len(quoted)-1]) + "'", t.descr()}
	if shape != nil {
		parts = append(parts, tuple(shape))
	}
	return "(" + strings.Join(parts, ", ") + ")"
}
