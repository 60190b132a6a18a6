// The kernels of kernels.go as an OpenCL programmer would write them. Nothing is fused, so that they do the same arithmetic.
#pragma OPENCL FP_CONTRACT OFF

#define I int i = get_global_id(0)
#define XY int x = get_global_id(0), y = get_global_id(1)

kernel void saxpy(float a, global const float *x, global float *y) { I; y[i] += a * x[i]; }

kernel void polynomial(global const float *x, global float *y)
{
    I;
    y[i] = ((0.25f * x[i] - 1.5f) * x[i] + 2) * x[i] + 0.5f;
}

// The host adds up the sums.
kernel void dotProduct(int trips, global const float *a, global const float *b, global float *sums)
{
    XY;
    float sum = 0;
    for (int k = 0; k < trips; k++)
        sum += a[(y * trips + k) * 32 + x] * b[(y * trips + k) * 32 + x];
    sums[y * 32 + x] = sum;
}

kernel void filter(global const float *signal, global const float *taps, int count, global float *out)
{
    I;
    float sum = 0;
    for (int k = 0; k < count; k++)
        sum += signal[i + k] * taps[k];
    out[i] = sum;
}

typedef struct { float x, y, z; } vec;
typedef struct { vec at; float mass; } body;

kernel void gravity(global const body *bodies, int count, global vec *pull)
{
    I;
    vec at = bodies[i].at, sum = {0, 0, 0};
    for (int k = 0; k < count; k++) {
        vec d = {bodies[k].at.x - at.x, bodies[k].at.y - at.y, bodies[k].at.z - at.z};
        float r2 = d.x * d.x + d.y * d.y + d.z * d.z + 0.01f, s = bodies[k].mass / (r2 * sqrt(r2));
        sum.x += d.x * s, sum.y += d.y * s, sum.z += d.z * s;
    }
    pull[i] = sum;
}

kernel void murmur(uint seed, global const uint *keys, global uint *hashes)
{
    I;
    uint h = seed ^ rotate(keys[i] * 0xcc9e2d51, 15u) * 0x1b873593;
    h = (rotate(h, 13u) * 5 + 0xe6546b64) ^ 4;
    h = (h ^ h >> 16) * 0x85ebca6b;
    h = (h ^ h >> 13) * 0xc2b2ae35;
    hashes[i] = h ^ h >> 16;
}

kernel void checksum(global const uchar *records, global const uint *table, global uint *sums)
{
    I;
    uint crc = ~0u;
    for (int k = 0; k < 64; k++)
        crc = table[(crc ^ records[i * 64 + k]) & 255] ^ crc >> 8;
    sums[i] = ~crc;
}

kernel void grey(int width, global const uchar *src, global uchar *dst)
{
    XY;
    global const uchar *p = src + 4 * (y * width + x);
    dst[y * width + x] = (77 * p[0] + 150 * p[1] + 29 * p[2]) >> 8;
}

kernel void blur(int width, int height, global const uchar *src, global uchar *dst)
{
    XY;
    int sum = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            sum += src[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
    dst[y * width + x] = sum / 9;
}

kernel void heat(int width, int height, global const float *old, global float *next)
{
    XY;
    if (x == 0 || x == width - 1)
        return;
    if (y == 0 || y == height - 1)
        return;
    int at = y * width + x;
    next[at] = old[at] + 0.2f * (old[at - 1] + old[at + 1] + old[at - width] + old[at + width] - 4 * old[at]);
}

kernel void mandelbrot(int width, float step, global int *counts)
{
    XY;
    float cr = x * step - 2, ci = y * step - 1.25f, zr = 0, zi = 0;
    int n = 0;
    for (; n < 100 && zr * zr + zi * zi < 4; n++) {
        float next = zr * zr - zi * zi + cr;
        zi = 2 * zr * zi + ci, zr = next;
    }
    counts[y * width + x] = n;
}

typedef struct { double spot, strike, years; } option;

double normal(double x) { return 0.5 * erfc(-x / M_SQRT2); }

kernel void blackScholes(double rate, double volatility, global const option *options, global double *prices)
{
    I;
    option o = options[i];
    double spread = volatility * sqrt(o.years);
    double d = (log(o.spot / o.strike) + (rate + volatility * volatility / 2) * o.years) / spread;
    prices[i] = o.spot * normal(d) - o.strike * exp(-rate * o.years) * normal(d - spread);
}

typedef struct { float x, y; } point;

kernel void inPolygon(global const point *points, global const point *corners, int count, global uchar *inside)
{
    I;
    point p = points[i], a = corners[count - 1];
    bool odd = false;
    for (int k = 0; k < count; k++) {
        point b = corners[k];
        if ((a.y > p.y) != (b.y > p.y) && p.x < (b.x - a.x) * (p.y - a.y) / (b.y - a.y) + a.x)
            odd = !odd;
        a = b;
    }
    inside[i] = odd;
}

kernel void matmul(int n, global const float *a, global const float *b, global float *c)
{
    XY;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[y * n + k] * b[k * n + x];
    c[y * n + x] = sum;
}

kernel void histogram(global const int *buckets, global int *counts) { I; atomic_inc(&counts[buckets[i]]); }

kernel void interpolate(global const float *curve, global const float *x, global float *y)
{
    I;
    int k = x[i];
    y[i] = curve[k] + (x[i] - k) * (curve[k + 1] - curve[k]);
}
