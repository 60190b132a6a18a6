// The built-in functions of clang that kernels written for its drivers use.

//@
int __builtin_clz(uint x) = clz;
int __builtin_ctz(uint x) = ctz;
int __builtin_popcount(uint x) = popcount;
int __builtin_parity(uint x) { return popcount(x) & 1; }
int __builtin_ffs(int x) { return x ? ctz(x) + 1 : 0; }
int __builtin_clrsb(int x) { return clz(x ^ x >> 31) - 1; }
int __builtin_abs(int x) = abs;

int __builtin_clzl(ulong x) { return clz(x); }
int __builtin_ctzl(ulong x) { return ctz(x); }
int __builtin_popcountl(ulong x) { return popcount(x); }
int __builtin_parityl(ulong x) { return popcount(x) & 1; }
int __builtin_ffsl(long x) { return x ? ctz(x) + 1 : 0; }
int __builtin_clrsbl(long x) { return clz(x ^ x >> 63) - 1; }
long __builtin_labs(long x) = abs;

int __builtin_clzll(__uint128_t x) { return x >> 64 ? clz((ulong)(x >> 64)) : 64 + clz((ulong)x); }
int __builtin_ctzll(__uint128_t x) { return (ulong)x ? ctz((ulong)x) : 64 + ctz((ulong)(x >> 64)); }
int __builtin_popcountll(__uint128_t x) { return popcount((ulong)x) + popcount((ulong)(x >> 64)); }
int __builtin_parityll(__uint128_t x) { return __builtin_popcountll(x) & 1; }
int __builtin_ffsll(__int128_t x) { return x ? __builtin_ctzll(x) + 1 : 0; }
int __builtin_clrsbll(__int128_t x) { return __builtin_clzll(x ^ x >> 127) - 1; }
__int128_t __builtin_llabs(__int128_t x) { return __magnitude(x); }

//@ F=add,sub T=unsigned,__uint128_t A=writable
$t __carried_$F($t x, $t y, $t carry, $A $t *carry_out) {
	bool first = __builtin_$F_overflow(x, y, &x), second = __builtin_$F_overflow(x, carry, &x);
	*carry_out = first | second;
	return x;
}

//@ F=add,sub A=writable
uchar __builtin_$Fcb(uchar x, uchar y, uchar carry, $A uchar *out) { return __carried_$F(x, y, carry, out); }
ushort __builtin_$Fcs(ushort x, ushort y, ushort carry, $A ushort *out) { return __carried_$F(x, y, carry, out); }
uint __builtin_$Fc(uint x, uint y, uint carry, $A uint *out) { return __carried_$F(x, y, carry, out); }
ulong __builtin_$Fcl(ulong x, ulong y, ulong carry, $A ulong *out) { return __carried_$F(x, y, carry, out); }
__uint128_t __builtin_$Fcll(__uint128_t x, __uint128_t y, __uint128_t carry, $A __uint128_t *out) { return __carried_$F(x, y, carry, out); }

//@ T=uchar
$t __builtin_bitreverse8($t x) { return bit_reverse(x); }
$t __builtin_rotateleft8($t x, $t by) = rotl;
$t __builtin_rotateright8($t x, $t by) { return rotate(x, ($t)-by); }

//@ T=ushort
$t __builtin_bswap16($t x) { return __swap_bytes(x); }
$t __builtin_bitreverse16($t x) { return bit_reverse(x); }
$t __builtin_rotateleft16($t x, $t by) = rotl;
$t __builtin_rotateright16($t x, $t by) { return rotate(x, ($t)-by); }

//@ T=uint
$t __builtin_bswap32($t x) { return __swap_bytes(x); }
$t __builtin_bitreverse32($t x) { return bit_reverse(x); }
$t __builtin_rotateleft32($t x, $t by) = rotl;
$t __builtin_rotateright32($t x, $t by) { return rotate(x, -by); }

//@ T=ulong
$t __builtin_bswap64($t x) { return __swap_bytes(x); }
$t __builtin_bitreverse64($t x) { return bit_reverse(x); }
$t __builtin_rotateleft64($t x, $t by) = rotl;
$t __builtin_rotateright64($t x, $t by) { return rotate(x, -by); }

//@ F=acos,acosh,asin,asinh,atan,atanh,cbrt,ceil,cos,cosh,erf,erfc,exp,exp2,exp10,expm1,fabs,floor,lgamma,log,log10,log1p,log2,logb,rint,round,sin,sinh,sqrt,tan,tanh,tgamma,trunc
float __builtin_$Ff(float x) { return $F(x); }
double __builtin_$F(double x) { return $F(x); }

