// Powers and roots. A power is exp2(y log2 x), with the logarithm kept as a sum of two numbers,
// since the exponential multiplies its error by up to a thousand.

//@ T=float,double N=all
// __split_log2 returns e + log2(1 + f), and stores a correction to add to it.
// It sums the odd series in s = f / (2 + f), of which the leading terms are exact.
$T __split_log2($T e, $T f, private $T *low) {
	$T c = 2 * M_LOG2E, inverse = 1 / (f + 2), s = f * inverse, s_low = fma(-s, f, fma(s, ($T)-2, f)) * inverse;
	$T z = s * s, cube = z * s, high = s * c;
	$T rest = fma(s, ($T)$[0x1.4ae0cp-25f|0x1.777d0ffda0d24p-55], fma(s, c, -high));
	$T slope = fma(z, c, c);
	if ($B == 64) {
		$T third = 2 / (3 * M_LN2), sum = fma(cube, third, high);
		rest += fma(cube, third, high - sum);
		rest = fma(fma(fma(s, s, -z), s, fma(z, s, -cube)), third, rest);
		high = sum;
		slope = fma(z, slope, c);
	}
	$T sum = e + high;
	*low = fma(__pow_poly(z), cube, fma(s_low, slope, rest) + (e - sum + high));
	return sum;
}

// __wide_log2 does the same for log2(a), of a positive finite a.
$T __wide_log2($T a, private $T *low) {
	$I tiny = a < $[FLT_MIN|DBL_MIN];
	$T normal = tiny ? a * 0x1p64f : a, e = __exponent_of(normal);
	return __split_log2(tiny ? e - 64 : e, __fraction_of(normal), low);
}

// __exp2_product returns factor * exp2(y (high + low)), given t, which is about y (high + low).
$T __exp2_product($T factor, $T y, $T high, $T low, $T t) {
	$T shift = $[0x1.8p23f + 254|0x1.8p52 + 2046], limit = $[200|1200];
	$T k = __fmin(limit, __fmax(-limit, t)) + shift, r = fma(y, low, fma(y, high, shift - k));
	r = fabs(t) >= limit ? ($T)0 : r;
	return __scale(fma(__exp2_poly(r), r, ($T)1) * factor, k);
}

// __power returns a^(y (1 + stretch)) for a >= 0, with the special values of powr.
$T __power($T a, $T y, $T stretch) {
	$T low, high = __wide_log2(a, &low);
	$T whole = a == 0 ? ($T)-INFINITY : a < INFINITY ? high + low : a;
	return __exp2_product(($T)1, y, high, fma(high, stretch, low), y * whole);
}

$T __any_powr($T x, $T y) { return x < 0 ? ($T)NAN : __power(fabs(x), y, ($T)0); }

$T __any_pow($T x, $T y) {
	$T a = fabs(x), most = $[FLT_MAX|DBL_MAX], pairs = y * 0.5f;
	$T r = __power(a, __fmin(most, __fmax(-most, y)), ($T)0);
	r = __flip(r, fabs(pairs - trunc(pairs)) == 0.5f ? as_$U(x) : ($U)0);
	r = (y != trunc(y)) & (x < 0) & (a < INFINITY) ? ($T)NAN : r;
	return (y == 1) | (x == 1) ? x : y == 0 ? ($T)1 : r;
}

$T pown($T x, int$N n) {
	$T y = convert_$T(n), lost = convert_$T(n & ~255) - y + convert_$T(n & 255);
	$T r = __power(fabs(x), y, $B == 32 ? lost / y : ($T)0);
	r = __flip(r, as_$U(x) & convert_$U(n) << ($B - 1));
	return y == 2 ? x * x : y == 1 ? x : y == 0 ? ($T)1 : r;
}

$T rootn($T x, int$N n) {
	$T m = convert_$T(n), y = 1 / m, r = __power(fabs(x), y, fma(-y, m, ($T)1));
	$U odd = convert_$U(n) << ($B - 1);
	r = __flip(r, as_$U(x) & odd);
	return (m == 0) | ((x < 0) & (odd == 0)) ? ($T)NAN : r;
}

// A third of the bits gives y = a^(-1/3) within 4%. The series of (1 - h)^(-1/3) refines that
// without a division, and a last Newton step is on the root itself.
$T cbrt($T x) {
	$T a = fabs(x), third = 1.0 / 3;
	$I ordinary = (a > 0) & (a < INFINITY), tiny = a < 0x1p-60f;
	a = tiny ? a * 0x1p90f : a;
	$U part = (as_$U(a) >> 2) + (as_$U(a) >> 4);
	part += part >> 4;
	part += part >> 8;
	part += part >> 16;
	$T y = as_$T($[0x54a22222u|0x553eeeeeeeeeeeeeUL] - part), h = fma(-a * y, y * y, ($T)1);
	y = fma(y * h, fma(fma(h, ($T)(14.0 / 81), ($T)(2.0 / 9)), h, third), y);
	if ($B == 64)
		y = fma(y * third, fma(-a * y, y * y, ($T)1), y);
	$T z = y * y, r = a * z;
	r = fma(fma(-r * r, r, a), z * third, r);
	r = __flip(tiny ? r * 0x1p-30f : r, as_$U(x));
	return ordinary ? r : x;
}

$T hypot($T x, $T y) {
	$T a = fabs(x), b = fabs(y), most = $[0x1p100f|0x1p1000];
	$U exponent = as_$U(__fmin(__fmax(__fmax(a, b), 1 / most), most)) & as_$U(($T)INFINITY);
	$T down = as_$T((as_$U(($T)1) << 1) - exponent), u = a * down, v = b * down;
	$T r = sqrt(fma(u, u, v * v)) * as_$T(exponent);
	return (a == INFINITY) | (b == INFINITY) ? ($T)INFINITY : r;
}

// Usually x is positive and normal and so is the result, or x is 0 and y is positive.
// A constant exponent of 2 leaves nothing but the product.
//@ F=pow,powr T=float,double N=all
$T $F($T x, $T y) {
	$T low, high = __split_log2(__exponent_of(x), __fraction_of(x), &low), t = y * (high + low);
	$T shift = $[0x1.8p23f + 127|0x1.8p52 + 1023], k = t + shift, r = fma(y, low, fma(y, high, shift - k));
	$T power = fma(__exp2_poly(r), r, ($T)1) * as_$T(as_$U(k) << $[23|52]);
	$U least = as_$U(($T)$[FLT_MIN|DBL_MIN]);
	$I usual = (as_$U(x) - least < as_$U(($T)INFINITY) - least) & (fabs(t) < $[125|1021]);
	$I zero = (as_$U(x) == 0) & (y > 0), rare = !(usual | zero) & (y != 2);
	power = zero | (y == 1) ? x : power;
	if (__builtin_expect(__any(rare), 0))
		power = rare ? __rare_$F(x, y) : power;
	return y == 2 ? __square_for_$F(x) : power;
}

__attribute__((noinline)) $T __rare_$F($T x, $T y) { return __any_$F(x, y); }

//@ T=float,double N=all
$T __square_for_pow($T x) { return x * x; }
$T __square_for_powr($T x) { return x < 0 ? ($T)NAN : x * x; }
