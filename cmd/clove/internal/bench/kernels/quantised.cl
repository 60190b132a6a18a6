// A dense layer with 8-bit weights and activations, for a small batch: one work-item for each output.
kernel void quantised(global const char4 *weights, global const char4 *in, global const float *scale, global float *out, int quads)
{
    int row = get_global_id(0), sample = get_global_id(1);
    int4 sum = 0;
    for (int k = 0; k < quads; k++)
        sum += convert_int4(weights[row * quads + k]) * convert_int4(in[sample * quads + k]);
    out[sample * get_global_size(0) + row] = (sum.x + sum.y + sum.z + sum.w) * scale[row];
}
