// Package spirv is the SPIR-V front end, for OpenCL's environment.
//
// Package spv splits a module into instructions. A translation then reads each module's declarations,
// binds imports to exports, and lowers every function to IR, which checks its types. So lowering a
// kernel only copies what it reaches, and cannot fail. ReadIL translates a module alone, with the
// defaults of its specialisation constants, to find whether it is malformed; most builds need no more
// than that translation.
//
// Scalars and vectors are IR values. An integer of an odd width lies in the next wider type, with
// zeros above it. The value of an array or a struct is a place in memory that only its definition
// writes, and the optimiser takes that apart. Whatever OpenCL C has a function for calls that function.
package spirv

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clove-cl/clove/internal/front/clc"
	"github.com/clove-cl/clove/internal/front/spirv/spv"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/program"
	"github.com/clove-cl/clove/internal/source"
)

// Compiler is the front end as the runtime takes it. It hands source text on to clc.
type Compiler struct{ clc.Compiler }

// module is a module that is well formed, as far as this front end can tell.
type module struct {
	*spv.Module
	alone         *translation // nil if it needs what Clove lacks
	refusal       error        // which then says what
	constantTypes map[uint32]ir.Type
}

// object is a compiled module.
type object struct {
	*module
	name      string
	options   program.Options
	constants map[uint32]uint64
}

// IsFile reports whether a file is meant as SPIR-V, by its name or its first bytes.
func IsFile(name string, data []byte) bool {
	return strings.HasSuffix(name, ".spv") || spv.HasMagic(data)
}

// ReadIL checks a module. One that needs what Clove lacks is left to fail its build.
func (Compiler) ReadIL(data []byte) (program.Module, error) {
	parsed, err := spv.Parse(data)
	if err != nil {
		return nil, invalid(err)
	}
	m := &module{Module: parsed, constantTypes: constantTypes(parsed)}
	m.alone, m.refusal = translate([]*object{{module: m}})
	if f, ok := errors.AsType[*fault](m.refusal); ok && f.malformed {
		return nil, invalid(f)
	}
	return m, nil
}

func invalid(err error) error { return errors.New("the SPIR-V module is invalid: " + err.Error()) }

// constantTypes needs no translation, so a module that will fail its build still takes its constants.
func constantTypes(m *spv.Module) map[uint32]ir.Type {
	found := map[uint32]ir.Type{}
	definition := func(id uint32) (in spv.Instruction) {
		if i := m.Definition(id); i >= 0 {
			in = m.Instructions[i]
		}
		return in
	}
	for _, in := range m.Instructions {
		if in.Op != spv.OpDecorate || in.Args[1] != spv.DecorationSpecId || len(in.Args) < 3 {
			continue
		}
		switch t := definition(definition(in.Args[0]).Type); t.Op {
		case spv.OpTypeBool:
			found[in.Args[2]] = ir.I1
		case spv.OpTypeInt:
			found[in.Args[2]] = container(t.Args[0])
		case spv.OpTypeFloat:
			found[in.Args[2]] = floatOf(t.Args[0])
		}
	}
	return found
}

func (m *module) Constant(id uint32) ir.Type { return m.constantTypes[id] }

func (*object) Warnings() string     { return "" }
func (*object) Preprocessed() string { return "" }

// Compile gives a module its options and its specialisation constants.
func (c Compiler) Compile(in program.Input) (program.Unit, error) {
	if in.IL == nil {
		return c.Compiler.Compile(in)
	}
	o := &object{in.IL.(*module), cmp.Or(in.Name, "<spirv>"), in.Options, in.Constants}
	o.options.Version = 300 // whose rules for launches are SPIR-V's
	if len(o.constants) > 0 {
		o.module = &module{Module: o.Module}
		o.alone, o.refusal = translate([]*object{{module: o.module, constants: o.constants}})
	}
	if o.refusal != nil {
		return nil, failed(fmt.Errorf("%s: %w", source.Printable(o.name), o.refusal))
	}
	return o, nil
}

func failed(err error) error { return &program.Error{Log: "error: " + err.Error() + "\n"} }

func isObject(u program.Unit) bool {
	_, ok := u.(*object)
	return ok
}

// Link resolves the units' references to each other.
func (c Compiler) Link(units ...program.Unit) (*program.Program, error) {
	if !slices.ContainsFunc(units, isObject) {
		return c.Compiler.Link(units...)
	}
	objects, t, err := join(units)
	if err != nil {
		return nil, failed(err)
	}
	linked, err := t.program(objects)
	if err != nil {
		return nil, failed(err)
	}
	return linked, nil
}

// CheckLibrary is Link for a library, whose references may stay open.
func (c Compiler) CheckLibrary(units ...program.Unit) error {
	if !slices.ContainsFunc(units, isObject) {
		return c.Compiler.CheckLibrary(units...)
	}
	if _, _, err := join(units); err != nil {
		return failed(err)
	}
	return nil
}

func join(units []program.Unit) (objects []*object, t *translation, err error) {
	for _, u := range units {
		if !isObject(u) {
			return nil, nil, errors.New("SPIR-V cannot be linked with OpenCL C source")
		}
		objects = append(objects, u.(*object))
	}
	if len(objects) == 1 {
		return objects, objects[0].alone, nil
	}
	t, err = translate(objects)
	return objects, t, err
}

// Build compiles and links one module, or one source text.
func Build(in program.Input) (*program.Program, error) {
	if in.IL == nil {
		return clc.Build(in)
	}
	u, err := Compiler{}.Compile(in)
	if err != nil {
		return nil, err
	}
	return Compiler{}.Link(u)
}

// Signatures is clc.Signatures for a module too, whose references may be open.
func Signatures(in program.Input) (kernels []*program.Kernel, err error) {
	if in.IL == nil {
		return clc.Signatures(in)
	}
	u, err := Compiler{}.Compile(in)
	if err != nil {
		return nil, err
	}
	for _, k := range u.(*object).alone.kernels {
		kernels = append(kernels, k.signature(u.(*object)))
	}
	return kernels, nil
}
