// Common functions. Halves are worked on as floats.

//@ T=float,double N=all
$T min($T x, $T y) = swapped fmin;
$T max($T x, $T y) = swapped fmax;
$T clamp($T x, $T low, $T high) { return fmin(fmax(x, low), high); }
$T degrees($T radians) { return radians * ($t)57.295779513082320877; }
$T radians($T degrees) { return degrees * ($t)0.017453292519943295769; }
$T mix($T x, $T y, $T a) { return __fma(y - x, a, x); }
$T step($T edge, $T x) { return x < edge ? ($T)($t)0 : ($T)($t)1; }

$T smoothstep($T edge0, $T edge1, $T x) {
	$T t = __fmin(__fmax((x - edge0) / (edge1 - edge0), ($T)($t)0), ($T)($t)1);
	return t * t * __fma(t, ($T)($t)-2, ($T)($t)3);
}

$T sign($T x) {
	$T rest = x == x ? x : ($T)($t)0;
	return x > ($t)0 ? ($T)($t)1 : x < ($t)0 ? ($T)($t)-1 : rest;
}

//@ F=degrees,radians,sign N=all
half$N $F(half$N x) { return convert_half$N($F(convert_float$N(x))); }

//@ F=min,max,step N=all
half$N $F(half$N x, half$N y) { return convert_half$N($F(convert_float$N(x), convert_float$N(y))); }

//@ F=clamp,mix,smoothstep N=all
half$N $F(half$N x, half$N y, half$N z) {
	return convert_half$N($F(convert_float$N(x), convert_float$N(y), convert_float$N(z)));
}

//@ T=floats N=vectors
$T min($T x, $t y) { return min(x, ($T)y); }
$T max($T x, $t y) { return max(x, ($T)y); }
$T clamp($T x, $t low, $t high) { return clamp(x, ($T)low, ($T)high); }
$T mix($T x, $T y, $t a) { return mix(x, y, ($T)a); }
$T step($t edge, $T x) { return step(($T)edge, x); }
$T smoothstep($t edge0, $t edge1, $T x) { return smoothstep(($T)edge0, ($T)edge1, x); }
