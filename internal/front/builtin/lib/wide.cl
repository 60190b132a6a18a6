// What the compiler calls for integers of 128 bits. Each starts with the case of 64 bits, which is the
// usual one, and is often known when the kernel is compiled.

//@ inline
__uint128_t __wide_divide(__uint128_t x, __uint128_t y) { return (x | y) >> 64 ? __long_division(x, y) : (ulong)x / (ulong)y; }
__uint128_t __wide_remainder(__uint128_t x, __uint128_t y) { return (x | y) >> 64 ? x - __long_division(x, y) * y : (ulong)x % (ulong)y; }
__uint128_t __magnitude(__int128_t x) { return x < 0 ? -(__uint128_t)x : x; }
__int128_t __signed_if(bool negative, __uint128_t x) { return negative ? -x : x; }
__int128_t __wide_divide(__int128_t x, __int128_t y) { return __signed_if((x ^ y) < 0, __wide_divide(__magnitude(x), __magnitude(y))); }
__int128_t __wide_remainder(__int128_t x, __int128_t y) { return __signed_if(x < 0, __wide_remainder(__magnitude(x), __magnitude(y))); }

// Bits that do not fit in 64 only decide the rounding, for which one of them is enough.
//@ T=float,double inline
$t __wide_to_$t(__uint128_t x) {
	if (x >> 64 == 0)
		return (ulong)x;
	int excess = 64 - clz((ulong)(x >> 64));
	ulong top = (ulong)(x >> excess) | (x << (128 - excess) != 0);
	return ($t)top * ($t)(1ul << (excess - 1)) * 2;
}

$t __wide_to_$t(__int128_t x) {
	if (x == (long)x)
		return (long)x;
	$t size = __wide_to_$t(__magnitude(x));
	return x < 0 ? -size : size;
}

//@
__int128_t __wide_from(double x) {
	ulong high = fabs(x) * 0x1p-64, low = fabs(x) - high * 0x1p64;
	return __signed_if(x < 0, (__uint128_t)high << 64 | low);
}

// Each step takes off as many times y as the leading bits are sure to allow: 30 bits of the quotient.
__uint128_t __long_division(__uint128_t x, __uint128_t y) {
	if (y == 0)
		return x;
	int y_shift = 96 - __builtin_clzll(y);
	ulong y_top = (ulong)(y_shift < 0 ? y << -y_shift : y >> y_shift) + 1;
	__uint128_t quotient = 0;
	while (x >= y) {
		int x_shift = 64 - __builtin_clzll(x), shift = x_shift - y_shift;
		ulong digits = (ulong)(x_shift < 0 ? x << -x_shift : x >> x_shift) / y_top;
		__uint128_t part = shift < 0 ? (__uint128_t)max(digits >> -shift, 1ul) : (__uint128_t)digits << shift;
		quotient += part;
		x -= part * y;
	}
	return quotient;
}

// Checked arithmetic. Each operand comes with whether it is signed, and the result with its width too.
bool __exceeds(__uint128_t size, bool negative, int bits, bool is_signed) {
	__uint128_t highest = ~0ull >> (128 - bits) >> is_signed;
	return negative ? size > (is_signed ? highest + 1 : 0) : size > highest;
}

bool __sum_exceeds(__uint128_t x, bool x_negative, __uint128_t y, bool y_negative, int bits, bool is_signed) {
	if (x_negative == y_negative)
		return x + y < x || __exceeds(x + y, x_negative, bits, is_signed);
	return x > y ? __exceeds(x - y, x_negative, bits, is_signed) : __exceeds(y - x, y_negative, bits, is_signed);
}

bool __add_overflows(__int128_t x, bool x_signed, __int128_t y, bool y_signed, int bits, bool is_signed) {
	bool x_negative = x_signed && x < 0, y_negative = y_signed && y < 0;
	return __sum_exceeds(__signed_if(x_negative, x), x_negative, __signed_if(y_negative, y), y_negative, bits, is_signed);
}

bool __sub_overflows(__int128_t x, bool x_signed, __int128_t y, bool y_signed, int bits, bool is_signed) {
	bool x_negative = x_signed && x < 0, y_negative = y_signed && y < 0;
	return __sum_exceeds(__signed_if(x_negative, x), x_negative, __signed_if(y_negative, y), !y_negative, bits, is_signed);
}

bool __mul_overflows(__int128_t x, bool x_signed, __int128_t y, bool y_signed, int bits, bool is_signed) {
	bool x_negative = x_signed && x < 0, y_negative = y_signed && y < 0;
	__uint128_t a = __signed_if(x_negative, x), b = __signed_if(y_negative, y);
	return a && a * b / a != b || __exceeds(a * b, x_negative != y_negative, bits, is_signed);
}
