// Each kernel runs 1024 work-items in groups of 64. out and in hold n = 1000 ints, in rows of w = 40.
#define KERNEL(name) kernel void name(global int *out, global const int *in, local int *tmp, int n, int w)
#define I ((int)get_global_id(0))
#define LID ((int)get_local_id(0))

KERNEL(guards) {
    if (I >= n)
        return;
    out[I] = I == 0 || I == n - 1 ? 0 : in[I - 1] + in[I + 1];
    if (4 * I < n)
        out[4 * I + 3] = 1;
    if (I >= w)
        out[I - w] += in[n - 1 - I];
}

KERNEL(no_guard) {
    out[I] = 0; // tested
}

KERNEL(edges) {
    if (I < n)
        out[I] = in[clamp(I - 5, 0, n - 1)] + in[max(I - 3, 3 - I)] + in[(I + 7) % n] + in[I - I / w * w] + in[(I ^ w) & 511];
}

KERNEL(butterflies) {
    tmp[(LID / 2 - (LID / 2 & 7)) * 2 + (LID / 2 & 7) + 8] = in[LID * 15 - LID * 15 % w + w - 1];
}

KERNEL(counters) {
    int sum = 0;
    for (int k = I; k < n; k += get_global_size(0))
        sum += in[k];
    for (int row = n / w - 1; row >= 0; row--)
        sum += in[row * w + I % w];
    for (global const int *p = in; p != in + n; p++)
        sum += *p;
    for (int k = 0, at = I % w; k < n / w; k++, at += w)
        sum += in[at];
    for (int k = 0; k < min(I, n); k++)
        sum += in[min(I, n) - k - 1];
    for (size_t k = 4 * LID; k < n; k += 256)
        sum += in[k + 3];
    out[0] = sum;
}

KERNEL(strips) {
    for (int y = 4 * I, at = 4 * I; y < min(n, 4 * I + 4); y++, at++)
        out[at] = 0;
}

KERNEL(trees) {
    tmp[LID] = 1;
    for (int step = get_local_size(0) / 2; step > 0; step >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (LID < step)
            tmp[LID] += tmp[LID + step];
    }
    for (int step = 1; step < w; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        out[LID] += LID >= step ? tmp[LID - step] : 0;
    }
}

KERNEL(data) {
    int best = 0, at = in[LID];
    for (int k = 0; k < n; k++)
        best = in[k] > at ? k : best;
    out[best] = in[(uchar)at];
    if (at >= 0 && at < n)
        out[at] = 1;
    out[at + 1] = 2; // tested
}

__attribute__((noinline)) int neighbour(global const int *p, int i) { return p[i + 1]; }

KERNEL(calls) {
    out[LID] = neighbour(in, LID) + neighbour(in + 100, w);
}

typedef struct { global int *to; int at; } Cursor;

#define TEN(x) x x x x x x x x x x
__attribute__((noinline)) void put(Cursor *c, int x) {
    TEN(TEN(TEN(x = x * x + (x >> 3);)))
    int at = c->at;
    c->to[at] = x; // tested
}

KERNEL(pointers_in_a_struct) {
    Cursor c = {out + 1, in[LID]};
    TEN(put(&c, I);)
}
