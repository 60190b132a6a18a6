package cl

import (
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/front/spirv"
	"github.com/clove-cl/clove/internal/program"
	"github.com/clove-cl/clove/internal/program/types"
)

// A kernel's signature comes from its driver, which knows best what its macros were. But a driver
// gives only the names of types, and some give nothing. So for typedefs and structs, and where the
// driver is silent, our own front end reads the source. What neither knows goes unchecked.

// param is a kernel's parameter.
type param struct {
	ParamInfo
	pointer  bool
	fromIL   bool         // see [Queue.BuildIL]
	elem     types.Type   // its type, or what it points at; Invalid where unknown
	accepted atomic.Value // the last reflect.Type that matched elem
}

// declaration returns the parameter's type as the source would have it.
func (p *param) declaration() string {
	if !p.pointer {
		return p.Type
	}
	return strings.ToLower(strings.TrimPrefix(p.Space.String(), "Space")) + " " + p.Type
}

func (p *Program) signature(drv driver.Kernel, name string) []param {
	params := make([]param, query(drv.Info).int(driver.KernelNumArgs))
	complete := true
	for i := range params {
		params[i].ask(func(name driver.Param) ([]byte, error) { return drv.ArgInfo(uint32(i), name) })
		params[i].fromIL = p.holdsIL()
		complete = complete && params[i].elem.Kind != types.Invalid
	}
	if complete {
		return params
	}
	for _, k := range p.declared() {
		if k.Name == name && len(k.Params) == len(params) {
			for i := range params {
				params[i].complete(k.Params[i])
			}
			break
		}
	}
	return params
}

func (p *param) ask(ask query) {
	if p.Type = ask.string(driver.KernelArgTypeName); p.Type == "" {
		return
	}
	p.Name = strings.TrimPrefix(ask.string(driver.KernelArgName), "_cl_") // as PoCL renames one called "step" or "length"
	p.Space = AddressSpace(ask.uint(driver.KernelArgAddressQualifier))
	p.Access = Access(ask.uint(driver.KernelArgAccessQualifier))
	p.Qualifiers = Qualifiers(ask.uint(driver.KernelArgTypeQualifier))
	elem, pointer := strings.CutSuffix(p.Type, "*")
	p.elem = typeNamed(strings.TrimSpace(elem))
	// A typedef may hide a pointer.
	p.pointer = pointer || p.Space != SpacePrivate && p.Access == AccessNone && p.elem.Kind == types.Invalid
}

// typeNamed returns the built-in type of that name, or an invalid one.
func typeNamed(name string) types.Type {
	name = strings.Replace(name, "unsigned ", "u", 1)
	scalar := strings.TrimRight(name, "0123456789")
	lanes, _ := strconv.Atoi(name[len(scalar):])
	for kind := types.Void; kind <= types.Image3D; kind++ {
		if kind > types.Double && kind < types.Sampler || types.Scalar(kind).Name() != scalar {
			continue
		}
		if scalar == name || kind.IsArithmetic() && slices.Contains([]int{2, 3, 4, 8, 16}, lanes) {
			return types.Vector(kind, lanes)
		}
	}
	return types.Type{}
}

// complete fills in what the driver left open, unless the driver evidently saw something else.
func (p *param) complete(declared program.Param) {
	pointer := declared.Type.Kind == types.Pointer
	differs := p.Name != "" && p.Name != declared.Name || p.pointer != pointer
	if p.elem.Kind != types.Invalid || p.Type != "" && differs {
		return
	}
	if p.pointer, p.elem = pointer, declared.Type; pointer {
		p.elem = declared.Type.Elem()
	}
	if p.Type != "" {
		return
	}
	p.Name, p.Type = declared.Name, declared.TypeName
	p.Space = map[types.Space]AddressSpace{types.Global: SpaceGlobal, types.Local: SpaceLocal, types.Constant: SpaceConstant, types.Private: SpacePrivate}[declared.Space]
	p.Access = [...]Access{types.NoAccess: AccessNone, types.ReadOnly: AccessReadOnly, types.WriteOnly: AccessWriteOnly, types.ReadWrite: AccessReadWrite}[declared.Access]
	for theirs, ours := range map[types.Quals]Qualifiers{types.Const: Const, types.Restrict: Restrict, types.Volatile: Volatile} {
		if declared.Quals&theirs != 0 {
			p.Qualifiers |= ours
		}
	}
}

// declaredKernels reads the program's sources as its device would. It skips those that it cannot read.
func (p *Program) declaredKernels() (kernels []*program.Kernel) {
	for _, in := range p.queue.frontEndInputs(p.inputs) {
		found, _ := spirv.Signatures(in)
		kernels = append(kernels, found...)
	}
	return kernels
}

func (q *Queue) frontEndInputs(sources []buildInput) (inputs []program.Input) {
	ask := q.device.ask()
	features := append(ask.list(driver.DeviceExtensions), ask.names(driver.DeviceOpenCLCFeatures)...)
	for _, in := range sources {
		if in.module != nil {
			if module, err := in.ilInput(); err == nil {
				inputs = append(inputs, module)
			}
			continue
		}
		options, err := program.ParseOptions(in.options())
		if err != nil { // perhaps for a vendor's own
			options, err = program.ParseOptions(withoutVendorFlags(in.options()))
		}
		if err != nil {
			continue
		}
		options.WarningsAsErrors = false
		inputs = append(inputs, program.Input{Name: in.name, Source: in.text(), Options: options, FS: in.headers, Features: features})
	}
	return inputs
}

// withoutVendorFlags keeps the options that bear on declarations, and what may be their operands.
func withoutVendorFlags(options string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(options, " "), func(word string) bool {
		matters := slices.ContainsFunc([]string{"-D", "-U", "-I", "-include", "-cl-std="}, func(prefix string) bool { return strings.HasPrefix(word, prefix) })
		return strings.HasPrefix(word, "-") && !matters
	}), " ")
}
