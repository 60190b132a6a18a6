//go:build amd64 || arm64

package system

import (
	"fmt"

	"github.com/clove-cl/clove/internal/driver"
	"golang.org/x/sys/windows"
)

func discover() ([]driver.Platform, error) { return openLoader("OpenCL.dll") }

// openLibrary loads a library for good, and returns the way to its symbols: 0 for a missing one.
func openLibrary(path string) (symbol func(name string) uintptr, err error) {
	lib, err := windows.LoadLibraryEx(path, 0, windows.LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return func(name string) uintptr {
		address, _ := windows.GetProcAddress(lib, name)
		return address
	}, nil
}
