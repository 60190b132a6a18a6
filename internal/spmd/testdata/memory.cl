KERNEL(clamped) {
    uint sum = 0;
    for (int d = -2; d <= 2; d++)
        sum = sum * 3 + in[clamp(Y + d, 0, h - 1) * w + clamp(X + d, 0, w - 1)];
    out[I] = sum;
}

KERNEL(clamped_in_a_loop) {
    uint sum = 0;
    for (int d = -(int)(in[0] % 3) - 1; d <= 2; d++)
        sum = sum * 3 + in[Y * w + clamp(X + d, 0, w - 1)];
    out[I] = sum;
}

KERNEL(wrapped) { out[I] = in[(X + 1) % w] + in[(X + w - 1) % w] * 3 + in[(X + 500) & 511] + in[X == w - 1 ? 0 : X + 1]; }

KERNEL(split) { out[I] = in[I / 300] + in[I % 300] * 5 + in[I >> 9] + in[I & ~255] + in[I & (in[2] % 8 * 128 - 1) & 4095]; }

KERNEL(before) {
    uint i = I;
    if (i > 0)
        out[i - 1] = in[i - 1] + ((ulong)(i - 1) >> 31);
}

KERNEL(extended) {
    long a = (long)(int)(0x7ffffff0u + I), b = (long)(0xffffffe0u + I), c = (char)I, d = (ushort)(I * 100);
    out[I] = (a >> 31) + (b >> 30) * 3 + (c >> 3) + (d >> 4);
}

KERNEL(reversed) { if (in[I] & 7) out[w * h - 1 - I] = in[8000 - I]; }

KERNEL(butterfly) { out[I ^ (in[1] & 63)] = in[I ^ (in[2] & 15)] + in[I ^ 64] + in[I ^ 3]; }

KERNEL(fields) {
    uint4 v = vload4(I, in);
    vstore3(v.xzw + in[I * 5] + in[I * 6 + 1] - in[I * 6 + 4], I, out);
    if (v.x & 1) {
        out[32768 + I * 4] = v.y + in[I * 2];
        out[32768 + I * 4 + 2] = in[I * 12 + 3] + in[I * 12 + 9];
    }
}

KERNEL(in_place) {
    out[2 * I] = in[I];
    out[2 * I + 1] = out[2 * I] + 1;
    out[2 * I] += out[2 * I + 1];
}

KERNEL(long_records) {
    uint4 v = vload4(0, in + I * 21);
    vstore2(v.xy * v.zw, 0, out + I * 19);
}

KERNEL(bytes) {
    global const uchar *from = (global const uchar *)in;
    global uchar *to = (global uchar *)out;
    to[3 * I] = from[3 * I + 2];
    to[3 * I + 1] = from[I];
    to[3 * I + 2] = from[from[I]];
    if (from[I] & 1)
        ((global ushort *)out)[32768 + I] = ((global const ushort *)in)[2 * I];
}

KERNEL(narrow_fields) {
    global const uchar *b = (global const uchar *)in;
    global const short *s = (global const short *)in;
    out[I] = b[3 * I] + b[3 * I + 1] * 7 + b[2 * I + 9] * 11 + b[5 * I + 4] * 13 + b[4 * I + 1] * 17 + b[13 * I + 3] + s[3 * I] - s[3 * I + 2] + s[2 * I];
}

KERNEL(short_rows) { out[I / 19 * 20 + I % 19] = in[I / 19 * 23 + I % 19] + in[I / 37] + ((global const uchar *)in)[(I + 3) % 41]; }

KERNEL(doubles) {
    double2 v = convert_double2(((global const long2 *)in)[I] >> 40);
    ((global double2 *)out)[I] = v.yx * (double)(((global const ulong *)in)[in[I] % 999] >> 50);
}

KERNEL(chase) {
    global const uint *p = in + in[I] % 1000;
    for (int i = 0; i < *p % 4 && i < 5; i++)
        p += *p % 100;
    out[(I * 8191) % 65537] = *p + in[(size_t)in[I] % 77 * 3 + (size_t)w];
}

