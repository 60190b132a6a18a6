package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"unsafe"

	"github.com/clove-cl/clove/cl"
	"github.com/clove-cl/clove/cmd/clove/internal/npy"
	"github.com/clove-cl/clove/internal/gotype"
	"github.com/clove-cl/clove/internal/program"
	"github.com/clove-cl/clove/internal/program/types"
)

// elementOf returns the layout of a parameter's value, of what it points at, or of its pixels.
func elementOf(p program.Param, calls string) (npy.Type, error) {
	t := p.Type
	switch {
	case t.Kind == types.Sampler:
		return npy.Type{}, nil
	case t.Kind.IsImage():
		kind, err := pixelKind(p, calls)
		if err != nil {
			return npy.Type{}, err
		}
		t = types.Vector(kind, 4)
	case t.Kind == types.Pointer:
		if t = t.Elem(); !t.IsComplete() {
			t = types.Scalar(types.UChar)
		}
	}
	element, err := layoutOf(t)
	if err == nil && element.Numbers() == 0 {
		err = errors.New("its type holds no numbers")
	}
	return element, err
}

// pixelKind returns the numbers that a kernel reads or writes an image as, which its type does not say.
func pixelKind(p program.Param, calls string) (types.Kind, error) {
	var kinds []types.Kind
	for suffix, kind := range map[string]types.Kind{"f": types.Float, "h": types.Float, "i": types.Int, "ui": types.UInt} {
		if p.Access != types.WriteOnly && strings.Contains(calls, "read_image"+suffix) || p.Access != types.ReadOnly && strings.Contains(calls, "write_image"+suffix) {
			kinds = append(kinds, kind)
		}
	}
	slices.Sort(kinds)
	if kinds = slices.Compact(kinds); len(kinds) > 1 {
		return types.Float, errors.New("the kernel accesses images both as floats and as integers, and clove run cannot tell which this one holds")
	}
	return append(kinds, types.Float)[0], nil
}

func layoutOf(t types.Type) (npy.Type, error) {
	layout := npy.Type{Size: t.Size()}
	switch {
	case t.Kind == types.Array:
		element, err := layoutOf(t.Elem())
		if err != nil {
			return layout, err
		}
		return element.Repeat(t.Size() / max(1, element.Size))
	case t.Kind.IsRecord():
		layout.Record = true
		for _, field := range t.Tag().Fields {
			member, err := layoutOf(field.Type)
			if err == nil {
				err = layout.Add(field.Name, member, field.Offset)
			}
			if err != nil || t.Kind == types.Union { // which is its first member, as in an initialiser
				return layout, err
			}
		}
		return layout, nil
	}
	t = t.Form() // no file has numbers of 128 bits
	number := npy.Number{Kind: 'u', Size: t.Elem().Size()}
	switch {
	case t.Kind == types.Pointer:
		return layout, errors.New("no file can hold pointers")
	case t.Kind == types.Bool:
		number.Kind = 'b'
	case t.Kind.IsFloat():
		number.Kind = 'f'
	case t.Kind.IsSigned():
		number.Kind = 'i'
	}
	layout.Fields = []npy.Field{{Number: number, Count: t.Count()}}
	return layout, nil
}

