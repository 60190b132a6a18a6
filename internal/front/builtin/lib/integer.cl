// Integer functions. A scalar char or short is promoted to int in an expression, while a vector is not,
// so bodies that serve both convert what they pass on.

//@ T=integers N=all
$U abs($T x) = abs|first;
$T clz($T x) = clz;
$T ctz($T x) = ctz;
$T popcount($T x) = popcount;
$T rotate($T x, $T count) = rotl;
$T mul_hi($T x, $T y) = mulhis|mulhiu;
$T min($T x, $T y) = mins|minu;
$T max($T x, $T y) = maxs|maxu;
$T clamp($T x, $T low, $T high) { return min(max(x, low), high); }
$U abs_diff($T x, $T y) { return as_$U(max(x, y)) - as_$U(min(x, y)); }
$T hadd($T x, $T y) { return (x & y) + ((x ^ y) >> 1); }
$T rhadd($T x, $T y) { return (x | y) - ((x ^ y) >> 1); }
$T mad_hi($T x, $T y, $T z) { return convert_$T(as_$U(mul_hi(x, y)) + as_$U(z)); }

//@ T=integers N=vectors
$T min($T x, $t y) = mins|minu;
$T max($T x, $t y) = maxs|maxu;
$T clamp($T x, $t low, $t high) { return min(max(x, low), high); }

//@ T=unsigned N=all
$T add_sat($T x, $T y) { return x + min(y, convert_$T(~x)); }
$T sub_sat($T x, $T y) { return max(x, y) - y; }

//@ T=char,short N=all
$T add_sat($T x, $T y) { return convert_$T_sat(convert_int$N(x) + convert_int$N(y)); }
$T sub_sat($T x, $T y) { return convert_$T_sat(convert_int$N(x) - convert_int$N(y)); }

//@ T=int,long N=all
$T add_sat($T x, $T y) {
	$T sum = convert_$T(as_$U(x) + as_$U(y)), limit = (x >> ($B - 1)) ^ $H;
	return ((sum ^ x) & (sum ^ y)) < ($t)0 ? limit : sum;
}

$T sub_sat($T x, $T y) {
	$T difference = convert_$T(as_$U(x) - as_$U(y)), limit = (x >> ($B - 1)) ^ $H;
	return ((x ^ y) & (x ^ difference)) < ($t)0 ? limit : difference;
}

//@ T=char,uchar,short,ushort,int,uint N=all
$T mad_sat($T x, $T y, $T z) {
	$W exact = convert_$W(x) * convert_$W(y) + convert_$W(z);
	return convert_$T_sat(exact);
}

$W upsample($T high, $U low) { return convert_$W(high) << $B | convert_$W(low); }

//@ T=ulong N=all
$T mad_sat($T x, $T y, $T z) {
	$T sum = add_sat(x * y, z);
	return mul_hi(x, y) != 0ul ? ($T)$H : sum;
}

//@ T=long N=all
$T mad_sat($T x, $T y, $T z) {
	$U low = as_$U(x) * as_$U(y) + as_$U(z);
	$T carry = low < as_$U(z) ? ($T)1l : ($T)0l;
	$T high = mul_hi(x, y) + (z >> 63) + carry;
	return high == as_$T(low) >> 63 ? as_$T(low) : (high >> 63) ^ $H;
}

// Operands of more than 24 bits give the full product, as on other CPUs.
//@ T=int,uint N=all
$T mul24($T x, $T y) { return x * y; }
$T mad24($T x, $T y, $T z) { return x * y + z; }

// Bit fields. A shift takes its count modulo the width, so a count of 0 is a case of its own.
//@ T=integers N=all
$T bitfield_insert($T base, $T insert, uint offset, uint count) {
	$u ones = count ? ~0ul >> (64 - count) << offset : 0;
	return bitselect(base, convert_$T(as_$U(insert) << offset), ($T)($t)ones);
}

$U bitfield_extract_unsigned($T base, uint offset, uint count) {
	$u ones = count ? ~0ul >> (64 - count) : 0;
	return as_$U(base) >> offset & ones;
}

$I bitfield_extract_signed($T base, uint offset, uint count) {
	$I top = convert_$I(as_$U(base) << ($B - offset - count));
	$i keep = count ? -1 : 0;
	return top >> ($B - count) & keep;
}

$T bit_reverse($T base) {
	$U x = __swap_bits(as_$U(base), ($u)0x5555555555555555, 1);
	x = __swap_bits(x, ($u)0x3333333333333333, 2);
	return as_$T(__swap_bytes(__swap_bits(x, ($u)0x0f0f0f0f0f0f0f0f, 4)));
}

//@ T=unsigned N=all
$T __swap_bits($T x, $t ones, int by) { return (x >> by & ones) | (x & ones) << by; }

//@ T=uchar N=all
$T __swap_bytes($T x) = first;

//@ T=ushort N=all
$T __swap_bytes($T x) { return rotate(x, ($T)($t)8); }

//@ T=uint N=all
$T __swap_bytes($T x) { return rotate(__swap_bits(x, 0x00ff00ffu, 8), ($T)16u); }

//@ T=ulong N=all
$T __swap_bytes($T x) {
	return rotate(__swap_bits(__swap_bits(x, 0x00ff00ff00ff00fful, 8), 0x0000ffff0000fffful, 16), ($T)32ul);
}

// Dot products of bytes.
//@
uint dot_4x8packed_uu_uint(uint a, uint b) = dotu;
int dot_4x8packed_ss_int(uint a, uint b) = dots;
int dot_4x8packed_us_int(uint a, uint b) = dotus;
int dot_4x8packed_su_int(uint a, uint b) { return dot_4x8packed_us_int(b, a); }
uint dot(uchar4 a, uchar4 b) { return dot_4x8packed_uu_uint(as_uint(a), as_uint(b)); }
int dot(char4 a, char4 b) { return dot_4x8packed_ss_int(as_uint(a), as_uint(b)); }
int dot(uchar4 a, char4 b) { return dot_4x8packed_us_int(as_uint(a), as_uint(b)); }
int dot(char4 a, uchar4 b) { return dot(b, a); }
int dot_acc_sat(uchar4 a, char4 b, int sum) { return add_sat(dot(a, b), sum); }
uint dot_acc_sat(uchar4 a, uchar4 b, uint sum) { return add_sat(dot(a, b), sum); }
uint dot_acc_sat_4x8packed_uu_uint(uint a, uint b, uint sum) { return add_sat(dot_4x8packed_uu_uint(a, b), sum); }

//@ D=char,uchar
int dot_acc_sat(char4 a, $d4 b, int sum) { return add_sat(dot(a, b), sum); }

//@ S=ss,us,su
int dot_acc_sat_4x8packed_$S_int(uint a, uint b, int sum) { return add_sat(dot_4x8packed_$S_int(a, b), sum); }