//@ F=atan2,copysign,fdim,fmax,fmin,fmod,hypot,nextafter,pow,remainder
float __builtin_$Ff(float x, float y) { return $F(x, y); }
double __builtin_$F(double x, double y) { return $F(x, y); }

//@ F=nearbyint,roundeven
float __builtin_$Ff(float x) { return rint(x); }
double __builtin_$F(double x) { return rint(x); }

//@ F=rint,round S=l,ll
long __builtin_$S$Ff(float x) { return $F(x); }
long __builtin_$S$F(double x) { return $F(x); }

//@ F=ldexp,scalbn
float __builtin_$Ff(float x, int n) { return ldexp(x, n); }
double __builtin_$F(double x, int n) { return ldexp(x, n); }

//@ A=writable
float __builtin_frexpf(float x, $A int *exponent) { return frexp(x, exponent); }
double __builtin_frexp(double x, $A int *exponent) { return frexp(x, exponent); }
float __builtin_modff(float x, $A float *whole) { return modf(x, whole); }
double __builtin_modf(double x, $A double *whole) { return modf(x, whole); }

//@
float __builtin_fmaf(float x, float y, float z) = fma;
double __builtin_fma(double x, double y, double z) = fma;
float __builtin_powif(float x, int n) { return pown(x, n); }
double __builtin_powi(double x, int n) { return pown(x, n); }
int __builtin_ilogbf(float x) { return ilogb(x); }
int __builtin_ilogb(double x) { return ilogb(x); }
int __builtin_signbitf(float x) { return signbit(x); }

//@ F=isgreater,isgreaterequal,isless,islessequal,islessgreater,isunordered
int __builtin_$F(double x, double y) { return $F(x, y); }

//@ T=floats
int __builtin_isinf_sign($t x) { return isinf(x) ? (signbit(x) ? -1 : 1) : 0; }

int __builtin_fpclassify(int nan, int infinite, int normal, int subnormal, int zero, $t x) {
	return isnan(x) ? nan : isinf(x) ? infinite : isnormal(x) ? normal : x != 0 ? subnormal : zero;
}

//@ F=ceil,cos,exp,exp2,floor,log,log10,log2,rint,round,sin,sqrt,trunc T=floats N=all
$T __builtin_elementwise_$F($T x) { return $F(x); }

//@ T=floats N=all
$T __builtin_elementwise_abs($T x) { return fabs(x); }
$T __builtin_elementwise_roundeven($T x) { return rint(x); }
$T __builtin_elementwise_copysign($T x, $T y) { return copysign(x, y); }
$T __builtin_elementwise_fma($T x, $T y, $T z) { return fma(x, y, z); }
$T __builtin_elementwise_min($T x, $T y) { return fmin(x, y); }
$T __builtin_elementwise_max($T x, $T y) { return fmax(x, y); }

//@ T=signed N=all
$T __builtin_elementwise_abs($T x) = abs;

//@ F=min,max,add_sat,sub_sat T=integers N=all
$T __builtin_elementwise_$F($T x, $T y) { return $F(x, y); }

//@ F=min,max T=numbers N=vectors
$t __builtin_reduce_$F($T x) {
	for (int i = 1; i < $K; i++)
		x[0] = __builtin_elementwise_$F(x[0], x[i]);
	return x[0];
}

//@ F=add,mul,and,or,xor T=integers N=vectors
$t __builtin_reduce_$F($T x) {
	ulong total = x[0];
	for (int i = 1; i < $K; i++)
		total = __operator_$F(total, x[i]);
	return total;
}

//@
ulong __operator_add(ulong x, ulong y) = add;
ulong __operator_sub(ulong x, ulong y) = sub;
ulong __operator_mul(ulong x, ulong y) = mul;
ulong __operator_and(ulong x, ulong y) = and;
ulong __operator_or(ulong x, ulong y) = or;
ulong __operator_xor(ulong x, ulong y) = xor;

//@ F=isfinite,isinf,isnan,isnormal,signbit T=floats
int __builtin_$F($t x) { return $F(x); }

