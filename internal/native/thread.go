// Package native runs generated machine code inside a Go process, and survives its faults.
//
// Code and buffers live in mappings outside the Go heap: code is writable or executable, never
// both, and a buffer ends at a guard. A Thread calls code on a private stack, having told Go's
// scheduler that it is in a system call, so that neither the collector nor other goroutines wait for
// it. A small handler stands in front of the process's own for the signals of a fault. If the stack
// pointer is in a private stack, it notes where the code was and resumes as if it had returned; any
// other signal it passes on untouched. Cancellation is a signal to the same handler, and so is
// suspension. On macOS there is no handler, and the code polls instead (polled_arm64.go).
package native

import (
	"encoding/binary"
	"errors"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/clove-cl/clove/internal/launch"
)

// Fault says why a call did not return.
type Fault struct {
	Kind    launch.FaultKind
	PC      uint64
	Address uint64 // of a BadAddress, or 0 where the CPU does not tell
}

// Thread is a stack on which one goroutine at a time calls machine code.
//
// The assembly knows its fields through go_asm.h. Handlers walk the list of all threads without a
// lock, so one that is freed stays on it, with no stack, until NewThread takes it again.
type Thread struct {
	next   *Thread
	bottom uint64        // of the mapping, with its guard
	extent atomic.Uint64 // from bottom to top; 0 while there is no stack
	top    uint64        // the first stack pointer; the read-only word there is this Thread's address
	stop   atomic.Pointer[atomic.Bool]
	id     atomic.Uint64 // the system's, of the thread that is in a call, or 0

	entry, a, b, c uint64
	function       uint64 // the code's
	codeBytes      uint64
	saved          [5]uint64 // what the trampoline restores

	cause, pc, sp, link, address uint64 // left by a handler

	paused, parked atomic.Uint32 // it is to wait for Resume; a handler is doing so
	origin         *Origin       // or nil
	anchor         anchor
	pause          sync.Mutex // held while it is paused

	mapping []byte
	_       [64]byte // another core works on the next Thread
}

// canceled is the cause of a call that Interrupt ended. Others are the system's own codes.
const canceled = 0xffff

var (
	threads     atomic.Pointer[Thread]
	threadsLock sync.Mutex
)

const (
	stackGuard = 64 << 10
	// handlerRoom is the stack that a signal handler of the host's finds wherever it interrupts
	// Clove. What it does not touch takes no memory.
	handlerRoom = 512 << 10
)

// NewThread returns a thread whose calls may use that many bytes of stack.
func NewThread(stackBytes int) (*Thread, error) {
	if !Supported {
		return nil, errors.New("machine code does not run on this platform")
	}
	size := alignUp(stackBytes+handlerRoom, pageSize())
	mapping, err := reserve(stackGuard + size + stackGuard)
	if err != nil {
		return nil, err
	}
	lid := mapping[stackGuard+size:][:pageSize()]
	threadsLock.Lock()
	defer threadsLock.Unlock()
	t := spareThread()
	if err = protect(mapping[stackGuard:][:size+len(lid)], writable); err == nil {
		binary.LittleEndian.PutUint64(lid, uint64(uintptr(unsafe.Pointer(t))))
		err = protect(lid, readable)
	}
	if err != nil {
		unmap(mapping)
		return nil, err
	}
	t.mapping, t.bottom, t.top = mapping, launch.Address(mapping), launch.Address(lid)
	t.extent.Store(t.top - t.bottom + uint64(len(lid)))
	installHandlers()
	return t, nil
}

func spareThread() *Thread {
	for t := threads.Load(); t != nil; t = t.next {
		if t.mapping == nil {
			return t
		}
	}
	t := &Thread{next: threads.Load()}
	threads.Store(t)
	return t
}

// Free gives the stack back.
func (t *Thread) Free() {
	threadsLock.Lock()
	defer threadsLock.Unlock()
	t.extent.Store(0)
	t.stop.Store(nil)
	unmap(t.mapping)
	t.mapping = nil
}

// Clear zeroes what calls that used so many bytes of stack have left there.
func (t *Thread) Clear(stackBytes int) {
	const returnAddress = 8
	top := int(t.top - t.bottom)
	clear(t.mapping[top-returnAddress-stackBytes : top])
}

// Watch makes the calls that follow end once stop is given to Interrupt. It takes nil for none.
func (t *Thread) Watch(stop *atomic.Bool) { t.stop.Store(stop) }

// Origin is a copy of a goroutine's stack.
type Origin struct {
	sp, link uint64 // the registers of a function that it has just called
	frames   []uint64
}

// Attribute has a profile show the calls that follow under o. It takes nil for the goroutine that makes them.
func (t *Thread) Attribute(o *Origin) { t.origin = o }

// Call runs code from its start, and returns nil if that returned. The code finds a, b and c in the
// first argument registers of the System V convention, whatever the system, a stack that was aligned
// to 64 bytes before the call, and the default floating-point mode. It may overwrite every register
// but the stack pointer and, on arm64, R18, R28 and R29.
func (t *Thread) Call(code *Code, a, b, c uint64) *Fault {
	if t.waitWhilePaused(); t.isStopped() {
		return &Fault{Kind: launch.Canceled}
	}
	t.entry, t.codeBytes, t.function = code.Addr(), uint64(len(code.pages)), code.function
	t.a, t.b, t.c, t.cause = a, b, c, 0
	call(t)
	switch t.cause {
	case 0:
		return nil
	case canceled:
		return &Fault{Kind: launch.Canceled, PC: t.pc}
	}
	f := &Fault{Kind: faultKind(t.cause), PC: t.pc}
	if f.Kind == launch.BadAddress {
		f.Address = t.address
	}
	return f
}

func (t *Thread) isStopped() bool {
	stop := t.stop.Load()
	return stop != nil && stop.Load()
}

// CallSite returns the address that the entry point would have resumed at, after a fault in a
// function that it had called, or else 0. code is the address of size bytes that hold both.
func (t *Thread) CallSite(code, size uint64) uint64 {
	// Deeper frames may hold return addresses that are stale, but the entry point's own holds none.
	for at := t.top - 8; at >= max(t.sp, t.bottom+stackGuard); at -= 8 {
		if word := *(*uint64)(launch.Pointer(at)); word-code < size {
			return word
		}
	}
	if t.link-code < size {
		return t.link
	}
	return 0
}

// Interrupt sets stop, and has the calls of every thread that watches it end soon.
func Interrupt(stop *atomic.Bool) {
	stop.Store(true)
	if signalWatchers(stop) {
		// A signal is lost on a thread that is only about to enter its call.
		go func() {
			for again := true; again; again = stop.Load() && signalWatchers(stop) {
				time.Sleep(time.Millisecond)
			}
		}()
	}
}

func signalWatchers(stop *atomic.Bool) (watched bool) {
	for t := threads.Load(); t != nil; t = t.next {
		if t.stop.Load() == stop {
			watched = true
			if id := t.id.Load(); id != 0 {
				interrupt(t, id)
			}
		}
	}
	return watched
}
