package mathtest

import (
	"math"

	big "github.com/clove-cl/clove/internal/front/builtin/bigmath"
)

// A function is an expression in x and y, or in x and the integer n. It may use the variables t, of
// the same type as x, and i.
type function struct {
	expr           string
	ulps, halfUlps float64 // the specification's limits; 0 is correctly rounded
	span           float64 // most samples are smaller than this
	near           func(x, y float64) float64
	exact          func(x, y big.Num) big.Num // nil if near is exact
}

func of[T any](f func(T) T) func(x, _ T) T { return func(x, _ T) T { return f(x) } }

func overPi(f func(x, y float64) float64) func(x, y float64) float64 {
	return func(x, y float64) float64 { return f(x, y) / math.Pi }
}

func bigOverPi(f func(x, y big.Num) big.Num) func(x, y big.Num) big.Num {
	return func(x, y big.Num) big.Num { return f(x, y).Div(big.Pi()) }
}

// saturating is for a function that is constant, to a double, beyond 100.
func saturating(f func(big.Num) big.Num) func(x, _ big.Num) big.Num {
	return func(x, _ big.Num) big.Num { return f(big.Of(max(-100, min(x.Float(), 100)))) }
}

var functions = []function{
	{"acos(x)", 4, 2, 1, of(math.Acos), bigAcos},
	{"acosh(x)", 4, 2, 4, of(math.Acosh), func(x, _ big.Num) big.Num { return big.Log(x.Mul(x).Plus(-1).Sqrt().Add(x)) }},
	{"acospi(x)", 5, 2, 1, overPi(of(math.Acos)), bigOverPi(bigAcos)},
	{"asin(x)", 4, 2, 1, of(math.Asin), of(big.Asin)},
	{"asinh(x)", 4, 2, 3, of(math.Asinh), bigAsinh},
	{"asinpi(x)", 5, 2, 1, overPi(of(math.Asin)), bigOverPi(of(big.Asin))},
	{"atan(x)", 5, 2, 3, of(math.Atan), of(big.Atan)},
	{"atan2(x, y)", 6, 2, 3, atan2, bigAtan2},
	{"atan2pi(x, y)", 6, 2, 3, overPi(atan2), bigOverPi(bigAtan2)},
	{"atanh(x)", 5, 2, 1, of(math.Atanh), func(x, _ big.Num) big.Num { return big.Log1p(x).Sub(big.Log1p(x.Neg())).Scale(-1) }},
	{"atanpi(x)", 5, 2, 3, overPi(of(math.Atan)), bigOverPi(of(big.Atan))},
	{"cbrt(x)", 2, 2, 8, of(math.Cbrt), func(x, _ big.Num) big.Num { return bigRootn(x, big.Of(3)) }},
	{"cos(x)", 4, 2, 100, of(math.Cos), of(big.Cos)},
	{"cosh(x)", 4, 2, 720, hyperbolic(math.Cosh), of(big.Cosh)},
	{"cospi(x)", 4, 2, 4, of(cospi), of(big.CosPi)},
	{"erf(x)", 16, 4, 7, of(math.Erf), saturating(big.Erf)},
	{"erfc(x)", 16, 4, 28, of(math.Erfc), saturating(big.Erfc)},
	{"exp(x)", 3, 2, 750, of(exp), of(big.Exp)},
	{"exp10(x)", 3, 2, 330, func(x, _ float64) float64 { return exp(x * math.Ln10) }, func(x, _ big.Num) big.Num { return big.Exp(x.Mul(big.Ln10())) }},
	{"exp2(x)", 3, 2, 1080, of(math.Exp2), func(x, _ big.Num) big.Num { return big.Exp(x.Mul(big.Ln2())) }},
	{"expm1(x)", 3, 2, 720, of(math.Expm1), func(x, _ big.Num) big.Num { return big.Expm1(big.Of(max(x.Float(), -100))) }},
	{"hypot(x, y)", 4, 2, 4, math.Hypot, func(x, y big.Num) big.Num { return x.Mul(x).Add(y.Mul(y)).Sqrt() }},
	{"lgamma(x)", 32, 4, 30, of(lgamma), of(big.LogGamma)}, // the specification sets no limit
	{"log(x)", 3, 2, 4, of(log), of(big.Log)},
	{"log10(x)", 3, 2, 4, func(x, _ float64) float64 { return log(x) / math.Ln10 }, func(x, _ big.Num) big.Num { return big.Log(x).Div(big.Ln10()) }},
	{"log1p(x)", 2, 2, 2, of(math.Log1p), of(big.Log1p)},
	{"log2(x)", 3, 2, 4, func(x, _ float64) float64 { return log(x) / math.Ln2 }, func(x, _ big.Num) big.Num { return big.Log(x).Div(big.Ln2()) }},
	{"pow(x, y)", 16, 4, 4, pow, bigPow},
	{"pown(x, n)", 16, 4, 4, pow, bigPow},
	{"powr(x, y)", 16, 4, 4, func(x, y float64) float64 { return exp(y * log(x)) }, bigPow},
	{"rootn(x, n)", 16, 4, 9, rootn, bigRootn},
	{"rsqrt(x)", 2, 1, 4, func(x, _ float64) float64 { return 1 / math.Sqrt(x) }, func(x, _ big.Num) big.Num { return x.Sqrt().Inv() }},
	{"sin(x)", 4, 2, 100, of(math.Sin), of(big.Sin)},
	{"sinh(x)", 4, 2, 720, hyperbolic(math.Sinh), of(big.Sinh)},
	{"sinpi(x)", 4, 2, 4, of(sinpi), of(big.SinPi)},
	{"tan(x)", 5, 2, 100, of(math.Tan), func(x, _ big.Num) big.Num { return big.Sin(x).Div(big.Cos(x)) }},
	{"tanh(x)", 5, 2, 20, of(math.Tanh), saturating(func(x big.Num) big.Num { return big.Sinh(x).Div(big.Cosh(x)) })},
	{"tanpi(x)", 6, 2, 4, func(x, _ float64) float64 { return sinpi(x) / cospi(x) }, func(x, _ big.Num) big.Num { return big.SinPi(x).Div(big.CosPi(x)) }},
	{"tgamma(x)", 16, 4, 190, of(gamma), of(big.Gamma)},

	{"sincos(x, &t)", 4, 2, 100, of(math.Sin), of(big.Sin)},
	{"sincos(x, &t), t", 4, 2, 100, of(math.Cos), of(big.Cos)},
	{"lgamma_r(x, &i)", 32, 4, 30, of(lgamma), of(big.LogGamma)},
	{expr: "lgamma_r(x, &i), i", span: 30, near: of(gammaSign)},

	{expr: "ceil(x)", span: 9, near: of(math.Ceil)},
	{expr: "copysign(x, y == y ? y : 1)", span: 9, near: math.Copysign},
	{expr: "fabs(x)", span: 9, near: of(math.Abs)},
	{expr: "fdim(x, y)", span: 9, near: fdim},
	{expr: "floor(x)", span: 9, near: of(math.Floor)},
	{expr: "fmax(x, y) + 0", span: 9, near: fmax},
	{expr: "fmin(x, y) + 0", span: 9, near: fmin},
	{expr: "fmod(x, y)", span: 900, near: math.Mod},
	{expr: "fract(x, &t), t", span: 9, near: of(math.Floor)},
	{expr: "frexp(x, &i)", span: 9, near: func(x, _ float64) float64 { return first(math.Frexp(x)) }},
	{expr: "frexp(x, &i), i", span: 9, near: func(x, _ float64) float64 { return float64(second(math.Frexp(x))) }},
	{expr: "ilogb(x)", span: 9, near: func(x, _ float64) float64 { return float64(math.Ilogb(x)) }},
	{expr: "ldexp(x, n)", span: 2200, near: func(x, n float64) float64 { return math.Ldexp(x, int(max(-9999, min(n, 9999)))) }},
	{expr: "logb(x)", span: 9, near: of(math.Logb)},
	{expr: "maxmag(x, y) + 0", span: 9, near: byMagnitude(1, fmax)},
	{expr: "minmag(x, y) + 0", span: 9, near: byMagnitude(-1, fmin)},
	{expr: "modf(x, &t)", span: 9, near: of(fractional)},
	{expr: "modf(x, &t), t", span: 9, near: of(math.Trunc)},
	{expr: "remainder(x, y)", span: 900, near: math.Remainder},
	{expr: "remquo(x, y, &i), i", span: 900, near: quotientBits},
	{expr: "rint(x)", span: 9, near: of(math.RoundToEven)},
	{expr: "round(x)", span: 9, near: of(math.Round)},
	{expr: "sqrt(x)", span: 9, near: of(math.Sqrt)},
	{expr: "trunc(x)", span: 9, near: of(math.Trunc)},
}

// functionsOf returns the functions, with those whose results depend on the format.
func functionsOf(f format) []function {
	return append(functions[:len(functions):len(functions)],
		function{expr: "fract(x, &t)", span: 9, near: func(x, _ float64) float64 {
			if x == 0 || math.IsInf(x, 0) {
				return math.Copysign(0, x)
			}
			return min(x-math.Floor(x), f.next(1, 0))
		}},
		function{expr: "fma(x, y, -x)", span: 9, near: func(x, y float64) float64 { return f.fma(x, y, -x) }},
		function{expr: "nextafter(x, y)", span: 9, near: f.next})
}
