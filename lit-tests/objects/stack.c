// Stack memory is the real stack, and values survive a second return from setjmp.
// RUN: %check-beside-gcc -fstack-protector-strong

#include <alloca.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#ifdef PEER
jmp_buf back;
void jump(void *unused) { longjmp(back, 1); }
long count(void) {
  static long next;
  return ++next;
}
long distance(char *address) { return address - (char *)__builtin_frame_address(0); }
#else
extern jmp_buf back;
void jump(void *);
long count(void), distance(char *);
#define APART __attribute__((noinline)) static

APART void survive(int size) {
  long a = count(), b = count(), c = count(), d = count(), e = count(), f = count(), g = count(), h = count();
  char *before = memset(alloca(size), 1, size);
  volatile __int128 changed = 0;
  if (setjmp(back)) {
    printf("%ld %ld %ld %ld %ld %ld %ld %ld %d %d\n", a, b, c, d, e, f, g, h, before[size - 1], (int)changed);
    return;
  }
  long p = count(), q = count(), r = count(), s = count(), t = count(), u = count(), v = count(), w = count();
  char *after = memset(alloca(size), 2, size);
  count();
  changed = 7;
  jump(after + (p ^ q) * (r ^ s) * (t ^ u) * (v ^ w) % 2);
}

APART void abandon(int size) {
  char buffer[size];
  long height = distance(buffer);
  jump(0 <= height && height < 4096 ? buffer : (puts("not on the stack"), buffer));
}

APART long nested(int rounds, ...) {
  va_list list;
  va_start(list, rounds);
  _Alignas(64) long fixed[4] = {0};
  double kept = 0;
  for (int round = 0; round < rounds; round++) {
    long outer[round + 1];
    for (int step = 0; step < 100000; step++) {
      _Alignas(128) char inner[1000 + step % 7];
      memset(inner, 255, sizeof inner);
      outer[round] = distance(inner) > 4096 || (long)inner % 128 ? -1000 : step % 2;
    }
    kept += 0.5;
    fixed[round % 4] += outer[round] * va_arg(list, int);
  }
  return fixed[0] + fixed[1] + fixed[2] + fixed[3] + (long)fixed % 64 + kept;
}

int main(void) {
  survive(count() * 500);
  // CHECK: {{^}}2 3 4 5 6 7 8 9 1 7{{$}}
  for (volatile int round = 0; round < 1000; round++)
    if (!setjmp(back))
      abandon(2 << 20);
  printf("%ld\n", nested(8, 1, 2, 3, 4, 5, 6, 7, 8));
  // CHECK-NEXT: {{^}}40{{$}}
}
#endif
