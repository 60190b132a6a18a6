package cpu

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"sync"
	"testing"

	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/native"
)

// Each of these kernels breaks what a compiler might like to take for granted.

func checkWords(t *testing.T, what string, memory []byte, want func(i uint64) uint64) {
	t.Helper()
	for i := range uint64(len(memory) / 4) {
		if got := word(memory, i); got != uint64(uint32(want(i))) {
			t.Errorf("%s: word %d is %d, want %d", what, i, got, uint32(want(i)))
			return
		}
	}
}

func zeros(t *testing.T, words int) []byte {
	memory := alloc(t, 4*words)
	clear(memory)
	return memory
}

func TestIndicesNearAWrap(t *testing.T) {
	const items, off = 200, 23 // the first so many work-items are off
	onEachISA(t, func(t *testing.T, d *Device) {
		for _, body := range []string{
			"uint i = get_global_id(0); if (i >= low) out[i - low] = i;",
			"uint i = get_global_id(0); if (i >= (uint)low) out[i - (uint)low] = i;",
			"uint i = get_global_id(0); if (i >= low) (out - low)[i] = i;",
			"int i = get_global_id(0); if (get_global_id(0) >= low) (out - (int)low)[i] = i;",
			"uint i = get_global_id(0); for (uint j = i; j >= low && j < low + 200; j += 300) (out - low)[j] = j;",
			"uint i = get_global_id(0); if (i >= low) (out - low)[min(i, (uint)low + 300)] = i;",
		} {
			k := sourceKernel(t, d, "kernel void k(global uint *out, ulong low) {"+body+"}")
			for _, low := range []uint64{1<<31 + 2, 1 << 31, 1<<31 + off, 3_000_000_000, 1<<32 - 1000, off} {
				out := zeros(t, items-off)
				l := line(items, buffer(out), scalar(low))
				l.Offset[0] = low - off
				mustRun(t, d, k, l)
				checkWords(t, fmt.Sprint(body, " from ", low), out, func(i uint64) uint64 { return low + i })
			}
		}
	})
}

func TestAStoredPointerLeadsFar(t *testing.T) {
	const items = 256
	far := uint64(1) << 32
	if runtime.GOOS != "linux" || uint64(int(far)) != far {
		t.Skip("needs memory that costs nothing until it is touched")
	}
	large, err := native.AllocZeroed(int(far) + items)
	if err != nil {
		t.Skip(err)
	}
	defer large.Free()
	link, at := alloc(t, 8), alloc(t, 8*items)
	binary.LittleEndian.PutUint64(link, launch.Address(large.Bytes()))
	for i := range uint64(items) {
		large.Bytes()[far+i] = byte(i)
		binary.LittleEndian.PutUint64(at[8*i:], far+i*7%items)
	}
	onEachISA(t, func(t *testing.T, d *Device) {
		out := zeros(t, items)
		mustRun(t, d, sourceKernel(t, d, `typedef struct { global uchar *bytes; } Link;
		kernel void k(global uint *out, global Link *link, global ulong *at) {
			out[get_global_id(0)] = round(exp2(log2(1.0f + link->bytes[at[get_global_id(0)]])));
		}`), line(items, buffer(out), buffer(link), buffer(at)))
		checkWords(t, "out", out, func(i uint64) uint64 { return 1 + i*7%items })
	})
}

func TestPointersAtOddAddresses(t *testing.T) {
	const prelude = `typedef struct __attribute__((packed)) { uchar tag; T value; } Record;
	__attribute__((noinline)) size_t hide(size_t p) { return p; }
	kernel void k(global uint *out) {
		uint i = get_global_id(0), at = (out[i] + i) % 20;
		Record records[20];
		T *values[20];
		for (int j = 0; j < 20; j++) {
			records[j].tag = 200;
			records[j].value = 1000 * j + i;
			values[j] = &records[j].value;
		}`
	onEachISA(t, func(t *testing.T, d *Device) {
		for _, element := range []string{"ushort", "uint", "ulong"} {
			for _, pointer := range []string{"values[at]", "(T *)hide((size_t)&records[at].value)"} {
				body := fmt.Sprintf("*%s += 5; out[i] = records[at].value + records[at].tag + records[(at + 1) %% 20].tag; }", pointer)
				out := zeros(t, 64)
				mustRun(t, d, sourceKernel(t, d, "typedef "+element+" T;"+prelude+body), line(64, buffer(out)))
				checkWords(t, element+" "+pointer, out, func(i uint64) uint64 { return 1000*(i%20) + i + 405 })
			}
		}
		out := zeros(t, 64)
		mustRun(t, d, sourceKernel(t, d, `constant uchar table[12] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
		kernel void k(global uint *out) { uint i = get_global_id(0); out[i] = *(constant uint *)(table + (out[i] + i) % 9); }`), line(64, buffer(out)))
		checkWords(t, "a table", out, func(i uint64) uint64 { return 0x03020100 + i%9*0x01010101 })
	})
}

