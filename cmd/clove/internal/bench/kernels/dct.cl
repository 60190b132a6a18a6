// JPEG's transform of 8 x 8 blocks: one group for each block, rows and then columns.
__attribute__((reqd_work_group_size(8, 8, 1)))
kernel void dct(global const uchar *pixels, constant float *basis, global float *coefficients, uint width)
{
    local float block[8][8], rows[8][8];
    uint u = get_local_id(0), v = get_local_id(1);
    uint at = get_global_id(1) * width + get_global_id(0);
    block[v][u] = pixels[at] - 128.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0;
    for (uint k = 0; k < 8; k++)
        sum += basis[u * 8 + k] * block[v][k];
    rows[v][u] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    sum = 0;
    for (uint k = 0; k < 8; k++)
        sum += basis[v * 8 + k] * rows[k][u];
    coefficients[at] = sum;
}
