//go:build !(linux && arm64) || cgo

// The import makes the binary dynamic, and an emulator has no libraries for that.

package cl_test

import _ "github.com/clove-cl/clove/cl/system"
