package main

import (
	"math"

	big "github.com/clove-cl/clove/internal/front/builtin/bigmath"
)

// A target gives what a polynomial should be at x, and the weight that turns an error there into
// the relative error of the function that uses it.
type target func(x big.Num) (want, weight big.Num)

// A shape is a polynomial's interval and number of coefficients. With none it is not made.
type shape struct {
	from, to float64
	terms    int
}

type polynomial struct {
	name, meaning string
	target        target
	float, double shape
}

// tail returns the target of P in f(x) = head(x) + factor(x) P(x).
func tail(parts func(x big.Num) (f, head, factor big.Num)) target {
	return func(x big.Num) (want, weight big.Num) {
		f, head, factor := parts(x)
		return f.Sub(head).Div(factor), factor.Div(f).Abs()
	}
}

type function = func(big.Num) big.Num

// whole is the target of P in f(x) = P(x).
func whole(f function) target {
	return tail(func(x big.Num) (_, _, _ big.Num) { return f(x), big.Of(0), big.Of(1) })
}

// linear is the target of P in f(x) = constant + x P(x).
func linear(constant float64, f function) target {
	return tail(func(x big.Num) (_, _, _ big.Num) { return f(x), big.Of(constant), x })
}

// quadratic is the target of P in f(x) = x + x^2 P(x).
func quadratic(f function) target {
	return tail(func(x big.Num) (_, _, _ big.Num) { return f(x), x, x.Mul(x) })
}

// odd is the target of P in f(x) = x + x^3 P(x^2).
func odd(f function) target { return linear(1, ofRoot(func(x big.Num) big.Num { return f(x).Div(x) })) }

func ofRoot(f function) function { return func(z big.Num) big.Num { return f(z.Sqrt()) } }

func power(base func() big.Num) target {
	return linear(1, func(x big.Num) big.Num { return big.Exp(x.Mul(base())) })
}

func logarithm(base func() big.Num) target {
	return linear(0, func(x big.Num) big.Num { return big.Log1p(x).Div(base()) })
}

// log2Ratio is the target of P in log2((1+s) / (1-s)) = 2s/ln 2 + s^3 (cubic + P(s^2)).
func log2Ratio(cubic float64) target {
	return tail(func(z big.Num) (_, _, _ big.Num) {
		s := z.Sqrt()
		f := big.Log1p(s).Sub(big.Log1p(s.Neg())).Div(big.Ln2().Mul(s))
		return f, big.Of(2).Div(big.Ln2()).Add(z.Times(cubic)), z
	})
}

// erfExponent is the target of P in erf(x) = -expm1(x P(x)). The weight has a floor, since where erf
// is all but 1 the polynomial must still not stray.
func erfExponent(floor float64) target {
	return func(x big.Num) (want, weight big.Num) {
		erfc := big.Erfc(x)
		return big.Log(erfc).Div(x), erfc.Plus(floor).Mul(x).Div(big.Erf(x))
	}
}

// scaledErfc gives (x + k) exp(x^2) erfc(x) as a function of t = (x - k) / (x + k).
func scaledErfc(k float64) target {
	return whole(func(t big.Num) big.Num {
		x := t.Plus(1).Times(k).Div(big.Of(1).Sub(t))
		return big.Erfc(x).Mul(big.Exp(x.Mul(x))).Mul(x.Plus(k))
	})
}

func stirlingFactor(t big.Num) big.Num {
	x := t.Inv()
	return big.Exp(big.LogGamma(x).Sub(x.Plus(-0.5).Mul(big.Log(x).Plus(-1))))
}

func inverseGamma(x big.Num) big.Num { return big.Gamma(x.Plus(1)).Inv() }

const (
	halfLn2  = 0.3466
	logFrom  = 1/math.Sqrt2 - 1
	logTo    = math.Sqrt2 - 1
	ratioTo  = 0.02944 // ((sqrt 2 - 1) / (sqrt 2 + 1))^2
	eighth   = 0.617   // (pi/4)^2
	eighthF  = 0.69    // wider, since a float's quadrant can be off near its ends
	quarter  = 2.468   // (pi/2)^2
	halfLog2 = 0.1506
)

