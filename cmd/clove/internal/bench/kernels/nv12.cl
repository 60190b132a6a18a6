// A video frame, with its chroma at half the resolution, to RGBA.
kernel void nv12(global const uchar *frame, global uchar4 *rgba, uint width, uint height)
{
    uint x = get_global_id(0), y = get_global_id(1);
    global const uchar *chroma = frame + width * height + y / 2 * width + (x & ~1u);
    int c = frame[y * width + x] - 16, d = chroma[0] - 128, e = chroma[1] - 128;
    int4 colour = (int4)(298 * c + 409 * e, 298 * c - 100 * d - 208 * e, 298 * c + 516 * d, 255 << 8);
    rgba[y * width + x] = convert_uchar4(clamp((colour + 128) >> 8, 0, 255));
}
