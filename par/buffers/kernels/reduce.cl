// Each group's sum of a or, if there is a b, of their products.
KERNEL sum(long n, long chunk, global A *sums, const global T *a, const global T *b)
{
    local A room[ROOM];
    A own = 0, total;
    if (b)
        EACH_OWN(i) own += (A)a[i] * (A)b[i];
    else
        EACH_OWN(i) own += (A)a[i];
    scan_sums(own, room, &total);
    if (ME == 0)
        sums[get_group_id(0)] = total;
}

KERNEL scan(long n, long chunk, global T *dst, const global T *src, const global A *sums, long exclusive)
{
    local A room[ROOM];
    local T tile[TILE];
    A earlier = 0, carry;
    for (int g = ME; g < get_group_id(0); g += GROUP)
        earlier += sums[g];
    scan_sums(earlier, room, &carry);
    EACH_TILE(at) {
        int count = min(n - at, (long)TILE);
        EACH(k, ITEMS) tile[k * GROUP + ME] = k * GROUP + ME < count ? src[at + k * GROUP + ME] : 0;
        SYNC();
        A own = 0, total;
        EACH(k, ITEMS) own += (A)tile[ME * ITEMS + k];
        A sum = scan_sums(own, room, &total);
        EACH(k, ITEMS) {
            A next = sum + (A)tile[ME * ITEMS + k];
            tile[ME * ITEMS + k] = carry + (exclusive ? sum : next);
            sum = next;
        }
        carry += total;
        SYNC();
        EACH(k, ITEMS) if (k * GROUP + ME < count) dst[at + k * GROUP + ME] = tile[k * GROUP + ME];
    }
}

// What par.Reduction and find seek.
enum { TOTAL, LEAST, GREATEST, STRAY };

ulong score(T x, long seeks, long length)
{
    if (seeks == STRAY)
        return (ulong)x < (ulong)length;
    ulong k = key(BITS_OF(x));
    return seeks == LEAST || IS_NAN(BITS_OF(x)) ? k : ~k;
}

// Each group's least score, and the first place that has it.
KERNEL find(long n, long chunk, global ulong2 *found, const global T *s, long seeks, long length)
{
    local ulong2 room[GROUP];
    ulong2 best = ULONG_MAX;
#define CONSIDER(other) best = other.x < best.x || (other.x == best.x && other.y < best.y) ? other : best
    EACH_OWN(i) {
        ulong2 here = (ulong2)(score(s[i], seeks, length), i);
        CONSIDER(here);
    }
    room[ME] = best;
    SYNC();
    if (ME == 0) {
        for (int i = 1; i < GROUP; i++)
            CONSIDER(room[i]);
        found[get_group_id(0)] = best;
    }
}

A combine(A a, A b, long by) { return by == TOTAL ? a + b : score(b, by, 0) < score(a, by, 0) ? b : a; }

// A long run is reduced from a pyramid, in which each level has one value for FAN of the one below.
KERNEL first_level(long n, long chunk, global A *level, const global T *values, long by)
{
    EACH_OWN(i) {
        A x = values[i * FAN];
        for (int k = 1; k < FAN; k++)
            x = combine(x, values[i * FAN + k], by);
        level[i] = x;
    }
}

KERNEL second_level(long n, long chunk, global A *level, const global A *below, long by)
{
    EACH_OWN(i) {
        A x = below[i * FAN];
        for (int k = 1; k < FAN; k++)
            x = combine(x, below[i * FAN + k], by);
        level[i] = x;
    }
}

KERNEL reduce_runs(long n, long chunk, global T *dst, const global long *starts, const global T *values, long length,
                   const global A *first, const global A *second, long by)
{
    EACH_OWN(run) {
        long i = starts[run], stop = run + 1 < n ? starts[run + 1] : length;
        A x = values[i++];
        while (i < stop) {
            long step = i % (FAN * FAN) == 0 && stop - i >= FAN * FAN ? FAN * FAN : i % FAN == 0 && stop - i >= FAN ? FAN : 1;
            x = combine(x, step == 1 ? (A)values[i] : step == FAN ? first[i / FAN] : second[i / (FAN * FAN)], by);
            i += step;
        }
        dst[run] = x;
    }
}
