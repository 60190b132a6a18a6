// Logarithms and inverse hyperbolic functions. Each splits its argument into 2^e (1 + f) with
// 1 + f between sqrt(1/2) and sqrt(2), and takes a polynomial of f.

//@ T=float,double N=all
// __exponent_of returns that e, and __fraction_of that f, for a positive normal number.
$T __exponent_of($T x) {
	$U biased = (as_$U(x) - as_$U(($T)M_SQRT1_2) + as_$U(($T)1)) >> $[23|52];
	return as_$T(biased | as_$U(($T)$[0x1p23f|0x1p52])) - ($[0x1p23f + 127|0x1p52 + 1023]);
}

$T __fraction_of($T x) {
	$U least = as_$U(($T)M_SQRT1_2);
	return as_$T(((as_$U(x) - least + as_$U(($T)1)) & ((($u)1 << $[23|52]) - 1)) + least) - 1;
}

$T __normal_log($T e, $T f) { return fma(e, ($T)M_LN2, fma(__log_poly(f), f * f, f)); }
$T __normal_log2($T e, $T f) { return fma(__log2_poly(f), f, e); }

$T __normal_log10($T e, $T f) {
	$T low = fma(__log10_poly(f), f, e * $[-0x1.ec10cp-27f|-0x1.9dc1da994fd21p-59]);
	return fma(e, ($T)$[0x1.344136p-2f|0x1.34413509f79ffp-2], low);
}

// __log_limit returns the logarithm of what is not positive and finite.
$T __log_limit($T x) { return x == 0 ? ($T)-INFINITY : x < 0 ? ($T)NAN : x; }

// Here 1 + x = 2^e (1 + f) with 1 + f from 0.75 to 1.5, for which f can be had from x exactly.
$T log1p($T x) {
	$T u = x + 1, big = $[0x1p23f|0x1p52];
	$U biased = (as_$U(u) - as_$U(($T)0.75f) + as_$U(($T)1)) >> $[23|52];
	$U scale = (biased << $[23|52]) - as_$U(($T)1);
	$T e = as_$T(biased | as_$U(big)) - (big + $[127|1023]);
	$T f = as_$T(as_$U(x) - scale) + fma(as_$T(as_$U(($T)4) - scale), ($T)0.25f, ($T)-1);
	$T y = fma(e, ($T)M_LN2, fma(__log1p_poly(f), f * f, f)), limit = __log_limit(u);
	return x == 0 ? x : (u > 0) & (u < INFINITY) ? y : limit;
}

// Past 2^28 both of these are log(2x).
$T asinh($T x) {
	$T a = fabs(x), z = a * a, t = a + z / (sqrt(z + 1) + 1);
	$I big = a > 0x1p28f;
	return copysign(log1p(big ? a - 1 : t) + (big ? ($T)M_LN2 : ($T)0), x);
}

$T acosh($T x) {
	$T d = x - 1, t = d + sqrt(fma(d, d, d + d));
	$I big = x > 0x1p28f;
	return log1p(big ? d : t) + (big ? ($T)M_LN2 : x < 1 ? ($T)NAN : ($T)0);
}

$T atanh($T x) {
	$T a = fabs(x), y = log1p((a + a) / (1 - a));
	return __flip(y * 0.5f, as_$U(x));
}

//@ F=log,log2,log10 T=float,double N=all
$T $F($T x) {
	$T y = __normal_$F(__exponent_of(x), __fraction_of(x));
	$U least = as_$U(($T)$[FLT_MIN|DBL_MIN]);
	$I rare = as_$U(x) - least >= as_$U(($T)INFINITY) - least;
	if (__builtin_expect(__any(rare), 0))
		y = rare ? __rare_$F(x) : y;
	return y;
}

//@ F=log,log2,log10 T=float,double N=all lanewise
__attribute__((noinline)) $T __rare_$F($T x) {
	$T normal = x * 0x1p64f, limit = __log_limit(x);
	$T y = __normal_$F(__exponent_of(normal) - 64, __fraction_of(normal));
	return (x > 0) & (x < INFINITY) ? y : limit;
}