//@ A=readable
void __builtin_prefetch(const $A void *p) = nothing;
void __builtin_prefetch(const $A void *p, int write) = nothing;
void __builtin_prefetch(const $A void *p, int write, int locality) = nothing;
private void *__builtin_memcpy(private void *to, const $A void *from, size_t n) { return __copy_bytes(to, from, n), to; }
global void *__builtin_memcpy(global void *to, const $A void *from, size_t n) { return __copy_bytes(to, from, n), to; }
local void *__builtin_memcpy(local void *to, const $A void *from, size_t n) { return __copy_bytes(to, from, n), to; }
generic void *__builtin_memcpy(generic void *to, const $A void *from, size_t n) { return __copy_bytes(to, from, n), to; }
private void *__builtin_memmove(private void *to, const $A void *from, size_t n) { return __move_bytes(to, from, n), to; }
global void *__builtin_memmove(global void *to, const $A void *from, size_t n) { return __move_bytes(to, from, n), to; }
local void *__builtin_memmove(local void *to, const $A void *from, size_t n) { return __move_bytes(to, from, n), to; }
generic void *__builtin_memmove(generic void *to, const $A void *from, size_t n) { return __move_bytes(to, from, n), to; }

int __builtin_memcmp(const generic void *x, const $A void *y, size_t n) { return __compare_bytes(x, y, n); }
int __builtin_memcmp(const constant void *x, const $A void *y, size_t n) { return __compare_bytes((const generic void *)x, y, n); }

int __compare_bytes(const generic void *x, const $A void *y, size_t n) {
	int order = 0;
	for (size_t i = 0; i < n && !order; i++)
		order = ((const generic uchar *)x)[i] - ((const $A uchar *)y)[i];
	return order;
}

size_t __builtin_strlen(const $A char *text) {
	size_t n = 0;
	while (text[n])
		n++;
	return n;
}

void __move_bytes(generic void *to, const $A void *from, size_t n) {
	bool backwards = (size_t)to - (size_t)(const generic void *)from < n;
	for (size_t i = 0; i < n; i++) {
		size_t at = backwards ? n - 1 - i : i;
		((generic char *)to)[at] = ((const $A char *)from)[at];
	}
}

void __copy_bytes(generic void *to, const $A void *from, size_t n) {
	for (size_t i = 0; i < n; i++)
		((generic char *)to)[i] = ((const $A char *)from)[i];
}

//@ A=writable
$A void *__builtin_memset($A void *to, int value, size_t n) {
	for (size_t i = 0; i < n; i++)
		(($A char *)to)[i] = value;
	return to;
}

// The atomics of GNU C, on the types that OpenCL's take.

//@ F=add,sub,and,or,xor T=words A=shared
$t __sync_fetch_and_$F(volatile $A $t *p, $t x) { return atom_$F(p, x); }
$t __sync_$F_and_fetch(volatile $A $t *p, $t x) { return __operator_$F(atom_$F(p, x), x); }
$t __atomic_fetch_$F(volatile $A $t *p, $t x, int order) { return atom_$F(p, x); }
$t __atomic_$F_fetch(volatile $A $t *p, $t x, int order) { return __sync_$F_and_fetch(p, x); }

//@ F=min,max T=words A=shared
$t __atomic_fetch_$F(volatile $A $t *p, $t x, int order) { return atom_$F(p, x); }
$t __atomic_$F_fetch(volatile $A $t *p, $t x, int order) { return $F(atom_$F(p, x), x); }

//@ T=words A=shared
$t __sync_swap(volatile $A $t *p, $t x) = atomic xchg;
$t __sync_val_compare_and_swap(volatile $A $t *p, $t expected, $t x) = atomic cmpxchg;
bool __sync_bool_compare_and_swap(volatile $A $t *p, $t expected, $t x) { return atom_cmpxchg(p, expected, x) == expected; }
$t __sync_lock_test_and_set(volatile $A $t *p, $t x) = atomic xchg;
void __sync_lock_release(volatile $A $t *p) { atom_xchg(p, ($t)0); }
$t __atomic_exchange_n(volatile $A $t *p, $t x, int order) { return atom_xchg(p, x); }
$t __atomic_load_n(const volatile $A $t *p, int order) { return atomic_load_explicit((volatile $A atomic_$t *)p, order); }
void __atomic_store_n(volatile $A $t *p, $t x, int order) { atomic_store_explicit((volatile $A atomic_$t *)p, x, order); }

bool __atomic_compare_exchange_n(volatile $A $t *p, generic $t *expected, $t x, bool weak, int success, int failure) {
	return atomic_compare_exchange_strong((volatile $A atomic_$t *)p, expected, x);
}

//@
void __sync_synchronize(void) = fence;
void __atomic_thread_fence(int order) = fence;
void __atomic_signal_fence(int order) = fence;
