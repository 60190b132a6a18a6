package clc_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/clove-cl/clove/internal/front/clc"
	"github.com/clove-cl/clove/internal/interp"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/program"
)

var single = interp.Range{Global: []int{1}}

// eachFile runs a subtest on the text of each file in a folder of testdata.
func eachFile(t *testing.T, folder string, test func(t *testing.T, text string)) {
	t.Helper()
	for name, text := range readAll(t, folder) {
		t.Run(name, func(t *testing.T) { test(t, text) })
	}
}

func readAll(t testing.TB, folder string) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join("testdata", folder, "*"))
	if len(paths) == 0 {
		t.Fatalf("no files in %s", folder)
	}
	texts := map[string]string{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[filepath.Base(path)] = string(text)
	}
	return texts
}

func input(t testing.TB, text, options string) program.Input {
	t.Helper()
	parsed, err := program.ParseOptions(options)
	if err != nil {
		t.Fatal(err)
	}
	return program.Input{Name: "a.cl", Source: text, Options: parsed}
}

func build(t testing.TB, text, options string) *program.Program {
	t.Helper()
	built, err := clc.Build(input(t, text, options))
	if err != nil {
		t.Fatal(err)
	}
	return built
}

func lower(t testing.TB, built *program.Program, kernel string) *ir.Module {
	t.Helper()
	m := built.Lower(built.Kernel(kernel))
	if err := m.Verify(); err != nil {
		t.Fatal(err)
	}
	return m
}

func run(t *testing.T, m *ir.Module, args ...any) {
	t.Helper()
	if err := interp.Run(m, single, args...); err != nil {
		t.Fatal(err)
	}
}

const checkMacro = "#define CHECK(...) if (!(__VA_ARGS__)) *failed = __LINE__\n#line 1\n"

func optionsOf(text string) string {
	first, _, _ := strings.Cut(text, "\n")
	if options, ok := strings.CutPrefix(first, "// options:"); ok {
		return options
	}
	return ""
}

// Each kernel of these files checks itself, and stores the line of a check that fails.
func TestOpenCL(t *testing.T) {
	eachFile(t, "opencl", func(t *testing.T, text string) {
		built := build(t, checkMacro+text, "-Werror "+optionsOf(text))
		for _, k := range built.Kernels {
			failed := []int32{0}
			if run(t, lower(t, built, k.Name), failed, int32(1)); failed[0] != 0 {
				t.Errorf("line %d: %s", failed[0], strings.Split(text, "\n")[failed[0]-1])
			}
		}
	})
}

// The programs in testdata/c are both C and OpenCL C. Each put records its line and a value.
const (
	bothPrelude = `
#define CONTEXT GLOBAL long *context
#define put(v) record(context, __LINE__, (v))
#define put_real(v) record(context, __LINE__, (union { double real; long bits; }){(v)}.bits)
static void record(CONTEXT, long line, long v) { context[++*context] = line; context[++*context] = v; }
#line 1
`
	openCLPrelude = "#define GLOBAL global\n#define CONSTANT constant\n" + bothPrelude
	openCLMain    = "kernel void k(CONTEXT, long x, long y) { test(context, x, y); }"
	cPrelude      = "#include <stdio.h>\n#include <stdlib.h>\n#define GLOBAL\n#define CONSTANT const\n" + bothPrelude
	cMain         = `int main(int argc, char **argv) {
	static long out[1 << 14];
	test(out, atol(argv[1]), atol(argv[2]));
	for (long i = 1; i <= out[0]; i++) printf("%ld\n", out[i]);
}`
)

func TestAgainstC(t *testing.T) {
	cc, err := exec.LookPath("gcc")
	if err != nil || strconv.IntSize != 64 || filepath.Separator != '/' {
		t.Skip("needs gcc with 64-bit longs")
	}
	eachFile(t, "c", func(t *testing.T, text string) {
		binary := filepath.Join(t.TempDir(), "test")
		cmd := exec.Command(cc, "-w", "-fwrapv", "-fsigned-char", "-ffp-contract=off", "-xc", "-o", binary, "-")
		cmd.Stdin = strings.NewReader(cPrelude + text + cMain)
		if log, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, log)
		}
		m := lower(t, build(t, openCLPrelude+text+openCLMain, "-ffp-contract=off"), "k")
		for _, in := range [][2]int64{{0, 0}, {1, -1}, {-128, 3}, {0x7fff_ffff, -0x8000}, {-0x1234_5678_9abc_def1, 0x0fed_cba9_8765_4322}, {260, 1 << 32}} {
			printed, err := exec.Command(binary, fmt.Sprint(in[0]), fmt.Sprint(in[1])).Output()
			if err != nil {
				t.Fatal(err)
			}
			want, got := strings.Fields(string(printed)), make([]int64, 1<<14)
			run(t, m, got, in[0], in[1])
			for i := range want {
				if fmt.Sprint(got[1+i]) != want[i] {
					t.Fatalf("inputs %d: record %d is %d from line %d, want %s from line %s", in, i/2, got[i|1+1], got[i|1], want[i|1], want[i&^1])
				}
			}
			if int(got[0]) != len(want) {
				t.Fatalf("inputs %d: %d words, want %d", in, got[0], len(want))
			}
		}
	})
}
