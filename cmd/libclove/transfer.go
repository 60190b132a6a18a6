//go:build linux

package main

import "C"

import (
	"unsafe"

	"github.com/clove-cl/clove/internal/core"
	"github.com/clove-cl/clove/internal/driver"
)

// triple reads an origin or a region.
func triple(first *uint64) [3]uint64 { return value((*[3]uint64)(unsafe.Pointer(first))) }

func layout(origin *uint64, rowPitch, slicePitch uint64) driver.Layout {
	return driver.Layout{Origin: triple(origin), RowPitch: rowPitch, SlicePitch: slicePitch}
}

func box(origin, region *uint64) driver.Box {
	return driver.Box{Origin: triple(origin), Size: triple(region)}
}

// channels reads a colour, which for a depth image is one float.
func channels(image handle, color *uint32) [4]uint32 {
	if image.mem().IsDepthImage() {
		return [4]uint32{value(color)}
	}
	return value((*[4]uint32)(unsafe.Pointer(color)))
}

//export cloveEnqueueReadBuffer
func cloveEnqueueReadBuffer(queue, buffer handle, blocking uint32, offset, size uint64, host unsafe.Pointer, n uint32, after, event *handle) int32 {
	return command{queue, blocking, n, after, event}.enqueue(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		return q.ReadBuffer(s, buffer.mem(), offset, memory(host, size))
	})
}

//export cloveEnqueueWriteBuffer
func cloveEnqueueWriteBuffer(queue, buffer handle, blocking uint32, offset, size uint64, host unsafe.Pointer, n uint32, after, event *handle) int32 {
	return command{queue, blocking, n, after, event}.enqueue(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		return q.WriteBuffer(s, buffer.mem(), offset, memory(host, size))
	})
}

//export cloveEnqueueCopyBuffer
func cloveEnqueueCopyBuffer(queue, src, dst handle, srcOffset, dstOffset, size uint64, n uint32, after, event *handle) int32 {
	return command{queue, 0, n, after, event}.enqueue(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		return q.CopyBuffer(s, src.mem(), dst.mem(), srcOffset, dstOffset, size)
	})
}

//export cloveEnqueueFillBuffer
func cloveEnqueueFillBuffer(queue, buffer handle, pattern unsafe.Pointer, patternSize, offset, size uint64, n uint32, after, event *handle) int32 {
	return command{queue, 0, n, after, event}.enqueue(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		return q.FillBuffer(s, buffer.mem(), memory(pattern, patternSize), offset, size)
	})
}

//export cloveEnqueueReadBufferRect
func cloveEnqueueReadBufferRect(queue, buffer handle, blocking uint32, origin, hostOrigin, region *uint64,
	row, slice, hostRow, hostSlice uint64, host unsafe.Pointer, n uint32, after, event *handle) int32 {
	return command{queue, blocking, n, after, event}.enqueue(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		return q.ReadRect(s, buffer.mem(), layout(origin, row, slice), layout(hostOrigin, hostRow, hostSlice), triple(region), memory(host, unknownSize))
	})
}

//export cloveEnqueueWriteBufferRect
func cloveEnqueueWriteBufferRect(queue, buffer handle, blocking uint32, origin, hostOrigin, region *uint64,
	row, slice, hostRow, hostSlice uint64, host unsafe.Pointer, n uint32, after, event *handle) int32 {
	return command{queue, blocking, n, after, event}.enqueue(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		return q.WriteRect(s, buffer.mem(), layout(origin, row, slice), layout(hostOrigin, hostRow, hostSlice), triple(region), memory(host, unknownSize))
	})
}

//export cloveEnqueueCopyBufferRect
func cloveEnqueueCopyBufferRect(queue, src, dst handle, srcOrigin, dstOrigin, region *uint64,
	srcRow, srcSlice, dstRow, dstSlice uint64, n uint32, after, event *handle) int32 {
	return command{queue, 0, n, after, event}.enqueue(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		return q.CopyRect(s, src.mem(), dst.mem(), layout(srcOrigin, srcRow, srcSlice), layout(dstOrigin, dstRow, dstSlice), triple(region))
	})
}

