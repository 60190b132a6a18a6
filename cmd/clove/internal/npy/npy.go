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
	if err == nil && t.Numbers() == 0 {
		err = fmt.Errorf("the type %.80q holds no numbers", fmt.Sprint(dict["descr"]))
	}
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
	if file[6] == 3 {
		return string(data[:length]), data[length:], nil
	}
	latin1 := make([]rune, length)
	for i := range latin1 {
		latin1[i] = rune(data[i])
	}
	return string(latin1), data[length:], nil
}

func extents(value any) (shape []int, ok bool) {
	if extent, ok := value.(int); ok {
		return []int{extent}, true
	}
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

// maxHeader is the longest that numpy.load reads unless it is told to trust the file, in bytes.
const maxHeader = 10000

// Header returns what comes before the array's data in a file.
func (a *Array) Header() ([]byte, error) {
	const start = magic + "\x01\x00"
	text := fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': %s, }", a.Type.descr(), tuple(a.Shape))
	text += strings.Repeat(" ", 63-(len(start)+2+len(text))%64) + "\n"
	switch {
	case len(text) > maxHeader:
		return nil, fmt.Errorf("the fields need a header of %d bytes, and NumPy reads %d at most", len(text), maxHeader)
	case len(a.Shape) > maxAxes:
		return nil, fmt.Errorf("the array has %d axes, and NumPy reads %d at most", len(a.Shape), maxAxes)
	}
	return append(binary.LittleEndian.AppendUint16([]byte(start), uint16(len(text))), text...), nil
}

// maxAxes is the limit of NumPy before version 2.
const maxAxes = 32

func tuple(shape []int) string {
	text := ""
	for _, extent := range shape {
		text += strconv.Itoa(extent) + ", "
	}
	return "(" + strings.TrimSuffix(text, " ") + ")"
}
