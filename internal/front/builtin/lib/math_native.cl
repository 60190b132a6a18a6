// The native_ functions trade accuracy and the ends of the range for speed; docs/math.md says how
// much. The half_ functions must get every special value right, so they are the full ones.

//@ F=native,half T=float N=all
$T $F_divide($T x, $T y) { return x / y; }
$T $F_recip($T x) { return 1 / x; }
$T $F_sqrt($T x) = sqrt;
$T $F_rsqrt($T x) = rsqrt;

//@ F=cos,exp,exp2,exp10,log,log2,log10,sin,tan T=float N=all
$T half_$F($T x) { return $F(x); }

//@ T=float N=all
$T half_powr($T x, $T y) { return powr(x, y); }

// The exponents -127 and 128 make the scale zero and infinity.
$T native_exp2($T x) {
	x = __fmin(($T)128, __fmax(($T)-127, x));
	$T shift = 0x1.8p23f + 127, k = x + shift, r = x - (k - shift);
	return fma(__native_exp2_poly(r), r, ($T)1) * as_$T(as_$U(k) << 23);
}

$T native_log2($T x) {
	$I e = (as_$I(x) - as_$I(($T)M_SQRT1_2_F)) >> 23;
	$T f = as_$T(as_$I(x) - (e << 23)) - 1, y = fma(__native_log2_poly(f), f, convert_$T(e));
	return x <= 0 ? ($T)-INFINITY : y;
}

$T native_exp($T x) { return native_exp2(x * M_LOG2E_F); }
$T native_exp10($T x) { return native_exp2(x * (float)(M_LN10 / M_LN2)); }
$T native_log($T x) { return native_log2(x) * M_LN2_F; }
$T native_log10($T x) { return native_log2(x) * (float)(M_LN2 / M_LN10); }
$T native_powr($T x, $T y) { return native_exp2(native_log2(x) * y); }

// __native_sine returns the sine of x - n pi, negated where k's lowest bit is set.
$T __native_sine($T x, $T n, $T k) {
	$T r = fma(n, ($T)0x1.777a5cp-24f, fma(n, ($T)-M_PI_F, x)), z = r * r;
	return as_$T(as_$U(fma(__native_sin_poly(z), z * r, r)) ^ as_$U(k) << 31);
}

$T native_sin($T x) {
	$T k = fma(x, ($T)M_1_PI_F, ($T)0x1.8p23f);
	return __native_sine(x, k - 0x1.8p23f, k);
}

$T native_cos($T x) {
	$T k = fma(x, ($T)M_1_PI_F, ($T)0.5f) + 0x1.8p23f;
	return __native_sine(x, k - 0x1.8p23f - 0.5f, k);
}

$T native_tan($T x) { return native_sin(x) / native_cos(x); }
