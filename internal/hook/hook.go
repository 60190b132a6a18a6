// Package hook is what package kernel needs of package cl beyond its API, so that a kernel in Go fails
// as one in OpenCL C does.
package hook

// Verdict is an argument for a pointer to global memory, in which a kernel says how it went.
type Verdict struct {
	Record []byte // what the kernel finds there, and then what it has left

	// Judge is given the driver's error or nil, and returns the launch's.
	Judge func(error) error
}

// SameEverywhere is a build option. It says that what the kernels read and write depends on no driver's macros.
const SameEverywhere = "-DCLOVE_SAME_EVERYWHERE"

// Refuse returns a command of a *cl.Queue that fails with err as one with a wrong argument does, and
// was to write those buffers. Package cl sets it.
var Refuse func(queue any, err error, outputs []any) (event any)

// Unusable returns why the commands of a *cl.Queue cannot use a buffer, or nil. Package cl sets it.
var Unusable func(queue, buffer any) error
