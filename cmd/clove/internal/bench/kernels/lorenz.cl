// An ensemble of Lorenz systems, by the Runge-Kutta method in double precision.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

static double3 slope(double3 p)
{
    return (double3)(10.0 * (p.y - p.x), p.x * (28.0 - p.z) - p.y, p.x * p.y - 8.0 / 3.0 * p.z);
}

kernel void lorenz(global const double *start, global double *end, double dt, int steps)
{
    size_t i = get_global_id(0);
    double3 p = vload3(i, start);
    for (int s = 0; s < steps; s++) {
        double3 k1 = slope(p), k2 = slope(p + 0.5 * dt * k1), k3 = slope(p + 0.5 * dt * k2), k4 = slope(p + dt * k3);
        p += dt / 6.0 * (k1 + 2.0 * k2 + 2.0 * k3 + k4);
    }
    vstore3(p, i, end);
}
