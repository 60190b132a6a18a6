package system

import (
	"errors"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"github.com/clove-cl/clove/internal/driver"
)

// object is a handle and the library that it belongs to.
type object struct {
	lib    *library
	handle uintptr
}

func (o *object) id() uintptr { return o.handle }

// handleOf returns the handle of one of this package's objects, or 0 for nil.
func handleOf(o any) uintptr {
	switch o := o.(type) {
	case nil:
		return 0
	case *mem: // the commonest
		return o.handle
	}
	return o.(interface{ id() uintptr }).id()
}

func handlesOf[T any](objects []T) []uintptr {
	handles := make([]uintptr, len(objects))
	for i, o := range objects {
		handles[i] = handleOf(o)
	}
	return handles
}

type platform struct{ object }

func (p *platform) Info(name driver.Param) ([]byte, error) {
	return p.lib.query(clGetPlatformInfo, p.handle, name)
}

func (p *platform) Devices() ([]driver.Device, error) {
	defer keepSignals()()
	devices, err := p.lib.devices(clGetDeviceIDs, p.handle, uint64(driver.DeviceTypeAll))
	if errors.Is(err, driver.DeviceNotFound) {
		return nil, nil
	}
	return devices, err
}

func (l *library) devices(f function, head ...any) ([]driver.Device, error) {
	handles, err := list[uintptr](func(tail ...any) error { return l.call(f, append(head, tail...)...) })
	if err != nil {
		return nil, err
	}
	devices := make([]driver.Device, len(handles))
	for i, handle := range handles {
		devices[i] = &device{object{l, handle}}
	}
	return devices, nil
}

func (p *platform) CreateContext(devices []driver.Device, _ driver.ContextOptions) (driver.Context, error) {
	defer keepSignals()()
	properties := []uintptr{uintptr(driver.ContextPlatform), p.handle, 0}
	handle, err := p.lib.create(clCreateContext, properties, len(devices), handlesOf(devices), nil, nil)
	if err != nil {
		return nil, err
	}
	return &clContext{object: object{p.lib, handle}}, nil
}

type device struct{ object }

func (d *device) Info(name driver.Param) ([]byte, error) {
	return d.lib.query(clGetDeviceInfo, d.handle, name)
}

func (d *device) Release() error { return d.lib.call(clReleaseDevice, d.handle) }

func (d *device) Partition(properties []uint64) ([]driver.Device, error) {
	return d.lib.devices(clCreateSubDevices, d.handle, append(slices.Clip(properties), 0))
}

type clContext struct {
	object

	// Shared by the calls that enqueue. None runs while a user event fails, so each command either
	// fails with it or is refused; nor while a sub-buffer comes or goes, which crashes NVIDIA's driver.
	enqueuing       sync.RWMutex
	userEventFailed bool

	mu  sync.Mutex
	svm allocations // those that the program has not freed; replaced, never changed
}

func (c *clContext) Info(name driver.Param) ([]byte, error) {
	return c.lib.query(clGetContextInfo, c.handle, name)
}

func (c *clContext) Release() error { return c.lib.call(clReleaseContext, c.handle) }

func (c *clContext) CreateBuffer(flags, size uint64, host []byte) (driver.Mem, error) {
	return c.createMem(flags, host, clCreateBuffer, c.handle, flags, size, host)
}

func (c *clContext) CreateImage(flags uint64, format driver.Format, d driver.ImageDesc, host []byte) (driver.Mem, error) {
	// A cl_image_desc, in which the counts of mip levels and samples share one word.
	desc := []uint64{uint64(d.Type), d.Width, d.Height, d.Depth, d.ArraySize, d.RowPitch, d.SlicePitch, 0, uint64(handleOf(d.Buffer))}
	return c.createMem(flags, host, clCreateImage, c.handle, flags, &format, desc, host)
}

// createMem makes a memory object, and pins host memory that it uses until the driver destroys it.
func (c *clContext) createMem(flags uint64, host []byte, f function, args ...any) (driver.Mem, error) {
	handle, err := c.lib.create(f, args...)
	if err != nil {
		return nil, err
	}
	m := &mem{object: object{c.lib, handle}, context: c}
	if flags&driver.MemUseHostPtr == 0 {
		return m, nil
	}
	pinner := new(runtime.Pinner)
	pinner.Pin(unsafe.SliceData(host))
	err = register(func(int32) { pinner.Unpin() }, func(key uintptr) error {
		return c.lib.call(clSetMemObjectDestructorCallback, handle, destructorCallback(), key)
	})
	if err != nil {
		defer pinner.Unpin()
		return nil, errors.Join(err, m.Release())
	}
	return m, nil
}

func (c *clContext) ImageFormats(flags uint64, imageType uint32) ([]driver.Format, error) {
	return list[driver.Format](func(tail ...any) error {
		return c.lib.call(clGetSupportedImageFormats, append([]any{c.handle, flags, imageType}, tail...)...)
	})
}

func (c *clContext) CreateSampler(normalized bool, addressing, filter uint32) (driver.Sampler, error) {
	handle, err := c.lib.create(clCreateSampler, c.handle, normalized, addressing, filter)
	if err != nil {
		return nil, err
	}
	return &sampler{object{c.lib, handle}}, nil
}

type mem struct {
	object
	context *clContext
	isPart  bool // a sub-buffer
}

func (m *mem) Info(name driver.Param) ([]byte, error) {
	if name >= driver.ImageFormat {
		return m.lib.query(clGetImageInfo, m.handle, name)
	}
	return m.lib.query(clGetMemObjectInfo, m.handle, name)
}

func (m *mem) Release() error {
	if m.isPart {
		m.context.enqueuing.Lock()
		defer m.context.enqueuing.Unlock()
	}
	return m.lib.call(clReleaseMemObject, m.handle)
}

func (m *mem) SubBuffer(flags, origin, size uint64) (driver.Mem, error) {
	m.context.enqueuing.Lock()
	defer m.context.enqueuing.Unlock()
	handle, err := m.lib.create(clCreateSubBuffer, m.handle, flags, driver.BufferCreateTypeRegion, []uint64{origin, size})
	if err != nil {
		return nil, err
	}
	return &mem{object: object{m.lib, handle}, context: m.context, isPart: true}, nil
}

type sampler struct{ object }

func (s *sampler) Info(name driver.Param) ([]byte, error) {
	return s.lib.query(clGetSamplerInfo, s.handle, name)
}

func (s *sampler) Release() error { return s.lib.call(clReleaseSampler, s.handle) }
