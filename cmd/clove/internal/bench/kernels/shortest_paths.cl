// The Floyd-Warshall algorithm: one launch for each node that paths may pass through.
kernel void start(global const uint *edges, global uint *lengths) { lengths[get_global_id(0)] = edges[get_global_id(0)]; }

kernel void shortest_paths(global uint *lengths, uint nodes, uint via)
{
    uint to = get_global_id(0), from = get_global_id(1);
    uint detour = lengths[from * nodes + via] + lengths[via * nodes + to];
    if (detour < lengths[from * nodes + to])
        lengths[from * nodes + to] = detour;
}
