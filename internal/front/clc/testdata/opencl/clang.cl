int2 returned(bool b) { return b; }
int passed(int2 v) { return v.y; }

kernel void bools_in_vectors(global int *failed, int one) {
	bool yes = one, no = !one;
	int2 assigned = yes, constant_true = true, listed = {yes, no};
	float2 real = yes;
	CHECK(assigned.y == -1 && constant_true.x == -1 && real.y == -1 && ((uchar2)yes).y == 255 && ((int2)no).x == 0);
	CHECK(returned(yes).x == -1 && passed(yes) == -1);
	CHECK(((int2)(yes)).y == 1 && ((int2)(yes, no)).x == 1 && listed.x == 1 && ((int2)0 + yes).y == 1);
	assigned = one == 1;
	CHECK(assigned.y == 1);
}

kernel void attributes_before_labels(global int *failed, int one) {
	int n = 0;
	switch (one) {
	case 1:
		n += 1;
		__attribute__((fallthrough));
	case 2:
		goto there;
	}
	n += 10;
	__attribute__((unused)) there: __attribute__((unused)) n += 100;
	CHECK(n == 101);
}

int labelled(int n) __asm__("other_name");
int labelled(int n) { return n + 1; }

kernel void empty_assembly(global int *failed, int one) {
	int kept = one, copied = 0, named = 0, list[2] = {0}, i = 0;
	__asm__("");
	__asm__ volatile(" \n" "\t" ::: "memory");
	__asm__ __volatile__("" : "+r"(kept), "+m"(list));
	__asm("" : "=r"(copied), [to] "=r"(named) : "0"(one + 1), "[to]"(one + 2));
	__asm__("" : "=r"(list[i++]) : "0"(7), "r"(kept++));
	CHECK(kept == 2 && copied == 2 && named == 3 && list[0] == 7 && i == 1 && labelled(one) == 2);
	__asm__("" : "=r"(copied), "=r"(named) : "1"(copied), "0"(named));
	CHECK(copied == 3 && named == 2);
}

struct pair { int a, b; };
int absent(int n);
struct pair absent_pair(void);
extern constant int absent_table[];
int unused(void) { return absent(1); }

int optional(bool wanted, int n) {
	if (wanted)
		__asm__("bswap %0" : "+r"(n));
	return wanted ? absent(n) + absent_table[n] + absent_pair().b : n;
}

__attribute__((noinline)) int apart(int n) { return absent(n); }

kernel void dead_code(global int *failed, int one) {
	int off = 0, n = one;
	if (0)
		n = absent(n);
	for (int i = 0; i < 3; i++)
		n += i > 2 ? absent(i) + apart(i) : 1;
	CHECK(n == 4 && optional(off, one) == 1 && sizeof absent(1) == 4);
}

constant long magnitude = __builtin_labs(-5);
enum small : uchar { LAST = 254, BEYOND };
typedef enum : __signed long { FIRST = 1 } large;
#pragma OPENCL EXTENSION cl_clang_storage_class_specifiers : enable

kernel void declarations(global int *failed, int one) {
	register enum small s = BEYOND;
	auto large l = -FIRST;
	CHECK(sizeof s == 1 && sizeof LAST == 1 && s == 255 && sizeof l == 8 && l < 0 && _Generic(s, enum small: 1, default: 0));
	CHECK(__builtin_bit_cast(float, 0x40000000 * one) == 2 && magnitude == 5);
}

_Static_assert(__builtin_clz(8) == 28 && __builtin_clzl(8) == 60 && __builtin_ctz(48) == 4 && __builtin_ctzl(1ul << 40) == 40, "");
_Static_assert(__builtin_popcount(-1) == 32 && __builtin_parityl(7) == 1 && __builtin_ffs(INT_MIN) == 32 && __builtin_ffsl(0) == 0, "");
_Static_assert(__builtin_bswap16(0x1234) == 0x3412 && __builtin_bswap64(1) == 1ul << 56 && __builtin_bitreverse8(3) == 0xc0, "");

kernel void hints(global int *failed, int one) {
	int list[2] = {3, 4}, *p = __builtin_assume_aligned(list, 4);
	__builtin_nontemporal_store(one + 4, p);
	CHECK(__builtin_nontemporal_load(p + one) == 4 && list[0] == 5);
	CHECK(__builtin_expect_with_probability(one + 1, 0, 0.5) == 2 && __builtin_unpredictable(one) == 1);
	CHECK(__builtin_LINE() == __LINE__);
	if (!one)
		__builtin_debugtrap();
}

kernel void bytes(global int *failed, int one) {
	char text[8] = "abcdef";
	CHECK(__builtin_strlen(text) == 6 && __builtin_strlen("xy") == 2);
	CHECK(__builtin_memmove(text + one, text, 4) == text + 1 && __builtin_memcmp(text, "aabcdf", 7) == 0);
	__builtin_memmove(text, text + 2, 4);
	CHECK(__builtin_memcmp("bcdfdf", text, 7) == 0 && __builtin_memcmp(text, "b\xff", 2) < 0 && __builtin_memcmp(text, "a", 0) == 0);
}

