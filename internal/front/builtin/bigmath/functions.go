package bigmath

import (
	"math"
	"sync"
)

// wideBits is enough to reduce the largest double modulo pi.
const wideBits = 1536

// WidePi returns pi to 1536 bits, by Machin's formula.
var WidePi = sync.OnceValue(func() Num {
	one := Of(1).withBits(wideBits)
	return oddSeries(one.Over(5), -1).Times(16).Sub(oddSeries(one.Over(239), -1).Times(4))
})

// Pi returns pi.
func Pi() Num { return WidePi().withBits(Bits) }

// Ln2 returns the natural logarithm of 2.
var Ln2 = sync.OnceValue(func() Num { return oddSeries(Of(3).Inv(), 1).Scale(1) })

// Ln10 returns the natural logarithm of 10.
var Ln10 = sync.OnceValue(func() Num { return Log(Of(10)) })

// oddSeries returns atanh(x) if sign is 1, and atan(x) if it is -1, for a small x.
func oddSeries(x Num, sign float64) Num {
	power, square := x, x.Mul(x).Times(sign)
	return series(x, func(_ Num, i float64) Num {
		power = power.Mul(square)
		return power.Over(2*i + 1)
	})
}

// Exp returns e^x, for |x| < 2^30.
func Exp(x Num) Num {
	n := x.Div(Ln2()).Round()
	return Expm1(x.Sub(n.Mul(Ln2()))).Plus(1).Scale(int(n.Float()))
}

// Expm1 returns e^x - 1.
func Expm1(x Num) Num {
	if x.Exponent() > 0 {
		return Exp(x).Plus(-1)
	}
	return series(x, func(term Num, i float64) Num { return term.Mul(x).Over(i + 1) })
}

// Log returns the natural logarithm of x.
func Log(x Num) Num {
	n := x.Times(math.Sqrt2).Exponent() - 1
	return Log1p(x.Scale(-n).Plus(-1)).Add(Ln2().Times(float64(n)))
}

// Log1p returns log(1 + x).
func Log1p(x Num) Num {
	if x.Exponent() >= 0 {
		return Log(x.Plus(1))
	}
	return oddSeries(x.Div(x.Plus(2)), 1).Scale(1)
}

// Pow returns x^y, for a positive x.
func Pow(x, y Num) Num { return Exp(Log(x).Mul(y)) }

// Sinh returns the hyperbolic sine of x.
func Sinh(x Num) Num { return Expm1(x).Sub(Expm1(x.Neg())).Scale(-1) }

// Cosh returns the hyperbolic cosine of x.
func Cosh(x Num) Num { return Exp(x).Add(Exp(x.Neg())).Scale(-1) }

// SinPi returns sin(pi x).
func SinPi(x Num) Num {
	n := x.Round()
	r := x.Sub(n).withBits(Bits).Mul(Pi())
	if half := n.Scale(-1); half.Sub(half.Trunc()).Sign() != 0 {
		r = r.Neg()
	}
	square := r.Mul(r)
	return series(r, func(term Num, i float64) Num { return term.Mul(square).Over(-2 * i * (2*i + 1)) })
}

// CosPi returns cos(pi x).
func CosPi(x Num) Num { return SinPi(x.withBits(wideBits).Plus(0.5)) }

// Sin returns the sine of x.
func Sin(x Num) Num { return SinPi(x.Div(WidePi())) }

// Cos returns the cosine of x.
func Cos(x Num) Num { return CosPi(x.Div(WidePi())) }

// Atan returns the arc tangent of x.
func Atan(x Num) Num {
	if x.Exponent() > -3 {
		return Atan(x.Div(x.Mul(x).Plus(1).Sqrt().Plus(1))).Scale(1)
	}
	return oddSeries(x, -1)
}

// Asin returns the arc sine of x.
func Asin(x Num) Num { return Atan(x.Div(Of(1).Sub(x.Mul(x)).Sqrt().Plus(1))).Scale(1) }

// Erf returns the error function of x.
func Erf(x Num) Num {
	if x.Exponent() > 3 {
		return Of(1).Sub(Erfc(x))
	}
	square := x.Mul(x)
	sum := series(x, func(term Num, i float64) Num { return term.Mul(square).Over(i + 0.5) })
	return sum.Mul(Exp(square.Neg())).Div(Pi().Sqrt()).Scale(1)
}

// Erfc returns 1 - Erf(x), for |x| < 2^15.
func Erfc(x Num) Num {
	switch {
	case x.Exponent() <= 3:
		return Of(1).Sub(Erf(x))
	case x.Sign() < 0:
		return Of(2).Sub(Erfc(x.Neg()))
	}
	fraction := x // Laplace's continued fraction
	for i := 80.0; i > 0; i-- {
		fraction = x.Add(Of(i / 2).Div(fraction))
	}
	return Exp(x.Mul(x).Neg()).Div(fraction.Mul(Pi().Sqrt()))
}

// stirlingTerms holds B(2k) / (2k (2k-1)), where B are Bernoulli's numbers.
var stirlingTerms = sync.OnceValue(func() (terms []Num) {
	var row []Num // of the Akiyama-Tanigawa triangle
	for m := range 41 {
		row = append(row, Of(1).withBits(wideBits).Over(float64(m+1)))
		for j := m; j > 0; j-- {
			row[j-1] = row[j-1].Sub(row[j]).Times(float64(j))
		}
		if m > 0 && m%2 == 0 {
			terms = append(terms, row[0].Over(float64(m*(m-1))).withBits(Bits))
		}
	}
	return terms
})

// LogGamma returns log |gamma(x)|.
func LogGamma(x Num) Num {
	if x.Sign() < 0 {
		return Log(Pi().Div(SinPi(x).Abs())).Sub(LogGamma(Of(1).Sub(x)))
	}
	product := Of(1)
	for ; x.Exponent() < 7; x = x.Plus(1) {
		product = product.Mul(x)
	}
	sum := x.Plus(-0.5).Mul(Log(x)).Sub(x).Add(Log(Pi().Scale(1).Sqrt().Div(product)))
	power := x
	for _, term := range stirlingTerms() {
		sum, power = sum.Add(term.Div(power)), power.Mul(x).Mul(x)
	}
	return sum
}

// Gamma returns the gamma function of x, for |x| < 2^20.
func Gamma(x Num) Num {
	if x.Sign() < 0 && SinPi(x).Sign() < 0 {
		return Exp(LogGamma(x)).Neg()
	}
	return Exp(LogGamma(x))
}
