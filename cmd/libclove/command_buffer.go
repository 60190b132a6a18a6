//go:build linux

package main

import "C"

import (
	"unsafe"

	"github.com/clove-cl/clove/internal/core"
	"github.com/clove-cl/clove/internal/driver"
)

func (h handle) commandBuffer() *core.CommandBuffer {
	return as[*core.CommandBuffer](h, driver.InvalidCommandBufferKHR)
}

func onlyQueue(count uint32, queues *handle) *core.Queue {
	require(count == 1, driver.InvalidValue, "a command buffer has one queue")
	return value(queues).queue()
}

//export cloveCreateCommandBufferKHR
func cloveCreateCommandBufferKHR(count uint32, queues *handle, list *uint64, status *int32) handle {
	return create(status, func() (driver.Object, error) {
		return must(onlyQueue(count, queues).CreateCommandBuffer(properties(list))), nil
	})
}

//export cloveRetainCommandBufferKHR
func cloveRetainCommandBufferKHR(h handle) int32 {
	return call(func() error { return h.commandBuffer().Retain() })
}

//export cloveReleaseCommandBufferKHR
func cloveReleaseCommandBufferKHR(h handle) int32 {
	return call(func() error { return h.commandBuffer().Release() })
}

//export cloveFinalizeCommandBufferKHR
func cloveFinalizeCommandBufferKHR(h handle) int32 {
	return call(func() error { return h.commandBuffer().Finalize() })
}

//export cloveGetCommandBufferInfoKHR
func cloveGetCommandBufferInfoKHR(h handle, name uint32, capacity uint64, to unsafe.Pointer, size *uint64) int32 {
	return query(capacity, to, size, func() ([]byte, error) { return h.commandBuffer().Info(driver.Param(name)) })
}

//export cloveEnqueueCommandBufferKHR
func cloveEnqueueCommandBufferKHR(count uint32, queues *handle, h handle, n uint32, after, event *handle) int32 {
	return call(func() error {
		b := h.commandBuffer()
		q := b.Queue()
		if count != 0 || queues != nil {
			q = onlyQueue(count, queues)
		}
		return command{0, 0, n, after, event}.on(q, func(q *core.Queue, s driver.Sync) (driver.Event, error) { return q.Replay(s, b) })
	})
}

// recording is the arguments that all entry points that record have in common.
type recording struct {
	buffer, queue handle
	properties    *uint64
	count         uint32
	waitList      *uint32
	point         *uint32
	mutable       *handle
}

// record runs the body of such an entry point.
func (r recording) record(body func(*core.Queue, driver.Sync) (driver.Event, error)) int32 {
	return call(func() error {
		b := r.buffer.commandBuffer()
		require(r.queue == 0, driver.InvalidCommandQueue, "a recorded command takes no queue")
		require(r.properties == nil || *r.properties == 0, driver.InvalidValue, "a recorded command takes no properties")
		require(r.mutable == nil, driver.InvalidValue, "a recorded command cannot be changed")
		store(r.point, must(b.Record(array(r.waitList, r.count, driver.InvalidSyncPointWaitListKHR), body)))
		return nil
	})
}

//export cloveCommandBarrierWithWaitListKHR
func cloveCommandBarrierWithWaitListKHR(h, queue handle, list *uint64, n uint32, after, point *uint32, mutable *handle) int32 {
	return recording{h, queue, list, n, after, point, mutable}.record((*core.Queue).Barrier)
}

//export cloveCommandNDRangeKernelKHR
func cloveCommandNDRangeKernelKHR(h, queue handle, list *uint64, kernel handle, dims uint32, offset, global, local *uint64,
	n uint32, after, point *uint32, mutable *handle) int32 {
	return recording{h, queue, list, n, after, point, mutable}.record(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		return q.LaunchStored(s, driver.CommandNDRangeKernel, kernel.kernel(), ndRange(dims, offset, global, local))
	})
}

