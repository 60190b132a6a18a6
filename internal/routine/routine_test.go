package routine

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"testing"

	"github.com/clove-cl/clove/internal/codegen"
	"github.com/clove-cl/clove/internal/native"
)

const compressing = `
#include "prelude.cl"
kernel void f(global long *out, global S *x, long bits)
{
    I mask = ((I)bits >> RAMP & 1) != 0;
    STORE(x, compress(LOAD(x), mask, -RAMP));
    out[0] = lane_bits(mask);
}`

func TestCompress(t *testing.T) {
	if !native.Supported || !codegen.AVX512.Runs() {
		t.Skip("it needs AVX-512")
	}
	compresses[int32](t, "int", 16)
	compresses[int32](t, "int", 4)
	compresses[int64](t, "long", 8)
}

func compresses[T int32 | int64](t *testing.T, name string, lanes int) {
	r, err := Load(codegen.AVX512, fmt.Sprintf("#define S %s\n#define LANES %d\n%s", name, lanes, compressing), "f")
	if err != nil {
		t.Fatal(err)
	}
	thread, err := NewThread()
	if err != nil {
		t.Fatal(err)
	}
	defer thread.Free()
	for mask := range 1 << lanes {
		var x, want []T
		for i := range lanes {
			if x = append(x, T(100+i)); mask>>i&1 != 0 {
				want = append(want, x[i])
			}
		}
		for i := bits.OnesCount(uint(mask)); i < lanes; i++ {
			want = append(want, T(-i))
		}
		if got := thread.Call(r, Slice(x), Int(mask))[0]; got != int64(mask) || !slices.Equal(x, want) {
			t.Fatalf("mask %#x gave %#x and %v, want %v", mask, got, x, want)
		}
	}
}

func TestWhatCannotBeARoutineIsAnError(t *testing.T) {
	for _, source := range []string{
		"kernel void g(global long *out) {}",
		"kernel void f(global long *out) { out[get_global_id(0)] = 1; }",
		"kernel void f(global long *out) { long a[999]; a[out[0]] = 1; out[0] = a[out[1]]; }",
	} {
		if _, err := Compile(codegen.AVX2, source, "f"); err == nil || !strings.Contains(err.Error(), "cannot compile f") {
			t.Errorf("%s gave %v", source, err)
		}
	}
}
