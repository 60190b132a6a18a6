int counter; // error: program scope variable must reside in constant address space
constant int unset; // error: variable in constant address space must be initialized
constant int unknown = get_global_id(0); // error: initializer element is not a compile-time constant

void helper(global int *g, local int *l, global int by_value) { // error: parameter may not be qualified with an address space
	local int shared; // error: non-kernel function variable cannot be declared in local address space
	global int everywhere; // error: function scope variable cannot be declared in global address space
	static int kept; // error: variables in function scope cannot be declared static
	g = l; // error: changes address space of pointer
	g = (global int *)l; // error: changes address space of pointer
	int *plain = g; // error: changes address space of pointer
	bool same = g == l; // error: non-overlapping address spaces
}

kernel void unqualified(int *p) {} // error: pointer arguments to kernel functions must reside in
kernel int valued(void) { return 0; } // error: kernel must have void return type
kernel void truth(bool b) {} // error: cannot be used as the type of a kernel parameter
kernel void images(read_only image2d_t in, read_write image2d_t both) { // error: prior to OpenCL C version 2.0
	local int zeroed = 0; // error: '__local' variable cannot have an initializer
	write_imagef(in, (int2)0, (float4)0); // error: no matching function for call to 'write_imagef'
	image2d_t own; // error: can only be used as a function parameter
}
