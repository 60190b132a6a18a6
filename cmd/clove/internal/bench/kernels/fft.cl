// One radix-2 pass of a batch of Stockham FFTs.
inline float2 multiply(float2 a, float2 b) { return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

kernel void fft(global const float2 *src, global float2 *dst, uint span)
{
    uint i = get_global_id(0), butterflies = get_global_size(0);
    src += get_global_id(1) * 2 * butterflies;
    dst += get_global_id(1) * 2 * butterflies;
    uint k = i & (span - 1);
    float cosine, sine = sincos(-M_PI_F * k / span, &cosine);
    float2 a = src[i], b = multiply(src[i + butterflies], (float2)(cosine, sine));
    uint j = ((i - k) << 1) + k;
    dst[j] = a + b;
    dst[j + span] = a - b;
}
