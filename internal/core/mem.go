package core

import (
	"math/bits"

	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/launch"
)

// Mem is a buffer or an image. The host and the device share its memory, so it has one copy only.
type Mem struct {
	header
	context *Context
	flags   uint64
	data    []byte
	storage *storage // its own or its parent's; nil where data is the host's
	parent  *Mem     // of a sub-buffer, or of an image made from another object
	offset  uint64   // of a sub-buffer
	image   *image   // nil for a buffer
	// Properties is for the query. Its creator sets it, before sharing the object.
	Properties []uint64

	mapped map[uint64]int // how often each address is mapped; guarded by the header's lock
}

// The groups of memory flags.
const (
	kernelAccess = driver.MemReadWrite | driver.MemWriteOnly | driver.MemReadOnly
	hostAccess   = driver.MemHostWriteOnly | driver.MemHostReadOnly | driver.MemHostNoAccess
	fromHost     = driver.MemUseHostPtr | driver.MemCopyHostPtr
	hostMemory   = fromHost | driver.MemAllocHostPtr
)

func checkMemFlags(flags uint64) error {
	switch {
	case flags&^(kernelAccess|hostAccess|hostMemory) != 0:
		return invalidValue("the memory flags %#x have unknown bits", flags)
	case bits.OnesCount64(flags&kernelAccess) > 1, bits.OnesCount64(flags&hostAccess) > 1,
		flags&driver.MemUseHostPtr != 0 && flags&hostMemory != driver.MemUseHostPtr:
		return invalidValue("the memory flags %#x contradict each other", flags)
	}
	return nil
}

func checkHost(flags uint64, host []byte) error {
	if (host != nil) != (flags&fromHost != 0) {
		return driver.Errorf(driver.InvalidHostPtr, "host memory goes with the flag to use it or to copy it")
	}
	return nil
}

// inheritFlags returns the flags of an object made from m, which may narrow m's access.
func (m *Mem) inheritFlags(flags uint64) (uint64, error) {
	if err := checkMemFlags(flags); err != nil {
		return 0, err
	}
	if flags&hostMemory != 0 {
		return 0, invalidValue("an object made from another cannot have flags for host memory")
	}
	if flags&kernelAccess == 0 {
		flags |= m.flags & kernelAccess
	}
	if flags&hostAccess == 0 {
		flags |= m.flags & hostAccess
	}
	if m.flags&(driver.MemReadOnly|driver.MemWriteOnly)&^flags != 0 ||
		m.flags&hostAccess&^flags != 0 && flags&driver.MemHostNoAccess == 0 {
		return 0, invalidValue("the flags %#x allow access that the parent's, %#x, forbid", flags, m.flags)
	}
	return flags | m.flags&hostMemory, nil
}

// CreateBuffer makes a buffer.
func (c *Context) CreateBuffer(flags, size uint64, host []byte) (driver.Mem, error) {
	if err := checkMemFlags(flags); err != nil {
		return nil, err
	}
	if limit := c.devices[0].maxAlloc(); size == 0 || size > limit {
		return nil, driver.Errorf(driver.InvalidBufferSize, "a buffer has 1 to %d bytes, not %d", limit, size)
	}
	if err := checkHost(flags, host); err != nil {
		return nil, err
	}
	m := &Mem{context: c, flags: flags}
	if host != nil {
		if size > uint64(len(host)) {
			return nil, driver.Errorf(driver.InvalidHostPtr, "the host memory has %d bytes, and the buffer %d", len(host), size)
		}
		host = host[:size:size]
	}
	if flags&driver.MemUseHostPtr != 0 {
		if rest := c.svm.find(launch.Address(host)); rest != nil && size > uint64(len(rest)) {
			return nil, driver.Errorf(driver.InvalidBufferSize, "the shared allocation has %d bytes, and the buffer %d", len(rest), size)
		}
		m.data = host
		return m.adopt(nil)
	}
	if err := m.allocate(size); err != nil || host == nil {
		return m.adopt(err)
	}
	return m.adopt(hostError(m.storage.overwrite(m.data, func() error { return c.devices[0].cpu.Copy(m.data, host) })))
}

func hostError(err error) error {
	if err != nil {
		return driver.Errorf(driver.InvalidHostPtr, "reading the host memory: %w", err)
	}
	return nil
}

func (m *Mem) allocate(size uint64) (err error) {
	if m.storage, err = m.context.allocate(size); err == nil {
		m.data = m.storage.memory.Bytes()
		m.context.allocations.Add(m.data)
	}
	return err
}

// adopt ends the making of m: it holds what m needs or, after an error, frees what m has.
func (m *Mem) adopt(err error) (driver.Mem, error) {
	if err == nil {
		err = m.holder().Header().hold()
	}
	if err != nil {
		m.destroy()
		return nil, err
	}
	if m.flags == 0 {
		m.flags = driver.MemReadWrite
	}
	m.start(driver.InvalidMemObject)
	return m, nil
}

