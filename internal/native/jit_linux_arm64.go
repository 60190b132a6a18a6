//go:build likemacos

package native

// These stand in for jit_darwin_arm64.go.

import "golang.org/x/sys/unix"

// jumpTo calls a C function.
func jumpTo(function uintptr, t *Thread)

//go:nosplit
//go:norace
func callEnter(t *Thread) {
	entersyscall()
	jumpTo(enterAddress, t)
	exitsyscall()
}

func mapJIT(size int) ([]byte, error) {
	return unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_EXEC, unix.MAP_PRIVATE|unix.MAP_ANON)
}

// writeJIT leaves it to Linux to flush the instruction cache. If it fails, so does the test that is running.
func writeJIT(pages, text []byte) {
	_ = protect(pages, writable)
	copy(pages, text)
	_ = protect(pages, executable)
}
