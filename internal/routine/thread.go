package routine

import (
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/clove-cl/clove/internal/native"
)

const (
	stackBytes = 64 << 10 // which only spills use
	maxArgs    = 15
)

// Words is a thread's memory for the routine that it is running.
type Words [512]int64

// Arg is an argument.
type Arg struct {
	pointer unsafe.Pointer
	number  int64
}

// Slice is the address of s's first element.
func Slice[T any](s []T) Arg { return Arg{pointer: unsafe.Pointer(unsafe.SliceData(s))} }

// Int is a long.
func Int[T int | int64](n T) Arg { return Arg{number: int64(n)} }

// Thread is what one goroutine at a time needs to call routines.
type Thread struct {
	words    Words
	args     [1 + maxArgs]uint64
	pointers [maxArgs]unsafe.Pointer // which keeps their memory alive, and off the Go stacks that move
	stack    *native.Thread
}

var idle sync.Pool

// NewThread returns a thread, which [Thread.Free] gives back.
func NewThread() (*Thread, error) {
	if t, ok := idle.Get().(*Thread); ok {
		return t, nil
	}
	stack, err := native.NewThread(stackBytes)
	if err != nil {
		return nil, err
	}
	t := &Thread{stack: stack}
	runtime.AddCleanup(t, (*native.Thread).Free, stack)
	return t, nil
}

// Free ends the use of t.
func (t *Thread) Free() { idle.Put(t) }

// Call runs r, and returns the words that it was given, which last until the next call.
// Where Go code would have faulted on the same memory, it panics.
func (t *Thread) Call(r *Routine, args ...Arg) *Words {
	t.args[0] = uint64(uintptr(unsafe.Pointer(&t.words)))
	for i, a := range args {
		t.pointers[i], t.args[1+i] = a.pointer, uint64(uintptr(a.pointer))+uint64(a.number)
	}
	if fault := t.stack.Call(r.code, uint64(uintptr(unsafe.Pointer(&t.args))), 0, 0); fault != nil {
		panic(fmt.Sprintf("fault in %s at address %#x", r.name, fault.Address))
	}
	clear(t.pointers[:len(args)])
	return &t.words
}
