// After a handler has jumped out of a nest that had no team, a checked call still runs nests and returns a trap.
// REQUIRES: staged
// RUN: clang -O1 -S -emit-llvm -I%S/../Inputs %s -o %t.ll
// RUN: cc %S/../Inputs/call-main.c -I%stage/include -L%stage/lib -Wl,-rpath,%stage/lib -lskewer -o %t
// RUN: %t cranelift < %t.ll | FileCheck %s
// RUN: %t llvm < %t.ll | FileCheck %s

#include "invisible.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>

static sigjmp_buf back;
static volatile int zero;

PLAIN void jump(int signal) { siglongjmp(back, 1); }

PLAIN void spoil_the_stack(void) {
  volatile char bytes[1 << 16];
  for (int i = 0; i < sizeof bytes; i++)
    bytes[i] = 0x55;
}

int main(void) {
  float *from = filled(6), *locked = mmap(NULL, CELLS * sizeof(float), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  signal(SIGSEGV, jump);
  if (!sigsetjmp(back, 1))
    divide(locked, from, 3), exit(2);
  signal(SIGSEGV, SIG_DFL);
  spoil_the_stack();
  // CHECK: divides right: 1
  printf("divides right: %d\n", divides_right(6, 3));
  // CHECK: failed: {{.*}}error: division by zero
  return getpid() / zero;
}
