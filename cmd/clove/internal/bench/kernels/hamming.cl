// For each 256-bit descriptor, the nearest in a database.
kernel void hamming(global const ulong4 *queries, global const ulong4 *database, int size, global int *nearest)
{
    size_t id = get_global_id(0);
    ulong4 query = queries[id];
    int best = INT_MAX, best_index = -1;
    for (int i = 0; i < size; i++) {
        ulong4 bits = popcount(query ^ database[i]);
        int differing = bits.x + bits.y + bits.z + bits.w;
        if (differing < best) {
            best = differing;
            best_index = i;
        }
    }
    nearest[id] = best_index;
}
