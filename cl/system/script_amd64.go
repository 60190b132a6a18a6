//go:build linux

package system

import "unsafe"

// On a GPU a small launch takes microseconds, and a general call through purego is 2% of that.

//go:linkname cgocall runtime.cgocall
func cgocall(function uintptr, argument unsafe.Pointer) int32

// runScript is the address of a C function in script_amd64.s.
var runScript uintptr

func (s script) run() int32 { return cgocall(runScript, unsafe.Pointer(&s[0])) }
