#define OVERLOADED __attribute__((overloadable))
int OVERLOADED kind(int x) { return 1; }
int OVERLOADED kind(float x) { return 2; }
int OVERLOADED kind(float4 x) { return 3; }
int OVERLOADED kind(global int *x) { return 4; }
int OVERLOADED kind(private int *x) { return 5; }
int OVERLOADED kind(private const int *x) { return 6; }

struct box { int n; };
int OVERLOADED max(struct box a, struct box b) { return max(a.n, b.n); }
inline int later(int x);

kernel void overloads(global int *failed, int one) {
	const int fixed = 0;
	CHECK(kind((char)one) == 1 && kind(1.0f) == 2 && kind((float4)0) == 3);
	CHECK(kind(failed) == 4 && kind(&one) == 5 && kind(&fixed) == 6);
	CHECK(max((struct box){one}, (struct box){7}) == 7 && (max)(one, 2) == 2 && later(one) == 2);
	CHECK(all(clamp((float4)(one * 5), 0, 2) == 2) && pow(3.0f, 2) == 9);
	int min = 3, step = min + one;
	CHECK(step == 4);
}

inline int later(int x) { return x + 1; }

kernel void scaled(global int *failed, int one) {
	local int shared[2];
	constant int factors[] = {3, 4};
	shared[one] = factors[one];
	barrier(CLK_LOCAL_MEM_FENCE);
	CHECK(shared[1] == 4);
}

kernel void calls_kernel(global int *failed, int one) { scaled(failed, one); }
