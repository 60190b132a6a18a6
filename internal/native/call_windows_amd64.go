package native

import (
	"math"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/clove-cl/clove/internal/launch"
)

// Supported reports whether machine code runs on this platform.
const Supported = true

// The assembly defines these addresses.
var enterAddress, leaveAddress, handleAddress, continueAddress uintptr

// call goes the way of a system call, the only one on which Go's profiler copes with a foreign stack.
func call(t *Thread) {
	_, _, _ = syscall.SyscallN(enterAddress, uintptr(unsafe.Pointer(t)))
}

// CheckHandlers has nothing to do: on Windows a handler that comes later displaces none.
func CheckHandlers() {}

// Go takes an exception that it did not handle itself for fatal, unless its continue handler is skipped too.
var installHandlers = sync.OnceFunc(func() {
	_, _, _ = system("AddVectoredExceptionHandler").Call(1, handleAddress)
	_, _, _ = system("AddVectoredContinueHandler").Call(1, continueAddress)
})

// registers is a CONTEXT.
type registers struct {
	_     [48]byte
	flags uint32
	_     [100]byte
	sp    uint64
	_     [88]byte
	pc    uint64
	_     [976]byte
}

const (
	controlRegisters = 0x100001 // CONTEXT_CONTROL
	privateMemory    = 0x20000  // MEM_PRIVATE

	// held is the id of a Thread that must not return to Go yet: suspended there, it could hold a lock
	// that its suspender needs.
	held = math.MaxUint32
)

// interrupt suspends the thread and, if it is in generated code, makes it leave. Whatever fails
// here is tried again.
func interrupt(t *Thread, id uint64) {
	if id == held || !t.id.CompareAndSwap(id, held) {
		return
	}
	defer t.id.Store(id)
	if !t.isStopped() {
		return
	}
	thread, err := windows.OpenThread(windows.THREAD_SUSPEND_RESUME|windows.THREAD_GET_CONTEXT|windows.THREAD_SET_CONTEXT, false, uint32(id))
	if err != nil {
		return
	}
	defer func() { _ = windows.CloseHandle(thread) }()
	get, set := system("GetThreadContext"), system("SetThreadContext")
	_, _ = get.Find(), set.Find() // not while the thread might hold the loader's lock
	r := (*registers)(unsafe.Pointer(&launch.AlignedBytes(int(unsafe.Sizeof(registers{})), 16)[0]))
	r.flags = controlRegisters
	_, _, _ = system("SuspendThread").Call(uintptr(thread))
	defer func() { _, _ = windows.ResumeThread(thread) }()
	_, _, _ = get.Call(uintptr(thread), uintptr(unsafe.Pointer(r)))
	// The system's own code runs on our stack too, when it delivers an exception.
	var code windows.MemoryBasicInformation
	if r.sp-t.bottom < t.extent.Load() && windows.VirtualQuery(uintptr(r.pc), &code, unsafe.Sizeof(code)) == nil && code.Type == privateMemory {
		sp, pc := r.sp, r.pc
		r.sp, r.pc = t.top, uint64(leaveAddress)
		if ok, _, _ := set.Call(uintptr(thread), uintptr(unsafe.Pointer(r))); ok != 0 {
			t.cause, t.sp, t.pc = canceled, sp, pc
		}
	}
}

func canPause() bool { return false }
func wake(*Thread)   {}

func faultKind(cause uint64) launch.FaultKind {
	switch status := windows.NTStatus(cause); {
	case status == windows.STATUS_ILLEGAL_INSTRUCTION || status == windows.STATUS_PRIVILEGED_INSTRUCTION:
		return launch.BadInstruction
	case windows.STATUS_FLOAT_DENORMAL_OPERAND <= status && status <= windows.STATUS_INTEGER_OVERFLOW:
		return launch.BadArithmetic
	}
	return launch.BadAddress
}
