// Each side calls the other's copy of every function, so both must pass each kind of argument as C does.
// RUN: %check-beside-gcc

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

typedef struct { long a, b, c; } Big;
typedef struct { char bytes[21]; } Odd;
typedef struct { long a, b; } Pair;
typedef struct { float a, b, c; } Floats;
typedef struct { _Alignas(16) long a; long b, c; } Aligned;
typedef struct { _Float16 a, b; } Halves;
typedef int Ints __attribute__((vector_size(16)));
typedef int Narrow __attribute__((vector_size(8)));

#define SIX long a, long b, long c, long d, long e, long f
#define SEVEN double p, double q, double r, double s, double t, double u, double v

static Big make(long x) { return (Big){x, x + 1, x + 2}; }
static Big copy(int x, Odd odd, Big big, Aligned aligned, float y) {
  big.a += x + odd.bytes[20] + aligned.c + (long)y;
  return big;
}
static long late_pair(SIX, long g, Pair pair, long h) { return pair.a * 100 + pair.b * 10 + h + g; }
static long late_floats(SEVEN, Floats floats, float w) { return floats.a * 1000 + floats.b * 100 + floats.c * 10 + w; }
static long late_wide(long a, long b, long c, long d, long e, __int128 wide, long f, long g, __int128 more) {
  return (wide >> 64) * 1000 + f * 100 + g * 10 + (more >> 64);
}
static long late_small(SIX, long g, long h, SEVEN, double w, signed char i, Ints ints, float x, Narrow narrow, short j) {
  return i + ints[3] + x + narrow[1] + j;
}
static long extended(int x, long double y, Big big, int z) {
  long bits;
  memcpy(&bits, (char *)&y + (__LDBL_MANT_DIG__ == 64 ? 0 : 8), 8);
  long double expected = 2.5L;
  return memcmp(&bits, (char *)&expected + (__LDBL_MANT_DIG__ == 64 ? 0 : 8), 8) ? -1 : x + big.c + z;
}
static Halves swap(Halves halves) { return (Halves){halves.b, halves.a}; }
static long variadic(Big first, int count, ...) {
  va_list list;
  va_start(list, count);
  long sum = first.c;
  while (count--)
    sum = sum * 10 + va_arg(list, Big).b + va_arg(list, Floats).c + va_arg(list, int);
  va_end(list);
  return sum;
}

#define FUNCTIONS(X) X(make) X(copy) X(late_pair) X(late_floats) X(late_wide) X(late_small) X(extended) X(swap) X(variadic)
#define FIELD(name) typeof(name) *name;
#define VALUE(name) name,
typedef struct { FUNCTIONS(FIELD) } Table;

static void call(const Table *other) {
  Big big = other->make(5);
  Big changed = other->copy(1, (Odd){.bytes[20] = 20}, big, (Aligned){.c = 300}, 4000);
  printf("%ld %ld %ld\n", big.a, big.c, changed.a);
  printf("%ld\n", other->late_pair(0, 0, 0, 0, 0, 0, 1000, (Pair){1, 2}, 3));
  printf("%ld\n", other->late_floats(0, 0, 0, 0, 0, 0, 0, (Floats){1, 2, 3}, 4));
  printf("%ld\n", other->late_wide(0, 0, 0, 0, 0, (__int128)1 << 64, 2, 3, (__int128)4 << 64));
  printf("%ld\n", other->late_small(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -1, (Ints){0, 0, 0, 20}, 300, (Narrow){0, 4000}, -5));
  printf("%ld\n", other->extended(1, 2.5L, big, 20));
  printf("%d\n", other->swap((Halves){1, 2}).a == 2);
  Floats floats = {0, 0, 1};
  printf("%ld\n", other->variadic(big, 4, big, floats, -6, big, floats, -5, big, floats, -4, big, floats, -3));
#ifdef __x86_64__
  // The callee gives back the address of its result.
  void *(*volatile raw)(Big *, long) = (void *)other->make;
  printf("%d\n", raw(&big, 1) == &big);
#else
  puts("1");
#endif
}

#ifdef PEER
const Table *exchange(const Table *other) {
  static const Table own = {FUNCTIONS(VALUE)};
  call(other);
  return &own;
}
#else
const Table *exchange(const Table *);
int main(void) {
  static const Table own = {FUNCTIONS(VALUE)};
  call(exchange(&own));
}
#endif

// CHECK:      {{^}}5 7 4326{{$}}
// CHECK-NEXT: {{^}}1123{{$}}
// CHECK-NEXT: {{^}}1234{{$}}
// CHECK-NEXT: {{^}}1234{{$}}
// CHECK-NEXT: {{^}}4314{{$}}
// CHECK-NEXT: {{^}}28{{$}}
// CHECK-NEXT: {{^}}1{{$}}
// CHECK-NEXT: {{^}}71234{{$}}
// CHECK-NEXT: {{^}}1{{$}}
// CHECK-NEXT: {{^}}5 7 4326{{$}}
// CHECK-NEXT: {{^}}1123{{$}}
// CHECK-NEXT: {{^}}1234{{$}}
// CHECK-NEXT: {{^}}1234{{$}}
// CHECK-NEXT: {{^}}4314{{$}}
// CHECK-NEXT: {{^}}28{{$}}
// CHECK-NEXT: {{^}}1{{$}}
// CHECK-NEXT: {{^}}71234{{$}}
// CHECK-NEXT: {{^}}1{{$}}
