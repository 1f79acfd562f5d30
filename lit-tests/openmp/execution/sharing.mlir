// RUN: %check-execution
// Data clauses on memrefs, and the default clause.

omp.private {type = firstprivate} @copied : i32 copy {
^bb0(%from: memref<?xi32>, %to: memref<?xi32>):
  memref.copy %from, %to : memref<?xi32> to memref<?xi32>
  omp.yield(%to : memref<?xi32>)
}

omp.declare_reduction @sum : i32 init {
^bb0(%mold: i32):
  %zero = arith.constant 0 : i32
  omp.yield(%zero : i32)
} combiner {
^bb0(%a: i32, %b: i32):
  %sum = arith.addi %a, %b : i32
  omp.yield(%sum : i32)
}

func.func @add(%to: memref<i32>, %x: i32) {
  omp.atomic.update %to : memref<i32> {
  ^bb0(%old: i32):
    %new = arith.addi %old, %x : i32
    omp.yield(%new : i32)
  }
  return
}

func.func @show(%cell: memref<i32>) {
  %x = memref.load %cell[] : memref<i32>
  vector.print %x : i32
  return
}

func.func @main() {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %ten = arith.constant 10 : i32
  %total = memref.alloca() : memref<i32>
  %list = memref.alloc(%c3) : memref<?xi32>
  memref.store %zero, %total[] : memref<i32>
  memref.store %ten, %list[%c2] : memref<?xi32>

  // Each of 3 threads adds 10 + 1.
  // CHECK: 33
  omp.parallel num_threads(%three : i32) private(@copied %list -> %own : memref<?xi32>) reduction(@sum %total -> %part : memref<i32>) {
    %x = memref.load %own[%c2] : memref<?xi32>
    %y = arith.addi %x, %one : i32
    memref.store %y, %own[%c2] : memref<?xi32>
    omp.barrier
    %z = memref.load %own[%c2] : memref<?xi32>
    memref.store %z, %part[] : memref<i32>
    omp.terminator
  }
  call @show(%total) : (memref<i32>) -> ()

  // Each task sees the list and the counter as they were when it was made: 10 + 0 + 1, and 0 + 1 + 2.
  // CHECK-NEXT: 47
  %counter = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  omp.parallel num_threads(%three : i32) {
    omp.single {
      scf.for %i = %zero to %three step %one : i32 {
        llvm.store %i, %counter : i32, !llvm.ptr
        omp.task {
          gomp.shared %total : memref<i32>
          %x = memref.load %list[%c2] : memref<?xi32>
          %y = llvm.load %counter : !llvm.ptr -> i32
          %sum = arith.addi %x, %y : i32
          func.call @add(%total, %sum) : (memref<i32>, i32) -> ()
          omp.terminator
        } {gomp.default = #gomp.default<"firstprivate">}
        memref.store %i, %list[%c2] : memref<?xi32>
      }
      omp.terminator
    }
    omp.terminator
  }
  call @show(%total) : (memref<i32>) -> ()

  // A default inside a default: the task copies its thread's copy, and neither original changes.
  // CHECK-NEXT: 77
  // CHECK-NEXT: 2
  omp.parallel num_threads(%three : i32) {
    gomp.shared %total : memref<i32>
    llvm.store %ten, %counter : i32, !llvm.ptr
    omp.task {
      gomp.shared %total : memref<i32>
      %x = llvm.load %counter : !llvm.ptr -> i32
      func.call @add(%total, %x) : (memref<i32>, i32) -> ()
      omp.terminator
    } {gomp.default = #gomp.default<"firstprivate">}
    llvm.store %zero, %counter : i32, !llvm.ptr
    omp.terminator
  } {gomp.default = #gomp.default<"private">}
  call @show(%total) : (memref<i32>) -> ()
  %kept = llvm.load %counter : !llvm.ptr -> i32
  vector.print %kept : i32

  // A linear variable ends as the last iteration leaves it: 77 + 9 * 3 + 1.
  // CHECK-NEXT: 105
  omp.parallel num_threads(%three : i32) {
    omp.wsloop linear(%total = %three : memref<i32>) schedule(dynamic) {
      omp.loop_nest (%i) : i32 = (%zero) to (%ten) step (%one) {
        func.call @add(%total, %one) : (memref<i32>, i32) -> ()
        omp.yield
      }
    } {linear_var_types = [i32]}
    omp.terminator
  }
  call @show(%total) : (memref<i32>) -> ()
  memref.dealloc %list : memref<?xi32>
  return
}
