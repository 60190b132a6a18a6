package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/clove-cl/clove/cmd/clove/internal/npy"
	"github.com/clove-cl/clove/internal/compile"
	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/program"
	"github.com/clove-cl/clove/internal/program/types"
)

// standInGroups is the length of a range that was not given, in work-groups along each dimension.
const standInGroups = 4

// preview has the device describe the launch that the command line does. What that leaves open gets
// a stand-in, and is then struck from the request, as if it had changed from launch to launch.
func (b *builder) preview(p *cpu.Program, d *cpu.Device, k *program.Kernel, m *ir.Module) (*compile.Kernel, compile.Request, error) {
	l, err := b.launch(k, dimensions(m))
	if err != nil {
		return nil, compile.Request{}, err
	}
	for _, param := range k.Params {
		arg, memory, err := b.argument(param, l.Global[0]*l.Global[1]*l.Global[2])
		if err != nil {
			return nil, compile.Request{}, fmt.Errorf("%s: %w", param.Name, err)
		}
		if l.Args = append(l.Args, arg); memory != nil {
			defer memory.Free()
		}
	}
	prepared, request, err := d.Preview(p.Kernel(k.Name, func() (*ir.Module, error) { return m, nil }), l)
	if b.global == "" {
		request.Spec.Global = [3]uint64{}
	}
	for i, arg := range request.Spec.Args {
		if _, given := b.assignments[k.Params[i].Name]; !given {
			request.Spec.Args[i] = launch.Arg{NoAlias: arg.NoAlias, AtStart: arg.AtStart}
			if request.Launch != nil && k.Params[i].Type.Form().IsInteger() {
				request.Launch.AnyValues = true
			}
		}
	}
	return prepared, request, err
}

// launch gives the sizes, for a kernel that asks for its place in so many dimensions.
func (b *builder) launch(k *program.Kernel, dims int) (*cpu.Launch, error) {
	global, errGlobal := parseInts("--global", b.global)
	local, errLocal := parseInts("--local", b.local)
	err := errors.Join(errGlobal, errLocal)
	if local == nil && k.RequiredSize[0] != 0 {
		local = k.RequiredSize[:]
	} else if local == nil && global == nil {
		local = [][]int{{64}, {16, 16}, {8, 4, 4}}[max(0, dims-1)]
	}
	l := &cpu.Launch{Dims: 3}
	if err == nil && local != nil {
		l.Local, err = triple("--local", local, launch.MaxGroupSize)
	}
	if err == nil && l.Local[0]*l.Local[1]*l.Local[2] > launch.MaxGroupSize {
		err = fmt.Errorf("a work-group has %d work-items at most", launch.MaxGroupSize)
	}
	if err == nil && global != nil {
		l.Global, err = triple("--global", global, launch.MaxSmall)
	} else {
		for d, size := range l.Local {
			l.Global[d] = size * standInGroups
		}
	}
	return l, err
}

// argument gives a buffer an element for each work-item, unless its length was given. Its memory is
// never touched.
func (b *builder) argument(p program.Param, items uint64) (cpu.Arg, *cpu.Memory, error) {
	text, given := b.assignments[p.Name]
	switch {
	case p.Type.Kind.IsImage():
		return cpu.Arg{Kind: cpu.Image, Data: make([]byte, launch.ImageFixedBytes)}, nil, nil
	case p.Space == types.Local:
		return cpu.Arg{Kind: cpu.Local, Bits: cpu.MaxLocalBytes}, nil, nil
	case isBuffer(p):
		size := uint64(p.Type.Elem().Size())
		bytes := min(items, launch.MaxSmall/max(size, 1)) * size
		if given {
			length, err := strconv.ParseUint(text, 0, 40)
			if err != nil {
				return cpu.Arg{}, nil, fmt.Errorf("%q is not a number of elements", text)
			}
			bytes = length * size
		}
		memory, err := cpu.Alloc(max(bytes, 1))
		if err != nil {
			return cpu.Arg{}, nil, err
		}
		return cpu.Arg{Kind: cpu.Buffer, Memory: memory.Bytes()}, memory, nil
	case given:
		bits, err := integerBits(p, text)
		return cpu.Arg{Kind: cpu.Scalar, Bits: bits}, nil, err
	}
	return cpu.Arg{Kind: cpu.Scalar}, nil, nil
}

func isBuffer(p program.Param) bool { return p.Type.Kind == types.Pointer && p.Space != types.Local }

func triple(flag string, numbers []int, limit int) ([3]uint64, error) {
	sizes := [3]uint64{1, 1, 1}
	if len(numbers) > 3 || slices.Min(numbers) < 1 || slices.Max(numbers) > limit {
		return sizes, fmt.Errorf("%s takes up to three sizes from 1 to %d", flag, limit)
	}
	for i, n := range numbers {
		sizes[i] = uint64(n)
	}
	return sizes, nil
}

func integerBits(p program.Param, text string) (uint64, error) {
	layout, err := layoutOf(p.Type)
	if err != nil {
		return 0, err
	}
	value, err := npy.ParseValue(text)
	if err != nil {
		return 0, err
	}
	var word [8]byte
	err = layout.Fields[0].Store(word[:], value)
	return binary.LittleEndian.Uint64(word[:]), err
}

// dimensions returns how many a kernel asks for its place in.
func dimensions(m *ir.Module) int {
	dims := 0
	for _, f := range m.Funcs {
		for v := range f.Values {
			if v.Op == ir.GlobalID || v.Op == ir.LocalID || v.Op == ir.GroupID {
				dims = max(dims, int(v.Imm)+1)
			}
		}
	}
	return dims
}
