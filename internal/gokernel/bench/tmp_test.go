package bench

import "testing"

func BenchmarkOne(b *testing.B) {
	x, y := make([]float32, 64), make([]float32, 64)
	b.ReportAllocs()
	for b.Loop() {
		runSaxpy(ctx, 1, 0.5, x, y)
	}
}
func BenchmarkOneDot(b *testing.B) {
	x, y := make([]float32, 64), make([]float32, 64)
	b.ReportAllocs()
	for b.Loop() {
		runDot(ctx, 16, x, y)
	}
}
