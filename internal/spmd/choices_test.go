package spmd_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/clove-cl/clove/internal/codegen"
	"github.com/clove-cl/clove/internal/compile"
	"github.com/clove-cl/clove/internal/spmd/plan"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

// These tests hold the vectoriser to the choices that make kernels fast.

func TestTripsFillTheLanes(t *testing.T) {
	source, err := os.ReadFile("testdata/trips.cl")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"totals", "mapped", "text", "prefix", "offsets", "forces"} {
		tr := trial{codegen.AVX512, size{100, 1, 1}, size{1, 1, 1}, true, shape.Gang{}, 0}
		if name == "forces" { // whose work-items could share their loads
			tr.gang = shape.Scalar
		}
		if !strings.Contains(explain(t, prepare(t, string(source), name), tr), "trips at a time") {
			t.Errorf("%s: its loop runs one trip at a time", name)
		}
	}
}

func TestAccessesStayOutOfGathers(t *testing.T) {
	for body, want := range map[string]string{
		"out[I] = in[I];": "load is contiguous",
		"int x = get_group_id(0), l = get_local_id(0); x = x * (int)get_local_size(0) + l; out[x] = in[x];": "load is contiguous",
		"out[I] = in[Y / 2 * w + X / 2];":                                          "load is of near neighbours",
		"int i = max((X + 0.5f) * 0.7f - 0.5f, 0.0f); out[I] = in[i] + in[i + 1];": "load is of near neighbours",
		"out[I] = in[Y];": "load is uniform",
		"out[I] = in[Y * w + clamp(X - 1, 0, w - 1)];":                                "load is contiguous",
		"out[I] = in[(X + 1) % w];":                                                   "load is contiguous",
		"uint i = X; if (i > 0) out[i] = in[i - 1];":                                  "load is contiguous",
		"for (uint i = X; i < in[0]; i += in[1]) (out + in[2])[i] = (in + in[3])[i];": "load is contiguous",
		"out[X] = in[X / 1000 + 1];":                                                  "load is uniform",
		"out[I] = in[get_group_id(0) * get_local_size(0) + get_local_id(0)];":         "load is contiguous",
		"uint4 v = vload4(X, in); out[X] = v.x * v.y + v.z * v.w;":                    "with a stride of 16 bytes",
		"uint4 v = vload4(in[X], in); out[X] = v.x * v.y + v.z * v.w;":                "load is of records",
		"for (uint i = 0; i < in[0]; i++) out[X] += in[min(X + i, in[1])];":           "load is tested for contiguity",
		"uint a[40]; for (int i = 0; i < in[0]; i++) a[i] = X; out[X] = a[h];":        "store is contiguous",
	} {
		k := prepare(t, "KERNEL(k) {"+body+"}", "k")
		notes := explain(t, k, trial{codegen.AVX512, size{4000, 8, 1}, size{10, 1, 1}, true, shape.Gang{}, 0})
		has := func(text string) bool { return strings.Contains(notes, text) }
		if !has(want) || has("gathered") || has("scattered") || has("1 lanes") || has("tested") != strings.Contains(want, "tested") {
			t.Errorf("%s: got %q; want %q", body, notes, want)
		}
	}
}

func TestARowThatIsReadAgainIsLoadedOnce(t *testing.T) {
	k := prepare(t, `KERNEL(k) {
		uint best = 0;
		for (int j = 0; j < in[0]; j++) {
			uint sum = 0;
			for (int c = 0; c < 64; c++) sum += in[X * 64 + c] * in[j * 64 + c];
			best = max(best, sum);
		}
		out[X] = best;
	}`, "k")
	tr := trial{codegen.AVX512, size{4096, 1, 1}, size{64, 1, 1}, true, shape.Gang{}, 0}
	m, _, err := k.Vectorize(compile.Request{Target: tr.target, Spec: tr.spec(k)})
	if err != nil {
		t.Fatal(err)
	}
	f := m.Funcs[0]
	nest := f.Loops(f.Dominators())
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Op.Reads() && v.Type.IsVector() && nest.Of(b).Parent != nil {
				t.Fatalf("%v is in the inner loop", v.Op)
			}
		}
	}
}

