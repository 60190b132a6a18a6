//go:build linux

//nolint:revive // cgo needs a name for each parameter, used or not
package main

import "C"

import (
	"unsafe"

	"github.com/clove-cl/clove/internal/driver"
)

//export cloveCreateProgramWithIL
func cloveCreateProgramWithIL(context handle, il unsafe.Pointer, length uint64, status *int32) handle {
	return create(status, func() (driver.Program, error) { return nil, lacks(context.context(), "intermediate language") })
}

//export cloveSetProgramSpecializationConstant
func cloveSetProgramSpecializationConstant(program handle, id uint32, size uint64, address unsafe.Pointer) int32 {
	return call(func() error { return lacks(program.program(), "intermediate language") })
}
