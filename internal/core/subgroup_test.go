package core

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/driver"
)

func TestRequiredSubGroupWidths(t *testing.T) {
	c, q := open(t, 0)
	const group, answers = 7 * 5, 5
	r := driver.Range{Dims: 2, Global: [3]uint64{7, 10}, Local: [3]uint64{7, 5}}
	const source = `__attribute__((intel_reqd_sub_group_size(%d))) kernel void k(global uint *out) {
		uint i = get_local_linear_id();
		out += 5 * get_global_linear_id();
		out[0] = get_max_sub_group_size() * 100 + get_sub_group_id();
		out[1] = sub_group_reduce_add(i);
		out[2] = sub_group_ballot(i %% 3 == 0).x;
		out[3] = work_group_scan_exclusive_add(1);
		if (get_sub_group_id() %% 2)
			out[4] = sub_group_broadcast(i, 1);
	}`
	for _, width := range subGroupWidths(c.devices[0].facts.SubGroupWidth) {
		k, out := kernel(c, fmt.Sprintf(source, width), "-cl-std=CL3.0"), buffer(c, make([]byte, 4*answers*2*group))
		must(q.Launch(blocking, k, r, []driver.Arg{memArg(out)}))
		var got [2 * group][answers]uint32
		must(binary.Decode(contents(q, out), binary.LittleEndian, &got))
		for item := range got {
			i, w := uint32(item%group), uint32(width)
			first := i - i%w
			want := [answers]uint32{100*w + i/w, 0, 0, i, i / w % 2 * (first + 1)}
			for j := first; j < min(first+w, group); j++ {
				if want[1] += j; j%3 == 0 {
					want[2] |= 1 << (j - first)
				}
			}
			if got[item] != want {
				t.Fatalf("width %d: work-item %d got %v, want %v", width, item, got[item], want)
			}
		}
		if count := must(k.SubGroupInfo(nil, driver.KernelSubGroupCountForNDRange, []uint64{32})); uint64(count[0]) != 32/width {
			t.Errorf("32 work-items are %d sub-groups of %d", count[0], width)
		}
	}

	out := []driver.Arg{memArg(buffer(c, make([]byte, 4096)))}
	if _, err := q.Launch(blocking, kernel(c, fmt.Sprintf(source, 32), "-cl-std=CL3.0"), r, out); err == nil || !strings.Contains(err.Error(), "requires sub-groups of 32") {
		t.Errorf("got %v", err)
	}
	must(q.Launch(blocking, kernel(c, "__attribute__((intel_reqd_sub_group_size(32))) kernel void k(global int *p) { *p = 1; }", ""), items(1), out))
}

func TestEmptyLocalArguments(t *testing.T) {
	c, q := open(t, 0)
	k := kernel(c, "kernel void k(global char *out, local char *none, int use) { if (use) *none = 1; *out = 1; }", "")
	out := buffer(c, []byte{0})
	run := func(use int) error {
		return errOf(q.Launch(blocking, k, items(1), []driver.Arg{memArg(out), {Kind: driver.ArgLocal}, intArg(use)}))
	}
	if ok(t, run(0)); contents(q, out)[0] != 1 || !isFault(run(1)) {
		t.Error("the kernel did not run, or could write to no memory")
	}
}

func TestSpillsFollowTheMachineCode(t *testing.T) {
	c, q := open(t, 0)
	if c.devices[0].facts.ISA == cpu.Interpreter {
		t.Skip("there is none")
	}
	spills := func(live int) (before, after uint64) {
		k := kernel(c, fmt.Sprintf(`kernel void k(volatile global int *p) {
			int x[%d];
			_Pragma("unroll") for (int i = 0; i < %[1]d; i++) x[i] = p[i];
			_Pragma("unroll") for (int i = 0; i < %[1]d; i++) p[i] = x[%[1]d - 1 - i];
		}`, live), "")
		ask := func() uint64 {
			return binary.LittleEndian.Uint64(must(k.WorkGroupInfo(nil, driver.KernelSpillMemSizeINTEL)))
		}
		before = ask()
		must(q.Launch(blocking, k, items(1), []driver.Arg{memArg(buffer(c, make([]byte, 4*live)))}))
		return before, ask()
	}
	before, few := spills(2)
	if _, many := spills(100); before == 0 || many < few+4*50 {
		t.Errorf("2 live values spill %d bytes, and %d before a launch; 100 spill %d", few, before, many)
	}
}
