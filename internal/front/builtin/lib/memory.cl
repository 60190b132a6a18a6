// Vector loads and stores, and copies by a work-group.

//@ N=vectors T=numbers A=readable
$T vload$N(size_t i, const $A $t *p) = vload;

//@ N=vectors T=numbers A=writable
void vstore$N($T x, size_t i, $A $t *p) = vstore;

//@ S=,a A=readable
float vload$S_half(size_t i, const $A half *p) { return convert_float(p[i]); }

//@ N=vectors A=readable
float$N vload_half$N(size_t i, const $A half *p) { return convert_float$N(vload$N(i, p)); }
float$N vloada_half$N(size_t i, const $A half *p) { return vload_half$N(0, p + i * vec_step(float$N)); }

//@ S=,a R=rounding T=float,double A=writable
void vstore$S_half$R($t x, size_t i, $A half *p) { p[i] = convert_half$R(x); }

//@ N=vectors R=rounding T=float,double A=writable
void vstore_half$N$R($T x, size_t i, $A half *p) { vstore$N(convert_half$N$R(x), i, p); }
void vstorea_half$N$R($T x, size_t i, $A half *p) { vstore_half$N$R(x, 0, p + i * vec_step($T)); }

// Each work-item copies its share at once, so that waiting is only a barrier.
//@ T=numbers N=1,2,4,8,16
event_t async_work_group_strided_copy(local $T *to, const global $T *from, size_t n, size_t stride, event_t event) {
	for (size_t i = get_local_linear_id(); i < n; i += __group_size())
		to[i] = from[i * stride];
	return event;
}

event_t async_work_group_strided_copy(global $T *to, const local $T *from, size_t n, size_t stride, event_t event) {
	for (size_t i = get_local_linear_id(); i < n; i += __group_size())
		to[i * stride] = from[i];
	return event;
}

// Three lanes are copied with their padding.
//@ T=numbers
event_t async_work_group_strided_copy(local $t3 *to, const global $t3 *from, size_t n, size_t stride, event_t event) {
	return async_work_group_strided_copy((local $t4 *)to, (const global $t4 *)from, n, stride, event);
}

event_t async_work_group_strided_copy(global $t3 *to, const local $t3 *from, size_t n, size_t stride, event_t event) {
	return async_work_group_strided_copy((global $t4 *)to, (const local $t4 *)from, n, stride, event);
}

//@ T=numbers N=all
event_t async_work_group_copy(local $T *to, const global $T *from, size_t n, event_t event) {
	return async_work_group_strided_copy(to, from, n, 1, event);
}

event_t async_work_group_copy(global $T *to, const local $T *from, size_t n, event_t event) {
	return async_work_group_strided_copy(to, from, n, 1, event);
}

void prefetch(const global $T *p, size_t n) = nothing;

//@ A=private,generic
void wait_group_events(int n, $A event_t *events) = whole barrier;

//@ A=local
int __is_local(const generic void *p) = inspace;

//@
uint get_fence(const generic void *p) { return __is_local(p) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE; }
