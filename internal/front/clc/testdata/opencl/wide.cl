// options: -cl-std=CL3.0
#define IS(x, T) _Generic((x), T: 1, default: 0)
typedef unsigned long long wide;

kernel void literals(global int *failed, int one) {
	CHECK(IS(2147483647, int) && IS(2147483648, long) && IS(0x80000000, uint) && IS(4294967296u, ulong));
	CHECK(IS(0x7fffffffffffffff, long) && IS(0x8000000000000000, ulong) && IS(9223372036854775808u, ulong));
	CHECK(IS(9223372036854775808, long long) && IS(9223372036854775808l, long long) && -9223372036854775808 == LONG_MIN);
	CHECK(IS(0x10000000000000000, long long) && IS(0x10000000000000000ul, wide) && IS(0x80000000000000000000000000000000, wide));
	CHECK(IS(1ll, long long) && IS(1ULL, wide) && IS(1llu, wide) && IS(1ll + 1ul, long long) && IS(1ull + 1.0f, float));
	CHECK(18446744073709551617 >> 64 == one && 0x2000000000000000a % 16 == 10 && 02000000000000000000000 == 1ull << 64);
	CHECK(IS((__int128)0, long long) && IS((unsigned __int128)0, wide) && IS((__uint128_t)0, wide) && IS((long int long)0, __int128_t));
}

struct record { char tag; wide n; int last; };
constant struct record records[] = {{1, 3ull << 64 | 4, 5}, {6, -1, 7}};
global long long counter = -2;
wide twice(wide n) { return 2 * n; }

kernel void memory(global int *failed, int one) {
	CHECK(sizeof(wide) == 16 && _Alignof(wide) == 16 && __builtin_offsetof(struct record, last) == 32 && sizeof records == 96);
	CHECK(records[0].n >> 64 == 3 && records[one - 1].n - 4 == 3ull << 64 && records[one].n + 1 == 0);
	CHECK(counter++ == -2 && ++counter == 0 && twice(ULONG_MAX) >> 64 == 1);
	union { wide n; uint words[4]; } u = {(wide)one << 96 | 2};
	CHECK(u.words[0] == 2 && u.words[3] == 1 && __builtin_astype(u.n, uint4).w == 1);
	local wide shared[2ull];
	wide list[3] = {1, [2] = 1ull << 100}, *p = list + 2ll * one;
	shared[(wide)one] = *p;
	CHECK(shared[1] >> 100 == 1 && list[1ull] == 0 && p[-2ll] == 1 && (wide *)(wide)p == p);
	enum { BIG = 1ull << 40, NEXT };
	CHECK(NEXT == 0x10000000001);
}

int sort_signed(long long n) {
	switch (n) {
	case -1: return 1;
	case 0 ... 9: return 2;
	case LONG_MIN: return 3;
	}
	return 0;
}

int sort_unsigned(wide n) {
	switch (n) {
	case ULONG_MAX: return 1;
	case 5ull: return 2;
	default: return 0;
	}
}

kernel void switches(global int *failed, int one) {
	CHECK(sort_signed(-one) == 1 && sort_signed(one) == 2 && sort_signed(LONG_MIN) == 3);
	CHECK(sort_signed(ULONG_MAX) == 0 && sort_signed(one + (1ll << 64)) == 0);
	CHECK(sort_unsigned(ULONG_MAX) == 1 && sort_unsigned(5 * one) == 2 && sort_unsigned(-one) == 0);
}

// Where OpenCL has nothing so wide, a long long is taken as a long.
kernel void narrowing(global int *failed, int one) {
	ulong2 v = (ulong2)(1ull, 2ull * one);
	CHECK((v + 1ull).y == 3 && (v << 2ull).x == 4 && v[(wide)one] == 2 && ((ulong2)7ull).y == 7 && (v > 1 ? 5ull : 6ull).x == 6);
	CHECK(max(1ull * one, 2ull) == 2 && rotate(v.x, 63ull) == 1ul << 63 && mul_hi(1ull << 63, 4ull * one) == 2);
	CHECK(as_double(0x4000000000000000ull) == 2 && as_uint2(0x300000000ull * one).y == 3 && convert_int_sat(-5ll) == -5);
}
