// The checksum of each packet, with a table that every group computes for itself.
kernel void crc32(global const uchar *packets, uint packet_size, global uint *sums)
{
    local uint table[256];
    for (uint i = get_local_id(0); i < 256; i += get_local_size(0)) {
        uint c = i;
        for (int bit = 0; bit < 8; bit++)
            c = c & 1 ? 0xEDB88320u ^ c >> 1 : c >> 1;
        table[i] = c;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    global const uchar *p = packets + get_global_id(0) * packet_size, *end = p + packet_size;
    uint crc = ~0u;
    while (p != end)
        crc = table[(crc ^ *p++) & 0xFF] ^ crc >> 8;
    sums[get_global_id(0)] = ~crc;
}
