// Native only: qemu-user has threads of its own, and ignores limits on memory.
#include "check.h"

#include <dirent.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

static int team_size(int requested) {
    int size = 0;
#pragma omp parallel num_threads(requested)
#pragma omp task
    ADD(size, 1);
    return size;
}

static int count_threads(int (*counts)(int thread_id)) {
    int total = 0;
    DIR *folder = opendir("/proc/self/task");
    for (struct dirent *entry; (entry = readdir(folder));) total += atoi(entry->d_name) && counts(atoi(entry->d_name));
    closedir(folder);
    return total;
}

static int exists(int thread_id) { return thread_id > 0; }

static int is_asleep(int thread_id) {
    char path[64], state = 0;
    sprintf(path, "/proc/self/task/%d/stat", thread_id);
    FILE *file = fopen(path, "r");
    CHECK(file && fscanf(file, "%*d %*s %c", &state) == 1);
    fclose(file);
    return state == 'S';
}

static void idle_workers_sleep_and_no_affinity_is_set(void) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_sched_setaffinity, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
    };
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules}) == 0);
    for (int round = 0; round < 3; round++) {
        CHECK(team_size(2) == 2);
        while (count_threads(is_asleep) < 1) usleep(100);
    }
}

static void in_child(void (*test)(void)) {
    int status = -1;
    pid_t child = fork();
    if (child == 0) test(), exit(0);
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void regions_work(void) { CHECK(team_size(3) == 3); }

static void regions_and_forks_work(void) {
    regions_work();
    in_child(regions_work);
}

static void too_few_threads_give_a_smaller_team(void) {
    long pages = 0;
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(fscanf(file, "%ld", &pages) == 1);
    struct rlimit limit = {pages * getpagesize() + (40 << 20), RLIM_INFINITY};
    CHECK(setrlimit(RLIMIT_AS, &limit) == 0);
    int size = team_size(5000);
    CHECK(size >= 1 && size < 5000);
}

static void *foreign_thread(void *unused) {
    omp_set_num_threads(3);
    for (int round = 0; round < 10; round++) CHECK(team_size(omp_get_max_threads()) == 3);
    return unused;
}

static void foreign_threads_take_their_workers_with_them(void) {
    pthread_t threads[12];
    CHECK(omp_pause_resource_all(omp_pause_hard) == 0);
    for (int i = 0; i < 12; i++) CHECK(pthread_create(&threads[i], NULL, foreign_thread, NULL) == 0);
    for (int i = 0; i < 12; i++) pthread_join(threads[i], NULL);
    while (count_threads(exists) > 1) usleep(100);
}

static void *use_every_kind_of_memory(void *unused) {
    static int cells[50];
    for (int size = 1; size < 4; size++) {
#pragma omp parallel for num_threads(size) schedule(dynamic) reduction(task, + : cells[0])
        for (int i = 1; i < 50; i++) {
#pragma omp taskgroup
#pragma omp task depend(inout : cells[i])
#pragma omp task depend(inout : cells[i])
            cells[i]++;
        }
    }
    return unused;
}

static void memory_stays_flat(void) {
    size_t before = 0;
    for (int round = 0; round < 100; round++) {
        pthread_t thread;
        if (round == 20) before = mallinfo2().uordblks;
        CHECK(pthread_create(&thread, NULL, use_every_kind_of_memory, NULL) == 0 && pthread_join(thread, NULL) == 0);
    }
    CHECK(mallinfo2().uordblks < before + 8192);
}

static void a_child_without_its_team_does_not_hang(void) {
#pragma omp parallel num_threads(2)
    {
        int status = 0;
        pid_t child = fork();
        if (child == 0) close(STDERR_FILENO);
        else CHECK(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 1);
#pragma omp barrier
#pragma omp barrier
    }
}

static omp_event_handle_t late_event;

static void *fulfil_later(void *unused) {
    usleep(20000);
    omp_fulfill_event(late_event);
    return unused;
}

static void waiting_tasks_run_at_exit(void) {
    static int cell;
    omp_event_handle_t event;
    pthread_t thread;
#pragma omp task detach(event) depend(out : cell)
    cell = 1;
#pragma omp task depend(in : cell)
    _exit(cell != 1);
    late_event = event;
    CHECK(pthread_create(&thread, NULL, fulfil_later, NULL) == 0);
    exit(1);
}

static size_t most_in_use;

static void extend_chain(int left) {
    if (left == 0) most_in_use = mallinfo2().uordblks;
    else
#pragma omp task
        extend_chain(left - 1);
}

static void a_chain_of_tasks_needs_little_memory(void) {
#pragma omp parallel num_threads(2)
#pragma omp single
    {
#pragma omp taskgroup
        extend_chain(200000);
        CHECK(most_in_use > 0 && most_in_use < 4 << 20);
    }
}

int main(void) {
    in_child(idle_workers_sleep_and_no_affinity_is_set);
    a_child_without_its_team_does_not_hang();
    in_child(waiting_tasks_run_at_exit);
    a_chain_of_tasks_needs_little_memory();
    in_child(regions_and_forks_work);
    in_child(too_few_threads_give_a_smaller_team);
    foreign_threads_take_their_workers_with_them();
    memory_stays_flat();
}
