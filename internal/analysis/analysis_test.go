package analysis_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/clove-cl/clove/cl"
	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/compile"
	"github.com/clove-cl/clove/internal/front/clc"
	"github.com/clove-cl/clove/internal/program"
)

func summarize(t *testing.T, source string) *analysis.Effects {
	t.Helper()
	options, err := program.ParseOptions("-cl-std=CL3.0")
	if err != nil {
		t.Fatal(err)
	}
	built, err := clc.Build(program.Input{Source: source, Options: options})
	if err != nil {
		t.Fatal(err)
	}
	k, err := compile.Prepare(built.Lower(built.Kernel("k")))
	if err != nil {
		t.Fatal(err)
	}
	return analysis.Summarize(k.Module)
}

func TestEffects(t *testing.T) {
	const helpers = `
		typedef struct { int x[40]; } big;
		__attribute__((noinline)) global int *put(global int *to, global int *from) { to[1] = from[2]; return from + 3; }
		global int *global stash;`
	for body, want := range map[string]string{ // a, b, c and what is reached otherwise
		"b[i] = a[i];":                                 "r w - -",
		"a[i] += 1; if (b == c) a[0] = 0;":             "rw - - -",
		"*(global int *)c = a[0];":                     "r - w -",
		"*(i & 1 ? a : b) = 1;":                        "w w - -",
		"for (global int *p = a; p[0]; p++) b[i] = 1;": "r w - -",
		"atomic_inc(a); atomic_cmpxchg(b, 1, 2);":      "rw rw - -",
		"*(global big *)b = *(global big *)a;":         "r w - -",
		"vstore4(vload4(i, c), i, a);":                 "w - r -",
		"put(b, a); put(b, a + i);":                    "r w - -",
		"*put(b, a) = 1; put(b, a + i);":               "rw w - -",
		"*(global int *)((ulong)a ^ i) = c[0];":        "w - r w",
		"b[0] = (ulong)a & 15;":                        "- w - -",
		"stash = a; b[0] = 1; stash[i] = 2;":           "w w - w",
		"global int *all[] = {a, b}; *all[i] = c[0];":  "w w r w",
		"a[0] = **(global int *global *)b;":            "w r - r",
		"local int t[4]; event_t e = async_work_group_copy(t, a, 4, 0); wait_group_events(1, &e); async_work_group_copy(b, t, 4, 0);": "r w - -",
	} {
		e := summarize(t, helpers+"kernel void k(global int *a, global int *b, global const int *c) { size_t i = get_global_id(0); "+body+" }")
		names := [...]string{0: "-", analysis.Read: "r", analysis.Write: "w", analysis.Read | analysis.Write: "rw"}
		if got := fmt.Sprint(names[e.Params[0]], " ", names[e.Params[1]], " ", names[e.Params[2]], " ", names[e.Indirect]); got != want {
			t.Errorf("%s\n\tgot %s, want %s", body, got, want)
		}
	}
}

func TestCovered(t *testing.T) {
	line := analysis.Launch{Global: [3]uint64{64, 1, 1}, Local: [3]uint64{16, 1, 1}}
	plane := analysis.Launch{Global: [3]uint64{16, 3, 1}}
	far := analysis.Launch{Global: [3]uint64{64, 1, 1}, Offset: [3]uint64{1<<31 - 32}}
	for _, c := range []struct {
		launch analysis.Launch
		body   string
		want   string // in elements; n is 10
	}{
		{line, "out[i] = 1;", "[{0 64}]"},
		{line, "out[i + n] = 1;", "[{10 74}]"},
		{line, "out[63 - i] = 1;", "[{0 64}]"},
		{line, "if (i < n) out[i] = 1;", "[{0 10}]"},
		{line, "if (i >= n) return; out[i] = 1;", "[{0 10}]"},
		{line, "if (i != n) out[i] = 1;", "[{0 10} {11 64}]"},
		{line, "if (i > 0 && i <= n) out[i] = in[i];", "[{1 11}]"},
		{line, "if ((uint)(i - 5) < n) out[i] = 1;", "[]"},
		{line, "if (in[i]) out[i] = 1;", "[]"},
		{line, "if (in[i]) return; out[i] = 1;", "[]"},
		{line, "if (in[i]) { out[i] = in[0]; in[1] = 2; } else out[i] = 1;", "[{0 64}]"},
		{line, "if (in[i]) { out[i] = in[0]; return; } in[1] = 2; out[i] = 1;", "[{0 64}]"},
		{line, "if (in[i]) { out[i] = in[0]; in[1] = 2; } else out[63 - i] = 1;", "[]"},
		{line, "out[in[i]] = 1;", "[]"},
		{line, "if (i < 2) out[2 * i] = 1;", "[{0 1} {2 3}]"},
		{line, "out[2 * i] = 1, out[2 * i + 1] = in[0];", "[{0 128}]"},
		{line, "vstore4((int4)1, i, out);", "[{0 256}]"},
		{line, "out[(char)(4 * i)] = 1;", "[]"},
		{line, "out[get_group_id(0) * get_local_size(0) + get_local_id(0)] = 1;", "[{0 64}]"},
		{line, "if (get_local_id(0) == 0) out[get_group_id(0)] = 1;", "[{0 4}]"},
		{line, "int s = 0; for (int j = 0; j < 1000000 * n; j++) s += in[j]; out[i] = s;", "[{0 64}]"},
		{line, "for (int j = 0; j < n; j++) out[i * n + j] = in[j];", "[{0 640}]"},
		{line, "for (int j = i; j < 20 * n; j += get_global_size(0)) out[j] = 1;", "[{0 200}]"},
		{line, "for (int j = 0; j < n; j++) { out[j] = 1; if (in[j]) break; }", "[{0 1}]"},
		{line, "int j = 0; while (in[j]) j++; out[j] = 1;", "[]"},
		{plane, "if (i < n) out[get_global_id(1) * n + i] = 1;", "[{0 30}]"},
		{plane, "if (i < n) out[get_global_id(1) * 12 + i] = 1;", "[{0 10} {12 22} {24 34}]"},
		{plane, "out[get_local_id(0)] = 1;", "[]"},
		{far, "out[get_global_id(0) - get_global_offset(0)] = 1;", "[{0 64}]"},
		{far, "if (i > 0) out[get_global_id(0) - get_global_offset(0)] = 1;", "[]"},
	} {
		e := summarize(t, "kernel void k(global int *out, global int *in, int n) { int i = get_global_id(0); "+c.body+" }")
		c.launch.Args = []uint64{0, 0, 10}
		covered := e.Covered(0, 4000, c.launch)
		for i := range covered {
			covered[i] = analysis.Extent{Lo: covered[i].Lo / 4, Hi: covered[i].Hi / 4}
		}
		if got := fmt.Sprint(covered); got != c.want {
			t.Errorf("%s\n\tgot %s, want %s", c.body, got, c.want)
		}
	}
}

