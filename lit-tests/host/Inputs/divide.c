// The nest of invisible.h, as a call of divide.mlir: built, or with `JIT` compiled through the C API.
typedef struct {
  const float *allocated, *aligned;
  long offset, sizes[2], strides[2];
} Cells;

#ifdef JIT
#include <skewer.h>
#include <stdio.h>
#include <stdlib.h>

static void (*_mlir_ciface_divide_cells)(Cells *, Cells *, float);

__attribute__((constructor)) static void compile(void) {
  static char text[4096];
  size_t length = fread(text, 1, sizeof text, fopen(getenv("NEST"), "r"));
  skewer_compiler *compiler = skewer_compiler_new();
  skewer_compiler_set(compiler, "openmp", JIT);
#ifdef BACKEND
  skewer_compiler_set(compiler, "backend", BACKEND);
#endif
  _mlir_ciface_divide_cells = skewer_module_address(skewer_compile(compiler, "nest", text, length), "_mlir_ciface_divide_cells");
}
#else
void _mlir_ciface_divide_cells(Cells *, Cells *, float);
#endif

void divide(float *to, const float *from, float by) {
  _mlir_ciface_divide_cells(&(Cells){to, to, 0, {1024, 1024}, {1024, 1}}, &(Cells){from, from, 0, {1024, 1024}, {1024, 1}}, by);
}
