//go:build linux

package main

import "C"

import (
	"slices"
	"unsafe"

	"github.com/clove-cl/clove/internal/core"
	"github.com/clove-cl/clove/internal/driver"
)

//export cloveSVMAlloc
func cloveSVMAlloc(context handle, flags, size uint64, alignment uint32) (address uintptr) {
	call(func() error {
		address = addressOf(must(context.context().AllocSVM(flags, size, alignment)))
		return nil
	})
	return address
}

//export cloveSVMFree
func cloveSVMFree(context handle, address unsafe.Pointer) {
	call(func() error { return context.context().FreeSVM(address) })
}

//export cloveEnqueueSVMFree
func cloveEnqueueSVMFree(queue handle, count uint32, list *unsafe.Pointer, f function, userData uintptr, n uint32, after, event *handle) int32 {
	return command{queue, 0, n, after, event}.enqueue(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		addresses := slices.Clone(array(list, count, driver.InvalidValue))
		if f == 0 {
			return q.FreeSVM(s, addresses, nil)
		}
		return q.FreeSVM(s, nil, func() {
			withCopy(memory(unsafe.Pointer(unsafe.SliceData(addresses)), uint64(count)*uint64(wordSize)), func(copied uintptr) {
				f.call(uintptr(queue), uintptr(count), copied, userData)
			})
		})
	})
}

//export cloveEnqueueSVMMemcpy
func cloveEnqueueSVMMemcpy(queue handle, blocking uint32, dst, src unsafe.Pointer, size uint64, n uint32, after, event *handle) int32 {
	return command{queue, blocking, n, after, event}.enqueue(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		return q.CopySVM(s, memory(dst, size), memory(src, size))
	})
}

//export cloveEnqueueSVMMemFill
func cloveEnqueueSVMMemFill(queue handle, dst, pattern unsafe.Pointer, patternSize, size uint64, n uint32, after, event *handle) int32 {
	return command{queue, 0, n, after, event}.enqueue(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		return q.FillSVM(s, memory(dst, size), memory(pattern, patternSize))
	})
}

//export cloveEnqueueSVMMap
func cloveEnqueueSVMMap(queue handle, blocking uint32, flags uint64, address unsafe.Pointer, size uint64, n uint32, after, event *handle) int32 {
	return command{queue, blocking, n, after, event}.enqueue(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		return q.MapSVM(s, flags, memory(address, size))
	})
}

//export cloveEnqueueSVMUnmap
func cloveEnqueueSVMUnmap(queue handle, address unsafe.Pointer, n uint32, after, event *handle) int32 {
	return command{queue, 0, n, after, event}.enqueue(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		return q.UnmapSVM(s, address)
	})
}

//export cloveEnqueueSVMMigrateMem
func cloveEnqueueSVMMigrateMem(queue handle, count uint32, list *unsafe.Pointer, sizes *uint64, flags uint64, n uint32, after, event *handle) int32 {
	return command{queue, 0, n, after, event}.enqueue(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		var ranges [][]byte
		for i, address := range array(list, count, driver.InvalidValue) {
			var size uint64
			if sizes != nil {
				size = unsafe.Slice(sizes, count)[i]
			}
			ranges = append(ranges, memory(address, size))
		}
		return q.MigrateSVM(s, ranges, flags)
	})
}
