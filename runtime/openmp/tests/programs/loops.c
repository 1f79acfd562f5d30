#include "check.h"

#define MOST 3000

static void use_random_schedule(uint64_t *seed, unsigned modifier) {
    static const int chunks[] = {0, 1, 1, 2, 7, 1000};
    omp_set_schedule((1 + next_random(seed) % 4) | modifier, chunks[next_random(seed) % 6]);
}

static void each_iteration_runs_once_and_the_last_sets_lastprivate(void) {
    uint64_t seed = 1;
    for (int round = 0; round < 150; round++) {
        int count = next_random(&seed) % (round % 3 ? MOST : 12), last = -1, runs[MOST] = {0};
        use_random_schedule(&seed, 0);
#pragma omp parallel for schedule(runtime) lastprivate(last)
        for (int i = 3 * count; i > 0; i -= 3) {
            ADD(runs[i / 3 - 1], 1);
            last = i;
            if (i % 1024 == 0) sched_yield();
        }
        for (int i = 0; i < MOST; i++) CHECK(runs[i] == (i < count));
        CHECK(count == 0 || last == 3);
    }
}

static void monotonic_and_ordered_keep_their_order(void) {
    uint64_t seed = 2;
    for (int round = 0; round < 20; round++) {
        int next = 0;
        use_random_schedule(&seed, omp_sched_monotonic);
#pragma omp parallel
        {
            int previous = -1;
#pragma omp for schedule(runtime) nowait
            for (int i = 0; i < MOST; i++) CHECK(i > previous), previous = i;
#pragma omp for schedule(runtime) ordered
            for (int i = 0; i < 100; i++) {
                if (i % 4 == 3) continue;
#pragma omp ordered
                CHECK(i - i / 4 == next++);
            }
        }
        CHECK(next == 75);
    }
}

/* The first chunk of some batch waits for all the others, so the rest of that batch has to be stolen. */
static void a_slow_chunk_holds_no_other_back(void) {
    for (int slow = 100; slow < 104; slow++) {
        int done = 0;
#pragma omp parallel for schedule(dynamic) num_threads(2)
        for (int i = 0; i < 1000; i++) {
            if (i == slow) AWAIT(done, 999);
            ADD(done, 1);
        }
        CHECK(done == 1000);
    }
}

#define COUNTS(expected, type, start, test, step, ...)                                \
    {                                                                                 \
        volatile type first = start;                                                  \
        long count = 0;                                                               \
        PRAGMA(omp parallel for schedule(__VA_ARGS__) reduction(+ : count))           \
        for (type i = first; i test; i step) count++;                                 \
        CHECK(count == expected);                                                     \
    }

#define NEAR_THE_ENDS(...)                                                                     \
    COUNTS(100, long, LONG_MAX - 100, < LONG_MAX, ++, __VA_ARGS__)                             \
    COUNTS(50, long, LONG_MIN + 100, > LONG_MIN, -= 2, __VA_ARGS__)                            \
    COUNTS(15, long, LONG_MIN, < 7L << 60, += 1L << 60, __VA_ARGS__)                           \
    COUNTS(100, unsigned long long, ULLONG_MAX - 100, < ULLONG_MAX, ++, __VA_ARGS__)           \
    COUNTS(15, unsigned long long, ULLONG_MAX, > (1ULL << 60) - 1, -= 1ULL << 60, __VA_ARGS__)

static void counters_do_not_overflow(void) {
    NEAR_THE_ENDS(dynamic)
    NEAR_THE_ENDS(monotonic : dynamic, 7)
    NEAR_THE_ENDS(dynamic, LONG_MAX)
    NEAR_THE_ENDS(guided, 3)
    omp_set_schedule(omp_sched_static, INT_MAX);
    NEAR_THE_ENDS(runtime)
}

static void nowait_lets_a_thread_run_far_ahead(void) {
    int leader_done = 0, total = 0;
#pragma omp parallel
    {
        if (omp_get_thread_num() > 0) AWAIT(leader_done, 1);
        for (int loop = 0; loop < 200; loop++) {
#pragma omp for schedule(dynamic) nowait
            for (int i = 0; i < 200; i++) ADD(total, 1);
        }
        ADD(leader_done, 1);
    }
    CHECK(total == 40000);
}

static void a_doacross_wavefront_matches_the_serial_one(void) {
    static unsigned grid[30][20], serial[30][20];
    uint64_t seed = 3;
    for (int i = 1; i < 30; i++)
        for (int j = 1; j < 19; j++) serial[i][j] = 3 * serial[i - 1][j + 1] + serial[i][j - 1] + i;
    for (int round = 0; round < 20; round++) {
        memset(grid, 0, sizeof grid);
        use_random_schedule(&seed, 0);
#pragma omp parallel for schedule(runtime) ordered(2)
        for (int i = 1; i < 30; i++)
            for (int j = 1; j < 19; j++) {
#pragma omp ordered depend(sink : i - 1, j + 1) depend(sink : i, j - 1)
                grid[i][j] = 3 * grid[i - 1][j + 1] + grid[i][j - 1] + i;
#pragma omp ordered depend(source)
            }
        CHECK(memcmp(grid, serial, sizeof grid) == 0);
    }
}

#define ONCE(variable) for (int variable = 0; variable < 1; variable++)

/* The last of ten indices is passed on the stack. */
static void a_deep_doacross_waits_on_its_innermost_index(void) {
    int chain[5][3] = {0};
#pragma omp parallel for schedule(static, 1) ordered(10)
    for (int i = 1; i < 5; i++)
        ONCE(a) ONCE(b) ONCE(c) ONCE(d) ONCE(e) ONCE(f) ONCE(g) ONCE(h)
        for (int j = 0; j < 3; j++) {
#pragma omp ordered depend(sink : i - 1, a, b, c, d, e, f, g, h, j)
            int before = chain[i - 1][j];
            if (i == 1) usleep(1000);
            chain[i][j] = before + 1;
#pragma omp ordered depend(source)
        }
    CHECK(chain[4][0] == 4 && chain[4][1] == 4 && chain[4][2] == 4);
}

static void a_scan_gets_shared_scratch_memory(void) {
    int sum = 0, prefix[100];
#pragma omp parallel for reduction(inscan, + : sum)
    for (int i = 0; i < 100; i++) {
        sum += i;
#pragma omp scan inclusive(sum)
        prefix[i] = sum;
    }
    for (int i = 0; i < 100; i++) CHECK(prefix[i] == i * (i + 1) / 2);
}

int main(void) {
    each_iteration_runs_once_and_the_last_sets_lastprivate();
    monotonic_and_ordered_keep_their_order();
    a_slow_chunk_holds_no_other_back();
    counters_do_not_overflow();
    nowait_lets_a_thread_run_far_ahead();
    a_doacross_wavefront_matches_the_serial_one();
    a_deep_doacross_waits_on_its_innermost_index();
    a_scan_gets_shared_scratch_memory();
}
