package driver

import (
	"errors"
	"fmt"
)

// Error returns the code's name in the specification.
func (c Code) Error() string {
	switch c {
	case PlatformNotFoundKHR:
		return "CL_PLATFORM_NOT_FOUND_KHR"
	case InvalidCommandBufferKHR:
		return "CL_INVALID_COMMAND_BUFFER_KHR"
	case InvalidSyncPointWaitListKHR:
		return "CL_INVALID_SYNC_POINT_WAIT_LIST_KHR"
	}
	if i := -int64(c); i >= 0 && i < int64(len(codeNames)) && codeNames[i] != "" {
		return codeNames[i]
	}
	return fmt.Sprintf("OpenCL error %d", int32(c))
}

// ErrFault is in the error of a command that went wrong as it ran, such as by an invalid access.
var ErrFault = errors.New("fault")

// Error is a Code with the reason for it.
type Error struct {
	Code   Code
	Reason error // says which argument was wrong, and why
}

// Errorf returns an *Error whose reason is formatted as by fmt.Errorf.
func Errorf(code Code, format string, args ...any) error {
	return &Error{code, fmt.Errorf(format, args...)}
}

func (e *Error) Error() string { return e.Reason.Error() + " (" + e.Code.Error() + ")" }

// Unwrap returns the code first, so that it is found before any code in the reason.
func (e *Error) Unwrap() []error { return []error{e.Code, e.Reason} }

// CodeOf returns the outermost Code in err: Success for nil, and OutOfResources if there is none.
func CodeOf(err error) Code {
	if err == nil {
		return Success
	}
	if code, ok := errors.AsType[Code](err); ok {
		return code
	}
	return OutOfResources
}
