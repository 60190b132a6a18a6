// Remainders. While a quotient fits the significand, one division and one fma give the exact
// remainder. Larger quotients are taken that many bits at a time.

//@ T=float,double N=all
// __divide returns a modulo b and stores the quotient, which must be below 2^24 (2^53).
$T __divide($T a, $T b, private $T *quotient) {
	$T q = trunc(a / b), r = a < b ? a : fma(-q, b, a);
	*quotient = r < 0 ? q - 1 : q;
	return r < 0 ? r + b : r;
}

$T fmod($T x, $T y) {
	$T a = fabs(x), b = fabs(y), q, r = __divide(a, b, &q);
	$I hard = q >= $[0x1p23f|0x1p52];
	if (__builtin_expect(__any(hard), 0))
		r = hard ? __long_divide(a, b) : r;
	return copysign(r, x);
}

$T remainder($T x, $T y) {
	int$N q;
	return remquo(x, y, &q);
}

//@ T=float,double N=all A=writable
$T remquo($T x, $T y, $A int$N *quotient) {
	$T b = fabs(y), q, r = __divide(fmod(fabs(x), b * 128), b, &q);
	$T rest = b - r, pairs = q * 0.5f;
	$I up = (r > rest) | ((r == rest) & (pairs != trunc(pairs)));
	q = up ? q + 1 : q;
	q = q < 128 ? q : ($T)0;
	*quotient = convert_int$N(__flip(q, as_$U(x) ^ as_$U(y)));
	return __flip(up ? -rest : r, as_$U(x));
}

//@ T=float,double N=all lanewise
__attribute__((noinline)) $T __long_divide($T a, $T b) {
	if (!(a < INFINITY && b > 0))
		return NAN;
	for ($T q; a >= b;)
		a = __divide(a, ldexp(b, max(ilogb(a) - ilogb(b) - $[22|51], 0)), &q);
	return a;
}
