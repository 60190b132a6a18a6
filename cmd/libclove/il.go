//go:build linux

package main

import "C"

import (
	"unsafe"

	"github.com/clove-cl/clove/internal/driver"
)

//export cloveCreateProgramWithIL
func cloveCreateProgramWithIL(context handle, il unsafe.Pointer, length uint64, status *int32) handle {
	return create(status, func() (driver.Program, error) {
		c := context.context()
		require(il != nil && length > 0, driver.InvalidValue, "there is no module")
		return c.CreateProgramWithIL("", memory(il, length))
	})
}

//export cloveSetProgramSpecializationConstant
func cloveSetProgramSpecializationConstant(program handle, id uint32, size uint64, address unsafe.Pointer) int32 {
	return call(func() error { return program.program().SetConstant(id, memory(address, size)) })
}
