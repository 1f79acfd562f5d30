// No worker takes a signal, a handler runs only once the workers have stopped, and a signal without one still kills.
// RUN: %with-plugin -lgomp && %t
// RUN: %build-object && gcc %with-object -static && %t
// RUN: %with-jit -DJIT='"builtin"' && %run-jit

#include "invisible.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>

PLAIN void blocked_signal_waits(void) {
  CHECK_THAT(divides_right(1, 3) && count_threads() >= 3);
  sigset_t set, mask;
  sigemptyset(&set), sigaddset(&set, SIGTERM), sigprocmask(SIG_BLOCK, &set, NULL);
  kill(getpid(), SIGTERM);
  float *from = filled(1), *to = filled(0);
  for (int round = 0; round < 300; round++)
    divide(to, from, 3);
  sigprocmask(SIG_BLOCK, NULL, &mask);
  CHECK_THAT(sigismember(&mask, SIGTERM) && !sigismember(&mask, SIGINT));
  CHECK_THAT(sigwaitinfo(&set, NULL) == SIGTERM);
}

static sigjmp_buf back;

static void jump(int signal) { siglongjmp(back, 1); }

PLAIN void nothing_is_written_after_a_jump(void) {
  float *from = filled(1), *to = filled(0), *zeros = filled(0);
  divide(to, from, 3);
  signal(SIGALRM, jump);
  for (volatile int round = 1; round < 20; round++) {
    if (!sigsetjmp(back, 1))
      for (setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 150 * round}, NULL);;)
        divide(to, from, 3);
    memset(to, 0, CELLS * sizeof *to);
    usleep(2000);
    CHECK_THAT(!memcmp(to, zeros, CELLS * sizeof *to));
  }
  CHECK_THAT(divides_right(1, 3));
}

// A fault that never returns keeps the nest from ending.
static void stay(int signal) {
  for (kill(getpid(), SIGTERM);;)
    pause();
}

PLAIN void endless_nest_can_be_killed(void) {
  signal(SIGSEGV, stay);
  divide((float *)4096, filled(1), 3);
}

int main(void) {
  CHECK_THAT(status_of(blocked_signal_waits) == 0);
  CHECK_THAT(status_of(nothing_is_written_after_a_jump) == 0);
  CHECK_THAT(status_of(endless_nest_can_be_killed) == SIGTERM);
}