kernel void reals(global int *failed, int one) {
	float x = 2.5f * one, whole, tiny = FLT_MIN / 2 * one;
	int exponent;
	CHECK(__builtin_nearbyintf(x) == 2 && __builtin_roundeven(x + 1.0) == 4 && __builtin_lrintf(x) == 2 && __builtin_llround(-x) == -3);
	CHECK(__builtin_ldexpf(x, 2) == 10 && __builtin_scalbn(x, -1) == 1.25 && __builtin_powif(x, 2) == 6.25f && __builtin_powi(2, -one) == 0.5);
	CHECK(__builtin_frexpf(x, &exponent) == 0.625f && exponent == 2 && __builtin_modff(x, &whole) == 0.5f && whole == 2);
	CHECK(__builtin_ilogbf(x) == 1 && __builtin_logb(8 * x) == 4 && __builtin_fdimf(x, 1) == 1.5f && __builtin_remainder(x, 2) == 0.5);
	CHECK(__builtin_nextafterf(one, 2) == 1 + FLT_EPSILON && __builtin_tgamma(2 * x) == tgamma(5.0) && __builtin_asinhf(x) == asinh(x));
	CHECK(__builtin_isgreater(x, 2.0) && !__builtin_islessequal(x, NAN) && __builtin_isunordered(NAN, x) && __builtin_signbitf(-x));
	CHECK(__builtin_isinf_sign(-x / 0.0f) == -1 && __builtin_isinf_sign(x / 0.0) == 1 && __builtin_isinf_sign(x) == 0);
#define CLASS(x) __builtin_fpclassify(1, 2, 3, 4, 5, x)
	CHECK(CLASS(NAN) == 1 && CLASS(-INFINITY) == 2 && CLASS(x) == 3 && CLASS(tiny) == 4 && CLASS(-0.0) == 5);
}

kernel void lanes(global int *failed, int one) {
	int3 n = (int3)(6, -3, 12) * one;
	float2 x = (float2)(-1.5f, 2.5f) * one;
	CHECK(__builtin_reduce_min(n) == -3 && __builtin_reduce_max(n) == 12 && __builtin_reduce_max(x) == 2.5f);
	CHECK(__builtin_reduce_add(n) == 15 && __builtin_reduce_mul(n) == -216);
	CHECK(__builtin_reduce_and(n) == 4 && __builtin_reduce_or(n) == -1 && __builtin_reduce_xor(n) == -9);
	CHECK(__builtin_elementwise_abs(n).y == 3 && __builtin_elementwise_min(n, -n).z == -12 && __builtin_elementwise_max(n, -n).y == 3);
	CHECK(__builtin_elementwise_add_sat(INT_MAX, one) == INT_MAX && __builtin_elementwise_sub_sat(0u, 1u) == 0);
	CHECK(__builtin_elementwise_abs(x).x == 1.5f && __builtin_elementwise_ceil(x).x == -1 && __builtin_elementwise_roundeven(x).y == 2);
	CHECK(__builtin_elementwise_fma(x, x, x).x == 0.75f && __builtin_elementwise_copysign(x, x.yx).y == -2.5f);
}

kernel void atomics(global int *failed, int one) {
	local int n;
	local ulong big;
	int expected = 0;
	__atomic_store_n(&n, 12, __ATOMIC_RELEASE);
	CHECK(__sync_fetch_and_add(&n, one) == 12 && __sync_sub_and_fetch(&n, 3) == 10 && __sync_fetch_and_or(&n, 5) == 10);
	CHECK(__sync_and_and_fetch(&n, 6) == 6 && __atomic_fetch_xor(&n, 3, __ATOMIC_RELAXED) == 6 && __atomic_add_fetch(&n, 2, __ATOMIC_SEQ_CST) == 7);
	CHECK(__sync_val_compare_and_swap(&n, 1, 2) == 7 && __sync_bool_compare_and_swap(&n, 7, 8) && !__sync_bool_compare_and_swap(&n, 7, 9));
	CHECK(!__atomic_compare_exchange_n(&n, &expected, 1, false, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED) && expected == 8);
	CHECK(__atomic_compare_exchange_n(&n, &expected, 1, false, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED) && n == 1);
	CHECK(__sync_lock_test_and_set(&n, 3) == 1 && __atomic_exchange_n(&n, 4, __ATOMIC_ACQ_REL) == 3 && __atomic_load_n(&n, __ATOMIC_ACQUIRE) == 4);
	CHECK(__atomic_fetch_max(&n, 9, __ATOMIC_RELAXED) == 4 && __atomic_min_fetch(&n, -2, __ATOMIC_RELAXED) == -2 && __sync_swap(&n, 1) == -2);
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	__sync_lock_release(&n);
	__sync_synchronize();
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	big = UINT_MAX;
	CHECK(n == 0 && __sync_add_and_fetch(&big, 1) == 1ul << 32);
}

kernel void macros(global int *failed, int one) {
	CHECK(__SIZEOF_LONG_LONG__ == sizeof(long long) && __SIZEOF_LONG__ == sizeof(long) && __LONG_LONG_MAX__ == ~0ull >> 1);
	CHECK(__INT_MAX__ == INT_MAX && __SIZE_MAX__ == (__SIZE_TYPE__)-1 && __UINT16_MAX__ == (__UINT16_TYPE__)-1);
	CHECK(__FLT_MAX__ == FLT_MAX && __DBL_EPSILON__ == DBL_EPSILON && __FLT_DENORM_MIN__ == as_float(1) && __DBL_DENORM_MIN__ == as_double(1l));
#line 200 "some/folder/file.cl"
	CHECK(sizeof __FILE_NAME__ == sizeof "file.cl");
}
