// A nest leaves errno as its loops would, whatever the runtime does to it.
// RUN: clang -O2 -fpass-plugin=%plugin -Werror -c %s -o %t.o
// RUN: gcc %t.o -Wl,--wrap=GOMP_parallel -lgomp -o %t && %t | FileCheck %s
// CHECK: 1 region, errno 0
// CHECK: errno 42

#include <errno.h>
#include <stdio.h>

double x[999][999];
int regions;

void __real_GOMP_parallel(void (*body)(void *), void *data, unsigned threads, unsigned flags);
void __wrap_GOMP_parallel(void (*body)(void *), void *data, unsigned threads, unsigned flags) {
  __real_GOMP_parallel(body, data, threads, flags);
  regions++, errno = EAGAIN;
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
