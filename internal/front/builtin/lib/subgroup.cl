// Sub-groups. Their width is a power of two, at most 16, so a ballot fits the first lane of its uint4.
// Only the last sub-group of a work-group can be short.

//@
uint get_max_sub_group_size(void) = subgroupwidth;
uint get_sub_group_id(void) { return (uint)get_local_linear_id() / __sub_group_width(); }
uint get_sub_group_local_id(void) { return __lane(get_local_linear_id()); }
uint get_num_sub_groups(void) { return (__group_size() + __sub_group_width() - 1) / __sub_group_width(); }
uint __lane(uint id) { return id & (__sub_group_width() - 1); }

uint get_sub_group_size(void) {
	return min(__sub_group_width(), __group_size() - get_sub_group_id() * __sub_group_width());
}

uint get_enqueued_num_sub_groups(void) {
	uint size = get_enqueued_local_size(0) * get_enqueued_local_size(1) * get_enqueued_local_size(2);
	return (size + __sub_group_width() - 1) / __sub_group_width();
}

void sub_group_barrier(uint flags) = subgroupsync;

// Votes and ballots.

//@ V=,non_uniform_
int sub_group_$Vall(int predicate) { return __ballot(!predicate) == 0; }
int sub_group_$Vany(int predicate) { return __ballot(predicate) != 0; }

//@
int sub_group_elect(void) { return get_sub_group_local_id() == ctz(__ballot(1)); }
uint4 sub_group_ballot(int predicate) { return __mask(__ballot(predicate)); }
uint4 __mask(uint lanes) { return (uint4)(__lanes_of(lanes), 0, 0, 0); }
uint __lanes_of(uint bits) { return bits & ((1u << __sub_group_width()) - 1); }
int sub_group_inverse_ballot(uint4 mask) { return mask.x >> get_sub_group_local_id() & 1; }
int sub_group_ballot_bit_extract(uint4 mask, uint lane) { return mask.x >> lane & 1; }
uint sub_group_ballot_bit_count(uint4 mask) { return popcount(__lanes_of(mask.x)); }
uint sub_group_ballot_inclusive_scan(uint4 mask) { return popcount(mask.x & get_sub_group_le_mask().x); }
uint sub_group_ballot_exclusive_scan(uint4 mask) { return popcount(mask.x & get_sub_group_lt_mask().x); }
uint sub_group_ballot_find_lsb(uint4 mask) { return ctz(mask.x); }
uint sub_group_ballot_find_msb(uint4 mask) { return 31 - clz(__lanes_of(mask.x)); }
uint4 get_sub_group_eq_mask(void) { return __mask(1u << get_sub_group_local_id()); }
uint4 get_sub_group_ge_mask(void) { return __mask(~0u << get_sub_group_local_id()); }
uint4 get_sub_group_gt_mask(void) { return __mask(~1u << get_sub_group_local_id()); }
uint4 get_sub_group_le_mask(void) { return __mask(~(~1u << get_sub_group_local_id())); }
uint4 get_sub_group_lt_mask(void) { return __mask(~(~0u << get_sub_group_local_id())); }

// Reading other lanes.

//@ V=,non_uniform_ T=numbers N=all lanewise
$T sub_group_$Vbroadcast($T x, uint lane) { return sub_group_shuffle(x, lane); }

//@ T=numbers
$t sub_group_shuffle($t x, uint lane) { return __read_lane(x, __lane(lane)); }
$t sub_group_shuffle_xor($t x, uint mask) { return sub_group_shuffle(x, get_sub_group_local_id() ^ mask); }
$t sub_group_shuffle_up($t x, uint by) { return sub_group_shuffle(x, get_sub_group_local_id() - by); }
$t sub_group_shuffle_down($t x, uint by) { return sub_group_shuffle(x, get_sub_group_local_id() + by); }
$t sub_group_rotate($t x, int by) { return sub_group_shuffle_down(x, by); }
$t sub_group_broadcast_first($t x) { return sub_group_shuffle(x, ctz(__ballot(1))); }
int sub_group_non_uniform_all_equal($t x) { return sub_group_all(x == sub_group_broadcast_first(x)); }

$t sub_group_clustered_rotate($t x, int by, uint cluster) {
	uint lane = get_sub_group_local_id();
	return sub_group_shuffle(x, bitselect(lane, lane + by, cluster - 1));
}
