package builtin_test

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/clove-cl/clove/internal/front/builtin"
	"github.com/clove-cl/clove/internal/interp"
)

// updated is what an atomic function leaves in memory.
func updated(operation string, old, x number) number {
	if operation == "xchg" || operation == "exchange" {
		return x
	}
	if isFloat(old.kind) {
		a, b := old.float(), x.float()
		numberOr := func(y float64) float64 { return choose(math.IsNaN(a), b, choose(math.IsNaN(b), a, y)) }
		return rounded(old.kind, map[string]float64{"add": a + b, "sub": a - b, "min": numberOr(min(a, b)), "max": numberOr(max(a, b))}[operation])
	}
	a, b := old.int(), x.int()
	return wrapped(old.kind, map[string]*big.Int{
		"add": sum(a, b), "sub": difference(a, b), "inc": sum(a, whole(1)), "dec": sum(a, whole(-1)), "min": lesser(a, b), "max": greater(a, b),
		"and": unsigned(old.bits & x.bits), "or": unsigned(old.bits | x.bits), "xor": unsigned(old.bits ^ x.bits),
	}[operation])
}

func TestAtomicUpdates(t *testing.T) {
	for operation := range strings.FieldsSeq("add sub inc dec min max and or xor xchg exchange") {
		for _, form := range []string{"atom_%s", "atomic_%s", "atomic_%s_explicit", "atomic_fetch_%s", "atomic_fetch_%s_explicit"} {
			for i, o := range builtin.Overloads(fmt.Sprintf(form, operation)) {
				if *every || i%2 == 0 {
					checkUpdate(t, o, operation)
				}
			}
		}
	}
}

// checkUpdate has each work-item update a cell of its own, beside those of the others.
func checkUpdate(t *testing.T, o builtin.Overload, operation string) {
	const n = 64
	in := columns(builtin.Overload{Params: []builtin.Type{o.Result, o.Result}}, n, awkward)
	cells, operands, place := in[0].pack(), in[1].pack(), "cells"
	if o.Params[0].Space.String() == "local" {
		place = "shared"
	}
	args := []string{fmt.Sprintf("(%s)&%s[i]", o.Params[0], place), "x[i]", "memory_order_relaxed", "memory_scope_work_group"}
	run(t, fmt.Sprintf(`kernel void k(global %[1]s *cells, global %[1]s *x) {
		local %[1]s shared[%[2]d];
		size_t i = get_global_id(0);
		shared[i] = cells[i];
		barrier(CLK_LOCAL_MEM_FENCE);
		x[i] = %[3]s(%[4]s);
		barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
		cells[i] = %[5]s[i];
	}`, o.Result, n, o.Name, strings.Join(args[:len(o.Params)], ", "), place), interp.Range{Global: []int{n}, Local: []int{n}}, cells, operands)
	left, returned := column{o.Result, make([]uint64, n)}, column{o.Result, make([]uint64, n)}
	left.unpack(cells)
	returned.unpack(operands)
	for i := range n {
		old, x, got := number{left.Kind, in[0].bits[i]}, number{left.Kind, in[1].bits[i]}, number{left.Kind, left.bits[i]}
		if returned.bits[i] != old.bits || !got.is(updated(operation, old, x)) {
			t.Fatalf("%s of %v and %v gave %#x and left %v", &o, old, x, returned.bits[i], got)
		}
	}
}

// Each body counts one up in the cell, among many others, and gives the count before that.
func TestAtomicsUnderContention(t *testing.T) {
	const n = 500
	for _, c := range []struct{ types, body string }{
		{"int ulong half float double", "old = atomic_fetch_add(cell, (T)1);"},
		{"uint long", "T tried; old = 0; do { tried = old; old = atom_cmpxchg((global T *)cell, tried, tried + 1); } while (old != tried);"},
		{"int ulong float double", "old = atomic_load(cell); while (!atomic_compare_exchange_strong(cell, &old, old + 1));"},
		{"uint double", `global T *seen = &spare[get_global_id(0)];
			while (!atomic_compare_exchange_weak_explicit(cell, seen, *seen + 1, memory_order_acq_rel, memory_order_relaxed, memory_scope_device));
			old = *seen;`},
		{"int half", `for (bool done = false; !done;)
			if (!atomic_flag_test_and_set(lock)) {
				old = atomic_load_explicit(cell, memory_order_relaxed);
				atomic_store_explicit(cell, old + (T)1, memory_order_relaxed, memory_scope_device);
				atomic_flag_clear(lock);
				done = true;
			}`},
	} {
		for name := range strings.FieldsSeq(c.types) {
			counts := make([]int32, n)
			run(t, fmt.Sprintf(`typedef %[1]s T;
			kernel void k(global atomic_%[1]s *cell, global atomic_flag *lock, global T *spare, global int *counts) {
				T old;
				%[2]s
				counts[get_global_id(0)] = old;
			}`, name, c.body), items(n), []uint64{0}, []uint32{0}, make([]uint64, n), counts)
			slices.Sort(counts)
			if counts[0] != 0 || counts[n-1] != n-1 || len(slices.Compact(counts)) != n {
				t.Errorf("%s: an update was lost in %s", name, c.body)
			}
		}
	}
}
