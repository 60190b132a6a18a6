package clc_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/clove-cl/clove/internal/front/clc"
	"github.com/clove-cl/clove/internal/interp"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/program"
	"github.com/clove-cl/clove/internal/program/types"
)

func TestPredefinedMacros(t *testing.T) {
	for options, condition := range map[string]string{
		"":                      "__OPENCL_C_VERSION__ == 120 && cl_khr_fp64 && !defined __opencl_c_images && !defined __FAST_RELAXED_MATH__",
		"-cl-std=CL3.0":         "__OPENCL_C_VERSION__ == 300 && __opencl_c_generic_address_space && !defined __opencl_c_pipes",
		"-cl-fast-relaxed-math": "__FAST_RELAXED_MATH__ && __FINITE_MATH_ONLY__ && !defined cl_khr_gl_sharing",
		"-D SUM(a,b)=a+b":       "SUM(1, 2) == 3 && __has_attribute(__packed__) && !__has_attribute(x)",
		"-DX -UX":               "!defined X && __has_builtin(__builtin_expect) && __has_builtin(__builtin_offsetof) && !__has_builtin(__builtin_x)",
	} {
		build(t, "#if !("+condition+")\n#error "+condition+"\n#endif", options)
	}
	build(t, `_Static_assert(sizeof(1.0) == 4, "");`, "-cl-single-precision-constant")
}

const signatures = `
typedef struct { uchar tag; float3 at; } Probe;
struct named { int n; };
enum mode { A };
kernel __attribute__((reqd_work_group_size(2 * 4, 2, 1), vec_type_hint(unsigned int)))
void all(global const float4 *restrict a, local volatile unsigned int *b, constant Probe c[], const struct named d,
	enum mode e, write_only image2d_t f, image3d_t g, sampler_t h);
kernel void all(global const float4 *restrict a, local volatile unsigned int *b, constant Probe c[], const struct named d,
	enum mode e, write_only image2d_t f, image3d_t g, sampler_t h) { BODY }`

