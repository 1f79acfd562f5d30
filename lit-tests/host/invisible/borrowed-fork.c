// A forked child still runs its nests, though the parent's ran on GCC's runtime, which cannot go on after a fork.
// RUN: clang -O1 -S -emit-llvm -I%S/../Inputs %s -o %t.ll
// RUN: skewer run --shared-libs=$(gcc -print-file-name=libgomp.so.1) %t.ll

#include "invisible.h"

PLAIN void child(void) {
  alarm(60);
  CHECK_THAT(divides_right(1, 7) && count_threads() > 1);
}

int main(void) {
  CHECK_THAT(divides_right(1, 3));
  CHECK_THAT(status_of(child) == 0);
}
