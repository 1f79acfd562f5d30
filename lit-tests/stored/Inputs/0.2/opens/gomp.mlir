module {
  func.func @launches(%arg0: i1, %arg1: index, %arg2: !llvm.ptr) {
    gomp.nest @f if %arg0
    gomp.nest @f if %arg0 captures %arg1, %arg2 : index, !llvm.ptr
    omp.parallel {
      omp.terminator
    } {skewer.nest}
    return
  }
}

