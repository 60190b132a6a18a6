// The Levenshtein distance from a query to each word of a dictionary.
#define LONGEST 32

kernel void edit_distance(global const char *letters, global const int *starts, constant char *query, int query_length, global int *distances)
{
    int id = get_global_id(0);
    global const char *word = letters + starts[id];
    int length = starts[id + 1] - starts[id];
    int row[LONGEST + 1];
    for (int j = 0; j <= query_length; j++)
        row[j] = j;
    for (int i = 1; i <= length; i++) {
        int diagonal = row[0];
        row[0] = i;
        for (int j = 1; j <= query_length; j++) {
            int replace = diagonal + (word[i - 1] != query[j - 1]);
            diagonal = row[j];
            row[j] = min(replace, min(row[j], row[j - 1]) + 1);
        }
    }
    distances[id] = row[query_length];
}
