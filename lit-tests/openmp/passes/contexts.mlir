// RUN: skewer-opt %s --skewer-outline-omp=describe=true --verify-diagnostics -o /dev/null

func.func @tree() {
  // expected-remark @below {{'omp.parallel' at depth 0, cancellable}}
  omp.parallel {
    // expected-remark @below {{'omp.cancel' at depth 1, in a parallel region}}
    omp.cancel cancellation_construct_type(parallel)
    // expected-remark-re @below {{'omp.parallel' at depth 1, in a parallel region{{$}}}}
    omp.parallel {
      // expected-remark @below {{'omp.cancellation_point' at depth 2, in a parallel region}}
      omp.cancellation_point cancellation_construct_type(parallel)
      omp.terminator
    }
    omp.terminator
  }
  return
}
