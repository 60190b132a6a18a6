int f(int a);
int f(float a); // error: conflicting types for 'f'
void g(void) {}
void g(void) {} // error: redefinition of 'g'
void h(int n, ...); // error: variadic arguments are not allowed
void (*callback)(void); // error: pointers to functions are not allowed
struct twice { int a, a; }; // error: duplicate member 'a'
struct self { struct self inner; }; // error: field has incomplete type
union twice *other(void); // error: does not match previous declaration
_Static_assert(sizeof(float3) == 12, "packed"); // error: static assertion failed: packed

int body(int n) {
	int n; // error: redefinition of 'n'
	int sized[f(1)]; // error: variable length arrays are not supported
	int negative[-1]; // error: array size is negative
	int few[2] = {[2] = 1}; // error: exceeds array bounds
	int odd __attribute__((aligned(3))); // error: not a power of 2
	switch (n) {
	case 1:
	case 2 - 1: // error: duplicate case value '1'
	case f(2): // error: not an integer constant expression
		return; // error: non-void function 'body' should return a value
	}
	goto nowhere; // error: use of undeclared label 'nowhere'
	goto inside; // error: cannot jump into a statement expression
	return ({ inside: 1; });
}
