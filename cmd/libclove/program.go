//go:build linux

package main

import "C"

import (
	"strings"
	"unsafe"

	"github.com/clove-cl/clove/internal/core"
	"github.com/clove-cl/clove/internal/driver"
)

//export cloveCreateProgramWithSource
func cloveCreateProgramWithSource(context handle, count uint32, parts **byte, lengths *uint64, status *int32) handle {
	return create(status, func() (driver.Program, error) {
		c := context.context()
		require(count > 0, driver.InvalidValue, "there is no source")
		var source strings.Builder
		for i, part := range array(parts, count, driver.InvalidValue) {
			require(part != nil, driver.InvalidValue, "a part of the source is null")
			if lengths == nil || unsafe.Slice(lengths, count)[i] == 0 {
				source.WriteString(text(part))
			} else {
				// Many programs count the final zero byte in the length.
				source.WriteString(strings.TrimRight(unsafe.String(part, unsafe.Slice(lengths, count)[i]), "\x00"))
			}
		}
		return c.CreateProgram("", source.String())
	})
}

//export cloveCreateProgramWithBinary
func cloveCreateProgramWithBinary(context handle, count uint32, members *handle, lengths *uint64, data *unsafe.Pointer, statuses, status *int32) handle {
	return create(status, func() (driver.Program, error) {
		c, list := context.context(), devices(count, members)
		binaries := make([][]byte, count)
		for i, length := range array(lengths, count, driver.InvalidValue) {
			binaries[i] = memory(array(data, count, driver.InvalidValue)[i], length)
			if statuses != nil {
				unsafe.Slice(statuses, count)[i] = int32(driver.CodeOf(core.CheckBinary(binaries[i])))
			}
		}
		return c.LoadProgram(list, binaries)
	})
}

// build runs a build or a compilation. It is over when the entry point returns, so the callback
// comes before that.
func build(program handle, count uint32, members *handle, notify function, userData uintptr, body func(*core.Program) error) int32 {
	return call(func() error {
		p := program.program()
		notify.checkOptional(userData)
		check(p.CheckDevices(devices(count, members)))
		err := body(p)
		notifyBuilt(notify, program, userData, driver.CodeOf(err))
		return err
	})
}

func notifyBuilt(notify function, program handle, userData uintptr, result driver.Code) {
	switch result {
	case driver.Success, driver.BuildProgramFailure, driver.CompileProgramFailure, driver.LinkProgramFailure:
		if notify != 0 {
			notify.call(uintptr(program), userData)
		}
	}
}

//export cloveBuildProgram
func cloveBuildProgram(program handle, count uint32, members *handle, options *byte, notify function, userData uintptr) int32 {
	return build(program, count, members, notify, userData, func(p *core.Program) error { return p.Build(text(options), nil) })
}

//export cloveCompileProgram
func cloveCompileProgram(program handle, count uint32, members *handle, options *byte,
	headerCount uint32, headers *handle, headerNames **byte, notify function, userData uintptr) int32 {
	return build(program, count, members, notify, userData, func(p *core.Program) error {
		var names []string
		for _, name := range array(headerNames, headerCount, driver.InvalidValue) {
			names = append(names, text(name))
		}
		return p.CompileWith(text(options), names, each(array(headers, headerCount, driver.InvalidValue), handle.program))
	})
}

//export cloveLinkProgram
func cloveLinkProgram(context handle, count uint32, members *handle, options *byte,
	inputCount uint32, inputs *handle, notify function, userData uintptr, status *int32) handle {
	var result int32
	program := create(&result, func() (driver.Program, error) {
		c := context.context()
		notify.checkOptional(userData)
		programs := each(array(inputs, inputCount, driver.InvalidValue), func(h handle) driver.Program { return h.program() })
		return c.LinkProgramFor(devices(count, members), text(options), programs)
	})
	store(status, result)
	notifyBuilt(notify, program, userData, driver.Code(result))
	return program
}

//export cloveGetProgramInfo
func cloveGetProgramInfo(program handle, name uint32, capacity uint64, to unsafe.Pointer, size *uint64) int32 {
	if driver.Param(name) != driver.ProgramBinaries {
		return query(capacity, to, size, func() ([]byte, error) { return program.program().Info(driver.Param(name)) })
	}
	return call(func() error {
		binaries := must(program.program().Binaries())
		needed := uint64(len(binaries)) * uint64(wordSize)
		if to != nil {
			require(capacity >= needed, driver.InvalidValue, "there is not a place for each device's binary")
			for i, place := range unsafe.Slice((*unsafe.Pointer)(to), len(binaries)) {
				copy(memory(place, unknownSize), binaries[i])
			}
		}
		store(size, needed)
		return nil
	})
}

//export cloveGetProgramBuildInfo
func cloveGetProgramBuildInfo(program, device handle, name uint32, capacity uint64, to unsafe.Pointer, size *uint64) int32 {
	return query(capacity, to, size, func() ([]byte, error) { return program.program().BuildInfo(device.device(), driver.Param(name)) })
}
