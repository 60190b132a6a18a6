typedef long long pair __attribute__((ext_vector_type(2))); // error: invalid vector element type
long long long triple; // error: invalid combination of type specifiers
enum { HUGE = 1ull << 64 }; // error: does not fit in 64 bits
enum real : float { HALF }; // error: invalid underlying type
enum tiny : char { TOP = 127, OVER }; // error: 128 is not representable

void f(long long n, unsigned long long u, const int fixed, float x, bool b) {
	long l = 0x10000000000000005; // warning: changes value from 18446744073709551621 to 5
	char list[-1ll]; // error: array size is negative
	switch (n) { case 1ll << 64:; } // error: does not fit in 64 bits
	switch (n) { case ULONG_MAX:; } // error: does not fit in 64 bits
	switch (u) { case 0 ... -1:; } // error: does not fit in 64 bits
	__builtin_add_overflow(x, 1, &l); // error: must be an integer
	__builtin_add_overflow(1, 1, &x); // error: must be a pointer to a non-const integer
	__builtin_add_overflow(1, 1, &fixed); // error: not assignable
	__builtin_smul_overflow(1, &l); // error: too few arguments
	__builtin_div_overflow(1, 1, &l); // error: __builtin_div_overflow
	__builtin_assume_aligned(); // error: too few arguments
	__builtin_nontemporal_load(x); // error: pointer
	__asm__("" : "=r"(1)); // error: not assignable
	__asm__("" : "=r"(fixed) : "0"(1)); // error: const
	__asm__("" : "=r" l); // error: expected '('
	__asm__(n); // error: expected string
}
