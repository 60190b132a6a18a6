//go:build amd64 || arm64

package floatmode

import (
	"math"
	"runtime"
	"testing"
)

// A variable, so that the compiler does not fold it.
var leastNormal = math.Float32frombits(1 << 23)

//go:noinline
func keepsDenormals() bool { return math.Float32bits(leastNormal/2) == 1<<22 }

func TestResetAndRestore(t *testing.T) {
	flushToZero := map[string]Mode{"amd64": 1 << 15, "arm64": 1 << 24}[runtime.GOARCH]
	defer Reset().Restore()
	set(standard | flushToZero)
	if IsDefault() || keepsDenormals() {
		t.Fatal("the mode did not change")
	}
	old := Reset()
	if !IsDefault() || !keepsDenormals() {
		t.Error("Reset left the mode")
	}
	if old.Restore(); IsDefault() || keepsDenormals() {
		t.Error("Restore did not bring the mode back")
	}
}
