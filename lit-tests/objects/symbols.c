// Sections, aliases, tentative definitions and the order of constructors.
// RUN: %check-beside-gcc -fcommon

#include <stdio.h>

#ifdef PEER
__attribute__((constructor)) static void earlier_object(void) { puts("peer"); fflush(stdout); }
#else
// The peer comes first on the linker's command line.
// CHECK: peer
__attribute__((constructor)) static void usual(void) { puts("usual"); }
static void listed(void) { puts("listed"); }
__attribute__((section(".init_array"), used)) static void (*entry)(void) = listed;
// CHECK-DAG: usual
// CHECK-DAG: listed

__attribute__((section("numbers"), used)) static int one = 1;
__attribute__((section("numbers"), used)) static int zero;
__attribute__((section("numbers"), used, retain)) static int twenty = 20;
extern int __start_numbers[], __stop_numbers[];

__attribute__((section("code"), aligned(4096), noinline)) int placed(int x) { return x + 1; }
extern char __start_code[];

int twin(int) __attribute__((alias("placed")));
int weak_twin(int) __attribute__((weak, alias("twin")));
int tentative[4], number = 5;
extern int other_number __attribute__((alias("number")));
_Thread_local int local = 6;
extern _Thread_local int other_local __attribute__((alias("local")));
extern int missing(void) __attribute__((weak));

int main(void) {
  int sum = 0;
  for (int *at = __start_numbers; at < __stop_numbers; at++)
    sum += *at + 100;
  printf("%d\n", sum);
  // CHECK: {{^}}321{{$}}
  char *volatile code = (char *)placed;
  printf("%d %ld\n", code == __start_code, (long)code % 4096);
  // CHECK-NEXT: {{^}}1 0{{$}}
  *(volatile int *)&tentative[3] = 9;
  printf("%d %d %d %d %d %d\n", twin(1), weak_twin(2), other_number, other_local, tentative[3], !missing);
  // CHECK-NEXT: {{^}}2 3 5 6 9 1{{$}}
}
#endif
