// A step of the acoustic wave equation in three dimensions, eighth order in space.
#define RADIUS 4
#define AT(x, y, z) (((z) * ny + (y)) * nx + (x))

kernel void seismic(global const float *before, global const float *now, global const float *speed2,
                    global float *after, constant float *c)
{
    const size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    const size_t nx = get_global_size(0), ny = get_global_size(1), nz = get_global_size(2);
    const size_t i = AT(x, y, z);
    if (x < RADIUS || y < RADIUS || z < RADIUS || x >= nx - RADIUS || y >= ny - RADIUS || z >= nz - RADIUS) {
        after[i] = 0.0f;
        return;
    }
    float laplacian = 3 * c[0] * now[i];
    for (size_t r = 1; r <= RADIUS; r++)
        laplacian += c[r] * (now[AT(x + r, y, z)] + now[AT(x - r, y, z)] + now[AT(x, y + r, z)] +
                             now[AT(x, y - r, z)] + now[AT(x, y, z + r)] + now[AT(x, y, z - r)]);
    after[i] = 2 * now[i] - before[i] + speed2[i] * laplacian;
}
