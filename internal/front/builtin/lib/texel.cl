// Reading and writing one texel of an image, whose descriptor m is a launch.Image. The code follows the
// layout that the descriptor gives, so nearly all of it folds away once a launch fixes the format.

//@ inline
uint __texel_bytes(constant uchar *m) = image bytes;
uint __texel_stored(constant uchar *m) = image stored;
uint4 __texel_at(constant uchar *m) = image at;
uint4 __texel_bits(constant uchar *m) = image bits;
uint4 __texel_ones(constant uchar *m) = image ones;
float4 __texel_unit(constant uchar *m) = image unit;
bool __is_snorm(constant uchar *m) = image snorm;
bool __is_half(constant uchar *m) = image half;
bool __is_float(constant uchar *m) = image float;
bool __is_srgb(constant uchar *m) = image srgb;
uint __is_large(constant uchar *m) = image large;
long2 __pitches(constant uchar *m) = image pitches;
global uchar *__texels(constant uchar *m) = image address;

global uchar *__texel_address(constant uchar *m, int x, int y, int z) {
	long2 pitch = __pitches(m);
	int bytes = __texel_bytes(m);
	if (__is_large(m))
		return __texels(m) + (z * pitch.y + y * pitch.x + (long)x * bytes);
	return __texels(m) + (z * (int)pitch.y + y * (int)pitch.x + x * bytes);
}

// Gives the bits of each channel.
uint4 __load_texel(constant uchar *m, int x, int y, int z) {
	global uchar *p = __texel_address(m, x, y, z);
	uint bytes = __texel_bytes(m);
	uint4 at = __texel_at(m), words;
	if (bytes == 16)
		return vload4(0, (global uint *)p);
	if (bytes == 8) {
		uint2 both = vload2(0, (global uint *)p);
		words = at < 32u ? both.xxxx : both.yyyy;
	} else {
		words = bytes == 4 ? *(global uint *)p : bytes == 2 ? *(global ushort *)p : *p;
	}
	return words >> at & __texel_ones(m);
}

// A write outside the image is dropped.
void __store_texel(constant uchar *m, int3 xyz, uint4 channels) {
	int3 size = __image_size(m);
	if (((uint)xyz.x >= size.x) | ((uint)xyz.y >= size.y) | ((uint)xyz.z >= size.z))
		return;
	global uchar *p = __texel_address(m, xyz.x, xyz.y, xyz.z);
	uint bytes = __texel_bytes(m);
	uint4 at = __texel_at(m), stored = -((uint4)__texel_stored(m) >> (uint4)(0, 1, 2, 3) & 1u);
	uint4 words = (channels & __texel_ones(m) & stored) << at, low = at < 32u ? words : (uint4)0u, high = words ^ low;
	uint first = low.x | low.y | low.z | low.w;
	if (bytes == 16)
		vstore4(channels, 0, (global uint *)p);
	else if (bytes == 8)
		vstore2((uint2)(first, high.x | high.y | high.z | high.w), 0, (global uint *)p);
	else if (bytes == 4)
		*(global uint *)p = first;
	else if (bytes == 2)
		*(global ushort *)p = first;
	else
		*p = first;
}

int4 __extend_sign(constant uchar *m, uint4 channels) {
	uint4 spare = 32u - __texel_bits(m);
	return as_int4(channels << spare) >> as_int4(spare);
}

// Levels are linear, but not yet scaled: filtering comes between this and __color.
float4 __levels(constant uchar *m, uint4 channels) {
	if (__is_float(m))
		return as_float4(channels);
	if (__is_half(m))
		return convert_float4(as_half4(convert_ushort4(channels)));
	if (__is_snorm(m))
		return __fmax(convert_float4(__extend_sign(m, channels)), -__texel_unit(m));
	float4 levels = convert_float4(as_int4(channels));
	if (__is_srgb(m))
		levels.xyz = __from_srgb(levels.xyz * (1.0f / 255)) * 255.0f;
	return levels;
}

float4 __color(constant uchar *m, float4 levels) {
	return __texel_bits(m) == 0u ? (float4)(0, 0, 0, 1) : levels * (1.0f / __texel_unit(m));
}

float4 __decode_f(constant uchar *m, uint4 channels) { return __color(m, __levels(m, channels)); }
uint4 __decode_ui(constant uchar *m, uint4 channels) { return (uint4)(channels.xyz, __texel_bits(m).w ? channels.w : 1); }
int4 __decode_i(constant uchar *m, uint4 channels) { return as_int4(__decode_ui(m, as_uint4(__extend_sign(m, channels)))); }

uint4 __encode(constant uchar *m, uint4 color) { return min(color, __texel_ones(m)); }

uint4 __encode(constant uchar *m, int4 color) {
	int4 highest = as_int4(__texel_ones(m) >> 1);
	return as_uint4(clamp(color, ~highest, highest));
}

uint4 __encode(constant uchar *m, float4 color) {
	if (__is_float(m))
		return as_uint4(color);
	if (__is_half(m))
		return convert_uint4(as_ushort4(convert_half4(color)));
	if (__is_srgb(m))
		color.xyz = __to_srgb(color.xyz);
	float4 unit = __texel_unit(m), lowest = 0.0f;
	if (__is_snorm(m)) {
		lowest = -1.0f - unit;
		color = color == color ? color : (float4)0.0f;
	}
	return as_uint4(convert_int4_rte(__fmin(__fmax(color * unit, lowest), unit)));
}

// The two powers of the sRGB curve are polynomials in the fourth root less one, which are exact at 1 and
// interpolate at Chebyshev points. Their relative errors are 1e-7 and 2e-5.

float3 __from_srgb(float3 c) {
	float3 t = (c - 1.0f) * (1 / 1.055f) + 1.0f, v = __sqrt(__sqrt(t)) - 1.0f;
	float3 q = ((((0.0167909821f * v - 0.00414159536f) * v + 0.0240963637f) * v - 0.0638115556f) * v + 0.480007467f) * v + 1.6f;
	return c <= 0.04045f ? c * (1 / 12.92f) : t * t * (q * v + 1.0f);
}

float3 __to_srgb(float3 c) {
	float3 v = __sqrt(__sqrt(__fmin((float3)1.0f, c))) - 1.0f;
	float3 q = ((-0.0430609372f * v - 0.0565468711f) * v - 0.0485993688f) * v + 0.00895387515f;
	q = ((q * v - 0.0633040039f) * v + 0.555477933f) * v + 1.66666606f;
	return c < 0.0031308f ? c * 12.92f : q * v * 1.055f + 1.0f;
}
