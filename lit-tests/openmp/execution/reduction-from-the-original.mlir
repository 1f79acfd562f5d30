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

// The part is on the heap, and is twice the original.
omp.declare_reduction @doubled : !llvm.ptr init {
^bb0(%original: !llvm.ptr):
  %bytes = arith.constant 4 : i64
  %part = llvm.call @malloc(%bytes) : (i64) -> !llvm.ptr
  %value = llvm.load %original : !llvm.ptr -> i32
  %twice = arith.addi %value, %value : i32
  llvm.store %twice, %part : i32, !llvm.ptr
  omp.yield(%part : !llvm.ptr)
} combiner {
^bb0(%total: !llvm.ptr, %part: !llvm.ptr):
  %left = llvm.load %total : !llvm.ptr -> i32
  %right = llvm.load %part : !llvm.ptr -> i32
  %sum = arith.addi %left, %right : i32
  llvm.store %sum, %total : i32, !llvm.ptr
  omp.yield(%total : !llvm.ptr)
} cleanup {
^bb0(%part: !llvm.ptr):
  llvm.call @free(%part) : (!llvm.ptr) -> ()
  omp.yield
}

llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)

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

  // Each team triples its part, which must hold nothing of the others: 10 + 5 * 60, and 1 + 5 * 1.
  // CHECK: {{^}}310{{$}}
  // CHECK-NEXT: {{^}}6{{$}}
  %three = arith.constant 3 : i32
  %y = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %one, %y : i32, !llvm.ptr
  omp.teams num_teams(%five : i32 to %five : i32)
      reduction(byref @doubled %x -> %own, @again %y -> %other : !llvm.ptr, !llvm.ptr) {
    %part = llvm.load %own : !llvm.ptr -> i32
    %tripled = arith.muli %part, %three : i32
    llvm.store %tripled, %own : i32, !llvm.ptr
    omp.terminator
  }
  call @show_and_reset(%x) : (!llvm.ptr) -> ()
  call @show_and_reset(%y) : (!llvm.ptr) -> ()
  return
}
