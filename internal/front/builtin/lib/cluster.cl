// Reductions and scans of the work-items of a sub-group that are here, in all of it or in its clusters.

//@ T=numbers
$t __combine_mul($t a, $t b) { return a * b; }
$t __identity_mul($t like) { return 1; }
$t __combine_and($t a, $t b) { return as_$t(($u)(as_$u(a) & as_$u(b))); }
$t __combine_or($t a, $t b) { return as_$t(($u)(as_$u(a) | as_$u(b))); }
$t __combine_xor($t a, $t b) { return as_$t(($u)(as_$u(a) ^ as_$u(b))); }
$t __identity_and($t like) { return as_$t(($u)-1); }
$t __identity_or($t like) { return 0; }
$t __identity_xor($t like) { return 0; }

//@
int __last_lane(uint lanes) { return 31 - (int)clz(lanes); }
int __lane_before(uint lanes) { return __last_lane(lanes & get_sub_group_lt_mask().x); }
uint __cluster(uint size) { return __ballot(1) & ((1u << min(size, 16u)) - 1) << (get_sub_group_local_id() & -size); }

// Each step doubles the run of lanes that x covers. From is the lane before that run, or -1.
//@ O=add,mul,min,max,and,or,xor T=numbers
$t __jump_$O($t x, private int *from) {
	$t both = __combine_$O(sub_group_shuffle(x, *from), x);
	int next = sub_group_shuffle(*from, *from), none = *from < 0;
	*from = none ? -1 : next;
	return none ? x : both;
}

$t __scan_lanes_$O($t x, uint lanes) {
	int from = __lane_before(lanes);
	return __jump_$O(__jump_$O(__jump_$O(__jump_$O(x, &from), &from), &from), &from);
}

$t __reduce_cluster_$O($t x, uint size) {
	uint lanes = __cluster(size);
	return sub_group_shuffle(__scan_lanes_$O(x, lanes), __last_lane(lanes));
}

$t __present_reduce_$O($t x) { return __reduce_cluster_$O(x, 16); }
$t __present_scan_inclusive_$O($t x) { return __scan_lanes_$O(x, __ballot(1)); }

$t __present_scan_exclusive_$O($t x) {
	int from = __lane_before(__ballot(1));
	$t before = sub_group_shuffle(__present_scan_inclusive_$O(x), from), none = __identity_$O(x);
	return from < 0 ? none : before;
}

//@ F=reduce,scan_inclusive,scan_exclusive O=add,mul,min,max T=numbers
$t sub_group_non_uniform_$F_$O($t x) { return __present_$F_$O(x); }

//@ F=reduce,scan_inclusive,scan_exclusive O=and,or,xor T=integers
$t sub_group_non_uniform_$F_$O($t x) { return __present_$F_$O(x); }

//@ O=add,mul,min,max T=numbers
$t sub_group_clustered_reduce_$O($t x, uint size) { return __reduce_cluster_$O(x, size); }

//@ O=and,or,xor T=integers
$t sub_group_clustered_reduce_$O($t x, uint size) { return __reduce_cluster_$O(x, size); }

//@ F=reduce,scan_inclusive,scan_exclusive O=and,or,xor
int sub_group_non_uniform_$F_logical_$O(int predicate) { return __present_$F_$O(predicate != 0) & 1; }

//@ O=and,or,xor
int sub_group_clustered_reduce_logical_$O(int predicate, uint size) { return __reduce_cluster_$O(predicate != 0, size); }
