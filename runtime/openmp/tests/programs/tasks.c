// Environment: OMP_MAX_TASK_PRIORITY=9
#include "check.h"

static int fibonacci(int n) {
    int a, b;
    if (n < 2) return n;
#pragma omp task shared(a) final(n < 4)
    a = fibonacci(n - 1);
#pragma omp task shared(b) if (n % 3)
    b = fibonacci(n - 2);
#pragma omp taskwait
    return a + b;
}

static void grow(int depth, int *leaves) {
    if (depth == 0) ADD(*leaves, 1);
    for (int i = 0; i < 2 && depth > 0; i++) {
#pragma omp task if (depth % 4)
        grow(depth - 1, leaves);
    }
}

static void each_kind_of_wait_sees_its_tasks_done(void) {
    for (int round = 0; round < 10; round++) {
        int by_barrier = 0, by_end = 0, size = omp_get_max_threads();
#pragma omp parallel
        {
            int by_group = 0;
            CHECK(fibonacci(14) == 377);
#pragma omp taskgroup
            grow(7, &by_group);
            CHECK(by_group == 128);
            grow(7, &by_barrier);
#pragma omp barrier
            CHECK(by_barrier == 128 * size);
            grow(7, &by_end);
        }
        CHECK(by_end == 128 * size);
    }
}

/* The maker never reaches a scheduling point, so a thread that has finished the region must come back. */
static void finished_threads_return_for_late_tasks(void) {
    for (int round = 0; round < 12; round++) {
        int ran = 0;
#pragma omp parallel num_threads(3)
        if (omp_get_thread_num() == round % 3) {
            usleep(round * 50);
#pragma omp task
            ADD(ran, 1);
            AWAIT(ran, 1);
        }
        CHECK(ran == 1);
    }
}

static void random_dependences_give_the_serial_result(void) {
    unsigned cells[40] = {0}, serial[40] = {0};
    omp_depend_t object;
    uint64_t seed = 4;
#pragma omp parallel
#pragma omp single
    for (int step = 0; step < 12000; step++) {
        int to = next_random(&seed) % 40, from = next_random(&seed) % 40, kind = next_random(&seed) % 1000;
        serial[to] = serial[to] * 3 + serial[from] + step;
        if (kind < 100) {
#pragma omp depobj(object) depend(in : cells[from])
#pragma omp task depend(depobj : object) depend(inout : cells[to])
            cells[to] = cells[to] * 3 + cells[from] + step;
#pragma omp depobj(object) destroy
        } else {
#pragma omp task depend(in : cells[from]) depend(inout : cells[to]) if (kind != 500) priority(kind % 50 == 0)
            cells[to] = cells[to] * 3 + cells[from] + step;
        }
        if (kind == 999) {
#pragma omp taskwait depend(in : cells[to])
            CHECK(cells[to] == serial[to]);
        }
    }
    CHECK(memcmp(cells, serial, sizeof cells) == 0);
}

static void one_writer_releases_more_readers_than_a_deque_holds(void) {
    int value = 0, all_made = 0, sum = 0;
#pragma omp parallel
#pragma omp single
    {
#pragma omp task depend(out : value)
        {
            AWAIT(all_made, 1);
            value = 2;
        }
        for (int i = 0; i < 1000; i++) {
#pragma omp task depend(in : value)
            ADD(sum, value);
        }
        ADD(all_made, 1);
    }
    CHECK(sum == 2000);
}

/* If a waiting task's thread ran one of its siblings, that would wait for ever for the lock. */
static void a_waiting_task_runs_only_its_descendants(void) {
    omp_lock_t lock;
    int total = 0;
    omp_init_lock(&lock);
#pragma omp parallel
    for (int i = 0; i < 30; i++) {
#pragma omp task
        {
            omp_set_lock(&lock);
            total += fibonacci(6);
#pragma omp taskyield
            omp_unset_lock(&lock);
        }
    }
    CHECK(total == 8 * 30 * omp_get_max_threads());
}

static int fulfilled;

static void *fulfil_later(void *event) {
    usleep(2000);
    fulfilled = 1;
    omp_fulfill_event((omp_event_handle_t)event);
    return NULL;
}

