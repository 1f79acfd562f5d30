// Gives each kernel fresh data. Some jobs have arrays or rows that overlap, repeated indices, or zeros.
#define _GNU_SOURCE
#include "memory.h"

#include <errno.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct job job;
double reals[6 * LENGTH], work[32], shared[32], results[4];
int integers[3 * LENGTH];
struct point points[RECORDS], marks[RECORDS];
_Complex double z[RECORDS], w[RECORDS];

enum { JOBS = 4, SHIFTS = 1024 };
static double samples[6 * LENGTH + SHIFTS];
static int indices[3 * LENGTH + SHIFTS];
static uint64_t state;

static int below(int limit) {
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (state >> 33) % limit;
}

static void fill(void *to, size_t bytes) { memcpy(to, samples + below(SHIFTS), bytes); }

// The numbers below `count` in some order, or nearly, or drawn freely.
static void draw(int *to, int count) {
  int kind = below(4);
  for (int i = 0; i < count; i++) {
    int other = kind == 0 ? i : below(i + 1);
    to[i] = to[other], to[other] = kind == 1 ? below(count) : i;
  }
  if (count > 1 && below(4) == 0)
    to[count - 1 - below(2)] = to[0];
}

static void prepare(int is_large, int may_overlap) {
  job.n = is_large ? 300 + below(200) : below(50), job.m = 1 + below(12);
  job.flag = below(3), job.scale = below(3) * 0.75;
  fill(reals, sizeof reals), fill(work, sizeof work), fill(shared, sizeof shared), fill(results, sizeof results);
  fill(points, sizeof points), fill(marks, sizeof marks), fill(z, sizeof z), fill(w, sizeof w);
  memcpy(integers, indices + below(SHIFTS), sizeof integers);
  for (int array = 0; array < 4; array++) {
    job.reals[array] = array * LENGTH;
    if (below(3) == 0)
      reals[array * LENGTH + below(job.n + 1)] = below(2) ? 0.0 : -0.0;
  }
  for (int array = 0; array < 3; array++)
    job.integers[array] = array * LENGTH;
  draw(integers, job.n);
  int *starts = integers + LENGTH;
  for (int i = 0; i <= job.n; i++)
    starts[i] = (i ? starts[i - 1] : 0) + below(6);
  if (below(4) == 0)
    starts[below(job.n + 1)] = below(9);

  int pitch = job.m + below(3) - (below(4) == 0), others = below(4) ? 5 * LENGTH : 4 * LENGTH;
  draw(job.rows, job.n + 1);
  for (int i = 0; i <= job.n; i++) {
    job.rows[i] = 4 * LENGTH + job.rows[i] * pitch, job.others[i] = others + i * pitch;
    job.lengths[i] = below(job.m + 1);
  }
  int nearby[] = {0, 0, 1, job.m, job.n / 2, job.n, job.n * job.m};
  switch (may_overlap ? below(10) : -1) {
  case 0:
  case 1: {
    int moved = below(4), kept = below(4);
    job.reals[moved] = job.reals[kept] + nearby[below(7)];
    break;
  }
  case 2:
    job.integers[2] = below(2) * LENGTH + below(3);
    break;
  case 3: {
    int row = below(job.n + 1), array = below(4);
    job.rows[row] = job.reals[array] + nearby[below(7)];
  }
  }
}

static uint64_t hash(uint64_t sum, const void *data, size_t bytes) {
  for (size_t at = 0; at < bytes / 8; at++) {
    uint64_t word;
    memcpy(&word, (const char *)data + 8 * at, 8);
    int is_nan = word << 1 > 0xffeull << 52;
    sum += (is_nan ? 1 : word ^ word >> 32) * (2 * at + 1);
  }
  return sum * 1099511628211u;
}

#define HASH(sum, array) hash(sum, array, sizeof array)

void check(long seed, void (*kernel)(void), int may_overlap) {
  state = seed;
  printf("kernel %ld\n", seed);
  for (int number = 0; number < JOBS; number++) {
    prepare(number == 0, may_overlap);
    errno = 77;
    kernel();
    int error = getenv("IGNORE_ERRNO") ? 0 : errno;
    uint64_t sum = HASH(HASH(HASH(HASH(1, reals), integers), points), z);
    printf("job %d: %llx %llx %llx errno %d\n", number, (unsigned long long)sum,
           (unsigned long long)HASH(HASH(1, work), shared), (unsigned long long)HASH(1, results), error);
  }
}

void stopped(int at) { printf("stopped at %d\n", at); }

int main(void) {
  // On one CPU a worker that is woken often runs before its leader, which shows a dependence even in a short loop.
  if (getenv("ONE_CPU")) {
    cpu_set_t own = {0};
    CPU_SET(sched_getcpu(), &own);
    sched_setaffinity(0, sizeof own, &own);
  }
  for (size_t i = 0; i < sizeof samples / sizeof *samples; i++)
    samples[i] = (1 + below(1999)) / 1001.0;
  for (size_t i = 0; i < sizeof indices / sizeof *indices; i++)
    indices[i] = below(500);
  check_all();
}
