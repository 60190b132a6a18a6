// Work-item functions, barriers and fences.

//@
uint get_work_dim(void) = workdim;
size_t get_global_size(uint dim) = globalsize;
size_t get_global_id(uint dim) = globalid;
size_t get_local_size(uint dim) = localsize;
size_t get_enqueued_local_size(uint dim) = enqueuedlocalsize;
size_t get_local_id(uint dim) = localid;
size_t get_num_groups(uint dim) = numgroups;
size_t get_group_id(uint dim) = groupid;
size_t get_global_offset(uint dim) = globaloffset;

size_t get_global_linear_id(void) {
	size_t plane = get_global_id(2) - get_global_offset(2);
	size_t row = plane * get_global_size(1) + (get_global_id(1) - get_global_offset(1));
	return row * get_global_size(0) + (get_global_id(0) - get_global_offset(0));
}

size_t get_local_linear_id(void) {
	return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

uint __group_size(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }

void barrier(uint flags) = barrier;
void work_group_barrier(uint flags) = barrier;
void mem_fence(uint flags) = fence;
void read_mem_fence(uint flags) = fence;
void write_mem_fence(uint flags) = fence;
void atomic_work_item_fence(uint flags, int order, int scope) = fence;

// One thread runs a work-group, so only a wider scope needs the CPU's fences.
//@ G=work_group,sub_group
void $G_barrier(uint flags, int scope) {
	bool wide = scope == memory_scope_device || scope == memory_scope_all_svm_devices;
	if (wide)
		mem_fence(flags);
	$G_barrier(flags);
	if (wide)
		mem_fence(flags);
}
