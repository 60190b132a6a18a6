//go:build !ios

package native

// This file and its assembly are all that only macOS runs.

import (
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

//go:cgo_import_dynamic clove_write_protect pthread_jit_write_protect_np "/usr/lib/libSystem.B.dylib"
//go:cgo_import_dynamic clove_invalidate sys_icache_invalidate "/usr/lib/libSystem.B.dylib"

// The assembly defines these addresses.
var writeProtectAddress, invalidateAddress uintptr

// callC calls a C function as a system call. Go promises to keep it for use from outside: go.dev/issue/67401.
//
//go:linkname callC syscall.syscall6
func callC(function, a, b, c, d, e, f uintptr) (r1, r2 uintptr, err syscall.Errno)

// callEnter goes the way on which Go's profiler finds the caller's stack.
func callEnter(t *Thread) { _, _, _ = callC(enterAddress, uintptr(unsafe.Pointer(t)), 0, 0, 0, 0, 0) }

// mapJIT fails under the hardened runtime, unless the program has the entitlement com.apple.security.cs.allow-jit.
func mapJIT(size int) ([]byte, error) {
	return unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE|unix.PROT_EXEC, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_JIT)
}

// writeJIT makes the region writable for this thread alone. The others go on running its code.
func writeJIT(pages, text []byte) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	_, _, _ = callC(writeProtectAddress, 0, 0, 0, 0, 0, 0)
	copy(pages, text)
	_, _, _ = callC(writeProtectAddress, 1, 0, 0, 0, 0, 0)
	_, _, _ = callC(invalidateAddress, uintptr(unsafe.Pointer(&pages[0])), uintptr(len(text)), 0, 0, 0, 0)
}
