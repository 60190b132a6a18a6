// Smoothing that keeps edges: neighbours count by their distance and by their likeness.
kernel void bilateral(global const float *in, global float *out, int width, int height, int radius, float sigma_space, float sigma_range)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float centre = in[at.y * width + at.x], sum = 0.0f, total = 0.0f;
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++) {
            int2 p = at + (int2)(dx, dy);
            if (p.x < 0 || p.y < 0 || p.x >= width || p.y >= height)
                continue;
            float value = in[p.y * width + p.x], difference = value - centre;
            float weight = exp(-(dx * dx + dy * dy) / (2 * sigma_space * sigma_space) - difference * difference / (2 * sigma_range * sigma_range));
            sum += weight * value;
            total += weight;
        }
    out[at.y * width + at.x] = sum / total;
}
