// The memory that the driver fills and the kernels work on. prelude.f90 declares the same.
enum { LENGTH = 32768, MOST_ROWS = 512, RECORDS = 8192 };

struct job {
  int n, m, flag;
  // Where a, b, c and d start among the reals, and table, starts and bins among the integers.
  int reals[4], integers[3];
  int rows[MOST_ROWS], others[MOST_ROWS], lengths[MOST_ROWS];
  double scale;
};

struct point {
  double x, y;
  int tag, unused;
};

extern struct job job;
extern double reals[6 * LENGTH], work[32], shared[32], results[4];
extern int integers[3 * LENGTH];
extern struct point points[RECORDS], marks[RECORDS];
extern _Complex double z[RECORDS], w[RECORDS];

// Runs a kernel on several jobs, and prints a hash of all memory after each.
void check(long seed, void (*kernel)(void), int may_overlap);
void check_all(void);
// Says where a kernel gave up.
void stopped(int at);
