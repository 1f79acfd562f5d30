// A 5x5 convolution of each channel by its own filter, channels first.
#include "../kernel.h"

void kernel(SIZES(int B, int C, int H, int W) float in[RESTRICT B][C][H + 4][W + 4],
            float weight[RESTRICT C][5][5], float out[RESTRICT B][C][H][W]) {
  for (int b = 0; b < B; b++)
    for (int c = 0; c < C; c++)
      for (int y = 0; y < H; y++)
        for (int x = 0; x < W; x++) {
          out[b][c][y][x] = 0.0f;
          for (int r = 0; r < 5; r++)
            for (int s = 0; s < 5; s++)
              out[b][c][y][x] += in[b][c][y + r][x + s] * weight[c][r][s];
        }
}
