// A 3 x 3 convolution layer with zero padding, a bias and ReLU. The layout is channel, row, column.
kernel void convolution(global const float *in, global const float *weights, global const float *bias, global float *out,
                        int channels, int height, int width)
{
    int x = get_global_id(0), y = get_global_id(1), filter = get_global_id(2);
    float sum = bias[filter];
    for (int c = 0; c < channels; c++)
        for (int ky = 0; ky < 3; ky++)
            for (int kx = 0; kx < 3; kx++) {
                int iy = y + ky - 1, ix = x + kx - 1;
                if (iy >= 0 && iy < height && ix >= 0 && ix < width)
                    sum += in[(c * height + iy) * width + ix] * weights[((filter * channels + c) * 3 + ky) * 3 + kx];
            }
    out[(filter * height + y) * width + x] = fmax(sum, 0.0f);
}
