// c = a × b, for a of m rows and k columns and b of k rows and n columns.
// Each work-group computes one tile of c, from tiles of a and b that it stages in local memory.
__attribute__((reqd_work_group_size(TILE, TILE, 1)))
kernel void multiply(global const float *a, global const float *b, global float *c, int m, int n, int k)
{
    local float from_a[TILE][TILE], from_b[TILE][TILE];
    int col = get_global_id(0), row = get_global_id(1);
    int x = get_local_id(0), y = get_local_id(1);
    float sum = 0;
    for (int at = 0; at < k; at += TILE) {
        from_a[y][x] = row < m && at + x < k ? a[row * k + at + x] : 0;
        from_b[y][x] = col < n && at + y < k ? b[(at + y) * n + col] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 0; i < TILE; i++)
            sum += from_a[y][i] * from_b[i][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < m && col < n)
        c[row * n + col] = sum;
}
