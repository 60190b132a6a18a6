// The math functions of half, through float. A float has more than twice a half's bits, so the
// functions that must be correctly rounded still are.

//@ F=acos,acosh,acospi,asin,asinh,asinpi,atan,atanh,atanpi,cbrt,ceil,cos,cosh,cospi,erf,erfc,exp,exp2,exp10,expm1,fabs,floor T=half N=all
$T $F($T x) { return convert_$T($F(convert_float$N(x))); }

//@ F=lgamma,log,log2,log10,log1p,logb,rint,round,rsqrt,sin,sinh,sinpi,sqrt,tan,tanh,tanpi,tgamma,trunc T=half N=all
$T $F($T x) { return convert_$T($F(convert_float$N(x))); }

//@ F=atan2,atan2pi,fdim,fmax,fmin,fmod,hypot,maxmag,minmag,pow,powr,remainder T=half N=all
$T $F($T x, $T y) { return convert_$T($F(convert_float$N(x), convert_float$N(y))); }

//@ F=ldexp,pown,rootn T=half N=all
$T $F($T x, int$N n) { return convert_$T($F(convert_float$N(x), n)); }

//@ F=frexp,lgamma_r T=half N=all A=writable
$T $F($T x, $A int$N *n) { return convert_$T($F(convert_float$N(x), n)); }

//@ F=modf,sincos T=half N=all A=writable
$T $F($T x, $A $T *other) {
	float$N wide, y = $F(convert_float$N(x), &wide);
	*other = convert_$T(wide);
	return convert_$T(y);
}

//@ T=half N=all A=writable
$T fract($T x, $A $T *whole) {
	float$N wide, part = fract(convert_float$N(x), &wide);
	*whole = convert_$T(wide);
	return convert_$T(__fmin((float$N)0x1.ffcp-1f, part));
}

$T remquo($T x, $T y, $A int$N *q) { return convert_$T(remquo(convert_float$N(x), convert_float$N(y), q)); }

//@ T=half N=all
int$N ilogb($T x) { return ilogb(convert_float$N(x)); }
$T nan($U code) { return as_$T(($U)(code | (ushort)0x7e00)); }
$T mad($T a, $T b, $T c) { return convert_$T(fma(convert_float$N(a), convert_float$N(b), convert_float$N(c))); }

// A float would round this sum once too often.
$T fma($T a, $T b, $T c) { return convert_$T(fma(convert_double$N(a), convert_double$N(b), convert_double$N(c))); }

//@ T=half N=all lanewise
$T nextafter($T x, $T y) {
	float a = x, b = y;
	if (a != a || b != b || a == b)
		return a != a ? x : y;
	if (a == 0)
		return copysign(as_half((ushort)1), y);
	return as_half((ushort)(as_ushort(x) + ((a < b) == (a > 0) ? 1 : -1)));
}
