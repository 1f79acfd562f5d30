/* Compiles MLIR into this process, and calls it. Link with -lskewer.
 *
 * A function that fails returns false or NULL, and skewer_error then says why. Strings are UTF-8 and are copied.
 * Threads may share a module, and a compiler that none of them is changing. */
#ifndef SKEWER_H
#define SKEWER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The message of this thread's last failure, valid until its next one. */
const char *skewer_error(void);

typedef enum {
    SKEWER_NO_TRAP,
    SKEWER_TRAP_ASSERTION,
    SKEWER_TRAP_DIVISION_BY_ZERO,
    SKEWER_TRAP_OVERFLOW, /* the smallest integer was divided by -1 */
    SKEWER_TRAP_OUT_OF_BOUNDS,
    SKEWER_TRAP_OUT_OF_MEMORY
} skewer_trap_code;

/* If this thread's last failure was a call whose code trapped, why it did. */
skewer_trap_code skewer_error_trap(void);

/* Settings for compiling. At first: this machine, the back end auto, level 2, no cache. */
typedef struct skewer_compiler skewer_compiler;

skewer_compiler *skewer_compiler_new(void);
/* Modules outlive their compiler. NULL is allowed. */
void skewer_compiler_free(skewer_compiler *compiler);

/* option                                           value
 * backend                                          auto, cranelift or llvm
 * level                                            0, 1, 2 or 3
 * fast-math, ignore-cost, check-bounds, perf-map   true or false
 * relaxed-math, cache                              true or false
 * cache-folder, cache-bytes                        where the cache is, and how large it may grow
 * serial                                           true keeps the loop optimiser from using threads
 * threads                                          how many each skewer_call uses; 0 leaves it to OMP_NUM_THREADS
 * openmp                                           builtin, or process for the runtime that the process has loaded */
bool skewer_compiler_set(skewer_compiler *compiler, const char *option, const char *value);
/* Gives the address of a function or of data that modules declare as `name`. */
bool skewer_compiler_add_symbol(skewer_compiler *compiler, const char *name, const void *address);
/* Adds a shared library in which to look for what modules declare. Compiling loads it. */
bool skewer_compiler_add_library(skewer_compiler *compiler, const char *path);
/* Adds a plugin, whose dialects modules may then use. Compiling loads it. */
bool skewer_compiler_add_plugin(skewer_compiler *compiler, const char *path);
/* Compiles `function` for one value, such as "64", of an argument. Calls must then pass that value. */
bool skewer_compiler_specialize(skewer_compiler *compiler, const char *function, size_t argument, const char *value);

/* Compiled code and its data. */
typedef struct skewer_module skewer_module;

/* Compiles MLIR text or bytecode. Diagnostics call it `name`. The length of text does not count a final NUL. None of
 * its code runs yet. */
skewer_module *skewer_compile(const skewer_compiler *compiler, const char *name, const void *source, size_t length);
/* Gives the module's code, weights, types and remarks as `*length` bytes, which the caller gives to `free`. */
void *skewer_module_save(const skewer_module *module, size_t *length);
/* Loads such bytes, in the same build of Skewer and for the same processor. `compiler` supplies the symbols, libraries
 * and threads. They are machine code, and are to be trusted as a library is. */
skewer_module *skewer_load(const skewer_compiler *compiler, const void *saved, size_t length);
/* Frees the code and data. No call may still be running. NULL is allowed. */
void skewer_module_free(skewer_module *module);

/* Warnings, and remarks on each loop nest, one a line. Valid while the module lives. */
const char *skewer_module_remarks(const skewer_module *module);
/* The address of a public function or global, for unchecked use while the module lives. A trap in a function that is
 * called so aborts the process. */
void *skewer_module_address(const skewer_module *module, const char *name);

typedef enum {
    SKEWER_OTHER, /* in a listing, a type that skewer_call cannot pass */
    SKEWER_I1,
    SKEWER_I8,
    SKEWER_I16,
    SKEWER_I32,
    SKEWER_I64, /* also `index` */
    SKEWER_F32,
    SKEWER_F64,
    SKEWER_POINTER,
    SKEWER_MEMREF,
    /* These can be passed only as the elements of a memref. */
    SKEWER_F16,
    SKEWER_BF16,
    SKEWER_COMPLEX_F32,
    SKEWER_COMPLEX_F64
} skewer_type;

/* The library owns these two structs, and may add fields at their ends. They are valid while the module lives. */
typedef struct {
    const char *name;
    /* Its type, as in MLIR. */
    const char *text;
    size_t parameter_count, result_count;
} skewer_function_info;

#define SKEWER_DYNAMIC (-1)

typedef struct {
    /* As in MLIR. */
    const char *text;
    skewer_type type;
    /* The rest describes a memref. A size that is known only at run time is SKEWER_DYNAMIC. */
    skewer_type element;
    size_t rank;
    const int64_t *sizes;
    /* Whether it stands for a tensor: as an argument it is only read, and as a result the caller frees it. */
    bool is_tensor;
} skewer_type_info;

/* The public functions, in the order of their names. */
size_t skewer_module_function_count(const skewer_module *module);
const skewer_function_info *skewer_module_function(const skewer_module *module, size_t index);
const skewer_type_info *skewer_function_parameter(const skewer_function_info *function, size_t index);
const skewer_type_info *skewer_function_result(const skewer_function_info *function, size_t index);

#define SKEWER_MAX_RANK 8

/* A view of a buffer, which is not copied. */
typedef struct {
    skewer_type element;
    uint32_t rank;
    /* The element whose subscripts are all zero. */
    void *first;
    int64_t sizes[SKEWER_MAX_RANK];
    /* In elements. */
    int64_t strides[SKEWER_MAX_RANK];
    /* In a result that the function allocated, as a tensor always is, what the caller gives to `free`. */
    void *allocation;
} skewer_memref;

typedef struct {
    skewer_type type;
    union {
        int64_t integer;
        float f32;
        double f64;
        void *pointer;
        skewer_memref memref;
    } as;
} skewer_value;

/* Calls a public function and fills in its results. It fails, without calling, unless the counts, types, sizes and
 * strides agree with the function's type, and each buffer is aligned for its elements and could be in memory. It also
 * fails if the code traps. The code itself is not checked: it must stay within its buffers. */
bool skewer_call(const skewer_module *module, const char *function, const skewer_value *arguments,
                 size_t argument_count, skewer_value *results, size_t result_count);

#ifdef __cplusplus
}
#endif

#endif
