// A bias and the GELU activation, in a loop that strides by the size of the range.
kernel void gelu(global const float *in, global const float *bias, global float *out, uint features, ulong count)
{
    for (size_t i = get_global_id(0); i < count; i += get_global_size(0)) {
        float x = in[i] + bias[i % features];
        out[i] = 0.5f * x * (1.0f + tanh(0.7978845608f * (x + 0.044715f * x * x * x)));
    }
}
