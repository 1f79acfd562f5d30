// For tests of shared loops. Each case runs on fresh data, and prints a hash of all memory with `errno`. The test
// compares that with what clang alone gives, and reads from SKEWER_REPORT which version of each kernel ran.
#include <errno.h>
#include <stdint.h>
#include <stdio.h>

enum { N = 60, LENGTH = 20000 };
static struct {
  double a[LENGTH], b[LENGTH], c[LENGTH], result;
  int u[LENGTH], v[LENGTH], start[LENGTH];
} data;
static double *a = data.a, *b = data.b, *c = data.c;
static int *u = data.u, *v = data.v, *start = data.start;

#define PLAIN __attribute__((optnone, noinline)) static

PLAIN void reset(void) {
  for (int i = 0; i < LENGTH; i++) {
    u[i] = i * 7919 % 1009 - 500, v[i] = i * 31 % N, start[i] = i * 5 + i % 3;
    a[i] = u[i] / 7.0, b[i] = v[i] / 3.0 + 1, c[i] = i % 13 / 11.0;
  }
  data.result = 0, errno = 77;
}

PLAIN void report(const char *call) {
  int error = errno;
  uint64_t sum = 1;
  for (size_t i = 0; i < sizeof data; i++)
    sum = (sum ^ ((const unsigned char *)&data)[i]) * 1099511628211u;
  printf("%s: %llx %a %d\n", call, (unsigned long long)sum, data.result, error);
}

#define CASE(...) (reset(), __VA_ARGS__, report(#__VA_ARGS__))
#define KERNEL __attribute__((noinline))
