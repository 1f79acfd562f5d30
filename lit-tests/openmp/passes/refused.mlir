// RUN: skewer-opt %s --split-input-file --skewer-lower-omp --verify-diagnostics

func.func @offloading() {
  // expected-error @below {{'omp.target' op is not supported: Skewer does not offload}}
  omp.target {
    omp.terminator
  }
  return
}

// -----

func.func @allocate(%allocator: i64, %p: !llvm.ptr) {
  // expected-error @below {{has an 'allocate' clause, which is not supported}}
  omp.parallel allocate(%allocator : i64 -> %p : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

omp.declare_reduction @sum : i32 init {
^bb0(%mold: i32):
  omp.yield(%mold : i32)
} combiner {
^bb0(%a: i32, %b: i32):
  omp.yield(%a : i32)
}
func.func @task_modifier(%p: !llvm.ptr) {
  // expected-error @below {{has a reduction with the 'task' modifier, which is not supported}}
  omp.parallel reduction(mod: task, @sum %p -> %own : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

func.func @endless(%n: i32) {
  %c0 = arith.constant 0 : i32
  // expected-error @below {{the step of a loop cannot be 0}}
  omp.wsloop {
    omp.loop_nest (%i) : i32 = (%c0) to (%n) step (%c0) {
      omp.yield
    }
  }
  return
}

// -----

func.func @shallow_doacross(%n: i32) {
  // expected-error @below {{has ordered(2), so its nest must have that many loops}}
  omp.wsloop ordered(2) {
    omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
      omp.yield
    }
  }
  return
}

// -----

// expected-note @below {{it is declared here}}
func.func private @GOMP_barrier(i32)
func.func @name_taken() {
  // expected-error @below {{OpenMP needs '@GOMP_barrier' to be a function of type '() -> ()'}}
  omp.barrier
  return
}

// -----

func.func private @use(tensor<4xf32>)
func.func @tensor(%t: tensor<4xf32>) {
  // expected-error @below {{OpenMP cannot keep a value of type 'tensor<4xf32>' in memory}}
  omp.parallel {
    func.call @use(%t) : (tensor<4xf32>) -> ()
    omp.terminator
  }
  return
}

// -----

func.func private @body(%x: i64) {
  return
}
func.func @wrong_body(%n: i32) {
  // expected-error @below {{'@body' must be a private func.func of type '(i32) -> ()', with a body}}
  gomp.parallel @body threads %n captures %n : i32
  return
}

// -----

llvm.mlir.global internal @total(0 : i32) : i32
func.func @default_none(%listed: memref<i32>) {
  %c1 = arith.constant 1 : i32
  // expected-note @below {{it is defined here}}
  %local = llvm.alloca %c1 x i32 {bindc_name = "local"} : (i32) -> !llvm.ptr
  // expected-note @below {{it is defined here}}
  %global = llvm.mlir.addressof @total : !llvm.ptr
  // expected-error @below {{uses 'local': default(none) needs a clause for it}}
  // expected-error @below {{uses '@total': default(none) needs a clause for it}}
  omp.parallel {
    gomp.shared %listed : memref<i32>
    memref.store %c1, %listed[] : memref<i32>
    // expected-note @below {{and used here}}
    llvm.store %c1, %local : i32, !llvm.ptr
    // expected-note @below {{and used here}}
    llvm.store %c1, %global : i32, !llvm.ptr
    omp.terminator
  } {gomp.default = #gomp.default<"none">}
  return
}

// -----

// expected-note @below {{it is defined here}}
func.func @unknown_size(%p: !llvm.ptr) {
  // expected-error-re @below {{uses argument 0 of type '!llvm.ptr' at {{.*}}: its size is not known}}
  omp.task {
    // expected-note @below {{and used here}}
    %v = llvm.load %p : !llvm.ptr -> i32
    omp.terminator
  } {gomp.default = #gomp.default<"firstprivate">}
  return
}

// -----

func.func @default_on_single() {
  // expected-error @below {{cannot have a 'gomp.default'}}
  omp.single {
    omp.terminator
  } {gomp.default = #gomp.default<"private">}
  return
}

// -----

omp.private {type = private} @on_stack : i32 init {
^bb0(%mold: !llvm.ptr, %unused: !llvm.ptr):
  %size = llvm.load %mold : !llvm.ptr -> i32
  // expected-note @below {{it is allocated here}}
  %copy = llvm.alloca %size x i32 : (i32) -> !llvm.ptr
  omp.yield(%copy : !llvm.ptr)
}
func.func @short_lived_copy(%p: !llvm.ptr) {
  // expected-error @below {{a task's private copy cannot be on the stack of the thread that makes the task}}
  omp.task private(@on_stack %p -> %own : !llvm.ptr) {
    omp.terminator
  }
  return
}
