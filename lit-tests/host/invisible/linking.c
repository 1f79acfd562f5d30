// However many objects and libraries carry the nests' runtime, a program has one team. A library can be unloaded.
// DEFINE: %{nest} = clang -O2 -fPIC -fpass-plugin=%plugin -xc %S/../Inputs/invisible.h
// DEFINE: %{objects} = %{nest} $flags -Ddivide=second -c -o %t.2.o && %{nest} $flags -Ddivide=third -c -o %t.3.o
// RUN: for flags in -g -flto -flto=thin -fno-integrated-as "-fcf-protection=none -Wl,--gc-sections -Qunused-arguments"; do \
// RUN:   %{objects} && %with-plugin $flags %t.2.o %t.3.o && %t || exit; \
// RUN: done
// RUN: flags=-flto && %{objects} && %with-plugin -c -Qunused-arguments && mv %t %t.o
// RUN: clang -flto %t.2.o %t.o %t.3.o -o %t && %t
// RUN: clang -flto %t.o %t.2.o %t.3.o -o %t && %t
// RUN: %{nest} -Ddivide=second -shared -o %t.2.so && %{nest} -Ddivide=third -shared -o %t.3.so
// RUN: %with-plugin %t.2.so %t.3.so && %t
// RUN: %with-plugin -DELSEWHERE -DUNLOAD && %t %t.2.so

#include "invisible.h"

#include <dlfcn.h>

typedef void Nest(float *, const float *, float);
Nest second, third;

int main(int count, char **arguments) {
  float *from = filled(6), *to = filled(0);
#ifdef UNLOAD
  for (int round = 0; round < 3; round++) {
    void *library = dlopen(arguments[1], RTLD_NOW);
    ((Nest *)dlsym(library, "second"))(to, from, 3);
    CHECK_THAT(to[CELLS - 1] == 2 && count_threads() >= 4);
    dlclose(library);
    while (count_threads() > 1)
      usleep(100);
  }
  CHECK_THAT(!dlopen(arguments[1], RTLD_NOW | RTLD_NOLOAD));
#else
  divide(to, from, 3), second(from, to, 2), third(to, from, 4);
  CHECK_THAT(to[CELLS - 1] == 0.25f && count_threads() == 4);
#endif
}