//export cloveEnqueueReadImage
func cloveEnqueueReadImage(queue, image handle, blocking uint32, origin, region *uint64, row, slice uint64, host unsafe.Pointer, n uint32, after, event *handle) int32 {
	return command{queue, blocking, n, after, event}.enqueue(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		return q.ReadImage(s, image.mem(), box(origin, region), row, slice, memory(host, unknownSize))
	})
}

//export cloveEnqueueWriteImage
func cloveEnqueueWriteImage(queue, image handle, blocking uint32, origin, region *uint64, row, slice uint64, host unsafe.Pointer, n uint32, after, event *handle) int32 {
	return command{queue, blocking, n, after, event}.enqueue(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		return q.WriteImage(s, image.mem(), box(origin, region), row, slice, memory(host, unknownSize))
	})
}

//export cloveEnqueueCopyImage
func cloveEnqueueCopyImage(queue, src, dst handle, srcOrigin, dstOrigin, region *uint64, n uint32, after, event *handle) int32 {
	return command{queue, 0, n, after, event}.enqueue(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		return q.CopyImage(s, src.mem(), dst.mem(), box(srcOrigin, region), triple(dstOrigin))
	})
}

//export cloveEnqueueFillImage
func cloveEnqueueFillImage(queue, image handle, color *uint32, origin, region *uint64, n uint32, after, event *handle) int32 {
	return command{queue, 0, n, after, event}.enqueue(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		return q.FillImage(s, image.mem(), channels(image, color), box(origin, region))
	})
}

//export cloveEnqueueCopyImageToBuffer
func cloveEnqueueCopyImageToBuffer(queue, image, buffer handle, origin, region *uint64, offset uint64, n uint32, after, event *handle) int32 {
	return command{queue, 0, n, after, event}.enqueue(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		return q.CopyImageToBuffer(s, image.mem(), buffer.mem(), box(origin, region), offset)
	})
}

//export cloveEnqueueCopyBufferToImage
func cloveEnqueueCopyBufferToImage(queue, buffer, image handle, offset uint64, origin, region *uint64, n uint32, after, event *handle) int32 {
	return command{queue, 0, n, after, event}.enqueue(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		return q.CopyBufferToImage(s, buffer.mem(), image.mem(), offset, box(origin, region))
	})
}

func addressOf(data []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(data))) }

//export cloveEnqueueMapBuffer
func cloveEnqueueMapBuffer(queue, buffer handle, blocking uint32, flags, offset, size uint64, n uint32, after, event *handle, status *int32) uintptr {
	var mapping driver.Mapping
	store(status, command{queue, blocking, n, after, event}.enqueue(func(q *core.Queue, s driver.Sync) (e driver.Event, err error) {
		mapping, e, err = q.MapBuffer(s, buffer.mem(), flags, offset, size)
		return e, err
	}))
	return addressOf(mapping.Data)
}

//export cloveEnqueueMapImage
func cloveEnqueueMapImage(queue, image handle, blocking uint32, flags uint64, origin, region, row, slice *uint64, n uint32, after, event *handle, status *int32) uintptr {
	var mapping driver.Mapping
	store(status, command{queue, blocking, n, after, event}.enqueue(func(q *core.Queue, s driver.Sync) (e driver.Event, err error) {
		m := image.mem()
		require(!m.IsImage() || row != nil && (slice != nil || !m.HasSlices()), driver.InvalidValue, "there is no place for a pitch")
		if mapping, e, err = q.MapImage(s, m, flags, box(origin, region)); err == nil {
			*row = mapping.RowPitch
			store(slice, mapping.SlicePitch)
		}
		return e, err
	}))
	return addressOf(mapping.Data)
}

//export cloveEnqueueUnmapMemObject
func cloveEnqueueUnmapMemObject(queue, mem handle, address unsafe.Pointer, n uint32, after, event *handle) int32 {
	return command{queue, 0, n, after, event}.enqueue(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		return q.Unmap(s, mem.mem(), address)
	})
}

//export cloveEnqueueMigrateMemObjects
func cloveEnqueueMigrateMemObjects(queue handle, count uint32, list *handle, flags uint64, n uint32, after, event *handle) int32 {
	return command{queue, 0, n, after, event}.enqueue(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		return q.Migrate(s, mems(count, list), flags)
	})
}
