// Package bigmath computes elementary and special functions to far more bits than a double has.
// It is what the math library's polynomials are fitted to, and what its tests compare with.
//
// It is written to be plainly right rather than fast: each function reduces its argument and sums
// a series. Arguments must be finite and inside the function's domain.
package bigmath

import "math/big"

// Bits is the precision of a Num. Every function gets at least half of these right.
const Bits = 256

// Num is an immutable number.
type Num struct{ f *big.Float }

// Of returns x as a Num.
func Of(x float64) Num { return Num{fresh().SetFloat64(x)} }

func fresh() *big.Float { return new(big.Float).SetPrec(Bits) }

// Add returns x + y. Like the other operations, it has the precision of its more precise operand.
func (x Num) Add(y Num) Num { return Num{new(big.Float).Add(x.f, y.f)} }

// Sub returns x - y.
func (x Num) Sub(y Num) Num { return Num{new(big.Float).Sub(x.f, y.f)} }

// Mul returns x * y.
func (x Num) Mul(y Num) Num { return Num{new(big.Float).Mul(x.f, y.f)} }

// Div returns x / y.
func (x Num) Div(y Num) Num { return Num{new(big.Float).Quo(x.f, y.f)} }

// Plus returns x + y.
func (x Num) Plus(y float64) Num { return x.Add(Of(y)) }

// Times returns x * y.
func (x Num) Times(y float64) Num { return x.Mul(Of(y)) }

// Over returns x / y.
func (x Num) Over(y float64) Num { return x.Div(Num{big.NewFloat(y)}) }

// Neg returns -x.
func (x Num) Neg() Num { return Num{new(big.Float).Neg(x.f)} }

// Abs returns |x|.
func (x Num) Abs() Num { return Num{new(big.Float).Abs(x.f)} }

// Inv returns 1 / x.
func (x Num) Inv() Num { return Of(1).Div(x) }

// Sqrt returns the square root of x.
func (x Num) Sqrt() Num { return Num{fresh().Sqrt(x.f)} }

// Scale returns x * 2^n.
func (x Num) Scale(n int) Num { return Num{new(big.Float).SetMantExp(x.f, n)} }

// Exponent returns n such that 2^(n-1) <= |x| < 2^n, or the lowest of all for 0.
func (x Num) Exponent() int {
	if x.Sign() == 0 {
		return big.MinExp
	}
	return x.f.MantExp(nil)
}

// Sign returns -1, 0 or 1.
func (x Num) Sign() int { return x.f.Sign() }

// Less reports whether x < y.
func (x Num) Less(y Num) bool { return x.f.Cmp(y.f) < 0 }

// Float returns the nearest float64.
func (x Num) Float() float64 {
	f, _ := x.f.Float64()
	return f
}

// Trunc returns x rounded toward zero.
func (x Num) Trunc() Num {
	i, _ := x.f.Int(nil)
	return Num{new(big.Float).SetPrec(x.f.Prec()).SetInt(i)}
}

// Round returns the nearest integer, with halves rounded away from zero.
func (x Num) Round() Num { return x.Plus(0.5 * float64(x.Sign())).Trunc() }

func (x Num) withBits(bits uint) Num { return Num{new(big.Float).SetPrec(bits).Set(x.f)} }

// series sums first + next(first, 1) + next(that, 2) + ... until the terms no longer count.
func series(first Num, next func(term Num, i float64) Num) Num {
	sum := first
	for term, i := first, 1.0; term.Sign() != 0 && term.Exponent() > sum.Exponent()-int(sum.f.Prec()); i++ {
		term = next(term, i)
		sum = sum.Add(term)
	}
	return sum
}
