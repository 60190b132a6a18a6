package bigmath

import (
	"math"
	"testing"
)

func TestAgainstPackageMath(t *testing.T) {
	for name, f := range map[string]struct {
		big   func(Num) Num
		small func(float64) float64
	}{
		"exp": {Exp, math.Exp}, "expm1": {Expm1, math.Expm1}, "log": {Log, math.Log}, "log1p": {Log1p, math.Log1p},
		"sin": {Sin, math.Sin}, "cos": {Cos, math.Cos}, "asin": {Asin, math.Asin}, "atan": {Atan, math.Atan},
		"sinh": {Sinh, math.Sinh}, "cosh": {Cosh, math.Cosh},
		"erf": {Erf, math.Erf}, "erfc": {Erfc, math.Erfc}, "gamma": {Gamma, math.Gamma},
	} {
		for _, x := range []float64{-9.5, -2.25, -0.7, 1e-200, 0.3, 1, 7.9, 8.1, 25} {
			if want := f.small(x); !math.IsNaN(want) {
				if got := f.big(Of(x)).Float(); math.Abs(got-want) > 1e-14*math.Abs(want) {
					t.Errorf("%s(%v) = %v, want %v", name, x, got, want)
				}
			}
		}
	}
}

// Identities show the bits that a float64 cannot.
func TestIdentities(t *testing.T) {
	x, huge := Of(0.3), Of(1e300)
	for name, sides := range map[string][2]Num{
		"exp of log":    {Exp(Log(huge)), huge},
		"asin of sin":   {Asin(Sin(x)), x},
		"atan of 1":     {Atan(Of(1)).Times(4), Pi()},
		"double angle":  {Sin(huge.Times(2)), Sin(huge).Mul(Cos(huge)).Times(2)},
		"gamma of 1/2":  {Gamma(Of(0.5)), Pi().Sqrt()},
		"erfc's switch": {Erfc(Of(8)), Erfc(Of(8).Plus(-0x1p-200))},
	} {
		if sides[0].Div(sides[1]).Plus(-1).Exponent() > -Bits/2 {
			t.Errorf("%s: off by %v", name, sides[0].Div(sides[1]).Plus(-1).Float())
		}
	}
}
