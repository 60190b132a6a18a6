// OpenCL C 1.2, with no sub-groups. T is the element type, U the unsigned integer of its size, and A what sums of
// it are kept in. V is what moves with it, as WORDS of type WORD.
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

typedef struct { WORD word[WORDS]; } V;

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define ME ((int)get_local_id(0))
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)
#define EACH(i, n) _Pragma("unroll") for (int i = 0; i < (n); i++)

// A group has a chunk of the n elements, which it takes a tile at a time. ITEMS is odd, so that
// work-items that each walk their own stretch of a tile use different banks.
#define TILE (GROUP * ITEMS)
#define FIRST ((long)get_group_id(0) * chunk)
#define END min(FIRST + chunk, n)
#define EACH_OWN(i) for (long i = FIRST + ME, end = END; i < end; i += GROUP)
#define EACH_TILE(at) for (long at = FIRST; at < END; at += TILE)

#define PASTE_(a, b) a##b
#define PASTE(a, b) PASTE_(a, b)
#define BITS_OF(x) PASTE(as_, U)((T)(x))
#define SIGN ((U)1 << (8 * sizeof(U) - 1))

// A key has an element's place in the order of slices.Sort, with all NaNs at 0. A rank also has one place for both zeros.
#if IS_FLOAT
#define IS_NAN(bits) (((bits) & ~SIGN) > BITS_OF(INFINITY))
ulong key(U bits) { return IS_NAN(bits) ? 0 : bits & SIGN ? ~bits : bits | SIGN; }
ulong rank(U bits) { return key(bits == SIGN ? 0 : bits); }
#else
#define IS_NAN(bits) false
ulong key(U bits) { return (U)(IS_SIGNED ? bits ^ SIGN : bits); }
#define rank key
#endif

// scan_X returns the sum of x over the work-items before this one, and sets total to that over all.
// A few work-items each rake a row of 16, whose sum goes in a gap after it.
#define ROOM (GROUP + GROUP / 16)
#define DEFINE_SCAN(name, X)                           \
    X name(X x, local X *room, X *total)               \
    {                                                  \
        room[ME + ME / 16] = x;                        \
        SYNC();                                        \
        if (ME < GROUP / 16) {                         \
            X sum = 0;                                 \
            EACH(i, 16) {                              \
                X next = sum + room[17 * ME + i];      \
                room[17 * ME + i] = sum;               \
                sum = next;                            \
            }                                          \
            room[17 * ME + 16] = sum;                  \
        }                                              \
        SYNC();                                        \
        X before = 0, all = 0;                         \
        EACH(row, GROUP / 16) {                        \
            before = row == ME / 16 ? all : before;    \
            all += room[17 * row + 16];                \
        }                                              \
        before += room[ME + ME / 16];                  \
        *total = all;                                  \
        SYNC();                                        \
        return before;                                 \
    }

DEFINE_SCAN(scan_sums, A)
DEFINE_SCAN(scan_counts, int)
