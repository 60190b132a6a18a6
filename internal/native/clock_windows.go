package native

import (
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

func system(name string) *windows.LazyProc {
	return windows.NewLazySystemDLL("kernel32.dll").NewProc(name)
}

type counter struct {
	read             uintptr
	start, frequency int64
}

var performanceCounter = sync.OnceValue(func() counter {
	read := system("QueryPerformanceCounter").Addr()
	return counter{read, query(read), query(system("QueryPerformanceFrequency").Addr())}
})

func query(function uintptr) (n int64) {
	_, _, _ = syscall.SyscallN(function, uintptr(unsafe.Pointer(&n)))
	return n
}

// Now reads a monotonic clock. On Windows Go's own ticks as seldom as 64 times a second.
func Now() time.Duration {
	c := performanceCounter()
	ticks := query(c.read) - c.start
	return time.Duration(ticks/c.frequency)*time.Second + time.Duration(ticks%c.frequency*int64(time.Second)/c.frequency)
}
