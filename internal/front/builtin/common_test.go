package builtin_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/clove-cl/clove/internal/front/builtin"
)

// ulpsOff is the distance of got from want, in units of the last place of scale.
func ulpsOff(got number, want, scale float64) float64 {
	if got.is(rounded(got.kind, want)) {
		return 0
	}
	format := map[builtin.Kind][2]int{builtin.Half: {11, -24}, builtin.Float: {24, -149}, builtin.Double: {53, -1074}}[got.kind]
	_, exponent := math.Frexp(scale)
	if scale == 0 {
		exponent = format[1]
	}
	return math.Abs(got.float()-want) / math.Ldexp(1, max(exponent-format[0], format[1]))
}

func moderate(rng *rand.Rand, k builtin.Kind) uint64 { return rounded(k, 4*rng.Float64()-2).bits }

func choose(condition bool, yes, no float64) float64 {
	if condition {
		return yes
	}
	return no
}

func TestCommonFunctions(t *testing.T) {
	for _, f := range []struct {
		name  string
		draw  func(*rand.Rand, builtin.Kind) uint64
		ulps  float64 // of the result, or of the scale
		scale float64
		exact func(a []float64) float64
	}{
		{"min", awkward, 0, 0, func(a []float64) float64 { return choose(a[1] < a[0], a[1], a[0]) }},
		{"max", awkward, 0, 0, func(a []float64) float64 { return choose(a[0] < a[1], a[1], a[0]) }},
		{"step", awkward, 0, 0, func(a []float64) float64 { return choose(a[1] < a[0], 0, 1) }},
		{"degrees", awkward, 2, 0, func(a []float64) float64 { return a[0] * (180 / math.Pi) }},
		{"radians", awkward, 2, 0, func(a []float64) float64 { return a[0] * (math.Pi / 180) }},
		{"clamp", moderate, 0, 0, func(a []float64) float64 { return min(max(a[0], a[1]), a[2]) }},
		{"mix", moderate, 2, 8, func(a []float64) float64 { return a[0] + (a[1]-a[0])*a[2] }},
		{"sign", awkward, 0, 0, func(a []float64) float64 {
			return choose(math.IsNaN(a[0]), 0, math.Copysign(choose(a[0] == 0, 0, 1), a[0]))
		}},
		{"smoothstep", moderate, 4, 1, func(a []float64) float64 {
			x := choose(a[0] == a[1], choose(a[2] > a[0], 1, 0), min(max((a[2]-a[0])/(a[1]-a[0]), 0), 1))
			return x * x * (3 - 2*x)
		}},
	} {
		for _, o := range overloads(t, f.name, isFloat) {
			checkLanes(t, o, 300, f.draw, func(got number, args []number) bool {
				want := f.exact(floats(args))
				return got.is(rounded(got.kind, want)) || f.ulps > 0 && ulpsOff(got, want, max(math.Abs(want), f.scale)) <= f.ulps
			})
		}
	}
}

func TestClampOfNaNIsTheLowerBound(t *testing.T) {
	x := []float32{float32(math.NaN())}
	if run(t, "kernel void k(global float *x) { *x = clamp(*x, 2.0f, 3.0f); }", items(1), x); x[0] != 2 {
		t.Errorf("got %v", x[0])
	}
}

func floats(numbers []number) []float64 {
	values := make([]float64, len(numbers))
	for i, n := range numbers {
		values[i] = n.float()
	}
	return values
}

func (c column) floats(i int) []float64 {
	values := make([]float64, c.Lanes)
	for lane := range values {
		values[lane] = number{c.Kind, c.at(i, lane)}.float()
	}
	return values
}

// norm is the exact length of a finite vector.
func norm(p []float64) *big.Float {
	squares := new(big.Float).SetPrec(200)
	for _, x := range p {
		squares.Add(squares, new(big.Float).SetPrec(200).Mul(big.NewFloat(x), big.NewFloat(x)))
	}
	return squares.Sqrt(squares)
}

