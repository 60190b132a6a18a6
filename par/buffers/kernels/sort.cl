// A pass of a radix sort, by one byte. What it moves is elements or, if it is INDIRECT, their places.
#if INDIRECT
#define K long
#define RANK(k) (rank(elements[k]) ^ flip)
#else
#define K U
#define RANK(k) (rank(k) ^ flip)
#endif
#define DIGIT(k) ((int)(RANK(k) >> shift) & 255)

// Each group's count of each digit, among the ranks that have prefix under mask. A group has a work-item for each digit.
KERNEL count_digits(long n, long chunk, global long *counts, const global K *src, const global U *elements, long shift, long flip, long mask, long prefix)
{
    local uint own[256];
    own[ME] = 0;
    SYNC();
    EACH_OWN(i) {
        K k = src[i];
        if ((RANK(k) & mask) == prefix)
            atomic_inc(own + DIGIT(k));
    }
    SYNC();
    counts[ME * get_num_groups(0) + get_group_id(0)] = own[ME];
}

#define PADDED(i) ((i) + (i) / 16 * 2)

// Sorts the tile's words by four bits, stably. Each work-item counts its own stretch in its own counters.
void sort_tile(local uint *words, local ushort *counters, local int *room, int shift)
{
    uint own[ITEMS];
    int before[ITEMS], sum = 0, total;
    EACH(d, 16) counters[PADDED(d * GROUP + ME)] = 0;
    EACH(k, ITEMS) {
        own[k] = words[ME * ITEMS + k];
        before[k] = counters[PADDED((own[k] >> shift & 15) * GROUP + ME)]++;
    }
    SYNC();
    EACH(i, 16) sum += counters[18 * ME + i];
    sum = scan_counts(sum, room, &total);
    EACH(i, 16) {
        int next = sum + counters[18 * ME + i];
        counters[18 * ME + i] = sum;
        sum = next;
    }
    SYNC();
    EACH(k, ITEMS) words[counters[PADDED((own[k] >> shift & 15) * GROUP + ME)] + before[k]] = own[k];
    SYNC();
}

// Places has the prefix sums of the counts. A tile is sorted in local memory first, so that neighbours write to neighbours.
KERNEL deal(long n, long chunk, const global long *places, global K *dst, const global K *src, const global U *elements,
            global V *dst_values, const global V *values, long shift, long flip)
{
    local uint words[TILE]; // a digit, above a place in the tile
    local ushort counters[PADDED(16 * GROUP)];
    local int room[ROOM];
    local long next[256];
    next[ME] = places[ME * get_num_groups(0) + get_group_id(0)];
    EACH_TILE(at) {
        int count = min(n - at, (long)TILE);
        EACH(k, ITEMS) {
            int i = k * GROUP + ME;
            words[i] = (i < count ? DIGIT(src[at + i]) : 255) << 16 | i;
        }
        SYNC();
        sort_tile(words, counters, room, 16);
        sort_tile(words, counters, room, 20);
        for (int i = ME; i < count; i += GROUP)
            if (i == 0 || words[i - 1] >> 16 != words[i] >> 16)
                next[words[i] >> 16] -= i;
        SYNC();
        EACH(k, ITEMS) {
            int i = k * GROUP + ME;
            if (i < count) {
                long to = next[words[i] >> 16] + i, from = at + (words[i] & 0xffff);
                dst[to] = src[from];
                if (values)
                    dst_values[to] = values[from];
            }
        }
        SYNC();
        for (int i = ME; i < count; i += GROUP)
            if (i == count - 1 || words[i + 1] >> 16 != words[i] >> 16)
                next[words[i] >> 16] += i + 1;
        SYNC();
    }
}
