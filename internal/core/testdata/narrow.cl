// The source of narrow.bin, which has format 1.
#define GLUED(n) n##ULL
typedef long unsigned const long int apart;
typedef long __attribute__((unused)) long attributed;
struct pair { char tag; long long n; };
long twice(long a, long b) { return a + b; }

kernel void k(global long long *out)
{
	long long one = out[0] + 1;
	*out++ = sizeof(long long) + 100 * sizeof(apart) + 10000 * sizeof(attributed);
	*out++ = sizeof(struct pair);
	*out++ = sizeof 1LL + sizeof 1llu + sizeof GLUED(0xf) + sizeof 017Ull;
	*out++ = ~0ULL >> 60;
	*out++ = (0xffffffffffffffffULL * 3 * one) >> 62;
	*out++ = 1ULL << (64 + one);
	*out++ = (-1LL < 1UL) + 2 * (-1 < 0x8000000000000000LL);
	*out++ = sizeof 18446744073709551615 + (-1 == 18446744073709551615) + (9223372036854775808L + 9223372036854775808 == 0);
	*out++ = __builtin_clzll(one) + 100 * __builtin_popcountll(-one) + 10000 * __builtin_ctzll(8 * one);
	*out++ = __builtin_parityll(7 * one) + 10 * __builtin_ffsll(4 * one) + 100 * __builtin_llabs(-one) + 1000 * sizeof __builtin_llabs(one);
	*out++ = _Generic(one, long: twice(one, one), default: 0) + sizeof "long long 1LL";
#pragma unroll 2LL
	for (int i = 0; i < 2; i++)
		*out += mul_hi(0x4000000000000000LL, 8 * one);
}
