//go:build linux

package main

/*
#include <stdint.h>
#include <stdlib.h>

#include "guest/floatmode.h"

static void call(uintptr_t f, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d)
{
	((void (*)(uintptr_t, uintptr_t, uintptr_t, uintptr_t))f)(a, b, c, d);
	swap_float_mode(DEFAULT_FLOAT_MODE); // whatever the host's function left
}
*/
import "C"

import (
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/clove-cl/clove/internal/driver"
)

// The helpers in this file panic with the error of a bad argument, and call catches it. That keeps
// each entry point down to a list of conversions.

var logErrors = os.Getenv("CLOVE_LOG") != ""

// call runs the body of an entry point, and returns its error code. No panic gets past it, not even
// the one for a bad pointer.
func call(body func() error) (status int32) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch p := recover().(type) {
		case nil:
		case refusal:
			status = report(p.err)
		case interface{ Addr() uintptr }:
			status = report(driver.Errorf(driver.InvalidValue, "an argument points at %#x, where there is no memory", p.Addr()))
		default:
			fmt.Fprintf(os.Stderr, "clove: internal error: %v\n%s", p, debug.Stack())
			status = int32(driver.OutOfResources)
		}
	}()
	return report(body())
}

func report(err error) int32 {
	if err != nil && logErrors {
		fmt.Fprintln(os.Stderr, "clove:", err)
	}
	return int32(driver.CodeOf(err))
}

// refusal is the panic for a bad argument.
type refusal struct{ err error }

func check(err error) {
	if err != nil {
		panic(refusal{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func require(ok bool, code driver.Code, problem string) {
	if !ok {
		check(driver.Errorf(code, "%s", problem))
	}
}

// create runs the body of an entry point that makes an object. It may give both that and an error.
func create[T driver.Object](status *int32, body func() (T, error)) (h handle) {
	store(status, call(func() error {
		o, err := body()
		if any(o) != nil {
			h = newHandle(o)
		}
		return err
	}))
	return h
}

// store gives an optional result.
func store[T any](to *T, value T) {
	if to != nil {
		*to = value
	}
}

// array is a C array, which must be null if and only if it is empty.
func array[T any](first *T, count uint32, code driver.Code) []T {
	require((first == nil) == (count == 0), code, "a list and its length disagree on whether it is empty")
	return unsafe.Slice(first, count)
}

// unknownSize is the length given to memory of the host whose size C does not pass. It is more than
// a process can address, so no true size is cut by it.
const unknownSize = 1 << 56

// memory is a range of the host's memory, or nil for a null pointer.
func memory(address unsafe.Pointer, size uint64) []byte {
	if address == nil {
		return nil
	}
	return unsafe.Slice((*byte)(address), min(size, unknownSize, ^uint64(uintptr(address))))
}

func text(s *byte) string { return unix.BytePtrToString(s) }

// value is the target of a pointer that must not be null.
func value[T any](p *T) T {
	require(p != nil, driver.InvalidValue, "an argument that is needed is null")
	return *p
}

// properties copies a list of pairs, with its final zero.
func properties(first *uint64) []uint64 {
	if first == nil {
		return nil
	}
	n := 0
	for unsafe.Slice(first, n+1)[n] != 0 {
		n += 2
	}
	return slices.Clone(unsafe.Slice(first, n+1))
}

// query runs the body of an info query, and gives its answer.
func query(capacity uint64, to unsafe.Pointer, size *uint64, body func() ([]byte, error)) int32 {
	return call(func() error {
		answer := must(body())
		if to != nil {
			require(capacity >= uint64(len(answer)), driver.InvalidValue, "the answer does not fit")
			copy(memory(to, capacity), answer)
		}
		store(size, uint64(len(answer)))
		return nil
	})
}

// function is a function of the host's, whose arguments are all integers or pointers.
type function uintptr

func (f function) call(args ...uintptr) {
	var a [4]uintptr
	copy(a[:], args)
	C.call(C.uintptr_t(f), C.uintptr_t(a[0]), C.uintptr_t(a[1]), C.uintptr_t(a[2]), C.uintptr_t(a[3]))
}

func (f function) checkOptional(userData uintptr) {
	require(f != 0 || userData == 0, driver.InvalidValue, "there is user data but no callback")
}

func (f function) checkNeeded() { require(f != 0, driver.InvalidValue, "the callback is null") }

// withCopy calls f with the address of a copy of data that C may keep until f returns.
func withCopy(data []byte, f func(address uintptr)) {
	p := C.CBytes(data)
	defer C.free(p)
	f(uintptr(p))
}
