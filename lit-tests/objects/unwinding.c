// The unwinder passes through compiled code.
// RUN: %check-beside-gcc

#include <stdio.h>
#include <unwind.h>

#ifdef PEER
static _Unwind_Reason_Code count(struct _Unwind_Context *context, void *total) {
  ++*(int *)total;
  return _URC_NO_REASON;
}
int depth(void *unused) {
  int total = 0;
  _Unwind_Backtrace(count, &total);
  return total;
}
#else
int depth(void *);

__attribute__((noinline)) static int descend(int levels) {
  char moving[100 + levels];
  volatile int found = levels ? descend(levels - 1) : depth(moving);
  return depth(moving) ? found : 0;
}

int main(void) {
  printf("%d\n", descend(5) - descend(0));
  // CHECK: {{^}}5{{$}}
}
#endif
