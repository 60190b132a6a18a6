//go:build amd64 || (arm64 && !likemacos)

package native

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/clove-cl/clove/internal/launch"
)

// Hosts put their own handlers in front of ours at any time, and some of those pass a signal on to
// the one that they displaced. When we step in front again we therefore do it through another door,
// which remembers whom it displaced: with one memory for all, the chain would be a loop.

// action is the kernel's struct sigaction.
type action struct {
	handler, flags, restorer, mask uint64
}

const (
	withInfo      = 0x4
	withRestorer  = 0x04000000
	onSignalStack = 0x08000000
	restartCalls  = 0x10000000
	resetBit      = 31
	resetHandler  = 1 << resetBit
)

const ignoreHandler = 1 // SIG_IGN, and 0 is SIG_DFL

const numDoors = 8

// The assembly defines these.
var (
	doors    [numDoors]uint64 // entry points of the handler
	restorer uint64           // makes the sigreturn call, where the system does not
	goText   [2]uint64        // where this runtime's machine code begins and ends
)

// displacedAction is what the host had asked for. Only spent changes once a door is in use.
type displacedAction struct {
	action
	spent atomic.Uint64 // a handler that was to run only once has run
}

var (
	displaced   [numDoors][16]displacedAction // by door and signal
	doorsUsed   [16]int
	installLock sync.Mutex
)

// CheckHandlers puts the fault handler back in front if the host has installed its own since. It
// costs one system call: whoever handles faults handles SIGSEGV.
func CheckHandlers() {
	if current := actionOf(unix.SIGSEGV); !slices.Contains(doors[:], current.handler) {
		installHandlers()
	}
}

func installHandlers() {
	installLock.Lock()
	defer installLock.Unlock()
	for _, signal := range [...]unix.Signal{unix.SIGSEGV, unix.SIGBUS, unix.SIGFPE, unix.SIGILL} {
		install(signal)
	}
	installProfiler()
}

func install(signal unix.Signal) {
	old := actionOf(signal)
	if slices.Contains(doors[:], old.handler) {
		return
	}
	door := 0
	for door < doorsUsed[signal] && displaced[door][signal].action != old {
		door++
	}
	if door == numDoors {
		return
	}
	if door == doorsUsed[signal] {
		displaced[door][signal].action = old
		doorsUsed[signal]++
	}
	displaced[door][signal].spent.Store(0)
	// The displaced handler is jumped to, so it gets the mask and the flags that it asked for. But
	// kernels' faults must not use up one that is to run once, so spent stands in for that flag.
	ours := old
	ours.handler, ours.flags = doors[door], old.flags&^resetHandler|withInfo|onSignalStack|restartCalls
	if old.flags&withRestorer == 0 && runtime.GOARCH == "amd64" {
		ours.flags, ours.restorer = ours.flags|withRestorer, restorer
	}
	sigaction(signal, &ours, nil)
}

func actionOf(signal unix.Signal) (a action) {
	sigaction(signal, nil, &a)
	return a
}

func sigaction(signal unix.Signal, set, get *action) {
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal), uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(get)), 8, 0, 0)
}

// signalInfo is the kernel's siginfo_t.
type signalInfo struct {
	signal, errno, code, _ int32
	address                uint64 // of a fault
	value                  unsafe.Pointer
	_                      [96]byte
}

const queuedSignal = -1 // SI_QUEUE

// interrupt sends a SIGILL that carries the address of our list of threads. By that the handler
// knows it from any other, and drops it if the call has ended meanwhile.
func interrupt(_ *Thread, id uint64) {
	installHandlers()
	if !slices.Contains(doors[:], actionOf(unix.SIGILL).handler) {
		return
	}
	info := signalInfo{signal: int32(unix.SIGILL), code: queuedSignal, value: unsafe.Pointer(&threads)}
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_TGSIGQUEUEINFO, uintptr(unix.Getpid()), uintptr(id), uintptr(unix.SIGILL), uintptr(unsafe.Pointer(&info)), 0, 0)
}

// canPause is false in a C program, whose threads may have their own use for a signal.
func canPause() bool { return goHandler == 0 }

// parkTime bounds the handler's wait. It has all signals blocked, and setuid needs each thread to take one.
var parkTime = unix.Timespec{Sec: 1} //nolint:unused // the assembly does

func wake(t *Thread) { wakeOne(&t.paused) }

func faultKind(cause uint64) launch.FaultKind {
	switch unix.Signal(cause) {
	case unix.SIGILL:
		return launch.BadInstruction
	case unix.SIGFPE:
		return launch.BadArithmetic
	}
	return launch.BadAddress
}
