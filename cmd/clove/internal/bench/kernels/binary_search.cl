// For each key, the first place in a sorted array that is not less.
kernel void binary_search(global const uint *sorted, ulong length, global const uint *keys, global uint *places)
{
    size_t id = get_global_id(0), low = 0, high = length;
    uint key = keys[id];
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (sorted[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    places[id] = low;
}
