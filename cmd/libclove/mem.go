//go:build linux

package main

import "C"

import (
	"unsafe"

	"github.com/clove-cl/clove/internal/core"
	"github.com/clove-cl/clove/internal/driver"
)

// createMem is create for a memory object, whose list of properties can only be empty.
func createMem(context handle, first *uint64, status *int32, body func(*core.Context) (driver.Mem, error)) handle {
	return create(status, func() (driver.Mem, error) {
		c, list := context.context(), properties(first)
		require(len(list) <= 1, driver.InvalidProperty, "memory objects have no properties")
		m := must(body(c))
		m.(*core.Mem).Properties = list
		return m, nil
	})
}

//export cloveCreateBufferWithProperties
func cloveCreateBufferWithProperties(context handle, list *uint64, flags, size uint64, host unsafe.Pointer, status *int32) handle {
	return createMem(context, list, status, func(c *core.Context) (driver.Mem, error) {
		return c.CreateBuffer(flags, size, memory(host, size))
	})
}

//export cloveCreateBuffer
func cloveCreateBuffer(context handle, flags, size uint64, host unsafe.Pointer, status *int32) handle {
	return cloveCreateBufferWithProperties(context, nil, flags, size, host, status)
}

//export cloveCreateSubBuffer
func cloveCreateSubBuffer(buffer handle, flags uint64, kind uint32, info unsafe.Pointer, status *int32) handle {
	return create(status, func() (driver.Mem, error) {
		parent := buffer.mem()
		require(kind == driver.BufferCreateTypeRegion, driver.InvalidValue, "a sub-buffer can only be a region")
		region := value((*struct{ origin, size uint64 })(info))
		return parent.SubBuffer(flags, region.origin, region.size)
	})
}

// imageDesc is a cl_image_desc.
type imageDesc struct {
	kind                                                  uint32
	width, height, depth, arraySize, rowPitch, slicePitch uint64
	mipLevels, samples                                    uint32
	buffer                                                handle
}

//export cloveCreateImageWithProperties
func cloveCreateImageWithProperties(context handle, list *uint64, flags uint64, format, desc, host unsafe.Pointer, status *int32) handle {
	return createMem(context, list, status, func(c *core.Context) (driver.Mem, error) {
		d := (*imageDesc)(desc)
		require(format != nil, driver.InvalidImageFormatDescriptor, "the format is null")
		require(d != nil && d.mipLevels|d.samples == 0, driver.InvalidImageDescriptor, "the description is null, or has mip levels or samples")
		shape := driver.ImageDesc{
			Type: d.kind, Width: d.width, Height: d.height, Depth: d.depth, ArraySize: d.arraySize,
			RowPitch: d.rowPitch, SlicePitch: d.slicePitch,
		}
		if d.buffer != 0 {
			shape.Buffer = as[*core.Mem](d.buffer, driver.InvalidImageDescriptor)
		}
		return c.CreateImage(flags, *(*driver.Format)(format), shape, memory(host, unknownSize))
	})
}

//export cloveCreateImage
func cloveCreateImage(context handle, flags uint64, format, desc, host unsafe.Pointer, status *int32) handle {
	return cloveCreateImageWithProperties(context, nil, flags, format, desc, host, status)
}

// createOldImage is clCreateImage as OpenCL 1.1 had it, where bad pitches are a bad size.
func createOldImage(context handle, flags uint64, format unsafe.Pointer, desc imageDesc, host unsafe.Pointer, status *int32) handle {
	h := cloveCreateImage(context, flags, format, unsafe.Pointer(&desc), host, status)
	if status != nil && driver.Code(*status) == driver.InvalidImageDescriptor {
		*status = int32(driver.InvalidImageSize)
	}
	return h
}

//export cloveCreateImage2D
func cloveCreateImage2D(context handle, flags uint64, format unsafe.Pointer, width, height, rowPitch uint64, host unsafe.Pointer, status *int32) handle {
	desc := imageDesc{kind: driver.MemObjectImage2D, width: width, height: height, rowPitch: rowPitch}
	return createOldImage(context, flags, format, desc, host, status)
}

//export cloveCreateImage3D
func cloveCreateImage3D(context handle, flags uint64, format unsafe.Pointer, width, height, depth, rowPitch, slicePitch uint64, host unsafe.Pointer, status *int32) handle {
	desc := imageDesc{kind: driver.MemObjectImage3D, width: width, height: height, depth: depth, rowPitch: rowPitch, slicePitch: slicePitch}
	return createOldImage(context, flags, format, desc, host, status)
}

//export cloveGetSupportedImageFormats
func cloveGetSupportedImageFormats(context handle, flags uint64, kind, capacity uint32, to unsafe.Pointer, count *uint32) int32 {
	return call(func() error {
		formats := must(context.context().ImageFormats(flags, kind))
		if to != nil {
			copy(array((*driver.Format)(to), capacity, driver.InvalidValue), formats)
		}
		store(count, uint32(len(formats)))
		return nil
	})
}

//export cloveSetMemObjectDestructorCallback
func cloveSetMemObjectDestructorCallback(mem handle, f function, userData uintptr) int32 {
	return call(func() error { return onDestroy(mem.mem(), f, userData) })
}
