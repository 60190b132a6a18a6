// One generation of Conway's Life on a torus.
kernel void life(global const uchar *board, global uchar *next, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    int left = x == 0 ? width - 1 : x - 1, right = x == width - 1 ? 0 : x + 1;
    int up = (y + height - 1) % height, down = (y + 1) % height;
    int neighbours = board[up * width + left] + board[up * width + x] + board[up * width + right] +
                     board[y * width + left] + board[y * width + right] +
                     board[down * width + left] + board[down * width + x] + board[down * width + right];
    if (board[y * width + x])
        next[y * width + x] = neighbours == 2 || neighbours == 3;
    else
        next[y * width + x] = neighbours == 3;
}
