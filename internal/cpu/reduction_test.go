package cpu

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/clove-cl/clove/internal/launch"
)

const tallyItems = 20_001

func tallyKernel(t *testing.T, d *Device, element, body string) *Kernel {
	return sourceKernel(t, d, fmt.Sprintf(`#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
	#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
	kernel void k(global %s *table, global const uint *in) {
		uint x = in[get_global_id(0)], at = x %% (x & 1 ? 9 : 3000);
		long y = (int)(x * 2654435761u) * (long)x;
		%s
	}`, element, body))
}

func randomBytes(t *testing.T, size int) []byte {
	memory := alloc(t, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(memory)
	return memory
}

func TestPrivatizedBuffersAgreeWithTheInterpreter(t *testing.T) {
	oracle, in := newDevice(t, Interpreter, "1"), randomBytes(t, 4*tallyItems)
	onEachISA(t, func(t *testing.T, d *Device) {
		for _, element := range []string{"int", "uint", "long", "ulong"} {
			for _, op := range []string{"add", "sub", "and", "or", "xor", "min", "max"} {
				body := fmt.Sprintf("atom_%s(table + at, y); if (x & 2) atom_%[1]s(table + 3000, y);", op)
				want, got, k := randomBytes(t, 8*3001), randomBytes(t, 8*3001), tallyKernel(t, d, element, body)
				mustRun(t, oracle, tallyKernel(t, oracle, element, body), line(tallyItems, buffer(want), buffer(in)))
				mustRun(t, d, k, line(tallyItems, buffer(got), buffer(in)))
				if !bytes.Equal(got, want) || d.target != nil && !(*k.variants.Load())[0].spec.Args[0].Privatized {
					t.Errorf("%s of %s: the results differ, or there were no copies", op, element)
				}
			}
		}
	})
}

func TestWhatIsNoReduction(t *testing.T) {
	for _, body := range []string{
		"if (atomic_inc(table + at) == 3) atomic_inc(table);",
		"atomic_add(table + at, table[1]);",
		"atomic_inc(table + at); table[5] = 0;",
		"atomic_inc(table + at); atomic_max(table, 7);",
		"atomic_inc(table + at); atom_inc((global long *)table);",
		"atomic_xchg(table + at, 1);",
		"atomic_add(table + at, (size_t)table);",
		"atomic_inc(table + at); atomic_add(table, *(global int *)((global const ulong *)in)[0]);",
		"atomic_inc(table + at); atomic_add(table, *(global int *)((global char *)0 + y));",
		"atomic_inc(table); atomic_inc(x & 4 ? table : (global int *)in);",
	} {
		k := tallyKernel(t, newDevice(t, "", "1"), "int", body)
		if _, err := k.Info(); err != nil || len(k.source.Reductions) > 0 {
			t.Errorf("%s: got %v and %v", body, k.source.Reductions, err)
		}
	}
}

func TestLaunchesCountTogether(t *testing.T) {
	onEachISA(t, func(t *testing.T, d *Device) {
		k, table, in := tallyKernel(t, d, "int", "atomic_inc(table + at);"), alloc(t, 4*3000), randomBytes(t, 4*tallyItems)
		clear(table)
		var all sync.WaitGroup
		for _, items := range []uint64{tallyItems, tallyItems, 100} {
			all.Go(func() {
				for range 10 {
					if err := d.Run(k, line(items, buffer(table), buffer(in))); err != nil {
						t.Error(err)
					}
				}
			})
		}
		all.Wait()
		total := uint64(0)
		for i := range uint64(3000) {
			total += word(table, i)
		}
		if want := uint64(10 * (2*tallyItems + 100)); total != want {
			t.Errorf("counted %d, want %d", total, want)
		}
	})
}

func TestACopyEndsAtAGuard(t *testing.T) {
	needGuards(t)
	onEachISA(t, func(t *testing.T, d *Device) {
		needHandler(t, d)
		err := d.Run(tallyKernel(t, d, "int", "atomic_inc(table + at);"), line(tallyItems, buffer(alloc(t, 8<<10)), buffer(randomBytes(t, 4*tallyItems))))
		if f, ok := errors.AsType[*launch.Fault](err); !ok || f.Kind != launch.BadAddress || f.Pos == 0 {
			t.Errorf("got %v", err)
		}
	})
}
