package mathtest

import (
	"math"
	"math/rand/v2"
	"strings"

	big "github.com/clove-cl/clove/internal/front/builtin/bigmath"
)

// A format is a floating-point type. Its values travel as float64.
type format struct {
	name        string
	bits        int // of the significand
	maxExponent int // 2^maxExponent overflows
}

var half, single, double = format{"half", 11, 16}, format{"float", 24, 128}, format{"double", 53, 1024}

func (f format) least() float64 { return math.Ldexp(1, 3-f.maxExponent-f.bits) }
func (f format) most() float64  { return math.Ldexp(1-math.Ldexp(1, -f.bits), f.maxExponent) }

// ulp returns the gap between the values around x; at a power of two, the smaller gap.
func (f format) ulp(x float64) float64 {
	fraction, e := math.Frexp(min(math.Abs(x), f.most()))
	if fraction == 0 {
		return f.least()
	}
	if fraction == 0.5 {
		e--
	}
	return max(math.Ldexp(1, e-f.bits), f.least())
}

func (f format) round(x float64) float64 {
	if x = math.RoundToEven(x/f.ulp(x)) * f.ulp(x); math.Abs(x) > f.most() {
		return x * math.Inf(1)
	}
	return x
}

// next is nextafter.
func (f format) next(x, y float64) float64 {
	switch {
	case x == y:
		return y
	case math.IsNaN(x) || math.IsNaN(y):
		return math.NaN()
	case math.IsInf(x, 0):
		return math.Copysign(f.most(), x)
	case x == 0:
		return math.Copysign(f.least(), y)
	}
	beyond := math.Nextafter(x, y)
	return math.Copysign(f.round(x+math.Copysign(f.ulp(max(math.Abs(x), math.Abs(beyond))), y-x)), x)
}

// fma rounds to odd for the narrow formats, after which their own rounding is as good as the only one.
func (f format) fma(x, y, z float64) float64 {
	sum := math.FMA(x, y, z)
	if f != double && isOrdinary(sum) && math.Float64bits(sum)&1 == 0 {
		if lost := big.Of(x).Times(y).Plus(z).Plus(-sum).Sign(); lost != 0 {
			return math.Nextafter(sum, math.Inf(lost))
		}
	}
	return sum
}

// errorOf returns how many ulps got is from fn(x, y), and about what that is.
func (f format) errorOf(fn function, x, y, got float64) (ulps, want float64) {
	want = fn.near(x, y)
	ordinary := isOrdinary(x) && (isOrdinary(y) || !fn.binary())
	switch rounded := f.round(want); {
	case math.IsNaN(want) && math.IsNaN(got):
		return 0, want
	case math.IsNaN(want), math.IsNaN(got), math.Signbit(got) != math.Signbit(want) && !fn.hasZeros():
		return math.Inf(1), want
	case fn.ulps == 0, math.IsInf(want, 0), !ordinary && want == math.Trunc(4*want)/4:
		if got == want || got == rounded {
			return 0, want
		}
		return math.Inf(1), want
	case math.IsInf(got, 0):
		if got == rounded {
			return 0, want
		}
		return math.Abs(math.Copysign(f.most(), got)-want)/f.ulp(want) + 1, want
	}
	unit := f.ulp(want)
	if fn.hasZeros() && x < 0 {
		unit = max(unit, f.ulp(4))
	}
	if f != double || !ordinary || want == 0 {
		return math.Abs(got-want) / unit, want
	}
	exact := fn.exact(big.Of(x), big.Of(y))
	if !fn.hasZeros() {
		unit = f.ulp(exact.Float() * (1 + 0x1p-52))
	}
	return big.Of(got).Sub(exact).Over(unit).Abs().Float(), exact.Float()
}

func (fn function) takesInt() bool { return strings.Contains(fn.expr, ", n") }
func (fn function) binary() bool   { return fn.takesInt() || strings.Contains(fn.expr, ", y") }

// hasZeros reports whether the function crosses zero where only its absolute error is small.
func (fn function) hasZeros() bool { return strings.HasPrefix(fn.expr, "lgamma") && fn.ulps > 0 }

// specials returns values at which functions are defined apart, or change their method.
func (f format) specials() []float64 {
	values := []float64{math.NaN()}
	normal, whole := math.Ldexp(f.least(), f.bits-1), math.Ldexp(1, f.bits)
	for _, x := range []float64{
		0, f.least(), normal - f.least(), normal, f.next(0.5, 0), 0.5, f.next(1, 0), 1, f.next(1, 2), 1.5, 2, 3,
		math.Pi / 2, 12, whole/2 - 0.5, whole - 1, whole, f.most(), math.Inf(1),
	} {
		values = append(values, f.round(x), -f.round(x))
	}
	return values
}

// sample draws from a mix of distributions, most of them around the interval from -span to span.
func (f format) sample(rng *rand.Rand, span float64) float64 {
	u := 2*rng.Float64() - 1
	if span > 100 {
		span = max(span*float64(f.maxExponent+f.bits)/1077, 20)
	}
	switch rng.IntN(8) {
	case 0:
		u = math.Ldexp(u, rng.IntN(2*f.maxExponent+f.bits)-f.maxExponent-f.bits+1)
	case 1:
		u = math.Ldexp(u, rng.IntN(2*f.bits)-f.bits)
	case 2:
		u = float64(rng.IntN(9)-4)/2 + math.Ldexp(u, -rng.IntN(f.bits))
	case 3:
		u = math.Round(math.Ldexp(u, rng.IntN(f.bits))) * math.Pi / 2
	case 4, 5:
		u *= min(span, 2)
	default:
		u *= span
	}
	return f.round(u)
}

// arguments returns every pair of special values, and then count random pairs.
func (f format) arguments(fn function, count int) (xs, ys []float64) {
	add := func(x, y float64) {
		if fn.takesInt() {
			y = float64(int64(max(math.MinInt32, min(y, math.MaxInt32))))
		}
		xs, ys = append(xs, x), append(ys, y)
	}
	for _, x := range f.specials() {
		add(x, 1)
		for _, y := range f.specials()[1:] {
			if fn.binary() {
				add(x, y)
			}
		}
		if fn.binary() && !fn.takesInt() {
			add(x, math.NaN())
		}
	}
	add(f.round(0x1.6ac5b262ca1ffp849), 1) // the double nearest to a multiple of pi/2
	rng := rand.New(rand.NewPCG(uint64(f.bits), uint64(len(fn.expr))))
	for i := range count {
		x, y := f.sample(rng, fn.span), 1.0
		if fn.binary() {
			y = f.sample(rng, fn.span)
		}
		// A power is hardest when it is large but finite.
		if hard := y / fn.span * float64(f.maxExponent) / math.Log2(math.Abs(x)); i%2 == 0 && fn.expr[:3] == "pow" && hard-hard == 0 {
			if y = hard; !fn.takesInt() {
				y = f.round(y)
			}
		}
		add(x, y)
	}
	return xs, ys
}
