package core

import (
	"fmt"
	"strings"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/check"
	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/program"
	"github.com/clove-cl/clove/internal/program/types"
)

// Kernel is a kernel of a built program.
type Kernel struct {
	header
	program   *Program
	linked    *program.Program
	signature *program.Kernel
	code      *cpu.Kernel
	stored    []argument // what SetArg has set; guarded by the header's lock
	indirect  bool       // see SetIndirect; guarded likewise

	reachesParents bool // of the sub-buffers that it is given
}

// CreateKernel finds a kernel by name. Its code is made when it is first needed.
func (p *Program) CreateKernel(name string) (driver.Kernel, error) {
	if err := p.buildIfLoaded(); err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	linked := p.product.linked
	if linked == nil || p.status != driver.BuildSuccess {
		return nil, errNotBuilt()
	}
	signature := linked.Kernel(name)
	if signature == nil {
		return nil, driver.Errorf(driver.InvalidKernelName, "the program has no kernel named %q", name)
	}
	if err := p.hold(); err != nil {
		return nil, err
	}
	p.kernels++
	k := &Kernel{program: p, linked: linked, signature: signature, stored: make([]argument, len(signature.Params))}
	k.code = p.product.code.Kernel(name, k.lowering())
	k.reachesParents = p.context.checksOf(p.product.checks)&check.Lenient != 0
	k.start(driver.InvalidKernel)
	return k, nil
}

