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
// A method that returns an [*Event] enqueues a command and does not wait for those before it.
// Commands that use the same memory, one of them writing, run in the order in which they were
// enqueued, whatever their queues.
//
// Such a method has no error result. Whatever is wrong, from a bad argument to a fault in a kernel,
// fails the event, and the failure follows the data: to the next use of what the command would have
// written, to whatever is computed from that, and to the commands that name its event. Other commands
// run. So check the last command of a sequence, and drop the others' events if you like.
// [Queue.Finish] returns the failures that the program has not been given.
//
// Memory that a failed command never touched keeps its old data, and can be used again once a wait
// for a command that uses it has returned the failure. Memory that a command began to write and did
// not finish reads as an error until it is overwritten.
//
// In the same way, methods that only select, such as [Program.Kernel] and [Buffer.Slice], keep
// their error for the command that uses the result.
//
// A Write takes its data before it returns. Leave the destination of a Read alone until the command
// has ended.
//
// # Lifetimes
//
// Buffers, images and programs belong to the queue that made them, and their commands go to it;
// their On methods name another queue of the same context. Closing a queue or a context frees all
// that it owns. The garbage collector frees whatever is dropped, except shared virtual memory and its
// queue, and a device's memory counts toward the next collection as Go's own does. Close frees it
// sooner. Closing twice is harmless, and use after closing gives [ErrClosed].
//
// Everything is safe for use by many goroutines, a kernel too: arguments belong to the launch.
//
// # Environment
//
// CLOVE_DEVICE chooses the device for [Open], as [FindDevice] describes. CLOVE_TRACE names a file
// for a timeline of all commands, which ui.perfetto.dev opens.
package cl
