// Package floatmode gives a goroutine the default floating-point mode for a while.
//
// Go takes that mode for granted, but C code may leave a thread flushing denormals, rounding another
// way or trapping, and threads inherit it. Whatever works out a kernel's numbers in Go, such as
// reading a literal or folding a constant, runs between Reset and Restore.
package floatmode

import "runtime"

// Mode is a thread's control register.
type Mode uint32

// IsDefault reports whether the thread rounds to nearest, keeps denormals and never traps.
func IsDefault() bool { return get()&^statusBits == standard }

// Reset keeps the goroutine on its thread, gives that the default mode, and returns the mode it had.
func Reset() Mode {
	runtime.LockOSThread()
	old := get()
	set(standard)
	return old
}

// Restore undoes the Reset that returned m.
func (m Mode) Restore() {
	set(m)
	runtime.UnlockOSThread()
}
