// Runs kernels on fresh data. Standard output gets a hash of all memory after each; standard error says whether the
// optimised loops ran, which shows in their threads.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { LENGTH = 20000 };
static double a[LENGTH], b[LENGTH], c[LENGTH], result;
static int u[LENGTH], v[LENGTH], regions;

#ifdef __cplusplus
extern "C" {
#endif
// A nest that looks for workers asks which thread it is on.
unsigned long __real_pthread_self(void);
unsigned long __wrap_pthread_self(void) {
  regions = 1;
  return __real_pthread_self();
}
#ifdef __cplusplus
}
#endif

__attribute__((optnone, noinline)) static void reset(void) {
  for (int i = 0; i < LENGTH; i++) {
    u[i] = i * 7919 % 1009 - 500, v[i] = i * 31 % 17;
    a[i] = u[i] / 7.0, b[i] = v[i] / 3.0 + 1, c[i] = i % 13 / 11.0;
  }
  result = regions = 0;
}

__attribute__((optnone, noinline)) static uint64_t hash(uint64_t sum, const void *data, size_t bytes) {
  for (size_t i = 0; i < bytes; i++)
    sum = (sum ^ ((const unsigned char *)data)[i]) * 1099511628211u;
  return sum;
}

static void report(const char *call) {
  uint64_t sum = hash(hash(hash(hash(hash(1, a, sizeof a), b, sizeof b), c, sizeof c), u, sizeof u), v, sizeof v);
  printf("%s: %llx %a\n", call, (unsigned long long)sum, result);
  fprintf(stderr, "%s: %s\n", call, regions ? "parallel" : "serial");
}

#define CASE(...) (reset(), __VA_ARGS__, report(#__VA_ARGS__))
#define KERNEL __attribute__((noinline))
