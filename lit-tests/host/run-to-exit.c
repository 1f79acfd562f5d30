// Under skewer run, a program's memory and code last until the process ends, however it ends.
// RUN: clang -O1 -S -emit-llvm %s -o %t.ll
// RUN: skewer run %t.ll > %t.out && FileCheck %s --match-full-lines < %t.out
// RUN: skewer run %t.ll -- leave > %t.out && FileCheck %s --match-full-lines < %t.out
// CHECK: main
// CHECK-NEXT: handler
// CHECK-NEXT: destructor
// CHECK-NOT: {{.+}}

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static char buffer[8192];
static volatile int is_spinning;

static void *spin(void *unused) {
  for (;;)
    is_spinning = 1;
}

static void handler(void) { puts("handler"); }
__attribute__((destructor)) static void destructor(void) { puts("destructor"); }

int main(int count, char **words) {
  setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
  atexit(handler);
  pthread_t thread;
  pthread_create(&thread, 0, spin, 0);
  while (!is_spinning)
    ;
  puts("main");
  if (count > 1)
    exit(0);
}
