#include "far.h"
#include "memory.h"

void far_copy_(const int *length, double *to, const double *from) {
  for (int j = 0; j < *length; j++)
    to[j] = from[j] * 0.75;
}

void far_blend_(const int *length, double *to, const double *from) {
  for (int j = 0; j < *length; j++)
    to[j] = to[j] * 0.5 + from[j] / 3;
}

void far_through_work_(const int *length, double *to, const double *from) {
  far_copy_(length, work, from);
  far_blend_(length, to, work);
}

void far_twice_(const int *length, double *to, const double *from) {
  double own[16];
  far_copy_(length, own, from + 1);
  far_blend_(length, to, own);
  *to += 1;
}

void far_overrun_(const int *length, double *to, const double *from) {
  for (int j = 0; j <= *length; j++)
    to[j] = to[j] * 0.5 + from[j];
}

void far_counted_(const int *length, double *to, const double *from) {
  far_blend_(length, to, from);
  *to += results[3]++;
}