// holder is the object that m keeps alive.
func (m *Mem) holder() Object {
	if m.parent != nil {
		return m.parent
	}
	return m.context
}

// SubBuffer makes a buffer of a part of this one.
func (m *Mem) SubBuffer(flags, origin, size uint64) (driver.Mem, error) {
	if m.image != nil || m.parent != nil {
		return nil, driver.Errorf(driver.InvalidMemObject, "an image or a sub-buffer cannot have sub-buffers")
	}
	flags, err := m.inheritFlags(flags)
	if err != nil {
		return nil, err
	}
	if size == 0 {
		return nil, driver.Errorf(driver.InvalidBufferSize, "a sub-buffer cannot be empty")
	}
	data, err := m.bytes(origin, size)
	if err != nil {
		return nil, err
	}
	if origin%cpu.MemAlign != 0 {
		return nil, driver.Errorf(driver.MisalignedSubBufferOffset, "the origin %d is not a multiple of %d bytes", origin, cpu.MemAlign)
	}
	return (&Mem{context: m.context, flags: flags, data: data, storage: m.storage, parent: m, offset: origin}).adopt(nil)
}

// bytes returns a part of the object's memory, if it is within bounds.
func (m *Mem) bytes(offset, size uint64) ([]byte, error) {
	if total := uint64(len(m.data)); offset > total || size > total-offset {
		return nil, invalidValue("%d bytes at offset %d do not fit a buffer of %d", size, offset, total)
	}
	return m.data[offset : offset+size : offset+size], nil
}

// allows checks that the flags let the host read, write, or both, as map flags put it.
func (m *Mem) allows(access uint64) error {
	if access&driver.MapRead != 0 && m.flags&(driver.MemHostWriteOnly|driver.MemHostNoAccess) != 0 {
		return driver.Errorf(driver.InvalidOperation, "the object's flags forbid the host to read it")
	}
	if access&^driver.MapRead != 0 && m.flags&(driver.MemHostReadOnly|driver.MemHostNoAccess) != 0 {
		return driver.Errorf(driver.InvalidOperation, "the object's flags forbid the host to write it")
	}
	return nil
}

// mem checks that an argument is a memory object of this context.
func (c *Context) mem(argument any, role string) (*Mem, error) {
	m, err := own[*Mem](argument, driver.InvalidMemObject, role)
	if err == nil && m.context != c {
		return nil, otherContext(role)
	}
	return m, err
}

func (c *Context) buffer(argument any, role string) (*Mem, error) {
	m, err := c.mem(argument, role)
	if err == nil && m.image != nil {
		return nil, driver.Errorf(driver.InvalidMemObject, "%s is an image, not a buffer", role)
	}
	return m, err
}

func (c *Context) image(argument any, role string) (*Mem, error) {
	m, err := c.mem(argument, role)
	if err == nil && m.image == nil {
		return nil, driver.Errorf(driver.InvalidMemObject, "%s is a buffer, not an image", role)
	}
	return m, err
}

func (m *Mem) usesSVM() bool {
	return m.flags&driver.MemUseHostPtr != 0 && m.context.svm.find(launch.Address(m.data)) != nil
}

// Release takes away a reference.
func (m *Mem) Release() error { return release(m) }

func (m *Mem) destroy() []Object {
	if m.storage != nil && m.parent == nil {
		m.context.allocations.Remove(m.data)
		m.storage.memory.Free()
	}
	return []Object{m.holder()}
}

// Info answers clGetMemObjectInfo and clGetImageInfo.
func (m *Mem) Info(name driver.Param) ([]byte, error) { return answer(name, m.info(name)) }

func (m *Mem) info(name driver.Param) any {
	switch name {
	case driver.MemType:
		if m.image != nil {
			return m.image.kind
		}
		return driver.MemObjectBuffer
	case driver.MemFlags:
		return m.flags
	case driver.MemSize:
		if m.image != nil {
			return size(m.image.bytes())
		}
		return size(len(m.data))
	case driver.MemHostPtr:
		if m.flags&driver.MemUseHostPtr != 0 {
			return size(launch.Address(m.data))
		}
		return size(0)
	case driver.MemUsesSVMPointer:
		return m.usesSVM()
	case driver.MemMapCount:
		return m.mapCount()
	case driver.MemReferenceCount:
		return m.users()
	case driver.MemContext:
		return m.context
	case driver.MemAssociatedMemobject:
		return orNull(m.parent)
	case driver.MemOffset:
		return size(m.offset)
	case driver.MemProperties:
		return m.Properties
	}
	return m.imageInfo(name)
}
