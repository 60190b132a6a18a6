package spmd_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"testing"
	"unsafe"

	"github.com/clove-cl/clove/internal/codegen"
	"github.com/clove-cl/clove/internal/compile"
	"github.com/clove-cl/clove/internal/front/clc"
	"github.com/clove-cl/clove/internal/interp"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/native"
	"github.com/clove-cl/clove/internal/program"
	"github.com/clove-cl/clove/internal/spmd/plan"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

var dump = flag.Bool("dump", false, "print the IR of a variant that fails")

// Every kernel of testdata takes (out, in, w, h), where w and h are the range's sizes.
const prelude = `
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define KERNEL(name) kernel void name(global uint *out, global const uint *in, int w, int h)
#define X ((int)get_global_id(0))
#define Y ((int)get_global_id(1))
#define I (Y * w + X)
#define LID ((int)(get_local_id(1) * get_local_size(0) + get_local_id(0)))
#define SIZE ((int)(get_local_size(0) * get_local_size(1)))
#define GROUP ((int)(get_group_id(1) * get_num_groups(0) + get_group_id(0)))
#line 1
`

const words = 1 << 17

type size [3]uint64

var ranges = []struct{ global, local size }{
	{size{1024, 1, 1}, size{256, 1, 1}},
	{size{1001, 1, 1}, size{77, 1, 1}},
	{size{320, 16, 1}, size{16, 16, 1}},
	{size{264, 9, 1}, size{8, 3, 1}},
	{size{2, 70, 1}, size{2, 35, 1}},
	{size{5, 1, 1}, size{1, 1, 1}},
}

// trial is one way of compiling a launch.
type trial struct {
	target        *codegen.Target
	global, local size
	known         bool
	gang          shape.Gang
	table         int // the bytes of in, if they are known
}

func (tr trial) spec(k *compile.Kernel) launch.Spec {
	var s launch.Spec
	if tr.known {
		s = launch.Spec{
			Global: tr.global, Local: tr.local, ZeroOffset: true, SmallIDs: true, SmallBuffers: true, PastCaches: tr.gang.Cols > 0,
			Args: []launch.Arg{{NoAlias: true}, {NoAlias: true, Bytes: tr.table}, {Known: true, Bits: tr.global[0]}, {Known: true, Bits: tr.global[1]}},
		}
	} else if tr.gang.Cols != 1 {
		s.ZeroOffset, s.SmallIDs, s.SmallBuffers = true, true, true
	}
	if k.NeedsGroups {
		s.Group, s.Local = tr.local, tr.local
	}
	return s
}

func guarded(t *testing.T, bytes int) []byte {
	t.Helper()
	b, err := native.Alloc(max(bytes, launch.ScratchAlign))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Free)
	return b.Bytes()
}

func address[T any](pins *runtime.Pinner, p *T) uint64 {
	pins.Pin(p)
	return uint64(uintptr(unsafe.Pointer(p)))
}

// run runs a variant as machine code, or where this CPU cannot, as vectorised IR.
func (tr trial) run(t *testing.T, k *compile.Kernel, out, in []uint32) error {
	t.Helper()
	var storage launch.Storage
	if err := storage.Place(k.Module.Variables); err != nil {
		t.Fatal(err)
	}
	defer runtime.KeepAlive(&storage)
	request := compile.Request{Target: tr.target, Spec: tr.spec(k), Address: storage.Address, Verify: true, Choice: tr.choice()}
	m, plan, err := k.Vectorize(request)
	if err != nil {
		return err
	}
	var pins runtime.Pinner
	defer pins.Unpin()
	args := [...]uint64{address(&pins, &out[0]), address(&pins, &in[0]), tr.global[0], tr.global[1]}
	block := launch.Block{Dims: 2, Global: tr.global, Local: tr.local, Args: address(&pins, &args), ScratchBytes: uint64(plan.ScratchBytes)}
	for d := range 3 {
		block.Groups[d] = tr.global[d] / tr.local[d]
	}
	a, b, c := address(&pins, &block), address(&pins, &launch.Slice{End: tr.global}), launch.Address(guarded(t, plan.ScratchBytes))
	if !tr.target.Runs() || *dump {
		_, err := interp.Load(m, 1, storage.Address).Call(nil, a, b, c)
		return err
	}
	return runNative(t, tr.target, m, a, b, c)
}

func runNative(t *testing.T, target *codegen.Target, m *ir.Module, a, b, c uint64) error {
	t.Helper()
	object, err := codegen.Compile(target, m, codegen.Options{Check: true})
	if err != nil {
		return err
	}
	code, err := native.Load(object.Text)
	if err != nil {
		t.Fatal(err)
	}
	defer code.Free()
	thread, err := native.NewThread(object.StackBytes)
	if err != nil {
		t.Fatal(err)
	}
	defer thread.Free()
	fault := thread.Call(code, a, b, c)
	if fault == nil {
		return nil
	}
	at := int(fault.PC - code.Addr())
	if trap, ok := object.TrapAt(at); ok {
		fault.Kind = launch.TrapKind(trap)
	}
	return &launch.Fault{Kind: fault.Kind, Pos: object.PosAt(at), Address: fault.Address}
}

func lower(t *testing.T, source, name string) *ir.Module {
	t.Helper()
	options, err := program.ParseOptions("-cl-std=CL3.0")
	if err != nil {
		t.Fatal(err)
	}
	built, err := clc.Build(program.Input{Source: prelude + source, Options: options})
	if err != nil {
		t.Fatal(err)
	}
	return built.Lower(built.Kernel(name))
}

