/* Prints the default team size, and the stack sizes of a worker and of a plain C thread. */
#include "../programs/check.h"

static void *stack_size(void *size) {
    pthread_attr_t attributes;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstacksize(&attributes, size);
    return NULL;
}

int main(void) {
    size_t worker, plain;
    pthread_t thread;
#pragma omp parallel num_threads(2)
#pragma omp masked filter(1)
    stack_size(&worker);
    pthread_create(&thread, NULL, stack_size, &plain);
    pthread_join(thread, NULL);
    printf("%d %zu %zu\n", omp_get_max_threads(), worker, plain);
}
