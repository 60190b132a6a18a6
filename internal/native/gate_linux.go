package native

import (
	"sync/atomic"
	"syscall"
	"unsafe"
)

// Gate holds one goroutine until another opens it. The zero value is shut.
//
// It is a futex and no channel: Go's scheduler wakes idle threads one by one, each waking the next,
// and gives a goroutine whichever comes first, on a core that has none of its data.
type Gate struct {
	open atomic.Uint32
}

const futexWait, futexWake = 128, 129 // the private ones

// Pass waits until g is open, and shuts it behind itself.
func (g *Gate) Pass() {
	for g.open.Swap(0) == 0 {
		sleepWhileZero(&g.open)
	}
}

// Open lets one Pass through, now or later.
func (g *Gate) Open() {
	g.open.Store(1)
	wakeOne(&g.open)
}

func wakeOne(word *atomic.Uint32) {
	_, _, _ = syscall.RawSyscall(syscall.SYS_FUTEX, uintptr(unsafe.Pointer(word)), futexWake, 1)
}

// The runtime promises to keep these for use from outside: go.dev/issue/67401.

//go:linkname entersyscall runtime.entersyscall
func entersyscall()

//go:linkname entersyscallblock runtime.entersyscallblock
func entersyscallblock()

//go:linkname exitsyscall runtime.exitsyscall
func exitsyscall()

// sleepWhileZero lets other goroutines have this one's processor at once, which a plain system call
// would keep from them for up to 10 ms.
//
//go:nosplit
//go:norace
//go:nocheckptr
func sleepWhileZero(word *atomic.Uint32) {
	entersyscallblock()
	_, _, _ = syscall.RawSyscall6(syscall.SYS_FUTEX, uintptr(unsafe.Pointer(word)), futexWait, 0, 0, 0, 0)
	exitsyscall()
}
