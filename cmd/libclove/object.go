//go:build linux

package main

import "C"

import (
	"unsafe"

	"github.com/clove-cl/clove/internal/driver"
)

// The three entry points that every kind of object has.

//export cloveRetainDevice
func cloveRetainDevice(h handle) int32 {
	return call(func() error { return h.device().Retain() })
}

//export cloveReleaseDevice
func cloveReleaseDevice(h handle) int32 {
	return call(func() error { return h.device().Release() })
}

//export cloveGetDeviceInfo
func cloveGetDeviceInfo(h handle, name uint32, capacity uint64, to unsafe.Pointer, size *uint64) int32 {
	return query(capacity, to, size, func() ([]byte, error) { return h.device().Info(driver.Param(name)) })
}

//export cloveRetainContext
func cloveRetainContext(h handle) int32 {
	return call(func() error { return h.context().Retain() })
}

//export cloveReleaseContext
func cloveReleaseContext(h handle) int32 {
	return call(func() error { return h.context().Release() })
}

//export cloveGetContextInfo
func cloveGetContextInfo(h handle, name uint32, capacity uint64, to unsafe.Pointer, size *uint64) int32 {
	return query(capacity, to, size, func() ([]byte, error) { return h.context().Info(driver.Param(name)) })
}

//export cloveRetainCommandQueue
func cloveRetainCommandQueue(h handle) int32 {
	return call(func() error { return h.queue().Retain() })
}

//export cloveReleaseCommandQueue
func cloveReleaseCommandQueue(h handle) int32 {
	return call(func() error { return h.queue().Release() })
}

//export cloveGetCommandQueueInfo
func cloveGetCommandQueueInfo(h handle, name uint32, capacity uint64, to unsafe.Pointer, size *uint64) int32 {
	return query(capacity, to, size, func() ([]byte, error) { return h.queue().Info(driver.Param(name)) })
}

//export cloveRetainMemObject
func cloveRetainMemObject(h handle) int32 {
	return call(func() error { return h.mem().Retain() })
}

//export cloveReleaseMemObject
func cloveReleaseMemObject(h handle) int32 {
	return call(func() error { return h.mem().Release() })
}

//export cloveRetainSampler
func cloveRetainSampler(h handle) int32 {
	return call(func() error { return h.sampler().Retain() })
}

//export cloveReleaseSampler
func cloveReleaseSampler(h handle) int32 {
	return call(func() error { return h.sampler().Release() })
}

//export cloveGetSamplerInfo
func cloveGetSamplerInfo(h handle, name uint32, capacity uint64, to unsafe.Pointer, size *uint64) int32 {
	return query(capacity, to, size, func() ([]byte, error) { return h.sampler().Info(driver.Param(name)) })
}

//export cloveRetainProgram
func cloveRetainProgram(h handle) int32 {
	return call(func() error { return h.program().Retain() })
}

//export cloveReleaseProgram
func cloveReleaseProgram(h handle) int32 {
	return call(func() error { return h.program().Release() })
}

//export cloveRetainKernel
func cloveRetainKernel(h handle) int32 {
	return call(func() error { return h.kernel().Retain() })
}

//export cloveReleaseKernel
func cloveReleaseKernel(h handle) int32 {
	return call(func() error { return h.kernel().Release() })
}

//export cloveGetKernelInfo
func cloveGetKernelInfo(h handle, name uint32, capacity uint64, to unsafe.Pointer, size *uint64) int32 {
	return query(capacity, to, size, func() ([]byte, error) { return h.kernel().Info(driver.Param(name)) })
}

//export cloveRetainEvent
func cloveRetainEvent(h handle) int32 {
	return call(func() error { return h.event().Retain() })
}

//export cloveReleaseEvent
func cloveReleaseEvent(h handle) int32 {
	return call(func() error { return h.event().Release() })
}

// param checks that a query is one of a range, where two entry points share an Info method.
func param(name uint32, first, last driver.Param) driver.Param {
	require(first <= driver.Param(name) && driver.Param(name) <= last, driver.InvalidValue, "the query is unknown")
	return driver.Param(name)
}

//export cloveGetMemObjectInfo
func cloveGetMemObjectInfo(h handle, name uint32, capacity uint64, to unsafe.Pointer, size *uint64) int32 {
	return query(capacity, to, size, func() ([]byte, error) {
		return h.mem().Info(param(name, driver.MemType, driver.MemProperties))
	})
}

//export cloveGetImageInfo
func cloveGetImageInfo(h handle, name uint32, capacity uint64, to unsafe.Pointer, size *uint64) int32 {
	return query(capacity, to, size, func() ([]byte, error) {
		require(h.mem().IsImage(), driver.InvalidMemObject, "the object is not an image")
		return h.mem().Info(param(name, driver.ImageFormat, driver.ImageNumSamples))
	})
}

//export cloveGetEventInfo
func cloveGetEventInfo(h handle, name uint32, capacity uint64, to unsafe.Pointer, size *uint64) int32 {
	return query(capacity, to, size, func() ([]byte, error) {
		return h.event().Info(param(name, driver.EventCommandQueue, driver.EventContext))
	})
}

//export cloveGetEventProfilingInfo
func cloveGetEventProfilingInfo(h handle, name uint32, capacity uint64, to unsafe.Pointer, size *uint64) int32 {
	return query(capacity, to, size, func() ([]byte, error) {
		return h.event().Info(param(name, driver.ProfilingCommandQueued, driver.ProfilingCommandComplete))
	})
}