KERNEL(one_writer) { if (X == w / 2) out[Y] = in[I]; out[100] = w; }

constant uint table[20] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3, 2, 3, 8, 4};
constant uchar small[5] = {2, 7, 1, 8, 200};

KERNEL(lookup) { out[I] = table[in[I] % 20] * 1000 + small[in[I] % 5] + table[in[I] & 7]; }

KERNEL(private_words) {
    uint a[70];
    for (int i = 0; i < 70 - h % 2; i++)
        a[i] = in[I + i];
    a[in[I] % 69] = 5;
    out[I] = a[in[I + 1] % 69] + a[h % 69];
}

typedef struct __attribute__((packed)) { uchar tag; ulong value; short extra; } Packed;

__attribute__((noinline)) void fill(private Packed *p, int n, uint seed) {
    uchar noise[9];
    for (int i = 0; i < n; i++)
        noise[i] = seed >> i;
    for (int i = 0; i < n; i++)
        p[i] = (Packed){noise[(i + seed) % n], (ulong)seed * seed * i, -i};
}

KERNEL(private_mixed) {
    Packed p[9];
    double d[9];
    fill(p, 9, in[I]);
    for (int i = 0; i < 8 + (h > 0); i++)
        d[i] = p[i].extra;
    int k = in[I + 1] % 9;
    out[I] = p[k].tag + (p[k].value >> 13) + (int)d[8 - k];
}

__attribute__((noinline)) uint word_at(private const uchar *p) { return *(private const uint *)p; }

KERNEL(private_misaligned) {
    uchar bytes[40];
    for (int i = 0; i < 39 + (h > 0); i++)
        bytes[i] = in[I + i];
    uint sum = word_at(bytes + in[I] % 30) + word_at(bytes + 4) + word_at(bytes + 1);
    for (private uchar *p = bytes; p < bytes + 20 + in[0] % 9; p += 3)
        sum = sum * 3 + ++*(private uint *)p;
    out[I] = sum;
}

__attribute__((noinline)) uint bump(uint *p) { return ++*p; }

KERNEL(generic_pointers) {
    local uint shared[256];
    uint own[2] = {X, Y};
    shared[LID] = 7;
    uint *p = in[I] & 1 ? (uint *)&own[in[I] >> 31] : in[I] & 2 ? (uint *)&shared[LID] : (uint *)&out[I + 8192];
    out[I] = bump(p) * 8 + (to_private(p) != 0) + 2 * (to_local(p) != 0) + 4 * (to_global(p) != 0);
}

KERNEL(atomics) {
    atomic_add(out, in[I]);
    atomic_inc(out + 16 + in[I] % 16);
    if (in[I] & 1) {
        atomic_max(out + 1, in[I]);
        atomic_min((global int *)out + 2, in[I]);
        out[100 + atomic_inc(out + 3)] = 1;
    }
    uint old;
    do
        old = out[4];
    while (atomic_cmpxchg(out + 4, old, old + X) != old);
}

KERNEL(own_rows) {
    uint sum = 0;
    for (int j = 0; j < 30 + in[0] % 20; j++)
        sum = sum * 3 + in[I % 2000 * 50 + j] * in[j];
    for (uint j = X * 40, end = j + 33 + in[1] % 4; j < end; j++)
        sum ^= ((global const uchar *)in)[j] << j % 24;
    global const uint *p = in + in[I] % 999;
    for (long j = in[I] % 3; j <= in[I + 1] % 23; j++)
        sum += *p++ * j;
    for (global const uint *q = in + I * 9, *end = q + 19 + in[3] % 5; q != end; q++)
        sum = sum * 5 + *q;
    for (int j = 0; j != 17 + in[2] % 3; j++)
        out[I * 20 + j] = sum += j;
}

KERNEL(records) {
    uint4 v = vload4(in[I] % 9999, in);
    ulong2 d = vload2(v.x % 999, (global const ulong *)in);
    if (v.y & 1)
        v.xyz += vload3(v.z % 9999, in) + in[v.w % 999 * 8 + 1] + in[v.w % 999 * 8 + 6];
    if (v.y & 6)
        vstore4(v + (uint)(d.x ^ d.y >> 9), (I * 8191) % 16381, out);
    vstore2(v.zw, (I * 8191) % 16381, out + 65536);
}

