// DEFINE: %{clang} = clang -O2 -fpass-plugin=%plugin -Werror %s

// A nest is for the processor of the function that it was written in, wherever that is inlined.
// RUN: %{clang} --target=x86_64-linux-gnu -DINLINED -S -emit-llvm -o - | FileCheck %s --check-prefix=PLAIN
// PLAIN: define internal void @__skewer_nest_0_{{[a-z_0-9]+}}({{.*}} #[[NEST:[0-9]+]]
// PLAIN: attributes #[[NEST]] = {{.*}} "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87"

// The runtime calls a region through a pointer, so it must be a valid target of a branch.
// RUN: %{clang} --target=aarch64-linux-gnu -mbranch-protection=standard -S -emit-llvm -o - | FileCheck %s --check-prefix=BTI
// BTI: define internal void @__skewer_nest_0_{{[a-z_0-9]+}}.omp_parallel{{.*}} #[[REGION:[0-9]+]]
// BTI: attributes #[[REGION]] = {{.*}} "branch-target-enforcement"{{.*}} "sign-return-address"="non-leaf"

// A function that takes in a callee takes on its need for wide registers.
// RUN: %{clang} --target=x86_64-linux-gnu -march=skylake-avx512 -DWIDE -S -o - | FileCheck %s --check-prefix=WIDE
// WIDE: vrcp14ps {{.*}}zmm

// It does not take in a large variable, nor a call that asks to stay one.
// RUN: %{clang} -DRECURSIVE -S -emit-llvm -o - | FileCheck %s --check-prefix=KEPT
// KEPT-LABEL: define {{.*}} @scale(
// KEPT-NOT: alloca [65536
// KEPT: call void @with_buffer(
// KEPT: call void @tiny(
// KEPT: call void @__skewer_nest_0_{{[a-z_0-9]+}}(

// A static variable stays within its function for a debugger.
// RUN: %{clang} -g -S -emit-llvm -o - | FileCheck %s --check-prefix=DEBUG
// DEBUG: define {{.*}} @scale({{.*}} !dbg ![[SCALE:[0-9]+]]
// DEBUG: DIGlobalVariable(name: "calls", scope: ![[SCALE]],

void use(void *);
void tiny(void) { use(0); }
void with_buffer(void) {
  char buffer[65536];
  use(buffer);
}

#ifdef WIDE
typedef float Wide __attribute__((vector_size(64)));
static void invert(Wide *x) { *x = __builtin_ia32_rcp14ps512_mask(*x, *x, -1); }
#endif

#ifdef INLINED
static inline __attribute__((always_inline))
#endif
void scale(int n, double x[n][n]) {
  static int calls;
  use(&calls);
#ifdef WIDE
  invert((Wide *)x);
#endif
#ifdef RECURSIVE
  with_buffer();
  [[clang::noinline]] tiny();
  if (n > 9)
    scale(n / 2, x);
#endif
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      x[j][i] *= 2;
}

#ifdef INLINED
__attribute__((target("avx2"))) void fast(int n, double x[n][n]) { scale(n, x); }
void plain(int n, double x[n][n]) { scale(n, x); }
#endif
