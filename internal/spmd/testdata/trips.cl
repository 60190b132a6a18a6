// Work-items with long rows of their own. Few enough of them work for the rows to fit.
#define ROW(length) if (I >= 100) return; int first = I * 1024, n = length;

KERNEL(totals) {
    ROW(700 + in[0] % 99)
    uint sum = I, flips = 7, least = ~0u, odd = 0;
    long wide = 1;
    for (int i = first; i < first + n; i++) {
        sum += in[i] * i;
        sum -= in[i + 1] >> 3;
        flips ^= in[i];
        least = min(least, in[i]);
        wide += (int)in[i];
        if (in[i] & 1)
            odd++;
    }
    out[I] = sum + flips * 3 + least * 5 + odd * 7 + (wide >> 20);
}

KERNEL(mapped) {
    ROW(in[I] % 1000)
    uint last = 0;
    for (size_t i = 0; i < n; i++)
        out[first + i] += last = convert_uint_sat(sqrt((float)in[first + i])) + i;
    out[first + 1023] = last;
}

KERNEL(text) {
    ROW(64 * (1 + in[I] % 3) + in[1] % 2)
    global const uchar *p = (global const uchar *)(in + first), *end = p + n;
    uint check = 0;
    int words = 0;
    for (; p != end; p++) {
        words += p[0] < 64 & p[1] >= 64;
        check += *p;
    }
    out[I] = words << 16 | check;
}

KERNEL(prefix) { ROW(900) uint sum = 0; for (int i = first; i < first + n; i++) out[i] = sum += in[i]; }

KERNEL(offsets) {
    ROW(500 + in[I] % 99)
    ulong offset = I, check = 0;
    for (int i = first; i < first + n; i++) {
        out[i] = offset >> 5;
        offset += in[i];
        check ^= offset;
    }
    out[first + 1023] = offset + (check >> 20);
}

KERNEL(forces) {
    if (I >= 12) return;
    global const uint4 *atoms = (global const uint4 *)in;
    global uint2 *pulled = (global uint2 *)out + I * 512;
    float energy = 0, force = -0.0f;
    for (uint j = 0, excluded = in[I]; j < 90 + in[1] % 20; j++, excluded = rotate(excluded, 1u)) {
        float dx = atoms[j].x % 99 - 0.5f * I, dy = atoms[j].y % 99, squared = dx * dx + dy * dy;
        if (squared < 5000 && !(excluded & 1)) {
            float pull = exp(-squared / 999) / (squared + 1) * (atoms[j].w % 1000);
            energy += pull;
            force -= pull * dx;
            pulled[j] += convert_uint2_sat((float2)(dx, dy) * pull);
        }
    }
    pulled[511] = as_uint2((float2)(energy, force));
}

// These must come out right though their trips depend on each other.
KERNEL(smeared) { ROW(900) for (int i = first; i < first + n; i++) out[i + 1] = out[i] * 3 + in[i]; }
KERNEL(fed_back) { ROW(900) uint sum = 0; for (int i = first; i < first + n; i++) out[i] = sum += in[i] + (sum & 1); }
KERNEL(prefix_of_prefix) { ROW(900) uint a = 0, b = 0; for (int i = first; i < first + n; i++) out[i] = b += a += in[i]; }
KERNEL(mixed_total) { ROW(900) uint sum = 0; for (int i = first; i < first + n; i++) sum = (sum + in[i]) ^ i; out[I] = sum; }
KERNEL(negated_total) { ROW(900) uint sum = 0; for (int i = first; i < first + n; i++) sum = in[i] - sum; out[I] = sum; }
KERNEL(restarted_total) { ROW(900) uint sum = 0; for (int i = first; i < first + n; i++) sum = in[i] % 50 ? sum + 1 : 0; out[I] = sum; }
KERNEL(wrapped_index) { ROW(900) uint sum = 0; for (int i = 0; i < n; i++) sum += in[first + (uchar)(i + 7)]; out[I] = sum; }
KERNEL(float_total) { ROW(900) float sum = 0; for (int i = first; i < first + n; i++) sum += in[i]; out[I] = as_uint(sum); }
KERNEL(narrow_total) { ROW(900) uchar sum = 0; for (int i = first; i < first + n; i++) sum += in[i]; out[I] = sum; }

KERNEL(total_before_last) {
    ROW(768)
    uint sum = 0, before = 0;
    for (int i = first; i < first + n; i++)
        before = sum, sum += in[i];
    out[I] = before;
}
