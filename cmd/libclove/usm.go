//go:build linux

package main

import "C"

import (
	"unsafe"

	"github.com/clove-cl/clove/internal/core"
	"github.com/clove-cl/clove/internal/driver"
)

func allocUSM(kind uint32, context, device handle, list *uint64, size uint64, alignment uint32, status *int32) (address uintptr) {
	store(status, call(func() error {
		address = addressOf(must(context.context().AllocUSM(kind, device.optionalDevice(), properties(list), size, alignment)))
		return nil
	}))
	return address
}

//export cloveHostMemAllocINTEL
func cloveHostMemAllocINTEL(context handle, list *uint64, size uint64, alignment uint32, status *int32) uintptr {
	return allocUSM(driver.MemTypeHostINTEL, context, 0, list, size, alignment, status)
}

//export cloveDeviceMemAllocINTEL
func cloveDeviceMemAllocINTEL(context, device handle, list *uint64, size uint64, alignment uint32, status *int32) uintptr {
	return allocUSM(driver.MemTypeDeviceINTEL, context, device, list, size, alignment, status)
}

//export cloveSharedMemAllocINTEL
func cloveSharedMemAllocINTEL(context, device handle, list *uint64, size uint64, alignment uint32, status *int32) uintptr {
	return allocUSM(driver.MemTypeSharedINTEL, context, device, list, size, alignment, status)
}

//export cloveMemFreeINTEL
func cloveMemFreeINTEL(context handle, address unsafe.Pointer) int32 {
	return call(func() error { return context.context().FreeUSM(address, false) })
}

//export cloveMemBlockingFreeINTEL
func cloveMemBlockingFreeINTEL(context handle, address unsafe.Pointer) int32 {
	return call(func() error { return context.context().FreeUSM(address, true) })
}

//export cloveGetMemAllocInfoINTEL
func cloveGetMemAllocInfoINTEL(context handle, address unsafe.Pointer, name uint32, capacity uint64, to unsafe.Pointer, size *uint64) int32 {
	return query(capacity, to, size, func() ([]byte, error) { return context.context().USMInfo(address, driver.Param(name)) })
}

//export cloveSetKernelArgMemPointerINTEL
func cloveSetKernelArgMemPointerINTEL(kernel handle, index uint32, address unsafe.Pointer) int32 {
	return cloveSetKernelArgSVMPointer(kernel, index, address)
}

//export cloveEnqueueMemcpyINTEL
func cloveEnqueueMemcpyINTEL(queue handle, blocking uint32, dst, src unsafe.Pointer, size uint64, n uint32, after, event *handle) int32 {
	return command{queue, blocking, n, after, event}.enqueue(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		return q.CopyUSM(s, memory(dst, size), memory(src, size))
	})
}

//export cloveEnqueueMemFillINTEL
func cloveEnqueueMemFillINTEL(queue handle, dst, pattern unsafe.Pointer, patternSize, size uint64, n uint32, after, event *handle) int32 {
	return command{queue, 0, n, after, event}.enqueue(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		return q.FillUSM(s, memory(dst, size), memory(pattern, patternSize))
	})
}

// cloveEnqueueMemsetINTEL has left the extension's text, but not its header or the programs that look for it.
//
//export cloveEnqueueMemsetINTEL
func cloveEnqueueMemsetINTEL(queue handle, dst unsafe.Pointer, value int32, size uint64, n uint32, after, event *handle) int32 {
	return cloveEnqueueMemFillINTEL(queue, dst, unsafe.Pointer(new(byte(value))), 1, size, n, after, event)
}

//export cloveEnqueueMigrateMemINTEL
func cloveEnqueueMigrateMemINTEL(queue handle, address unsafe.Pointer, size, flags uint64, n uint32, after, event *handle) int32 {
	return command{queue, 0, n, after, event}.enqueue(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		return q.MigrateUSM(s, memory(address, size), flags)
	})
}

//export cloveEnqueueMemAdviseINTEL
func cloveEnqueueMemAdviseINTEL(queue handle, address unsafe.Pointer, size uint64, advice, n uint32, after, event *handle) int32 {
	return command{queue, 0, n, after, event}.enqueue(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		return q.AdviseUSM(s, memory(address, size), advice)
	})
}
