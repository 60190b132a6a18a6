package core

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/clove-cl/clove/internal/check"
	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/native"
	"github.com/clove-cl/clove/internal/program"
)

// product is what a compilation, a link or a binary gives a program.
type product struct {
	kind   uint32 // a cl_program_binary_type
	units  []unit
	log    string
	checks check.Mode

	// These are set once an executable has been linked.
	linked *program.Program
	code   *cpu.Program
}

// unit is a compiled source text or module. One from a binary has only its text until it is needed,
// and one from source has no text.
type unit struct {
	storedUnit
	compiled program.Unit
}

func (r *product) release() {
	if r.code != nil {
		r.code.Release()
	}
}

func (r *product) binary() []byte {
	if r.kind == driver.ProgramBinaryTypeNone {
		return nil
	}
	stored := make([]storedUnit, len(r.units))
	for i, u := range r.units {
		if stored[i] = u.storedUnit; u.text == "" && u.compiled != nil {
			stored[i].text = u.compiled.Preprocessed()
		}
	}
	return encodeBinary(r.kind, stored)
}

// compile adds a unit.
func (r *product) compile(in program.Input, stored storedUnit) error {
	in.Features = append(extensions(), program.Features[:]...)
	compiled, err := thePlatform.compiler.Compile(in)
	if err != nil {
		return err
	}
	r.log += compiled.Warnings()
	r.units = append(r.units, unit{stored, compiled})
	return nil
}

// include adds units that exist already, compiling those that come from a binary.
func (r *product) include(units []unit) error {
	for _, u := range units {
		if u.compiled != nil {
			r.units = append(r.units, u)
			continue
		}
		options, err := program.ParseOptions(u.options)
		if err != nil {
			return err
		}
		// What a later release warns of must not stop a stored binary.
		options.NoWarnings, options.WarningsAsErrors = true, false
		in := program.Input{Name: u.name, Source: u.text, Options: options, Preprocessed: true, Constants: u.constants}
		if u.isIL {
			if in.IL, err = readIL([]byte(u.text)); err != nil {
				return &driver.Error{Code: driver.InvalidBinary, Reason: err}
			}
		}
		if err := r.compile(in, u.storedUnit); err != nil {
			return err
		}
	}
	return nil
}

// link finishes a product of the given kind from its units.
func (r *product) link(kind uint32, c *Context) (err error) {
	compiled := make([]program.Unit, len(r.units))
	for i, u := range r.units {
		compiled[i] = u.compiled
	}
	switch kind {
	case driver.ProgramBinaryTypeLibrary:
		err = thePlatform.compiler.CheckLibrary(compiled...)
	case driver.ProgramBinaryTypeExecutable:
		if r.linked, err = thePlatform.compiler.Link(compiled...); err == nil {
			err = checkSubGroups(r.linked, c.devices[0])
		}
		if err == nil {
			r.code = c.devices[0].cpu.NewProgram(c.checksOf(r.checks))
			r.code.Allocations = &c.allocations
		}
	}
	r.kind = kind
	return err
}

// Build compiles and links the program, or links its binary.
func (p *Program) Build(options string, headers fs.FS) error {
	if p.origin == fromLink {
		return driver.Errorf(driver.InvalidOperation, "a linked program cannot be built")
	}
	return p.produce(options, driver.BuildProgramFailure, func(r *product) error {
		parsed, options, err := r.parseOptions(options, program.ParseOptions, driver.InvalidBuildOptions)
		switch {
		case err != nil:
		case p.origin == fromBinary:
			err = r.include(p.current().units)
		default:
			err = p.compileInto(r, program.Input{Options: parsed, FS: headers}, options)
		}
		if err != nil {
			return err
		}
		return r.link(driver.ProgramBinaryTypeExecutable, p.context)
	})
}

// Compile compiles the program's source.
func (p *Program) Compile(options string, headers fs.FS) error {
	return p.compile(options, program.Input{FS: headers})
}

// CompileWith is Compile with other programs as headers. The first of a name counts.
func (p *Program) CompileWith(options string, names []string, headers []*Program) error {
	texts := make(map[string]string, len(headers))
	for i, header := range slices.Backward(headers) {
		if header.context != p.context {
			return otherContext("a header")
		}
		texts[names[i]] = header.source
	}
	return p.compile(options, program.Input{Headers: texts})
}

