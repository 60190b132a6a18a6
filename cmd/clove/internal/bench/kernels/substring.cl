// Counts where each of some words occurs in a text.
kernel void clear(global uint *counts) { counts[get_global_id(0)] = 0; }

kernel void substring(global const char *text, uint length, constant char *words, constant uint *starts, uint word_count, global uint *counts)
{
    uint at = get_global_id(0);
    for (uint w = 0; w < word_count; w++) {
        uint size = starts[w + 1] - starts[w], i = 0;
        if (at + size > length)
            continue;
        while (i < size && text[at + i] == words[starts[w] + i])
            i++;
        if (i == size)
            atomic_inc(&counts[w]);
    }
}