func TestSignatures(t *testing.T) {
	foreign, err := clc.Signatures(input(t, signatures, "-DBODY={vendor_thing(a);}"))
	if err != nil {
		t.Fatal(err)
	}
	for _, k := range []*program.Kernel{foreign[0], build(t, signatures, "-DBODY=").Kernels[0]} {
		got := []string{k.TypeHint, fmt.Sprint(k.RequiredSize)}
		for _, p := range k.Params {
			got = append(got, fmt.Sprint(p.Name, "|", p.TypeName, "|", p.Space, "|", p.Quals, "|", p.Access, "|", p.Type.Size()))
		}
		want := []string{
			"uint", "[8 2 1]",
			"a|float4*|__global|const restrict||8", "b|uint*|__local|volatile||8", "c|Probe*|__constant|const||8",
			"d|struct named|__private|||4", "e|enum mode|__private|||4",
			"f|image2d_t|__global||__write_only|8", "g|image3d_t|__global||__read_only|8", "h|sampler_t|__private|||4",
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
		if probe := k.Params[2].Type.Elem(); probe.Size() != 32 || probe.Tag().Fields[1].Offset != 16 {
			t.Errorf("Probe has size %d and fields %v", probe.Size(), probe.Tag().Fields)
		}
	}
}

func values(m *ir.Module, op ir.Op) (found []*ir.Value) {
	for _, f := range m.Funcs {
		for _, b := range f.Blocks {
			for _, v := range b.Values {
				if v.Op == op {
					found = append(found, v)
				}
			}
		}
	}
	return found
}

func TestArgumentsByValue(t *testing.T) {
	built := build(t, `
		typedef struct { char tag; int list[3]; } S;
		kernel void reads(global int *out, S s, int3 v) { *out = s.list[s.tag] + v.z; }
		kernel void writes(global int *out, S s, int3 v) { s.list[s.tag]++; v.z++; *out = s.list[1] + v.z - 2; }`, "")
	for name, allocas := range map[string]int{"reads": 0, "writes": 1} {
		m, out := lower(t, built, name), []int32{0}
		run(t, m, out, [4]int32{1, 10, 20, 30}, [4]int32{1, 2, 3})
		if got := len(values(m, ir.Alloca)); out[0] != 23 || got != allocas {
			t.Errorf("%s gives %d with %d allocas", name, out[0], got)
		}
	}
}

func TestAccessesCarryTheirAlignment(t *testing.T) {
	m := lower(t, build(t, `
		struct inner { long a[2]; float4 v; };
		struct __attribute__((packed, aligned(4))) outer { char c; long odd; char d; struct inner in; short e; long f; };
		typedef int loose __attribute__((aligned(1)));
		kernel void k(global struct outer *p, global struct inner *q, global loose *r, int i) {
			p[i].odd = p->in.a[i] = p->in.v.y = p->f = q[i].a[i] = r[i] = 0;
		}`, ""), "k")
	var got []uint16
	for _, store := range values(m, ir.Store) {
		got = append(got, store.Align)
	}
	if want := []uint16{1, 8, 4, 2, 2, 1}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestHints(t *testing.T) {
	m := lower(t, build(t, `
		__attribute__((noinline)) int slow(int n) { return n; }
		int unused(int n) { return n; }
		kernel void k(global int *p) {
			const int table[] = {1, 2, 3};
			#pragma unroll 2 + 2
			for (int i = 0; i < 8; i++) p[i] = table[p[i]];
			__attribute__((opencl_unroll_hint)) while (*p) p++;
			_Pragma("nounroll") do p++; while (*p);
			#pragma clang loop vectorize(enable) unroll_count(3)
			for (; *p; p++) if (__builtin_expect(*p == 7, 0)) *p = slow(1);
			if (0) unused(0);
		}`, ""), "k")
	var unrolls []int
	for _, b := range m.Funcs[0].Blocks {
		if b.Unroll != 0 {
			unrolls = append(unrolls, b.Unroll)
		}
	}
	if !slices.Equal(unrolls, []int{4, ir.UnrollFully, 1, 3}) || len(m.Funcs) != 2 || m.Funcs[1].Inlining != ir.InlineNever ||
		!values(m, ir.Call)[0].Block.Cold || len(values(m, ir.Alloca)) != 0 {
		t.Error(m)
	}
}

func TestTrapNamesItsLine(t *testing.T) {
	built := build(t, "int f(int n) {\n\tif (n) return n;\n\t__builtin_trap();\n}\nkernel void k(int n) { f(n); }", "-Werror")
	m := lower(t, built, "k")
	run(t, m, int32(1))
	var fault *launch.Fault
	if err := interp.Run(m, single, int32(0)); !errors.As(err, &fault) || built.Position(fault.Pos).String() != "a.cl:3:2" {
		t.Errorf("got %v", err)
	}
}

func compileAll(t *testing.T, texts ...string) (units []program.Unit) {
	t.Helper()
	for i, text := range texts {
		unit, err := clc.Compiler{}.Compile(program.Input{Name: fmt.Sprint("unit", i), Source: text, Options: program.Options{Version: 300}})
		if err != nil {
			t.Fatal(err)
		}
		units = append(units, unit)
	}
	return units
}

func TestLink(t *testing.T) {
	const header = `
		typedef struct { int a, b; } Pair;
		extern constant int scale[];
		extern int calls;
		int total(Pair p);
		inline int same(int n) { return n; }
		size_t get_global_id(uint);`
	built, err := clc.Compiler{}.Link(compileAll(t,
		header+"static int own(void) { return 1; } kernel void k(global int *out) { *out = total((Pair){own(), scale[1]}) + calls; }",
		header+"static int own(void) { return 100; } int calls = 1000; constant int scale[] = {0, 10};\n"+
			"int total(Pair p) { calls++; return same(p.a + p.b) + own() + get_global_id(0); }",
	)...)
	if err != nil {
		t.Fatal(err)
	}
	m, out := lower(t, built, "k"), []int32{0}
	if run(t, m, out); out[0] != 1112 {
		t.Errorf("got %d", out[0])
	}
	if len(built.Variables) != 1 || !slices.Contains(m.Variables, built.Variables[0]) {
		t.Errorf("the program has variables %v, and the module %v", built.Variables, m.Variables)
	}
	if got := built.Position(values(m, ir.GlobalID)[0].Pos).String(); got != "unit1:8:63" {
		t.Errorf("the call is at %s", got)
	}
}

func TestLinkErrors(t *testing.T) {
	const kernel = "kernel void k(void) { f(); }"
	for want, texts := range map[string][]string{
		"unit0:1:36: error: undefined reference to 'f'": {"void f(void);" + kernel, "static void f(void) {}"},
		"undefined reference to 'x'":                    {"extern constant int x; constant int *constant p = &x; int f(void) { return p[1]; }" + kernel},
		"'f' is defined in more than one":               {"void f(void) {}", "void f(void) {}"},
		"'f' is declared as 'void ()', but defined as":  {"void f(void);" + kernel, "void f(int n) {}"},
		"recursive call to 'f'":                         {"void g(void); void f(void) { g(); }" + kernel, "void f(void); void g(void) { f(); }"},
	} {
		var failed *program.Error
		if _, err := (clc.Compiler{}).Link(compileAll(t, texts...)...); !errors.As(err, &failed) || !strings.Contains(failed.Log, want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if err := (clc.Compiler{}).CheckLibrary(compileAll(t, "void f(void);"+kernel)...); err != nil {
		t.Error(err)
	}
}

func TestPreprocessedTextStandsAlone(t *testing.T) {
	in := input(t, "#include \"a.h\"\n#include <b.h>\nkernel void k(global int *p) {\n#pragma unroll N\n\twhile (*p) *p++ = f(B);\n}", "-DN=2")
	in.Headers = map[string]string{"a.h": "\nint f(int n) { return n * N; }"}
	in.FS = fstest.MapFS{"b.h": {Data: []byte("#define B 7")}}
	describe := func(in program.Input) []string {
		built, err := clc.Build(in)
		if err != nil {
			t.Fatal(err)
		}
		m := lower(t, built, "k")
		store, product := values(m, ir.Store)[0], values(m, ir.Mul)[0]
		return []string{m.String(), built.Position(store.Pos).String(), built.Position(product.Pos).String()}
	}
	unit, err := clc.Compiler{}.Compile(in)
	if err != nil {
		t.Fatal(err)
	}
	want, got := describe(in), describe(program.Input{Source: unit.Preprocessed(), Options: in.Options, Preprocessed: true})
	if diff := cmp.Diff(want, got); diff != "" || want[1] != "a.cl:5:13" || want[2] != "a.h:2:25" {
		t.Error(diff, want[1:])
	}
}

func TestLoweringSharesOnlyVariables(t *testing.T) {
	built := build(t, "constant float t[] = {1, 2}; kernel void k(global float4 *p, int i) { *p = exp(*p) * t[i]; }", "")
	modules := make([]*ir.Module, 4)
	var group sync.WaitGroup
	for i := range modules {
		group.Go(func() { modules[i] = built.Lower(built.Kernels[0]) })
	}
	group.Wait()
	for _, m := range modules[1:] {
		if m.String() != modules[0].String() || m.Funcs[0] == modules[0].Funcs[0] || !slices.Equal(m.Variables, modules[0].Variables) {
			t.Fatalf("got\n%v\nand\n%v", modules[0], m)
		}
	}
}

func BenchmarkBuildAndLower(b *testing.B) {
	in := input(b, `kernel void k(global float4 *out, global const float4 *in, int n) {
		float4 sum = 0;
		for (int i = 0; i < n; i++)
			sum += clamp(in[i], 0.0f, 1.0f) * sin(length(in[get_global_id(0)]));
		out[get_global_id(0)] = sum;
	}`, "")
	b.ReportAllocs()
	for b.Loop() {
		built, err := clc.Build(in)
		if err != nil {
			b.Fatal(err)
		}
		built.Lower(built.Kernels[0])
	}
}

func TestBuiltinsByNameAndTypes(t *testing.T) {
	integer, double := types.Scalar(types.Int), types.Scalar(types.Double)
	for _, c := range []struct {
		name   string
		params []types.Type
		args   []any
		want   uint64
	}{
		{"max", []types.Type{integer, integer}, []any{int32(-3), int32(2)}, 2},
		{"mad_sat", []types.Type{integer, integer, integer}, []any{int32(1 << 20), int32(1 << 20), int32(0)}, math.MaxInt32},
		{"cbrt", []types.Type{double}, []any{27.0}, math.Float64bits(3)},
	} {
		m, err := clc.Builtin(c.name, c.params...)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := interp.Call(m, c.args...); err != nil || got[0] != c.want || m.Verify() != nil {
			t.Errorf("%s%v is %v, want %d; %v, %v", c.name, c.args, got, c.want, err, m.Verify())
		}
	}
	if _, err := clc.Builtin("cbrt", integer); err == nil || !strings.Contains(err.Error(), "cbrt[int]") {
		t.Errorf("got %v", err)
	}
}
