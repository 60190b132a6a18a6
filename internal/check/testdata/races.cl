// As bounds.cl. "other" marks the line of the second access of a race.
#define KERNEL(name) kernel void name(global int *out, global const int *in, local int *tmp)
#define I ((int)get_global_id(0))
#define LID ((int)get_local_id(0))
#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

KERNEL(same_address) {
    out[0] = I; // want \(1,0,0\) writes 4 bytes at offset 0 of "out" .* race with work-item \(0,0,0\), which writes there at races.cl:8:
}

KERNEL(plain_histogram) {
    out[in[I] % 100]++; // want \(100,0,0\) reads .* race with work-item \(0,0,0\)
}

KERNEL(stencil_in_place) {
    int right = out[min(I + 1, 255)]; // other
    out[I] = right + 1; // want race with work-item \(0,0,0\), which reads
}

KERNEL(missing_barrier) {
    tmp[LID] = in[I]; // want of "tmp" .* race
    out[I] = tmp[63 - LID]; // other
}

KERNEL(missing_second_barrier) {
    int sum = 0;
    for (int t = 0; t < in[3]; t++) {
        tmp[LID] = t; // other
        SYNC;
        sum += tmp[(LID + 63) % 64]; // want race
    }
    out[I] = sum;
}

KERNEL(reduction_without_barriers) {
    tmp[LID] = in[I];
    SYNC;
    for (int step = 32; step > 0; step /= 2)
        if (LID < step)
            tmp[LID] += tmp[LID + step]; // want race
    out[I] = 0;
}

KERNEL(barrier_does_not_span_groups) {
    out[I] = 1; // want \(64,0,0\) writes .* race with work-item \(0,0,0\)
    SYNC;
    if (I == 0)
        out[1] = out[64]; // other
}

KERNEL(atomic_and_plain) {
    if (I == 0)
        out[0] = 5; // other
    atomic_inc(out); // want atomically updates .* race
}

KERNEL(overlapping_bytes) {
    if (I == 3)
        out[0] = 1; // other
    if (I == 70)
        ((global char *)out)[2] = 9; // want writes 1 byte at offset 2 .* race
}

__attribute__((noinline)) void bump(local int *p) {
    ++*p; // want race_in_a_callee of "total" .* race
}

KERNEL(race_in_a_callee) {
    local int total;
    if (LID == 0)
        total = 0;
    SYNC;
    bump(&total);
}

KERNEL(never_written) {
    if (LID < 60)
        tmp[LID] = 1;
    SYNC;
    out[I] = tmp[LID]; // want \(60,0,0\) reads 4 bytes at offset 240 of "tmp" .* uninitialised
}

KERNEL(counter_never_cleared) {
    local int count;
    atomic_inc(&count); // want "count" .* uninitialised
    SYNC;
    out[I] = count;
}

KERNEL(left_by_another_group) {
    if (get_group_id(0) == 0)
        tmp[LID] = 1;
    SYNC;
    out[I] = tmp[LID]; // want \(64,0,0\) .* uninitialised
}

KERNEL(fine_reduction) {
    tmp[LID] = in[I];
    for (int step = 32; step > 0; step /= 2) {
        SYNC;
        if (LID < step)
            tmp[LID] += tmp[LID + step];
    }
    if (LID == 0)
        atomic_add(out, tmp[0]);
}

KERNEL(fine_same_value) { out[in[I] % 2] = 1; }

KERNEL(fine_neighbouring_bytes) { ((global char *)out)[I] += I; }

KERNEL(fine_within_a_group) {
    out[I] = I;
    SYNC;
    int mirrored = out[I ^ 63];
    SYNC;
    out[I] = mirrored;
}

KERNEL(fine_collectives) {
    event_t e = async_work_group_copy(tmp, in, 64, 0);
    wait_group_events(1, &e);
    out[I] = work_group_scan_inclusive_add(tmp[63 - LID]) + work_group_reduce_max(I) + sub_group_reduce_add(I);
}

KERNEL(ends_before_a_barrier) {
    if (LID == 9)
        return;
    SYNC; // want only part of a work-group
    out[I] = 1;
}

KERNEL(fine_atomic_loads_and_floats) {
    global atomic_int *flag = (global atomic_int *)out + 1;
    atomic_fetch_add((global atomic_float *)out, 1.0f);
    if (atomic_load(flag) < I)
        atomic_fetch_max(flag, I);
}

KERNEL(atomic_load_and_plain) {
    if (I == 0)
        out[0] = 1; // other
    else
        out[I] = atomic_load((global atomic_int *)out); // want \(1,0,0\) reads .* race
}

KERNEL(volatile_is_not_atomic) {
    if (I == 0)
        atomic_inc(out); // other
    else
        out[I] = *(volatile global int *)out; // want \(1,0,0\) reads .* race
}

KERNEL(fine_search) {
    int k = 0;
    while (in[k] != LID)
        k++;
    out[I] = k;
}

KERNEL(after_a_search) {
    int k = 0;
    while (in[k] != 5)
        k++;
    out[k] = I; // want \(1,0,0\) writes .* race with work-item \(0,0,0\)
}

KERNEL(fine_atomic_store_first) {
    local atomic_int flag;
    atomic_store(&flag, 1);
    SYNC;
    out[I] = atomic_load(&flag);
}
