// T is the element type, and S the signed integer of its size.
#include "prelude.cl"

#define U PASTE(u, S)
#define V VECTOR(T)
#define BITS (8 * (int)sizeof(S))
#define GREATEST ((S)(~(U)0 >> 1))
#define LEAST (~GREATEST)
#define LINE (64 / (int)sizeof(S))
#define IS_ALIGNED(p) ((ulong)(p) % sizeof(I) == 0)

// A key is a signed integer that has an element's place in the order of slices.Sort. Every element has its own.
// A float's is moved up so far that the NaNs above infinity wrap round to lie below all else.
#if IS_FLOAT
#define NANS (((U)1 << (BITS == 32 ? 23 : 52)) - 1)
#define MIRROR(x) ((x) ^ (((x) >> (BITS - 1)) & GREATEST))
INLINE S key(S x) { return (U)MIRROR(x) + NANS; }
INLINE I keys(I x) { return AS(I, AS(VECTOR(U), MIRROR(x)) + NANS); }
INLINE I elements(I k) { return MIRROR(AS(I, AS(VECTOR(U), k) - NANS)); }
#else
#define BIAS (IS_SIGNED ? (S)0 : LEAST)
INLINE S key(S x) { return x ^ BIAS; }
INLINE I keys(I x) { return x ^ BIAS; }
INLINE I elements(I k) { return k ^ BIAS; }
#endif

// The mask of the first n lanes, for an n that fits an int.
INLINE I first(long n) { return RAMP < (S)n; }

INLINE long count_of(I mask) { return popcount(lane_bits(mask)); }

#define BACKWARDS(i, k) (LANES - 1 - i)

// keep puts the lanes that are on first, in their order. arrange also puts the others after them.
// The table has that permutation for each mask.
#if HAS_COMPRESS
INLINE I keep(I x, I mask, const global uchar *table) { return compress(x, mask, x); }

INLINE I arrange(I x, I mask, const global uchar *table)
{
    I others = compress(x, mask == 0, x);
    return compress(x, mask, SHUFFLE(others, others, BACKWARDS, 0));
}
#else
INLINE I arrange(I x, I mask, const global uchar *table)
{
    return permute(x, CONVERT(VECTOR(int), LOAD(table + 8 * (long)lane_bits(mask))));
}
#define keep arrange
#endif

// The lanes of a and b in turns, from their lower halves if k is 0 and their upper ones if it is 1.
#define IN_TURNS(i, k) (i / 2 + i % 2 * LANES + k * LANES / 2)
#define ZIP(a, b, k) SHUFFLE(a, b, IN_TURNS, k)

#define EACH(i, n) _Pragma("unroll") for (int i = 0; i < (n); i++)
