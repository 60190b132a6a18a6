// Each kernel runs as source and as SPIR-V, on 64 work-items in groups of 32, and must write the same.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define KERNEL(name) kernel void name(global const uint *in, global uint *out)
#define START size_t i = get_global_id(0); uint x = in[i], y = in[i + 64]; float a = (int)x * 0x1p-29f, b = (int)y * 0x1p-30f; out += 16 * i
#define PUT(v) *out++ = as_uint(v)

KERNEL(places) {
	START;
	PUT((uint)(get_global_size(0) + get_local_size(x % 3) * 3 + get_group_id(0) * 5 + get_num_groups(0) * 7));
	PUT((uint)(get_local_id(0) + get_global_offset(0) + get_global_linear_id() * 100 + get_local_linear_id() * 10000));
	PUT(get_work_dim() + (uint)get_enqueued_local_size(0));
	PUT(get_sub_group_id() + get_sub_group_local_id() * 100 + get_sub_group_size() * 10000 + get_num_sub_groups() * 1000000);
}

KERNEL(math) {
	START;
	int e;
	float whole, c;
	PUT(sin(a)); PUT(pow(fabs(a), b)); PUT(frexp(a, &e)); PUT(e); PUT(fract(a, &whole)); PUT(sincos(a, &c)); PUT(c);
	PUT(ldexp(a, (int)y % 9)); PUT(remquo(a, b, &e)); PUT(fmod(a, b)); PUT(clamp(a, -1.0f, 1.0f)); PUT(max(a, b));
	PUT(length((float3)(a, b, whole))); PUT(dot((float4)(a, b, c, 1), (float4)(b, c, a, 2))); PUT((float)exp((double)a)); PUT(ilogb(b));
}

KERNEL(integers) {
	START;
	int s = x, t = y;
	PUT(abs(s)); PUT(abs_diff(s, t)); PUT(add_sat(s, t)); PUT(sub_sat(x, y)); PUT(hadd(s, t)); PUT(clz(x >> (y & 31))); PUT(mul_hi(s, t));
	PUT(mad_hi(x, y, x)); PUT(rotate(x, y)); PUT(upsample((short)x, (ushort)y)); PUT(popcount(x)); PUT(min(s, t) ^ max(x, y));
	PUT(s / (t >> 20 | 1) + s % 7); PUT(bitselect(x, y, x >> 3)); PUT(mad_sat(s >> 12, t >> 12, s)); PUT(mul24(s >> 20, t >> 20));
}

KERNEL(conversions) {
	START;
	PUT((int)convert_char_sat((int)x >> 23)); PUT((uint)convert_uchar_sat((int)x >> 22)); PUT(convert_int_sat(x)); PUT(convert_int_rtn(a));
	PUT(convert_uint_sat_rtp(a * 1e9f)); PUT(convert_float_rtz(x)); PUT(convert_float_rtp((int)y)); PUT(convert_float_rtn((double)x * y));
	PUT(convert_uchar4_sat_rte((float4)(a, b, a * b, 3) * 70)); PUT((half2)((half)a * (half)b, -(half)a));
	vstore_half2_rtz((float2)(a, b), 0, (global half *)out++);
	PUT(vload_half(1, (global half *)(out - 1)));
	vstore3(vload3(i % 8, in), 0, out);
}

KERNEL(relations) {
	START;
	float4 v = (float4)(a, b, x & 1 ? NAN : 0, y & 1 ? INFINITY : b), w = v.yzwx;
	PUT(convert_char4(v < w)); PUT(convert_char4(!(v >= w))); PUT(convert_char4(islessgreater(v, w))); PUT(convert_char4(isunordered(v, w)));
	PUT(convert_char4(isnan(v) + 2 * isinf(v) + 4 * isnormal(v) + 8 * signbit(w * 0 + a < 0 ? v.x : v.y))); PUT(any(v > 1) + 2 * all(v != w));
	PUT(select(as_uchar4(x), as_uchar4(y), as_char4(x ^ y))); PUT(shuffle2(as_uchar4(x), as_uchar4(y), as_uchar4(x + y)));
	uchar4 bytes = as_uchar4(x);
	bytes[y & 3] = bytes[y >> 2 & 3];
	PUT(bytes);
}

KERNEL(groups) {
	START;
	PUT(work_group_reduce_add(x)); PUT(work_group_scan_exclusive_min((int)x)); PUT(work_group_scan_inclusive_max(a));
	PUT(work_group_broadcast(x, 3)); PUT(work_group_any(x % 40 == 0) + 2 * work_group_all(x > 1 << 25));
	PUT(sub_group_reduce_max(x)); PUT(sub_group_scan_inclusive_add(y)); PUT(sub_group_broadcast(a, 1)); PUT(sub_group_shuffle_xor(x, 2));
	PUT(sub_group_ballot(x & 1).x); PUT(sub_group_elect()); PUT(sub_group_ballot_bit_count(get_sub_group_lt_mask()));
	local uint tile[32];
	event_t e = async_work_group_strided_copy(tile, in, 32, 2, 0);
	wait_group_events(1, &e);
	PUT(tile[y % 32]);
}

KERNEL(atomics) {
	global uint *all = out;
	START;
	local atomic_int n;
	atomic_store(&n, 5);
	barrier(CLK_LOCAL_MEM_FENCE);
	atomic_fetch_min(&n, (int)x);
	atomic_add(all + 8, x); atomic_max((global int *)all + 9, (int)x); atomic_xor(all + 10, y); atomic_inc(all + 11); atomic_sub(all + 12, y);
	work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_device);
	PUT(atomic_load_explicit(&n, memory_order_relaxed));
	atomic_cmpxchg(out, x & 1, y);
	atomic_xchg((global float *)out + 1, a);
}

typedef struct __attribute__((packed)) { char tag; long value; short3 rest; } packed;
typedef struct { uint words[5]; packed p; global const uint *from; } record;
constant uint primes[] = {2, 3, 5, 7};
constant uint *constant ends[] = {primes + 3, primes};
global uint seven = 7, *global seventh = &seven;

record changed(record r, uint by) {
	r.words[by % 5] += *r.from;
	r.p.value *= by;
	return r;
}

uint where(uint *p) { return *p + (to_local(p) ? 100 : 0) + (to_private(p) ? 200 : 0) + (to_global(p) ? 400 : 0); }

KERNEL(memory) {
	START;
	record r = {{1, 2}, {3, x}, in + y % 9}, s = changed(r, y), none = {};
	for (int k = 0; k < x % 4; k++)
		none = changed(s, k);
	PUT(r.words[y % 5]); PUT(s.words[y % 5]); PUT((uint)(s.p.value >> 20)); PUT(none.words[x % 5]); PUT(*ends[x & 1] + *seventh);
	local uint shared[32];
	shared[i % 32] = 1;
	uint own = 2;
	PUT(where(x % 3 == 0 ? (uint *)&shared[i % 32] : x % 3 == 1 ? (uint *)&own : (uint *)&seven));
	PUT(*(global const uint *)((ulong)(in + x % 64) & ~15ul)); PUT((uint)(s.from - in));
}

KERNEL(flow) {
	START;
	uint n = 0;
	if (x & 1)
		goto inside;
	for (; n < y % 13; n++) {
		switch (x >> (x & 31)) {
		case 0: case 1: x += 3; break;
		case 5: x *= 5;
inside:
		case 6: x ^= n; continue;
		default: x--;
		}
	}
	PUT(x);
	uint sum = 0;
	for (uint k = 0; k < y % 1000; k++)
		sum += k * k; // LLVM sums this in 33 bits
	PUT(sum);
}
