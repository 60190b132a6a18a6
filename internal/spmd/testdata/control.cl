KERNEL(guard) { if (X < w - 3 && Y < h) out[I] = in[I] + 1; }

KERNEL(edges) {
    if (X == 0 || Y == 0 || X == w - 1 || Y == h - 1) {
        out[I] = in[I];
        return;
    }
    out[I] = in[I - 1] + in[I + 1] + in[I - w] + in[I + w];
}

KERNEL(triangle) { if (X > Y * 9) out[I] = in[Y]; else if (Y & 1) out[I] = in[X]; }

KERNEL(row_guard) { if (in[Y] & 1) out[I] = in[(in[Y] & 1 ? 0 : 1 << 28) + Y] + X; }

KERNEL(nested) {
    uint v = in[I], r = 0;
    if (v & 1) {
        if (h > 1)
            r = in[v >> 20];
        else if (v & 2)
            return;
        out[I + 8192] = r;
    } else if (v & 4) {
        r = in[3] / (v >> 8 | 1);
    }
    out[I] = r;
}

KERNEL(collatz) {
    uint v = in[I] % 200 + 1, n = 0;
    while (v != 1 && n < 40) {
        v = v & 1 ? 3 * v + 1 : v / 2;
        n++;
    }
    out[I] = n * 1000 + v;
}

KERNEL(exits) {
    uint sum = 0;
    int i, j = -1;
    for (i = 0; i < 5 + h % 3; i++) {
        if (in[I + i] % 7 == 0)
            continue;
        for (j = 0; j < in[I + 9] % 5; j++) {
            if (in[I + j + i] % 11 == 0)
                goto done;
            if (in[i + j] % 5 == 0)
                break;
            if (in[I * 2 + j] % 31 == 0)
                return;
            sum += j + i;
        }
        if (in[i] % 13 == 0)
            break;
    }
    sum += 1000;
done:
    out[I] = sum * 100 + i * 10 + j;
}

KERNEL(choices) {
    uint r = 1;
    switch (in[I] % 6) {
    case 0: r += in[1];
    case 1: r *= 3; break;
    case 4: for (int i = 0; i < X % 4; i++) r += in[i]; break;
    default: r = X;
    }
    out[I] = r;
}

KERNEL(tangle) {
    uint v = in[I] % 20, n = 0;
    if (v & 1)
        goto second;
first:
    n += in[n % 7] % 5;
second:
    n += 3;
    if (n < v * 2)
        goto first;
    out[I] = n;
}

KERNEL(grid_stride) { for (int i = I; i < 3 * w * h - 5; i += w * h) out[i] = in[i] ^ i; }

KERNEL(product) {
    float sum = 0;
    for (int k = 0; k < 37; k++)
        sum += (float)(in[Y * 37 + k] & 255) * (float)(in[k * w + X] & 255);
    out[I] = sum;
}

constant uint edge[] = {0, 1, 2, 3, 7, 64, 641, 0x7fffffff, 0x80000000, 0x80000001, 0xfffffffe, 0xffffffff};

KERNEL(division) {
    uint r = 0, x = in[I] & 3 ? in[I] >> X % 32 : edge[I % 12];
    for (int k = 0; k < 14 + (in[0] == 1); k++) {
        uint d = k < 12 ? edge[k] : in[Y + k] >> Y;
        r = r * 31 + x / d + x % d * 3 + (int)x / (int)d * 5 + (int)x % (int)d * 7;
    }
    out[I] = r;
}

KERNEL(ids) {
    out[I] = LID * 1000 + GROUP + in[get_group_id(0) * get_local_size(0) + get_local_id(0)] + SIZE;
}

__attribute__((noinline)) uint mix2(uint a, uint b, global const uint *p) {
    if (a & 1)
        return a + *p;
    while (b % 4)
        b += a | 1;
    return b;
}

KERNEL(calls) {
    uint r = mix2(w, h, in) + mix2(in[I], h, in + I);
    if (r & 2)
        r += mix2(X, in[I], in + (r & 63));
    out[I] = r;
}

KERNEL(wide) {
    uint16 sum = 0;
    for (int k = 0; k < 20 + h; k++)
        sum = sum * in[Y + k] + vload16(0, in + k * 16 + X * 16);
    vstore16(sum, I, out);
}

KERNEL(wide_divergent) {
    float16 sum = 1;
    for (int k = 0; k < in[I] % 9; k++)
        sum = sum * 2 + convert_float16(vload16(k, in) & 15);
    vstore16(as_uint16(sum), I, out);
}

KERNEL(inserted) {
    uint sorted[9];
    int count = 0;
    for (int j = 0; j < 3; j++)
        for (int i = 0; i < 3; i++) {
            uint value = in[I + j * w + i];
            int k = count++;
            for (; k > 0 && sorted[k - 1] > value; k--)
                sorted[k] = sorted[k - 1];
            sorted[k] = value;
        }
    out[I] = sorted[4] - sorted[1];
}

KERNEL(many_results) {
    uint a = 1, b = 2, c = 3, d = 4, e = 5, i = 0;
    for (; i < in[I] % 9; i++)
        a += in[i], b ^= a, c += b, d -= c, e = e * 3 + d;
    out[I] = a + 2 * b + 3 * c + 4 * d + 5 * e + i;
}
