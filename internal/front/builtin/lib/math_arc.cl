// Inverse trigonometric functions. The helpers give their angle in any unit, in which a radian is
// radian and half a turn is straight.

//@ T=float,double N=all
// __reduced_asin returns asin(a) up to 1/2, and above that asin(sqrt((1 - a) / 2)), half of acos(a).
$T __reduced_asin($T a) {
	$T rest = fma(a, ($T)-0.5f, ($T)0.5f), root = sqrt(rest);
	$T z = a > 0.5f ? rest : a * a, s = a > 0.5f ? root : a;
	return fma(__asin_poly(z), z * s, s);
}

$T __asin($T x, $t radian, $t straight) {
	$T a = fabs(x), p = __reduced_asin(a), far = fma(p, ($T)(-2 * radian), ($T)(straight / 2));
	return __flip(a > 0.5f ? far : p * radian, as_$U(x));
}

$T __acos($T x, $t radian, $t straight) {
	$T a = fabs(x), p = __flip(__reduced_asin(a), as_$U(x));
	$T from = a > 0.5f ? (x < 0 ? ($T)straight : ($T)0) : ($T)(straight / 2);
	return fma(p, a > 0.5f ? ($T)(2 * radian) : ($T)-radian, from);
}

// __steep_atan returns the angle of a slope t <= 1, or of 1/t where steep.
$T __steep_atan($T t, $I steep, $t radian, $t straight) {
	$t excess = radian == 1 ? $[0x1.777a5cp-25f|-0x1.1a62633145c07p-54] : 0; // of the rounded pi/2
	$T z = t * t, p = t + fma(__atan_poly(z), z * t, steep ? ($T)excess : ($T)0);
	$T far = fma(p, ($T)-radian, ($T)(straight / 2));
	return steep ? far : p * radian;
}

$T __atan($T x, $t radian, $t straight) {
	$T a = fabs(x);
	return __flip(__steep_atan(__fmin(1 / a, a), ($I)(a > 1), radian, straight), as_$U(x));
}

$T __atan2($T y, $T x, $t radian, $t straight) {
	$T a = fabs(x), b = fabs(y);
	$I steep = b > a;
	$T angle = __steep_atan((steep ? a : b) / (steep ? b : a), steep, radian, straight);
	angle = a != b ? angle : a == 0 ? a : ($T)(straight / 4);
	return __flip(as_$I(x) < 0 ? straight - angle : angle, as_$U(y));
}

$T atan2($T y, $T x) { return __atan2(y, x, ($t)1, ($t)M_PI); }
$T atan2pi($T y, $T x) { return __atan2(y, x, ($t)M_1_PI, ($t)1); }

//@ F=asin,acos,atan T=float,double N=all
$T $F($T x) { return __$F(x, ($t)1, ($t)M_PI); }
$T $Fpi($T x) { return __$F(x, ($t)M_1_PI, ($t)1); }
