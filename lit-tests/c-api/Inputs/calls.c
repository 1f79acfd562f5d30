#include <assert.h>
#include <skewer.h>
#include <stdio.h>
#include <stdlib.h>

static void refused(bool succeeded) { printf("%s: %s\n", succeeded ? "ACCEPTED" : "refused", skewer_error()); }

static void list(const skewer_module *module) {
    for (size_t index = 0; index < skewer_module_function_count(module); index++) {
        printf("function %s: %s\n", skewer_module_function(module, index)->name, skewer_module_function(module, index)->text);
    }
    const skewer_function_info *corner = skewer_module_function(module, 0), *several = skewer_module_function(module, 2);
    const skewer_type_info *table = skewer_function_parameter(corner, 0);
    assert(corner->parameter_count == 1 && several->result_count == 4 && skewer_function_result(several, 3)->is_tensor);
    assert(table->type == SKEWER_MEMREF && table->element == SKEWER_I16 && !table->is_tensor);
    assert(table->rank == 2 && table->sizes[0] == 2 && table->sizes[1] == SKEWER_DYNAMIC);
    refused(skewer_function_result(corner, 1));
}

static void pass_other_elements(const skewer_module *module) {
    uint16_t half[] = {0, 0x3e00}, brain[] = {0, 0x4000};
    double pairs[] = {1, 2, 3, 4};
    skewer_value result, arguments[] = {{SKEWER_MEMREF, {.memref = {SKEWER_F16, 1, half, {2}, {1}, NULL}}},
                                        {SKEWER_MEMREF, {.memref = {SKEWER_BF16, 1, brain, {2}, {1}, NULL}}},
                                        {SKEWER_MEMREF, {.memref = {SKEWER_COMPLEX_F64, 1, pairs, {2}, {1}, NULL}}}};
    assert(skewer_call(module, "widen", arguments, 3, &result, 1) && result.as.memref.element == SKEWER_COMPLEX_F32);
    printf("widen: %g %g\n", ((float *)result.as.memref.first)[0], ((float *)result.as.memref.first)[1]);
    free(result.as.memref.allocation);
    arguments[2].as.memref.sizes[0] = INT64_MAX / 8;
    refused(skewer_call(module, "widen", arguments, 3, &result, 1));
    arguments[2].as.memref.first = (char *)pairs + 4;
    refused(skewer_call(module, "widen", arguments, 3, &result, 1));
    assert(skewer_error_trap() == SKEWER_NO_TRAP);
}

static void trap(const skewer_module *module) {
    skewer_value divisor = {SKEWER_I32, {.integer = 0}}, result;
    refused(skewer_call(module, "threads_over", &divisor, 1, &result, 1));
    assert(skewer_error_trap() == SKEWER_TRAP_DIVISION_BY_ZERO);
    divisor.as.integer = 2;
    assert(skewer_call(module, "threads_over", &divisor, 1, &result, 1));
    printf("half the threads: %d\n", (int)result.as.integer);
}

int main(int count, char **words) {
    static char source[4096];
    size_t length = fread(source, 1, sizeof source, stdin);
    skewer_compiler *compiler = skewer_compiler_new();
    assert(count == 2 && skewer_compiler_set(compiler, "backend", words[1]));
    refused(skewer_compiler_set(compiler, "colour", "red"));
    refused(skewer_compiler_set(compiler, "fast-math", "yes"));
    refused(skewer_compile(NULL, "none.mlir", source, length));
    refused(skewer_compile(compiler, "bad.mlir", "}", 1));
    refused(skewer_compile(compiler, "nul.mlir", source, length + 1));
    refused(skewer_compile(compiler, "huge.mlir", source, (size_t)-1));
    refused(skewer_compiler_set(compiler, "threads", "-1"));
    assert(skewer_compiler_set(compiler, "threads", "6") && skewer_compiler_set(compiler, "serial", "true"));
    skewer_module *module = skewer_compile(compiler, "functions.mlir", source, length);
    assert(module && skewer_module_remarks(module));

    // All that follows uses a copy that was saved and loaded.
    void *saved = skewer_module_save(module, &length);
    skewer_module_free(module);
    assert(saved && !skewer_load(compiler, saved, length - 1));
    module = skewer_load(compiler, saved, length);
    free(saved);
    assert(module);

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
    list(module);
    pass_other_elements(module);
    trap(module);
    skewer_module_free(module);
    skewer_compiler_free(compiler);
    return 0;
}
