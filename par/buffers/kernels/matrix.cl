// A group has one square of the result, and is 16 work-items across and down.
#define X (ME % 16)
#define Y (ME / 16)
#define ACROSS ((cols + SIDE - 1) / SIDE)
#define TOP ((long)get_group_id(0) / ACROSS * SIDE)
#define LEFT ((long)get_group_id(0) % ACROSS * SIDE)
#define OWN (SIDE / 16)

KERNEL transpose(global U *dst, long dst_stride, const global U *src, long src_stride, long rows, long cols)
{
    local U tile[16][SIDE + 1];
    for (long top = TOP, left = LEFT; top < min(TOP + SIDE, rows); top += 16) {
        EACH(i, OWN) if (top + Y < rows && left + 16 * i + X < cols) tile[Y][16 * i + X] = src[(top + Y) * src_stride + left + 16 * i + X];
        SYNC();
        EACH(i, OWN) if (top + X < rows && left + 16 * i + Y < cols) dst[(left + 16 * i + Y) * dst_stride + top + X] = tile[X][16 * i + Y];
        SYNC();
    }
}

#if IS_FLOAT
KERNEL multiply(global T *c, long c_stride, const global T *a, long a_stride, const global T *b, long b_stride, long rows, long depth, long cols)
{
    local T from_a[16][SIDE + 1], from_b[16][SIDE];
    long top = TOP, left = LEFT;
    T sums[OWN][OWN] = {{0}};
    for (long k = 0; k < depth; k += 16) {
        EACH(i, OWN) {
            long row = top + 16 * i + Y, col = left + 16 * i + X;
            from_a[X][16 * i + Y] = row < rows && k + X < depth ? a[row * a_stride + k + X] : 0;
            from_b[Y][16 * i + X] = col < cols && k + Y < depth ? b[(k + Y) * b_stride + col] : 0;
        }
        SYNC();
        for (int step = 0; step < 16; step++)
            EACH(r, OWN) EACH(i, OWN) sums[r][i] += from_a[step][16 * r + Y] * from_b[step][16 * i + X];
        SYNC();
    }
    EACH(r, OWN) EACH(i, OWN) {
        long row = top + 16 * r + Y, col = left + 16 * i + X;
        if (row < rows && col < cols)
            c[row * c_stride + col] = sums[r][i];
    }
}
#endif
