package cl_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/clove-cl/clove/cl"
)

const chainSource = `
kernel void step(global const int *in, global int *out) { int i = get_global_id(0); out[i] = 2 * in[i] + 1; }
kernel void stray(global int *out) { out[get_global_id(0) + 1] = 0; }`

// The built-in device fuses such launches. A failure must still follow the data, and nothing else.
func TestChainsOfLaunches(t *testing.T) {
	const n = 1 << 16
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		if !isBuiltin(q) {
			t.Skip("it needs checks")
		}
		program := must(q.Build(chainSource))
		defer program.Close()
		step, all := program.Kernel("step"), cl.Range(n)
		fused := false
		for range 20 {
			a, b, torn, derived := ints(q, make([]int32, n)...), ints(q, make([]int32, n)...), ints(q, make([]int32, n)...), ints(q, make([]int32, n)...)
			stray := program.Kernel("stray").Launch(all, torn)
			first := step.Launch(all, a, b)
			second := step.Launch(all.After(first), b, a)
			reached := step.Launch(all, torn, derived)
			step.Enqueue(all, a, b)
			holds(t, b, slices.Repeat([]int32{7}, n)...)
			fails(t, reached.Wait(ctx), cl.ErrFault, "half-written")
			fails(t, stray.Wait(ctx), cl.ErrFault)
			fused = fused || must(first.Profile()).Ended == must(second.Profile()).Started
		}
		if !fused && !strings.Contains(q.Device().String(), "interpreter") {
			t.Error("no time lies between fused launches, but some did")
		}
	})
}
