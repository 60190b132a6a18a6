typedef float pair __attribute__((ext_vector_type(2)));
typedef __attribute__((vector_size(8))) short quad;
constant int4 steps = (int4)(1, 2, (int2)(3, 4)) * 2;
constant float4 splats[2] = {1, 2};
constant struct { uchar tag; float3 at; } probes[] = {{1, {2, 3, 4}}, {5, (float3)(6, 7, 8)}};

kernel void literals(global int *failed, int one) {
	int4 v = (int4)(one, 2, 3, 4);
	int8 w = (int8)(v.wz, 0, v, 9);
	CHECK(all(w == (int8)(4, 3, 0, 1, 2, 3, 4, 9)));
	CHECK(all((int4)(one) == 1) && all((float2)one == 1.0f));
	CHECK((int4)(5, 6, 7, 8).z == 7 && (int4)(v).y == 2);
	CHECK(all((int2)(one > 0) == 1) && all((int2)(bool)one == -1));
	CHECK(all(steps == v * 2) && steps.w == 8 && splats[one].z == 2 && probes[one].at.y == 7 && probes[0].at.z == 4);
	pair p = {one, 2};
	CHECK(length(p - (float2)(1, 2)) == 0 && sizeof(probes) == 64 && vec_step(float3) == 4 && vec_step(p) + vec_step(quad) == 6);
}

kernel void components(global int *failed, int one) {
	int8 v = (int8)(0, one, 2, 3, 4, 5, 6, 7);
	CHECK(all(v.lo == v.s0123) && all(v.hi.odd == (int2)(5, 7)) && v.even.hi.x == 4 && v.S7 == 7);
	v.odd.hi = (int2)(50, 70);
	v.s10 = v.s01;
	v.s2++;
	v.s34 *= 2;
	CHECK(all(v == (int8)(1, 0, 3, 6, 8, 50, 6, 70)));
	int3 three[2] = {(int3)(1, 2, 3), (int3)(4, 5, 6)};
	three[one].hi = (int2)(9, 9);
	three[0].zx = three[one].xy;
	CHECK(all(three[0] == (int3)(5, 2, 4)) && all(three[1] == (int3)(4, 5, 9)) && three[1].hi.x == 9);
	v[one] = 11;
	v[2] += v[one + 2];
	CHECK(v.s1 == 11 && v.s2 == 9 && (v + 1)[one] == 12 && v.hi[one] == 50);
	int16 wide = (int16)(v, v);
	wide.sFa = (int2)(-1, -2);
	CHECK(wide.sf == -1 && wide.hi.s2 == -2 && wide.s9 == 11);
}

kernel void operators(global int *failed, int one) {
	uchar4 c = (uchar4)(250, one, 128, 0);
	CHECK(all(c + (uchar)10 == (uchar4)(4, 11, 138, 10)) && all(-c == (uchar4)(6, 255, 128, 0)));
	CHECK(all((c << 9) == (uchar4)(244, 2, 0, 0)) && (one << 33) == 2 && ((long)one << 33) == 1L << 33 && ((char)one << 9) == 512);
	CHECK(all((c > (uchar)127) == (char4)(-1, 0, -1, 0)) && all(!c == (char4)(0, 0, 0, -1)));
	double2 d = (double2)(one, 0);
	CHECK(all((d && 1) == (long2)(-1, 0)) && all((d || d.yx) == -1) && sizeof(d < d) == 16);
	int4 test = (int4)(-one, one, 0, INT_MIN);
	CHECK(all((test ? 1.0f : 2.0f) == (float4)(1, 2, 2, 1)) && all((test > 0 ? test : 7) == (int4)(7, 1, 7, 7)));
	CHECK(all((one ? test : 0) == test) && all(test / 2 % 3 == (int4)(0, 0, 0, -1)));
	c++;
	CHECK(c.x == 251 && all(~c == (uchar4)(4, 253, 126, 254)));
}

kernel void reinterpretation(global int *failed, int one) {
	CHECK(as_uint((float)one) == 0x3f800000 && as_float(0x40000000) == 2);
	CHECK(as_int((uchar4)(one, 2, 3, 4)) == 0x04030201 && as_uchar4(one << 8).y == 1);
	CHECK(all(as_int3((uint4)(one, 2, 3, 4)) == (int3)(1, 2, 3)) && as_long2((int3)(one, 1, 0)).x == 0x100000001);
	CHECK(all(__builtin_shufflevector((int2)(one, 2), (int2)(3, 4), 3, 0, 2) == (int3)(4, 1, 3)));
	CHECK(all(__builtin_convertvector((int2)(one, -2), float2) == (float2)(1, -2)));
}