func prepare(t *testing.T, source, name string) *compile.Kernel {
	t.Helper()
	k, err := compile.Prepare(lower(t, source, name))
	if err != nil {
		t.Fatal(err)
	}
	return k
}

func ints(s size) []int { return []int{int(s[0]), int(s[1])} }

func TestKernelsAgreeWithTheInterpreter(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	in := unsafe.Slice((*uint32)(unsafe.Pointer(&guarded(t, 4*words)[0])), words)
	for i := range in {
		in[i] = random.Uint32()
	}
	files, _ := filepath.Glob("testdata/*.cl")
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range regexp.MustCompile(`(?m)^KERNEL\((\w+)\)`).FindAllSubmatch(source, -1) {
			t.Run(string(match[1]), func(t *testing.T) { compare(t, string(source), string(match[1]), in) })
		}
	}
}

func compare(t *testing.T, source, name string, in []uint32) {
	oracle, k := lower(t, source, name), prepare(t, source, name)
	want, got := make([]uint32, words), make([]uint32, words)
	gangs := []shape.Gang{{Cols: 1, Rows: 1}, {Cols: 2, Rows: 2}, {Cols: 4, Rows: 1}}
	for i, r := range ranges {
		for j, target := range codegen.Targets() {
			if testing.Short() && !target.Runs() {
				continue
			}
			clear(want)
			if err := interp.Run(oracle, interp.Range{Global: ints(r.global), Local: ints(r.local), SubGroup: target.Lanes}, want, in, r.global[0], r.global[1]); err != nil {
				t.Fatal(err)
			}
			for _, tr := range []trial{{target, r.global, r.local, true, shape.Gang{}, 0}, {target, r.global, r.local, (i+j)%2 == 0, gangs[(i+j)%3], 0}} {
				clear(got)
				err := tr.run(t, k, got, in)
				for at := 0; err == nil && at < words; at++ {
					if got[at] != want[at] {
						err = fmt.Errorf("out[%d] is %#x, want %#x", at, got[at], want[at])
					}
				}
				if err != nil {
					if m, _, _ := k.Vectorize(compile.Request{Target: target, Spec: tr.spec(k), Address: func(*ir.Variable) uint64 { return 0 }, Choice: tr.choice()}); *dump {
						t.Log(m)
					}
					t.Fatalf("%s, range %v in groups of %v, known %v, gang %v: %v", target.Name, r.global, r.local, tr.known, tr.gang, err)
				}
			}
		}
	}
}

// The table ends at a guard, so a whole vector from its last part would fault.
func TestSmallBuffersServeAsTables(t *testing.T) {
	const source = `KERNEL(k) {
		uint i = I * 40503 >> 3, words = in[0];
		out[I] = in[i % words] + ((global const uchar *)in)[i % (4 * words)];
		if (i & 4) out[I] += ((global const short *)in + 1)[i % (2 * words - 1)];
	}`
	random, r := rand.New(rand.NewPCG(5, 6)), ranges[1]
	for _, length := range []int{1, 5, 16, 17, 31, 100, 256} {
		memory := guarded(t, 4096)
		in := unsafe.Slice((*uint32)(unsafe.Pointer(&memory[len(memory)-4*length])), length)
		for i := range in {
			in[i] = random.Uint32()
		}
		in[0] = uint32(length)
		want := make([]uint32, r.global[0])
		if err := interp.Run(lower(t, source, "k"), interp.Range{Global: ints(r.global)}, want, in, r.global[0], 1); err != nil {
			t.Fatal(err)
		}
		for _, target := range codegen.Targets() {
			got := make([]uint32, len(want))
			err := trial{target, r.global, r.local, true, shape.Gang{}, 4 * length}.run(t, prepare(t, source, "k"), got, in)
			if err != nil || !slices.Equal(got, want) {
				t.Errorf("%s, %d words: the results differ, or %v", target.Name, length, err)
			}
		}
	}
}

func TestPartialBarrierTraps(t *testing.T) {
	for _, body := range []string{
		"if (LID < 100) barrier(CLK_LOCAL_MEM_FENCE); out[I] = 1; barrier(CLK_LOCAL_MEM_FENCE); out[I]++;",
		"if (LID == 3) return; barrier(CLK_LOCAL_MEM_FENCE); out[I] = work_group_reduce_add(in[I]);",
		"local uint t[256]; if (LID == 3) return; event_t e = async_work_group_copy(t, in, 256, 0); wait_group_events(1, &e); out[I] = t[LID];",
		"if (LID & 64) { out[I] = 1; barrier(CLK_LOCAL_MEM_FENCE); out[I] += 2; } else barrier(CLK_LOCAL_MEM_FENCE);",
	} {
		k, memory := prepare(t, "KERNEL(k) {"+body+"}", "k"), make([]uint32, 1024)
		for _, target := range codegen.Targets() {
			var fault *launch.Fault
			err := trial{target, ranges[0].global, ranges[0].local, true, shape.Gang{}, 0}.run(t, k, memory, memory)
			if !errors.As(err, &fault) || fault.Kind != launch.PartialBarrier || fault.Pos == 0 {
				t.Errorf("%s on %s: got %v", body, target.Name, err)
			}
		}
	}
}

func (tr trial) choice() plan.Choice { return plan.Choice{Gang: tr.gang, Speculate: tr.gang.Cols > 0} }
