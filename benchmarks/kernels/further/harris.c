// Harris's corner response: Sobel gradients, then their products summed over a 3x3 window.
#include "../kernel.h"

void kernel(SIZES(int H, int W) float in[RESTRICT H + 4][W + 4], float gx[RESTRICT H + 2][W + 2],
            float gy[RESTRICT H + 2][W + 2], float out[RESTRICT H][W]) {
  for (int y = 0; y < H + 2; y++)
    for (int x = 0; x < W + 2; x++)
      gx[y][x] = in[y][x + 2] - in[y][x] + 2.0f * (in[y + 1][x + 2] - in[y + 1][x]) +
                 in[y + 2][x + 2] - in[y + 2][x];
  for (int y = 0; y < H + 2; y++)
    for (int x = 0; x < W + 2; x++)
      gy[y][x] = in[y + 2][x] - in[y][x] + 2.0f * (in[y + 2][x + 1] - in[y][x + 1]) +
                 in[y + 2][x + 2] - in[y][x + 2];
  for (int y = 0; y < H; y++)
    for (int x = 0; x < W; x++) {
      float xx = 0.0f, xy = 0.0f, yy = 0.0f;
      for (int r = 0; r < 3; r++)
        for (int s = 0; s < 3; s++) {
          float dx = gx[y + r][x + s];
          float dy = gy[y + r][x + s];
          xx += dx * dx;
          xy += dx * dy;
          yy += dy * dy;
        }
      float trace = xx + yy;
      out[y][x] = xx * yy - xy * xy - 0.04f * trace * trace;
    }
}
