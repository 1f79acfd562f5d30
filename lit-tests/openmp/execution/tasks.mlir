// RUN: %check-execution
// Reductions over tasks, and the dependences that flang's own build cannot compile.

omp.declare_reduction @product : i64 init {
^bb0(%mold: i64):
  %one = arith.constant 1 : i64
  omp.yield(%one : i64)
} combiner {
^bb0(%a: i64, %b: i64):
  %product = arith.muli %a, %b : i64
  omp.yield(%product : i64)
}

func.func @scale(%cell: !llvm.ptr, %by: i64) {
  %old = llvm.load %cell : !llvm.ptr -> i64
  %new = arith.muli %old, %by : i64
  llvm.store %new, %cell : i64, !llvm.ptr
  return
}

func.func @show(%cell: !llvm.ptr) {
  %x = llvm.load %cell : !llvm.ptr -> i64
  vector.print %x : i64
  return
}

// Each task names the copy of the one that made it.
func.func @factorial(%cell: !llvm.ptr, %n: i64) {
  %one = arith.constant 1 : i64
  %more = arith.cmpi sgt, %n, %one : i64
  scf.if %more {
    omp.task in_reduction(@product %cell -> %own : !llvm.ptr) {
      %less = arith.subi %n, %one : i64
      func.call @factorial(%own, %less) : (!llvm.ptr, i64) -> ()
      func.call @scale(%own, %n) : (!llvm.ptr, i64) -> ()
      omp.terminator
    }
  }
  return
}

func.func @main() {
  %one = arith.constant 1 : i64
  %two = arith.constant 2 : i64
  %ten = arith.constant 10 : i64
  %three = arith.constant 3 : i32
  %a = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  %b = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  llvm.store %two, %a : i64, !llvm.ptr
  llvm.store %one, %b : i64, !llvm.ptr
  omp.parallel num_threads(%three : i32) {
    omp.single {
      // CHECK: 7257600
      // CHECK-NEXT: 2
      omp.taskgroup task_reduction(@product %a -> %x, @product %b -> %y : !llvm.ptr, !llvm.ptr) {
        func.call @factorial(%x, %ten) : (!llvm.ptr, i64) -> ()
        func.call @factorial(%y, %two) : (!llvm.ptr, i64) -> ()
        omp.terminator
      }
      func.call @show(%a) : (!llvm.ptr) -> ()
      func.call @show(%b) : (!llvm.ptr) -> ()

      // CHECK-NEXT: 725760
      omp.taskloop grainsize(strict, %two : i64) reduction(@product %b -> %own : !llvm.ptr) {
        omp.loop_nest (%i) : i64 = (%one) to (%ten) step (%one) {
          func.call @scale(%own, %i) : (!llvm.ptr, i64) -> ()
          omp.yield
        }
      }
      func.call @show(%b) : (!llvm.ptr) -> ()

      // CHECK-NEXT: 3628800
      omp.task depend(taskdependout -> %a : !llvm.ptr) {
        llvm.store %one, %a : i64, !llvm.ptr
        omp.terminator
      }
      scf.for %i = %one to %ten step %one : i64 {
        omp.task depend(taskdependin -> %b : !llvm.ptr, taskdependmutexinoutset -> %a : !llvm.ptr) {
          func.call @scale(%a, %i) : (!llvm.ptr, i64) -> ()
          omp.terminator
        }
      }
      omp.task depend(taskdependinoutset -> %a : !llvm.ptr) {
        func.call @scale(%a, %ten) : (!llvm.ptr, i64) -> ()
        omp.terminator
      }
      omp.taskwait depend(taskdependin -> %a : !llvm.ptr)
      func.call @show(%a) : (!llvm.ptr) -> ()
      omp.terminator
    }
    omp.terminator
  }

  // With no team at all.
  // CHECK-NEXT: 1451520
  omp.taskgroup task_reduction(@product %b -> %x : !llvm.ptr) {
    func.call @factorial(%x, %two) : (!llvm.ptr, i64) -> ()
    omp.terminator
  }
  call @show(%b) : (!llvm.ptr) -> ()
  return
}
