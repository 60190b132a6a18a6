//go:build (amd64 || (arm64 && !likemacos)) && !go1.27

package native

import (
	"fmt"
	"reflect"
	"runtime"
	"testing"
	"unsafe"
)

// The runtime's own entry shows whether the layout is as we think.
var firstModule = *lastModule

func TestModuleHasTheRuntimesLayout(t *testing.T) {
	m, here := &firstModule, uint64(reflect.ValueOf(functionNamed).Pointer())
	if here < m.minPC || here >= m.maxPC || m.text != goText[0] || m.bad || m.next != nil {
		t.Errorf("the module has the addresses %#x to %#x, and the flag %v", m.minPC, m.maxPC, m.bad)
	}
	if hasMain := *(*bool)(unsafe.Add(unsafe.Pointer(&m.bad), -1)); !hasMain {
		t.Error("the flags are elsewhere")
	}
}

func TestGoKnowsTheNames(t *testing.T) {
	for i := range 2 * maxFunctions {
		name := fmt.Sprint("kernel ", i)
		address := functionNamed(name)
		if (address != 0) != (i < maxFunctions) || address != functionNamed(name) {
			t.Fatalf("%s is at %#x", name, address)
		}
		if frame, _ := runtime.CallersFrames([]uintptr{uintptr(address) + 1}).Next(); address != 0 && (frame.Function != name || frame.File != "<kernel>" || frame.Line != 1) {
			t.Fatalf("%s is %+v", name, frame)
		}
	}
	runtime.GC()
}
