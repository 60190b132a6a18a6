package kernelgen

import (
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/clove-cl/clove/internal/codegen"
	"github.com/clove-cl/clove/internal/compile"
	"github.com/clove-cl/clove/internal/front/clc"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
)

// longKernel is a kind of kernel that can have any length. In what is repeated, # counts up, and {far},
// {ahead} and {back} are others of its values.
type longKernel struct {
	name                    string
	length                  int // repetitions, in the shorter of the two that are compared
	before, repeated, after string
	closing                 string // is repeated too, to end what nests
}

const state = "s#: x = x * 3 + p[y++ & 1023]; if (y > n) goto end; "

var longKernels = []longKernel{
	{name: "arithmetic", length: 500, repeated: "x = rotate(x, 7u) + (y ^ #); y += x & n;"},
	{name: "selects", length: 500, repeated: "if (x & 1) x = x * 3 + #; else y ^= x;"},
	{name: "branches", length: 500, repeated: "if (x > p[#]) { x += y; q[id + #] = x; }"},
	{name: "returns", length: 500, repeated: "if (p[id + # + 1] == x) return; x += #;"},
	{name: "cases", length: 500, before: "switch (x) {", repeated: "case #: y = y * # + p[#]; break;", after: "}"},
	{name: "uniform cases", length: 500, before: "switch (n) {", repeated: "case #: y = y * # + p[#]; break;", after: "}"},
	{name: "cases that fall through", length: 200, before: "switch (x) {", repeated: "case #: y = y * # + p[#];", after: "}"},
	{name: "cases in a loop", length: 200, before: "for (int i = 0; i < n; i++) switch (p[i] + x) {",
		repeated: "case #: y = y * # + p[#]; x ^= y; break;", after: "}"},
	{name: "loops", length: 500, repeated: "for (int i = 0; i < n; i++) x += p[i + #];"},
	{name: "short loops", length: 500, repeated: "for (int i = 0; i < 3; i++) x += p[i] * #;"},
	{name: "in a loop", length: 500, before: "for (int i = 0; i < n; i++) {", repeated: "if (x & 2) q[#] = y + n * #; x += p[i];", after: "}"},
	{name: "breaks", length: 200, before: "for (int i = 0; i < n; i++) {", repeated: "x += p[i + #]; if (x == #) break;", after: "}"},
	{name: "arrays", length: 500, repeated: "{ uint a[2] = {x, #}; x = a[0] * a[1] + y; }"},
	{name: "calls", length: 500, repeated: "x = helper(x, #);"},
	{name: "variables", length: 500, repeated: "uint v# = p[#]; if (n == #) q[v#] = x; y += v#;"},
	{name: "barrier stages", length: 7, before: "local uint tile[64]; uint l = get_local_id(0);",
		repeated: "if (p[#] & 1) { tile[l] = x; barrier(CLK_LOCAL_MEM_FENCE); x += tile[l ^ 1]; barrier(CLK_LOCAL_MEM_FENCE); }"},
	{name: "goto machine", length: 25, repeated: state + "if (x & 4) goto s{far};", after: "end:"},
	{name: "goto machine with near jumps", length: 25, repeated: state + "if (x & 4) goto s{ahead}; if (x & 8) goto s{back};", after: "end:"},
	{name: "goto machine with back jumps", length: 25, repeated: state + "if (x & 8) goto s{back};", after: "end:"},
	{name: "goto machine, uniform", length: 25, repeated: "s#: x = x * 3 + #; if (--n < 0) goto end; if (p[n] & 4) goto s{far};", after: "end:"},
	{name: "goto machine with one way out", length: 25, repeated: "s#: x = x * 3 + p[y++ & 1023]; if (x & 8) goto s{back};"},
	{name: "tangles", length: 25, repeated: "if (x & 1) goto b#; a#: x += p[y++]; b#: x ^= p[y++]; if (x & 2) goto a#;"},
	{name: "nested ifs", length: 20, repeated: "if (x > p[#]) { x += y; q[id + #] = x;", closing: "y ^= x; }"},
	{name: "else ifs", length: 20, repeated: "if (x == p[#]) q[id + #] = y++; else", after: "y = 0;"},
	{name: "nested loops", length: 10, repeated: "for (int i# = 0; i# < n; i#++) { x += p[i# + #];", closing: "y ^= x; }"},
	{name: "nested divergent loops", length: 10, repeated: "for (int i# = 0; i# < x; i#++) { x += p[i# + #];", closing: "y ^= x; }"},
}

func (k longKernel) source(length int) string {
	var body strings.Builder
	for i := range length {
		numbers := strings.NewReplacer("#", fmt.Sprint(i), "{far}", fmt.Sprint((i*i*31+i*7+3)%length),
			"{ahead}", fmt.Sprint(min(i+3, length-1)), "{back}", fmt.Sprint(max(i-2, 0)))
		fmt.Fprintln(&body, numbers.Replace(k.repeated))
	}
	return "uint helper(uint x, uint c) { if (x > c) return x / 3; return x + c; }\n" +
		"kernel void k(global const uint *p, global uint *q, int n) { uint id = get_global_id(0), x = p[id], y = id;\n" +
		k.before + body.String() + strings.Repeat(k.closing, length) + k.after + "q[id] = x + y; }"
}

// buildCost is the least processor time and memory that building a source has taken.
type buildCost struct {
	time  time.Duration
	bytes uint64
}

// measure takes the mean of so many builds.
func (c *buildCost) measure(source string, builds int) {
	var before, after runtime.MemStats
	runtime.GC() // or these builds would pay for the last ones
	runtime.ReadMemStats(&before)
	start := cpuTime()
	for range builds {
		k := must(compile.Prepare(must(clc.LowerSource(source, "k"))))
		spec := launch.Spec{SmallIDs: true, SmallBuffers: true}
		if k.NeedsGroups {
			spec.Local, spec.Group = [3]uint64{64, 1, 1}, [3]uint64{64, 1, 1}
		}
		must(k.Compile(compile.Request{Target: codegen.AVX512, Spec: spec, Address: func(*ir.Variable) uint64 { return 0 }}))
	}
	c.time = min(c.time, (cpuTime()-start)/time.Duration(builds))
	runtime.ReadMemStats(&after)
	c.bytes = min(c.bytes, (after.TotalAlloc-before.TotalAlloc)/uint64(builds))
}

// BenchmarkLongKernels shows whether building is linear, from source to machine code. Ten times the
// source should take at most 13 times the time and the allocated bytes. The longer kernels outgrow the
// caches, so where the time alone is over, profile before looking for a cause in the code.
func BenchmarkLongKernels(b *testing.B) {
	for _, k := range longKernels {
		b.Run(k.name, func(b *testing.B) {
			sources := [2]string{k.source(k.length), k.source(10 * k.length)}
			costs := [2]buildCost{{math.MaxInt64, math.MaxUint64}, {math.MaxInt64, math.MaxUint64}}
			for b.Loop() {
				costs[0].measure(sources[0], 10) // one alone may end before the collector starts
				costs[1].measure(sources[1], 1)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(costs[0].time.Seconds()*1000, "ms-short")
			b.ReportMetric(costs[1].time.Seconds()*1000, "ms-long")
			b.ReportMetric(float64(costs[1].time)/float64(costs[0].time), "x-time")
			b.ReportMetric(float64(costs[1].bytes)/float64(costs[0].bytes), "x-bytes")
		})
	}
}
