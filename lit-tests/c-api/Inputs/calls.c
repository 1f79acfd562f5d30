#include <assert.h>
#include <skewer.h>
#include <stdio.h>
#include <stdlib.h>

static void refused(bool succeeded) { printf("%s: %s\n", succeeded ? "ACCEPTED" : "refused", skewer_error()); }

int main(int count, char **words) {
    static char source[4096];
    size_t length = fread(source, 1, sizeof source, stdin);
    skewer_compiler *compiler = skewer_compiler_new();
    assert(count == 2 && skewer_compiler_set(compiler, "backend", words[1]));
    refused(skewer_compiler_set(compiler, "colour", "red"));
    refused(skewer_compiler_set(compiler, "fast-math", "yes"));
    refused(skewer_compile(NULL, "none.mlir", source, length));
    refused(skewer_compile(compiler, "bad.mlir", "}", 1));
    skewer_module *module = skewer_compile(compiler, "functions.mlir", source, length);
    assert(module && skewer_module_remarks(module));

    skewer_value real = {SKEWER_F32, {.f32 = 2.5f}}, byte = {SKEWER_I8, {.integer = -5}}, results[4];
    assert(skewer_call(module, "half", &real, 1, results, 1) && results[0].type == SKEWER_F32);
    printf("half: %g\n", results[0].as.f32);

    assert(skewer_call(module, "several", &byte, 1, results, 4));
    skewer_memref all = results[3].as.memref;
    assert(results[1].type == SKEWER_I16 && results[3].type == SKEWER_MEMREF && all.element == SKEWER_I8);
    printf("several: %d %d %g %d of %d\n", (int)results[0].as.integer, (int)results[1].as.integer, results[2].as.f32,
           (int)all.sizes[0], ((int8_t *)all.first)[2]);
    free(all.allocation);

    int16_t numbers[] = {1, 2, 3, 4, 5, 6};
    skewer_value table = {SKEWER_MEMREF, {.memref = {SKEWER_I16, 2, numbers, {2, 3}, {3, 1}, NULL}}};
    assert(skewer_call(module, "corner", &table, 1, results, 1));
    printf("corner: %d\n", (int)results[0].as.integer);
    printf("by address: %g\n", ((float (*)(float))skewer_module_address(module, "half"))(8));

    skewer_value wrong[] = {table, table, table, table};
    wrong[0].as.memref.strides[0] = 4;
    wrong[1].as.memref.sizes[0] = 3;
    wrong[2].as.memref.element = SKEWER_F32;
    wrong[3].as.memref.rank = SKEWER_MAX_RANK + 1;
    for (int index = 0; index < 4; index++) {
        refused(skewer_call(module, "corner", &wrong[index], 1, results, 1));
    }
    refused(skewer_call(module, "half", &byte, 1, results, 1));
    refused(skewer_call(module, "half", NULL, 0, results, 1));
    refused(skewer_call(module, "half", &real, 1, NULL, 0));
    refused(skewer_call(module, "absent", NULL, 0, NULL, 0));
    refused(skewer_module_address(module, "absent"));
    skewer_module_free(module);
    skewer_compiler_free(compiler);
    return 0;
}
