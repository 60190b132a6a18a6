package main

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/clove-cl/clove/cl"
	"github.com/clove-cl/clove/cmd/clove/internal/npy"
	"github.com/clove-cl/clove/internal/gotype"
	"github.com/clove-cl/clove/internal/program"
	"github.com/clove-cl/clove/internal/program/types"
)

// call is a kernel with what the command line gives it and wants from it.
type call struct {
	kernel  inspected
	params  []*parameter
	outputs []output
}

type parameter struct {
	program.Param
	text    string     // its value on the command line
	element npy.Type   // of what it points at, of a pixel, or its own
	array   *npy.Array // for a buffer or an image; the shape counts elements
	path    string     // of the file that the array came from
	file    *npy.Array // what that holds, if it is an .npy file
	deep    bool       // it is a PNG of 16 bits
	zeros   bool       // the array has no data yet
	complex bool       // the array came from complex numbers
	// hasChannelAxis says that the last axis is a picture's channels, or the parts of a complex number.
	hasChannelAxis bool
	fetch          func() *cl.Event
}

func (p *parameter) isArray() bool {
	return p.Type.Kind.IsImage() || isBuffer(p.Param)
}

// newCall reads the arguments, and checks all that it can before the kernel runs.
func newCall(k inspected, assignments, outputs []string) (*call, error) {
	c := &call{kernel: k}
	for _, declared := range k.Params {
		p := &parameter{Param: declared}
		var err error
		if p.element, err = elementOf(declared, k.calls); err != nil {
			return nil, fmt.Errorf("%s: %w", p.Name, err)
		}
		c.params = append(c.params, p)
	}
	for _, assignment := range assignments {
		name, text, _ := strings.Cut(assignment, "=")
		p, err := c.find(name)
		switch {
		case text == "":
			return nil, fmt.Errorf("%q is not NAME=VALUE for a parameter of %s", assignment, c.signature())
		case err != nil:
			return nil, err
		case p.text != "":
			return nil, fmt.Errorf("%s is given twice", name)
		}
		p.text = text
	}
	for _, request := range outputs {
		if err := c.addOutput(request); err != nil {
			return nil, err
		}
	}
	if err := c.loadArrays(); err != nil {
		return nil, err
	}
	for i, out := range c.outputs {
		if out.path == "" {
			continue
		}
		if err := c.plan(&c.outputs[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", out.path, err)
		}
	}
	return c, nil
}

func (c *call) signature() string {
	var params []string
	for _, p := range c.params {
		params = append(params, p.TypeName+" "+p.Name)
	}
	return c.kernel.Name + "(" + strings.Join(params, ", ") + ")"
}

func (c *call) find(name string) (*parameter, error) {
	if i := slices.IndexFunc(c.params, func(p *parameter) bool { return p.Name == name }); i >= 0 {
		return c.params[i], nil
	}
	return nil, fmt.Errorf("there is no parameter %q in %s", name, c.signature())
}

func endsIn(path string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}

func isPNG(path string) bool     { return endsIn(path, ".png") }
func isJPEG(path string) bool    { return endsIn(path, ".jpg", ".jpeg") }
func isPicture(path string) bool { return isPNG(path) || isJPEG(path) }
func isNPY(path string) bool     { return endsIn(path, ".npy") }
func isCSV(path string) bool     { return endsIn(path, ".csv") }

// isDataFile reports whether the name is that of a file which clove run reads and writes.
func isDataFile(path string) bool { return isPicture(path) || isNPY(path) || isCSV(path) }

func (c *call) firstArray() *parameter {
	if i := slices.IndexFunc(c.params, func(p *parameter) bool { return p.array != nil }); i >= 0 {
		return c.params[i]
	}
	return nil
}

func (c *call) loadArrays() error {
	var missing []string
	for _, p := range c.params {
		if p.text == "" && !slices.ContainsFunc(c.outputs, func(o output) bool { return o.param == p }) {
			missing = append(missing, p.Name)
		}
	}
	if missing != nil {
		return fmt.Errorf("no value for %s in %s", strings.Join(missing, ", "), c.signature())
	}
	for _, p := range c.params {
		if p.isArray() && p.text != "" {
			if err := p.load(); err != nil {
				return fmt.Errorf("%s %s: %w", p.TypeName, p.Name, err)
			}
		}
	}
	model := c.firstArray()
	for _, out := range c.outputs {
		if p := out.param; p.array == nil {
			if model == nil {
				return fmt.Errorf("give the size of %s, as in %[1]s=zeros:480,640", p.Name)
			}
			p.complex = model.complex && p.element.Fields[0].Kind == 'f' && p.element.Numbers() == model.element.Numbers()
			if err := p.allocate(model.array.Shape); err != nil {
				return err
			}
		}
	}
	return nil
}

// upload returns the arguments for a launch on q.
func (c *call) upload(q *cl.Queue) ([]any, error) {
	args := make([]any, len(c.params))
	for i, p := range c.params {
		var err error
		switch {
		case p.Type.Kind.IsImage():
			args[i], err = p.uploadImage(q)
		case p.isArray():
			args[i], err = p.uploadBuffer(q)
		case p.Type.Kind == types.Pointer:
			args[i], err = p.localMemory()
		case p.Type.Kind == types.Sampler:
			args[i], err = parseSampler(p.text)
		default:
			args[i], err = c.value(p)
		}
		if err != nil {
			return nil, fmt.Errorf("%s %s: %w", p.TypeName, p.Name, err)
		}
	}
	return args, nil
}

func (p *parameter) localMemory() (any, error) {
	n, err := strconv.ParseUint(p.text, 10, 31)
	if err != nil {
		return nil, fmt.Errorf("local memory takes a number of elements, not %q", p.text)
	}
	size, err := npy.Size(p.element.Size, []int{int(n)})
	return cl.Local[gotype.Unchecked](size), err
}

func parseSampler(text string) (s cl.Sampler, err error) {
	addressing := map[string]cl.Addressing{"none": cl.AddressNone, "edge": cl.AddressClampToEdge, "clamp": cl.AddressClamp, "repeat": cl.AddressRepeat, "mirror": cl.AddressMirroredRepeat}
	filters := map[string]cl.Filter{"nearest": cl.FilterNearest, "linear": cl.FilterLinear}
	for word := range strings.SplitSeq(text, ",") {
		switch word = strings.ToLower(strings.TrimSpace(word)); {
		case word == "normalized":
			s.Normalized = true
		case addressing[word] != 0 && s.Addressing == 0:
			s.Addressing = addressing[word]
		case filters[word] != 0 && s.Filter == 0:
			s.Filter = filters[word]
		default:
			return s, fmt.Errorf("a sampler takes normalized, one of none, edge, clamp, repeat and mirror, and nearest or linear, not %q", text)
		}
	}
	return s, nil
}

// value returns an argument that is passed by value.
func (c *call) value(p *parameter) (any, error) {
	if name, axis, ok := strings.Cut(p.text, "."); ok && slices.Contains([]string{"len", "width", "height", "depth"}, axis) {
		array, err := c.find(name)
		if err != nil {
			return nil, err
		}
		n, err := array.extent(axis)
		if err != nil {
			return nil, err
		}
		p.text = strconv.Itoa(n)
	}
	if p.Type.IsVector() && !strings.Contains(p.text, ",") && !isDataFile(p.text) { // a scalar widens, as in OpenCL C
		p.text = strings.Repeat(","+p.text, p.Type.Count())[1:]
	}
	if n, ok := new(big.Int).SetString(p.text, 0); ok && p.Type.Kind.IsWide() {
		if !fitsWide(n, p.Type.Kind.IsSigned()) {
			return nil, fmt.Errorf("%s does not fit in %s", p.text, p.Type.Name())
		}
		ones := new(big.Int).SetUint64(math.MaxUint64)
		low := new(big.Int).And(n, ones)
		p.text = fmt.Sprintf("%d,%d", low, n.And(n.Rsh(n, 64), ones))
	}
	if err := p.load(); err != nil {
		return nil, err
	}
	if n := p.array.Len() * p.element.Numbers(); p.array.Len() != 1 || p.zeros {
		return nil, fmt.Errorf("%q is %d numbers, not %d", p.text, n, p.element.Numbers())
	}
	return unchecked(p.array.Data), nil
}

// fitsWide reports whether 128 bits hold n.
func fitsWide(n *big.Int, signed bool) bool {
	if n.Sign() < 0 {
		return signed && new(big.Int).Not(n).BitLen() < 128
	}
	return n.BitLen() < 128 || n.BitLen() == 128 && !signed
}

// extent returns the length of an array, or its size along an axis.
func (p *parameter) extent(axis string) (int, error) {
	if !p.isArray() {
		return 0, errors.New(p.Name + " is not an array")
	}
	shape := p.array.Shape
	if axis == "len" {
		return npy.Size(1, shape)
	}
	if p.hasChannelAxis {
		shape = shape[:len(shape)-1]
	}
	i := len(shape) - 1 - slices.Index([]string{"width", "height", "depth"}, axis)
	if i < 0 {
		return 0, fmt.Errorf("%s has the shape %v, and so no %s", p.Name, shape, axis)
	}
	return shape[i], nil
}
