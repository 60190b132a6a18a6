// A D2Q9 lattice Boltzmann step: pull from the neighbours, then collide, or bounce off an obstacle.
constant int ex[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
constant int ey[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
constant int opposite[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
constant float weight[9] = {4.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 36, 1.f / 36, 1.f / 36, 1.f / 36};

kernel void lattice_boltzmann(global const float *src, global float *dst, global const int *solid, int nx, int ny, float omega)
{
    const int x = get_global_id(0), y = get_global_id(1), cells = nx * ny;
    float f[9];
    for (int k = 0; k < 9; k++)
        f[k] = src[k * cells + (y - ey[k] + ny) % ny * nx + (x - ex[k] + nx) % nx];
    if (solid[y * nx + x]) {
        for (int k = 0; k < 9; k++)
            dst[k * cells + y * nx + x] = f[opposite[k]];
        return;
    }
    float rho = 0, ux = 0, uy = 0;
    for (int k = 0; k < 9; k++) {
        rho += f[k];
        ux += ex[k] * f[k];
        uy += ey[k] * f[k];
    }
    ux /= rho;
    uy /= rho;
    for (int k = 0; k < 9; k++) {
        float eu = ex[k] * ux + ey[k] * uy;
        float equilibrium = weight[k] * rho * (1 + 3 * eu + 4.5f * eu * eu - 1.5f * (ux * ux + uy * uy));
        dst[k * cells + y * nx + x] = f[k] + omega * (equilibrium - f[k]);
    }
}
