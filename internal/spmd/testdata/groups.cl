#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

KERNEL(tree) {
    local uint s[512];
    s[LID] = in[I];
    s[LID + SIZE] = 0;
    SYNC;
    for (int step = 128; step > 0; step >>= 1) {
        if (LID < step && LID + step < SIZE)
            s[LID] += s[LID + step];
        SYNC;
    }
    if (LID == 0)
        out[GROUP] = s[0];
}

KERNEL(halving) {
    local uint s[256];
    int id = get_local_id(0), row = LID - id;
    s[LID] = in[I];
    for (int n = get_local_size(0); n > 1; n = (n + 1) / 2) {
        SYNC;
        if (id < n / 2)
            s[LID] += s[row + n - 1 - id];
    }
    SYNC;
    if (id >= (int)(in[GROUP] % 90) - 10)
        return;
    out[I] = s[row];
}

KERNEL(prefix) {
    local uint s[256];
    s[LID] = in[I];
    for (int d = 1; d < SIZE; d *= 2) {
        SYNC;
        uint left = LID >= d ? s[LID - d] : 0;
        SYNC;
        s[LID] += left;
    }
    out[I] = s[LID];
}

KERNEL(tiles) {
    local uint s[256];
    global const uint *p = in + I;
    ulong sum = 0;
    bool odd = in[I] & 1;
    uchar turns = in[I];
    for (int t = 0; t < 3 + in[0] % 2; t++, p += 17) {
        s[LID] = *p;
        SYNC;
        for (int k = 0; k < get_local_size(0); k++)
            sum += s[get_local_id(1) * get_local_size(0) + k];
        if (in[t] & 1)
            SYNC, turns++;
        SYNC;
    }
    out[I] = odd ? sum >> 8 : turns;
}

KERNEL(decided_in_memory) {
    local uint flags[256];
    uint n = 0, own[5] = {0};
    for (;;) {
        flags[LID] = n;
        SYNC;
        own[in[I + n] % 5] += n;
        if (flags[SIZE - 1 - LID] == 3 + GROUP % 2)
            break;
        SYNC;
        n++;
    }
    out[I] = own[in[I] % 5] + n;
}

KERNEL(transposed) {
    local uint s[35][257];
    s[get_local_id(1)][get_local_id(0)] = in[I];
    SYNC;
    out[I] = s[LID % get_local_size(1)][LID / get_local_size(1)];
}

KERNEL(counts) {
    local uint bins[8], next;
    for (int i = LID; i < 8; i += SIZE)
        bins[i] = next = 0;
    SYNC;
    atomic_inc(&bins[in[I] % 8]);
    if (in[I] & 8)
        atomic_add(&bins[in[I] >> 29], atomic_add(&next, 2) & 1);
    SYNC;
    for (int i = LID; i < 8; i += SIZE)
        out[GROUP * 8 + i] = bins[i] + next * 1000;
}

KERNEL(sub_groups) {
    uint v = in[I] % 100, r = sub_group_scan_inclusive_add(v) + sub_group_broadcast(v, 0);
    SYNC;
    if (v & 1)
        r += sub_group_ballot(v & 2).x;
    out[I] = r + sub_group_shuffle(v, get_sub_group_size() - 1 - get_sub_group_local_id()) * get_sub_group_id();
}

// Work-items that have ended do not count at a barrier.
KERNEL(padded_range) {
    local uint s[256];
    if (X >= w - 3 || X % 11 == 5)
        return;
    s[LID] = in[I];
    SYNC;
    uint left = get_local_id(0) > 0 && X % 11 != 6 ? s[LID - 1] : 0;
    SYNC;
    s[LID] += left;
    SYNC;
    out[I] = s[LID] + left;
}

KERNEL(tree_that_thins) {
    local uint s[512];
    s[LID] = in[I];
    s[LID + SIZE] = 0;
    for (int step = 128; step > 0; step >>= 1) {
        SYNC;
        if (LID >= step)
            return;
        if (LID + step < SIZE)
            s[LID] += s[LID + step];
    }
    out[GROUP] = s[0];
}

KERNEL(first_ones_end) {
    uint shared = in[GROUP] % 7, own = in[I];
    if (LID < 40)
        return;
    for (int step = 64; step > 0; step >>= 1) {
        SYNC;
        shared = shared * 3 + step;
        if (LID < step)
            own += shared;
    }
    out[I] = own + shared;
}

KERNEL(trips_of_their_own) {
    uint sum = 0;
    for (int t = 0; t < 6; t++)
        if ((in[I] >> t) & 1) {
            SYNC;
            sum = sum * 5 + t + in[t];
        }
    out[I] = sum;
}
