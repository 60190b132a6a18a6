// Package driver is what package cl needs from an OpenCL driver: the host API as Go interfaces, its
// constants and its errors. The built-in device and the bridge to installed drivers implement it.
//
// The interfaces follow the C API closely, and mean what the specification says, but for this:
//
//   - A kernel has no arguments of its own. They belong to each launch.
//   - Host memory is a slice, which the driver checks against what the call reaches, and keeps alive
//     and pinned for as long as it is in use. Other slices may be reused when the call returns.
//   - Errors hold a Code, and a call that the driver lacks gives InvalidOperation.
//
// Everything is safe for concurrent use. Objects may only be given to the driver that made them.
package driver

import (
	"context"
	"io/fs"
	"unsafe"
)

// Queryable answers info queries.
type Queryable interface {
	// Info returns the answer as C lays it out; a string ends in a zero byte. Handles and pointers
	// in it mean nothing to the caller, who knows the objects anyway.
	Info(name Param) ([]byte, error)
}

// Object is something counted by reference. Whoever gets one from a call releases it once, and does
// not use it afterwards. The driver keeps it for as long as commands and other objects need it.
type Object interface {
	Queryable
	Release() error
}

// Platform is one driver.
type Platform interface {
	Queryable
	// Devices returns the devices of every type.
	Devices() ([]Device, error)
	CreateContext(devices []Device, options ContextOptions) (Context, error)
}

// ContextOptions is what may be chosen for a context. Only the built-in device heeds it.
type ContextOptions struct {
	Check string // the checked modes, as in CLOVE_CHECK, which is the default
}

// Device runs commands. Releasing one that is not a sub-device does nothing.
type Device interface {
	Object
	// Partition makes sub-devices from a property list without its final zero.
	Partition(properties []uint64) ([]Device, error)
}

// Context makes all other objects.
type Context interface {
	Object
	CreateQueue(device Device, properties uint64) (Queue, error)
	// CreateBuffer makes a buffer. Host is nil unless flags has MemUseHostPtr or MemCopyHostPtr.
	CreateBuffer(flags, size uint64, host []byte) (Mem, error)
	CreateImage(flags uint64, format Format, desc ImageDesc, host []byte) (Mem, error)
	ImageFormats(flags uint64, imageType uint32) ([]Format, error)
	CreateSampler(normalized bool, addressing, filter uint32) (Sampler, error)
	// CreateProgram makes a program from source, which diagnostics call name where the driver can.
	CreateProgram(name, source string) (Program, error)
	// LoadProgram makes a program from one binary for each device.
	LoadProgram(devices []Device, binaries [][]byte) (Program, error)
	// LinkProgram links for all the context's devices. With LinkProgramFailure it may also return
	// a program, which holds the log.
	LinkProgram(options string, inputs []Program) (Program, error)
	CreateUserEvent() (UserEvent, error)
	// AllocSVM allocates shared virtual memory. An alignment of 0 suits every type.
	AllocSVM(flags, size uint64, alignment uint32) ([]byte, error)
	// FreeSVM frees what AllocSVM returned, without waiting for commands that use it.
	FreeSVM(address unsafe.Pointer) error
}

// Mem is a buffer or an image. Info answers both the Mem and the Image parameters.
type Mem interface {
	Object
	SubBuffer(flags, origin, size uint64) (Mem, error)
}

// Format is the layout of a pixel: one of the Order constants and one of the Channel constants.
type Format struct {
	Order, Type uint32
}

// ImageDesc is the shape of an image. The pitches describe the host memory or Buffer.
type ImageDesc struct {
	Type                            uint32
	Width, Height, Depth, ArraySize uint64
	RowPitch, SlicePitch            uint64
	Buffer                          Mem // whose memory the image shares, or nil
}

// Sampler is a way to read images.
type Sampler interface {
	Object
}

// Program is source or a binary. It is built for all its devices.
type Program interface {
	Object
	// Build compiles and links. Headers, if not nil, is where #include looks.
	Build(options string, headers fs.FS) error
	Compile(options string, headers fs.FS) error
	BuildInfo(device Device, name Param) ([]byte, error)
	// Binaries returns one binary for each device.
	Binaries() ([][]byte, error)
	CreateKernel(name string) (Kernel, error)
}

// Kernel is a kernel function of a built program.
type Kernel interface {
	Object
	ArgInfo(index uint32, name Param) ([]byte, error)
	WorkGroupInfo(device Device, name Param) ([]byte, error)
	// SubGroupInfo takes as input a local size, a count of sub-groups or nothing, as name requires.
	SubGroupInfo(device Device, name Param, input []uint64) ([]byte, error)
}

// Event stands for a command. Info answers both the Event and the Profiling parameters.
type Event interface {
	Object
	// Wait flushes the queue, waits for the command to end, and returns the first failure in the
	// chain that led to it. If ctx ends first, it cancels the command and those it waits for where
	// the driver can, and returns an error that wraps ctx's.
	Wait(ctx context.Context) error
	// OnStatus calls f once, on any goroutine, when the command reaches status (Submitted, Running
	// or Complete) or fails. F must not block. It is called even if the event has been released.
	OnStatus(status int32, f func(err error)) error
}

// UserEvent is an event that the host ends.
type UserEvent interface {
	Event
	// SetStatus ends the event, with Complete or a negative code.
	SetStatus(status int32) error
}
