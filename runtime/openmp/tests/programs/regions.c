#include "check.h"

/* Sizes on both sides of one and two levels of the barrier's and the start's trees. */
static void barriers_publish_writes_at_every_team_size(void) {
    static const int sizes[] = {2, 1, 8, 9, 3, 65, 75, 2};
    for (int index = 0; index < 8; index++) {
        int size = sizes[index], slots[75] = {0};
#pragma omp parallel num_threads(size)
        for (int round = 1; round <= 5; round++) {
            CHECK(omp_get_num_threads() == size);
            slots[omp_get_thread_num()] = round;
#pragma omp barrier
            for (int other = 0; other < size; other++) CHECK(slots[other] == round);
#pragma omp barrier
        }
    }
}

static int kept;
#pragma omp threadprivate(kept)

static void threadprivate_data_survives_between_regions(void) {
#pragma omp parallel
    kept = 100 + omp_get_thread_num();
    for (int round = 0; round < 200; round++) {
        if (round % 50 == 0) usleep(1000);
#pragma omp parallel if (round % 3)
        CHECK(kept == 100 + omp_get_thread_num());
    }
}

static void nested_teams_know_their_ancestors(void) {
    int leaves = 0;
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
    {
        int outer = omp_get_thread_num();
        omp_set_num_threads(2 + outer);
#pragma omp parallel
#pragma omp parallel num_threads(4)
        {
            CHECK(omp_get_level() == 3 && omp_get_active_level() == 2 && omp_get_num_threads() == 1);
            CHECK(omp_get_ancestor_thread_num(1) == outer && omp_get_team_size(2) == 2 + outer);
            CHECK(omp_get_team_size(0) == 1 && omp_get_team_size(4) == -1);
            ADD(leaves, 1);
        }
    }
    omp_set_max_active_levels(1);
    CHECK(leaves == 5 && !omp_in_parallel());
}

static void single_and_sections_run_once(void) {
    int singles = 0, sections[2] = {0};
#pragma omp parallel
    for (int round = 0; round < 100; round++) {
        int copy = -1;
#pragma omp single nowait
        ADD(singles, 1);
#pragma omp sections nowait
        {
            ADD(sections[0], 1);
#pragma omp section
            ADD(sections[1], 1);
        }
#pragma omp single copyprivate(copy)
        copy = round;
        CHECK(copy == round);
    }
    CHECK(singles == 100 && sections[0] == 100 && sections[1] == 100);
}

static void locks_exclude(void) {
    long unnamed = 0, named = 0, simple = 0, nested = 0;
    long double wide = 0;
    omp_lock_t lock;
    omp_nest_lock_t nest;
    omp_init_lock(&lock);
    omp_init_nest_lock(&nest);
#pragma omp parallel for
    for (int i = 0; i < 20000; i++) {
#pragma omp critical
        if (++unnamed % 5000 == 0) usleep(500);
#pragma omp critical(other)
        named++;
#pragma omp atomic
        wide += 1;
        omp_set_lock(&lock);
        CHECK(!omp_test_lock(&lock));
        simple++;
        omp_unset_lock(&lock);
        omp_set_nest_lock(&nest);
        CHECK(omp_test_nest_lock(&nest) == 2);
        omp_unset_nest_lock(&nest);
        nested++;
        omp_unset_nest_lock(&nest);
    }
    CHECK(unnamed == 20000 && named == 20000 && wide == 20000 && simple == 20000 && nested == 20000);
    omp_destroy_lock(&lock);
    omp_destroy_nest_lock(&nest);
}

static void a_target_region_is_a_new_initial_thread(void) {
#pragma omp parallel num_threads(2)
    {
        int array[2] = {1, 2}, size = 0;
#pragma omp target firstprivate(array) map(from : size) thread_limit(3)
        {
            CHECK(omp_get_level() == 0 && omp_is_initial_device() && array[1] == 2);
            array[1] = 7;
#pragma omp parallel num_threads(5)
#pragma omp single
            size = omp_get_num_threads();
        }
        CHECK(array[1] == 2 && size == 3 && omp_get_level() == 1);
    }
}

static void every_team_of_a_league_runs(void) {
    int seen = 0;
#pragma omp teams num_teams(3) thread_limit(2)
#pragma omp parallel num_threads(4)
    {
        CHECK(omp_get_num_teams() == 3);
        ADD(seen, 1 << 4 * omp_get_team_num());
    }
    CHECK(seen == 0x222 && omp_get_num_teams() == 1 && omp_get_thread_limit() == INT_MAX);
}

static int rounds_up(void) {
    volatile float one = 1, tiny = 1e-20f;
    return one + tiny > one;
}

static void set_rounding_up(int on) {
#ifdef __x86_64__
    __builtin_ia32_ldmxcsr(on ? 0x5f80 : 0x1f80);
#else
    __builtin_aarch64_set_fpcr(on << 22);
#endif
}

static void workers_keep_their_float_mode_until_the_leaders_changes(void) {
    for (int on = 1; on >= 0; on--) {
        set_rounding_up(on);
#pragma omp parallel
        CHECK(rounds_up() == on);
    }
    for (int on = 1; on >= 0; on--) {
#pragma omp parallel
        set_rounding_up(on && omp_get_thread_num() > 0);
#pragma omp parallel
        CHECK(rounds_up() == (on && omp_get_thread_num() > 0));
    }
}

int main(void) {
    workers_keep_their_float_mode_until_the_leaders_changes();
    barriers_publish_writes_at_every_team_size();
    threadprivate_data_survives_between_regions();
    nested_teams_know_their_ancestors();
    single_and_sections_run_once();
    locks_exclude();
    a_target_region_is_a_new_initial_thread();
    every_team_of_a_league_runs();
}
