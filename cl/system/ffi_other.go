//go:build !((linux || darwin || windows) && (amd64 || arm64))

package system

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/clove-cl/clove/internal/driver"
)

func discover() ([]driver.Platform, error) { return openLoader("OpenCL") }

func openLibrary(string) (func(string) uintptr, error) {
	return nil, fmt.Errorf("installed drivers on %s/%s: %w", runtime.GOOS, runtime.GOARCH, errors.ErrUnsupported)
}

// With no library open, nothing reaches these.

func callC(uintptr, []uintptr) uintptr { panic("unreachable") }

func newCallback(any) uintptr { panic("unreachable") }
