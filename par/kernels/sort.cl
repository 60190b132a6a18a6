// Quicksort in place. Memory always holds elements, and only registers hold keys.

// Vectors that are read at once, which share the cost of choosing a side. Twice as many must fit in a leaf.
#define BATCH (VECTOR_REGISTERS / 4)
#define LEAF (16 * LANES)
// Each batch's place depends on the one before, so the processor cannot read ahead by itself.
#define AHEAD (128 * LINE)

// A vector is stored whole at both ends of the gap, and each end keeps its own lanes.
#define PLACE(x)                          \
    {                                     \
        I below = keys(x) < bound;        \
        I y = arrange(x, below, table);   \
        long count = count_of(below);     \
        STORE(p + left, y);               \
        STORE(p + left + gap - LANES, y); \
        left += count;                    \
        gap -= LANES;                     \
    }

// Moves the elements with keys below bound to the front, and returns how many they are. n is at least LEAF.
// A batch from each end waits in registers, which leaves room for the stores.
INLINE long split(global S *p, long n, S bound, const global uchar *table)
{
    I held[2 * BATCH];
    EACH(i, BATCH) {
        held[i] = LOAD(p + i * LANES);
        held[BATCH + i] = LOAD(p + n - (i + 1) * LANES);
    }
    long left = 0, gap = n;                             // what is not yet written
    long from = BATCH * LANES, to = n - BATCH * LANES;  // what is not yet read
    for (long end = from + (n & (LANES - 1)); from < end; from++, gap--) {
        S x = p[from];
        p[left] = p[left + gap - 1] = x;
        left += key(x) < bound;
    }
    for (long end = from + ((to - from) & (BATCH * LANES - 1)); from < end; from += LANES) {
        I x = LOAD(p + from);
        PLACE(x)
    }
    while (from < to) {
        bool at_left = from - left <= BATCH * LANES;
        long at = at_left ? from : to - BATCH * LANES;
        from += at_left ? BATCH * LANES : 0;
        to -= at_left ? 0 : BATCH * LANES;
        I x[BATCH];
        EACH(i, BATCH) x[i] = LOAD(p + at + i * LANES);
        EACH(i, BATCH * LANES / LINE) fetch(p + at + (at_left ? AHEAD : -AHEAD) + i * LINE);
        EACH(i, BATCH) PLACE(x[i])
    }
    EACH(i, 2 * BATCH) PLACE(held[i])
    return left;
}

kernel void partition(global long *out, global S *p, long n, long bound, const global uchar *table)
{
    out[0] = split(p, n, bound, table);
}

#ifdef HAS_NETWORKS

// The median of keys from around the quartiles. Where they are exactly is random, so no input is the worst.
INLINE S pivot(const global S *p, long n, ulong random, global S *room)
{
    long eighth = n / 8, shift = (random >> 48) * (eighth - LANES) >> 16;
    I a = keys(LOAD(p + 2 * eighth - shift)), b = keys(LOAD(p + 7 * eighth / 2 + shift)), c = keys(LOAD(p + 6 * eighth - LANES + shift));
    STORE(room, sort_lanes(max(min(a, b), min(max(a, b), c))));
    return room[LANES / 2];
}

// The keys are from least to most. The larger part of each split waits in out, so at most 64 do.
kernel void quicksort(global long *out, global S *all, long n, long least, long most, ulong random, const global uchar *table)
{
    global long *waiting = out + 16;
    for (long start = 0, depth = 0;;) {
        global S *p = all + start;
        if (least < most && n > LEAF) {
            random = random * 6364136223846793005UL + 1442695040888963407UL;
            long bound = max((long)pivot(p, n, random, (global S *)out), least + 1);
            long below = split(p, n, bound, table), above = n - below;
            global long *w = waiting + 4 * depth++;
            if (below < above) {
                w[0] = start + below, w[1] = above, w[2] = bound, w[3] = most;
                n = below, most = bound - 1;
            } else {
                w[0] = start, w[1] = below, w[2] = least, w[3] = bound - 1;
                start += below, n = above, least = bound;
            }
            continue;
        }
        if (least < most && n > 1)
            sort_leaf(p, n);
        if (depth == 0)
            return;
        global long *w = waiting + 4 * --depth;
        start = w[0], n = w[1], least = w[2], most = w[3];
    }
}

#endif

// Whether some element is less than the one before it, and whether some is greater.
kernel void trend(global long *out, const global S *p, long n)
{
    I falls = 0, rises = 0;
    long i = 0;
    for (; i + LANES < n; i += LANES) {
        I x = keys(LOAD(p + i)), next = keys(LOAD(p + i + 1));
        falls |= next < x;
        rises |= next > x;
    }
    long fell = lane_bits(falls), rose = lane_bits(rises);
    for (; i + 1 < n; i++) {
        fell |= key(p[i + 1]) < key(p[i]);
        rose |= key(p[i + 1]) > key(p[i]);
    }
    out[0] = fell, out[1] = rose;
}

// Exchanges the n elements of a with those of b, which it reads backwards if it is to mirror them.
kernel void exchange(global long *out, global S *a, global S *b, long n, long mirror)
{
    long i = 0;
    for (; i + LANES <= n; i += LANES) {
        global S *other = b + (mirror ? n - LANES - i : i);
        I x = LOAD(a + i), y = LOAD(other);
        STORE(a + i, mirror ? SHUFFLE(y, y, BACKWARDS, 0) : y);
        STORE(other, mirror ? SHUFFLE(x, x, BACKWARDS, 0) : x);
    }
    for (; i < n; i++) {
        global S *other = b + (mirror ? n - 1 - i : i);
        S x = a[i];
        a[i] = *other;
        *other = x;
    }
}
