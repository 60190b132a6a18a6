// Sums. Integers add as unsigned ones, which wrap, and floats of both sizes as doubles.
#pragma OPENCL FP_CONTRACT OFF

#if IS_FLOAT
#define A double
#define BITS_OF(x) as_long(x)
#define FROM_BITS(x) as_double(x)
#define E T
#else
#define A U
#define BITS_OF(x) (long)(x)
#define FROM_BITS(x) (A)(x)
#define E U
#endif
#define W VECTOR(A)
#define WIDE(p) CONVERT(W, LOAD(p))

#define CHAINS 4 // of additions, each on its own stretch: they hide each other's waits, for memory too

// Doubles also keep what each addition rounds away.
#define COMPENSATES (IS_FLOAT && IS_LONG)
#if COMPENSATES
#define ADD(type, sum, lost, term)              \
    {                                           \
        type y = term, t = sum + y, z = t - sum; \
        lost += (sum - (t - z)) + (y - z);      \
        sum = t;                                \
    }
#define RESTORED(x, lost) (lost == lost ? (x) + lost : (x)) // an infinite sum leaves a NaN
#define GREATER(peak, x) (fabs(x) > peak ? fabs(x) : peak)
#else
#define ADD(type, sum, lost, term) { sum += term; }
#define RESTORED(x, lost) (x)
#define GREATER(peak, x) peak
#endif

// A scan reads a block for its total, and again for its prefix sums. Memory must not idle in either pass, so the
// first asks for one line in CHAINS of the block that lies so far ahead, and the second for the rest.
#define TRIP (CHAINS * LINE)

enum purpose { SUM, PRODUCTS, SCAN };

INLINE void total(global long *out, const global E *a, const global E *b, long n, enum purpose purpose)
{
    W sums[CHAINS], losts[CHAINS], peak = 0;
    EACH(c, CHAINS) sums[c] = losts[c] = 0;
    long each = n / (CHAINS * LANES) * LANES;
    for (long i = 0; i < each; i += LANES) {
        if (purpose == SCAN)
            fetch(b + i);
        EACH(c, CHAINS) {
            long at = c * each + i;
            W x = purpose == PRODUCTS ? WIDE(a + at) * WIDE(b + at) : WIDE(a + at);
            ADD(W, sums[c], losts[c], x)
            peak = GREATER(peak, x);
        }
    }
    EACH(c, CHAINS - 1) {
        ADD(W, sums[0], losts[0], sums[c + 1])
        losts[0] += losts[c + 1];
    }
    A sum = 0, lost = 0;
    EACH(lane, LANES) {
        ADD(A, sum, lost, sums[0][lane])
        lost += losts[0][lane];
    }
    for (long i = CHAINS * each; i < n; i++) {
        ADD(A, sum, lost, purpose == PRODUCTS ? (A)a[i] * b[i] : a[i])
        peak = GREATER(peak, (W)a[i]);
    }
    out[0] = BITS_OF(sum), out[1] = BITS_OF(lost);
#if COMPENSATES
    if (purpose == SCAN && any(peak > DBL_MAX / TRIP)) // a trip's sum may overflow where no prefix sum does
        out[0] = BITS_OF((A)INFINITY);
#endif
}

kernel void sum(global long *out, const global E *a, long n) { total(out, a, a, n, SUM); }

kernel void products(global long *out, const global E *a, long n, const global E *b) { total(out, a, b, n, PRODUCTS); }

kernel void block_total(global long *out, const global E *a, long n, long ahead) { total(out, a, a + ahead, n, SCAN); }

#define EARLIER(i, k) (LANES + i - k)
#define MOVED_UP(x, k, fill) SHUFFLE(fill, x, EARLIER, k)
#define LAST(i, k) (LANES - 1)

INLINE W scan_lanes(W x)
{
    const W zero = 0;
    x += MOVED_UP(x, 1, zero);
    x += MOVED_UP(x, 2, zero);
#if LANES > 4
    x += MOVED_UP(x, 4, zero);
#endif
#if LANES > 8
    x += MOVED_UP(x, 8, zero);
#endif
    return x;
}

#if IS_FLOAT && !IS_LONG
#define STREAM(p, x) stream_floats(p, x)
#else
#define STREAM(p, x) stream((global S *)(p), AS(I, x))
#endif

// Writes the prefix sums that follow start. Only the sum of a whole trip is added with compensation.
INLINE void prefixes(global E *dst, const global E *src, long n, long start, long ahead, bool bypass, bool exclusive)
{
    W carry = FROM_BITS(start), lost = 0;
    const global E *wanted = src + ahead + n / CHAINS;
    long i = 0;
    for (; i + TRIP <= n; i += TRIP, wanted += TRIP - LINE) {
        EACH(k, CHAINS - 1) fetch(wanted + k * LINE);
        W base = RESTORED(carry, lost), trip = COMPENSATES ? 0 : carry;
        EACH(k, TRIP / LANES) {
            long at = i + k * LANES;
            W x = scan_lanes(WIDE(src + at)), sums = trip + (exclusive ? MOVED_UP(x, 1, (W)0) : x);
            VECTOR(E) y = CONVERT(VECTOR(E), COMPENSATES ? base + sums : sums);
            if (bypass)
                STREAM(dst + at, y);
            else
                STORE(dst + at, y);
            trip += SHUFFLE(x, x, LAST, 0);
        }
        if (COMPENSATES)
            ADD(W, carry, lost, trip)
        else
            carry = trip;
    }
    for (A sum = 0; i < n; i++) {
        A next = sum + src[i];
        dst[i] = carry.s0 + RESTORED(exclusive ? sum : next, lost.s0);
        sum = next;
    }
    if (bypass)
        mem_fence(CLK_GLOBAL_MEM_FENCE);
}

kernel void scan(global long *out, global E *dst, const global E *src, long n, long start, long ahead, long streams, long exclusive)
{
    bool bypass = streams && IS_ALIGNED(dst);
    if (exclusive)
        prefixes(dst, src, n, start, ahead, bypass, true);
    else
        prefixes(dst, src, n, start, ahead, bypass, false);
}

// The least key and the greatest, of at least a vector of elements.
kernel void extremes(global long *out, const global S *p, long n)
{
    I least = keys(LOAD(p + n - LANES)), most = least;
    for (long i = 0; i + LANES <= n; i += LANES) {
        I k = keys(LOAD(p + i));
        least = min(least, k), most = max(most, k);
    }
    S low = GREATEST, high = LEAST;
    EACH(lane, LANES) low = min(low, least[lane]), high = max(high, most[lane]);
    out[0] = low, out[1] = high;
}
