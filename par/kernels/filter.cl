// Compaction. Each of these writes what it keeps to dst, which has room for all, and counts it.
// n is a multiple of LANES.
// They ask for the second half of src, as move has done for about the first.

#define COMPACT(condition)                                   \
    {                                                        \
        long count = 0;                                      \
        for (long i = 0; i < n; i += LANES) {                \
            fetch(src + (n >> 1) + (i >> 1));                \
            V x = LOAD(src + i);                             \
            I mask = condition;                              \
            STORE(dst + count, keep(AS(I, x), mask, table)); \
            count += count_of(mask);                         \
        }                                                    \
        out[0] = count;                                      \
        return;                                              \
    }

// The outcomes, as par.Comparison has them.
enum { UNORDERED = 1, LESS = 2, EQUAL = 4, GREATER = 16 };
#define WANTS(outcome) (wanted & outcome ? (S)-1 : (S)0)

kernel void compared(global long *out, global S *dst, const global T *src, long n, const global uchar *table, long bits, long wanted)
{
    T value = AS(T, (S)bits);
    switch (wanted) {
    case LESS: COMPACT(x < value)
    case LESS | EQUAL: COMPACT(x <= value)
    case GREATER: COMPACT(x > value)
    case GREATER | EQUAL: COMPACT(x >= value)
    case EQUAL: COMPACT(x == value)
    case LESS | GREATER | UNORDERED: COMPACT(x != value)
    }
    S flip = WANTS(UNORDERED), less = WANTS(LESS) ^ flip, equal = WANTS(EQUAL) ^ flip, greater = WANTS(GREATER) ^ flip;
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
