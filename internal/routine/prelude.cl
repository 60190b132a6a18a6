// What a routine may use besides OpenCL C. It defines LANES, and S as int or long.

#define PASTE_(a, b) a##b
#define PASTE(a, b) PASTE_(a, b)
#define VECTOR(type) PASTE(type, LANES)
#define AS(type, x) PASTE(as_, type)(x)
#define CONVERT(type, x) PASTE(convert_, type)(x)
#define LOAD(p) VECTOR(vload)(0, p)
#define STORE(p, x) VECTOR(vstore)(x, 0, p)
#define INLINE static inline __attribute__((always_inline))

// EACH_LANE lists f(0, k), f(1, k) and so on.
#define EACH_4(f, k) f(0, k), f(1, k), f(2, k), f(3, k)
#define EACH_8(f, k) EACH_4(f, k), f(4, k), f(5, k), f(6, k), f(7, k)
#define EACH_16(f, k) EACH_8(f, k), f(8, k), f(9, k), f(10, k), f(11, k), f(12, k), f(13, k), f(14, k), f(15, k)
#define EACH_LANE(f, k) VECTOR(EACH_)(f, k)

// SHUFFLE gives lane i the lane f(i, k) of a and then b.
#define SHUFFLE(a, b, f, k) __builtin_shufflevector(a, b, EACH_LANE(f, k))

#define I VECTOR(S)
#define OWN(i, k) i
#define RAMP ((I)(EACH_LANE(OWN, 0)))

// Calls of these become instructions. A lane of a mask is on if it is negative.

// A bit for each lane, the first lowest.
uint lane_bits(I mask) { return 0; }

I permute(I x, VECTOR(int) from) { return x; }

#if HAS_COMPRESS
// The lanes of x that are on, side by side, and above them what rest has there.
I compress(I x, I mask, I rest) { return x; }
#endif

// Lanes that are off touch no memory, and load anything.
I load_masked(const global S *p, I mask) { return mask; }
void store_masked(global S *p, I x, I mask) {}

// A store that bypasses the caches, to a multiple of its size. Others see it after a mem_fence.
void stream(global S *p, I x) {}
void stream_floats(global float *p, VECTOR(float) x) {}

// Asks for the line at p, which need not exist.
void fetch(const global void *p) {}
