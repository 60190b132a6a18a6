// Each kernel runs 256 work-items in groups of 64. out and in hold 256 ints, in[i] is i, and tmp
// holds 64. A comment that starts with "want" has a pattern for the report about its line.
#define KERNEL(name) kernel void name(global int *out, global const int *in, local int *tmp)
#define I ((int)get_global_id(0))
#define LID ((int)get_local_id(0))

KERNEL(one_past_the_end) {
    out[I + 1] = 1; // want work-item \(255,0,0\) writes 4 bytes at offset 1024 of "out" \(1024 bytes\)
}

KERNEL(before_the_start) {
    out[I] = in[I - 1]; // want \(0,0,0\) reads 4 bytes at offset -4 of "in"
}

KERNEL(guard_off_by_one) {
    if (2 * I <= 256)
        out[2 * I] = 0; // want \(128,0,0\) writes
}

KERNEL(unsigned_underflow) {
    uint i = I;
    out[i] = in[i - 1]; // want offset 17179869180 of "in"
}

KERNEL(index_overflow) {
    if (I == 2)
        out[in[I] * 0x60000000] = 1; // want \(2,0,0\) writes 4 bytes .* of "out"
}

KERNEL(far_into_another_buffer) {
    if (I == 7)
        out[((long)in - (long)out) / 4] = 1; // want \(7,0,0\) writes 4 bytes .* of "out"
}

KERNEL(index_from_data) {
    out[I] = in[in[I] == 200 ? 300 : 0]; // want \(200,0,0\) reads 4 bytes at offset 1200
}

KERNEL(scatter) {
    out[in[I] * in[I] % 256 + (I == 16) * 256] = 1; // want \(16,0,0\) writes
}

KERNEL(loop_bound) {
    int sum = 0;
    for (int k = 0; k <= in[255] + 1; k++)
        sum += in[k]; // want reads 4 bytes at offset 1024
    out[I] = sum;
}

KERNEL(pointer_walk) {
    global const int *p = in + I;
    while (*p >= 0) // want offset 1024 of "in"
        p++;
    out[I] = p - in;
}

KERNEL(vector_straddles_the_end) {
    out[I] = vload4(0, in + min(I, 253)).w; // want reads \d+ bytes at offset 10\d\d of "in"
}

KERNEL(wider_type) {
    ((global long *)out)[min(I, 128)] = 1; // want writes 8 bytes at offset 1024
}

KERNEL(single_byte) {
    ((global char *)out)[I * 4 + 4] = 1; // want writes 1 byte at offset 1024
}

typedef struct { int a[10]; } Row;

KERNEL(struct_copy) {
    if (I == 25)
        ((global Row *)out)[I] = ((global const Row *)in)[0]; // want writes \d+ bytes at offset 10\d\d of "out"
}

KERNEL(atomic_bin) {
    atomic_inc(&out[in[I] + 1]); // want atomically updates 4 bytes at offset 1024
}

KERNEL(local_argument) {
    tmp[min(I, 64)] = 1; // want offset 256 of "tmp" \(256 bytes\)
}

KERNEL(local_variable) {
    local int tile[8][8], after[64];
    after[LID] = 1;
    tile[LID / 8][LID % 8 + 1] = 2; // want offset 256 of "tile"
    barrier(CLK_LOCAL_MEM_FENCE);
    out[I] = tile[1][1] + after[0];
}

constant int table[5] = {1, 2, 3, 4, 5};

KERNEL(constant_table) {
    out[I] = table[I % 6]; // want offset 20 of "table" \(20 bytes\)
}

KERNEL(private_array) {
    int stack[8] = {0};
    stack[in[I] % 9] = 1; // want writes 4 bytes at offset 32 of "stack" \(32 bytes\)
    out[I] = stack[I % 8];
}

KERNEL(private_unrolled) {
    int window[3], sum = 0;
    for (int k = 0; k < 3; k++)
        window[k] = in[k];
    for (int k = 0; k <= 3; k++)
        sum += window[k]; // want offset 12 of "window"
    out[I] = sum;
}

KERNEL(private_constant_index) {
    int pair[2] = {I, 1};
    out[I] = pair[2]; // want offset 8 of "pair"
}

__attribute__((noinline)) void clear(global int *p, int n) {
    for (int k = 0; k < n; k++)
        p[k] = 0; // want in_a_callee offset 1024 of "out"
}

KERNEL(in_a_callee) {
    if (I == 250)
        clear(out + I, 7);
}

__attribute__((noinline)) int *moved(int *p, long by) { return p + by; }
__attribute__((noinline)) int *moved_twice(int *p, long by) { return by ? moved(moved(p, by), by) : p; }

KERNEL(returned_into_another_buffer) {
    *moved(out, ((long)in - (long)out) / 4) = 1; // want writes 4 bytes at offset -?\d+ of "out"
}

