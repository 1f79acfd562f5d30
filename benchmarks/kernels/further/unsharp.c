// Sharpens an 8-bit image by subtracting a separable 5x5 binomial blur, in integers.
#include "../kernel.h"

void kernel(SIZES(int H, int W) uint8_t in[RESTRICT H + 4][W + 4],
            int16_t rows[RESTRICT H + 4][W], uint8_t blur[RESTRICT H][W],
            uint8_t out[RESTRICT H][W]) {
  for (int y = 0; y < H + 4; y++)
    for (int x = 0; x < W; x++)
      rows[y][x] = in[y][x] + 4 * in[y][x + 1] + 6 * in[y][x + 2] + 4 * in[y][x + 3] + in[y][x + 4];
  for (int y = 0; y < H; y++)
    for (int x = 0; x < W; x++)
      blur[y][x] = (rows[y][x] + 4 * rows[y + 1][x] + 6 * rows[y + 2][x] + 4 * rows[y + 3][x] +
                    rows[y + 4][x] + 128) >> 8;
  for (int y = 0; y < H; y++)
    for (int x = 0; x < W; x++)
      out[y][x] = min(max(2 * in[y + 2][x + 2] - blur[y][x], 0), 255);
}
