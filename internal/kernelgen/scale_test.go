package kernelgen

import (
	"fmt"
	"strings"
	"testing"

	"github.com/clove-cl/clove/internal/clc"
	"github.com/clove-cl/clove/internal/codegen"
	"github.com/clove-cl/clove/internal/compile"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
)

// shapes are the kinds of long kernel, each a statement in which # counts up.
var shapes = []struct{ name, before, repeated, after string }{
	{"arithmetic", "", "x = rotate(x, 7u) + (y ^ #); y += x & n;", ""},
	{"selects", "", "if (x & 1) x = x * 3 + #; else y ^= x;", ""},
	{"branches", "", "if (x > p[#]) { x += y; q[id + #] = x; }", ""},
	{"returns", "", "if (p[id + # + 1] == x) return; x += #;", ""},
	{"cases", "switch (x) {", "case #: y = y * # + p[#]; break;", "}"},
	{"loops", "", "for (int i = 0; i < n; i++) x += p[i + #];", ""},
	{"short loops", "", "for (int i = 0; i < 3; i++) x += p[i] * #;", ""},
	{"in a loop", "for (int i = 0; i < n; i++) {", "if (x & 2) q[#] = y + n * #; x += p[i];", "}"},
	{"arrays", "", "{ uint a[2] = {x, #}; x = a[0] * a[1] + y; }", ""},
	{"calls", "", "x = helper(x, #);", ""},
	{"variables", "", "uint v# = p[#]; if (n == #) q[v#] = x; y += v#;", ""},
}

// BenchmarkLongKernels shows whether compile time is linear: ns/statement should not grow with the length.
func BenchmarkLongKernels(b *testing.B) {
	for _, shape := range shapes {
		for _, length := range []int{500, 5000} {
			var body strings.Builder
			for i := range length {
				fmt.Fprintln(&body, strings.ReplaceAll(shape.repeated, "#", fmt.Sprint(i)))
			}
			source := "uint helper(uint x, uint c) { if (x > c) return x / 3; return x + c; }\n" +
				"kernel void k(global const uint *p, global uint *q, int n) { uint id = get_global_id(0), x = p[id], y = id;\n" +
				shape.before + body.String() + shape.after + "q[id] = x + y; }"
			b.Run(fmt.Sprint(shape.name, "/", length), func(b *testing.B) {
				m := must(clc.LowerSource(source, "k"))
				for b.Loop() {
					must(must(compile.Prepare(m.Clone())).Compile(compile.Request{
						Target: codegen.AVX512, Spec: launch.Spec{SmallIDs: true, SmallBuffers: true}, Address: func(*ir.Variable) uint64 { return 0 },
					}))
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*length), "ns/statement")
			})
		}
	}
}
