package cl

import (
	"errors"
	"fmt"
	"strings"

	"github.com/clove-cl/clove/internal/driver"
)

// ErrClosed is the use of something that has been closed, itself or with its queue or context.
var ErrClosed error = errors.New("closed")

// ErrFault is a kernel that went wrong on the built-in device: an invalid access, a trap, a barrier
// that only part of a work-group reached, or a finding of checked mode. A timeout is not one.
var ErrFault error = driver.ErrFault

// OpenCL's errors, for [errors.Is]. A feature that a device or its driver lacks also matches
// [errors.ErrUnsupported].
var (
	ErrDeviceNotFound            error = driver.DeviceNotFound
	ErrDeviceNotAvailable        error = driver.DeviceNotAvailable
	ErrCompilerNotAvailable      error = driver.CompilerNotAvailable
	ErrAllocationFailure         error = driver.MemObjectAllocationFailure
	ErrOutOfResources            error = driver.OutOfResources
	ErrOutOfHostMemory           error = driver.OutOfHostMemory
	ErrProfilingInfoNotAvailable error = driver.ProfilingInfoNotAvailable
	ErrCopyOverlap               error = driver.MemCopyOverlap
	ErrImageFormatMismatch       error = driver.ImageFormatMismatch
	ErrImageFormatNotSupported   error = driver.ImageFormatNotSupported
	ErrBuildFailure              error = driver.BuildProgramFailure
	ErrMapFailure                error = driver.MapFailure
	ErrMisalignedSubBuffer       error = driver.MisalignedSubBufferOffset
	ErrDependencyFailure         error = driver.ExecStatusErrorForEventsInWaitList
	ErrCompileFailure            error = driver.CompileProgramFailure
	ErrLinkerNotAvailable        error = driver.LinkerNotAvailable
	ErrLinkFailure               error = driver.LinkProgramFailure
	ErrPartitionFailure          error = driver.DevicePartitionFailed
	ErrInvalidValue              error = driver.InvalidValue
	ErrInvalidDevice             error = driver.InvalidDevice
	ErrInvalidContext            error = driver.InvalidContext
	ErrInvalidQueueProperties    error = driver.InvalidQueueProperties
	ErrInvalidMemory             error = driver.InvalidMemObject
	ErrInvalidImageFormat        error = driver.InvalidImageFormatDescriptor
	ErrInvalidImageSize          error = driver.InvalidImageSize
	ErrInvalidBinary             error = driver.InvalidBinary
	ErrInvalidBuildOptions       error = driver.InvalidBuildOptions
	ErrInvalidExecutable         error = driver.InvalidProgramExecutable
	ErrInvalidKernelName         error = driver.InvalidKernelName
	ErrInvalidArgValue           error = driver.InvalidArgValue
	ErrInvalidArgSize            error = driver.InvalidArgSize
	ErrInvalidKernelArgs         error = driver.InvalidKernelArgs
	ErrInvalidWorkDimension      error = driver.InvalidWorkDimension
	ErrInvalidWorkGroupSize      error = driver.InvalidWorkGroupSize
	ErrInvalidWorkItemSize       error = driver.InvalidWorkItemSize
	ErrInvalidGlobalOffset       error = driver.InvalidGlobalOffset
	ErrInvalidGlobalWorkSize     error = driver.InvalidGlobalWorkSize
	ErrInvalidOperation          error = driver.InvalidOperation
	ErrInvalidBufferSize         error = driver.InvalidBufferSize
)

// Code returns the OpenCL error code in err, or 0 if it holds none.
func Code(err error) int {
	code, _ := errors.AsType[driver.Code](err)
	return int(code)
}

// ArgError is a kernel's argument that does not suit its parameter.
type ArgError struct {
	Kernel string
	Index  int    // from 0
	Name   string // of the parameter, where it is known
	Err    error  // why
}

func (e *ArgError) Error() string {
	if e.Name == "" {
		return fmt.Sprintf("kernel %s: argument %d: %v", e.Kernel, e.Index+1, e.Err)
	}
	return fmt.Sprintf("kernel %s: argument %d (%s): %v", e.Kernel, e.Index+1, e.Name, e.Err)
}

func (e *ArgError) Unwrap() error { return e.Err }

// BuildError is a program that did not build, compile or link. It reads as the compiler's log.
type BuildError struct {
	Log string
	Err error // the driver's own error
}

func (e *BuildError) Error() string { return strings.TrimRight(e.Log, "\n") }

func (e *BuildError) Unwrap() error { return e.Err }

func invalid(format string, args ...any) error {
	return driver.Errorf(driver.InvalidValue, format, args...)
}

func unsupported(format string, args ...any) error {
	return driver.Errorf(driver.InvalidOperation, "%s: %w", fmt.Sprintf(format, args...), errors.ErrUnsupported)
}
