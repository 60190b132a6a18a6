// Sampling, by the specification's formulas in single precision. Every image is addressed as if it had
// three axes, the layers of an array being the third. No coordinate, in any mode, leads outside the image.

//@
uint __sampler_bits(sampler_t sampler) = first;
uint __addressing(uint sampler) { return sampler & 0xe; }

// A coordinate in texels.
float __unnormalize(float s, int size, uint sampler) {
	if (!(sampler & CLK_NORMALIZED_COORDS_TRUE))
		return s;
	if (__addressing(sampler) == CLK_ADDRESS_REPEAT)
		s -= __floor(s);
	else if (__addressing(sampler) == CLK_ADDRESS_MIRRORED_REPEAT)
		s = __fabs(s - 2.0f * __rint(0.5f * s));
	return s * size;
}

// All that is more than a texel outside reads alike, and a NaN reads as if it were before the image.
float __confine(float u, int size) { return __fmin(__fmax(u, -1.0f), (float)size); }

int __nearest_index(constant uchar *m, int axis, float s, uint sampler) {
	int size = __image_size(m, axis);
	return (int)__floor(__confine(__unnormalize(s, size, sampler), size));
}

// A coordinate whose whole part is the first of the two texels to blend, and whose fraction is the weight.
float __between(constant uchar *m, int axis, float s, uint sampler) {
	int size = __image_size(m, axis);
	return __confine(__unnormalize(s, size, sampler) - 0.5f, size);
}

int __layer(constant uchar *m, float layer) { return (int)__rint(__fmin(__fmax(layer, 0.0f), (float)(__image_size(m, 2) - 1))); }
int __layer(constant uchar *m, int layer) { return clamp(layer, 0, __image_size(m, 2) - 1); }

int __inside(constant uchar *m, int axis, int i, uint sampler) {
	int size = __image_size(m, axis);
	if (__addressing(sampler) == CLK_ADDRESS_REPEAT)
		i = i < 0 ? i + size : i >= size ? i - size : i;
	return clamp(i, 0, size - 1);
}

// The border is all zero bits, which decode to the right colour for each channel order.
uint4 __fetch(constant uchar *m, uint sampler, int x, int y, int z) {
	int i = __inside(m, 0, x, sampler), j = __inside(m, 1, y, sampler), k = __inside(m, 2, z, sampler);
	uint4 channels = __load_texel(m, i, j, k);
	return (__addressing(sampler) == CLK_ADDRESS_CLAMP) & ((i != x) | (j != y) | (k != z)) ? (uint4)0u : channels;
}

float4 __filter_row(constant uchar *m, uint sampler, float s, int y, int z) {
	float u = __between(m, 0, s, sampler), whole = __floor(u);
	int x = (int)whole;
	return mix(__levels(m, __fetch(m, sampler, x, y, z)), __levels(m, __fetch(m, sampler, x + 1, y, z)), u - whole);
}

float4 __filter_plane(constant uchar *m, uint sampler, float2 s, int z) {
	float v = __between(m, 1, s.y, sampler), whole = __floor(v);
	int y = (int)whole;
	return mix(__filter_row(m, sampler, s.x, y, z), __filter_row(m, sampler, s.x, y + 1, z), v - whole);
}

float4 __filter_volume(constant uchar *m, uint sampler, float3 s) {
	float w = __between(m, 2, s.z, sampler), whole = __floor(w);
	int z = (int)whole;
	return mix(__filter_plane(m, sampler, s.xy, z), __filter_plane(m, sampler, s.xy, z + 1), w - whole);
}

// Each kind of image, with integer coordinates, with the nearest texel, and with a linear filter.

//@ T=image1d_t
uint4 __nearest(read_only $t image, constant uchar *m, uint s, int c) { return __fetch(m, s, c, 0, 0); }
uint4 __nearest(read_only $t image, constant uchar *m, uint s, float c) { return __fetch(m, s, __nearest_index(m, 0, c, s), 0, 0); }
float4 __linear(read_only $t image, constant uchar *m, uint s, float c) { return __filter_row(m, s, c, 0, 0); }

//@ T=image1d_array_t
uint4 __nearest(read_only $t image, constant uchar *m, uint s, int2 c) { return __fetch(m, s, c.x, 0, __layer(m, c.y)); }
float4 __linear(read_only $t image, constant uchar *m, uint s, float2 c) { return __filter_row(m, s, c.x, 0, __layer(m, c.y)); }

uint4 __nearest(read_only $t image, constant uchar *m, uint s, float2 c) {
	return __fetch(m, s, __nearest_index(m, 0, c.x, s), 0, __layer(m, c.y));
}

//@ T=image2d_t,image2d_depth_t
uint4 __nearest(read_only $t image, constant uchar *m, uint s, int2 c) { return __fetch(m, s, c.x, c.y, 0); }
float4 __linear(read_only $t image, constant uchar *m, uint s, float2 c) { return __filter_plane(m, s, c, 0); }

uint4 __nearest(read_only $t image, constant uchar *m, uint s, float2 c) {
	return __fetch(m, s, __nearest_index(m, 0, c.x, s), __nearest_index(m, 1, c.y, s), 0);
}

//@ T=image2d_array_t,image2d_array_depth_t
uint4 __nearest(read_only $t image, constant uchar *m, uint s, int4 c) { return __fetch(m, s, c.x, c.y, __layer(m, c.z)); }
float4 __linear(read_only $t image, constant uchar *m, uint s, float4 c) { return __filter_plane(m, s, c.xy, __layer(m, c.z)); }

uint4 __nearest(read_only $t image, constant uchar *m, uint s, float4 c) {
	return __fetch(m, s, __nearest_index(m, 0, c.x, s), __nearest_index(m, 1, c.y, s), __layer(m, c.z));
}

//@ T=image3d_t
uint4 __nearest(read_only $t image, constant uchar *m, uint s, int4 c) { return __fetch(m, s, c.x, c.y, c.z); }
float4 __linear(read_only $t image, constant uchar *m, uint s, float4 c) { return __filter_volume(m, s, c.xyz); }

uint4 __nearest(read_only $t image, constant uchar *m, uint s, float4 c) {
	return __fetch(m, s, __nearest_index(m, 0, c.x, s), __nearest_index(m, 1, c.y, s), __nearest_index(m, 2, c.z, s));
}
