/* What the test programs share. Each runs its cases at whatever team size the environment gives it. */
#define _GNU_SOURCE
#include <limits.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECK(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: %s is false\n", __FILE__, __LINE__, #condition), abort()))
#define PRAGMA(...) _Pragma(#__VA_ARGS__)

#define ADD(counter, amount) __atomic_add_fetch(&(counter), amount, __ATOMIC_SEQ_CST)

/* Waits outside the runtime, so that no task is run meanwhile. */
#define AWAIT(counter, value) \
    while (__atomic_load_n(&(counter), __ATOMIC_SEQ_CST) < (value)) usleep(20)

static inline unsigned next_random(uint64_t *state) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return *state >> 33;
}
