//go:build linux

package main

import "C"

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/clove-cl/clove/internal/core"
	"github.com/clove-cl/clove/internal/driver"
)

//export cloveCreateSubDevices
func cloveCreateSubDevices(device handle, list *uint64, capacity uint32, to *handle, count *uint32) int32 {
	return call(func() error {
		giveAll(must(device.device().Partition(partition(list))), capacity, to, count)
		return nil
	})
}

// partition copies the properties of a partition, without their final zero.
func partition(first *uint64) []uint64 {
	if first == nil {
		return nil
	}
	n := 0
	for unsafe.Slice(first, n+1)[n] != 0 {
		n++
	}
	if *first == driver.DevicePartitionByCounts {
		n++ // that zero only ended the counts
	}
	return slices.Clone(unsafe.Slice(first, n))
}

//export cloveGetDeviceAndHostTimer
func cloveGetDeviceAndHostTimer(device handle, deviceTime, hostTime *uint64) int32 {
	return call(func() error {
		device.device()
		require(deviceTime != nil && hostTime != nil, driver.InvalidValue, "there is no place for the time")
		*deviceTime = core.Now()
		*hostTime = *deviceTime
		return nil
	})
}

//export cloveGetHostTimer
func cloveGetHostTimer(device handle, time *uint64) int32 {
	return cloveGetDeviceAndHostTimer(device, time, time)
}

//export cloveCreateContext
func cloveCreateContext(list *uint64, count uint32, members *handle, notify function, userData uintptr, status *int32) handle {
	return create(status, func() (driver.Context, error) {
		notify.checkOptional(userData)
		options := core.ContextOptions{Properties: properties(list), Notify: notifier(notify, userData), ForC: true}
		if logErrors {
			options.Notice = notice
		}
		return core.NewContext(devices(count, members), options)
	})
}

var noticed atomic.Bool

// notice tells of the first read that was given zeros. A stencil makes them on every launch.
func notice(text string) {
	if !noticed.Swap(true) {
		fmt.Fprintln(os.Stderr, "clove:", text)
	}
}

// notifier tells the host why a command failed, which its event cannot. A check's finding is printed
// even if the program's callback drops it.
func notifier(notify function, userData uintptr) func(error) {
	return func(err error) {
		if finding, ok := errors.AsType[core.Finding](err); ok {
			fmt.Fprintln(os.Stderr, finding)
		} else if notify == 0 {
			fmt.Fprintln(os.Stderr, "clove:", err)
		}
		if notify != 0 {
			withCopy([]byte(err.Error()+"\x00"), func(message uintptr) { notify.call(message, 0, 0, userData) })
		}
	}
}

//export cloveCreateContextFromType
func cloveCreateContextFromType(list *uint64, kind uint64, notify function, userData uintptr, status *int32) handle {
	refused := call(func() error {
		require(kind != 0 && kind < driver.DeviceTypeCustom<<1 || uint32(kind) == driver.DeviceTypeAll, driver.InvalidDeviceType, "the type of device is unknown")
		require(kind&(driver.DeviceTypeCPU|driver.DeviceTypeDefault) != 0, driver.DeviceNotFound, "the only device is a CPU")
		return nil
	})
	if refused != 0 {
		store(status, refused)
		return 0
	}
	return cloveCreateContext(list, 1, &table.device, notify, userData, status)
}

//export cloveSetContextDestructorCallback
func cloveSetContextDestructorCallback(context handle, f function, userData uintptr) int32 {
	return call(func() error { return onDestroy(context.context(), f, userData) })
}

func onDestroy(o core.Object, f function, userData uintptr) error {
	f.checkNeeded()
	o.Header().OnDestroy(func() { f.call(o.Header().Handle, userData) })
	return nil
}

//export cloveCreateCommandQueue
func cloveCreateCommandQueue(context, device handle, flags uint64, status *int32) handle {
	return create(status, func() (driver.Queue, error) { return context.context().CreateQueue(device.device(), flags) })
}

//export cloveCreateCommandQueueWithProperties
func cloveCreateCommandQueueWithProperties(context, device handle, list *uint64, status *int32) handle {
	return create(status, func() (driver.Queue, error) {
		return context.context().CreateQueueFromList(device.device(), properties(list))
	})
}

//export cloveCreateSampler
func cloveCreateSampler(context handle, normalized, addressing, filter uint32, status *int32) handle {
	return create(status, func() (driver.Sampler, error) {
		c := context.context()
		require(normalized <= 1, driver.InvalidValue, "whether coordinates are normalized is neither true nor false")
		return c.CreateSampler(normalized != 0, addressing, filter)
	})
}

//export cloveCreateSamplerWithProperties
func cloveCreateSamplerWithProperties(context handle, list *uint64, status *int32) handle {
	return create(status, func() (driver.Sampler, error) { return context.context().CreateSamplerFromList(properties(list)) })
}
