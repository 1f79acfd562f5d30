// RUN: skewer-opt %s --split-input-file --skewer-outline-omp | FileCheck %s
// RUN: skewer-opt %s --split-input-file --skewer-outline-omp | skewer-opt --split-input-file --skewer-lower-omp | FileCheck %s --check-prefix=CALLS

// Constants and cheap values are made again; the rest is captured, and loaded once.
// CHECK-LABEL: func.func @captures(
// CHECK: gomp.parallel @captures.omp_parallel.0 threads %{{.*}} captures %arg1, %arg0 : index, memref<8x8xf32>
// CHECK: func.func private @captures.omp_parallel.0(%[[N:.*]]: index, %[[A:.*]]: memref<8x8xf32>)
// CHECK-DAG: arith.constant 2.0
// CHECK-DAG: arith.subi %[[N]]
// CHECK: call @omp_get_thread_num
// CHECK: scf.for
// CHECK-NEXT: memref.store
// CHECK: call @GOMP_barrier
// CALLS-LABEL: func.func @captures(
// CALLS: llvm.alloca {{.*}} !llvm.struct<(i64, struct<(ptr, ptr, i64, array<2 x i64>, array<2 x i64>)>)>
// CALLS: call @GOMP_parallel(
// CALLS: func.func private @captures.omp_parallel.0(%arg0: !llvm.ptr)
// CALLS: unrealized_conversion_cast {{.*}} to memref<8x8xf32>
// CALLS: scf.for
// CALLS-NOT: llvm.load
// CALLS: return
func.func @captures(%a: memref<8x8xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %two = arith.constant 2.0 : f32
  %last = arith.subi %n, %c1 : index
  omp.parallel {
    omp.wsloop {
      omp.loop_nest (%i) : index = (%c0) to (%n) step (%c1) {
        memref.store %two, %a[%last, %i] : memref<8x8xf32>
        omp.yield
      }
    }
    omp.terminator
  }
  return
}

// -----

// A local that cannot change travels by value. One that is written, or whose address is known elsewhere, does not.
// CHECK-LABEL: func.func @by_value(
// CHECK: gomp.parallel {{.*}} : i32, memref<i32>, memref<i32>{{$}}
func.func private @keep(memref<i32>)
func.func @by_value(%n: i32) {
  %fixed = memref.alloca() : memref<i32>
  %written = memref.alloca() : memref<i32>
  %escaped = memref.alloca() : memref<i32>
  memref.store %n, %fixed[] : memref<i32>
  call @keep(%escaped) : (memref<i32>) -> ()
  omp.parallel {
    %a = memref.load %fixed[] : memref<i32>
    memref.store %a, %written[] : memref<i32>
    %b = memref.load %escaped[] : memref<i32>
    memref.store %b, %written[] : memref<i32>
    omp.terminator
  }
  return
}

// -----

// A team begins with its first loop or sections, if the sender knows their size.
// CHECK-LABEL: func.func @combined(
// CHECK: gomp.parallel_loop {{.*}} nonmonotonic_dynamic count
// CHECK: gomp.parallel_sections {{.*}} count 1
// CHECK: gomp.parallel @
// CALLS-LABEL: func.func @combined(
// CALLS: call @GOMP_parallel_loop_nonmonotonic_dynamic(
// CALLS: call @GOMP_parallel_sections(
// CALLS: call @GOMP_parallel(
// CALLS-NOT: _start(
// CALLS: call @GOMP_sections_next(
// CALLS: call @GOMP_loop_guided_start(
func.func @combined(%n: i32, %bound: memref<i32>) {
  %c1 = arith.constant 1 : i32
  omp.parallel {
    omp.wsloop schedule(dynamic) {
      omp.loop_nest (%i) : i32 = (%c1) to (%n) step (%c1) {
        omp.yield
      }
    }
    omp.terminator
  }
  omp.parallel {
    omp.sections {
      omp.section {
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  omp.parallel {
    %m = memref.load %bound[] : memref<i32>
    omp.wsloop schedule(guided, monotonic) {
      omp.loop_nest (%i) : i32 = (%c1) to (%m) step (%c1) {
        omp.yield
      }
    }
    omp.terminator
  }
  return
}

// -----

// A scalar is copied by capturing it. Anything else needs a copy function, and a second record.
omp.private {type = firstprivate} @scalar : i32 copy {
^bb0(%from: !llvm.ptr, %to: !llvm.ptr):
  %v = llvm.load %from : !llvm.ptr -> i32
  llvm.store %v, %to : i32, !llvm.ptr
  omp.yield(%to : !llvm.ptr)
}
omp.private {type = firstprivate} @array : !llvm.array<4 x i32> copy {
^bb0(%from: !llvm.ptr, %to: !llvm.ptr):
  %v = llvm.load %from : !llvm.ptr -> !llvm.array<4 x i32>
  llvm.store %v, %to : !llvm.array<4 x i32>, !llvm.ptr
  omp.yield(%to : !llvm.ptr)
}
// CHECK-LABEL: func.func @copies(
// CHECK: %[[V:.*]] = llvm.load %arg0
// CHECK: gomp.task {{.*}} captures %[[V]] : i32{{$}}
// CHECK: gomp.task {{.*}} setup_captures %arg0 : !llvm.ptr {setup = @copies.omp_task_setup.1, storage = !llvm.struct<(array<4 x i32>, ptr)>}
// CALLS: func.func private @copies.omp_task_setup.1(%arg0: !llvm.ptr, %arg1: !llvm.ptr)
func.func @copies(%p: !llvm.ptr) {
  omp.task private(@scalar %p -> %own : !llvm.ptr) {
    omp.terminator
  }
  omp.task private(@array %p -> %own : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

// Every barrier of a cancellable region, implied ones too, is a way out.
// CHECK-LABEL: func.func private @cancelled.omp_parallel.0(
// CHECK: call @GOMP_cancel(
// CHECK: cf.br ^[[EXIT:bb[0-9]+]]
// CHECK: call @GOMP_single_start(
// CHECK: call @GOMP_barrier_cancel(
// CHECK: cf.br ^[[EXIT]]
// CHECK: call @GOMP_taskgroup_start(
// CHECK: call @GOMP_barrier_cancel(
// CHECK: call @GOMP_taskgroup_end(
// CHECK-NEXT: cf.br ^[[EXIT]]
func.func @cancelled(%now: i1) {
  omp.parallel {
    omp.cancel cancellation_construct_type(parallel) if(%now)
    omp.single {
      omp.terminator
    }
    omp.taskgroup {
      omp.barrier
      omp.terminator
    }
    omp.terminator
  }
  return
}
