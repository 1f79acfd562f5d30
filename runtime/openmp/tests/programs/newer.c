// OMP_ALLOCATOR_ALL=omp_default_mem_space:alignment=512,pool_size=4096,fallback=null_fb
/* What GCC has added since version 12, called as its code calls it, so that any GCC builds this. */
#include "check.h"

void GOMP_task(void (*)(void *), void *, void *, long, long, _Bool, unsigned, void **, int, void *);
void GOMP_taskwait_depend_nowait(void **), GOMP_add_alloc(void *);
_Bool GOMP_is_alloc(void *);
int omp_in_explicit_task(void);
void *omp_target_memset_async(void *, int, size_t, int, int, omp_depend_t *);
int omp_target_memcpy_async(void *, const void *, size_t, size_t, size_t, int, int, int, omp_depend_t *);

enum { DEPEND = 8, CELLS = 6, TASKS = 600 };

/* Each task folds the cells that it may read into a note, and changes those that it may write. */
static unsigned cells[CELLS], notes[TASKS];
struct step {
    int number, cell, writes;
};

static void take_step(void *data) {
    struct step *step = data;
    if (step->number % 50 == 0) usleep(200);
    for (int cell = 0; cell < CELLS; cell++) {
        if (step->cell != cell && step->cell != CELLS) continue;
        notes[step->number] = notes[step->number] * 31 + cells[cell];
        if (step->writes) cells[cell] = cells[cell] * 7 + step->number;
    }
}

static void run_steps(uint64_t seed, int as_tasks) {
    memset(cells, 0, sizeof cells), memset(notes, 0, sizeof notes);
    for (int number = 0; number < TASKS; number++) {
        struct step step = {number, next_random(&seed) % (CELLS + 1), next_random(&seed) % 2};
        step.writes |= step.cell == CELLS;
        void *dependences[] = {(void *)1, (void *)(long)step.writes, step.cell == CELLS ? NULL : &cells[step.cell]};
        if (as_tasks) GOMP_task(take_step, &step, NULL, sizeof step, 4, 1, DEPEND, dependences, 0, NULL);
        else take_step(&step);
    }
}

static void all_memory_orders_tasks_as_if_serial(void) {
    for (uint64_t seed = 1; seed < 6; seed++) {
        unsigned expected[TASKS];
        run_steps(seed, 0);
        memcpy(expected, notes, sizeof notes);
#pragma omp parallel
#pragma omp single
        run_steps(seed, 1);
        CHECK(!memcmp(expected, notes, sizeof notes));
    }
}

static void copies_are_tasks_with_dependences(void) {
    char first[8] = "", second[8] = "";
    omp_depend_t order;
#pragma omp depobj(order) depend(inout : first)
#pragma omp parallel
#pragma omp single
    {
#pragma omp task depend(depobj : order) shared(first)
        usleep(5000), strcpy(first, "abcdefg"), CHECK(omp_in_explicit_task());
        omp_target_memset_async(first, 'x', 3, -1, 1, &order);
        CHECK(omp_target_memcpy_async(second, first, 6, 0, 2, -1, 0, 1, &order) == 0 && !omp_in_explicit_task());
        GOMP_taskwait_depend_nowait((void *[]){(void *)1, (void *)1, first});
    }
    CHECK(!strcmp(second, "xdefg"));
}

static void the_host_has_three_numbers(void) {
    omp_set_default_device(-1);
    CHECK(omp_get_default_device() == -1);
    for (int *device = (int[]){0, -1, -5, 1}, left = 4; left--; device++) {
        void *block = omp_target_alloc(8, *device);
        CHECK((block != NULL) == (*device != 1));
        omp_target_free(block, *device);
    }
}

static void allocators(void) {
    void *aligned = omp_alloc(3000, omp_null_allocator);
    CHECK(aligned && (uintptr_t)aligned % 512 == 0 && !omp_alloc(3000, omp_null_allocator));
    omp_alloctrait_t traits[] = {{omp_atk_pinned, omp_atv_true}, {omp_atk_alignment, 1 << 14}};
    omp_allocator_handle_t handles[] = {200, 201, omp_init_allocator(omp_default_mem_space, 2, traits)};
    for (int i = 0; i < 3; i++) {
        char *block = omp_realloc(strcpy(omp_alloc(5, handles[i]), "kept"), 9000, handles[i], handles[i]);
        CHECK(!strcmp(block, "kept") && (i < 2 || (uintptr_t)block % (1 << 14) == 0));
        block[8999] = 1;
        omp_free(block, handles[i]);
    }
    GOMP_add_alloc(aligned);
    CHECK(!GOMP_is_alloc(handles) && GOMP_is_alloc(aligned) && !GOMP_is_alloc(aligned));
}

int main(void) {
    all_memory_orders_tasks_as_if_serial();
    copies_are_tasks_with_dependences();
    the_host_has_three_numbers();
    allocators();
}
