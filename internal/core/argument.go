package core

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"unsafe"

	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/program"
	"github.com/clove-cl/clove/internal/program/types"
)

// argument is an argument that has been checked against its parameter. It does not hold mem.
type argument struct {
	cpu.Arg
	mem    *Mem
	set    bool
	shared bool // it is shared virtual memory, which may hold pointers, and which the host may watch
	linked bool // it may hold pointers too, but is otherwise like a buffer
}

func kindOfParam(p *program.Param) driver.ArgKind {
	switch kind := p.Type.Kind; {
	case kind == types.Pointer && p.Space == types.Local:
		return driver.ArgLocal
	case kind == types.Pointer || kind.IsImage():
		return driver.ArgMem
	case kind == types.Sampler:
		return driver.ArgSampler
	}
	return driver.ArgValue
}

// ArgKind returns the kind of argument that a parameter takes.
func (k *Kernel) ArgKind(index uint32) (driver.ArgKind, error) {
	p, err := k.param(index)
	if err != nil {
		return driver.ArgUnset, err
	}
	return kindOfParam(p), nil
}

// SetArg stores an argument in the kernel, for LaunchStored.
func (k *Kernel) SetArg(index uint32, arg driver.Arg) error {
	if _, err := k.param(index); err != nil {
		return err
	}
	var checked argument
	if err := k.bind(&checked, int(index), &arg); err != nil {
		return err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.stored[index] = checked
	return nil
}

// SetIndirect tells LaunchStored that the kernel follows pointers to memory that is no argument.
func (k *Kernel) SetIndirect() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.indirect = true
}

// bind checks an argument, and says in any error which it was.
func (k *Kernel) bind(to *argument, index int, arg *driver.Arg) error {
	err := to.bind(k.program.context, &k.signature.Params[index], arg)
	if err != nil {
		return k.argError(index, err)
	}
	return nil
}

func (k *Kernel) argError(index int, err error) error {
	p := &k.signature.Params[index]
	return fmt.Errorf("argument %d of kernel %s (%s %s): %w", index, k.signature.Name, p.TypeName, p.Name, err)
}

func (a *argument) bind(c *Context, p *program.Param, arg *driver.Arg) error {
	want := kindOfParam(p)
	*a = argument{set: true}
	switch {
	case arg.Kind == driver.ArgSVM && want == driver.ArgMem && !p.Type.Kind.IsImage():
		a.bindPointer(c, uint64(uintptr(arg.Pointer)))
		return nil
	case arg.Kind != want:
		return driver.Errorf(driver.InvalidArgValue, "it must be %s", [...]string{
			driver.ArgValue: "a value", driver.ArgMem: "a memory object",
			driver.ArgSampler: "a sampler", driver.ArgLocal: "a size of local memory",
		}[want])
	case want == driver.ArgValue:
		return a.bindValue(p, arg.Value)
	case want == driver.ArgSampler:
		return a.bindSampler(c, arg.Object)
	case want == driver.ArgLocal:
		a.Arg = cpu.Arg{Kind: cpu.Local, Bits: arg.Size}
		return nil
	case p.Type.Kind.IsImage():
		return a.bindImage(c, p, arg.Object)
	}
	return a.bindBuffer(c, arg.Object)
}

func (a *argument) bindValue(p *program.Param, value []byte) error {
	if len(value) != p.Type.Size() {
		return driver.Errorf(driver.InvalidArgSize, "it has %d bytes, not %d", p.Type.Size(), len(value))
	}
	if p.ByReference() {
		a.Arg = cpu.Arg{Kind: cpu.Value, Data: bytes.Clone(value)}
		return nil
	}
	var word [8]byte
	copy(word[:], value)
	a.Arg = cpu.Arg{Kind: cpu.Scalar, Bits: binary.LittleEndian.Uint64(word[:])}
	return nil
}

func (a *argument) bindPointer(c *Context, address uint64) {
	block := c.svm.around(address)
	a.linked = address == 0 || block.kind == driver.MemTypeDeviceINTEL && address == launch.Address(block.data)
	a.shared = !a.linked
	switch whole := block.data; {
	case address == launch.Address(whole):
		a.Arg = cpu.Arg{Kind: cpu.Buffer, Memory: whole, Cushioned: whole != nil && block.owned.IsCushioned()}
	case whole != nil: // the rest may be empty, and slicing would lose its address
		rest := unsafe.Slice((*byte)(launch.Pointer(address)), launch.Address(whole)+uint64(len(whole))-address)
		a.Arg = cpu.Arg{Kind: cpu.Buffer, Memory: rest, Whole: whole, Cushioned: block.owned.IsCushioned()}
	default:
		a.Arg = cpu.Arg{Kind: cpu.Pointer, Bits: address}
	}
}

func (a *argument) bindBuffer(c *Context, object driver.Object) (err error) {
	if a.Kind = cpu.Buffer; object == nil {
		return nil
	}
	if a.mem, err = c.buffer(object, "it"); err == nil {
		a.Memory, a.Cushioned, a.shared = a.mem.data, a.mem.storage.isCushioned(), a.mem.usesSVM()
	}
	return err
}

func (a *argument) bindSampler(c *Context, object driver.Object) error {
	s, err := own[*Sampler](object, driver.InvalidSampler, "it")
	if err != nil {
		return err
	}
	if s.context != c {
		return otherContext("it")
	}
	a.Arg = cpu.Arg{Kind: cpu.Sampler, Bits: uint64(launch.NewSampler(s.normalized, s.addressing, s.filter))}
	return nil
}

func (a *argument) bindImage(c *Context, p *program.Param, object driver.Object) error {
	m, err := c.image(object, "it")
	if err != nil {
		return err
	}
	if m.image.paramKind() != p.Type.Kind {
		return driver.Errorf(driver.InvalidMemObject, "it is another type of image")
	}
	if m.flags&driver.MemWriteOnly != 0 && p.Access != types.WriteOnly || m.flags&driver.MemReadOnly != 0 && p.Access != types.ReadOnly {
		return driver.Errorf(driver.InvalidArgValue, "the image's flags forbid the kernel's access")
	}
	a.mem, a.Arg = m, cpu.Arg{Kind: cpu.Image, Data: m.image.descriptor.Bytes(), Memory: m.data}
	return nil
}

// paramKind is the type of the parameters that take this image.
func (im *image) paramKind() types.Kind {
	if im.format.Order == driver.OrderDepth {
		return im.depthParam
	}
	return im.param
}

// localBytes is the local memory that a group needs.
func localBytes(needs cpu.KernelInfo, args []argument) uint64 {
	total := uint64(needs.LocalBytes)
	for i := range args {
		if a := &args[i]; a.set && a.Kind == cpu.Local {
			total = mulAdd(1, a.Bits, total)
		}
	}
	return total
}
