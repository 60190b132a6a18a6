// The built-in functions of clang that kernels written for its drivers use.

//@
int __builtin_clz(uint x) = clz;
int __builtin_ctz(uint x) = ctz;
int __builtin_popcount(uint x) = popcount;
int __builtin_parity(uint x) { return popcount(x) & 1; }
int __builtin_ffs(int x) { return x ? ctz(x) + 1 : 0; }
int __builtin_abs(int x) = abs;

//@ S=l,ll
int __builtin_clz$S(ulong x) { return clz(x); }
int __builtin_ctz$S(ulong x) { return ctz(x); }
int __builtin_popcount$S(ulong x) { return popcount(x); }
int __builtin_parity$S(ulong x) { return popcount(x) & 1; }
int __builtin_ffs$S(long x) { return x ? ctz(x) + 1 : 0; }
long __builtin_$Sabs(long x) = abs;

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

//@ F=acos,asin,atan,cbrt,ceil,cos,cosh,erf,erfc,exp,exp2,expm1,fabs,floor,log,log10,log1p,log2,rint,round,sin,sinh,sqrt,tan,tanh,trunc
float __builtin_$Ff(float x) { return $F(x); }
double __builtin_$F(double x) { return $F(x); }

//@ F=atan2,copysign,fmax,fmin,fmod,hypot,pow
float __builtin_$Ff(float x, float y) { return $F(x, y); }
double __builtin_$F(double x, double y) { return $F(x, y); }

//@
float __builtin_fmaf(float x, float y, float z) = fma;
double __builtin_fma(double x, double y, double z) = fma;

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
