//go:build amd64 || (arm64 && !likemacos)

package native

import "golang.org/x/sys/unix"

// goHandler is the Go runtime's fault handler, where that is a guest and has not installed it.
var goHandler uintptr

// BeGuest says that this runtime lives in a C program, and that the faults of its code are to be
// passed to handler.
func BeGuest(handler uintptr) {
	goHandler = handler
	installHandlers()
}

// GrowStack leaves this goroutine a stack with handlerRoom to spare.
func GrowStack()

// Held is the signal mask to go back to.
type Held struct {
	mask unix.Sigset_t
	any  bool
}

// HoldHandlers comes before recursion that may use up the spare stack. Until Release, it blocks the
// signals whose handlers would run there. Others, such as one that ends the process, still arrive.
func HoldHandlers() (h Held) {
	if goHandler == 0 {
		return h
	}
	var held unix.Sigset_t
	for signal := unix.Signal(1); signal <= lastSignal; signal++ {
		if a := actionOf(signal); a.handler > ignoreHandler && a.flags&onSignalStack == 0 {
			held.Val[0] |= 1 << (signal - 1)
		}
	}
	// A goroutine stays on a thread of the host's, and Go's own all have one mask.
	h.any = held.Val[0] != 0 && unix.PthreadSigmask(unix.SIG_BLOCK, &held, &h.mask) == nil
	return h
}

const lastSignal = 64

// Release ends HoldHandlers.
func (h Held) Release() {
	if h.any {
		_ = unix.PthreadSigmask(unix.SIG_SETMASK, &h.mask, nil)
	}
}
