// Other calling conventions, and tail calls. Cranelift refuses them, as refusals.test checks.
// RUN: env BACKENDS=llvm %check-beside-gcc

#include <stdio.h>

#ifdef __x86_64__
#define WINDOWS __attribute__((ms_abi))
#else
#define WINDOWS
#endif
typedef WINDOWS double Mixed(int, double, int, float, long);

#ifdef PEER
WINDOWS double theirs(Mixed *ours, int x) { return ours(x, 20, 300, 4000, 50000); }
#else
WINDOWS double theirs(Mixed *, int);
static WINDOWS double ours(int a, double b, int c, float d, long e) { return a + b + c + d + e; }

typedef struct { long count, parity; } Pair;
Pair odd(long, signed char);
__attribute__((noinline)) Pair even(long n, signed char step) {
  if (!n) return (Pair){step, 0};
  __attribute__((musttail)) return odd(n - 1, step);
}
Pair (*volatile next)(long, signed char) = even;
__attribute__((noinline)) Pair odd(long n, signed char step) {
  if (!n) return (Pair){step, 1};
  __attribute__((musttail)) return next(n - 1, step);
}
__attribute__((noinline)) static _Bool down(long n) {
  if (!n) return 1;
  __attribute__((musttail)) return down(n - 1);
}
__attribute__((preserve_most, noinline)) long thrifty(long x) { return printf("%ld\n", x); }

int main(void) {
  printf("%.0f\n", theirs(ours, 1));
  // CHECK: {{^}}54321{{$}}
  Pair pair = even(2000001, -3);
  printf("%ld %ld %d\n", pair.count, pair.parity, down(2000000));
  // CHECK-NEXT: {{^}}-3 1 1{{$}}
  printf("%ld\n", thrifty(77));
  // CHECK-NEXT: {{^}}77{{$}}
  // CHECK-NEXT: {{^}}3{{$}}
}
#endif
