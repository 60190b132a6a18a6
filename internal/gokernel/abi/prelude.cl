// What the translation of a Go kernel builds on. Before it come these macros:
//
//   TRAP     a panic stops the launch, and records nothing
//   PROVED   there will be no panic
//   LIVE     0 in a replay, which looks for the first panic and writes no slice
//   PADDED   the launch may be wider than the range
//   P0, ...  1 for each check that the host has proved

#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

#define INLINE static inline __attribute__((always_inline))
#define ASSERT(name, truth) typedef char name[(truth) ? 1 : -1]
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define ITEM ((long)get_local_id(0))
#define LANES 32

#if TRAP || PROVED
#if TRAP
#define FAIL(place, site, a, b, leave) __builtin_trap()
#else
#define FAIL(place, site, a, b, leave)
#endif
#define START_GROUP
#define END_ITEMS BARRIER
#else
#define FAIL(place, site, a, b, leave) { go_record(status, place, site, a, b); leave; }
#define START_GROUP if (ITEM == 0) failed = 0; BARRIER
// The group leaves together, or the rest would wait at the next barrier for ever.
#define END_ITEMS { BARRIER; int leaves = failed; BARRIER; if (leaves) return; }

// Each word holds one byte of the record below the place, so the least of each comes from the same call.
static __attribute__((noinline)) void go_record(global ulong *status, ulong place, ulong site, ulong a, ulong b)
{
    if (atom_min(status, place << 8 | (site & 255)) >> 8 < place)
        return;
    atom_min(status + 1, place << 8 | site >> 8);
    for (int k = 0; k < 8; k++) {
        atom_min(status + 2 + k, place << 8 | (a >> 8 * k & 255));
        atom_min(status + 10 + k, place << 8 | (b >> 8 * k & 255));
    }
}
#endif

// Out of range, conversions give what they do in Go on amd64. Min and max keep NaNs, and put -0 below 0.
#define FLOAT_FUNCTIONS(T, U) \
    INLINE int go_int_##T(T x) { return fabs(x) < 0x1p31f ? (int)x : INT_MIN; } \
    INLINE long go_long_##T(T x) { return fabs(x) < 0x1p63f ? (long)x : LONG_MIN; } \
    INLINE ulong go_ulong_##T(T x) { return x < 0x1p63f ? go_long_##T(x) : go_long_##T(x - 0x1p63f) | LONG_MIN; } \
    INLINE T go_min_##T(T x, T y) { return as_##T(as_##U(x < y ? x : y) | as_##U(y < x ? y : x)); } \
    INLINE T go_max_##T(T x, T y) { return -go_min_##T(-x, -y); }

FLOAT_FUNCTIONS(float, uint)

#ifdef cl_khr_fp64
FLOAT_FUNCTIONS(double, ulong)

// In package math an infinity outweighs a NaN.
INLINE double go_Min(double x, double y) { return x == -INFINITY | y == -INFINITY ? -INFINITY : go_min_double(x, y); }
INLINE double go_Max(double x, double y) { return x == INFINITY | y == INFINITY ? INFINITY : go_max_double(x, y); }

INLINE double go_unit_if_inf(double x) { return copysign(isinf(x) ? 1.0 : 0.0, x); }

// (a + bi) / (c + di) by Smith's method, with the infinities and zeros of C99's annex G.
INLINE double2 go_quotient(double a, double b, double c, double d)
{
    bool wide = fabs(c) >= fabs(d);
    double ratio = wide ? d / c : c / d, scale = wide ? c + ratio * d : d + ratio * c;
    double2 q = (double2)((wide ? a + b * ratio : a * ratio + b) / scale, (wide ? b - a * ratio : b * ratio - a) / scale);
    if (!isnan(q.x) || !isnan(q.y))
        return q;
    bool over_zero = c == 0 && d == 0, has_number = !isnan(a) || !isnan(b);
    bool finite_above = isfinite(a) && isfinite(b), finite_below = isfinite(c) && isfinite(d);
    if (over_zero && has_number)
        return copysign((double)INFINITY, c) * (double2)(a, b);
    if (finite_below && (isinf(a) || isinf(b))) {
        a = go_unit_if_inf(a), b = go_unit_if_inf(b);
        return (double)INFINITY * (double2)(a * c + b * d, b * c - a * d);
    }
    if (finite_above && (isinf(c) || isinf(d))) {
        c = go_unit_if_inf(c), d = go_unit_if_inf(d);
        return 0.0 * (double2)(a * c + b * d, b * c - a * d);
    }
    return q;
}
#endif

// The rune that starts with these bytes of UTF-8, and its length.
INLINE int2 go_rune(int a, int b, int c, int d)
{
    if (a < 0x80)
        return (int2)(a, 1);
    int length = a < 0xe0 ? 2 : a < 0xf0 ? 3 : 4, unused = 4 - length;
    int rune = ((a & 0x7f >> length) << 18 | (b & 63) << 12 | (c & 63) << 6 | (d & 63)) >> 6 * unused;
    bool continued = ((b << 16 | c << 8 | d) & 0xc0c0c0) >> 8 * unused == 0x808080 >> 8 * unused;
    bool shortest = rune >= (length == 2 ? 0x80 : length == 3 ? 0x800 : 0x10000);
    bool starts = a >= 0xc0 && a < 0xf8, exists = rune <= 0x10ffff && rune >> 11 != 0xd800 >> 11;
    return starts & continued & shortest & exists ? (int2)(rune, length) : (int2)(0xfffd, 1);
}

// Lane l of a block folds the calls l, l + LANES, ... of that block, in order.
#define REDUCE_BLOCK(T, FOLD, identity, CALL) \
    long lane = get_global_id(0), block = get_global_id(1), count = nx * ny * nz; \
    long first = block * trips * LANES, whole = min(trips, (count - first) / LANES); \
    T result = identity; \
    for (long trip = 0; trip < whole; trip++) \
        result = FOLD(result, CALL(first + trip * LANES + lane)); \
    if (whole < trips && first + whole * LANES + lane < count) \
        result = FOLD(result, CALL(first + whole * LANES + lane)); \
    out[block * LANES + lane] = result

// The blocks are then folded lane by lane, and the lanes in halves. Blocks of one trip are folded in order.
#define REDUCE_LANES(T, FOLD, identity) \
    kernel void go_fold(global const T *blocks, long trips, long count, global T *out) \
    { \
        local T lanes[LANES]; \
        T result = identity; \
        if (trips > 1) \
            for (long block = 0; block < count; block++) \
                result = FOLD(result, blocks[block * LANES + ITEM]); \
        else if (ITEM == 0) \
            for (long call = 0; call < count * LANES; call++) \
                result = FOLD(result, blocks[call]); \
        lanes[ITEM] = result; \
        BARRIER; \
        if (ITEM == 0) { \
            for (int step = LANES / 2; step > 0; step /= 2) \
                for (int lane = 0; lane < step; lane++) \
                    lanes[lane] = FOLD(lanes[lane], lanes[lane + step]); \
            *out = lanes[0]; \
        } \
    }