// Random kernels run on random data must have written all that was proved.
func TestCoveredAgainstRuns(t *testing.T) {
	const size = 2048
	r := rand.New(rand.NewPCG(3, 4))
	pick := func(texts ...string) string { return texts[r.IntN(len(texts))] }
	term := func() string {
		return pick("x", "x", "y", "j", "n", "3", "(n - x)", "(2 * x)", "(y * n + x)", "(int)get_local_id(0)", "(int)get_group_id(0)", "(char)(20 * x)", "in[x]")
	}
	var statement func(depth int) string
	statement = func(depth int) string {
		test := pick("", "(uint)") + term() + pick(" < ", " <= ", " == ", " != ", " > ") + term()
		switch r.IntN(2 + 5*min(depth, 1)) {
		case 2:
			return "if (" + test + ") " + statement(depth-1)
		case 3:
			return "if (" + test + ") {" + statement(depth-1) + "} else {" + statement(depth-1) + "}"
		case 4:
			return "for (int j = 0; j < 4; j++) {" + statement(depth-1) + " if (" + test + ") " + pick("break;", "return;", "j++;") + "}"
		case 5, 6:
			return "{" + statement(depth-1) + statement(depth-1) + "}"
		}
		return "out[400 + " + term() + " + " + term() + "] = 1;"
	}
	q := must(must(cl.FindDevice("builtin")).Open())
	defer q.Close()
	proved := 0
	for range 200 {
		source := "kernel void k(global char *out, global int *in, int n) { int x = get_global_id(0), y = get_global_id(1), j = 0; " + statement(3) + " }"
		in := make([]int32, 12)
		for i := range in {
			in[i] = r.Int32N(12)
		}
		out := must(cl.NewBuffer[byte](q, size))
		must(q.Build(source)).Kernel("k").Launch(cl.Range(12, 3).Group(4, 1), out, must(cl.BufferOf(q, in)), 7)
		got := must(out.Get(t.Context()))
		for _, e := range summarize(t, source).Covered(0, size, analysis.Launch{Global: [3]uint64{12, 3, 1}, Local: [3]uint64{4, 1, 1}, Args: []uint64{0, 0, 7}}) {
			if proved++; slices.Contains(got[e.Lo:e.Hi], 0) {
				t.Fatalf("%v was not all written by %s", e, source)
			}
		}
	}
	if proved < 100 {
		t.Errorf("only %d extents were proved", proved)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestExtentsAgainstBits(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	bitsOf := func(extents []analysis.Extent) (bits uint64) {
		for _, e := range extents {
			bits |= 1<<e.Hi - 1<<e.Lo
		}
		return bits
	}
	draw := func() (analysis.Extents, uint64) {
		extents := make([]analysis.Extent, r.IntN(6))
		for i := range extents {
			lo := r.IntN(50)
			extents[i] = analysis.Extent{Lo: lo, Hi: lo + r.IntN(12)}
		}
		bits := bitsOf(extents)
		return analysis.Union(extents...), bits
	}
	for range 2000 {
		a, x := draw()
		b, y := draw()
		for i, got := range []analysis.Extents{a.Plus(b), a.Minus(b), a.Within(b)} {
			if bitsOf(got) != []uint64{x | y, x &^ y, x & y}[i] || !slices.Equal(got, analysis.Union(slices.Clone(got)...)) {
				t.Fatalf("operation %d on %v and %v gave %v", i, a, b, got)
			}
		}
	}
}