// waits are ways for a work-item to wait until the turn is its ticket.
var waits = map[string]string{
	"atomic read":   "while (atomic_add(turn, 0) != ticket);",
	"volatile read": "while (*turn != ticket);",
	"maximum":       "while (atomic_max(turn, 0) < ticket);",
	"swap":          "while (atomic_cmpxchg(turn, ticket, ticket) != ticket);",
	"fenced read":   "while (*(global int *)turn != ticket) mem_fence(CLK_GLOBAL_MEM_FENCE);",
	"flag":          "for (bool done = false; !done;) if (*turn == ticket) { done = true; atomic_inc(s + 3); }",
	"helper":        "while (peek(turn) != ticket);",
	"nested":        "for (int j = 0; j < 2; j++) await(turn, ticket);",
}

func waitingKernel(t *testing.T, d *Device, ticket, wait, then string) *Kernel {
	return sourceKernel(t, d, `__attribute__((noinline)) int peek(volatile global int *p) { return *p; }
	__attribute__((noinline)) void await(volatile global int *p, int x) { while (*p != x); }
	kernel void k(global int *s, global int *out) {
		volatile global int *turn = s + 1;
		int ticket = `+ticket+`;`+wait+`
		mem_fence(CLK_GLOBAL_MEM_FENCE);
		int seen = s[2];
		s[2] = seen + 1;
		mem_fence(CLK_GLOBAL_MEM_FENCE);
		atomic_inc(turn);`+then+`
		out[ticket] = seen;
	}`)
}

func TestWorkItemsWaitForEarlierOnes(t *testing.T) {
	const items = 48
	onEachISA(t, func(t *testing.T, d *Device) {
		for name, wait := range waits {
			for _, c := range []struct {
				ticket, then string
				local        uint64
			}{
				{"atomic_inc(s)", "", 1},
				{"get_global_id(0)", "", 1},
				{"atomic_inc(s)", "barrier(CLK_GLOBAL_MEM_FENCE);", 24},
				{"get_local_id(0) & 1 ? atomic_inc(s) : atomic_add(s, 1 + out[0]); barrier(CLK_GLOBAL_MEM_FENCE)", "", 24},
			} {
				k := waitingKernel(t, d, c.ticket, wait, c.then)
				for range 2 { // the second knows how short it is
					out := zeros(t, items)
					l := line(items, buffer(zeros(t, 4)), buffer(out))
					l.Local[0] = c.local
					mustRun(t, d, k, l)
					checkWords(t, fmt.Sprint(name, c), out, func(i uint64) uint64 { return i })
				}
			}
		}
	})
}

func TestGroupsBeginInTheOrderOfTheirIDs(t *testing.T) {
	onEachISA(t, func(t *testing.T, d *Device) {
		for _, body := range []string{
			"while (*done < 16 * group);",
			"out[x * 32 + y] = 1; barrier(CLK_GLOBAL_MEM_FENCE); while (*done < 16 * group);",
		} {
			done := zeros(t, 1)
			mustRun(t, d, sourceKernel(t, d, `kernel void k(volatile global uint *done, global uint *out) {
				uint x = get_global_id(0), y = get_global_id(1), group = get_group_id(1) * 8 + get_group_id(0);
				`+body+` atomic_inc(done);
			}`), &Launch{Dims: 2, Global: [3]uint64{32, 32}, Local: [3]uint64{4, 4}, Args: []Arg{buffer(done), buffer(zeros(t, 1024))}})
			checkWords(t, body, done, func(uint64) uint64 { return 1024 })
		}
	})
}

func TestLocksWithinAGroup(t *testing.T) {
	onEachISA(t, func(t *testing.T, d *Device) {
		for body, want := range map[string]uint64{
			"while (atomic_inc(lock)); ADD": 16,
			`for (int i = 0; ; i++) {
				barrier(CLK_GLOBAL_MEM_FENCE);
				while (atomic_cmpxchg(lock, 0, 1)); ADD
				if (i == 2 + lock[1]) break;
				atomic_xchg(lock, 0);
			}`: 48,
		} {
			total := zeros(t, 1)
			l := line(16, buffer(zeros(t, 2)), buffer(total))
			l.Local[0] = 16
			mustRun(t, d, sourceKernel(t, d, `#define ADD mem_fence(CLK_GLOBAL_MEM_FENCE); ++*total; mem_fence(CLK_GLOBAL_MEM_FENCE);
			kernel void k(global int *lock, global int *total) {`+body+` atomic_xchg(lock, 0); }`), l)
			checkWords(t, body, total, func(uint64) uint64 { return want })
		}
	})
}

// As many groups as threads meet, though another launch has the workers.
func TestAGroupForEachThreadRunsAtOnce(t *testing.T) {
	onEachISA(t, func(t *testing.T, d *Device) {
		k := sourceKernel(t, d, `kernel void k(volatile global uint *arrived) {
			if (get_local_id(0) == 0 && get_group_id(0) < 3)
				for (atomic_inc(arrived); *arrived < 3;);
			barrier(CLK_GLOBAL_MEM_FENCE);
		}`)
		var all sync.WaitGroup
		for range 2 {
			arrived := zeros(t, 1)
			all.Go(func() {
				for range 3 {
					clear(arrived)
					l := line(1024*8, buffer(arrived))
					l.Local[0] = 8
					if err := d.Run(k, l); err != nil || word(arrived, 0) != 3 {
						t.Errorf("%d arrived; %v", word(arrived, 0), err)
					}
				}
			})
		}
		all.Wait()
	})
}
