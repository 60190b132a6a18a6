package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/clove-cl/clove/cmd/clove/internal/npy"
)

type output struct {
	param *parameter
	path  string // empty to print it
	// replaces is the input whose .npy file the output goes back into, or nil.
	replaces *npy.Array
	deep     bool // some input is a PNG of 16 bits
}

func (c *call) addOutput(request string) error {
	name, path, toFile := strings.Cut(request, "=")
	p, err := c.find(name)
	switch {
	case err != nil:
		return fmt.Errorf("--output takes NAME or NAME=FILE: %w", err)
	case !p.isArray():
		return fmt.Errorf("%s is not a pointer to global memory or an image, so it is no output", name)
	case toFile && !isDataFile(path):
		return fmt.Errorf("the file for %s must end in .npy, .csv, .png or .jpg, not %q", name, path)
	case toFile:
		target, _, err := destination(path)
		if err != nil {
			return err
		}
		for _, other := range c.outputs {
			if same, _, _ := destination(other.path); other.path != "" && same == target {
				return fmt.Errorf("%s and %s would both be written to %s", other.param.Name, name, path)
			}
		}
	}
	c.outputs = append(c.outputs, output{param: p, path: path})
	return nil
}

// plan chooses the form of an output's file, and refuses before the kernel runs what cannot be written.
func (c *call) plan(o *output) error {
	a := o.param.array
	if isCSV(o.path) {
		if slices.ContainsFunc(c.params, func(p *parameter) bool { return sameFile(p.path, o.path) }) {
			return errors.New("replacing an input could lose its header and some digits; write to another file")
		}
		return nil
	}
	if isPicture(o.path) {
		o.deep = slices.ContainsFunc(c.params, func(p *parameter) bool { return p.deep })
		_, _, _, err := pictureShape(a)
		return err
	}
	numbers, _ := npy.Size(a.Type.Numbers(), a.Shape) // no more than its bytes, which were counted
	for _, p := range c.params {
		if p.file == nil || !sameFile(p.path, o.path) || p.file.Len()*p.file.Type.Numbers() != numbers {
			continue
		}
		if err := p.file.Rounded(p.array); err != nil {
			return fmt.Errorf("replacing it would lose digits, which %s %s cannot hold: %w; write to another file", p.TypeName, p.Name, err)
		}
		plainNumbers := !p.file.Type.Record && !p.complex && !a.Type.Record && !o.param.complex
		switch {
		case p == o.param:
			o.replaces = p.file
		case o.replaces == nil && plainNumbers:
			o.replaces = &npy.Array{Type: p.file.Type, Shape: o.param.form().Shape, Data: p.file.Data}
		}
	}
	_, err := o.param.form().Header()
	return err
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

// form returns the type and the shape that the parameter's array has in NumPy, where a vector is an axis.
func (p *parameter) form() *npy.Array {
	a := p.array
	if a.Type.Record {
		return &npy.Array{Type: a.Type, Shape: a.Shape}
	}
	number, shape := a.Type.Fields[0].Number, slices.Clone(a.Shape)
	if each := a.Type.Numbers(); each > 1 {
		shape = append(shape, each)
	}
	if last := len(shape) - 1; p.complex && last >= 0 && shape[last] == 2 && number.Size > 2 {
		return &npy.Array{Type: npy.Type{Size: 2 * number.Size, Fields: []npy.Field{{Number: number, Count: 2}}, Complex: true}, Shape: shape[:last]}
	}
	return &npy.Array{Type: npy.Scalar(number), Shape: shape}
}

// inPlace returns the result in the type of the input that it replaces, if that holds it exactly, or nil.
func (o output) inPlace() *npy.Array {
	if o.replaces == nil {
		return nil
	}
	file := *o.replaces
	file.Data = slices.Clone(file.Data) // which keeps the bytes that are no numbers
	if o.param.array.CopyTo(&file) != nil || o.param.array.Rounded(&file) != nil {
		return nil
	}
	return &file
}

// encode returns the contents of an output's file.
func (o output) encode() ([][]byte, error) {
	a := o.param.array
	if isCSV(o.path) {
		data, err := encodeCSV(a)
		return [][]byte{data}, err
	}
	if isPicture(o.path) {
		data, err := encodePicture(a, o.deep, isJPEG(o.path))
		return [][]byte{data}, err
	}
	file := o.inPlace()
	if file == nil {
		file = o.param.form()
		converted := a
		if !a.Type.Record {
			var err error
			if converted, err = a.Convert(file.Type); err != nil {
				return nil, err
			}
		}
		file.Data = converted.Data
	}
	header, err := file.Header()
	return [][]byte{header, file.Data}, err
}

// deliver fetches the outputs, and writes or prints them.
func (c *call) deliver(ctx context.Context) error {
	var files []outputFile
	var printed []*parameter
	for _, out := range c.outputs {
		if err := out.param.fetch().Wait(ctx); err != nil {
			return err
		}
		if out.path == "" {
			printed = append(printed, out.param)
			continue
		}
		pieces, err := out.encode()
		if err != nil {
			return fmt.Errorf("%s: %w", out.path, err)
		}
		files = append(files, outputFile{out.path, pieces})
	}
	if err := writeFiles(ctx, files...); err != nil {
		return err
	}
	for _, p := range printed {
		if err := printArray(ctx, os.Stdout, p.Name, p.array, len(printed) > 1); err != nil {
			return err
		}
	}
	return nil
}

// printArray prints a line for each row, with commas within an element.
func printArray(ctx context.Context, w io.Writer, name string, a *npy.Array, titled bool) error {
	var line []byte
	out, cursor, row := bufio.NewWriter(w), a.Cursor(), 1
	if len(a.Shape) > 0 {
		row = a.Shape[len(a.Shape)-1]
	}
	if titled {
		line = append(line, name+":\n"...)
	}
	for i := range a.Len() {
		for range a.Type.Numbers() {
			number, place := cursor.Next()
			line = append(append(line, number.Format(number.Load(place))...), ',')
		}
		if line[len(line)-1] = ' '; (i+1)%row == 0 {
			line[len(line)-1] = '\n'
		}
		if _, err := out.Write(line); err != nil || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
		line = line[:0]
	}
	return out.Flush()
}
