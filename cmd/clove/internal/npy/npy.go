// Package npy reads and writes NumPy's .npy files of numbers, and of records of numbers.
//
// A file is a magic string, a version, a header that is a Python literal, and the elements.
// Here the type of an element is flattened into a list of fields, each a run of one kind of number.
package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

const magic = "\x93NUMPY"

// Array is elements in C order.
type Array struct {
	Type  Type
	Shape []int
	Data  []byte
}

// Type is the layout of an element.
type Type struct {
	Size    int
	Fields  []Field
	Record  bool // it has named fields
	Complex bool // it is one field of two floats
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

// Len returns the number of elements.
func (a *Array) Len() int { return len(a.Data) / a.Type.Size }

// Size returns the product of unit and the extents, unless that is too large.
func Size(unit int, shape []int) (int, error) {
	for _, extent := range shape {
		if extent < 0 || extent > 0 && unit > math.MaxInt/extent {
			return 0, fmt.Errorf("no array can have the shape %v", shape)
		}
		unit *= extent
	}
	return unit, nil
}

// Parse reads a file. The array may share its memory.
func Parse(file []byte) (*Array, error) {
	header, data, err := split(file)
	if err != nil {
		return nil, err
	}
	value, err := parseLiteral(header)
	dict, _ := value.(map[string]any)
	fortran, isBool := dict["fortran_order"].(bool)
	shape, isShape := extents(dict["shape"])
	if err != nil || !isBool || !isShape {
		return nil, fmt.Errorf("the header is damaged: %.80q", header)
	}
	t, err := parseType(dict["descr"])
	if err != nil {
		return nil, err
	}
	size, err := Size(t.Size, shape)
	switch {
	case err != nil:
		return nil, err
	case len(data) < size:
		return nil, fmt.Errorf("the file is cut short: shape %v needs %d bytes of data, and it has %d", shape, size, len(data))
	case len(data) > size:
		return nil, fmt.Errorf("%d bytes follow the array of shape %v; save one array to a file", len(data)-size, shape)
	case fortran && size > 0:
		data = transpose(data, t.Size, shape)
	}
	return &Array{t, shape, data}, nil
}

func split(file []byte) (header string, data []byte, err error) {
	if len(file) >= 4 && string(file[:4]) == "PK\x03\x04" {
		return "", nil, errors.New("this is an .npz archive; unzip it to get its .npy files")
	}
	if len(file) < 12 || string(file[:len(magic)]) != magic {
		return "", nil, errors.New("this is not an .npy file, as numpy.save writes")
	}
	var length uint64
	switch version := file[6]; version {
	case 1:
		length, data = uint64(binary.LittleEndian.Uint16(file[8:])), file[10:]
	case 2, 3:
		length, data = uint64(binary.LittleEndian.Uint32(file[8:])), file[12:]
	default:
		return "", nil, fmt.Errorf("version %d of the .npy format is unknown", version)
	}
	if length > uint64(len(data)) {
		return "", nil, errors.New("the file is cut short in its header")
	}
	return string(data[:length]), data[length:], nil
}

func extents(value any) (shape []int, ok bool) {
	items, ok := value.([]any)
	for _, item := range items {
		extent, isInt := item.(int)
		shape, ok = append(shape, extent), ok && isInt
	}
	return shape, ok
}

// transpose turns elements in Fortran order, where the first index is the fastest, into C order.
func transpose(data []byte, size int, shape []int) []byte {
	out := make([]byte, 0, len(data))
	var walk func(axis, at, stride int)
	walk = func(axis, at, stride int) {
		if axis == len(shape) {
			out = append(out, data[at:at+size]...)
			return
		}
		for i := range shape[axis] {
			walk(axis+1, at+i*stride, stride*shape[axis])
		}
	}
	walk(0, 0, size)
	return out
}

// maxFields bounds what a few bytes of header can unfold to.
const maxFields = 1 << 16

func parseType(descr any) (t Type, err error) {
	switch d := descr.(type) {
	case string:
		t, err = parseScalar(d)
	case []any:
		t, err = parseRecord(d)
	}
	if err == nil && t.Numbers() == 0 {
		err = fmt.Errorf("the type %.80q holds no numbers", fmt.Sprint(descr))
	}
	return t, err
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
		t, err := parseType(parts[1])
		if padding, ok := parts[1].(string); ok && parts[0] == "" {
			t, err = parseScalar(padding)
		}
		if err != nil {
			return record, err
		}
		var shape []int
		if len(parts) > 2 {
			shape, _ = extents(parts[2])
		}
		size, err := Size(t.Size, shape)
		if err != nil || size > math.MaxInt32-record.Size {
			return record, fmt.Errorf("the field %.80q is too large", parts[0])
		}
		if err := record.Add(fmt.Sprint(parts[0]), t, record.Size, size/max(t.Size, 1)); err != nil {
			return record, err
		}
		record.Size += size
	}
	return record, nil
}

// Add gives a record the fields of a member, which is count elements of type member.
func (t *Type) Add(name string, member Type, offset, count int) error {
	if count == 0 || len(member.Fields) == 0 {
		return nil
	}
	if f := member.Fields[0]; !member.Record && f.Count*f.Size == member.Size {
		t.Fields = append(t.Fields, Field{name, f.Number, offset, f.Count * count})
		return nil
	}
	if count > (maxFields-len(t.Fields))/len(member.Fields) {
		return fmt.Errorf("a record may have %d fields at most", maxFields)
	}
	for i := range count {
		prefix := name
		if count > 1 {
			prefix += "." + strconv.Itoa(i)
		}
		for _, f := range member.Fields {
			f.Name, f.Offset = strings.Trim(prefix+"."+f.Name, "."), offset+i*member.Size+f.Offset
			t.Fields = append(t.Fields, f)
		}
	}
	return nil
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

// descr returns the type as a Python literal.
func (t Type) descr() string {
	switch {
	case t.Complex:
		return fmt.Sprintf("'<c%d'", t.Size)
	case !t.Record:
		return "'" + t.Fields[0].String() + "'"
	}
	var members []string
	end := 0
	pad := func(to int) {
		if to > end {
			members = append(members, fmt.Sprintf("('', '|V%d')", to-end))
		}
	}
	for _, f := range t.Fields {
		pad(f.Offset)
		shape := ""
		if f.Count > 1 {
			shape = fmt.Sprintf(", (%d,)", f.Count)
		}
		members = append(members, fmt.Sprintf("('%s', '%v'%s)", strings.Trim(strconv.QuoteToASCII(f.Name), `"`), f.Number, shape))
		end = f.Offset + f.Count*f.Size
	}
	pad(t.Size)
	return "[" + strings.Join(members, ", ") + "]"
}

// Header returns what comes before the array's data in a file.
func (a *Array) Header() []byte {
	shape := ""
	for _, extent := range a.Shape {
		shape += strconv.Itoa(extent) + ", "
	}
	text := fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': (%s), }", a.Type.descr(), strings.TrimSuffix(shape, " "))
	version, lengthSize := byte(1), 2
	if len(text) > math.MaxUint16-64 {
		version, lengthSize = 2, 4
	}
	start := append([]byte(magic), version, 0)
	text += strings.Repeat(" ", 63-(len(start)+lengthSize+len(text))%64) + "\n"
	return slices.Concat(start, binary.LittleEndian.AppendUint32(nil, uint32(len(text)))[:lengthSize], []byte(text))
}
