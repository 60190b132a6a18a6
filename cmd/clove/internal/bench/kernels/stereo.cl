// Depth from two views: the shift at which a window's absolute differences are least.
#define WINDOW 5

kernel void stereo(global const uchar *left, global const uchar *right, global uchar *disparity, uint pitch, uint shifts)
{
    uint x = get_global_id(0), y = get_global_id(1);
    uint best = UINT_MAX, best_shift = 0;
    for (uint shift = 0; shift < shifts; shift++) {
        uint cost = 0;
        for (uint j = 0; j < WINDOW; j++)
            for (uint i = 0; i < WINDOW; i++)
                cost += abs_diff(left[(y + j) * pitch + x + i], right[(y + j) * pitch + x + i + shift]);
        if (cost < best) {
            best = cost;
            best_shift = shift;
        }
    }
    disparity[y * get_global_size(0) + x] = best_shift;
}
