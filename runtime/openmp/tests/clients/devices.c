/* Prints what the newer device routines answer. It needs GCC 16. */
#include <omp.h>
#include <stdio.h>

int main(void) {
    int cell = 1, grid[3][4] = {{1, 2, 3, 4}, {5, 6, 7, 8}, {9, 10, 11, 12}}, corner[2][2] = {0};
    for (int *device = (int[]){omp_default_device, omp_initial_device, 0, 1}, left = 4; left--; device++) {
        const char *name = omp_get_uid_from_device(*device);
        printf("%s %d %d %d\n", name ?: "none", omp_get_device_from_uid(name),
               omp_target_is_accessible(&cell, sizeof cell, *device), omp_get_mapped_ptr(&cell, *device) == &cell);
    }
    omp_interop_t object = 5;
#pragma omp interop init(targetsync : object) depend(in : cell)
    for (int property = omp_ipr_first - 1; property <= omp_get_num_interop_properties(object); property++) {
        omp_interop_rc_t outcome;
        long value = omp_get_interop_int(object, property, &outcome);
        printf("%s %ld %d\n", omp_get_interop_name(object, property) ?: "none", value, outcome);
    }
#pragma omp parallel num_threads(3)
#pragma omp single
    {
#pragma omp target device(omp_initial_device) map(cell) nowait depend(inout : omp_all_memory)
        cell += 41;
#pragma omp task depend(inoutset : cell)
        omp_target_memset(grid[0], cell, 4, omp_initial_device);
        omp_target_memcpy_rect_async(corner, grid, sizeof(int), 2, (size_t[]){2, 2}, (size_t[]){0, 0},
                                     (size_t[]){1, 2}, (size_t[]){2, 2}, (size_t[]){3, 4}, 0, 0, 0, NULL);
#pragma omp taskwait
    }
    printf("%d %x %d %d %d\n", object == omp_interop_none, grid[0][0], corner[0][0], corner[1][1], omp_get_max_threads());
}