//export cloveCommandCopyBufferKHR
func cloveCommandCopyBufferKHR(h, queue handle, list *uint64, src, dst handle, srcOffset, dstOffset, size uint64,
	n uint32, after, point *uint32, mutable *handle) int32 {
	return recording{h, queue, list, n, after, point, mutable}.record(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		return q.CopyBuffer(s, src.mem(), dst.mem(), srcOffset, dstOffset, size)
	})
}

//export cloveCommandCopyBufferRectKHR
func cloveCommandCopyBufferRectKHR(h, queue handle, list *uint64, src, dst handle, srcOrigin, dstOrigin, region *uint64, srcRow, srcSlice, dstRow, dstSlice uint64,
	n uint32, after, point *uint32, mutable *handle) int32 {
	return recording{h, queue, list, n, after, point, mutable}.record(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		return q.CopyRect(s, src.mem(), dst.mem(), layout(srcOrigin, srcRow, srcSlice), layout(dstOrigin, dstRow, dstSlice), triple(region))
	})
}

//export cloveCommandCopyBufferToImageKHR
func cloveCommandCopyBufferToImageKHR(h, queue handle, list *uint64, buffer, image handle, offset uint64, origin, region *uint64,
	n uint32, after, point *uint32, mutable *handle) int32 {
	return recording{h, queue, list, n, after, point, mutable}.record(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		return q.CopyBufferToImage(s, buffer.mem(), image.mem(), offset, box(origin, region))
	})
}

//export cloveCommandCopyImageKHR
func cloveCommandCopyImageKHR(h, queue handle, list *uint64, src, dst handle, srcOrigin, dstOrigin, region *uint64,
	n uint32, after, point *uint32, mutable *handle) int32 {
	return recording{h, queue, list, n, after, point, mutable}.record(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		return q.CopyImage(s, src.mem(), dst.mem(), box(srcOrigin, region), triple(dstOrigin))
	})
}

//export cloveCommandCopyImageToBufferKHR
func cloveCommandCopyImageToBufferKHR(h, queue handle, list *uint64, image, buffer handle, origin, region *uint64, offset uint64,
	n uint32, after, point *uint32, mutable *handle) int32 {
	return recording{h, queue, list, n, after, point, mutable}.record(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		return q.CopyImageToBuffer(s, image.mem(), buffer.mem(), box(origin, region), offset)
	})
}

//export cloveCommandFillBufferKHR
func cloveCommandFillBufferKHR(h, queue handle, list *uint64, buffer handle, pattern unsafe.Pointer, patternSize, offset, size uint64,
	n uint32, after, point *uint32, mutable *handle) int32 {
	return recording{h, queue, list, n, after, point, mutable}.record(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		return q.FillBuffer(s, buffer.mem(), memory(pattern, patternSize), offset, size)
	})
}

//export cloveCommandFillImageKHR
func cloveCommandFillImageKHR(h, queue handle, list *uint64, image handle, color *uint32, origin, region *uint64,
	n uint32, after, point *uint32, mutable *handle) int32 {
	return recording{h, queue, list, n, after, point, mutable}.record(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		return q.FillImage(s, image.mem(), channels(image, color), box(origin, region))
	})
}

//export cloveCommandSVMMemcpyKHR
func cloveCommandSVMMemcpyKHR(h, queue handle, list *uint64, dst, src unsafe.Pointer, size uint64,
	n uint32, after, point *uint32, mutable *handle) int32 {
	return recording{h, queue, list, n, after, point, mutable}.record(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		return q.CopySVM(s, memory(dst, size), memory(src, size))
	})
}

//export cloveCommandSVMMemFillKHR
func cloveCommandSVMMemFillKHR(h, queue handle, list *uint64, dst, pattern unsafe.Pointer, patternSize, size uint64,
	n uint32, after, point *uint32, mutable *handle) int32 {
	return recording{h, queue, list, n, after, point, mutable}.record(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		return q.FillSVM(s, memory(dst, size), memory(pattern, patternSize))
	})
}
