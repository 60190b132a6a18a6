// Look-ups in a hash table with linear probing. A key of 0 marks an empty slot.
uint scramble(uint h)
{
    h = (h ^ h >> 16) * 0x85ebca6bu;
    h = (h ^ h >> 13) * 0xc2b2ae35u;
    return h ^ h >> 16;
}

kernel void hash_join(global const uint2 *table, uint capacity, global const uint *keys, global uint *values, uint count)
{
    uint id = get_global_id(0);
    if (id < count) {
        uint key = keys[id], found = 0;
        for (uint slot = scramble(key) % capacity;; slot = (slot + 1) % capacity) {
            uint2 entry = table[slot];
            if (entry.x == key)
                found = entry.y;
            if (entry.x == key || entry.x == 0)
                break;
        }
        values[id] = found;
    }
}
