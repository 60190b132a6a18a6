//go:build amd64 || (arm64 && !likemacos)

package native

// Go's profiler cannot unwind a foreign stack. So our handler stands in front of its own, and for a
// sample in machine code shows it other registers: as if the Thread's Origin, or else the goroutine in
// Call, had just called the function with the code's name, or else machineCode.

import (
	"runtime"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

//nolint:unused // the assembly uses these
const profileSignal, sampled = int(unix.SIGPROF), 1

//nolint:unused // likewise
func machineCode()

// outerFrame returns the frame pointer of its caller's caller.
func outerFrame() uint64

var (
	goProfiler uint64       // Go's handler for SIGPROF, once ours stands in front of it
	lastSample atomic.Int64 // 0 for none of late, sampled as the handler leaves it, or the time when that was seen
)

// installProfiler leaves alone a handler that is not Go's, and a C program altogether.
func installProfiler() {
	if goProfiler != 0 || goHandler != 0 {
		return
	}
	if a := actionOf(unix.SIGPROF); goText[0] <= a.handler && a.handler < goText[1] {
		goProfiler, a.handler = a.handler, doors[0]
		sigaction(unix.SIGPROF, &a, nil)
	}
}

// isProfiled guesses from the signals, since Go does not tell.
func isProfiled() bool {
	const patience = 10 * time.Second // an idle program gets no samples
	switch last := lastSample.Load(); {
	case last == 0:
		return false
	case last == sampled:
		lastSample.Store(int64(Now()))
	case Now()-time.Duration(last) > patience:
		lastSample.CompareAndSwap(last, 0)
	}
	return true
}

// Here returns the caller's stack while a profile is being taken, and otherwise nil.
func Here() *Origin {
	if !isProfiled() {
		return nil
	}
	return newOrigin()
}

// newOrigin copies the frames as they are, since the profiler steps from one to the next by their sizes.
//
//go:noinline
func newOrigin() *Origin {
	words, _ := copyFrames(nil)
	if words < 2 {
		return nil
	}
	o := &Origin{frames: make([]uint64, words)}
	_, firstBytes := copyFrames(o.frames[:words-1]) // the last return address stays 0, which ends the stack
	o.sp, o.link = uint64(uintptr(unsafe.Pointer(&o.frames[0]))), o.frames[0]
	if runtime.GOARCH == "arm64" { // where a callee finds its return address in a register, and its caller's on the stack
		o.sp += firstBytes
	}
	return o
}

// copyFrames fills to with the stack from its caller's return address on. It returns the words from
// there through the last return address, and the distance to the second. The stack must not move meanwhile.
//
//go:nosplit
//go:noinline
//go:norace
//go:nocheckptr
func copyFrames(to []uint64) (words int, firstBytes uint64) {
	const maxBytes = 64 << 10 // a frame that is farther away may be on another stack
	first := outerFrame()
	last := first
	for next := wordAt(first); next > last && next-first <= maxBytes; next = wordAt(next) {
		last = next
	}
	for i := range to {
		to[i] = wordAt(first + 8 + 8*uint64(i))
	}
	return int(last-first)/8 + 1, wordAt(first) - first
}

//go:nosplit
//go:norace
//go:nocheckptr
func wordAt(address uint64) uint64 { return **(**uint64)(unsafe.Pointer(&address)) }
