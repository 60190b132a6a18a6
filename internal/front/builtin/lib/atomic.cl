// Atomic functions. Every update is sequentially consistent for all devices, whatever it asks for; only
// relaxed loads and stores are weaker.

//@ P=atomic,atom T=words A=shared
$t $P_add(volatile $A $t *p, $t x) = atomic add;
$t $P_and(volatile $A $t *p, $t x) = atomic and;
$t $P_or(volatile $A $t *p, $t x) = atomic or;
$t $P_xor(volatile $A $t *p, $t x) = atomic xor;
$t $P_min(volatile $A $t *p, $t x) = atomic mins|atomic minu;
$t $P_max(volatile $A $t *p, $t x) = atomic maxs|atomic maxu;
$t $P_xchg(volatile $A $t *p, $t x) = atomic xchg;
$t $P_cmpxchg(volatile $A $t *p, $t expected, $t x) = atomic cmpxchg;
$t $P_sub(volatile $A $t *p, $t x) { return $P_add(p, ($t)-($u)x); }
$t $P_inc(volatile $A $t *p) { return $P_add(p, ($t)1); }
$t $P_dec(volatile $A $t *p) { return $P_add(p, ($t)-1); }

//@ P=atomic,atom A=shared
float $P_xchg(volatile $A float *p, float x) { return as_float($P_xchg((volatile $A uint *)p, as_uint(x))); }

// The atomics of C11.

//@ T=words,floats A=shared
void atomic_init(volatile $A atomic_$t *p, $t x) { *(volatile $A $t *)p = x; }
$t atomic_load(volatile $A atomic_$t *p) { return atomic_load_explicit(p, memory_order_seq_cst); }
$t atomic_load_explicit(volatile $A atomic_$t *p, int order, int scope) { return atomic_load_explicit(p, order); }
void atomic_store(volatile $A atomic_$t *p, $t x) { atomic_exchange(p, x); }
void atomic_store_explicit(volatile $A atomic_$t *p, $t x, int order, int scope) { atomic_store_explicit(p, x, order); }

$t atomic_load_explicit(volatile $A atomic_$t *p, int order) {
	$t x = *(volatile $A $t *)p;
	if (order != memory_order_relaxed)
		mem_fence(CLK_GLOBAL_MEM_FENCE);
	return x;
}

void atomic_store_explicit(volatile $A atomic_$t *p, $t x, int order) {
	if (order == memory_order_relaxed)
		atomic_init(p, x);
	else
		atomic_exchange(p, x);
}

//@ T=words,float,double A=shared
$t atomic_exchange(volatile $A atomic_$t *p, $t x) { return as_$t(atom_xchg((volatile $A $u *)p, as_$u(x))); }

//@ F=add,sub,and,or,xor,min,max T=words A=shared
$t atomic_fetch_$F(volatile $A atomic_$t *p, $t x) { return atom_$F((volatile $A $t *)p, x); }

//@ F=exchange,fetch_add,fetch_sub,fetch_min,fetch_max T=words,floats A=shared
$t atomic_$F_explicit(volatile $A atomic_$t *p, $t x, int order) { return atomic_$F(p, x); }
$t atomic_$F_explicit(volatile $A atomic_$t *p, $t x, int order, int scope) { return atomic_$F(p, x); }

//@ F=and,or,xor T=words A=shared
$t atomic_fetch_$F_explicit(volatile $A atomic_$t *p, $t x, int order) { return atomic_fetch_$F(p, x); }
$t atomic_fetch_$F_explicit(volatile $A atomic_$t *p, $t x, int order, int scope) { return atomic_fetch_$F(p, x); }

// A private expected value has overloads of its own, so that it can stay in a register.
//@ F=strong,weak T=words,float,double A=shared
bool atomic_compare_exchange_$F(volatile $A atomic_$t *p, private $t *expected, $t x) {
	$u wanted = as_$u(*expected), old = atom_cmpxchg((volatile $A $u *)p, wanted, as_$u(x));
	*expected = as_$t(old);
	return old == wanted;
}

bool atomic_compare_exchange_$F(volatile $A atomic_$t *p, generic $t *expected, $t x) {
	$t old = *expected;
	if (atomic_compare_exchange_$F(p, &old, x))
		return true;
	*expected = old;
	return false;
}

bool atomic_compare_exchange_$F_explicit(volatile $A atomic_$t *p, private $t *expected, $t x, int success, int failure) {
	return atomic_compare_exchange_$F(p, expected, x);
}

bool atomic_compare_exchange_$F_explicit(volatile $A atomic_$t *p, generic $t *expected, $t x, int success, int failure) {
	return atomic_compare_exchange_$F(p, expected, x);
}

bool atomic_compare_exchange_$F_explicit(volatile $A atomic_$t *p, private $t *expected, $t x, int success, int failure, int scope) {
	return atomic_compare_exchange_$F(p, expected, x);
}

bool atomic_compare_exchange_$F_explicit(volatile $A atomic_$t *p, generic $t *expected, $t x, int success, int failure, int scope) {
	return atomic_compare_exchange_$F(p, expected, x);
}

//@ A=shared
bool atomic_flag_test_and_set(volatile $A atomic_int *p) { return atomic_exchange(p, 1); }
bool atomic_flag_test_and_set_explicit(volatile $A atomic_int *p, int order) { return atomic_exchange(p, 1); }
bool atomic_flag_test_and_set_explicit(volatile $A atomic_int *p, int order, int scope) { return atomic_exchange(p, 1); }
void atomic_flag_clear(volatile $A atomic_int *p) { atomic_store(p, 0); }
void atomic_flag_clear_explicit(volatile $A atomic_int *p, int order) { atomic_store_explicit(p, 0, order); }
void atomic_flag_clear_explicit(volatile $A atomic_int *p, int order, int scope) { atomic_store_explicit(p, 0, order); }

// Floats are updated by trying until nobody came between.

//@ T=floats
$t __update_exchange($t old, $t x) { return x; }
$t __update_fetch_add($t old, $t x) { return old + x; }
$t __update_fetch_sub($t old, $t x) { return old - x; }

// A number wins over a NaN, and -0 is less than +0.
$t __update_fetch_min($t old, $t x) { return (x < old) | (old != old) | ((x == old) & signbit(x)) ? x : old; }
$t __update_fetch_max($t old, $t x) { return (x > old) | (old != old) | ((x == old) & signbit(old)) ? x : old; }

//@ F=fetch_add,fetch_sub,fetch_min,fetch_max T=float,double A=shared
$t atomic_$F(volatile $A atomic_$t *p, $t x) {
	$t old = *(volatile $A $t *)p;
	while (!atomic_compare_exchange_weak(p, &old, __update_$F(old, x)))
		;
	return old;
}

//@ A=shared
ushort __swap_half(volatile $A ushort *p, ushort expected, ushort x) = atomic cmpxchg;

//@ F=exchange,fetch_add,fetch_sub,fetch_min,fetch_max A=shared
half atomic_$F(volatile $A atomic_half *p, half x) {
	ushort seen = *(volatile $A ushort *)p, tried;
	do {
		tried = seen;
		seen = __swap_half((volatile $A ushort *)p, tried, as_ushort(__update_$F(as_half(tried), x)));
	} while (seen != tried);
	return as_half(seen);
}
