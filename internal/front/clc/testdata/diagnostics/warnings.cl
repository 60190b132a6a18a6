// What clang only warns about still builds.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION all : disable
#pragma OPENCL EXTENSION cl_made_up : enable // warning: unsupported OpenCL extension

int partial(int n) {
	if (n)
		return 1;
} // warning: non-void function does not return a value

enum side { LEFT, RIGHT };
int covered(enum side s) {
	switch (s) {
	case LEFT: return 1;
	case RIGHT: return 2;
	}
}

int endless(void) { while (1) {} }

__attribute__((mysterious)) // warning: unknown attribute 'mysterious' ignored
kernel void sloppy(global int *i, global const int *c, long n) {
	global float *f = i; // warning: incompatible pointer types
	global uint *u = i; // warning: with different sign
	i = c; // warning: discards qualifiers
	i = n; // warning: integer to pointer conversion
	n = i; // warning: pointer to integer conversion
	n = f == i; // warning: comparison of distinct pointer types
	n = n / 0; // warning: division by zero
	uchar small = 300; // warning: changes value from 300 to 44
	int two[2] = {1, 2, 3}; // warning: excess elements
	two[2] = 1; // warning: array index 2 is past the end
	n = &two[2] - two;
	n = sizeof(n / 0) + (0 ? n / 0 : 1) + (1 ? 1 : two[2]) + (0 && n % 0) + (1 || two[-1]);
	if (sizeof two > 8)
		two[2] = 300 / 0;
	if (n = 1) // warning: using the result of an assignment as a condition
		printf("%d\n", 1.0f); // warning: format
	if ((n = 1))
		return;
}
