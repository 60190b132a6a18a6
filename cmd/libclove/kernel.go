//go:build linux

package main

import "C"

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/clove-cl/clove/internal/core"
	"github.com/clove-cl/clove/internal/driver"
)

//export cloveCreateKernel
func cloveCreateKernel(program handle, name *byte, status *int32) handle {
	return create(status, func() (driver.Kernel, error) {
		p := program.program()
		require(name != nil, driver.InvalidValue, "the kernel's name is null")
		return p.CreateKernel(text(name))
	})
}

//export cloveCreateKernelsInProgram
func cloveCreateKernelsInProgram(program handle, capacity uint32, to *handle, count *uint32) int32 {
	return call(func() error {
		p := program.program()
		var kernels []driver.Kernel
		for _, name := range must(p.KernelNames()) {
			kernels = append(kernels, must(p.CreateKernel(name)))
		}
		giveAll(kernels, capacity, to, count)
		return nil
	})
}

//export cloveCloneKernel
func cloveCloneKernel(kernel handle, status *int32) handle {
	return create(status, func() (driver.Kernel, error) { return kernel.kernel().Clone() })
}

//export cloveSetKernelArg
func cloveSetKernelArg(kernel handle, index uint32, size uint64, address unsafe.Pointer) int32 {
	return call(func() error {
		k := kernel.kernel()
		return k.SetArg(index, argument(must(k.ArgKind(index)), size, address))
	})
}

// argument reads what clSetKernelArg was given for a kind of parameter.
func argument(kind driver.ArgKind, size uint64, address unsafe.Pointer) driver.Arg {
	arg := driver.Arg{Kind: kind}
	if kind == driver.ArgLocal {
		require(address == nil, driver.InvalidArgValue, "local memory takes a size but no value")
		arg.Size = size
		return arg
	}
	require(address != nil || kind != driver.ArgValue, driver.InvalidArgValue, "the argument's value is null")
	if kind == driver.ArgValue {
		arg.Value = memory(address, size)
		return arg
	}
	require(size == uint64(wordSize), driver.InvalidArgSize, "the argument's size is not that of a handle")
	switch h := (*handle)(address); {
	case h == nil || *h == 0:
	case kind == driver.ArgSampler:
		arg.Object = h.sampler()
	default:
		arg.Object = h.mem()
	}
	return arg
}

//export cloveSetKernelArgSVMPointer
func cloveSetKernelArgSVMPointer(kernel handle, index uint32, address unsafe.Pointer) int32 {
	return call(func() error { return kernel.kernel().SetArg(index, driver.Arg{Kind: driver.ArgSVM, Pointer: address}) })
}

//export cloveSetKernelExecInfo
func cloveSetKernelExecInfo(kernel handle, name uint32, size uint64, address unsafe.Pointer) int32 {
	return call(func() error {
		k := kernel.kernel()
		var fits bool
		switch driver.Param(name) {
		case driver.KernelExecInfoSVMPtrs, driver.KernelExecInfoUSMPtrsINTEL:
			fits = size%uint64(wordSize) == 0
		case driver.KernelExecInfoSVMFineGrainSystem, driver.KernelExecInfoIndirectHostAccessINTEL,
			driver.KernelExecInfoIndirectDeviceAccessINTEL, driver.KernelExecInfoIndirectSharedAccessINTEL:
			fits = size == 4
		}
		require(fits && (address != nil || size == 0), driver.InvalidValue, "the information is unknown, null or of the wrong size")
		k.SetIndirect()
		return nil
	})
}

//export cloveGetKernelArgInfo
func cloveGetKernelArgInfo(kernel handle, index, name uint32, capacity uint64, to unsafe.Pointer, size *uint64) int32 {
	return query(capacity, to, size, func() ([]byte, error) { return kernel.kernel().ArgInfo(index, driver.Param(name)) })
}

//export cloveGetKernelWorkGroupInfo
func cloveGetKernelWorkGroupInfo(kernel, device handle, name uint32, capacity uint64, to unsafe.Pointer, size *uint64) int32 {
	return query(capacity, to, size, func() ([]byte, error) {
		return kernel.kernel().WorkGroupInfo(device.optionalDevice(), driver.Param(name))
	})
}

