package cpu

import (
	"encoding/binary"
	"errors"
	"runtime"
	"strings"
	"testing"

	"github.com/clove-cl/clove/internal/check"
	"github.com/clove-cl/clove/internal/front/clc"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/program"
)

// sourceKernel is the kernel k of some OpenCL C.
func sourceKernel(t *testing.T, d *Device, text string) *Kernel { return checkedKernel(t, d, 0, text) }

func checkedKernel(t *testing.T, d *Device, checks check.Mode, text string) *Kernel {
	built, err := clc.Build(program.Input{Source: text})
	if err != nil {
		t.Fatal(err)
	}
	p := d.NewProgram(checks)
	t.Cleanup(p.Release)
	return p.Kernel("k", func() (*ir.Module, error) { return built.Lower(built.Kernel("k")), nil })
}

func needGuards(t *testing.T) {
	if runtime.GOARCH == "wasm" {
		t.Skip("needs guards")
	}
}

// runBody runs 256 work-items in groups of 64, with n of 1 and 1024 zeros in a. It returns the
// source line of any fault.
func runBody(t *testing.T, d *Device, body string, l *Launch) (line string, err error) {
	text := `typedef struct { int x[100]; } Big;
	__attribute__((noinline)) int peek(global int *p) {
		return *p; // peek
	}
	kernel void k(global int *a, global int *null, local int *tile, int n) {
		int i = get_global_id(0), l = get_local_id(0);
	` + body + "\n}"
	built, err := clc.Build(program.Input{Source: text})
	if err != nil {
		t.Fatal(err)
	}
	p := d.NewProgram(0)
	defer p.Release()
	l.Dims, l.Global[0], l.Local[0] = 1, 256, 64
	l.Args = []Arg{buffer(alloc(t, 4096)), buffer(nil), {Kind: Local, Bits: 256}, scalar(1)}
	err = d.Run(p.Kernel("k", func() (*ir.Module, error) { return built.Lower(built.Kernel("k")), nil }), l)
	if f, ok := errors.AsType[*launch.Fault](err); ok && built.Position(f.Pos).IsValid() {
		line = strings.Split(text, "\n")[built.Position(f.Pos).Line-1]
	}
	return line, err
}

