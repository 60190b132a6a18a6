package mathtest

import (
	"math"

	big "github.com/clove-cl/clove/internal/front/builtin/bigmath"
)

// These are what Go's math package lacks, or defines otherwise, or gets wrong near overflow.

func first[A, B any](a A, _ B) A  { return a }
func second[A, B any](_ A, b B) B { return b }

func isOdd(n float64) bool { return math.Abs(math.Mod(n, 2)) == 1 }

func isOrdinary(x float64) bool { return x != 0 && x-x == 0 }

func exp(x float64) float64 { return math.Exp(x/2) * math.Exp(x/2) }

func log(x float64) float64 {
	if 0 < x && x < 0x1p-1000 {
		return math.Log(x*0x1p100) - 100*math.Ln2
	}
	return math.Log(x)
}

func hyperbolic(f func(float64) float64) func(x, _ float64) float64 {
	return func(x, _ float64) float64 {
		if math.Abs(x) > 700 {
			return f(x/2) * 2 * math.Abs(f(x/2))
		}
		return f(x)
	}
}

func atan2(y, x float64) float64 { return math.Copysign(math.Atan2(y, x), y) }

func pow(x, y float64) float64 {
	if r := math.Pow(x, y); !isOrdinary(x) || !isOrdinary(y) || math.IsNaN(r) {
		return r
	}
	return withSignIfOdd(exp(y*log(math.Abs(x))), x, y)
}

func rootn(x, n float64) float64 {
	if n == 0 || x < 0 && !isOdd(n) {
		return math.NaN()
	}
	return withSignIfOdd(exp(log(math.Abs(x))/n), x, n)
}

func withSignIfOdd(r, x, n float64) float64 {
	if isOdd(n) {
		return math.Copysign(r, x)
	}
	return r
}

func sinpi(x float64) float64 {
	r := math.Remainder(x, 2)
	if math.Abs(r) > 0.5 {
		r = math.Copysign(1, r) - r
	}
	if r == 0 {
		return math.Copysign(0, x)
	}
	return math.Sin(r * math.Pi)
}

func cospi(x float64) float64 { return sinpi(0.5 - math.Abs(math.Remainder(x, 2))) }

func lgamma(x float64) float64 {
	if math.IsInf(x, 0) {
		return math.Inf(1)
	}
	return first(math.Lgamma(x))
}

func gamma(x float64) float64 {
	if x < -100 && x != math.Floor(x) {
		return gammaSign(x) * exp(lgamma(x))
	}
	return math.Gamma(x)
}

func gammaSign(x float64) float64 {
	switch {
	case x <= 0 && x == math.Floor(x):
		return 0
	case x < 0 && isOdd(math.Floor(x)):
		return -1
	}
	return 1
}

func fdim(x, y float64) float64 {
	if x <= y {
		return 0
	}
	return x - y
}

// fmax and fmin give only positive zeros, since either zero is allowed.
func fmax(x, y float64) float64 {
	if x > y || math.IsNaN(y) {
		return x + 0
	}
	return y + 0
}

func fmin(x, y float64) float64 { return 0 - fmax(-x, -y) }

func byMagnitude(sign float64, tie func(x, y float64) float64) func(x, y float64) float64 {
	return func(x, y float64) float64 {
		switch a, b := sign*math.Abs(x), sign*math.Abs(y); {
		case a > b:
			y = x
		case b > a:
			x = y
		}
		return tie(x, y)
	}
}

func fractional(x float64) float64 {
	if math.IsInf(x, 0) {
		return math.Copysign(0, x)
	}
	return math.Copysign(x-math.Trunc(x), x)
}

// quotientBits returns the sign and the low seven bits of x / y rounded to even.
func quotientBits(x, y float64) float64 {
	if !isOrdinary(x) || !isOrdinary(y) {
		return 0
	}
	rest := math.Mod(x, 128*y)
	q := big.Of(rest).Sub(big.Of(math.Remainder(rest, y))).Over(y).Round().Float()
	return float64(int(q) % 128)
}

func bigAcos(x, _ big.Num) big.Num { return big.Pi().Scale(-1).Sub(big.Asin(x)) }

func bigAsinh(x, _ big.Num) big.Num {
	z := x.Mul(x)
	return big.Log1p(x.Abs().Add(z.Div(z.Plus(1).Sqrt().Plus(1)))).Times(float64(x.Sign()))
}

func bigAtan2(y, x big.Num) big.Num {
	if x.Sign() < 0 {
		return big.Atan(y.Div(x)).Add(big.Pi().Times(float64(y.Sign())))
	}
	return big.Atan(y.Div(x))
}

func bigPow(x, y big.Num) big.Num {
	return big.Pow(x.Abs(), y).Times(withSignIfOdd(1, x.Float(), y.Float()))
}

func bigRootn(x, n big.Num) big.Num { return big.Pow(x.Abs(), n.Inv()).Times(float64(x.Sign())) }
