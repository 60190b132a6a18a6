package opt

import (
	"fmt"
	"strings"
	"testing"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/ir/irtext"
)

// callTree has functions that each call the next that many times, and ends in leaf.
func callTree(depth, calls int, leaf string) *ir.Module {
	var text strings.Builder
	for i := range depth {
		fmt.Fprintf(&text, "func @f%d(%%p ptr) {\nb0:\n%sreturn\n}\n", i, strings.Repeat(fmt.Sprintf("call @f%d %%p\n", i+1), calls))
	}
	fmt.Fprintf(&text, "func @f%d(%%p ptr) {\nb0:\n%s\nreturn\n}\n", depth, leaf)
	return irtext.MustParse(text.String())
}

func TestInliningKeepsToItsBudget(t *testing.T) {
	m := callTree(40, 2, "%old = atomic global i32 %p, 1 #add")
	if err := Inline(m); err != nil {
		t.Fatal(err)
	}
	size := 0
	for _, f := range m.Funcs {
		size += f.Size()
	}
	if err := m.Verify(); err != nil || size > maxTotalGrowth {
		t.Errorf("%d operations, %v", size, err)
	}
}

func TestInliningRefusesWhatCannotFit(t *testing.T) {
	if err := Inline(callTree(2, 2000, strings.Repeat("barrier\n", 2))); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got %v", err)
	}
}
