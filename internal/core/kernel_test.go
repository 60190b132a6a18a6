package core

import (
	"testing"

	"github.com/clove-cl/clove/internal/program"
)

func TestAttributeText(t *testing.T) {
	k := &program.Kernel{RequiredSize: [3]int{8, 2, 1}, TypeHint: "uint"}
	if got := attributeText(k); got != "reqd_work_group_size(8,2,1) vec_type_hint(uint)" {
		t.Errorf("got %q", got)
	}
}