KERNEL(returned_through_two_calls) {
    int mine[4] = {0};
    out[I] = *moved_twice(mine, I % 3); // want offset 16 of "mine"
}

KERNEL(fine_returned_outside) {
    moved(out + I, 1 << 20)[-(1 << 20)] = I;
}

__attribute__((noinline)) int *dangling(int i) {
    int gone[4] = {i};
    return moved(gone, i & 3);
}

KERNEL(returned_from_a_dead_frame) {
    *dangling(I) = 1; // want of "gone"
}

KERNEL(either_buffer) {
    global const int *p = I < 128 ? out : in;
    if (I >= 128)
        out[I] = p[I + 1]; // want \(255,0,0\) .* of "in"
}

KERNEL(pointer_from_memory) {
    global const int *rows[16];
    for (int k = 0; k <= in[15]; k++)
        rows[k] = in + 16 * k;
    out[I] = rows[I / 16][I % 16 + 1]; // want offset 1024 of "in"
}

KERNEL(null_pointer) {
    global int *p = I == 9 ? 0 : out + I;
    *p = 1; // want \(9,0,0\) writes 4 bytes at offset 0 of a null pointer
}

KERNEL(async_copy) {
    event_t e = async_work_group_copy(tmp, in, 65, 0); // want offset 256 of "tmp"
    wait_group_events(1, &e);
    out[I] = tmp[LID];
}

KERNEL(fine_edges) {
    global const int *end = in + 256, *before = in - 1;
    out[I] = end[-1] + before[1 + I] + (I > 0 ? in[I - 1] : 0) + vload4(63, in).w;
}

KERNEL(string_without_an_end) {
    if (I == 0)
        printf("%s", "abc" + in[9]); // want reads 1 byte at offset 9 of
}

KERNEL(pointer_through_an_integer) {
    if (I == 3)
        *(global int *)((size_t)out + 4096 * I) = 1; // want writes 4 bytes at offset 12288 of "out"
}

KERNEL(small_array_in_registers) {
    int few[4] = {I, 1, 2, 3};
    out[I] = few[in[I] / 63]; // want reads 4 bytes at offset 16 of "few"
}

KERNEL(overflow_folds_no_test) {
    int k = (in[I] & 255) + 0x7fffff80;
    out[k - 0x7fffff80 + 1] = 1; // want \(255,0,0\) writes 4 bytes at offset 1024
}

KERNEL(fine_pointer_at_an_end) {
    local int first[64], second[64];
    local int *ends[20];
    first[LID] = second[LID] = 7;
    for (int k = 0; k <= in[19]; k++)
        ends[k] = k % 2 ? first + 64 : second + 64;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[I] = ends[I % 20][-1];
}

KERNEL(stored_while_outside) {
    global int *local both[2];
    if (LID == 0)
        both[0] = out + 300 * in[1], both[1] = (global int *)in;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (I == 2)
        *both[I & 1] = 1; // want \(2,0,0\) writes 4 bytes (at offset 1200 of "out"|through a pointer)
}

KERNEL(loop_that_cannot_step) {
    for (int k = in[255] + 1 & 1023, step; ; k += step) {
        out[k] = 7; // want offset 1024 of "out"
        if (get_global_offset(0) == 0 || k > 8)
            break;
        step = get_global_offset(0);
    }
}

#define FIVE(f, n) f(n##0) f(n##1) f(n##2) f(n##3) f(n##4)
#define KEEP(n) int v##n = n; kept[count++] = (ulong)&v##n;

KERNEL(one_of_many_variables) {
    ulong kept[40];
    int count = in[0];
    FIVE(KEEP, 1) FIVE(KEEP, 2) FIVE(KEEP, 3)
    out[I] = ((private int *)kept[I % 15])[I == 104 ? 9000 : 0]; // want \(104,0,0\) reads 4 bytes at offset 36000 of
}

KERNEL(fine_sentinel_pointer) {
    local int *p = (local int *)-1;
    for (int k = 0; k < in[LID]; k++)
        if (in[k] == 3)
            *(p = tmp + LID) = 4;
    out[I] = p == (local int *)-1 ? 0 : *p;
}

KERNEL(fine_remainder_of_itself) {
    out[I % I + I] = I % I + LID;
}

KERNEL(fine_last_of_three_halves) {
    local atomic_half sums[3];
    if (LID < 3)
        atomic_init(&sums[LID], 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_fetch_add(&sums[in[I] % 3], 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[I] = atomic_load(&sums[LID % 3]);
}

KERNEL(half_past_the_end) {
    atomic_exchange((global atomic_half *)out + 2 * in[I] + 2, 1); // want \(255,0,0\) .* 2 bytes at offset 1024 of "out"
}
