// What lets one source build in every variant.
//
//   -DN=2000 ...           constant sizes
//   -DRUNTIME_SIZES        the sizes are leading `int` parameters
//   -DRESTRICT=restrict    the arrays are declared not to overlap
#ifndef KERNEL_H
#define KERNEL_H

#include <math.h>
#include <stdint.h>

#ifdef RUNTIME_SIZES
#define SIZES(...) __VA_ARGS__,
#else
#define SIZES(...)
#endif

#ifndef RESTRICT
#define RESTRICT
#endif

static inline int min(int a, int b) { return a < b ? a : b; }
static inline int max(int a, int b) { return a > b ? a : b; }

#endif
