// Loading makes the binary dynamic, and an emulator has no libraries for that.

//go:build linux && (amd64 || (arm64 && cgo))

package faulty

import (
	"testing"

	"github.com/ebitengine/purego"
)

const canLoad = true

func open(t *testing.T, library string) *Driver {
	handle, err := purego.Dlopen(library, purego.RTLD_LAZY|purego.RTLD_LOCAL)
	if err != nil {
		t.Fatal(err)
	}
	d := new(Driver)
	purego.RegisterLibFunc(&d.inject, handle, "faulty_inject")
	purego.RegisterLibFunc(&d.clear, handle, "faulty_clear")
	purego.RegisterLibFunc(&d.calls, handle, "faulty_calls")
	return d
}
