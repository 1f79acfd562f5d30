// RUN: %check-execution
// Every initialiser reads the original before any thread, or any team, combines into it.

omp.declare_reduction @again : i32 init {
^bb0(%original: i32):
  omp.yield(%original : i32)
} combiner {
^bb0(%total: i32, %part: i32):
  %sum = arith.addi %total, %part : i32
  omp.yield(%sum : i32)
}

func.func @show_and_reset(%variable: !llvm.ptr) {
  %value = llvm.load %variable : !llvm.ptr -> i32
  vector.print %value : i32
  %ten = arith.constant 10 : i32
  llvm.store %ten, %variable : i32, !llvm.ptr
  return
}

func.func @main() {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %five = arith.constant 5 : i32
  %x = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %one, %x : i32, !llvm.ptr

  // CHECK: {{^}}6{{$}}
  omp.parallel num_threads(%five : i32) reduction(@again %x -> %own : !llvm.ptr) {
    omp.terminator
  }
  call @show_and_reset(%x) : (!llvm.ptr) -> ()

  // CHECK-COUNT-3: {{^}}60{{$}}
  omp.parallel num_threads(%five : i32) {
    omp.wsloop schedule(dynamic) reduction(@again %x -> %own : !llvm.ptr) {
      omp.loop_nest (%i) : i32 = (%zero) to (%five) step (%one) {
        omp.yield
      }
    }
    omp.terminator
  }
  call @show_and_reset(%x) : (!llvm.ptr) -> ()

  omp.parallel num_threads(%five : i32) {
    omp.sections reduction(@again %x -> %own : !llvm.ptr) {
      omp.section {
      ^bb0(%same: !llvm.ptr):
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  call @show_and_reset(%x) : (!llvm.ptr) -> ()

  omp.teams num_teams(%five : i32 to %five : i32) reduction(@again %x -> %own : !llvm.ptr) {
    omp.terminator
  }
  call @show_and_reset(%x) : (!llvm.ptr) -> ()
  return
}
