kernel void iota(global int *out, int base)
{
    out[get_global_id(0) - get_global_offset(0)] = base + get_global_id(0);
}

kernel void scale(global float *x, float by) { x[get_global_id(0)] *= by; }

kernel void ids(global int4 *out)
{
    size_t at = (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0);
    out[at] = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), get_local_size(0));
}

kernel void scalars(global long *out, char a, uchar b, short c, ushort d, int e, uint f, long g, ulong h, float i, float3 j)
{
    out[0] = a, out[1] = b, out[2] = c, out[3] = d, out[4] = e, out[5] = f, out[6] = g, out[7] = h;
    out[8] = i, out[9] = j.x + j.y + j.z;
}

kernel void sums(global const int *in, global int *out, local int *scratch)
{
    scratch[get_local_id(0)] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        int sum = 0;
        for (size_t i = 0; i < get_local_size(0); i++)
            sum += scratch[i];
        out[get_group_id(0)] = sum;
    }
}

kernel void optional(global int *out, global const int *maybe) { *out = maybe ? *maybe : -1; }

kernel void lengths(global const float3 *in, global float *out)
{
    float3 v = in[get_global_id(0)];
    out[get_global_id(0)] = v.x + v.y + v.z;
}

__attribute__((reqd_work_group_size(4, 1, 1)))
kernel void fours(global int *out) { out[get_global_id(0)] = get_group_id(0); }

kernel void add(global int *in, global int *out, int by) { out[get_global_id(0)] = in[get_global_id(0)] + by; }

// These two write out, and then fault if bad is null, or go on for as long as *stay is not 0.
kernel void crash(global int *in, volatile global int *out, volatile global int *bad)
{
    out[get_global_id(0)] = in[0] - 1000;
    *bad = 1;
}

kernel void linger(volatile global int *stay, volatile global int *out)
{
    out[get_global_id(0)] = -1000;
    while (*stay)
        ;
    out[get_global_id(0)] = 1;
}
