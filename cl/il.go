package cl

import (
	"bytes"
	"encoding/binary"
	"io/fs"
	"maps"
	"reflect"
	"slices"

	"github.com/clove-cl/clove/internal/core"
	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/front/spirv"
	"github.com/clove-cl/clove/internal/gotype"
	"github.com/clove-cl/clove/internal/program"
)

// BuildIL is [Queue.Build] for a module of SPIR-V. A malformed one gives [ErrInvalidValue], and a
// device that takes no SPIR-V gives [errors.ErrUnsupported].
//
// SPIR-V's integers have no signs, and its pointers need not say what they point at. So an integer
// parameter takes either sign, and a pointer takes a buffer of any element.
func (q *Queue) BuildIL(module []byte, options ...BuildOption) (*Program, error) {
	return q.fromIL(module, options, driver.Program.Build)
}

// CompileIL is [Queue.Compile] for a module of SPIR-V, which links with other such modules.
func (q *Queue) CompileIL(module []byte, options ...BuildOption) (*Program, error) {
	return q.fromIL(module, options, driver.Program.Compile)
}

// Specialize sets a specialisation constant of a module of SPIR-V. The value is a bool, or a number of
// the constant's size, such as an int32 or a float64.
func Specialize(id uint32, value any) BuildOption {
	return BuildOption{func(in *buildInput) {
		if value == nil {
			value = 0 // which has no exact size either
		}
		bits, err := binary.Append(nil, binary.LittleEndian, value)
		if err != nil || len(bits) > 8 {
			in.err = driver.Errorf(driver.InvalidValue, "specialisation constant %d takes a bool or a number of an exact size, such as an int32, not %T", id, value)
		}
		if in.constants == nil {
			in.constants = map[uint32][]byte{}
		}
		in.constants[id] = bits
	}}
}

func (q *Queue) fromIL(module []byte, options []BuildOption, build func(driver.Program, string, fs.FS) error) (*Program, error) {
	if len(module) == 0 {
		return nil, driver.Errorf(driver.InvalidValue, "the SPIR-V module is empty")
	}
	in := buildInput{name: "module.spv", module: bytes.Clone(module)}
	in.apply(options)
	return q.newProgram(in, []buildInput{in}, func(c driver.Context) (driver.Program, error) {
		maker, ok := c.(driver.ILContext)
		if !ok || q.device.ask().string(driver.DeviceILVersion) == "" {
			return nil, unsupported("SPIR-V on %s", q.device)
		}
		drv, err := maker.CreateProgramWithIL(in.name, in.module)
		if err != nil {
			return nil, err
		}
		for _, id := range slices.Sorted(maps.Keys(in.constants)) {
			if err := drv.(driver.ILProgram).SetConstant(id, in.constants[id]); err != nil {
				return drv, err
			}
		}
		return drv, build(drv, "-cl-kernel-arg-info "+q.optionsOf(in), nil)
	})
}

// ilInput gives a module as our own front end takes it.
func (in buildInput) ilInput() (program.Input, error) {
	constants := map[uint32]uint64{}
	for id, value := range in.constants {
		var bits [8]byte
		copy(bits[:], value)
		constants[id] = binary.LittleEndian.Uint64(bits[:])
	}
	il, err := spirv.Compiler{}.ReadIL(in.module)
	return program.Input{Name: in.name, IL: il, Constants: constants}, err
}

func (p *Program) holdsIL() bool {
	if own, ok := p.drv.(*core.Program); ok {
		return own.HoldsIL()
	}
	return slices.ContainsFunc(p.inputs, func(in buildInput) bool { return in.module != nil })
}

// differs says how t differs from the parameter's type, as far as its language tells types apart.
func (p *param) differs(t reflect.Type) string {
	why := gotype.Differs(t, p.elem, p.pointer)
	if !p.fromIL || why == "" {
		return why
	}
	isFloat := t.Kind() == reflect.Float32 || t.Kind() == reflect.Float64
	if p.pointer || !p.elem.Kind.IsFloat() && !isFloat && int(t.Size()) == p.elem.Size() {
		return ""
	}
	return why
}
