//go:build !(linux || darwin || windows)

package native

import "errors"

// mapsMemory is false where buffers are on the Go heap, with no guard.
const mapsMemory = false

func reserve(size int) ([]byte, error) { return nil, noMemory(size, errors.ErrUnsupported) }
func protect([]byte, access) error     { return errors.ErrUnsupported }
func unmap([]byte)                     {}
func discard([]byte)                   {}
func wipe([]byte)                      {}
func markGuard([]byte) bool            { return false }
func marksGuards() bool                { return false }
func preferHugePages([]byte)           {}

func limitsAddresses() bool { return false }
