// Compaction. Each of these writes what it keeps to dst, which has room for all, and counts it.
// n is a multiple of LANES.

#define COMPACT(condition)                           \
    long count = 0;                                  \
    for (long i = 0; i < n; i += LANES) {            \
        V x = LOAD(src + i);                         \
        I mask = condition;                          \
        STORE(dst + count, keep(AS(I, x), mask, table)); \
        count += count_of(mask);                     \
    }                                                \
    out[0] = count;

// The outcomes that are wanted, as par.Comparison has them. If that is of a NaN too, it tests for the others.
kernel void compared(global long *out, global S *dst, const global T *src, long n, const global uchar *table, long bits, long wanted)
{
    T value = AS(T, (S)bits);
    S flip = -(wanted & 1), less = -(wanted >> 1 & 1) ^ flip, equal = -(wanted >> 2 & 1) ^ flip, greater = -(wanted >> 4 & 1) ^ flip;
    COMPACT((((x < value) & less) | ((x == value) & equal) | ((x > value) & greater)) ^ flip)
}

kernel void masked(global long *out, global S *dst, const global T *src, long n, const global uchar *table, const global uchar *flags, long wanted)
{
    COMPACT(CONVERT(I, LOAD(flags + i)) == (S)wanted)
}

// An element lies before src.
kernel void changed(global long *out, global S *dst, const global T *src, long n, const global uchar *table)
{
    COMPACT(x != LOAD(src + i - 1))
}

// Copies past the caches. Meanwhile it asks for as many elements at next.
kernel void move(global long *out, global S *dst, const global S *src, long n, const global S *next)
{
    long i = 0;
    for (; i < n && (ulong)(dst + i) % 64 != 0; i++)
        dst[i] = src[i];
    for (; i + LINE <= n; i += LINE) {
        fetch(next + i);
        EACH(k, LINE / LANES) stream(dst + i + k * LANES, LOAD(src + i + k * LANES));
    }
    for (; i < n; i++)
        dst[i] = src[i];
    mem_fence(CLK_GLOBAL_MEM_FENCE);
}
