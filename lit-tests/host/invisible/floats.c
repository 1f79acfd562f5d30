// A nest runs in its caller's floating-point mode, and its exception flags come back.
// RUN: %with-plugin && %t
// RUN: %build-object && gcc %with-object -fopenmp && %t
// RUN: %with-jit -DJIT='"builtin"' && %run-jit
// RUN: %with-jit -DJIT='"process"' -Wl,--no-as-needed -lgomp && %run-jit
// RUN: %if emulated-aarch64 %{ %build-object --target=aarch64-linux-gnu && aarch64-linux-gnu-gcc %with-object && \
// RUN:   qemu-aarch64 -L /usr/aarch64-linux-gnu %t %}

#include "invisible.h"

#include <fenv.h>
#include <signal.h>

PLAIN void flush_to_zero(int on) {
#ifdef __x86_64__
  __builtin_ia32_ldmxcsr(on ? __builtin_ia32_stmxcsr() | 0x8040 : __builtin_ia32_stmxcsr() & ~0x8040);
#else
  __asm__ volatile("msr fpcr, %0" : : "r"((long)on << 24));
#endif
}

static pthread_t caller;

static void trapped(int signal) { _exit(!pthread_equal(pthread_self(), caller)); }

PLAIN void trap_in_the_last_cell(void) {
  float *from = filled(1), *to = filled(0);
  from[CELLS - 1] = 3e38f;
  caller = pthread_self();
  signal(SIGFPE, trapped);
  // Most Arm processors cannot trap.
  if (feenableexcept(FE_OVERFLOW) == -1)
    return;
  divide(to, from, 0.25f);
  exit(1);
}

int main(void) {
  flush_to_zero(1);
  CHECK_THAT(divides_right(1e-38f, 3) && count_threads() >= 3);
  flush_to_zero(0);
  CHECK_THAT(divides_right(1e-38f, 3));
  fesetround(FE_DOWNWARD);
  CHECK_THAT(divides_right(1, 3));
  fesetround(FE_TONEAREST);
  CHECK_THAT(divides_right(1, 3));

  float *from = filled(1), *to = filled(0);
  for (int cell = 0; cell < CELLS; cell += CELLS / 5) {
    from[cell] = 3e38f;
    feclearexcept(FE_ALL_EXCEPT), feraiseexcept(FE_INVALID);
    divide(to, from, 0.25f);
    CHECK_THAT(fetestexcept(FE_ALL_EXCEPT) == (FE_OVERFLOW | FE_INEXACT | FE_INVALID));
    from[cell] = 1;
    feclearexcept(FE_ALL_EXCEPT);
    divide(to, from, 0.25f);
    CHECK_THAT(fetestexcept(FE_ALL_EXCEPT) == 0);
  }
  CHECK_THAT(status_of(trap_in_the_last_cell) == 0);
}
