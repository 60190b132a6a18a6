//go:build !(linux && (amd64 || (arm64 && cgo)))

package faulty

import "testing"

const canLoad = false

func open(*testing.T, string) *Driver { panic("unreachable") }
