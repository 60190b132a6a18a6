package check_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/clove-cl/clove/cl"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// planted is a kernel, and patterns that its report must match. It has none if it is correct.
type planted struct {
	name     string
	patterns []string
}

// read finds the comments that say what is wrong. One in a callee starts with its kernel's name.
func read(file, source string) (kernels []*planted) {
	early := map[string][]string{}
	inKernel := false
	for i, line := range strings.Split(source, "\n") {
		if name, ok := strings.CutPrefix(line, "KERNEL("); ok {
			name, _, _ = strings.Cut(name, ")")
			kernels, inKernel = append(kernels, &planted{name, early[name]}), true
		}
		inKernel = inKernel && line != "}"
		place := fmt.Sprintf(`%s:%d:\d+`, file, i+1)
		_, want, wanted := strings.Cut(line, "; // want ")
		if !wanted {
			_, want, wanted = strings.Cut(line, ") // want ")
		}
		switch {
		case wanted && inKernel:
			kernels[len(kernels)-1].patterns = append(kernels[len(kernels)-1].patterns, place, want)
		case wanted:
			name, want, _ := strings.Cut(want, " ")
			early[name] = []string{place, want}
		case strings.HasSuffix(line, "// other"):
			kernels[len(kernels)-1].patterns = append(kernels[len(kernels)-1].patterns, place)
		}
	}
	return kernels
}

func TestPlantedBugs(t *testing.T) {
	q := must(cl.Open())
	defer q.Close()
	counting := make([]int32, 256)
	for i := range counting {
		counting[i] = int32(i)
	}
	run := func(prog *cl.Program, name string) ([]int32, error) {
		out := must(cl.BufferOf(q, make([]int32, 256)))
		prog.Kernel(name).Launch(cl.Range(256).Group(64), out, must(cl.BufferOf(q, counting)), cl.Local[int32](64))
		return out.Get(t.Context())
	}
	for _, c := range []struct{ file, mode string }{{"bounds.cl", "bounds"}, {"bounds.cl", "races"}, {"races.cl", "races"}} {
		source := string(must(os.ReadFile("testdata/" + c.file)))
		plain := must(q.Build(source, cl.Flags("-cl-std=CL3.0")))
		checked := must(q.Build(source, cl.FileName(c.file), cl.Flags("-cl-std=CL3.0", "-clove-check="+c.mode)))
		for _, k := range read(c.file, source) {
			t.Run(c.mode+"/"+k.name, func(t *testing.T) {
				got, err := run(checked, k.name)
				if strings.HasPrefix(k.name, "fine_") {
					if err != nil || !slices.Equal(got, must(run(plain, k.name))) {
						t.Fatalf("the result differs, or %v", err)
					}
					return
				}
				if err == nil || k.patterns == nil {
					t.Fatalf("got %v, want %q", err, k.patterns)
				}
				if c.file == "bounds.cl" && strings.Contains(err.Error(), "data race") {
					return // it has both faults, and the race comes first
				}
				for _, pattern := range k.patterns {
					if !regexp.MustCompile(pattern).MatchString(err.Error()) {
						t.Errorf("%q does not match %s", err, pattern)
					}
				}
			})
		}
	}
}

func TestOneBufferPassedTwiceRaces(t *testing.T) {
	q := must(cl.Open())
	defer q.Close()
	prog := must(q.Build("kernel void k(global int *to, global const int *from) { to[get_global_id(0)] = from[get_global_id(0) ^ 1] + 1; }", cl.Flags("-clove-check=races")))
	a, b := must(cl.BufferOf(q, make([]int32, 8))), must(cl.BufferOf(q, make([]int32, 8)))
	if err := prog.Kernel("k").Launch(cl.Range(8), a, b).Wait(t.Context()); err != nil {
		t.Errorf("two buffers: %v", err)
	}
	if err := prog.Kernel("k").Launch(cl.Range(8), a, a).Wait(t.Context()); err == nil || !strings.Contains(err.Error(), "data race") {
		t.Errorf("one buffer: %v", err)
	}
}

func TestPointersIntoBuffersThatMeet(t *testing.T) {
	q := must(cl.Open())
	defer q.Close()
	k := must(q.Build(`kernel void k(global int *a, global int *b, int which, int step) {
		global int *volatile both[] = {a, b};
		both[which][get_global_id(0) * step] = get_global_id(0);
	}`, cl.Check(cl.Races))).Kernel("k")
	const half = 1 << 12
	whole := must(cl.NewBuffer[int32](q, 2*half))
	k.Launch(cl.Range(half), whole.Slice(0, half), whole.Slice(half, 2*half), 1, 1)
	if got, err := whole.Get(t.Context()); err != nil || got[2*half-1] != half-1 {
		t.Errorf("a right kernel: %v", err)
	}
	err := k.Launch(cl.Range(half), whole.Slice(0, half), whole.Slice(half, 2*half), 1, 0).Wait(t.Context())
	if err == nil || !strings.Contains(err.Error(), "data race") {
		t.Errorf("a race: %v", err)
	}
}
