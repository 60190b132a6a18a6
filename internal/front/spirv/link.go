package spirv

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/clove-cl/clove/internal/front/clc"
	"github.com/clove-cl/clove/internal/front/spirv/spv"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/program"
	"github.com/clove-cl/clove/internal/source"
)

// code is the bodies of a program.
type code struct {
	*translation
	objects []*object
	entries map[*program.Kernel]*ir.Func
}

// program checks all that the kernels reach.
func (t *translation) program(objects []*object) (*program.Program, error) {
	c := &code{t, objects, map[*program.Kernel]*ir.Func{}}
	p := &program.Program{Code: c, Variables: t.variables}
	r := &reach{translation: t, visits: map[*ir.Func]*visit{}, listed: map[*ir.Variable]bool{}}
	names := map[string]bool{}
	for _, k := range t.kernels {
		if names[k.Name] {
			return nil, fmt.Errorf("there is more than one kernel named %q", k.Name)
		}
		names[k.Name] = true
		if r.function(k.entry, 0).bytes > clc.MaxPrivateBytes {
			return nil, fmt.Errorf("kernel %q needs more private memory than the limit of %d MiB", k.Name, clc.MaxPrivateBytes>>20)
		}
		signature := k.signature(objects[k.object])
		p.Kernels, c.entries[signature] = append(p.Kernels, signature), k.entry
	}
	r.list(t.variables)
	return p, r.err
}

// reach lists the functions and the variables that some kernels need.
type reach struct {
	*translation
	ir.Module
	visits map[*ir.Func]*visit
	listed map[*ir.Variable]bool
	err    error // the first
}

// A visit is what is known of a function.
type visit struct {
	done         bool
	depth, bytes int // of the deepest calls from here, and the most private memory
}

func (r *reach) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

// function visits f, which is called at that depth.
func (r *reach) function(f *ir.Func, depth int) *visit {
	v := r.visits[f]
	switch {
	case v != nil && !v.done:
		r.fail("recursive call to %q is not allowed in OpenCL", f.Name)
	case v != nil:
	case r.bodies[f] == nil:
		r.fail("undefined reference to %s", cmp.Or(r.missing[f], strconv.Quote(f.Name)))
		return &visit{}
	default:
		v = &visit{}
		r.visits[f], r.Funcs = v, append(r.Funcs, f)
		b := r.bodies[f]
		r.list(b.variables)
		for i := 0; i < len(b.callees) && depth <= clc.MaxCallDepth; i++ {
			callee := r.function(b.callees[i], depth+1)
			v.depth, v.bytes = max(v.depth, callee.depth+1), max(v.bytes, callee.bytes)
		}
		v.done, v.bytes = true, v.bytes+b.privateBytes
	}
	if depth+v.depth > clc.MaxCallDepth {
		r.fail("calls are nested deeper than the limit of %d", clc.MaxCallDepth)
	}
	return v
}

func (r *reach) list(variables []*ir.Variable) {
	for work := slices.Clone(variables); len(work) > 0; work = work[1:] {
		g := work[0]
		if r.listed[g] {
			continue
		}
		if r.listed[g], r.Variables = true, append(r.Variables, g); r.missing[g] != "" {
			r.fail("undefined reference to %s", r.missing[g])
		}
		for _, reloc := range g.Relocs {
			work = append(work, reloc.Target)
		}
	}
}

func (c *code) Lower(k *program.Kernel) *ir.Module {
	r := &reach{translation: c.translation, visits: map[*ir.Func]*visit{}, listed: map[*ir.Variable]bool{}}
	r.function(c.entries[k], 0)
	m := r.Clone()
	seen := map[string]int{}
	for _, f := range m.Funcs { // the IR's text needs distinct names
		if seen[f.Name]++; seen[f.Name] > 1 {
			f.Name += "." + strconv.Itoa(seen[f.Name])
		}
	}
	return m
}

// Position gives the line that the module names for an instruction or else, as a line of the module
// itself, the instruction's number.
func (c *code) Position(pos source.Pos) source.Position {
	n := int(pos)
	for _, o := range c.objects {
		if 0 < n && n <= len(o.Instructions) {
			if at := o.line(n - 1); at.IsValid() {
				return at
			}
			return source.Position{File: o.name, Line: n, Column: 1}
		}
		n -= len(o.Instructions)
	}
	return source.Position{}
}

// line finds the OpLine that applies to instruction i.
func (m *module) line(i int) source.Position {
	for _, in := range slices.Backward(m.Instructions[:i]) {
		switch in.Op {
		case spv.OpLabel, spv.OpNoLine, spv.OpFunctionEnd:
			return source.Position{}
		case spv.OpLine:
			file := m.Definition(in.Args[0])
			if file < 0 || m.Instructions[file].Op != spv.OpString || in.Args[1] == 0 {
				return source.Position{}
			}
			name, _, _ := spv.String(m.Instructions[file].Args)
			return source.Position{File: name, Line: int(in.Args[1]), Column: max(1, int(in.Args[2]))}
		}
	}
	return source.Position{}
}
