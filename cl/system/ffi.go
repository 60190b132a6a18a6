//go:build (linux || darwin || windows) && (amd64 || arm64)

package system

import "github.com/ebitengine/purego"

func callC(address uintptr, words []uintptr) uintptr {
	result, _, _ := purego.SyscallN(address, words...)
	return result
}

func newCallback(f any) uintptr { return purego.NewCallback(f) }
