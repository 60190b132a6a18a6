package arm64

import (
	"testing"

	"github.com/clove-cl/clove/internal/codegen/mach"
)

func TestReservedRegistersAreLeftAlone(t *testing.T) {
	const platform, goroutine = 18, 28
	for _, n := range []int{platform, goroutine, anchor, link, scratch, status} {
		if New(false).Machine.Regs.Has(mach.General.Reg(n)) {
			t.Errorf("X%d may be allocated", n)
		}
	}
}
