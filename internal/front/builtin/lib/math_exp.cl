// Exponentials and hyperbolic functions. Each splits its argument into n ln 2 + r with a small r,
// takes a polynomial of r, and scales that by 2^n.

//@ T=float,double N=all
// __scale returns x * 2^n, given k = n + $[0x1.8p23f + 254|0x1.8p52 + 2046]. Two factors, each of
// half the exponent, reach past both ends of the range, so overflow and underflow need no test.
$T __scale($T x, $T k) {
	$U half_way = as_$U(k) >> 1 << $[23|52];
	return x * as_$T(half_way) * as_$T((as_$U(k) << $[23|52]) - half_way);
}

// __less_ln2 returns x - n ln 2.
$T __less_ln2($T x, $T n) {
	return fma(n, ($T)$[0x1.05c61p-29f|-0x1.abc9e3b39803fp-56], fma(n, ($T)-M_LN2, x));
}

$T exp($T x) {
	$T shift = $[0x1.8p23f + 254|0x1.8p52 + 2046], limit = $[128|1000];
	x = __fmin(limit, __fmax(-limit, x));
	$T k = fma(x, ($T)M_LOG2E, shift), r = __less_ln2(x, k - shift);
	return __scale(fma(__exp_poly(r), r, ($T)1), k);
}

$T exp2($T x) {
	$T shift = $[0x1.8p23f + 254|0x1.8p52 + 2046], limit = $[200|1200];
	x = __fmin(limit, __fmax(-limit, x));
	$T k = x + shift, r = x - (k - shift);
	return __scale(fma(__exp2_poly(r), r, ($T)1), k);
}

$T exp10($T x) {
	$T shift = $[0x1.8p23f + 254|0x1.8p52 + 2046], limit = $[60|400];
	x = __fmin(limit, __fmax(-limit, x));
	$T k = fma(x, ($T)(M_LN10 / M_LN2), shift), n = k - shift;
	$T r = fma(n, ($T)$[-0x1.344136p-2f|-0x1.34413509f79ffp-2], x);
	r = fma(n, ($T)$[0x1.ec10cp-27f|0x1.9dc1da994fd21p-59], r);
	return __scale(fma(__exp10_poly(r), r, ($T)1), k);
}

// __half_expm1 returns expm1(x) / 2 for x from -80 to just past overflow.
$T __half_expm1($T x) {
	$T shift = $[0x1.8p23f + 126|0x1.8p52 + 1022];
	$T k = fma(x, ($T)M_LOG2E, shift), r = __less_ln2(x, k - shift);
	$T scale = as_$T(as_$U(k) << $[23|52]);
	return fma(fma(__expm1_poly(r), r * r, r), scale, scale - 0.5f);
}

$T expm1($T x) {
	$T y = __half_expm1(__fmin(($T)$[89|710], __fmax(($T)-40, x)));
	return fabs(x) < 0x1p-60f ? x : y + y;
}

$T tanh($T x) {
	$T a = fabs(x), y = __half_expm1(__fmin(($T)40, a + a));
	return __flip(y / (y + 1), as_$U(x));
}

// __hyperbolic returns (e^a + sign e^-a) / 2 for a >= 0. With w = sign 4^-n that is
// 2^(n-1) ((1 + w) cosh r + (1 - w) sinh r), which needs no division and cancels little.
$T __hyperbolic($T a, $t sign) {
	$T shift = $[0x1.8p23f + 253|0x1.8p52 + 2045];
	a = __fmin(($T)$[128|1000], a);
	$T k = fma(a, ($T)M_LOG2E, shift), n = k - shift, r = __less_ln2(a, n), z = r * r;
	$T w = as_$T(as_$U(fma(__fmin(n, ($T)40), ($T)-2, ($T)($[0x1.8p23f + 127|0x1.8p52 + 1023]))) << $[23|52]);
	$T even = fma(w, ($T)sign, ($T)1), odd = fma(w, ($T)-sign, ($T)1);
	$T y = fma(fma(__sinh_poly(z), z * r, r), odd, even);
	return __scale(fma(__cosh_poly(z), z * even, y), k);
}

$T sinh($T x) { return __flip(__hyperbolic(fabs(x), ($t)-1), as_$U(x)); }
$T cosh($T x) { return __hyperbolic(fabs(x), ($t)1); }
