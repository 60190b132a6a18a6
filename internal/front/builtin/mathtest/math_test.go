package mathtest

import (
	"flag"
	"fmt"
	"math"
	"strings"
	"testing"
)

var samples = flag.Int("samples", 600, "random arguments for each float function; a tenth as many for a double one")

// evaluate returns the value of expr for each pair of arguments, taken lanes at a time.
func evaluate(t *testing.T, f format, lanes int, expr string, xs, ys []float64) []float64 {
	t.Helper()
	source := `kernel void k(global double *xs, global double *ys, global double *out) {
		size_t id = get_global_id(0);
		T# x = convert_T#(LOAD(xs)), y = convert_T#(LOAD(ys)), t;
		int# n = convert_int#(LOAD(ys)), i;
		double# result = convert_double#((EXPR));
		STORE;
	}`
	width, access := "", strings.NewReplacer("LOAD(", "*(id + ", "STORE", "out[id] = result")
	if lanes > 1 {
		width, access = fmt.Sprint(lanes), strings.NewReplacer("LOAD(", "vload#(id, ", "STORE", "vstore#(result, id, out)")
	}
	source = strings.NewReplacer("T#", f.name+width, "#", width, "EXPR", expr).Replace(access.Replace(source))
	out := make([]float64, len(xs)/lanes*lanes)
	run(t, "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"+source, len(out)/lanes, xs, ys, out)
	return out
}

// check fails unless fn is within limit at every argument, and returns its worst error.
func check(t *testing.T, f format, fn function, limit float64, xs, ys []float64) (worst float64) {
	t.Helper()
	failures := 0
	for i, got := range evaluate(t, f, 1, fn.expr, xs, ys) {
		ulps, want := f.errorOf(fn, xs[i], ys[i], got)
		if worst = max(worst, ulps); !(ulps <= limit) && failures < 3 {
			failures++
			t.Errorf("%s at %x, %x is %x, %.3g ulp from %x", fn.expr, xs[i], ys[i], got, ulps, want)
		}
	}
	return worst
}

func TestAccuracy(t *testing.T) {
	for _, f := range []format{single, double, half} {
		for _, fn := range functionsOf(f) {
			t.Run(f.name+"/"+fn.expr, func(t *testing.T) {
				count, limit := *samples, fn.ulps
				if f != single {
					count /= 10
				}
				if f == half {
					limit = fn.halfUlps
				}
				xs, ys := f.arguments(fn, count)
				t.Logf("worst %.2f ulp", check(t, f, fn, limit, xs, ys))
			})
		}
	}
}

func TestVectorsAgreeWithScalars(t *testing.T) {
	widths := []int{2, 3, 4, 8, 16}
	for i, f := range []format{single, double, half} {
		for j, fn := range functionsOf(f) {
			lanes := widths[(i+j)%len(widths)]
			t.Run(fmt.Sprint(f.name, lanes, "/", fn.expr), func(t *testing.T) {
				xs, ys := f.arguments(fn, 200)
				want := evaluate(t, f, 1, fn.expr, xs, ys)
				for k, got := range evaluate(t, f, lanes, fn.expr, xs, ys) {
					if math.Float64bits(got) != math.Float64bits(want[k]) && !(math.IsNaN(got) && math.IsNaN(want[k])) {
						t.Fatalf("at %x, %x a lane is %x, and the scalar %x", xs[k], ys[k], got, want[k])
					}
				}
			})
		}
	}
}

// The specification allows errors at these, but programs count on there being none.
func TestExactValues(t *testing.T) {
	for expr, pairs := range map[string][]float64{
		"exp2(x)":     {-10, 0x1p-10, 3, 8, 15, 32768},
		"exp10(x)":    {0, 1, 1, 10, 2, 100, 3, 1000},
		"log2(x)":     {0x1p-20, -20, 1, 0, 1024, 10},
		"log10(x)":    {1, 0, 10, 1, 100, 2, 1000, 3, 1e4, 4},
		"pow(x, y)":   {3, 9, -7, 49},
		"pow(x, y-1)": {3, 3, -7, -7, 0.625, 0.625},
		"pow(y, x)":   {10, 1024, -3, 0.125},
		"cbrt(x)":     {27, 3, -1000, -10, 0.125, 0.5},
		"tgamma(x)":   {1, 1, 2, 1, 5, 24, 7, 720},
		"lgamma(x)":   {1, 0, 2, 0},
		"acospi(x)":   {1, 0, 0, 0.5, -1, 1},
		"tanh(x)":     {30, 1, -1000, -1},
		"erf(x)":      {6, 1, -100, -1},
		"hypot(x,y)":  {1.5, 2.5},
	} {
		var xs, ys []float64
		for i := 0; i < len(pairs); i += 2 {
			xs, ys = append(xs, pairs[i]), append(ys, 2)
		}
		for _, f := range []format{single, double} {
			for i, got := range evaluate(t, f, 1, expr, xs, ys) {
				if got != pairs[2*i+1] {
					t.Errorf("%s %s at %v is %v", f.name, expr, xs[i], got)
				}
			}
		}
	}
}

func TestNative(t *testing.T) {
	const count = 4000
	for _, c := range []struct {
		name               string
		from, to           float64
		relative, absolute float64
		want               func(float64) float64
	}{
		{"exp(x)", -80, 80, 1e-5, 0, math.Exp},
		{"exp(x)", -1e6, -200, 0, 0, math.Exp},
		{"exp2(x)", -125, 127, 1e-5, 0, math.Exp2},
		{"exp10(x)", -35, 35, 1e-5, 0, func(x float64) float64 { return math.Pow(10, x) }},
		{"log(x)", 0.01, 4, 1e-5, 0, math.Log},
		{"log2(x)", 1e-30, 1e30, 1e-5, 0, math.Log2},
		{"log10(x)", 0.01, 4, 1e-5, 0, math.Log10},
		{"powr(x, 2.5f)", 0, 9, 2e-5, 0, func(x float64) float64 { return math.Pow(x, 2.5) }},
		{"sin(x)", -1e4, 1e4, 0, 2e-7, math.Sin},
		{"cos(x)", -1e4, 1e4, 0, 2e-7, math.Cos},
		{"tan(x)", -1.5, 1.5, 1e-5, 0, math.Tan},
		{"recip(x)", 0.01, 4, 1e-7, 0, func(x float64) float64 { return 1 / x }},
		{"divide(x, 3.0f)", -4, 4, 1e-7, 0, func(x float64) float64 { return x / 3 }},
		{"sqrt(x)", 0, 4, 1e-7, 0, math.Sqrt},
		{"rsqrt(x)", 0.01, 4, 3e-7, 0, func(x float64) float64 { return 1 / math.Sqrt(x) }},
	} {
		xs := make([]float64, count)
		for i := range xs {
			xs[i] = single.round(c.from + (c.to-c.from)*float64(i)/count)
		}
		for _, expr := range []string{"native_" + c.name, "half_" + c.name} {
			for i, got := range evaluate(t, single, 1, expr, xs, xs) {
				if want := c.want(xs[i]); !(math.Abs(got-want) <= c.absolute+c.relative*math.Abs(want)+1e-50) {
					t.Errorf("%s at %v is %v, not %v", expr, xs[i], got, want)
					break
				}
			}
		}
	}
}
