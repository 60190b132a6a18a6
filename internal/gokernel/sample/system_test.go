//go:build cgo

package sample

// Without cgo this would make the test a dynamic program, which an emulator cannot run.
import _ "github.com/clove-cl/clove/cl/system"
