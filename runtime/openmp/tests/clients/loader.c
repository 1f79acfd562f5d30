/* Built without OpenMP: loads the runtime, uses it from a thread, and unloads it while the workers are alive. */
#include "../programs/check.h"

#include <dlfcn.h>

static void count(void *total) { ADD(*(int *)total, 1); }

static void *load_and_use(void *unused) {
    void *library = dlopen("libgomp.so.1", RTLD_NOW);
    CHECK(library);
    void (*parallel)(void (*)(void *), void *, unsigned, unsigned) = dlvsym(library, "GOMP_parallel", "GOMP_4.0");
    int total = 0;
    parallel(count, &total, 3, 0);
    CHECK(total == 3);

    /* The oldest nestable lock has 8 bytes. */
    struct { int lock[2], neighbour[2]; } old = {{-1, -1}, {7, 7}};
    void (*init)(void *) = dlvsym(library, "omp_init_nest_lock", "OMP_1.0");
    int (*test)(void *) = dlvsym(library, "omp_test_nest_lock", "OMP_1.0");
    init(old.lock);
    CHECK(test(old.lock) == 1 && test(old.lock) == 2 && old.neighbour[0] == 7 && old.neighbour[1] == 7);
    CHECK(dlclose(library) == 0);
    return unused;
}

int main(void) {
    for (int round = 0; round < 10; round++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, load_and_use, NULL) == 0 && pthread_join(thread, NULL) == 0);
        load_and_use(NULL);
    }
    puts("unloaded");
}
