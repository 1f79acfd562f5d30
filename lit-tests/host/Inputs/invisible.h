// What the programs in invisible/ share. Each checks itself.
#define _GNU_SOURCE
#include <dirent.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK_THAT(condition) \
  ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: %s is false\n", __FILE__, __LINE__, #condition), _exit(1)))
#define PLAIN __attribute__((optnone, noinline, unused)) static

enum { SIDE = 1024, CELLS = SIDE * SIDE };

// The nest. With `ELSEWHERE` it is in another object.
void divide(float *restrict to, const float *restrict from, float by);
#ifndef ELSEWHERE
__attribute__((noinline)) void divide(float *restrict to, const float *restrict from, float by) {
  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++)
      to[i * SIDE + j] = from[i * SIDE + j] / by;
}
#endif

PLAIN float *filled(float value) {
  float *cells = (float *)malloc(CELLS * sizeof *cells);
  for (int i = 0; i < CELLS; i++)
    cells[i] = value;
  return cells;
}

// Whether the nest gives the bits that this thread's own division does.
PLAIN int divides_right(float value, float by) {
  float *from = filled(value), *to = filled(-1), quotient = value / by;
  divide(to, from, by);
  int is_right = 1;
  for (int i = 0; i < CELLS; i++)
    is_right &= !memcmp(&to[i], &quotient, sizeof quotient);
  free(from), free(to);
  return is_right;
}

PLAIN int count_threads(void) {
  int total = 0;
  DIR *folder = opendir("/proc/self/task");
  for (struct dirent *entry; (entry = readdir(folder));)
    total += atoi(entry->d_name) > 0;
  closedir(folder);
  return total;
}

// The status with which `test` ends a process of its own.
PLAIN int status_of(void (*test)(void)) {
  int status = -1;
  pid_t child = fork();
  if (child == 0)
    test(), exit(0);
  waitpid(child, &status, 0);
  return status;
}
