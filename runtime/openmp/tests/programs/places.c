// Environment: OMP_PLACES=threads OMP_PROC_BIND=spread
#include "check.h"

static cpu_set_t own_mask(void) {
    cpu_set_t mask;
    CHECK(sched_getaffinity(0, sizeof mask, &mask) == 0);
    return mask;
}

int main(void) {
    cpu_set_t at_load = own_mask();
    int places = omp_get_num_places();
    CHECK(places == CPU_COUNT(&at_load) && omp_get_proc_bind() == omp_proc_bind_spread);
#pragma omp parallel num_threads(places)
    {
        cpu_set_t mask = own_mask();
        int cpu, number = omp_get_thread_num();
        char text[40], expected[40];
        omp_get_place_proc_ids(number, &cpu);
        CHECK(CPU_COUNT(&mask) == 1 && CPU_ISSET(cpu, &mask));
        CHECK(omp_get_place_num() == number && omp_get_partition_num_places() == 1);
        omp_capture_affinity(text, sizeof text, "%0.3n on %{thread_affinity}");
        sprintf(expected, "%03d on %d", number, cpu);
        CHECK(strcmp(text, expected) == 0);
    }
#pragma omp parallel num_threads(2) proc_bind(master)
    CHECK(omp_get_place_num() == 0 && omp_get_partition_num_places() == places);
    CHECK(omp_get_num_procs() == places);
}
