#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// The square of 1 + 2^-12 needs 25 bits, so only a fused operation keeps its last.
#define LOST 0x1p-24f

float apart(float x, float y) {
	#pragma OPENCL FP_CONTRACT OFF
	return x * x - y;
}

kernel void contraction(global int *failed, int one) {
	float x = one + 0x1p-12f, y = one + 0x1p-11f, square = x * x, sum = -y;
	CHECK(x * x - y == LOST && y - x * x == -LOST && -y + x * x == LOST && -(x * x) + y == -LOST);
	CHECK((sum += x * x) == LOST);
	CHECK(square - y == 0 && apart(x, y) == 0);
	CHECK(all((float2)x * x - y == LOST));
}

kernel void halves(global int *failed, int one) {
	half h = 2048 * one, tiny = 0x1p-24h;
	CHECK(h + 1 + 1 == 2048 && h + 2 == 2050 && h + 1.0f == 2049 && sizeof(h * 2) == 2);
	CHECK(tiny * one && !(tiny / 2) && -h < h && (int)h == 2048 && as_ushort(1.5h) == 0x3e00);
	half2 v = (half2)(h, one);
	v *= 32;
	CHECK(v.x == INFINITY && all((v > 32) == (short2)(-1, 0)));
}

kernel void constants(global int *failed, int one) {
	CHECK(isnan(NAN) && MAXFLOAT * 2 == HUGE_VALF && M_PI_F == (float)M_PI && sizeof(1.0) == 8);
	const int size = 2 + 1;
	float list[size] = {0};
	CHECK(sizeof list == 12 && true + true == 2 && sizeof(size_t) == 8);
}
