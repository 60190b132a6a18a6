// Reductions and scans of sub-groups and work-groups.

//@ T=numbers
$t __combine_add($t a, $t b) { return a + b; }
$t __combine_min($t a, $t b) { return min(a, b); }
$t __combine_max($t a, $t b) { return max(a, b); }
$t __identity_add($t like) { return 0; }
$t __identity_min($t like) { return $H; }
$t __identity_max($t like) { return $L; }

//@ O=add,min,max T=numbers
$t __scan_step_$O($t x, uint by) {
	$t both = __combine_$O(sub_group_shuffle_up(x, by), x);
	return get_sub_group_local_id() >= by ? both : x;
}

$t sub_group_scan_inclusive_$O($t x) {
	return __scan_step_$O(__scan_step_$O(__scan_step_$O(__scan_step_$O(x, 1), 2), 4), 8);
}

$t sub_group_scan_exclusive_$O($t x) {
	$t before = sub_group_shuffle_up(sub_group_scan_inclusive_$O(x), 1), none = __identity_$O(x);
	return get_sub_group_local_id() ? before : none;
}

$t sub_group_reduce_$O($t x) { return sub_group_shuffle(sub_group_scan_inclusive_$O(x), get_sub_group_size() - 1); }

// Each work-item has a part to do, so none may have ended.
//@
void __meet(void) = whole barrier;

// A work-group's functions all share one slot for the group's result, and then one for each sub-group:
// enough for 4096 work-items in sub-groups of 4. Two barriers are enough for a call, even when another
// follows: the first slot is written only between them, and the others only there or by their own
// sub-group, once all of it has met in the scan.
//@
local ulong *__slot(uint i) {
	local ulong slots[1 + 1024];
	return &slots[i];
}

// Leaves the group's total in the first slot, and gives that of the sub-groups before this one.
//@ O=add,min,max T=words,floats
$t __scan_sub_groups_$O($t scanned) {
	local $t *own = (local $t *)__slot(1 + get_sub_group_id());
	if (get_sub_group_local_id() == get_sub_group_size() - 1)
		*own = scanned;
	__meet();
	if (get_local_linear_id() == 0) {
		$t total = __identity_$O(scanned);
		for (uint i = 0; i < get_num_sub_groups(); i++) {
			local $t *slot = (local $t *)__slot(1 + i);
			$t part = *slot;
			*slot = total;
			total = __combine_$O(total, part);
		}
		*(local $t *)__slot(0) = total;
	}
	__meet();
	return *own;
}

$t work_group_reduce_$O($t x) {
	__scan_sub_groups_$O(sub_group_scan_inclusive_$O(x));
	return *(local $t *)__slot(0);
}

$t work_group_scan_inclusive_$O($t x) {
	$t scanned = sub_group_scan_inclusive_$O(x);
	return __combine_$O(__scan_sub_groups_$O(scanned), scanned);
}

$t work_group_scan_exclusive_$O($t x) {
	$t scanned = sub_group_scan_inclusive_$O(x), before = sub_group_shuffle_up(scanned, 1);
	$t earlier = __scan_sub_groups_$O(scanned), both = __combine_$O(earlier, before);
	return get_sub_group_local_id() ? both : earlier;
}

//@ T=words,floats
$t work_group_broadcast($t x, size_t i) {
	__meet();
	if (get_local_linear_id() == i)
		*(local $t *)__slot(0) = x;
	__meet();
	return *(local $t *)__slot(0);
}

$t work_group_broadcast($t x, size_t i, size_t j) { return work_group_broadcast(x, j * get_local_size(0) + i); }
$t work_group_broadcast($t x, size_t i, size_t j, size_t k) { return work_group_broadcast(x, i, k * get_local_size(1) + j); }

//@
int work_group_all(int predicate) { return work_group_reduce_min(predicate != 0); }
int work_group_any(int predicate) { return work_group_reduce_max(predicate != 0); }
