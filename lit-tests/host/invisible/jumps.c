// Handlers that jump out of a nest leave no growing heap, and a handler that returns finds the nest's buffers intact.
// RUN: %with-plugin && env OMP_NUM_THREADS=1 %t && env OMP_NUM_THREADS=1 %t timer && %t timer
// RUN: clang -O1 -S -emit-llvm -I%S/../Inputs %s -o %t.ll
// RUN: skewer run --serial --backend=cranelift %t.ll

#include "invisible.h"

#include <malloc.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>

enum { N = 256, BYTES = N * N * sizeof(double), JUMPS = 100 };

// Its operands are copied to buffers of the nest's own.
__attribute__((noinline)) void multiply(double *restrict c, const double *restrict a, const double *restrict b) {
  for (int i = 0; i < N; i++)
    for (int k = 0; k < N; k++)
      for (int j = 0; j < N; j++)
        c[i * N + j] += a[i * N + k] * b[k * N + j];
}

PLAIN double *matrix(double value) {
  double *cells = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (int i = 0; i < N * N; i++)
    cells[i] = value;
  return cells;
}

PLAIN int is_all(const double *cells, double value) {
  for (int i = 0; i < N * N; i++)
    if (cells[i] != value)
      return 0;
  return 1;
}

PLAIN long heap_bytes(void) {
  struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

static sigjmp_buf back;
static double *twos, *threes, *product, *other;

PLAIN void jump(int signal) { siglongjmp(back, 1); }

// Gives the most that the heap held after a jump. Without `microseconds`, the nest must fault.
PLAIN long heap_after_jumps(int count, int microseconds) {
  volatile long most = 0;
  for (volatile int round = 0; round < count; round++) {
    struct itimerval once = {.it_value.tv_usec = microseconds * (1 + round % 16)};
    if (!sigsetjmp(back, 1))
      for (setitimer(ITIMER_REAL, &once, NULL);;)
        multiply(product, twos, threes);
    most = heap_bytes() > most ? heap_bytes() : most;
  }
  return most;
}

PLAIN void multiply_and_return(int signal) {
  multiply(other, threes, threes);
  mprotect(product, BYTES, PROT_READ | PROT_WRITE);
}

// Jumps from this many depths of the stack leave the static buffers taken, so that later ones come from the heap.
PLAIN void use_up_spares(int depth) {
  volatile char gap[4096];
  if (depth > 0)
    use_up_spares(depth - 1), heap_after_jumps(1, 0);
}

PLAIN void faults(void) {
  signal(SIGSEGV, jump);
  mprotect(product, BYTES, PROT_READ);
  use_up_spares(64);
  long before = heap_bytes(), after_one = heap_after_jumps(1, 0);
  CHECK_THAT(after_one > before);
  CHECK_THAT(heap_after_jumps(JUMPS, 0) < after_one + (after_one - before));

  signal(SIGSEGV, multiply_and_return);
  multiply(product, twos, threes);
  CHECK_THAT(is_all(product, 6 * N) && is_all(other, 9 * N));
}

PLAIN void timer(void) {
  signal(SIGALRM, jump);
  multiply(product, twos, threes);
  long before = heap_bytes();
  CHECK_THAT(heap_after_jumps(JUMPS, 50) < before + 8 * BYTES);
}

int main(int count, char **arguments) {
  twos = matrix(2), threes = matrix(3), product = matrix(0), other = matrix(0);
  count > 1 ? timer() : faults();
}
