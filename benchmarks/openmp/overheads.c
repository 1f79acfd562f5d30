/* The cost of OpenMP's constructs, in the manner of the EPCC microbenchmarks: each is repeated around a tiny body.
 * The body's own cost is not subtracted, so no ratio between runtimes is inflated by a small difference of differences.
 *
 * Usage: overheads CONSTRUCT. Prints the nanoseconds of wall time and of CPU time that one repetition takes. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define SHORTEST_RUN_SECONDS 0.04
#define CHUNKS_PER_LOOP 2048

static void body(void) {
    for (int i = 0; i < 16; i++) __asm__ volatile("");
}

static void check(int holds) {
    if (!holds) abort();
}

/* Each of these repeats its construct about `count` times, and returns exactly how often. */

static long region(long count) {
    for (long i = 0; i < count; i++) {
#pragma omp parallel
        body();
    }
    return count;
}

static long barrier(long count) {
#pragma omp parallel
    for (long i = 0; i < count; i++) {
        body();
#pragma omp barrier
    }
    return count;
}

static long dynamic_chunk(long count) {
    long loops = count / CHUNKS_PER_LOOP + 1, done = 0;
#pragma omp parallel reduction(+ : done)
    for (long loop = 0; loop < loops; loop++) {
#pragma omp for schedule(dynamic, 1)
        for (long i = 0; i < CHUNKS_PER_LOOP; i++) body(), done++;
    }
    check(done == loops * CHUNKS_PER_LOOP);
    return done;
}

static long critical(long count) {
    long done = 0;
#pragma omp parallel for schedule(static)
    for (long i = 0; i < count; i++) {
#pragma omp critical
        body(), done++;
    }
    check(done == count);
    return count;
}

static long reduction(long count) {
    long sum = 0;
    for (long i = 0; i < count; i++) {
#pragma omp parallel reduction(+ : sum)
        body(), sum++;
    }
    check(sum == count * omp_get_max_threads());
    return count;
}

static long task(long count) {
#pragma omp parallel
#pragma omp single
    for (long i = 0; i < count; i++) {
#pragma omp task
        body();
    }
    return count;
}

/* The number of tasks in the call tree of Fibonacci number `n`. */
static long tree(int n) {
    if (n < 2) return 0;
    long left, right;
#pragma omp task shared(left)
    left = tree(n - 1);
#pragma omp task shared(right)
    right = tree(n - 2);
#pragma omp taskwait
    return left + right + 2;
}

static long recursive_tasks(long count) {
    long done = 0;
#pragma omp parallel
#pragma omp single
    while (done < count) {
        long tasks = tree(22);
        check(tasks == 57312);
        done += tasks;
    }
    return done;
}

static const struct {
    const char *name;
    long (*run)(long);
} constructs[] = {
    {"region", region},       {"barrier", barrier}, {"dynamic chunk", dynamic_chunk},     {"critical", critical},
    {"reduction", reduction}, {"task", task},       {"recursive tasks", recursive_tasks},
};

static double seconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

/* Raises the count until a run is long enough. The shorter runs, and the first long one, are the warm-up. */
static void measure(long (*run)(long)) {
    for (long count = 64, long_runs = 0;;) {
        double wall = seconds(CLOCK_MONOTONIC), cpu = seconds(CLOCK_PROCESS_CPUTIME_ID);
        long done = run(count);
        wall = seconds(CLOCK_MONOTONIC) - wall, cpu = seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu;
        if (wall < SHORTEST_RUN_SECONDS) {
            count = wall < SHORTEST_RUN_SECONDS / 8 ? 4 * done : 1 + done * 1.2 * SHORTEST_RUN_SECONDS / wall;
        } else if (++long_runs == 2) {
            printf("%f %f\n", wall / done * 1e9, cpu / done * 1e9);
            return;
        }
    }
}

int main(int argc, char **argv) {
    for (size_t i = 0; argc == 2 && i < sizeof constructs / sizeof *constructs; i++) {
        if (strcmp(argv[1], constructs[i].name) == 0) {
            measure(constructs[i].run);
            return 0;
        }
    }
    fprintf(stderr, "usage: %s CONSTRUCT\n", argv[0]);
    return 2;
}
