// Forces between atoms, from neighbour lists that are stored column by column.
kernel void lennard_jones(global const float4 *position, global const uint *neighbours, global float4 *force,
                          uint atoms, uint list_length, float cutoff2)
{
    uint i = get_global_id(0);
    if (i >= atoms)
        return;
    float3 here = position[i].xyz, sum = (float3)(0.0f);
    for (uint n = 0; n < list_length; n++) {
        float3 d = here - position[neighbours[n * atoms + i]].xyz;
        float r2 = dot(d, d);
        if (r2 < cutoff2) {
            float inverse2 = 1.0f / r2, inverse6 = inverse2 * inverse2 * inverse2;
            sum += d * (24.0f * inverse2 * inverse6 * (2.0f * inverse6 - 1.0f));
        }
    }
    force[i] = (float4)(sum, 0.0f);
}
