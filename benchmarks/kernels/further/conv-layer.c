// A 3x3 convolution from CI to CO channels, channels last, with a bias and a ReLU.
#include "../kernel.h"

void kernel(SIZES(int B, int H, int W, int CI, int CO) float in[RESTRICT B][H + 2][W + 2][CI],
            float weight[RESTRICT 3][3][CI][CO], float bias[RESTRICT CO],
            float out[RESTRICT B][H][W][CO]) {
  for (int b = 0; b < B; b++)
    for (int y = 0; y < H; y++)
      for (int x = 0; x < W; x++)
        for (int o = 0; o < CO; o++) {
          float total = bias[o];
          for (int r = 0; r < 3; r++)
            for (int s = 0; s < 3; s++)
              for (int c = 0; c < CI; c++)
                total += in[b][y + r][x + s][c] * weight[r][s][c][o];
          out[b][y][x][o] = total > 0.0f ? total : 0.0f;
        }
}
