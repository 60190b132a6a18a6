// The Gray-Scott model: chemical v feeds on u, and both diffuse, over a torus.
typedef struct {
    float feed, kill;
    float2 diffusion;
} recipe;

kernel void react(global const float2 *now, global float2 *next, recipe r)
{
    int x = get_global_id(0), y = get_global_id(1);
    int w = get_global_size(0), h = get_global_size(1);
    float2 c = now[y * w + x];
    float2 around = now[y * w + (x + 1) % w] + now[y * w + (x + w - 1) % w] +
                    now[(y + 1) % h * w + x] + now[(y + h - 1) % h * w + x];
    float eaten = c.x * c.y * c.y;
    float2 change = (float2)(r.feed * (1 - c.x) - eaten, eaten - (r.feed + r.kill) * c.y);
    next[y * w + x] = c + r.diffusion * (around - 4 * c) + change;
}

kernel void paint(global const float2 *cells, write_only image2d_t picture)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float v = smoothstep(0.05f, 0.35f, cells[at.y * get_global_size(0) + at.x].y);
    write_imagef(picture, at, mix((float4)(0.05f, 0.1f, 0.25f, 1), (float4)(1, 0.75f, 0.45f, 1), v));
}