func (p *Program) compile(options string, in program.Input) error {
	if p.origin != fromSource && p.origin != fromIL {
		return driver.Errorf(driver.InvalidOperation, "the program has no source")
	}
	return p.produce(options, driver.CompileProgramFailure, func(r *product) (err error) {
		if in.Options, options, err = r.parseOptions(options, program.ParseOptions, driver.InvalidCompilerOptions); err != nil {
			return err
		}
		r.kind = driver.ProgramBinaryTypeCompiledObject
		return p.compileInto(r, in, options)
	})
}

// LinkProgram links compiled programs and libraries for all devices.
func (c *Context) LinkProgram(options string, inputs []driver.Program) (driver.Program, error) {
	return c.LinkProgramFor(nil, options, inputs)
}

// LinkProgramFor is LinkProgram for some devices, or for all if there are none in the list.
func (c *Context) LinkProgramFor(list []driver.Device, options string, inputs []driver.Program) (driver.Program, error) {
	devices, err := ownDevices(list, c.devices)
	if err != nil {
		return nil, err
	}
	if len(devices) == 0 {
		devices = c.devices
	}
	all, err := c.gather(inputs)
	if err != nil {
		return nil, err
	}
	parsed, _, err := all.parseOptions(options, program.ParseLinkOptions, driver.InvalidLinkerOptions)
	if err != nil {
		return nil, err
	}
	p := &Program{devices: devices, origin: fromLink, product: &product{}}
	if _, err := c.adoptProgram(p); err != nil {
		return nil, err
	}
	return p, p.produce(options, driver.LinkProgramFailure, func(r *product) error {
		r.checks = all.checks
		if err := r.include(all.units); err != nil {
			return err
		}
		if parsed.CreateLibrary {
			return r.link(driver.ProgramBinaryTypeLibrary, c)
		}
		return r.link(driver.ProgramBinaryTypeExecutable, c)
	})
}

// gather returns the units and the checks of all the inputs of a link.
func (c *Context) gather(inputs []driver.Program) (*product, error) {
	if len(inputs) == 0 {
		return nil, invalidValue("there is nothing to link")
	}
	all := &product{}
	for i, input := range inputs {
		p, err := own[*Program](input, driver.InvalidProgram, "a program to link")
		if err != nil {
			return nil, err
		}
		if p.context != c {
			return nil, otherContext("a program to link")
		}
		r := p.current()
		if r.kind != driver.ProgramBinaryTypeCompiledObject && r.kind != driver.ProgramBinaryTypeLibrary {
			return nil, driver.Errorf(driver.InvalidOperation, "program %d is neither compiled nor a library", i)
		}
		all.units, all.checks = append(all.units, r.units...), all.checks|r.checks
	}
	return all, nil
}

// produce replaces the program's product by what steps make. An error without a code gets failure.
func (p *Program) produce(options string, failure driver.Code, steps func(*product) error) error {
	old, err := p.beginBuild(options)
	if err != nil {
		return err
	}
	r, status := &product{}, driver.BuildSuccess
	if err = guard(r, steps); err != nil {
		coded, ok := errors.AsType[*driver.Error](err)
		if !ok {
			coded = &driver.Error{Code: failure, Reason: err}
		}
		r, status, err = &product{log: r.log + logOf(coded.Reason)}, driver.BuildError, coded
		if p.origin == fromBinary {
			r.kind, r.units = old.kind, old.units
		}
	}
	p.mu.Lock()
	p.product, p.status = r, status
	p.mu.Unlock()
	old.release()
	return err
}

func (p *Program) beginBuild(options string) (old *product, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.status == driver.BuildInProgress {
		return nil, driver.Errorf(driver.InvalidOperation, "the program is being built")
	}
	if p.kernels > 0 {
		return nil, driver.Errorf(driver.InvalidOperation, "the program has kernels, which must be released first")
	}
	p.status, p.options = driver.BuildInProgress, options
	return p.product, nil
}

// guard turns a fault of the compiler into a failed build.
func guard(r *product, steps func(*product) error) (err error) {
	defer native.HoldHandlers().Release()
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("internal compiler error: %v", p)
		}
	}()
	return steps(r)
}

func logOf(err error) string {
	if diagnostics, ok := errors.AsType[*program.Error](err); ok {
		return diagnostics.Log
	}
	return "error: " + err.Error() + "\n"
}
