/* The floating-point mode of a thread, with the exceptions that it has seen.
 *
 * Go code needs the default mode, and its threads inherit that of the one that starts them. The host
 * may have another, and expects to find it again.
 */
#include <stdint.h>

#if defined(__x86_64__)

typedef uint32_t float_mode;
#define DEFAULT_FLOAT_MODE 0x1f80

static inline float_mode get_float_mode(void)
{
	float_mode mode;
	__asm__ volatile("stmxcsr %0" : "=m"(mode) : : "memory");
	return mode;
}

static inline void set_float_mode(float_mode mode) { __asm__ volatile("ldmxcsr %0" : : "m"(mode) : "memory"); }

#elif defined(__aarch64__)

typedef uint64_t float_mode; /* FPSR above FPCR */
#define DEFAULT_FLOAT_MODE 0

static inline float_mode get_float_mode(void)
{
	uint64_t control, status;
	__asm__ volatile("mrs %0, fpcr\n\tmrs %1, fpsr" : "=r"(control), "=r"(status) : : "memory");
	return status << 32 | control;
}

static inline void set_float_mode(float_mode mode)
{
	__asm__ volatile("msr fpcr, %0\n\tmsr fpsr, %1" : : "r"(mode & UINT32_MAX), "r"(mode >> 32) : "memory");
}

#else /* the mode is left alone */

typedef int float_mode;
#define DEFAULT_FLOAT_MODE 0

static inline float_mode get_float_mode(void) { return DEFAULT_FLOAT_MODE; }
static inline void set_float_mode(float_mode mode) {}

#endif

/* swap_float_mode sets the mode, and returns what it was. */
static inline float_mode swap_float_mode(float_mode mode)
{
	float_mode old = get_float_mode();
	if (old != mode)
		set_float_mode(mode);
	return old;
}
