package core

import (
	"bytes"
	"slices"
	"strings"

	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/program"
)

// Program is source, SPIR-V, a binary or the result of a link. Every device runs the same code, so one
// build serves them all.
type Program struct {
	header
	context      *Context
	devices      []*Device
	origin       origin
	name, source string
	module       string // the bytes of il
	il           program.Module

	// The header's lock guards the rest.
	status    int
	options   string
	product   *product          // never nil; replaced, never changed
	kernels   int               // that are alive
	constants map[uint32]uint64 // of il
}

type origin uint8

const (
	fromSource origin = iota
	fromBinary
	fromLink
	fromIL
)

func (c *Context) adoptProgram(p *Program) (driver.Program, error) {
	if err := holdAll(append(objects(p.devices), c)...); err != nil {
		return nil, err
	}
	p.context, p.status = c, driver.BuildNone
	p.start(driver.InvalidProgram)
	return p, nil
}

// CreateProgram makes a program from source.
func (c *Context) CreateProgram(name, source string) (driver.Program, error) {
	return c.adoptProgram(&Program{devices: c.devices, name: name, source: source, product: &product{}})
}

// LoadProgram makes a program from binaries, which are all the same.
func (c *Context) LoadProgram(list []driver.Device, binaries [][]byte) (driver.Program, error) {
	if len(list) == 0 || len(binaries) != len(list) {
		return nil, invalidValue("there are %d binaries for %d devices", len(binaries), len(list))
	}
	devices, err := ownDevices(list, c.devices)
	if err != nil {
		return nil, err
	}
	for _, b := range binaries {
		if err := CheckBinary(b); err != nil {
			return nil, err
		}
		if !bytes.Equal(b, binaries[0]) {
			return nil, driver.Errorf(driver.InvalidBinary, "the devices of a program cannot have different binaries")
		}
	}
	kind, stored, _ := decodeBinary(binaries[0])
	loaded := &product{kind: kind}
	for _, u := range stored {
		loaded.units = append(loaded.units, unit{storedUnit: u})
	}
	return c.adoptProgram(&Program{devices: devices, origin: fromBinary, product: loaded})
}

// CheckDevices checks that devices are the program's.
func (p *Program) CheckDevices(list []driver.Device) error {
	_, err := ownDevices(list, p.devices)
	return err
}

// Release takes away a reference.
func (p *Program) Release() error { return release(p) }

func (p *Program) destroy() []Object {
	p.product.release()
	return append(objects(p.devices), p.context)
}

func (p *Program) current() *product {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.product
}

// Binaries returns the program's binary once for each device. It is empty before a build.
func (p *Program) Binaries() ([][]byte, error) {
	return slices.Repeat([][]byte{p.current().binary()}, len(p.devices)), nil
}

// Info answers clGetProgramInfo, but for the binaries.
func (p *Program) Info(name driver.Param) ([]byte, error) { return answer(name, p.info(name)) }

func (p *Program) info(name driver.Param) any {
	switch name {
	case driver.ProgramReferenceCount:
		return p.users()
	case driver.ProgramContext:
		return p.context
	case driver.ProgramNumDevices:
		return len(p.devices)
	case driver.ProgramDevices:
		return p.devices
	case driver.ProgramSource:
		return p.source
	case driver.ProgramIL:
		return []byte(p.module)
	case driver.ProgramBinarySizes:
		return slices.Repeat([]uint64{uint64(len(p.current().binary()))}, len(p.devices))
	case driver.ProgramScopeGlobalCtorsPresent, driver.ProgramScopeGlobalDtorsPresent:
		return false
	case driver.ProgramNumKernels, driver.ProgramKernelNames:
		names, err := p.KernelNames()
		if err != nil {
			return err
		}
		if name == driver.ProgramNumKernels {
			return size(len(names))
		}
		return strings.Join(names, ";")
	}
	return nil
}

// KernelNames lists the kernels of a built program.
func (p *Program) KernelNames() ([]string, error) {
	if err := p.buildIfLoaded(); err != nil {
		return nil, err
	}
	linked := p.current().linked
	if linked == nil {
		return nil, errNotBuilt()
	}
	names := make([]string, len(linked.Kernels))
	for i, k := range linked.Kernels {
		names[i] = k.Name
	}
	return names, nil
}

// buildIfLoaded serves the programs that take kernels from an executable binary without building it,
// as most drivers let them.
func (p *Program) buildIfLoaded() error {
	p.mu.Lock()
	loaded := p.status == driver.BuildNone && p.product.kind == driver.ProgramBinaryTypeExecutable
	p.mu.Unlock()
	if loaded {
		return p.Build("", nil)
	}
	return nil
}

func errNotBuilt() error {
	return driver.Errorf(driver.InvalidProgramExecutable, "the program has not been built")
}

// BuildInfo answers clGetProgramBuildInfo.
func (p *Program) BuildInfo(device driver.Device, name driver.Param) ([]byte, error) {
	if _, err := ownDevice(device, p.devices); err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return answer(name, p.buildInfo(name))
}

func (p *Program) buildInfo(name driver.Param) any {
	switch name {
	case driver.ProgramBuildStatus:
		return p.status
	case driver.ProgramBuildOptions:
		return p.options
	case driver.ProgramBuildLog:
		return p.product.log
	case driver.ProgramBinaryType:
		return p.product.kind
	case driver.ProgramBuildGlobalVariableTotalSize:
		var total size
		if linked := p.product.linked; linked != nil {
			for _, v := range linked.Variables {
				total += size(v.Size)
			}
		}
		return total
	}
	return nil
}
