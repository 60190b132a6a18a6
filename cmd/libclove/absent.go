//go:build linux

//nolint:revive // cgo needs a name for each parameter, used or not
package main

import "C"

import (
	"unsafe"

	"github.com/clove-cl/clove/internal/core"
	"github.com/clove-cl/clove/internal/driver"
)

// lacks is the answer that the specification gives for an optional feature that is absent.
func lacks(_ core.Object, feature string) error {
	return driver.Errorf(driver.InvalidOperation, "Clove has no %s", feature)
}

//export cloveSetCommandQueueProperty
func cloveSetCommandQueueProperty(queue handle, flags uint64, enable uint32, old *uint64) int32 {
	return call(func() error { return lacks(queue.queue(), "way to change a queue") })
}

//export cloveSetDefaultDeviceCommandQueue
func cloveSetDefaultDeviceCommandQueue(context, device, queue handle) int32 {
	return call(func() error { return lacks(context.context(), "queues on the device") })
}

//export cloveCreatePipe
func cloveCreatePipe(context handle, flags uint64, packetSize, packets uint32, list *uint64, status *int32) handle {
	return create(status, func() (driver.Mem, error) { return nil, lacks(context.context(), "pipes") })
}

//export cloveGetPipeInfo
func cloveGetPipeInfo(pipe handle, name uint32, capacity uint64, to unsafe.Pointer, size *uint64) int32 {
	return report(driver.Errorf(driver.InvalidMemObject, "the object is not a pipe"))
}

//export cloveSetProgramReleaseCallback
func cloveSetProgramReleaseCallback(program handle, f function, userData uintptr) int32 {
	return call(func() error { return lacks(program.program(), "destructors of program-scope variables") })
}

//export cloveCreateProgramWithBuiltInKernels
func cloveCreateProgramWithBuiltInKernels(context handle, count uint32, members *handle, names *byte, status *int32) handle {
	return create(status, func() (driver.Program, error) {
		context.context()
		devices(count, members)
		return nil, driver.Errorf(driver.InvalidValue, "Clove has no built-in kernels")
	})
}
