// The tests. Accepted has the outcomes of a par.Comparison.
enum { MASKED, COMPARED, RANKED, CHANGED };

#define OUTCOME(x, y) (((x) < (y)) | ((x) == (y)) << 1 | ((x) > (y)) << 2)

bool passes(const global T *tested, long i, long test, long accepted, long value)
{
    switch (test) {
    case MASKED:
        return ((const global uchar *)tested)[i];
    case COMPARED:
        return accepted >> OUTCOME(tested[i], PASTE(as_, T)((U)value)) & 1;
    case RANKED:
        return accepted >> OUTCOME(rank(BITS_OF(tested[i])), (ulong)value) & 1;
    }
    return i == 0 || tested[i] != tested[i - 1];
}

KERNEL count_passing(long n, long chunk, global long *counts, const global T *tested, long test, long accepted, long value)
{
    local int room[ROOM];
    int own = 0, total;
    EACH_OWN(i) own += passes(tested, i, test, accepted, value);
    scan_counts(own, room, &total);
    if (ME == 0)
        counts[get_group_id(0)] = total;
}

// Writes the elements that pass to dst, and their places to places, where there are those. Starts has where
// each group's go, but nothing goes past limit. The others follow from rest, unless that is negative.
KERNEL compact(long n, long chunk, global V *dst, global long *places, const global V *src, const global long *starts, long limit, long rest,
               const global T *tested, long test, long accepted, long value)
{
    local int room[ROOM];
    local short before[TILE + 1];
    long start = starts[get_group_id(0)];
    EACH_TILE(at) {
        int count = min(n - at, (long)TILE), own = 0, total;
        for (int i = ME; i < TILE; i += GROUP)
            before[i] = i < count && passes(tested, at + i, test, accepted, value);
        SYNC();
        EACH(k, ITEMS) own += before[ME * ITEMS + k];
        int sum = scan_counts(own, room, &total);
        EACH(k, ITEMS) {
            int next = sum + before[ME * ITEMS + k];
            before[ME * ITEMS + k] = sum;
            sum = next;
        }
        if (ME == 0)
            before[TILE] = total;
        SYNC();
        for (int i = ME; i < count; i += GROUP) {
            bool passed = before[i + 1] > before[i];
            long to = passed ? start + before[i] : rest + at + i - start - before[i];
            if ((passed || rest >= 0) && to < limit) {
                if (dst)
                    dst[to] = src[at + i];
                if (places)
                    places[to] = at + i;
            }
        }
        start += total;
        SYNC();
    }
}
