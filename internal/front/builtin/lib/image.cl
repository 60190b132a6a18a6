// Image functions. The work is done in sampler.cl and texel.cl.

//@ T=sampled,image1d_buffer_t,depth Q=access inline
constant uchar *__descriptor($Q $t image) = first;
int get_image_channel_order($Q $t image) = image order;
int get_image_channel_data_type($Q $t image) = image type;
int get_image_width($Q $t image) = image size;

//@ T=image2d_t,image2d_array_t,depth,image3d_t Q=access inline
int get_image_height($Q $t image) = image height;

//@ T=image2d_t,image2d_array_t,depth Q=access inline
int2 get_image_dim($Q $t image) = image size;

//@ T=image3d_t Q=access inline
int get_image_depth($Q $t image) = image depth;
int4 get_image_dim($Q $t image) { return (int4)(__image_size(__descriptor(image)), 0); }

//@ T=image1d_array_t,image2d_array_t,image2d_array_depth_t Q=access inline
size_t get_image_array_size($Q $t image) = image depth;

//@ inline
int3 __image_size(constant uchar *m) = image size;

// Coordinates as three axes.

//@ T=image1d_t,image1d_buffer_t Q=access inline
int3 __axes($Q $t image, int c) { return (int3)(c, 0, 0); }

//@ T=image1d_array_t Q=access inline
int3 __axes($Q $t image, int2 c) { return (int3)(c.x, 0, c.y); }

//@ T=image2d_t,image2d_depth_t Q=access inline
int3 __axes($Q $t image, int2 c) { return (int3)(c, 0); }

//@ T=image2d_array_t,image2d_array_depth_t,image3d_t Q=access inline
int3 __axes($Q $t image, int4 c) { return c.xyz; }

// Reading with a sampler.

//@ T=sampled,depth inline
float4 __sample(read_only $t image, sampler_t sampler, int$N c) {
	constant uchar *m = __descriptor(image);
	return __decode_f(m, __nearest(image, m, __sampler_bits(sampler), c));
}

float4 __sample(read_only $t image, sampler_t sampler, float$N c) {
	constant uchar *m = __descriptor(image);
	uint s = __sampler_bits(sampler);
	return __color(m, s & CLK_FILTER_LINEAR ? __linear(image, m, s, c) : __levels(m, __nearest(image, m, s, c)));
}

//@ T=sampled D=int,float inline
float4 read_imagef(read_only $t image, sampler_t sampler, $D c) { return __sample(image, sampler, c); }
half4 read_imageh(read_only $t image, sampler_t sampler, $D c) { return convert_half4(__sample(image, sampler, c)); }

int4 read_imagei(read_only $t image, sampler_t sampler, $D c) {
	constant uchar *m = __descriptor(image);
	return __decode_i(m, __nearest(image, m, __sampler_bits(sampler), c));
}

uint4 read_imageui(read_only $t image, sampler_t sampler, $D c) {
	constant uchar *m = __descriptor(image);
	return __decode_ui(m, __nearest(image, m, __sampler_bits(sampler), c));
}

//@ T=depth D=int,float inline
float read_imagef(read_only $t image, sampler_t sampler, $D c) { return __sample(image, sampler, c).x; }

// Reading without one.

//@ T=sampled,image1d_buffer_t,depth Q=read_only,read_write inline
uint4 __channels($Q $t image, int$N c) {
	int3 xyz = __axes(image, c);
	return __fetch(__descriptor(image), CLK_ADDRESS_NONE, xyz.x, xyz.y, xyz.z);
}

//@ T=sampled,image1d_buffer_t Q=read_only,read_write inline
float4 read_imagef($Q $t image, int$N c) { return __decode_f(__descriptor(image), __channels(image, c)); }
int4 read_imagei($Q $t image, int$N c) { return __decode_i(__descriptor(image), __channels(image, c)); }
uint4 read_imageui($Q $t image, int$N c) { return __decode_ui(__descriptor(image), __channels(image, c)); }
half4 read_imageh($Q $t image, int$N c) { return convert_half4(read_imagef(image, c)); }

//@ T=depth Q=read_only,read_write inline
float read_imagef($Q $t image, int$N c) { return __decode_f(__descriptor(image), __channels(image, c)).x; }

// Writing.

//@ T=sampled,image1d_buffer_t,depth Q=write_only,read_write D=float,int,uint inline
void __write($Q $t image, int$N c, $d4 color) {
	constant uchar *m = __descriptor(image);
	__store_texel(m, __axes(image, c), __encode(m, color));
}

//@ T=sampled,image1d_buffer_t Q=write_only,read_write inline
void write_imagef($Q $t image, int$N c, float4 color) { __write(image, c, color); }
void write_imagei($Q $t image, int$N c, int4 color) { __write(image, c, color); }
void write_imageui($Q $t image, int$N c, uint4 color) { __write(image, c, color); }
void write_imageh($Q $t image, int$N c, half4 color) { __write(image, c, convert_float4(color)); }

//@ T=depth Q=write_only,read_write inline
void write_imagef($Q $t image, int$N c, float depth) { __write(image, c, (float4)depth); }
