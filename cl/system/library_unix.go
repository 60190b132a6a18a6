//go:build (linux || darwin) && (amd64 || arm64)

package system

import "github.com/ebitengine/purego"

// openLibrary loads a library for good, and returns the way to its symbols: 0 for a missing one.
func openLibrary(path string) (symbol func(name string) uintptr, err error) {
	lib, err := purego.Dlopen(path, purego.RTLD_LAZY|purego.RTLD_LOCAL)
	return func(name string) uintptr {
		address, _ := purego.Dlsym(lib, name)
		return address
	}, err
}
