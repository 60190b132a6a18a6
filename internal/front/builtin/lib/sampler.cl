// Sampling, by the specification's formulas in single precision. Every image is addressed as if it had
// three axes, the layers of an array being the third. No coordinate, in any mode, leads outside the image.

//@ inline
uint __sampler_bits(sampler_t sampler) = first;
int __min(int a, int b) = mins;
int __max(int a, int b) = maxs;

// Gives a coordinate in texels, less a shift. All that is more than a texel outside the image reads alike,
// and a NaN as if it were before it.
float __unnormalize(float s, int size, uint sampler, float shift) {
	if (sampler & CLK_NORMALIZED_COORDS_TRUE) {
		uint addressing = sampler & 0xe;
		if (addressing == CLK_ADDRESS_REPEAT)
			s -= __floor(s);
		else if (addressing == CLK_ADDRESS_MIRRORED_REPEAT)
			s = __fabs(s - 2.0f * __rint(0.5f * s));
		s *= size;
	}
	return __fmin(__fmax(s - shift, -1.0f), (float)size);
}

int __nearest_index(float s, int size, uint sampler) { return (int)__floor(__unnormalize(s, size, sampler, 0.0f)); }
int __layer(constant uchar *m, int layer) { return __min(__max(layer, 0), __image_size(m).z - 1); }
int __layer(constant uchar *m, float layer) { return (int)__rint(__fmin(__fmax(layer, 0.0f), (float)(__image_size(m).z - 1))); }

int __inside(int i, int size, uint sampler) {
	if ((sampler & 0xe) == CLK_ADDRESS_REPEAT)
		i = i < 0 ? i + size : i >= size ? i - size : i;
	return __min(__max(i, 0), size - 1);
}

// The border is all zero bits, which decode to the right colour for each channel order.
uint4 __fetch(constant uchar *m, uint sampler, int x, int y, int z) {
	int3 size = __image_size(m);
	int i = __inside(x, size.x, sampler), j = __inside(y, size.y, sampler), k = __inside(z, size.z, sampler);
	uint4 channels = __load_texel(m, i, j, k);
	return ((sampler & 0xe) == CLK_ADDRESS_CLAMP) & ((i != x) | (j != y) | (k != z)) ? (uint4)0u : channels;
}

float4 __filter_row(constant uchar *m, uint sampler, float s, int y, int z) {
	float u = __unnormalize(s, __image_size(m).x, sampler, 0.5f), x = __floor(u);
	float4 a = __levels(m, __fetch(m, sampler, (int)x, y, z)), b = __levels(m, __fetch(m, sampler, (int)x + 1, y, z));
	return __fma(b - a, (float4)(u - x), a);
}

float4 __filter_plane(constant uchar *m, uint sampler, float2 s, int z) {
	float v = __unnormalize(s.y, __image_size(m).y, sampler, 0.5f), y = __floor(v);
	float4 a = __filter_row(m, sampler, s.x, (int)y, z), b = __filter_row(m, sampler, s.x, (int)y + 1, z);
	return __fma(b - a, (float4)(v - y), a);
}

float4 __filter_volume(constant uchar *m, uint sampler, float3 s) {
	float w = __unnormalize(s.z, __image_size(m).z, sampler, 0.5f), z = __floor(w);
	float4 a = __filter_plane(m, sampler, s.xy, (int)z), b = __filter_plane(m, sampler, s.xy, (int)z + 1);
	return __fma(b - a, (float4)(w - z), a);
}

// Each kind of image, with integer coordinates, with the nearest texel, and with a linear filter.

//@ T=image1d_t inline
uint4 __nearest(read_only $t image, constant uchar *m, uint s, int c) { return __fetch(m, s, c, 0, 0); }
uint4 __nearest(read_only $t image, constant uchar *m, uint s, float c) { return __fetch(m, s, __nearest_index(c, __image_size(m).x, s), 0, 0); }
float4 __linear(read_only $t image, constant uchar *m, uint s, float c) { return __filter_row(m, s, c, 0, 0); }

//@ T=image1d_array_t inline
uint4 __nearest(read_only $t image, constant uchar *m, uint s, int2 c) { return __fetch(m, s, c.x, 0, __layer(m, c.y)); }
float4 __linear(read_only $t image, constant uchar *m, uint s, float2 c) { return __filter_row(m, s, c.x, 0, __layer(m, c.y)); }

uint4 __nearest(read_only $t image, constant uchar *m, uint s, float2 c) {
	int3 size = __image_size(m);
	return __fetch(m, s, __nearest_index(c.x, size.x, s), 0, __layer(m, c.y));
}

//@ T=image2d_t,image2d_depth_t inline
uint4 __nearest(read_only $t image, constant uchar *m, uint s, int2 c) { return __fetch(m, s, c.x, c.y, 0); }
float4 __linear(read_only $t image, constant uchar *m, uint s, float2 c) { return __filter_plane(m, s, c, 0); }

uint4 __nearest(read_only $t image, constant uchar *m, uint s, float2 c) {
	int3 size = __image_size(m);
	return __fetch(m, s, __nearest_index(c.x, size.x, s), __nearest_index(c.y, size.y, s), 0);
}

//@ T=image2d_array_t,image2d_array_depth_t inline
uint4 __nearest(read_only $t image, constant uchar *m, uint s, int4 c) { return __fetch(m, s, c.x, c.y, __layer(m, c.z)); }
float4 __linear(read_only $t image, constant uchar *m, uint s, float4 c) { return __filter_plane(m, s, c.xy, __layer(m, c.z)); }

uint4 __nearest(read_only $t image, constant uchar *m, uint s, float4 c) {
	int3 size = __image_size(m);
	return __fetch(m, s, __nearest_index(c.x, size.x, s), __nearest_index(c.y, size.y, s), __layer(m, c.z));
}

//@ T=image3d_t inline
uint4 __nearest(read_only $t image, constant uchar *m, uint s, int4 c) { return __fetch(m, s, c.x, c.y, c.z); }
float4 __linear(read_only $t image, constant uchar *m, uint s, float4 c) { return __filter_volume(m, s, c.xyz); }

uint4 __nearest(read_only $t image, constant uchar *m, uint s, float4 c) {
	int3 size = __image_size(m);
	return __fetch(m, s, __nearest_index(c.x, size.x, s), __nearest_index(c.y, size.y, s), __nearest_index(c.z, size.z, s));
}
