// Durbin's recursion: solves T y = -r, where T is the Toeplitz matrix of (1, r[0], r[1], ...).
#include "../kernel.h"

void kernel(SIZES(int N) double r[RESTRICT N], double y[RESTRICT N]) {
  double next[N];
  double error = 1.0;
  double reflection = -r[0];
  y[0] = reflection;
  for (int k = 1; k < N; k++) {
    error = (1.0 - reflection * reflection) * error;
    double dot = 0.0;
    for (int i = 0; i < k; i++)
      dot += r[k - i - 1] * y[i];
    reflection = -(r[k] + dot) / error;
    for (int i = 0; i < k; i++)
      next[i] = y[i] + reflection * y[k - i - 1];
    for (int i = 0; i < k; i++)
      y[i] = next[i];
    y[k] = reflection;
  }
}