// load reads the parameter's value as an array.
func (p *parameter) load() error {
	if shape, ok := strings.CutPrefix(p.text, "zeros:"); ok {
		extents, err := parseInts("zeros", shape)
		if err != nil {
			return err
		}
		return p.allocate(extents)
	}
	path, channels := p.text, ""
	if i := strings.LastIndex(path, ":"); i >= 0 && isPicture(path[:i]) {
		path, channels = path[:i], path[i+1:]
	}
	listErr := p.parseList()
	if listErr == nil {
		return nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		if isDataFile(path) || strings.Contains(path, "/") {
			return err
		}
		return listErr
	}
	switch {
	case isPicture(path) || bytes.HasPrefix(data, []byte("\x89PNG")) || bytes.HasPrefix(data, []byte("\xff\xd8\xff")):
		err = p.decodePicture(data, channels)
	case isCSV(path):
		err = p.decodeCSV(data)
	default:
		err = p.decodeNPY(data)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	p.path = path
	return nil
}

// allocate notes the shape only: the device knows best how much is too much.
func (p *parameter) allocate(shape []int) error {
	_, err := npy.Size(p.element.Size, shape)
	p.array, p.zeros = &npy.Array{Type: p.element, Shape: shape}, true
	return err
}

func (p *parameter) parseList() error {
	words := strings.Split(strings.Trim(p.text, "[]() "), ",")
	n := len(words) / p.element.Numbers()
	if len(words)%p.element.Numbers() != 0 {
		return fmt.Errorf("%q is not a file, nor numbers in groups of %d", p.text, p.element.Numbers())
	}
	array := &npy.Array{Type: p.element, Shape: []int{n}, Data: make([]byte, n*p.element.Size)}
	cursor := array.Cursor()
	for _, word := range words {
		v, err := npy.ParseValue(word)
		if err == nil {
			err = cursor.Store(v)
		}
		if err != nil {
			return err
		}
	}
	p.array = array
	return nil
}

func (p *parameter) decodeNPY(data []byte) error {
	file, err := npy.Parse(data)
	if err != nil {
		return err
	}
	shape, each := file.Shape, p.element.Numbers()
	if p.complex = file.Type.Complex; p.complex {
		if p.element.Fields[0].Kind != 'f' {
			return errors.New("complex numbers need a pointer to floats")
		}
		shape, p.hasChannelAxis = append(slices.Clone(shape), 2), each == 1
	}
	if p.Type.Kind.IsImage() && len(shape) == imageDimensions(p.Type.Kind) {
		p.element, each = npy.Scalar(p.element.Fields[0].Number), 1
	}
	if file.Type.Record {
		err = sameFields(file.Type, p.element)
	} else {
		shape, err = fold(shape, each)
	}
	if err != nil {
		return err
	}
	if p.array, err = file.Convert(p.element); err == nil {
		p.array.Shape, p.file = shape, file
	}
	return err
}

// fold returns the shape that numbers have once they are grouped into elements.
func fold(shape []int, each int) ([]int, error) {
	for product, axis := 1, len(shape); axis >= 0 && product <= each; axis-- {
		if product == each {
			return shape[:axis], nil
		} else if axis > 0 {
			product *= shape[axis-1]
		}
	}
	// Any but a short last axis is a run of elements, such as a row.
	last := len(shape) - 1
	fourForThree := last > 0 && each == 3 && shape[last] == 4
	if last >= 0 && shape[last]%each == 0 && !fourForThree {
		return append(slices.Clone(shape[:last]), shape[last]/each), nil
	}
	return nil, fmt.Errorf("an element is %d numbers, so the shape %v must end in that or a multiple", each, shape)
}

func fieldNames(t npy.Type) (names []string) {
	for _, f := range t.Fields {
		names = append(names, f.Name)
	}
	return names
}

// sameFields checks that a file's records can be read into a struct in order.
func sameFields(file, want npy.Type) error {
	theirs, ours := fieldNames(file), fieldNames(want)
	if _, _, reordered := gotype.Misplaced(theirs, ours); reordered || file.Numbers() != want.Numbers() {
		return fmt.Errorf("its records are %d numbers in the fields %.200s, but an element is %d in %.200s", file.Numbers(), fmt.Sprintf("%q", theirs), want.Numbers(), fmt.Sprintf("%q", ours))
	}
	return nil
}

func unchecked(data []byte) []gotype.Unchecked {
	return unsafe.Slice((*gotype.Unchecked)(unsafe.SliceData(data)), len(data))
}

// materialise gives an array of zeros its data, unless q's device could not hold it.
func (p *parameter) materialise(q *cl.Queue) error {
	if !p.zeros {
		return nil
	}
	size, err := npy.Size(p.element.Size, p.array.Shape)
	if limit := q.Device().Info().MaxBufferSize; int64(size) > limit {
		return fmt.Errorf("the shape %v needs %s, and a buffer holds %s at most", p.array.Shape, byteSize(int64(size)), byteSize(limit))
	}
	p.array.Data, p.zeros = make([]byte, size), false
	return err
}

func (p *parameter) uploadBuffer(q *cl.Queue) (any, error) {
	if err := p.materialise(q); err != nil {
		return nil, err
	}
	data := unchecked(p.array.Data)
	buffer, err := cl.BufferOf(q, data)
	p.fetch = func() *cl.Event { return buffer.Read(data) }
	return buffer, err
}

func imageDimensions(kind types.Kind) int {
	switch kind {
	case types.Image1D, types.Image1DBuffer:
		return 1
	case types.Image3D, types.Image2DArray, types.Image2DArrayDepth:
		return 3
	}
	return 2
}

func (p *parameter) uploadImage(q *cl.Queue) (any, error) {
	extents := slices.Clone(p.array.Shape)
	slices.Reverse(extents)
	kind, ok := map[types.Kind]cl.MemoryType{
		types.Image1D: cl.Image1D, types.Image2D: cl.Image2D, types.Image2DArray: cl.Image2DArray, types.Image3D: cl.Image3D,
	}[p.Type.Kind]
	if !ok {
		return nil, errors.New("clove run takes only images of 1, 2 or 3 dimensions, and arrays of 2D ones")
	} else if want := imageDimensions(p.Type.Kind); len(extents) != want {
		return nil, fmt.Errorf("the image has %d dimensions, but its pixels have the shape %v", want, p.array.Shape)
	}
	if err := p.materialise(q); err != nil {
		return nil, err
	}
	extents = append(extents, 0, 0)
	spec := cl.ImageSpec{Type: kind, Width: extents[0], Height: extents[1], Depth: extents[2]}
	spec.Format.Order = map[int]cl.ChannelOrder{1: cl.OrderR, 4: cl.OrderRGBA}[p.element.Numbers()]
	spec.Format.Type = map[byte]cl.ChannelType{'f': cl.SingleFloat, 'i': cl.SignedInt32, 'u': cl.UnsignedInt32}[p.element.Fields[0].Kind]
	image, err := cl.NewImage(q, spec)
	if err != nil {
		return nil, err
	}
	width, height, depth := image.Size()
	pixels := cl.ViewOf(p.array.Data, width*p.element.Size, height, depth)
	image.Write(pixels)
	p.fetch = func() *cl.Event { return image.Read(pixels) }
	return image, nil
}
