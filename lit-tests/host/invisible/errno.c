// A nest leaves errno as its loops would, whatever the runtime does to it.
// RUN: clang -O2 -fpass-plugin=%plugin -Werror -c %s -o %t.o
// RUN: gcc %t.o -Wl,--wrap=pthread_self -o %t && %t | FileCheck %s
// CHECK: 1 region, errno 0
// CHECK: errno 42

#include <errno.h>
#include <stdio.h>

double x[999][999];
int regions;

unsigned long __real_pthread_self(void);
unsigned long __wrap_pthread_self(void) {
  regions++, errno = EAGAIN;
  return __real_pthread_self();
}

__attribute__((noinline)) void fail(void) {
  for (int i = 0; i < 999; i++) {
    errno = 42;
    for (int j = 0; j < 999; j++)
      x[i][j] *= 2;
  }
}

int main(void) {
  errno = 0;
  for (int i = 0; i < 999; i++)
    for (int j = 0; j < 999; j++)
      x[i][j] += 1;
  printf("%d region, errno %d\n", regions, errno);
  fail();
  printf("errno %d\n", errno);
}
