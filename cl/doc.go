// Package cl runs OpenCL kernels from Go, with no cgo and nothing to install.
//
// One device is always there: Clove's own, which compiles OpenCL C to SIMD code for this CPU.
// Importing [github.com/clove-cl/clove/cl/system] adds the installed drivers, and so the GPUs.
// The API is the same on all of them.
//
//	q, err := cl.Open()
//	defer q.Close()
//	prog, err := q.Build(`kernel void scale(global float *x, float by) { x[get_global_id(0)] *= by; }`)
//	x, err := cl.BufferOf(q, []float32{1, 2, 3})
//	prog.Kernel("scale").Launch(cl.Range(x.Len()), x, 2.0)
//	result, err := x.Get(ctx)
//
// # Commands and events
//
// A method that returns an [*Event] enqueues a command and returns at once. It has no error result:
// whatever is wrong, from a bad argument to a fault in a kernel, fails the event and every command
// that depends on it, and [Event.Wait] returns the first failure in that chain. In a queue that is
// not [OutOfOrder], each command depends on the one before until a failure has been returned to the
// program. So check the last command of a sequence, and drop the others' events if you like.
//
// In the same way, methods that only select, such as [Program.Kernel] and [Buffer.Slice], keep
// their error for the command that uses the result.
//
// Go memory given to a command stays pinned until the command ends. Leave it alone until then, and
// do not let another command change it: a driver may take a Write's data at once, whatever events
// the Write waits for.
//
// # Lifetimes
//
// Buffers, images and programs belong to the queue that made them, and their commands go to it;
// their On methods name another queue of the same context. Closing a queue or a context frees all
// that it owns. The garbage collector frees events, and also buffers, images and programs that were
// dropped, but it cannot see a device's memory running short, so close large ones yourself. Closing
// twice is harmless, and use after closing gives [ErrClosed].
//
// Everything is safe for use by many goroutines, a kernel too: arguments belong to the launch.
//
// # Environment
//
// CLOVE_DEVICE chooses the device for [Open], as [FindDevice] describes. CLOVE_TRACE names a file
// for a timeline of all commands, which ui.perfetto.dev opens.
package cl