func TestAnInsertionSortStaysInRegisters(t *testing.T) {
	source, err := os.ReadFile("testdata/control.cl")
	if err != nil {
		t.Fatal(err)
	}
	notes := explain(t, prepare(t, string(source), "inserted"), trial{codegen.AVX512, size{4096, 1, 1}, size{64, 1, 1}, true, shape.Gang{}, 0})
	if strings.Contains(notes, "tested") || strings.Contains(notes, "scattered") {
		t.Errorf("got %s", notes)
	}
}

func TestHalfRegistersAreKeptOnlyWhereSpreadingCosts(t *testing.T) {
	const start = "float8 a = X + (float8)(0, 1, 2, 3, 4, 5, 6, 7), b = a * a, c = b * a, d = c * a, e = d * a;"
	for step, want := range map[string]int{
		"a = a * b + a; b = b * a + b;":                                              0,
		"a = a * b + a; b = b * a + as_float8(vload8(X + i, in));":                   8,
		"a = a * b + c; b = b * c + d; c = c * d + e; d = d * e + a; e = e * a + b;": 8,
	} {
		k := prepare(t, "KERNEL(k) {"+start+"for (int i = 0; i < w; i++) {"+strings.Repeat(step, 8)+"} vstore8(as_uint8(a), X, out); }", "k")
		if got := plan.SourceLanes(k.Module, plan.Machine{Lanes: 16, VectorRegs: 32}, size{}); got != want {
			t.Errorf("%s: keeps %d lanes, want %d", step, got, want)
		}
	}
}

func TestOwnVectorsGoAlongWhatTheyShare(t *testing.T) {
	for load, along := range map[string]int{"vload16(X, in + i * 1024)": 1, "vload16(Y, in + i * 1024)": 0} {
		k := prepare(t, "KERNEL(k) { uint16 sum = 0; for (int i = 0; i < w; i++) sum += sum * sum * "+load+"; vstore16(sum, I, out); }", "k")
		tr := trial{codegen.AVX2, size{64, 64, 1}, size{8, 8, 1}, true, shape.Gang{}, 0}
		if _, result, err := k.Vectorize(compile.Request{Target: tr.target, Spec: tr.spec(k)}); err != nil || result.Along != along {
			t.Errorf("%s: goes along dimension %d, want %d (%v)", load, result.Along, along, err)
		}
	}
}

func TestPixelsOfATileKeepTheirLanes(t *testing.T) {
	k := prepare(t, `KERNEL(k) {
		local uchar3 tile[16][17];
		int x = get_local_id(0), y = get_local_id(1);
		tile[y][x] = vload3(I, (global const uchar *)in);
		barrier(CLK_LOCAL_MEM_FENCE);
		vstore3(tile[x][y], GROUP * 256 + LID, (global uchar *)out);
	}`, "k")
	if notes := explain(t, k, trial{codegen.AVX2, size{64, 64, 1}, size{16, 16, 1}, true, shape.Gang{}, 0}); !strings.Contains(notes, "is transposed") {
		t.Errorf("got %s; want the tile transposed", notes)
	}
}

func TestChainsMayTakeEveryRegister(t *testing.T) {
	k := prepare(t, "KERNEL(k) { float a = X, b = in[X]; for (int i = 0; i < w; i++) {"+
		strings.Repeat("a = mad(b, a, b); b = mad(a, b, a);", 8)+"} out[X] = b; }", "k")
	if notes := explain(t, k, trial{codegen.AVX2, size{4096, 1, 1}, size{64, 1, 1}, true, shape.Gang{}, 0}); !strings.Contains(notes, "8 lanes x 8 vectors") {
		t.Errorf("got %s; want a gang of 8 vectors", notes)
	}
}

