// Inference with a forest of decision trees of uneven depth.
typedef struct {
    int feature; // negative in a leaf
    float value; // the threshold, or a leaf's score
    int left, right;
} node;

kernel void forest(global const node *nodes, global const int *roots, int trees, global const float *samples, int features, global float *scores)
{
    int id = get_global_id(0);
    global const float *sample = samples + id * features;
    float score = 0.0f;
    for (int t = 0; t < trees; t++) {
        node n = nodes[roots[t]];
        while (n.feature >= 0)
            n = nodes[sample[n.feature] < n.value ? n.left : n.right];
        score += n.value;
    }
    scores[id] = score;
}
