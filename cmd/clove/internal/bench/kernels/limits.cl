// What a device can do at best.
kernel void copy(global const float4 *in, global float4 *out) { out[get_global_id(0)] = in[get_global_id(0)]; }

// Twelve independent chains of multiply-adds, which all tend to 1. Compilers differ in the width
// that they do best with.
#define PEAK(T)                                                                                  \
    kernel void peak_##T(global const T *in, global T *out, float factor, int rounds)            \
    {                                                                                            \
        T a = in[get_global_id(0)], b = a + 1, c = a + 2, d = a + 3, e = a + 4, f = a + 5;       \
        T g = a + 6, h = a + 7, i = a + 8, j = a + 9, k = a + 10, l = a + 11;                    \
        T m = factor, n = 1 - factor;                                                            \
        for (int r = 0; r < rounds; r++) {                                                       \
            a = a * m + n, b = b * m + n, c = c * m + n, d = d * m + n, e = e * m + n, f = f * m + n; \
            g = g * m + n, h = h * m + n, i = i * m + n, j = j * m + n, k = k * m + n, l = l * m + n; \
        }                                                                                        \
        out[get_global_id(0)] = a + b + c + d + e + f + g + h + i + j + k + l;                   \
    }

PEAK(float)
PEAK(float16)
