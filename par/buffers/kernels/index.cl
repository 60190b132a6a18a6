KERNEL count_up(long n, long chunk, global long *places) { EACH_OWN(i) places[i] = i; }

KERNEL search(long n, long chunk, global long *places, const global U *sorted, long length, const global U *keys)
{
    EACH_OWN(i) {
        ulong wanted = rank(keys[i]);
        long lo = 0;
        for (long hi = length; lo < hi;) {
            long middle = (lo + hi) / 2;
            if (rank(sorted[middle]) < wanted)
                lo = middle + 1;
            else
                hi = middle;
        }
        places[i] = lo;
    }
}

#if !IS_FLOAT
KERNEL gather(long n, long chunk, global V *dst, const global V *src, const global T *indices)
{
    EACH_OWN(i) dst[i] = src[indices[i]];
}

// Of the n indices from first on, the last with each value wins.
KERNEL claim(long n, long chunk, global uint *winners, const global T *indices, long first)
{
    EACH_OWN(i) atomic_max(winners + indices[first + i], (uint)i);
}

KERNEL scatter(long n, long chunk, global V *dst, const global V *src, const global uint *winners, const global T *indices, long first)
{
    EACH_OWN(i) if (winners[indices[first + i]] == i) dst[indices[first + i]] = src[first + i];
}
#endif

// Not every device has atomics of 64 bits.
void add_count(global uint *count, uint n)
{
    if (n > 0 && atomic_add(count, n) + n < n)
        atomic_inc(count + 1);
}

long bin_of(T x, long bins, long lo, long hi, long scale)
{
#if HAS_DOUBLES
    double y = x, from = as_double(lo);
    if (scale)
        return y >= from && y < as_double(hi) ? min((long)((y - from) * as_double(scale)), bins - 1) : -1;
#endif
    return x;
}

// The bounds and the scale are the bits of doubles. With no scale, an element is its bin.
KERNEL histogram(long n, long chunk, global uint *counts, long bins, const global T *s, long lo, long hi, long scale)
{
    local uint own[4096];
    int kept = min(bins, 4096L);
    for (int bin = ME; bin < kept; bin += GROUP)
        own[bin] = 0;
    SYNC();
    EACH_OWN(i) {
        long bin = bin_of(s[i], bins, lo, hi, scale);
        if (bin >= kept)
            add_count(counts + 2 * bin, 1);
        else if (bin >= 0)
            atomic_inc(own + bin);
    }
    SYNC();
    for (int bin = ME; bin < kept; bin += GROUP)
        add_count(counts + 2 * bin, own[bin]);
}