// needHandler skips a test of a bad address that no check finds.
func needHandler(t *testing.T, d *Device) {
	if d.target != nil && d.target.Polls {
		t.Skip("nothing catches a bad address")
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	needGuards(t)
	onEachISA(t, func(t *testing.T, d *Device) {
		for kind, bodies := range map[launch.FaultKind][]string{
			launch.BadAddress: {
				"int x = null[i]; // here\n a[i] = x + a[i];",
				"float x = as_float(*null); // here\n a[i] = x * i;",
				"int x = a[i * i]; // here\n if (x > 3)\n a[0] = 1;",
				"if (i == 77)\n a[1024] = 1; // here",
				"for (int j = 0; ; j++)\n a[j] = 1; // here",
				"int at = i * 5;\n a[at] = i; // here",
				"int4 v = vload4(i + 1, a); // here\n a[i] = v.w;",
				"a[i] = 1;\n atomic_add(null + l, 1); // here",
				"a[i] = 1;\n *(global Big *)null = *(global Big *)a; // here",
				"a[i] = 1;\n tile[l + n] = 1; // here\n barrier(CLK_LOCAL_MEM_FENCE); a[i] = tile[0];",
				"a[i] = 1;\n printf(\"%s\", (constant char *)(size_t)n); // here",
				"a[i] = peek(null + i);",
			},
			launch.PartialBarrier: {
				"if (i == 200)\n barrier(CLK_LOCAL_MEM_FENCE); // here\n a[i] = 1; barrier(CLK_LOCAL_MEM_FENCE); a[i]++; // here",
				"for (int j = 0; j < l; j++) {\n a[i]++; barrier(CLK_LOCAL_MEM_FENCE); } // here\n a[i]++; barrier(CLK_LOCAL_MEM_FENCE); a[i]++; // here",
				"if (l == 63) return;\n event_t e = async_work_group_copy(tile, a, 64, 0);\n wait_group_events(1, &e); // here\n a[512 + i] = tile[l];",
				"if (l & 1)\n barrier(CLK_LOCAL_MEM_FENCE); // here\n else { a[i] = 1; barrier(CLK_LOCAL_MEM_FENCE); a[i]++; } // here",
			},
		} {
			if kind == launch.BadAddress && d.target != nil && d.target.Polls {
				continue // without checks, nothing catches that
			}
			for _, body := range bodies {
				want := "// here"
				if !strings.Contains(body, want) {
					want = "// peek"
				}
				line, err := runBody(t, d, body, &Launch{})
				if f, ok := errors.AsType[*launch.Fault](err); !ok || f.Kind != kind || !strings.HasSuffix(line, want) {
					t.Errorf("%s\ngot %v at %q, want %v", body, err, line, kind)
				}
			}
		}
		checkAxpy(t, d, newKernel(t, d, axpy), 5000, 2, 3)
	})
}

func TestPrivateArraysThatOverflow(t *testing.T) {
	onEachISA(t, func(t *testing.T, d *Device) {
		needHandler(t, d)
		for _, step := range []string{"n", "-n"} {
			line, err := runBody(t, d, "int own[40];\n for (int j = 0; j * "+step+" < 1 << 16; j += "+step+")\n own[j] = j; // here\n a[i] = own[a[i]];", &Launch{})
			if !strings.HasSuffix(line, "// here") {
				t.Errorf("step %s: got %v at %q", step, err, line)
			}
		}
		checkAxpy(t, d, newKernel(t, d, axpy), 5000, 2, 3)
	})
}

func TestWhatIsNoFault(t *testing.T) {
	onEachISA(t, func(t *testing.T, d *Device) {
		for _, body := range []string{
			"a[i] = i / a[i] + INT_MIN / (a[i] - n) + 7L % (long)a[0];",
			"if (i < 20) { while (atomic_cmpxchg(a, 0, 1)); a[1]++; atomic_xchg(a, 0); }",
			"if (a[i]) null[i] = null[i * i] + *null + peek(null);",
			"if (l < 32) barrier(CLK_LOCAL_MEM_FENCE);",
			"for (int j = 0; j < l; j++) barrier(CLK_LOCAL_MEM_FENCE);",
			"if (i < 3) a[1021 + i] = a[1021 + i] + 1;",
			"int own[100000]; for (int j = 0; j < 9; j++) own[j * 12000 * n] = j; barrier(CLK_LOCAL_MEM_FENCE); a[i] = own[a[i]];",
		} {
			if _, err := runBody(t, d, body, &Launch{}); err != nil {
				t.Errorf("%s: %v", body, err)
			}
		}
	})
}

func TestPrintingBeforeAFaultIsKept(t *testing.T) {
	onEachISA(t, func(t *testing.T, d *Device) {
		needHandler(t, d)
		for range 2 {
			var out strings.Builder
			_, err := runBody(t, d, `if (i == 5) { printf("%d %s\n", i, "five"); *null = 1; }`, &Launch{Output: &out})
			if err == nil || out.String() != "5 five\n" {
				t.Errorf("got %q and %v", out.String(), err)
			}
		}
	})
}

func TestCheckedLaunchAllocatesNothing(t *testing.T) {
	d := newDevice(t, "", "2")
	if d.target == nil {
		t.Skip("the interpreter allocates")
	}
	k := checkedKernel(t, d, check.Bounds, `kernel void k(global int *a, global ulong *link, int n) {
		if (get_global_id(0) < n)
			a[get_global_id(0)] = a[a[n]] + *(global int *)*link;
	}`)
	a, link := alloc(t, 4096), alloc(t, 8)
	clear(a)
	binary.NativeEndian.PutUint64(link, launch.Address(a))
	l := line(64, buffer(a), buffer(link), scalar(1))
	run := func() {
		l.Global[0], l.Args[2].Bits = 1+l.Global[0]%100, 1+l.Args[2].Bits%50
		mustRun(t, d, k, l)
	}
	for range 200 {
		run()
	}
	if n := testing.AllocsPerRun(100, run); n > 0 || countVariants(k) > 3 {
		t.Errorf("%v allocations, and %d variants", n, countVariants(k))
	}
}
