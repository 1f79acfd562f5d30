// Deriche's recursive filter: a causal and an anticausal pass along each axis of an image.
#include "../kernel.h"

void kernel(SIZES(int W, int H) float alpha, float in[RESTRICT W][H], float out[RESTRICT W][H],
            float causal[RESTRICT W][H], float anti[RESTRICT W][H]) {
  float decay = expf(-alpha);
  float decay2 = expf(-2.0f * alpha);
  float gain = (1.0f - decay) * (1.0f - decay) / (1.0f + 2.0f * alpha * decay - expf(2.0f * alpha));
  float back1 = gain * decay * (alpha - 1.0f);
  float ahead1 = gain * decay * (alpha + 1.0f);
  float ahead2 = -gain * decay2;
  float feed1 = powf(2.0f, -alpha);
  float feed2 = -decay2;
  // x1, x2 are the last two inputs of a pass, and y1, y2 its last two outputs.
  for (int i = 0; i < W; i++) {
    float x1 = 0.0f, y1 = 0.0f, y2 = 0.0f;
    for (int j = 0; j < H; j++) {
      causal[i][j] = gain * in[i][j] + back1 * x1 + feed1 * y1 + feed2 * y2;
      x1 = in[i][j];
      y2 = y1;
      y1 = causal[i][j];
    }
  }
  for (int i = 0; i < W; i++) {
    float x1 = 0.0f, x2 = 0.0f, y1 = 0.0f, y2 = 0.0f;
    for (int j = H - 1; j >= 0; j--) {
      anti[i][j] = ahead1 * x1 + ahead2 * x2 + feed1 * y1 + feed2 * y2;
      x2 = x1;
      x1 = in[i][j];
      y2 = y1;
      y1 = anti[i][j];
    }
  }
  for (int i = 0; i < W; i++)
    for (int j = 0; j < H; j++)
      out[i][j] = causal[i][j] + anti[i][j];
  for (int j = 0; j < H; j++) {
    float x1 = 0.0f, y1 = 0.0f, y2 = 0.0f;
    for (int i = 0; i < W; i++) {
      causal[i][j] = gain * out[i][j] + back1 * x1 + feed1 * y1 + feed2 * y2;
      x1 = out[i][j];
      y2 = y1;
      y1 = causal[i][j];
    }
  }
  for (int j = 0; j < H; j++) {
    float x1 = 0.0f, x2 = 0.0f, y1 = 0.0f, y2 = 0.0f;
    for (int i = W - 1; i >= 0; i--) {
      anti[i][j] = ahead1 * x1 + ahead2 * x2 + feed1 * y1 + feed2 * y2;
      x2 = x1;
      x1 = out[i][j];
      y2 = y1;
      y1 = anti[i][j];
    }
  }
  for (int i = 0; i < W; i++)
    for (int j = 0; j < H; j++)
      out[i][j] = causal[i][j] + anti[i][j];
}