// Clone makes another kernel with the same stored arguments.
func (k *Kernel) Clone() (driver.Kernel, error) {
	clone, err := k.program.CreateKernel(k.signature.Name)
	if err != nil {
		return nil, err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	copy(clone.(*Kernel).stored, k.stored)
	clone.(*Kernel).indirect = k.indirect
	return clone, nil
}

// Release takes away a reference.
func (k *Kernel) Release() error { return release(k) }

func (k *Kernel) destroy() []Object {
	p := k.program
	p.mu.Lock()
	defer p.mu.Unlock()
	p.kernels--
	return []Object{p}
}

// Info answers clGetKernelInfo.
func (k *Kernel) Info(name driver.Param) ([]byte, error) { return answer(name, k.info(name)) }

func (k *Kernel) info(name driver.Param) any {
	switch name {
	case driver.KernelFunctionName:
		return k.signature.Name
	case driver.KernelNumArgs:
		return len(k.signature.Params)
	case driver.KernelReferenceCount:
		return k.users()
	case driver.KernelContext:
		return k.program.context
	case driver.KernelProgram:
		return k.program
	case driver.KernelAttributes:
		if k.program.origin == fromBinary || k.program.HoldsIL() {
			return ""
		}
		return attributeText(k.signature)
	}
	return nil
}

func attributeText(k *program.Kernel) string {
	var list []string
	if s := k.RequiredSize; s[0] != 0 {
		list = append(list, fmt.Sprintf("reqd_work_group_size(%d,%d,%d)", s[0], s[1], s[2]))
	}
	if s := k.SizeHint; s[0] != 0 {
		list = append(list, fmt.Sprintf("work_group_size_hint(%d,%d,%d)", s[0], s[1], s[2]))
	}
	if k.TypeHint != "" {
		list = append(list, "vec_type_hint("+k.TypeHint+")")
	}
	if k.SubGroupSize != 0 {
		list = append(list, fmt.Sprintf("intel_reqd_sub_group_size(%d)", k.SubGroupSize))
	}
	return strings.Join(list, " ")
}

// needsUniformGroups reports whether the global size must be a multiple of the local size.
func (k *Kernel) needsUniformGroups() bool {
	return k.signature.Options.Version < 200 || k.signature.Options.UniformWorkGroupSize
}

func (k *Kernel) param(index uint32) (*program.Param, error) {
	params := k.signature.Params
	if uint64(index) >= uint64(len(params)) {
		return nil, driver.Errorf(driver.InvalidArgIndex, "kernel %s has %d arguments, and none with index %d", k.signature.Name, len(params), index)
	}
	return &params[index], nil
}

// ArgInfo answers clGetKernelArgInfo, whatever the build options were.
func (k *Kernel) ArgInfo(index uint32, name driver.Param) ([]byte, error) {
	p, err := k.param(index)
	if err != nil {
		return nil, err
	}
	return answer(name, argInfo(p, name))
}

func argInfo(p *program.Param, name driver.Param) any {
	switch name {
	case driver.KernelArgName:
		return p.Name
	case driver.KernelArgTypeName:
		return p.TypeName
	case driver.KernelArgAddressQualifier:
		return [...]int{
			types.NoSpace: driver.KernelArgAddressPrivate, types.Private: driver.KernelArgAddressPrivate,
			types.Global: driver.KernelArgAddressGlobal, types.Constant: driver.KernelArgAddressConstant,
			types.Local: driver.KernelArgAddressLocal,
		}[p.Space]
	case driver.KernelArgAccessQualifier:
		return [...]int{
			types.NoAccess: driver.KernelArgAccessNone, types.ReadOnly: driver.KernelArgAccessReadOnly,
			types.WriteOnly: driver.KernelArgAccessWriteOnly, types.ReadWrite: driver.KernelArgAccessReadWrite,
		}[p.Access]
	case driver.KernelArgTypeQualifier:
		var flags uint64
		if p.Quals&types.Const != 0 || p.Space == types.Constant {
			flags |= driver.KernelArgTypeConst
		}
		if p.Quals&types.Volatile != 0 {
			flags |= driver.KernelArgTypeVolatile
		}
		if p.Quals&types.Restrict != 0 {
			flags |= driver.KernelArgTypeRestrict
		}
		return flags
	}
	return nil
}

// device checks the device of a query, which may be left out where there is only one.
func (k *Kernel) device(device driver.Device) (*Device, error) {
	if devices := k.program.devices; device == nil && len(devices) == 1 {
		return devices[0], nil
	}
	return ownDevice(device, k.program.devices)
}

func (k *Kernel) requiredSize() [3]uint64 {
	r := k.signature.RequiredSize
	return [3]uint64{uint64(r[0]), uint64(r[1]), uint64(r[2])}
}

// maxGroupSize is the most work-items that a group of this kernel can have.
func (k *Kernel) maxGroupSize() uint64 {
	if required := volume(k.requiredSize()); required != 0 {
		return min(required, cpu.MaxGroupSize)
	}
	return cpu.MaxGroupSize
}

func volume(size [3]uint64) uint64 { return mulAdd(mulAdd(size[0], size[1], 0), size[2], 0) }

// WorkGroupInfo answers clGetKernelWorkGroupInfo.
func (k *Kernel) WorkGroupInfo(device driver.Device, name driver.Param) ([]byte, error) {
	d, err := k.device(device)
	if err != nil {
		return nil, err
	}
	return answer(name, k.workGroupInfo(d, name))
}

func (k *Kernel) workGroupInfo(d *Device, name driver.Param) any {
	switch name {
	case driver.KernelWorkGroupSize:
		return size(k.maxGroupSize())
	case driver.KernelCompileWorkGroupSize:
		required := k.requiredSize()
		return required[:]
	case driver.KernelPreferredWorkGroupSizeMultiple:
		return size(d.facts.SubGroupWidth)
	case driver.KernelSpillMemSizeINTEL: // 0 would promise that none spills, and the next launch may compile another variant
		return uint64(max(k.code.StackBytes(), 1))
	case driver.KernelLocalMemSize, driver.KernelPrivateMemSize:
		needs, err := k.needs()
		if err != nil {
			return err
		}
		if name == driver.KernelPrivateMemSize {
			return uint64(needs.PrivateBytes)
		}
		k.mu.Lock()
		defer k.mu.Unlock()
		return localBytes(needs, k.stored)
	}
	return nil
}

func (k *Kernel) needs() (cpu.KernelInfo, error) {
	needs, err := k.code.Info()
	if err != nil {
		return needs, &driver.Error{Code: driver.OutOfResources, Reason: err}
	}
	return needs, nil
}

// Effects returns what the kernel reads and writes.
func (k *Kernel) Effects() (*analysis.Effects, error) { return k.code.Effects() }
