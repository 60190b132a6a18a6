// Sine, cosine and tangent. Each splits its argument into n pi/2 + r, and picks the sine or the
// cosine of r by the quadrant n. A kernel that wants both of one angle shares all but that choice.

//@ T=float,double N=all
// __sine returns sin(r + quadrant pi/2).
$T __sine($T r, $U quadrant) {
	$T z = r * r, s = fma(__sin_poly(z), z * r, r), c = fma(__cos_poly(z), z, ($T)1);
	return __flip((quadrant & 1) == 0 ? s : c, quadrant << ($B - 2));
}

// __shifted_sine returns sin(a + turn pi/2) for a >= 0.
$T __shifted_sine($T a, $u turn) {
	$T shift = $[0x1.8p23f|0x1.8p52], k = fma(a, ($T)M_2_PI, shift), n = k - shift;
	$T r = fma(n, ($T)-M_PI_2, a);
	r = fma(n, ($T)$[0x1.777a5cp-25f|-0x1.1a62633145c07p-54], r);
	r = fma(n, ($T)$[0x1.ee59dap-50f|0x1.f1976b7ed8fbcp-110], r);
	$T y = __sine(r, as_$U(k) + turn);
	$I huge = a >= $[0x1p20f|0x1p40];
	if (__builtin_expect(__any(huge), 0))
		y = huge ? __huge_sine(a, turn) : y;
	return y;
}

$T sin($T x) { return __flip(__shifted_sine(fabs(x), ($u)0), as_$U(x)); }
$T cos($T x) { return __shifted_sine(fabs(x), ($u)1); }
$T tan($T x) { return sin(x) / cos(x); }

// __shifted_sine_pi returns sin(a pi + turn pi/2) for a >= 0. Its zeros are positive.
$T __shifted_sine_pi($T a, $u turn) {
	$T shift = $[0x1.8p23f|0x1.8p52], t = fma(rint(a * 0.5f), ($T)-2, a);
	$T k = fma(t, ($T)2, shift), r = fma(k - shift, ($T)-0.5f, t);
	r = fma(r, ($T)M_PI, r * $[-0x1.777a5cp-24f|0x1.1a62633145c07p-53]);
	return __sine(r, as_$U(k) + turn) + 0;
}

$T sinpi($T x) { return __flip(__shifted_sine_pi(fabs(x), ($u)0), as_$U(x)); }
$T cospi($T x) { return __shifted_sine_pi(fabs(x), ($u)1); }
$T tanpi($T x) { return sinpi(x) / cospi(x); }

//@ T=float,double N=all A=writable
$T sincos($T x, $A $T *cosine) {
	*cosine = cos(x);
	return sin(x);
}

// A float times 26 bits of 2/pi is exact in a double, and so is the sum of such products for as
// long as whole quadrants are taken out of it.
//@ T=float N=all lanewise
__attribute__((noinline)) $T __huge_sine($T a, uint turn) {
	double quadrants = 0, rest = 0;
	for (int i = 0; i < 8; i++) {
		double product = a * __two_over_pi_piece(i);
		rest += fma(rint(product * 0.25), -4.0, product);
		quadrants += rint(rest);
		rest -= rint(rest);
	}
	return __sine((float)(rest * M_PI_2), as_uint((float)quadrants + 0x1.8p23f) + turn);
}

// Payne and Hanek's reduction: the significand times the 192 bits of 2/pi that it takes to get
// 2 bits before the point and 126 after. Earlier bits only add whole turns.
//@ T=double N=all lanewise
__attribute__((noinline)) $T __huge_sine($T a, ulong turn) {
	ulong m = (as_ulong(a) & 0xfffffffffffffUL) | 1UL << 52;
	int first = max((int)(as_ulong(a) >> 52) - 1013, 0);
	ulong top = __two_over_pi_bits(first), middle = __two_over_pi_bits(first + 64);
	ulong carried = mul_hi(m, __two_over_pi_bits(first + 128)), low = m * middle + carried;
	ulong high = m * top + mul_hi(m, middle) + (low < carried);
	ulong quadrant = (high + (1UL << 61)) >> 62;
	high = high << 2 | low >> 62;
	low <<= 2;

	// The signed fraction, in three exact parts.
	double big = (long)(high & ~0x7ffUL) * 0x1p-64;
	double small = (long)((high & 0x7ff) << 42 | low >> 22) * 0x1p-106;
	double sum = big + small, rest = big - sum + small + (long)(low & 0x3fffff) * 0x1p-128;
	double r = fma(sum, M_PI_2, fma(sum, 0x1.1a62633145c07p-54, rest * M_PI_2));
	return __sine(r + (a - a), quadrant + turn);
}

//@
ulong __two_over_pi_bits(int first) {
	int word = first >> 6, bit = first & 63;
	return __two_over_pi_word(word) << bit | __two_over_pi_word(word + 1) >> 1 >> (63 - bit);
}