//export cloveGetKernelSubGroupInfo
func cloveGetKernelSubGroupInfo(kernel, device handle, name uint32, inputSize uint64, input *uint64, capacity uint64, to unsafe.Pointer, size *uint64) int32 {
	const word = uint64(wordSize)
	return query(capacity, to, size, func() ([]byte, error) {
		var sizes []uint64
		if input != nil && inputSize%word == 0 && inputSize <= 3*word {
			sizes = unsafe.Slice(input, inputSize/word)
		}
		answer := must(kernel.kernel().SubGroupInfo(device.optionalDevice(), driver.Param(name), sizes))
		if driver.Param(name) == driver.KernelLocalSizeForSubGroupCount && capacity >= word {
			answer = answer[:min(capacity/word, 3)*word] // the room for it says how many dimensions it has
		}
		return answer, nil
	})
}

//export cloveGetKernelSubGroupInfoKHR
func cloveGetKernelSubGroupInfoKHR(kernel, device handle, name uint32, inputSize uint64, input *uint64, capacity uint64, to unsafe.Pointer, size *uint64) int32 {
	return cloveGetKernelSubGroupInfo(kernel, device, name, inputSize, input, capacity, to, size)
}

// ndRange reads a range, of which any part may be null.
func ndRange(dims uint32, offset, global, local *uint64) driver.Range {
	r := driver.Range{Dims: int(dims)}
	read := func(to *[3]uint64, from *uint64) {
		if from != nil && dims <= 3 {
			copy(to[:], unsafe.Slice(from, dims))
		}
	}
	read(&r.Offset, offset)
	read(&r.Global, global)
	read(&r.Local, local)
	if local != nil && 1 <= dims && dims <= 3 && !slices.Contains(r.Global[:dims], 0) {
		require(r.Local != [3]uint64{}, driver.InvalidWorkGroupSize, "the local size is zero")
	}
	return r
}

//export cloveGetKernelSuggestedLocalWorkSize
func cloveGetKernelSuggestedLocalWorkSize(queue, kernel handle, dims uint32, offset, global, to *uint64) int32 {
	return call(func() error {
		local := must(queue.queue().SuggestLocalSize(kernel.kernel(), ndRange(dims, offset, global, nil)))
		copy(array(to, dims, driver.InvalidValue), local[:])
		return nil
	})
}

//export cloveEnqueueNDRangeKernel
func cloveEnqueueNDRangeKernel(queue, kernel handle, dims uint32, offset, global, local *uint64, n uint32, after, event *handle) int32 {
	return command{queue, 0, n, after, event}.enqueue(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		return q.LaunchStored(s, driver.CommandNDRangeKernel, kernel.kernel(), ndRange(dims, offset, global, local))
	})
}

//export cloveEnqueueTask
func cloveEnqueueTask(queue, kernel handle, n uint32, after, event *handle) int32 {
	return command{queue, 0, n, after, event}.enqueue(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		return q.LaunchStored(s, driver.CommandTask, kernel.kernel(), driver.Range{Dims: 1, Global: [3]uint64{1}, Local: [3]uint64{1}})
	})
}

//export cloveEnqueueNativeKernel
func cloveEnqueueNativeKernel(queue handle, f function, args unsafe.Pointer, size uint64, count uint32, list *handle, places *uintptr, n uint32, after, event *handle) int32 {
	return command{queue, 0, n, after, event}.enqueue(func(q *core.Queue, s driver.Sync) (driver.Event, error) {
		f.checkNeeded()
		require((args == nil) == (size == 0), driver.InvalidValue, "the arguments and their size disagree on whether there are any")
		block := bytes.Clone(memory(args, size))
		var slots [][]byte // where in the block each buffer's address goes
		for _, place := range array(places, count, driver.InvalidValue) {
			offset := uint64(place - uintptr(args))
			require(offset < size && size-offset >= uint64(wordSize), driver.InvalidValue, "a buffer's place is not within the arguments")
			slots = append(slots, block[offset:])
		}
		return q.Native(s, mems(count, list), func(buffers [][]byte) {
			for i, buffer := range buffers {
				binary.NativeEndian.PutUint64(slots[i], uint64(addressOf(buffer)))
			}
			withCopy(block, func(address uintptr) { f.call(address) })
		})
	})
}
