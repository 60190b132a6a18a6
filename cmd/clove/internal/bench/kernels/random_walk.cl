// Monte Carlo: how many steps a walker takes to leave a disc.
typedef struct {
    ulong state;
} generator;

uint next(generator *g)
{
    g->state = g->state * 6364136223846793005UL + 1442695040888963407UL;
    return (uint)(g->state >> 33);
}

kernel void random_walk(global uint *steps, int radius, uint limit)
{
    size_t id = get_global_id(0);
    generator g = {id * 0x9E3779B97F4A7C15UL};
    int2 at = (int2)(0, 0);
    uint n = 0;
    while (n < limit && at.x * at.x + at.y * at.y < radius * radius) {
        switch (next(&g) % 4) {
        case 0: at.x++; break;
        case 1: at.x--; break;
        case 2: at.y++; break;
        default: at.y--;
        }
        n++;
    }
    steps[id] = n;
}
