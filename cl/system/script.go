package system

import (
	"slices"
	"sync"
	"unsafe"
)

// script is some calls of functions that return error codes, for the hot paths: it runs them all in
// one entry into C, up to the first that fails. Each call is the function's address, the number of
// its arguments (2, 4 or 9), and those. A zero follows the last. Since a callback may move the
// goroutine's stack, a script and all that it points to must be on the heap.
type script []uintptr

func (s script) add(function uintptr, args ...uintptr) script {
	return append(append(s, function, uintptr(len(args))), args...)
}

// runEach is run for any platform.
func (s script) runEach() (code int32) {
	for ; s[0] != 0 && code == 0; s = s[2+s[1]:] {
		code = int32(callC(s[0], slices.Clone(s[2:][:s[1]])))
	}
	return code
}

func addressOf[T any](p *T) uintptr { return uintptr(unsafe.Pointer(p)) }

// first returns the address of a slice's elements, or null for none.
func first[T any](s []T) uintptr {
	if len(s) == 0 {
		return 0
	}
	return addressOf(&s[0])
}

// scriptRoom holds a script of one call, and a place for its answer.
type scriptRoom struct {
	words  [12]uintptr
	answer int32
}

var scripts = sync.Pool{New: func() any { return new(scriptRoom) }}

// call2 calls a function of up to two arguments.
func call2(function, a, b uintptr) int32 {
	room := scripts.Get().(*scriptRoom)
	room.words = [12]uintptr{function, 2, a, b}
	code := script(room.words[:]).run()
	scripts.Put(room)
	return code
}
