// Geometric functions. Where a sum of squares overflows, or is so small that it has lost bits, length
// and normalize start again from the vector scaled by a power of two.

//@ T=float,double
$t dot($t a, $t b) = fmul;
$t dot($t2 a, $t2 b) { return __fma(a.y, b.y, a.x * b.x); }
$t dot($t3 a, $t3 b) { return __fma(a.z, b.z, __fma(a.y, b.y, a.x * b.x)); }
$t dot($t4 a, $t4 b) { return __fma(a.w, b.w, __fma(a.z, b.z, __fma(a.y, b.y, a.x * b.x))); }
$t length($t p) = fabs;
$t normalize($t p) { return p == p ? sign(p) : p; }

// Fusing would leave the product of a vector with itself short of zero.
$t3 cross($t3 a, $t3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; }
$t4 cross($t4 a, $t4 b) { return ($t4)(cross(a.xyz, b.xyz), ($t)0); }

//@ T=float,double N=2,3,4
$t length($T p) {
	$t squares = dot(p, p), unscale = 1;
	if (squares < $[0x1p-100f|0x1p-900] || squares == $H) {
		$t up = $[0x1p100f|0x1p600], down = $[0x1p-100f|0x1p-600];
		p *= squares < 1 ? up : down;
		unscale = squares < 1 ? down : up;
		squares = dot(p, p);
	}
	return __sqrt(squares) * unscale;
}

$T normalize($T p) {
	$t squares = dot(p, p);
	if ((squares < $[0x1p-100f|0x1p-900]) | (squares == $H))
		return __normalize_extreme(p, squares);
	return p * (1 / __sqrt(squares));
}

// A large vector is scaled down last, so that its small lanes do not underflow on the way.
__attribute__((noinline)) $T __normalize_extreme($T p, $t squares) {
	$t up = $[0x1p100f|0x1p600], down = $[0x1p-100f|0x1p-600];
	if (any(__fabs(p) == $H))
		p = (__fabs(p) == $H ? sign(p) : p * ($t)0) * up;
	$T scaled = p * (squares < 1 ? up : down);
	$t size = __sqrt(dot(scaled, scaled));
	return size == 0 ? p : squares < 1 ? scaled / size : p / size * down;
}

//@ T=float,double N=1,2,3,4
$t distance($T a, $T b) { return length(a - b); }

//@ N=1,2,3,4
float fast_length(float$N p) { return __sqrt(dot(p, p)); }
float fast_distance(float$N a, float$N b) { return fast_length(a - b); }

float$N fast_normalize(float$N p) {
	float squares = dot(p, p), scale = __rsqrt(squares);
	return p * (squares < 0x1p-126f ? 1.0f : scale);
}

half dot(half$N a, half$N b) { return convert_half(dot(convert_float$N(a), convert_float$N(b))); }
half length(half$N p) { return convert_half(fast_length(convert_float$N(p))); }
half distance(half$N a, half$N b) { return convert_half(fast_distance(convert_float$N(a), convert_float$N(b))); }
half$N normalize(half$N p) { return convert_half$N(normalize(convert_float$N(p))); }

//@ N=3,4
half$N cross(half$N a, half$N b) { return convert_half$N(cross(convert_float$N(a), convert_float$N(b))); }
