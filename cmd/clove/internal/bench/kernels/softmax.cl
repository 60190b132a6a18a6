// Softmax of each row, by one work-group.
#define GROUP 128

float combine(float value, bool greatest, local float *shared)
{
    size_t id = get_local_id(0);
    shared[id] = value;
    for (size_t stride = GROUP / 2; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < stride)
            shared[id] = greatest ? fmax(shared[id], shared[id + stride]) : shared[id] + shared[id + stride];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    value = shared[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}

kernel void softmax(global const float *logits, global float *out, uint columns)
{
    local float shared[GROUP];
    size_t row = get_group_id(0) * columns;
    float top = -INFINITY, sum = 0.0f;
    for (size_t i = get_local_id(0); i < columns; i += GROUP)
        top = fmax(top, logits[row + i]);
    top = combine(top, true, shared);
    for (size_t i = get_local_id(0); i < columns; i += GROUP)
        sum += exp(logits[row + i] - top);
    sum = combine(sum, false, shared);
    for (size_t i = get_local_id(0); i < columns; i += GROUP)
        out[row + i] = exp(logits[row + i] - top) / sum;
}
