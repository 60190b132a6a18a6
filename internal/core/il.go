package core

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/program"
)

func readIL(module []byte) (program.Module, error) {
	compiler, ok := thePlatform.compiler.(program.ILCompiler)
	if !ok {
		return nil, driver.Errorf(driver.InvalidOperation, "the platform's front end takes no SPIR-V")
	}
	il, err := compiler.ReadIL(module)
	if err != nil {
		return nil, &driver.Error{Code: driver.InvalidValue, Reason: err}
	}
	return il, nil
}

// CreateProgramWithIL makes a program from a module of SPIR-V.
func (c *Context) CreateProgramWithIL(name string, module []byte) (driver.Program, error) {
	il, err := readIL(module)
	if err != nil {
		return nil, err
	}
	return c.adoptProgram(&Program{devices: c.devices, origin: fromIL, name: name, module: string(module), il: il, product: &product{}})
}

// SetConstant gives a specialisation constant a value for the builds that follow.
func (p *Program) SetConstant(id uint32, value []byte) error {
	if p.origin != fromIL {
		return driver.Errorf(driver.InvalidProgram, "the program was not made from SPIR-V")
	}
	t := p.il.Constant(id)
	switch size := max(1, t.Size()); {
	case t == ir.Void:
		return driver.Errorf(driver.InvalidSpecID, "the module has no specialisation constant %d", id)
	case size != len(value):
		return invalidValue("specialisation constant %d has %d bytes, not %d", id, size, len(value))
	}
	var bits [8]byte
	copy(bits[:], value)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.constants == nil {
		p.constants = map[uint32]uint64{}
	}
	p.constants[id] = binary.LittleEndian.Uint64(bits[:])
	return nil
}

// HoldsIL reports whether the program's code is SPIR-V, whose integers have no signs.
func (p *Program) HoldsIL() bool {
	return slices.ContainsFunc(p.current().units, func(u unit) bool { return u.isIL })
}

// compileInto adds to r the program's source or module, with the options and the headers of in.
func (p *Program) compileInto(r *product, in program.Input, options string) error {
	in.Name, in.Source, in.IL = p.name, p.source, p.il
	p.mu.Lock()
	in.Constants = maps.Clone(p.constants)
	p.mu.Unlock()
	return r.compile(in, storedUnit{name: p.name, options: options, text: p.module, isIL: p.il != nil, constants: in.Constants})
}

// checkSubGroups refuses a kernel that requires sub-groups that no device has. Other sizes are judged at its launch, so
// that the program's other kernels can run.
func checkSubGroups(linked *program.Program, d *Device) error {
	for _, k := range linked.Kernels {
		if k.SubGroupSize&(k.SubGroupSize-1) != 0 {
			return fmt.Errorf("kernel %q requires sub-groups of %d, and the device's have %v", k.Name, k.SubGroupSize, subGroupWidths(d.facts.SubGroupWidth))
		}
	}
	return nil
}
