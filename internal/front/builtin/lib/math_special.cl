// The error and gamma functions.

//@ T=float,double N=all
$T erf($T x) {
	$T a = __fmin(($T)$[4|6], fabs(x));
	return copysign(__half_expm1(a * __erf_poly(a)) * 2, x);
}

$T erfc($T x) {
	$T a = __fmin(($T)$[10.5f|28], fabs(x)), centre = $[2|4], inverse = 1 / (a + centre);
	$T y = __erfc_poly(fma(inverse, -2 * centre, ($T)1)) * inverse, z = a * a;
	y = fma(fma(-a, a, z), y, y) * exp(-z);
	return a < 0x1p-60f ? ($T)1 : x < 0 ? 2 - y : y;
}

// Below 12 in magnitude, gamma(x) comes from gamma(1 + r) with r = x - rint(x), by factors that are
// all exact; so are small factorials, therefore. Beyond that Stirling's formula holds, reflected for
// a negative x.
//@ T=float,double N=all lanewise
$T tgamma($T x) {
	$T a = fabs(x), y;
	if (a < 12) {
		$T r = x - rint(x), inverse = fma(__gamma_poly(r), r, ($T)1), product = __gamma_factors(x);
		y = rint(x) > 0 ? product / inverse : 1 / (product * inverse);
	} else {
		a = __fmin(($T)1000, a);
		$T low, log2a = __wide_log2(a, &low), high = log2a - ($T)M_LOG2E;
		low += log2a - high - ($T)M_LOG2E - $[0x1.4ae0cp-26f|0x1.777d0ffda0d24p-56];
		$T factor = __stirling_poly(1 / a), power = copysign(a - 0.5f, x);
		if (x < 0)
			factor = ($T)M_PI / (a * sinpi(x) * factor);
		y = __exp2_product(factor, power, high, low, power * (high + low));
	}
	return x < 0 && x == rint(x) ? NAN : y;
}

$T lgamma($T x) {
	$T a = fabs(x), y;
	if (a < 12) {
		$T r = x - rint(x), factors = log(fabs(__gamma_factors(x)));
		y = (rint(x) > 0 ? factors : -factors) - log1p(__gamma_poly(r) * r);
	} else {
		$T factor = __stirling_poly(1 / a);
		if (x < 0)
			factor *= fabs(a * sinpi(a)) * ($T)M_1_PI;
		y = fma(a - 0.5f, log(a) - 1, log(factor));
		y = x < 0 ? -y : y;
	}
	return a == INFINITY || (x < 0 && x == rint(x)) ? INFINITY : y;
}

// __gamma_factors returns the product that takes gamma(1 + r) up to gamma(x), or gamma(x) up to it.
//@ T=float,double
$t __gamma_factors($t x) {
	$t n = rint(x), product = n > 0 ? 1 : x;
	for ($t i = 1; i < n; i++)
		product *= x - i;
	for ($t i = -1; i >= n; i--)
		product *= x - i;
	return product;
}

//@ T=float,double N=all A=writable
$T lgamma_r($T x, $A int$N *sign) {
	$T low = floor(x), pairs = low * 0.5f;
	$T below = x == low ? ($T)0 : pairs == floor(pairs) ? ($T)1 : ($T)-1;
	*sign = convert_int$N(x <= 0 ? below : ($T)1);
	return lgamma(x);
}
