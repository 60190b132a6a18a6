// Base64: each work-item turns three bytes into four letters.
constant char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

kernel void base64(global const uchar *in, global char *out)
{
    size_t i = get_global_id(0);
    uint bits = in[3 * i] << 16 | in[3 * i + 1] << 8 | in[3 * i + 2];
    out[4 * i] = alphabet[bits >> 18];
    out[4 * i + 1] = alphabet[bits >> 12 & 63];
    out[4 * i + 2] = alphabet[bits >> 6 & 63];
    out[4 * i + 3] = alphabet[bits & 63];
}
