// The workers are one team for the whole process, are done without where there is no memory, survive a fork, and
// keep no process alive.
// RUN: %with-plugin -lgomp && env OMP_NUM_THREADS=12 %t
// RUN: %with-plugin %libomp && env OMP_NUM_THREADS=12 %t
// RUN: %with-plugin -static && env OMP_NUM_THREADS=12 OMP_WAIT_POLICY=passive %t
// With tiers, LLVM's thread would be counted too.
// RUN: %with-jit -DJIT='"builtin"' -DBACKEND='"cranelift"' && OMP_NUM_THREADS=12 %run-jit

#include "invisible.h"

#include <sys/resource.h>

enum { TEAM = 12, CALLERS = 8 };
static pthread_barrier_t all;

PLAIN void *call_often(void *unused) {
  for (int round = 1; round < 4; round++)
    CHECK_THAT(divides_right(round, 7));
  pthread_barrier_wait(&all), pthread_barrier_wait(&all);
  return unused;
}

PLAIN void works(void) { CHECK_THAT(divides_right(1, 3) && count_threads() == TEAM + 1); }

PLAIN void callers_share_one_team(void) {
  pthread_t callers[CALLERS];
  pthread_barrier_init(&all, NULL, CALLERS + 1);
  for (int i = 0; i < CALLERS; i++)
    pthread_create(&callers[i], NULL, call_often, NULL);
  CHECK_THAT(status_of(works) == 0);
  pthread_barrier_wait(&all);
  CHECK_THAT(count_threads() <= 1 + CALLERS + TEAM);
  pthread_barrier_wait(&all);
}

PLAIN void *call_once(void *unused) {
  CHECK_THAT(divides_right(1, 7));
  return unused;
}

PLAIN void forks_during_the_first_nest(void) {
  pthread_t caller;
  pthread_create(&caller, NULL, call_once, NULL);
  for (int round = 0; round < 3; round++)
    CHECK_THAT(status_of(works) == 0);
  pthread_join(caller, NULL);
}

PLAIN void runs_with_no_memory_left(void) {
  float *from = filled(6), *to = filled(0);
  setrlimit(RLIMIT_AS, &(struct rlimit){0, 0});
  for (int bytes = 1 << 20; bytes > 0; bytes /= 2)
    while (malloc(bytes))
      ;
  divide(to, from, 3);
  CHECK_THAT(to[0] == 2 && to[CELLS - 1] == 2);
}

PLAIN void ends_with_its_last_thread(void) {
  works();
  pthread_exit(NULL);
}

int main(void) {
  CHECK_THAT(status_of(runs_with_no_memory_left) == 0);
  CHECK_THAT(status_of(callers_share_one_team) == 0);
  CHECK_THAT(status_of(forks_during_the_first_nest) == 0);
  works();
  CHECK_THAT(status_of(works) == 0);
  CHECK_THAT(status_of(ends_with_its_last_thread) == 0);
}