static void detach_and_wait(void) {
    omp_event_handle_t event;
    pthread_t thread;
    int seen = 0;
    fulfilled = 0;
#pragma omp task detach(event) depend(out : fulfilled) shared(seen)
    seen = -1;
#pragma omp task depend(in : fulfilled) shared(seen)
    seen = fulfilled;
    pthread_create(&thread, NULL, fulfil_later, (void *)event);
#pragma omp taskwait
    CHECK(seen == 1);
    pthread_join(thread, NULL);
}

static void a_foreign_thread_completes_a_detached_task(void) {
    detach_and_wait();
#pragma omp parallel
#pragma omp single
    detach_and_wait();
}

static void higher_priorities_run_first(void) {
    int order = 0;
#pragma omp parallel num_threads(1)
    for (int i = 1; i <= 4; i++) {
#pragma omp task priority(i * 3 % 5)
        order = order * 10 + i * 3 % 5;
    }
    CHECK(order == 4321);
}

static void task_loops_divide_as_asked(void) {
    int sizes[100] = {0}, first = -1;
    long sum = 0;
#pragma omp parallel
#pragma omp single
    {
#pragma omp taskloop grainsize(strict : 30) firstprivate(first)
        for (int i = 0; i < 100; i++) sizes[first = first < 0 ? i : first]++;
#pragma omp taskloop num_tasks(7) reduction(+ : sum)
        for (unsigned long long i = ULLONG_MAX; i > ULLONG_MAX - 100; i--) sum += ULLONG_MAX - i;
#pragma omp taskloop reduction(+ : sum)
        for (int i = 0; i < sizes[1]; i++) sum++;
    }
    CHECK(sizes[0] == 30 && sizes[30] == 30 && sizes[60] == 30 && sizes[90] == 10 && sum == 4950);
}

/* The scope's copies must outlast the constructs inside it. */
static void task_reductions_nest(void) {
    int by_region = 0, by_scope = 0, by_loop = 0;
#pragma omp parallel reduction(task, + : by_region)
#pragma omp scope reduction(task, + : by_scope)
    for (int round = 0; round < 3; round++) {
#pragma omp for reduction(task, + : by_loop) schedule(dynamic)
        for (int i = 0; i < 50; i++) {
#pragma omp task in_reduction(+ : by_region, by_scope, by_loop)
            {
                by_region += 1, by_loop += 3;
#pragma omp task in_reduction(+ : by_scope)
                by_scope += 2;
            }
        }
    }
    CHECK(by_region == 150 && by_scope == 300 && by_loop == 450);
}

static void large_and_aligned_data_is_copied_at_creation(void) {
#pragma omp parallel
    for (int i = 0; i < 100; i++) {
        struct { _Alignas(256) int values[300]; } data = {.values[299] = i};
#pragma omp task firstprivate(data)
        {
            void *volatile address = &data;
            CHECK((uintptr_t)address % 256 == 0 && data.values[299] == i);
        }
    }
}

static void walk(long left, long *visited) {
    if (left == 0)
        return;
#pragma omp task
    ADD(*visited, 1);
#pragma omp task
    walk(left - 1, visited);
}

/* A team of one has nobody to empty its queue. In a larger one, the waiter must know its remote descendants. */
static void a_long_chain_of_tasks_needs_no_deep_stack(void) {
    for (int threads = 1; threads <= 2; threads++) {
        long visited = 0;
#pragma omp parallel num_threads(threads)
#pragma omp single
        {
#pragma omp taskgroup
            walk(100000, &visited);
            CHECK(visited == 100000);
        }
    }
}

int main(void) {
    each_kind_of_wait_sees_its_tasks_done();
    finished_threads_return_for_late_tasks();
    random_dependences_give_the_serial_result();
    one_writer_releases_more_readers_than_a_deque_holds();
    a_waiting_task_runs_only_its_descendants();
    a_foreign_thread_completes_a_detached_task();
    a_long_chain_of_tasks_needs_no_deep_stack();
    higher_priorities_run_first();
    task_loops_divide_as_asked();
    task_reductions_nest();
    large_and_aligned_data_is_copied_at_creation();
}
