// Data, checksums and the clock for C programs. support.mlir does the same arithmetic.
#define _POSIX_C_SOURCE 200809L
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static inline double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static inline void *allocate(size_t bytes, size_t alignment) {
  void *memory;
  if (posix_memalign(&memory, alignment, bytes) != 0) {
    fprintf(stderr, "cannot allocate %zu bytes\n", bytes);
    exit(1);
  }
  return memory;
}

static inline uint64_t advance(uint64_t state) {
  return state * 6364136223846793005u + 1442695040888963407u;
}

static inline double fraction(uint64_t state) { return (double)(int64_t)(state >> 11) * 0x1p-53; }

static inline void print_bits(double value) {
  int64_t bits;
  memcpy(&bits, &value, sizeof bits);
  printf("%" PRId64 "\n", bits);
}

static inline void add_diagonal(double *data, size_t length, size_t stride, double amount) {
  for (size_t i = 0; i < length; i++)
    data[i * stride] += amount;
}

// `Signed` is how MLIR reads an element, `Bits` the signed integer of its width, and `Via` the
// type that a random double passes through on its way to an element.
#define SUPPORT(Type, Signed, Bits, Via)                                                           \
  static inline void fill_##Type(Type *data, size_t count, uint64_t state, double low,             \
                                 double span) {                                                    \
    for (size_t i = 0; i < count; i++) {                                                           \
      state = advance(state);                                                                      \
      data[i] = (Type)(Via)(low + span * fraction(state));                                         \
    }                                                                                              \
  }                                                                                                \
  static inline void print_hash_##Type(const Type *data, size_t count) {                           \
    uint64_t hash = 0;                                                                             \
    for (size_t i = 0; i < count; i++) {                                                           \
      Bits bits;                                                                                   \
      memcpy(&bits, &data[i], sizeof bits);                                                        \
      hash = advance(hash ^ (uint64_t)bits);                                                       \
      hash ^= hash >> 32;                                                                          \
    }                                                                                              \
    printf("%" PRId64 "\n", (int64_t)hash);                                                        \
  }                                                                                                \
  static inline void print_sums_##Type(const Type *data, size_t count, size_t parts) {             \
    for (size_t part = 0; part < parts; part++) {                                                  \
      uint64_t state = 0;                                                                          \
      double sum = 0.0, magnitude = 0.0;                                                           \
      for (size_t i = count * part / parts; i < count * (part + 1) / parts; i++) {                 \
        state = advance(state);                                                                    \
        double term = (1.0 + fraction(state)) * (double)(Signed)data[i];                           \
        sum += term;                                                                               \
        magnitude += fabs(term);                                                                   \
      }                                                                                            \
      print_bits(sum);                                                                             \
      print_bits(magnitude);                                                                       \
    }                                                                                              \
  }

SUPPORT(double, double, int64_t, double)
SUPPORT(float, float, int32_t, double)
SUPPORT(int, int, int32_t, int64_t)
SUPPORT(int16_t, int16_t, int16_t, int64_t)
SUPPORT(int8_t, int8_t, int8_t, int64_t)
SUPPORT(uint8_t, int8_t, int8_t, int64_t)