KERNEL(rows_first) { if (Y > 0) out[X * h + Y] = in[X * h + Y] + in[X * h + Y - 1] + in[X]; }

KERNEL(turned) {
    out[X * h + Y] = in[I] + in[I + 1] + in[I + 2] + in[X * h + Y];
    ((global ulong *)out)[8192 + X * h + Y] = ((global const ulong *)in)[I] + ((global const ulong *)in)[I + w];
}

KERNEL(filtered) {
    uint sum = 0;
#pragma unroll 1
    for (int dy = -1; dy <= 1; dy++)
#pragma unroll 1
        for (int dx = -3; dx <= 5; dx++) {
            if (X + dx >= 0 && X - dx < w && Y + dy >= 0)
                sum += in[(Y + dy) * w + X + dx] * dx;
            sum = sum * 3 + in[min(max(X - dx, 0), w - 1) + clamp(Y + dy, 0, h - 1) * w] + in[(X + dx + 3 * w) % w] + in[X + dx == 500 ? 0 : X + 7];
        }
    out[I] = sum;
}

__attribute__((noinline)) uint shuffled(uint seed) {
    uint deck[50];
    for (int i = 0; i < 49 + seed % 2; i++)
        deck[i] = seed * i;
    return deck[seed % 49];
}

KERNEL(callee_with_an_array) { out[X * h + Y] = shuffled(in[I]) + shuffled(w); }

KERNEL(divided_by_constants) {
    int n = in[I];
    out[I] = as_uint((n & 255) / 255.0f) + as_uint(n / 3.3f) * 3 + as_uint(in[I] / 1e-5f) * 5 + (uint)as_ulong(n * 5L * n / 65535.0);
}

// in ends at a guard, 131072 words on, so a window must stop at its last lane.
KERNEL(windows) {
    int i = X * 0.7f, from_end = 131071 - (w - 1 - X) * 2 / 5;
    out[I] = in[Y * w + i] - in[Y * w + i + 1] + 3 * in[from_end] + 5 * in[131071 - X / 3];
    out[I] += ((global const uchar *)in)[524287 - X / 2] + (((global const ulong *)in)[65535 - (X >> 1)] >> 20);
}

// These seem to have windows, but wrap, jump or turn back.
KERNEL(broken_windows) {
    out[I] = in[(uchar)(X / 2 + 3)] + 3 * in[(in[I] & 63) ? X / 3 : X / 4 + 900] + 5 * in[max(X / 2, 103 - X / 2)];
}

#define WINDOWS(T, at) { global const T *p = (global const T *)in + 1 + (at); sum = sum * 7 + p[1] + p[0] * 3 + p[3] * 5; }

KERNEL(windows_of_records) {
    uint sum = 0;
    WINDOWS(uchar, (int)(X * 0.75f) * 3)
    WINDOWS(ushort, X * 5 / 2 + Y)
    WINDOWS(uint, 2000 - (int)(X * 1.5f))
    WINDOWS(ulong, X / 3)
    out[I] = sum;
}

KERNEL(windows_of_unknown_scale) {
    uint sum = 0;
    for (int i = 0; i < 5 + in[0] % 2; i++) {
        int at = X * (i * i * 0.25f) + (in[I] % 64 == 0);
        WINDOWS(uchar, at * 3)
        WINDOWS(uint, at)
        if (X % 200 > 2)
            WINDOWS(ushort, at)
    }
    out[I] = sum;
}

// Its work-items follow each other down the columns, since those share the most.
KERNEL(product_in_own_vectors) {
    uint16 upper = 0, lower = 1;
    for (int i = 0; i < 40 + w % 3; i++) {
        uint16 right = vload16(X % 8, in + i * 128);
        upper += in[Y * 8 + i] * right;
        lower += in[Y * 8 + i + 4] * right;
    }
    upper ^= lower;
    out[I] = upper.s0 + upper.sf;
}
