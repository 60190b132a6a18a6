// A 3 x 3 median filter, by insertion sort.
kernel void median(global const ushort *in, global ushort *out)
{
    const int width = get_global_size(0), height = get_global_size(1);
    const int x = get_global_id(0), y = get_global_id(1);
    ushort window[9];
    int count = 0;
    for (int j = y - 1; j <= y + 1; j++)
        for (int i = x - 1; i <= x + 1; i++) {
            ushort value = in[min(max(j, 0), height - 1) * width + min(max(i, 0), width - 1)];
            int k = count++;
            for (; k > 0 && window[k - 1] > value; k--)
                window[k] = window[k - 1];
            window[k] = value;
        }
    out[y * width + x] = window[4];
}
