#include "check.h"

static omp_allocator_handle_t pool_of_100(omp_uintptr_t fallback) {
    omp_alloctrait_t traits[] = {{omp_atk_alignment, 512}, {omp_atk_pool_size, 100}, {omp_atk_fallback, fallback}};
    return omp_init_allocator(omp_default_mem_space, 3, traits);
}

static void a_pool_counts_what_is_live(void) {
    omp_allocator_handle_t pool = pool_of_100(omp_atv_null_fb);
    char *volatile first = omp_calloc(6, 10, pool);
    CHECK(first && (uintptr_t)first % 512 == 0 && first[59] == 0);
    CHECK(omp_alloc(60, pool) == NULL);
    first[59] = 9;
    first = omp_realloc(first, 100, omp_null_allocator, omp_null_allocator);
    CHECK(first && first[59] == 9 && omp_alloc(1, pool) == NULL);
    omp_free(first, omp_null_allocator);
    CHECK((first = omp_alloc(100, pool)) != NULL);
    omp_free(first, pool);
    omp_destroy_allocator(pool);
}

static void a_full_pool_falls_back_and_bad_requests_fail(void) {
    omp_allocator_handle_t pool = pool_of_100(omp_atv_default_mem_fb);
    volatile size_t huge = SIZE_MAX / 2;
    void *volatile memory = omp_alloc(1000, pool);
    CHECK(memory && (uintptr_t)memory % 512 == 0);
    CHECK(omp_calloc(huge, 4, pool) == NULL);
    CHECK(pool_of_100(12345) == omp_null_allocator);
    omp_free(memory, pool);
    omp_destroy_allocator(pool);
}

static void a_rectangle_is_copied_between_arrays(void) {
    int from[3][4] = {{0}, {0, 0, 1, 2}, {0, 0, 3, 4}}, to[2][3] = {0}, expected[2][3] = {{0, 1, 2}, {0, 3, 4}};
    int host = omp_get_initial_device();
    size_t volume[] = {2, 2}, to_at[] = {0, 1}, from_at[] = {1, 2}, to_shape[] = {2, 3}, from_shape[] = {3, 4};
    CHECK(!omp_target_memcpy_rect(to, from, sizeof(int), 2, volume, to_at, from_at, to_shape, from_shape, host, host));
    CHECK(memcmp(to, expected, sizeof to) == 0);
    CHECK(omp_target_memcpy(to, from, 4, 0, 0, host + 1, host) != 0);
}

int main(void) {
    a_pool_counts_what_is_live();
    a_full_pool_falls_back_and_bad_requests_fail();
    a_rectangle_is_copied_between_arrays();
}
