package disasm_test

import (
	"strings"
	"testing"

	"github.com/clove-cl/clove/internal/codegen"
	"github.com/clove-cl/clove/internal/codegen/disasm"
	"github.com/clove-cl/clove/internal/ir/irtext"
	"github.com/clove-cl/clove/internal/source"
)

func TestText(t *testing.T) {
	for target, want := range map[*codegen.Target]string{codegen.AVX2: "; here\n vsqrtps xmm0", codegen.NEON: "; here\n fsqrt v0.4s"} {
		m := irtext.MustParse(`func @root(%p ptr) {
b0:
  %1 = load global f32x4 %p
  %2 = sqrt f32x4 %1
  store global %p, %2
  return
}`)
		m.Funcs[0].Entry().Values[1].Pos = 1
		object, err := codegen.Compile(target, m, codegen.Options{})
		if err != nil {
			t.Fatal(err)
		}
		text := disasm.Text(object, func(source.Pos) string { return "here" })
		heading, instruction, _ := strings.Cut(want, "\n")
		_, after, _ := strings.Cut(text, heading+"\n")
		if next, _, _ := strings.Cut(after, "\n"); !strings.HasPrefix(text, "root:\n") || !strings.Contains(next, instruction) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
}
