//go:build likemacos

package native

import (
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

func TestConfigurationIsThatOfMacOS(t *testing.T) {
	if pageSize() != 16<<10 {
		t.Errorf("a page has %d bytes; run this under qemu-aarch64 -p 16384", pageSize())
	}
	handlerOf := func(signal unix.Signal) uintptr {
		var action [4]uintptr
		_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal), 0, uintptr(unsafe.Pointer(&action)), 8, 0, 0)
		return action[0]
	}
	checkHealth(t, newThread(t))
	for _, signal := range []unix.Signal{unix.SIGSEGV, unix.SIGBUS, unix.SIGFPE, unix.SIGILL, unix.SIGPROF} {
		if handlerOf(signal) != handlerOf(unix.SIGURG) {
			t.Errorf("the handler for %v is not Go's", signal)
		}
	}
}