func TestSearchesWithAStackRunInScalars(t *testing.T) {
	k := prepare(t, `KERNEL(k) {
		uint stack[32], top = 0, found = 0;
		for (stack[top++] = 1; top > 0;) {
			uint node = stack[--top];
			if (in[node] < X) continue;
			if (node >= w) found++; else stack[top++] = 2 * node, stack[top++] = 2 * node + 1;
		}
		out[X] = found;
	}`, "k")
	if notes := explain(t, k, trial{codegen.AVX2, size{4096, 1, 1}, size{64, 1, 1}, true, shape.Gang{}, 0}); !strings.Contains(notes, "1 lanes") {
		t.Errorf("got %s; want one lane", notes)
	}
}

// explain gives the vectoriser's notes, a line each.
func explain(t *testing.T, k *compile.Kernel, tr trial) string {
	t.Helper()
	var notes strings.Builder
	if _, _, err := k.Vectorize(compile.Request{Target: tr.target, Spec: tr.spec(k), Choice: tr.choice(), Explain: func(n plan.Note) { fmt.Fprintln(&notes, n.Text) }}); err != nil {
		t.Fatal(err)
	}
	return notes.String()
}

func TestVectorsThatNeverMeetMemoryAreSpreadIfTheyFit(t *testing.T) {
	for vector, want := range map[string]int{"float16": 0, "double8": 0, "double16": 16} {
		body := "V a = X + (V)(w), b = a * a; a.s1 = 3; for (int i = 0; i < w; i++) {" +
			strings.Repeat("a = a * b + a; b = b * a + b;", 8) + "} out[X] = a.s0 + a.s1 + a.s7;"
		k := prepare(t, "KERNEL(k) { typedef "+vector+" V; "+body+"}", "k")
		if got := plan.SourceLanes(k.Module, plan.Machine{Lanes: 16, VectorRegs: 32}, size{}); got != want {
			t.Errorf("%s: keeps %d lanes, want %d", vector, got, want)
		}
	}
}

func TestLoopsThatCannotWaitKeepTheirLanes(t *testing.T) {
	for body, waits := range map[string]bool{
		"uint old = *out, seen; while ((seen = atomic_cmpxchg(out, old, old * 3 + X)) != old) old = seen;":                          false,
		"uint old; do old = *(volatile global uint *)out; while (atomic_cmpxchg(out, old, old + X) != old);":                        false,
		"atomic_fetch_add((global atomic_float *)out + X % 7, 1.0f);":                                                               false,
		"for (uint job, n = in[0]; (job = atomic_inc(out)) < n;) out[job + 1] = X;":                                                 false,
		"for (uint e = in[X]; e < in[X + 1]; e++) if (!atomic_xchg(out + in[e], 1)) atomic_inc(out);":                               false,
		"uint old; do old = *(volatile global uint *)out; while (!old || atomic_cmpxchg(out, old, 0) != old);":                      true,
		"uint old; while ((old = *(volatile global uint *)out) < in[X]) atomic_cmpxchg(out, old, 7);":                               true,
		"float x = in[X]; uint old; while (as_float(old = *(volatile global uint *)out) < x) atomic_cmpxchg(out, old, as_uint(x));": false,
		"uint x = X; for (int j = 0; j < w && !*(volatile global uint *)out; j++) x = x * x + 1; out[X + 1] = x;":                   false,
		"for (int j = 0; j < w && *(volatile global uint *)out != X; j++);":                                                         true,
		"while (atomic_inc(out)); atomic_xchg(out, 0);":                                                                             true,
		"while (atomic_inc(out)) atomic_dec(out);":                                                                                  true,
		"for (int j = 0; j < in[0];) if (!atomic_xchg(out + j, 1)) out[j++ + 9] = 0;":                                               true,
	} {
		k := prepare(t, "KERNEL(k) {"+body+"}", "k")
		tr := trial{codegen.AVX512, size{4096, 1, 1}, size{64, 1, 1}, true, shape.Gang{}, 0}
		if _, plan, err := k.Vectorize(compile.Request{Target: tr.target, Spec: tr.spec(k)}); err != nil || plan.Waits != waits {
			t.Errorf("%s: waits is %v; %v", body, plan.Waits, err)
		}
	}
}
