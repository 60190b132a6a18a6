package check_test

import (
	"os"
	"strings"
	"testing"

	"github.com/clove-cl/clove/internal/check"
	"github.com/clove-cl/clove/internal/codegen"
	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/front/clc"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/program"
)

// Only the lines that say so get a test, whether or not the launch's numbers are compiled in.
func TestWhatIsProved(t *testing.T) {
	text := string(must(os.ReadFile("testdata/proved.cl")))
	built, lines := must(clc.Build(program.Input{Source: text, Options: must(program.ParseOptions("-cl-std=CL3.0"))})), strings.Split(text, "\n")
	d := must(cpu.Open()).Retarget(codegen.Targets()[0])
	code := d.NewProgram(check.Bounds)
	defer code.Release()
	buffer := func() cpu.Arg { return cpu.Arg{Kind: cpu.Buffer, Memory: make([]byte, 4*1000)} }
	l := &cpu.Launch{Dims: 1, Global: [3]uint64{1024}, Local: [3]uint64{64}, Args: []cpu.Arg{buffer(), buffer(), {Kind: cpu.Local, Bits: 256}, {Bits: 1000}, {Bits: 40}}}
	for _, specialized := range []bool{true, false} {
		tested := map[int]bool{}
		for _, k := range built.Kernels {
			prepared, request, err := d.Preview(code.Kernel(k.Name, func() (*ir.Module, error) { return built.Lower(k), nil }), l)
			if must(0, err); !specialized {
				request.Spec.Global, request.Spec.Args = [3]uint64{}, make([]launch.Arg, len(l.Args))
			}
			_, result, err := prepared.Vectorize(request)
			if must(0, err); result.Layout.Searches {
				t.Errorf("%s looks a pointer up", k.Name)
			}
			for _, pos := range result.Layout.Tests {
				tested[built.Position(pos).Line] = true
			}
		}
		for i, line := range lines {
			if want := strings.HasSuffix(line, "// tested"); tested[i+1] != want {
				t.Errorf("specialized %t, tested %t: %s", specialized, !want, line)
			}
		}
	}
}
