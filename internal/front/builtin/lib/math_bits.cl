// The math functions that take numbers apart and put them together.

//@ T=floats N=all
$T copysign($T x, $T y) {
	$U sign = ($u)(1UL << ($B - 1));
	return as_$T(($U)((as_$U(x) & ~sign) | (as_$U(y) & sign)));
}

//@ T=float,double N=all
// __flip negates x where the top bit of sign is set.
$T __flip($T x, $U sign) { return as_$T(as_$U(x) ^ (sign & (($u)1 << ($B - 1)))); }

$T nan($U code) { return as_$T(code | $[0x7fc00000u|0x7ff8000000000000UL]); }

// __times_power returns x * 2^n, where that power is a normal number.
$T __times_power($T x, int$N n) { return x * as_$T(convert_$I(n + $[127|1023]) << $[23|52]); }

// The largest step comes last, so that a result which is rounded twice is zero anyway.
$T ldexp($T x, int$N n) {
	int$N least = $[-126|-1022], most = $[127|1023];
	int$N third = clamp(n, least, most), second = clamp(n - third, least, most);
	int$N first = clamp(n - third - second, least, most);
	return __times_power(__times_power(__times_power(x, first), second), third);
}

int$N ilogb($T x) {
	$T a = fabs(x), e = logb(x);
	int$N n = convert_int$N(__fmin(__fmax(e, ($T)-2000), ($T)2000));
	n = convert_int$N(a == 0) ? (int$N)FP_ILOGB0 : n;
	return convert_int$N(a < INFINITY) ? n : (int$N)INT_MAX;
}

$T logb($T x) {
	$T a = fabs(x), big = $[0x1p23f|0x1p52];
	$I tiny = a < $[FLT_MIN|DBL_MIN];
	$T biased = as_$T(as_$U(tiny ? a * 0x1p64f : a) >> $[23|52] | as_$U(big)) - big;
	$T e = biased - (tiny ? ($T)$[191|1087] : ($T)$[127|1023]);
	return a == 0 ? ($T)-INFINITY : a < INFINITY ? e : a;
}

$T nextafter($T x, $T y) {
	$U step = (x < y) == (x > 0) ? ($U)1 : ($U)-1;
	$T next = as_$T(as_$U(x) + step), least = copysign(as_$T(($U)1), y);
	return (x != x) | (y != y) ? x + y : x == y ? y : x == 0 ? least : next;
}

//@ T=float,double N=all A=writable
$T frexp($T x, $A int$N *exponent) {
	$T a = fabs(x), e = logb(x) + 1;
	$I ordinary = (a > 0) & (a < INFINITY);
	$U bits = as_$U(a < $[FLT_MIN|DBL_MIN] ? x * 0x1p64f : x);
	*exponent = convert_int$N(ordinary ? e : ($T)0);
	return ordinary ? as_$T((bits & ~as_$U(($T)INFINITY)) | as_$U(($T)0.5f)) : x;
}
