/* Prints the nanoseconds that one call of a small nest takes. The argument is "scale SIDE" or "relax SIDE", or
   "woken SIDE" for a scale whose workers have gone to sleep. */
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { LONGEST = 1024, STEPS = 50 };
static double cells[2][LONGEST * LONGEST];

__attribute__((noinline)) void scale(int n, double to[restrict n][n], double from[restrict n][n]) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) to[i][j] = from[i][j] * 3 + 1;
}

__attribute__((noinline)) void relax(int n, double a[restrict n][n], double b[restrict n][n]) {
    for (int step = 0; step < STEPS; step++) {
        for (int i = 1; i < n - 1; i++)
            for (int j = 0; j < n; j++) b[i][j] = (a[i - 1][j] + a[i + 1][j]) * 0.5;
        for (int i = 1; i < n - 1; i++)
            for (int j = 0; j < n; j++) a[i][j] = (b[i - 1][j] + b[i + 1][j]) * 0.5;
    }
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e9 + time.tv_nsec;
}

static double after_sleeping(int side) {
    double total = 0;
    for (int call = 0; call < STEPS; call++) {
        usleep(2000);
        double start = now();
        scale(side, (void *)cells[0], (void *)cells[1]);
        total += now() - start;
    }
    return total / STEPS;
}

int main(int count, char **arguments) {
    int side;
    char name[16];
    if (count != 2 || sscanf(arguments[1], "%15s %d", name, &side) != 2 || side > LONGEST) return 2;
    if (!strcmp(name, "woken")) return printf("%f\n", after_sleeping(side)) < 0;
    void (*nest)(int, double (*)[], double (*)[]) = strcmp(name, "scale") ? relax : scale;
    long calls = 0;
    double start = now();
    do {
        for (int call = 0; call < 100; call++) nest(side, (void *)cells[0], (void *)cells[1]);
        calls += 100;
    } while (now() - start < 1e8);
    printf("%f\n", (now() - start) / calls);
}
