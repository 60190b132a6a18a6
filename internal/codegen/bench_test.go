package codegen_test

import (
	"fmt"
	"testing"

	"github.com/clove-cl/clove/internal/codegen"
	"github.com/clove-cl/clove/internal/ir"
)

// BenchmarkCompile reports the time for each value, which should not grow with the function.
func BenchmarkCompile(b *testing.B) {
	target := codegen.AVX512
	for _, size := range []int{300, 20_000, 200_000} {
		g := newGenerator(1, target.Lanes)
		g.vars, g.calls, g.types = map[ir.Type][]ir.Var{}, 0, []ir.Type{ir.I64, ir.I32.Vec(16), ir.F32.Vec(16)}
		for i := range min(size/20, 60) {
			g.declare(g.leaf(g.types[i%3]))
		}
		for g.NumValues() < 2*size {
			g.statements(4, 2)
		}
		for _, x := range g.all {
			g.write(g.Get(x))
		}
		g.Block.ReturnWith()
		g.BuildSSA()
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				b.StopTimer()
				m := g.module.Clone()
				b.StartTimer()
				if _, err := codegen.Compile(target, m, codegen.Options{}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*g.Size()), "ns/value")
			b.ReportMetric(float64(g.Size()), "values")
		})
	}
}
