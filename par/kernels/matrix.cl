// A tile of the product stays in registers: ROWS rows of COLUMNS vectors.
#define WIDTH (COLUMNS * LANES)

// Lays out depth rows of b as panels of WIDTH columns, each in one run of memory. The last is padded with zeros.
kernel void pack(global long *out, global S *panels, const global S *b, long stride, long depth, long cols)
{
    for (long k = 0; k < depth; k++) {
        const global S *row = b + k * stride;
        for (long col = 0; col < cols; col += WIDTH) {
            global S *to = panels + col * depth + k * WIDTH;
            EACH(c, COLUMNS) {
                long at = col + c * LANES;
                I inside = first(cols - at);
                fetch(row + 4 * stride + at);
                STORE(to + c * LANES, select((I)0, load_masked(row + at, inside), inside));
            }
        }
    }
}

#if IS_FLOAT
// Sets c to a times the panels, or adds that to it.
kernel void multiply(global long *out, global T *c, long c_stride, const global T *a, long a_stride, const global T *panels,
                     long rows, long depth, long cols, long adds)
{
    for (long row = 0; row < rows; row += ROWS) {
        const global T *from[ROWS];
        EACH(r, ROWS) from[r] = a + min(row + r, rows - 1) * a_stride;
        for (long col = 0; col < cols; col += WIDTH) {
            const global T *b = panels + col * depth;
            global T *tile = c + row * c_stride + col;
            V sums[ROWS][COLUMNS];
            EACH(r, ROWS) EACH(v, COLUMNS) {
                sums[r][v] = 0;
                fetch(tile + r * c_stride + v * LANES);
            }
            long k = 0;
            do {
                V y[COLUMNS];
                EACH(v, COLUMNS) y[v] = LOAD(b + k * WIDTH + v * LANES);
                EACH(r, ROWS) {
                    V x = from[r][k];
                    EACH(v, COLUMNS) sums[r][v] = fma(x, y[v], sums[r][v]);
                }
            } while (++k < depth);
            if (row + ROWS <= rows && col + WIDTH <= cols) {
                EACH(r, ROWS) EACH(v, COLUMNS) {
                    global T *p = tile + r * c_stride + v * LANES;
                    STORE(p, adds ? LOAD(p) + sums[r][v] : sums[r][v]);
                }
                continue;
            }
            global T *whole = (global T *)out;
            EACH(r, ROWS) EACH(v, COLUMNS) STORE(whole + r * WIDTH + v * LANES, sums[r][v]);
            for (long r = 0; r < min(rows - row, (long)ROWS); r++)
                for (long i = 0; i < min(cols - col, (long)WIDTH); i += LANES) {
                    global S *p = (global S *)(tile + r * c_stride + i);
                    I inside = first(cols - col - i);
                    V x = LOAD(whole + r * WIDTH + i);
                    store_masked(p, AS(I, adds ? AS(V, load_masked(p, inside)) + x : x), inside);
                }
        }
    }
}
#endif

// Both sizes are multiples of LANES. A square of vectors turns over in log2(LANES) perfect shuffles.
kernel void transpose(global long *out, global S *dst, long dst_stride, const global S *src, long src_stride, long rows, long cols)
{
    for (long col = 0; col < cols; col += LANES)
        for (long row = 0; row < rows; row += LANES) {
            I x[LANES], y[LANES];
            EACH(i, LANES) x[i] = LOAD(src + (row + i) * src_stride + col);
            EACH(round, LANES / 8 + 2) {
                EACH(i, LANES / 2) y[2 * i] = ZIP(x[i], x[i + LANES / 2], 0), y[2 * i + 1] = ZIP(x[i], x[i + LANES / 2], 1);
                EACH(i, LANES) x[i] = y[i];
            }
            EACH(i, LANES) STORE(dst + (col + i) * dst_stride + row, x[i]);
        }
}
