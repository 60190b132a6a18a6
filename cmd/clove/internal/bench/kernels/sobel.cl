// The strength of edges in a grey picture.
kernel void sobel(global const uchar *in, global uchar *out, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    uchar edge = 0;
    if (x > 0 && y > 0 && x < width - 1 && y < height - 1) {
        global const uchar *p = in + y * width + x;
        int gx = p[-width + 1] + 2 * p[1] + p[width + 1] - p[-width - 1] - 2 * p[-1] - p[width - 1];
        int gy = p[width - 1] + 2 * p[width] + p[width + 1] - p[-width - 1] - 2 * p[-width] - p[-width + 1];
        edge = convert_uchar_sat(sqrt((float)(gx * gx + gy * gy)));
    }
    out[y * width + x] = edge;
}
