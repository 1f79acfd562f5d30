module {
  func.func @launches(%arg0: i32, %arg1: index, %arg2: i1, %arg3: !llvm.ptr) {
    gomp.parallel @f threads %arg0
    gomp.parallel @f threads %arg0 captures %arg1, %arg3 : index, !llvm.ptr {placement = "spread"}
    gomp.parallel_loop @f threads %arg0 nonmonotonic_guided count %arg1 chunk %arg1 captures %arg2 : i1
    gomp.parallel_sections @f threads %arg0 count 3
    gomp.teams @f teams %arg0 thread_limit %arg0 captures %arg3 : !llvm.ptr
    gomp.task @f if %arg2 final %arg2 priority %arg0
    gomp.task @f if %arg2 final %arg2 priority %arg0 depend %arg3 detach %arg3 captures %arg1 : index setup_captures %arg3 : !llvm.ptr {setup = @g, storage = i64}
    gomp.taskloop @f count %arg1 strict_grainsize %arg1 if %arg2 final %arg2 priority %arg0 captures %arg3 : !llvm.ptr
    omp.parallel {
      gomp.shared %arg1, %arg3 : index, !llvm.ptr
      omp.terminator
    } {gomp.default = #gomp.default<"none">}
    return
  }
}

