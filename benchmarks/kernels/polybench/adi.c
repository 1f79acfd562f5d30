// Heat diffusion by alternating directions: each half step solves one tridiagonal system a line.
#include "../kernel.h"

void kernel(SIZES(int T, int N) double u[RESTRICT N][N], double v[RESTRICT N][N],
            double p[RESTRICT N][N], double q[RESTRICT N][N]) {
  double points = N;
  double steps = T;
  double rate_y = points * points / steps;
  double rate_x = 2.0 * rate_y;
  double side_x = -rate_x / 2.0;
  double side_y = -rate_y / 2.0;
  double centre_x = 1.0 + rate_x;
  double centre_y = 1.0 + rate_y;
  for (int t = 0; t < T; t++) {
    // Implicit along columns, from u to v. Elimination leaves x[j] = p[j] x[j + 1] + q[j].
    for (int i = 1; i < N - 1; i++) {
      v[0][i] = 1.0;
      p[i][0] = 0.0;
      q[i][0] = v[0][i];
      for (int j = 1; j < N - 1; j++) {
        p[i][j] = -side_x / (side_x * p[i][j - 1] + centre_x);
        q[i][j] = (-side_y * u[j][i - 1] + (1.0 + 2.0 * side_y) * u[j][i] - side_y * u[j][i + 1] -
                   side_x * q[i][j - 1]) /
                  (side_x * p[i][j - 1] + centre_x);
      }
      v[N - 1][i] = 1.0;
      for (int j = N - 2; j >= 1; j--)
        v[j][i] = p[i][j] * v[j + 1][i] + q[i][j];
    }
    // Implicit along rows, from v to u.
    for (int i = 1; i < N - 1; i++) {
      u[i][0] = 1.0;
      p[i][0] = 0.0;
      q[i][0] = u[i][0];
      for (int j = 1; j < N - 1; j++) {
        p[i][j] = -side_y / (side_y * p[i][j - 1] + centre_y);
        q[i][j] = (-side_x * v[i - 1][j] + (1.0 + 2.0 * side_x) * v[i][j] - side_x * v[i + 1][j] -
                   side_y * q[i][j - 1]) /
                  (side_y * p[i][j - 1] + centre_y);
      }
      u[i][N - 1] = 1.0;
      for (int j = N - 2; j >= 1; j--)
        u[i][j] = p[i][j] * u[i][j + 1] + q[i][j];
    }
  }
}
