package builtin_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/clove-cl/clove/internal/interp"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/printf"
)

func counting(n int) []byte {
	memory := launch.AlignedBytes(n, 128)
	for i := range memory {
		memory[i] = byte(i + i/251 + 1)
	}
	return memory
}

func TestVectorLoadsAndStores(t *testing.T) {
	const n = 21
	for _, k := range numberKinds {
		for _, lanes := range []int{2, 3, 4, 8, 16} {
			size := elemOf(k).Size()
			in, out := counting((n*lanes+1)*size), make([]byte, (n*lanes+4)*size)
			run(t, fmt.Sprintf(`kernel void k(constant %[1]s *in, global %[1]s *out) {
				local %[1]s shared[7 * %[2]d];
				%[1]s own[%[2]d + 1], *anywhere = own + 1;
				vstore%[2]d(vload%[2]d(get_global_id(0), in + 1), 0, anywhere);
				vstore%[2]d(vload%[2]d(0, own + 1), get_local_id(0), shared);
				vstore%[2]d(vload%[2]d(get_local_id(0), shared), get_global_id(0), out + 3);
			}`, k, lanes), interp.Range{Global: []int{n}, Local: []int{7}}, in, out)
			if want := slices.Concat(make([]byte, 3*size), in[size:], make([]byte, size)); !bytes.Equal(out, want) {
				t.Errorf("%s%d: got %x, want %x", k, lanes, out, want)
			}
		}
	}
}

func TestAsyncCopies(t *testing.T) {
	const n = 23
	for name, size := range map[string]int{"char": 1, "short3": 8, "half2": 4, "float3": 16, "double16": 128} {
		in, plain, spread := counting(3*n*size), launch.AlignedBytes(n*size, 128), launch.AlignedBytes(2*n*size, 128)
		run(t, fmt.Sprintf(`kernel void k(const global %[1]s *in, global %[1]s *plain, global %[1]s *spread) {
			local %[1]s a[%[2]d], b[%[2]d];
			prefetch(in, %[2]d);
			event_t e[2] = {async_work_group_copy(a, in, %[2]d, 0), async_work_group_strided_copy(b, in, %[2]d, 3, 0)};
			wait_group_events(2, e);
			event_t out = async_work_group_copy(plain, b, %[2]d, 0);
			out = async_work_group_strided_copy(spread, a, %[2]d, 2, out);
			wait_group_events(1, &out);
		}`, name, n), interp.Range{Global: []int{3, 2}, Local: []int{3, 2}}, in, plain, spread)
		at := func(memory []byte, i int) string { return string(memory[i*size:][:size]) }
		for i := range n {
			if at(plain, i) != at(in, 3*i) || at(spread, 2*i) != at(in, i) || strings.Trim(at(spread, 2*i+1), "\x00") != "" {
				t.Fatalf("%s: element %d is wrong", name, i)
			}
		}
	}
}

func TestCopyingBytes(t *testing.T) {
	out := make([]byte, 8)
	run(t, `constant char word[] = "clove";
	kernel void k(global char *out) {
		char own[8];
		__builtin_memset(own, '.', 8);
		__builtin_memcpy(own + 1, word, 5);
		__builtin_memcpy(out, own, 7);
	}`, items(1), out)
	if string(out) != ".clove.\x00" {
		t.Errorf("got %q", out)
	}
}

func TestGetFence(t *testing.T) {
	out := make([]uint32, 2)
	run(t, `kernel void k(global uint *out) {
		local uint shared[1];
		uint *p = get_global_id(0) ? (uint *)shared : (uint *)out;
		out[get_global_id(0)] = get_fence(p) == (get_global_id(0) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE);
	}`, items(2), out)
	if out[0] != 1 || out[1] != 1 {
		t.Errorf("got %v", out)
	}
}

func TestPrintf(t *testing.T) {
	for call, want := range map[string]string{
		`""`:                                   "",
		`"plain\n", 1`:                         "plain\n",
		`"%s|%5s|%s", "a\0b", "12345678", in`:  "a|12345678|text",
		`"%d %u %ld %hhx", -1, -1, -1L, in[0]`: "-1 4294967295 -1 74",
		`"%g %g %g", 0.5f, 0.25, (half)2`:      "0.5 0.25 2",
		`"%v3hhd %d", (char3)(1, -2, 3), true`: "1,-2,3 1",
		`"%.1v3lf", (double3)(1, 2, 3)`:        "1.0,2.0,3.0",
		`"%v16hx", (ushort16)10`:               strings.Repeat("a,", 15) + "a",
		`"%p", (global int *)0 + 4`:            "0x10",
		`format, "x", 7`:                       "x=7",
	} {
		source := `constant char format[] = "%s=%d"; kernel void k(global char *in) { in[0] = printf(` + call + `); }`
		in := []byte("text\x00")
		if got := run(t, source, items(1), in); got != want || in[0] != 0 {
			t.Errorf("printf(%s) gave %d and %q, want %q", call, in[0], got, want)
		}
	}
}

func TestPrintfReportsAFullBuffer(t *testing.T) {
	printed := []int32{0, 0, 0}
	text := run(t, `kernel void k(global int *printed) {
		while (printf("%d\n", (int)get_global_id(0)) == 0)
			printed[get_global_id(0)]++;
	}`, items(len(printed)), printed)
	text, full := strings.CutSuffix(text, printf.Overflow)
	for id, n := range printed {
		if got := strings.Count(text, fmt.Sprintln(id)); got != int(n) || !full || text == "" {
			t.Errorf("work-item %d printed %d lines, of which %d came out; overflow reported: %v", id, n, got, full)
		}
	}
}
