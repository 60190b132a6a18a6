// A cascade of recursive filters on interleaved 16-bit audio, one work-item for each channel.
#define STAGES 4

typedef struct {
    float b0, b1, b2, a1, a2;
} section;

kernel void biquad(global const short *in, global float *out, constant section *sections, uint frames)
{
    size_t channel = get_global_id(0), channels = get_global_size(0);
    float z1[STAGES] = {0}, z2[STAGES] = {0};
    for (size_t t = 0; t < frames; t++) {
        float x = in[t * channels + channel] / 32768.0f;
        for (int s = 0; s < STAGES; s++) {
            section c = sections[s];
            float y = c.b0 * x + z1[s];
            z1[s] = c.b1 * x - c.a1 * y + z2[s];
            z2[s] = c.b2 * x - c.a2 * y;
            x = y;
        }
        out[t * channels + channel] = x;
    }
}
