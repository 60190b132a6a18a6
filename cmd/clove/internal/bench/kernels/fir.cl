// A long FIR filter. Each group stages its part of the signal, with the overlap, in local memory.
kernel void fir(global const float *signal, constant float *taps, global float *out, int tap_count, local float *window)
{
    int lid = get_local_id(0), size = get_local_size(0), base = get_group_id(0) * size;
    for (int i = lid; i < size + tap_count - 1; i += size)
        window[i] = signal[base + i];
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0.0f;
    for (int t = 0; t < tap_count; t++)
        sum = mad(window[lid + t], taps[t], sum);
    out[base + lid] = sum;
}
