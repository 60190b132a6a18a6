package clove_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/clove-cl/clove/"

// layers lists the packages from the top down. One may import only those on later lines, those
// after it on its own line, and its own sub-packages.
var layers = [][]string{
	{"examples", "cmd/clove", "cmd/libclove", "internal/kernelgen"},
	{"internal/gokernel/bench", "internal/gokernel/sample", "internal/gokernel/fuzz"},
	{"par/buffers", "par", "internal/routine"},
	{"kernel", "internal/gokernel", "internal/programs"},
	{"cl/system", "cl", "internal/gotype", "internal/hook", "internal/faulty"},
	{"internal/core", "internal/driver"},
	{"internal/cpu", "internal/native"},
	{"internal/compile"},
	{"internal/front/spirv", "internal/front/clc", "internal/front/builtin", "internal/program"},
	{"internal/spmd", "internal/loopvec", "internal/check", "internal/opt", "internal/analysis"},
	{"internal/codegen"},
	{"internal/interp"},
	{"internal/printf", "internal/launch", "internal/ir", "internal/source", "internal/floatmode"},
}

var front = []string{"internal/front/spirv", "internal/front/clc", "internal/front/builtin"}

// apart names what a package must not import although it lies below.
var apart = map[string][]string{
	"internal/front/clc": {"internal/spmd", "internal/codegen", "internal/interp"},
	"internal/compile":   front,
	"internal/core":      front,
	"internal/cpu":       front,
	"internal/program":   {"internal/spmd", "internal/opt"},
	"internal/spmd":      {"internal/check"},
}

func list(t *testing.T, args ...string) []string {
	t.Helper()
	out, err := exec.Command("go", append([]string{"list"}, args...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

func TestImportsPointDown(t *testing.T) {
	order := slices.Concat(layers...)
	rank := func(path string) int {
		return slices.IndexFunc(order, func(p string) bool { return strings.HasPrefix(path+"/", module+p+"/") })
	}
	for _, line := range list(t, "-f", "{{if .GoFiles}}{{.ImportPath}} {{join .Imports \" \"}}{{end}}", "./...") {
		paths := strings.Fields(line)
		from := rank(paths[0])
		if from < 0 {
			t.Errorf("%s is in no layer", paths[0])
			continue
		}
		for _, path := range paths[1:] {
			if to := rank(path); to >= 0 && (to < from || slices.Contains(apart[order[from]], order[to])) {
				t.Errorf("%s imports %s", paths[0], path)
			}
		}
	}
}

func TestPublicPackagesLinkLittle(t *testing.T) {
	for _, path := range list(t, "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", "./cl", "./kernel", "./par/...") {
		if !strings.HasPrefix(path, module) && !strings.HasPrefix(path, "golang.org/x/sys/") {
			t.Errorf("cl, kernel or par links %s", path)
		}
	}
}

func TestCompilerPackagesAreSmall(t *testing.T) {
	const maxFiles = 20
	var patterns []string
	for _, p := range slices.Concat(layers[slices.IndexFunc(layers, func(l []string) bool { return l[0] == "internal/compile" }):]...) {
		patterns = append(patterns, "./"+p+"/...")
	}
	for _, line := range list(t, append([]string{"-f", "{{.ImportPath}} {{join .GoFiles \" \"}}"}, patterns...)...) {
		if fields := strings.Fields(line); len(fields)-1 > maxFiles {
			t.Errorf("%s has %d files", fields[0], len(fields)-1)
		}
	}
}