func isInf(x float64) bool { return math.IsInf(x, 0) }

func exactLength(p []float64) []float64 {
	if slices.ContainsFunc(p, math.IsNaN) {
		return []float64{math.NaN()}
	}
	length, _ := norm(p).Float64()
	return []float64{length}
}

func exactNormal(p []float64) []float64 {
	if slices.ContainsFunc(p, math.IsNaN) {
		return slices.Repeat([]float64{math.NaN()}, len(p))
	}
	if slices.ContainsFunc(p, isInf) {
		for i, x := range p {
			p[i] = math.Copysign(choose(isInf(x), 1, 0), x)
		}
	}
	if length := norm(p); length.Sign() != 0 {
		for i, x := range p {
			p[i], _ = new(big.Float).Quo(big.NewFloat(x), length).Float64()
		}
	}
	return p
}

func exactDistance(a, b []float64) []float64 {
	for i := range a {
		a[i] -= b[i]
	}
	return exactLength(a)
}

func exactDot(a, b []float64) []float64 {
	total := 0.0
	for i := range a {
		total += a[i] * b[i]
	}
	return []float64{total}
}

func exactCross(a, b []float64) []float64 {
	return []float64{a[1]*b[2] - a[2]*b[1], a[2]*b[0] - a[0]*b[2], a[0]*b[1] - a[1]*b[0], 0}[:len(a)]
}

// extreme draws lanes that are often all tiny or all huge together.
func extreme() func(*rand.Rand, builtin.Kind) uint64 {
	drawn, exponent := 0, uint64(0)
	return func(rng *rand.Rand, k builtin.Kind) uint64 {
		infinity := rounded(k, math.Inf(1)).bits
		if drawn++; drawn%12 == 1 {
			exponent = [...]uint64{0, infinity - infinity&-infinity, rng.Uint64N(infinity)}[rng.IntN(3)] & infinity
		}
		if rng.IntN(6) == 0 {
			return awkward(rng, k)
		}
		return elemOf(k).Wrap(rng.Uint64())&^infinity>>(rng.IntN(2)*rng.IntN(30)+1)&^infinity | exponent | rng.Uint64N(2)<<(elemOf(k).Bits()-1)
	}
}

func TestGeometricFunctions(t *testing.T) {
	const n = 400
	unary := func(f func([]float64) []float64) func(a, _ []float64) []float64 {
		return func(a, _ []float64) []float64 { return f(a) }
	}
	for _, f := range []struct {
		name        string
		draw        func(*rand.Rand, builtin.Kind) uint64
		ulps, scale float64
		exact       func(a, b []float64) []float64
	}{
		{"dot", moderate, 2, 8, exactDot},
		{"cross", moderate, 2, 4, exactCross},
		{"length", extreme(), 2, 0, unary(exactLength)},
		{"distance", extreme(), 3, 0, exactDistance},
		{"normalize", extreme(), 3, 0, unary(exactNormal)},
		{"fast_length", moderate, 4, 0, unary(exactLength)},
		{"fast_distance", moderate, 4, 0, exactDistance},
		{"fast_normalize", moderate, 8, 0, unary(exactNormal)},
	} {
		for _, o := range builtin.Overloads(f.name) {
			if !isFloat(o.Result.Kind) {
				continue
			}
			in := columns(o, n, f.draw)
			clear(in[0].bits[:in[0].Lanes])
			out := apply(t, o, n, in)
			for i := range n {
				for lane, want := range f.exact(in[0].floats(i), in[len(in)-1].floats(i)) {
					if got := (number{out.Kind, out.at(i, lane)}); !(ulpsOff(got, want, max(math.Abs(want), f.scale)) <= f.ulps) {
						t.Fatalf("%s of %x, %x gave %v in lane %d, want %x", &o, in[0].floats(i), in[len(in)-1].floats(i), got, lane, want)
					}
				}
			}
		}
	}
}
