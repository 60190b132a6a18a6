//go:build amd64 || arm64

package system

import (
	"runtime"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Drivers that contain LLVM install its crash handlers when they start or compile. Go relies on its
// own, for nil dereferences and os/signal among others, so they are put back after each such call.

// action is the kernel's struct sigaction.
type action struct {
	handler, flags, restorer, mask uintptr
}

const onStack = 0x08000000 // SA_ONSTACK

var signals struct {
	sync.Mutex
	calls int        // how many are under way
	saved [32]action // from before the first of them
}

// keepSignals notes the signal handlers, and returns a function that undoes a driver's changes.
func keepSignals() (restore func()) {
	signals.Lock()
	defer signals.Unlock()
	if signals.calls++; signals.calls == 1 {
		for signal := 1; signal < len(signals.saved); signal++ {
			sigaction(signal, nil, &signals.saved[signal])
		}
	}
	return restoreSignals
}

func restoreSignals() {
	signals.Lock()
	defer signals.Unlock()
	signals.calls--
	for signal := 1; signal < len(signals.saved); signal++ {
		var now action
		sigaction(signal, nil, &now)
		switch saved := &signals.saved[signal]; {
		case now.handler == saved.handler:
		case runtime.FuncForPC(now.handler) != nil:
			*saved = now // this program's own doing
		case signal == int(unix.SIGFPE):
			// The driver's kernels need it to survive a division by zero, and Go code never raises it.
			now.flags |= onStack
			sigaction(signal, &now, nil)
		default:
			sigaction(signal, saved, nil)
		}
	}
}

// sigaction cannot fail for the signals below 32.
func sigaction(signal int, set, old *action) {
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal),
		uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(old)), unsafe.Sizeof(action{}.mask), 0, 0)
}
