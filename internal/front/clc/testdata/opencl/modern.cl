// options: -cl-std=CL2.0
int counter = 5, zeroed[3];
global int *global chosen = &zeroed[1];
int *anywhere = &counter;
atomic_int total = ATOMIC_VAR_INIT(2);

int next(void) {
	static int calls;
	return ++calls;
}

void set(int *p, int value) { *p = value; }

kernel void variables(global int *failed, int one) {
	counter += one;
	*chosen = 7;
	CHECK(*anywhere == 6 && zeroed[1] == 7 && zeroed[2] == 0 && next() + next() == 3);
	atomic_fetch_add_explicit(&total, one, memory_order_relaxed, memory_scope_device);
	CHECK(atomic_load(&total) == 3);
}

kernel void generic_pointers(global int *failed, int one) {
	local int shared;
	int own;
	set(&shared, 1);
	set(&own, 2);
	int *p = one ? &shared : (int *)&own, *none = NULL;
	CHECK(*p + own == 3 && *(local int *)p == 1 && p == &shared && !none);
	CHECK(to_local(p) == &shared && !to_global(p) && !to_private(p) && to_private(&own) == &own && to_global(failed) == failed);
}
