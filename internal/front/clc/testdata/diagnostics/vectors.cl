void wrong(float4 f, int4 i, uchar4 c, float2 narrow, long4 l) {
	f = i; // error: from incompatible type 'int4'
	f = f + i; // error: implicit conversions between vector types
	f = f + narrow; // error: implicit conversions between vector types
	f = (float4)i; // error: invalid conversion between ext-vector type
	c = c + 1; // error: scalar operand type has greater rank
	f = f * 2.0; // error: scalar operand type has greater rank
	f = (float4)(1, 2, 3); // error: too few elements
	f = (float4)(narrow, narrow, 1); // error: too many elements
	f.xx = narrow; // error: contains duplicate components
	narrow.z = 1; // error: vector component access exceeds type
	f.xq = narrow; // error: illegal vector component name
	float *p = &f.x; // error: address of vector element requested
	if (i) f = 1; // error: statement requires expression of scalar type
	f = l ? f : f; // error: do not have elements of the same size
	f = as_float4(narrow); // error: invalid reinterpretation
	f.x = sqrt(2); // error: call to 'sqrt' is ambiguous
	f = fmax(f, i); // error: no matching function for call to 'fmax'
	i = 1 << i; // error: invalid operands
}
