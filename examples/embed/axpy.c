/* Compiles a kernel that calls back into this program, and runs it on C arrays.
 *
 *     cc axpy.c -I$PREFIX/include -L$PREFIX/lib -Wl,-rpath,$PREFIX/lib -lskewer && ./a.out [auto|cranelift|llvm]
 */
#include <skewer.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char source[] =
    "func.func private @announce(index)\n"
    "func.func @axpy(%a: f64, %x: memref<?xf64>, %y: memref<?xf64>) {\n"
    "  %zero = arith.constant 0 : index\n"
    "  %n = memref.dim %y, %zero : memref<?xf64>\n"
    "  func.call @announce(%n) : (index) -> ()\n"
    "  affine.for %i = 0 to %n {\n"
    "    %xi = affine.load %x[%i] : memref<?xf64>\n"
    "    %yi = affine.load %y[%i] : memref<?xf64>\n"
    "    %product = arith.mulf %a, %xi : f64\n"
    "    %sum = arith.addf %product, %yi : f64\n"
    "    affine.store %sum, %y[%i] : memref<?xf64>\n"
    "  }\n"
    "  return\n"
    "}\n";

static void announce(int64_t count) { printf("axpy on %d elements\n", (int)count); }

static void require(bool succeeded) {
    if (!succeeded) {
        fprintf(stderr, "%s\n", skewer_error());
        exit(1);
    }
}

static skewer_value row(double *first, int64_t count) {
    skewer_memref view = {.element = SKEWER_F64, .rank = 1, .first = first, .sizes = {count}, .strides = {1}};
    return (skewer_value){.type = SKEWER_MEMREF, .as.memref = view};
}

int main(int count, char **words) {
    skewer_compiler *compiler = skewer_compiler_new();
    require(skewer_compiler_set(compiler, "backend", count > 1 ? words[1] : "auto"));
    require(skewer_compiler_add_symbol(compiler, "announce", (const void *)announce));
    skewer_module *module = skewer_compile(compiler, "axpy.mlir", source, strlen(source));
    require(module != NULL);
    skewer_compiler_free(compiler);

    double x[] = {1, 2, 3, 4, 5}, y[] = {10, 20, 30, 40, 50};
    skewer_value arguments[] = {{.type = SKEWER_F64, .as.f64 = 2}, row(x, 5), row(y, 5)};
    require(skewer_call(module, "axpy", arguments, 3, NULL, 0));
    printf("%g %g %g %g %g\n", y[0], y[1], y[2], y[3], y[4]);
    skewer_module_free(module);
    return 0;
}
