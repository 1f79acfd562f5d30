// Environment: OMP_CANCELLATION=true
#include "check.h"

/* The canceller skips constructs that the others have entered, and the team must be fit for the next region. */
static void a_cancelled_region_releases_its_barriers(int canceller) {
    int passed = 0, count = 0;
#pragma omp parallel
    {
        if (omp_get_thread_num() == canceller % omp_get_num_threads()) {
            usleep(canceller * 20);
#pragma omp cancel parallel
        }
#pragma omp task
        sched_yield();
#pragma omp for schedule(dynamic) nowait
        for (int i = 0; i < 500; i++) continue;
#pragma omp barrier
        ADD(passed, 1);
    }
    CHECK(passed == 0);
#pragma omp parallel
#pragma omp for schedule(dynamic)
    for (int i = 0; i < 500; i++) ADD(count, 1);
    CHECK(count == 500);
}

static void a_cancelled_loop_leaves_the_next_ones_whole(void) {
    int count = 0;
    volatile int never = 0;
#pragma omp parallel
    for (int round = 0; round < 4; round++) {
#pragma omp for schedule(dynamic)
        for (int i = 0; i < 1 << 30; i++) {
#pragma omp cancel for if (i == 100)
        }
        for (int next = 0; next < 3; next++) {
#pragma omp for schedule(dynamic)
            for (int i = 0; i < 500; i++) {
#pragma omp cancel for if (never)
                ADD(count, 1);
            }
        }
    }
    CHECK(count == 6000);
}

/* A combined construct has no barrier of its own for the cancellation to end at. */
static void a_cancelled_parallel_loop_leaves_the_next_region_whole(void) {
    for (int cancels = 1; cancels >= 0; cancels--) {
        int count = 0;
#pragma omp parallel for
        for (int i = 0; i < 100; i++) {
#pragma omp cancel for if (cancels)
            ADD(count, 1);
        }
        CHECK(count == (cancels ? 0 : 100));
    }
}

static void a_cancelled_group_skips_its_waiting_tasks(void) {
    int inside = 0, outside = 0;
#pragma omp parallel
#pragma omp single
    {
#pragma omp taskgroup
        {
#pragma omp task depend(out : inside)
            {
#pragma omp cancel taskgroup
            }
#pragma omp task depend(inout : inside)
            inside++;
        }
#pragma omp task
        outside++;
    }
    CHECK(inside == 0 && outside == 1);
}

int main(void) {
    CHECK(omp_get_cancellation());
    for (int round = 0; round < 20; round++) a_cancelled_region_releases_its_barriers(round);
    a_cancelled_loop_leaves_the_next_ones_whole();
    a_cancelled_parallel_loop_leaves_the_next_region_whole();
    a_cancelled_group_skips_its_waiting_tasks();
}
