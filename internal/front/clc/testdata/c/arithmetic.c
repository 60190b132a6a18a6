/* Promotions, conversions and every operator, on values that the compiler cannot know. */
#define EACH_TYPE(F) F(signed char) F(unsigned char) F(short) F(unsigned short) F(int) F(unsigned) F(long) F(unsigned long)

#define WITH(T) { \
	T b = (T)y; \
	put(a + b); put(a - b); put(a * b); put(a & b); put(a | b); put(a ^ b); \
	put(a < b); put(a <= b); put(a > b); put(a >= b); put(a == b); put(a != b); \
	put(sizeof(a + b)); put(x & 1 ? a : b); put(a && b); put(a || b); \
	if (b != 0 && b != (T)-1) { put(a / b); put(a % b); } \
	put(a << (b & 7)); put(a >> (b & 7)); \
	{ __typeof__(a) c = a; put(c += b); put(c *= b); put(c -= b); put(c >>= 1); put(c |= b); } \
}

#define ALONE(T) { \
	T a = (T)x; \
	put(-a); put(~a); put(!a); put(+a); put(sizeof(-a)); put((_Bool)a); \
	put_real((float)a); put_real((double)a); put_real(a * 0.5f); put_real(a / 3.0); \
	put(a++); put(a--); put(--a); put(++a); \
	put((T)(float)(y & 127)); put((T)(0.75 * (y & 127))); \
	a = y & 63; a *= 1.5; put(a); \
}

#define PAIRS(name, T) static void name(CONTEXT, long x, long y) { T a = (T)x; EACH_TYPE(WITH) }
PAIRS(with_char, signed char)
PAIRS(with_ushort, unsigned short)
PAIRS(with_int, int)
PAIRS(with_uint, unsigned)
PAIRS(with_long, long)

static void reals(CONTEXT, float f, double d) {
	put_real(f + d); put_real(f - 1); put_real(-f); put_real(f / 3); put_real(d * f); put_real((float)d);
	put(f < d); put(f >= d); put(!f); put(f && d); put((int)f); put((long)d); put(f ? 1 : 2);
	put_real(f++); put_real(--d); put_real(f /= 7);
	float nan = (f - f) / (f - f);
	put(nan == nan); put(nan != nan); put(nan < 1); put(nan >= 1); put(!nan); put((_Bool)nan); put(!(nan > 1));
}

static void truths(CONTEXT, long x) {
	_Bool b = x & 256, many[2] = {x, 0.25};
	put(b); put(b + b); put(-b); put(~b); put(many[0] + many[1]); put_real(b);
	b++; put(b); b--; put(b); b--; put(b); b ^= 3; put(b); b *= 0.5; put(b);
}

static void literals(CONTEXT) {
	put(sizeof(2147483647)); put(sizeof(2147483648)); put(sizeof(0x80000000)); put(sizeof(0x100000000)); put(sizeof('a'));
	put(-1 < 0x80000000); put(-1 < 2147483648); put(-1 < 1u); put(-1L < 1u); put(-1 < 1ul); put(-7 / 2); put(-7 % 2); put(-8 >> 1);
	put(0777); put(0xfFeE); put(0b101); put(10ULL); put('\377'); put('\n'); put('\x41'); put('ab'); put(0);
	put_real(0x1.8p1); put_real(1e-3f); put_real(.5); put_real(5.); put_real(010.5); put_real(1E+2); put_real(16777217.f);
	put_real(1.00000005960464477539062500000001f); put_real(1 / 3.0f); put((unsigned)3e9); put(1 ? -1 : 0u);
}

static void test(CONTEXT, long x, long y) {
	EACH_TYPE(ALONE)
	with_char(context, x, y);
	with_ushort(context, x, y);
	with_int(context, x, y);
	with_uint(context, x, y);
	with_long(context, x, y);
	reals(context, (short)x / 4.0f, (int)y / 8.0);
	truths(context, x);
	literals(context);
}
