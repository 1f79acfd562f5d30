#include "far.h"
#include "memory.h"

double sqrt(double), log(double), exp(double), sin(double);

#define pick(condition, one, other) ((condition) ? (one) : (other))
#define mod(value, divisor) ((value) % (divisor))
#define real(value) ((double)(value))

static struct arrays {
  double *a, *b, *c, *d;
  int *table, *starts, *bins;
} held;

struct row {
  double *p;
  int length;
} rows[MOST_ROWS], others[MOST_ROWS];

__attribute__((optnone, noinline)) static struct arrays arrays(void) {
  for (int i = 0; i < MOST_ROWS; i++) {
    rows[i] = (struct row){reals + job.rows[i], job.lengths[i]};
    others[i] = (struct row){reals + job.others[i], job.lengths[i]};
  }
  int *r = job.reals, *i = job.integers;
  return (struct arrays){reals + r[0], reals + r[1], reals + r[2], reals + r[3], integers + i[0], integers + i[1], integers + i[2]};
}

static void blend(int length, double *to, const double *from) {
  for (int j = 0; j < length; j++)
    to[j] = to[j] * 0.5 + from[j] / 3;
}

static void through_work(int length, double *to, const double *from) {
  for (int j = 0; j < length; j++)
    work[j] = from[j] + to[j];
  for (int j = 0; j < length; j++)
    to[j] = work[length - 1 - j] * 0.5;
}

static void twice(int length, double *to, const double *from) { blend(length, to, from), blend(length, to, from + 1); }
static void overrun(int length, double *to, const double *from) { blend(length + 1, to, from); }
static void counted(int length, double *to, const double *from) { blend(length, to, from), *to += results[3]++; }
