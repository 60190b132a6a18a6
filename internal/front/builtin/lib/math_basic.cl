// The math functions that are one operation or a few, and exact.
//
// The math files share some habits. Code is written on whole vectors and without branches, but for
// a call to a noinline function where rare arguments would cost the others time. $[a|b] is a for
// float and b for double. Adding $[0x1.8p23f|0x1.8p52] rounds a number to an integer and leaves that
// in the low bits, from where a shift makes it an exponent. Polynomials come from mkmath.

//@ T=float,double N=all
$T sqrt($T x) = sqrt;
$T rsqrt($T x) = rsqrt;
$T fabs($T x) = fabs;
$T floor($T x) = floor;
$T ceil($T x) = ceil;
$T trunc($T x) = roundzero;
$T rint($T x) = roundeven;
$T fma($T a, $T b, $T c) = fma;
$T mad($T a, $T b, $T c) = fma;

$T fmin($T x, $T y) {
	$T least = __fmin(x, y);
	return y != y ? x : least;
}

$T fmax($T x, $T y) {
	$T most = __fmax(x, y);
	return y != y ? x : most;
}

$T fdim($T x, $T y) { return x <= y ? ($T)0 : x - y; }

$T maxmag($T x, $T y) {
	$T a = fabs(x), b = fabs(y), tie = fmax(x, y);
	return a > b ? x : b > a ? y : tie;
}

$T minmag($T x, $T y) {
	$T a = fabs(x), b = fabs(y), tie = fmin(x, y);
	return a < b ? x : b < a ? y : tie;
}

// Adding a full half would round the number just below it up.
$T round($T x) { return trunc(x + copysign(($T)$[0x1.fffffep-2f|0x1.fffffffffffffp-2], x)); }

//@ T=floats N=vectors
$T fmin($T x, $t y) { return fmin(x, ($T)y); }
$T fmax($T x, $t y) { return fmax(x, ($T)y); }
$T ldexp($T x, int n) { return ldexp(x, (int$N)n); }

//@ T=float,double N=all A=writable
$T fract($T x, $A $T *whole) {
	$T low = floor(x), zero = copysign(($T)0, x);
	$T part = __fmin(($T)$[0x1.fffffep-1f|0x1.fffffffffffffp-1], x - low);
	*whole = low;
	return (x == 0) | (fabs(x) == INFINITY) ? zero : part;
}

$T modf($T x, $A $T *whole) {
	$T near = trunc(x);
	*whole = near;
	return copysign(x == near ? ($T)0 : x - near, x);
}

// __any tells whether a comparison is true in any lane.
//@ T=int,long
$t __any($t c) = first;

//@ T=int,long N=vectors
int __any($T c) { return any(c); }