// files holds the polynomials by the file that they go to.
var files = map[string][]polynomial{
	"math_poly_exp.cl": {
		{"exp", "exp(x) = 1 + x P(x)", linear(1, big.Exp), shape{-halfLn2, halfLn2, 5}, shape{-halfLn2, halfLn2, 11}},
		{"exp2", "exp2(x) = 1 + x P(x)", power(big.Ln2), shape{-0.5, 0.5, 5}, shape{-0.5, 0.5, 11}},
		{"exp10", "exp10(x) = 1 + x P(x)", power(big.Ln10), shape{-halfLog2, halfLog2, 6}, shape{-halfLog2, halfLog2, 11}},
		{"expm1", "expm1(x) = x + x^2 P(x)", quadratic(big.Expm1), shape{-halfLn2, halfLn2, 5}, shape{-halfLn2, halfLn2, 10}},
		{"sinh", "sinh(x) = x + x^3 P(x^2)", odd(big.Sinh), shape{0, halfLn2 * halfLn2, 3}, shape{0, halfLn2 * halfLn2, 5}},
		{"cosh", "cosh(x) = 1 + x^2 P(x^2)", linear(1, ofRoot(big.Cosh)), shape{0, halfLn2 * halfLn2, 3}, shape{0, halfLn2 * halfLn2, 5}},
		{"native_exp2", "exp2(x) = 1 + x P(x)", power(big.Ln2), shape{-0.5, 0.5, 4}, shape{}},
	},
	"math_poly_log.cl": {
		{"log", "log1p(x) = x + x^2 P(x)", quadratic(big.Log1p), shape{logFrom, logTo, 8}, shape{logFrom, logTo, 19}},
		{"log2", "log2(1 + x) = x P(x)", logarithm(big.Ln2), shape{logFrom, logTo, 9}, shape{logFrom, logTo, 20}},
		{"log10", "log10(1 + x) = x P(x)", logarithm(big.Ln10), shape{logFrom, logTo, 9}, shape{logFrom, logTo, 20}},
		{"log1p", "log1p(x) = x + x^2 P(x)", quadratic(big.Log1p), shape{-0.25, 0.5, 9}, shape{-0.25, 0.5, 20}},
		{"pow", "log2((1+x) / (1-x)) = 2x/ln 2 + x^3 P(x^2)", log2Ratio(0), shape{0, ratioTo, 3}, shape{}},
		{"pow", "log2((1+x) / (1-x)) = 2x/ln 2 + x^3 (2/(3 ln 2) + P(x^2))", log2Ratio(2 / (3 * math.Ln2)), shape{}, shape{0, ratioTo, 8}},
		{"native_log2", "log2(1 + x) = x P(x)", logarithm(big.Ln2), shape{logFrom, logTo, 6}, shape{}},
	},
	"math_poly_trig.cl": {
		{"sin", "sin(x) = x + x^3 P(x^2)", odd(big.Sin), shape{0, eighthF, 3}, shape{0, eighth, 6}},
		{"cos", "cos(x) = 1 + x^2 P(x^2)", linear(1, ofRoot(big.Cos)), shape{0, eighthF, 3}, shape{0, eighth, 6}},
		{"asin", "asin(x) = x + x^3 P(x^2)", odd(big.Asin), shape{0, 0.25, 5}, shape{0, 0.25, 12}},
		{"atan", "atan(x) = x + x^3 P(x^2)", odd(big.Atan), shape{0, 1, 8}, shape{0, 1, 19}},
		{"native_sin", "sin(x) = x + x^3 P(x^2)", odd(big.Sin), shape{0, quarter, 4}, shape{}},
	},
	"math_poly_special.cl": {
		{"erf", "erf(x) = -expm1(x P(x))", erfExponent(0x1p-14), shape{0, 4, 8}, shape{}},
		{"erf", "erf(x) = -expm1(x P(x))", erfExponent(0x1p-42), shape{}, shape{0, 6, 21}},
		{"erfc", "erfc(x) = exp(-x^2) P((x-2) / (x+2)) / (x+2)", scaledErfc(2), shape{-1, 0.68, 9}, shape{}},
		{"erfc", "erfc(x) = exp(-x^2) P((x-4) / (x+4)) / (x+4)", scaledErfc(4), shape{}, shape{-1, 0.75, 21}},
		{"gamma", "1 / gamma(1 + x) = 1 + x P(x)", linear(1, inverseGamma), shape{-0.5, 0.5, 8}, shape{-0.5, 0.5, 15}},
		{"stirling", "gamma(x) = (x/e)^(x - 1/2) P(1/x)", whole(stirlingFactor), shape{0, 1.0 / 12, 4}, shape{0, 1.0 / 12, 9}},
	},
}
