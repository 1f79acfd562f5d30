module {
  ssa.func external @printI64(i64)
  ssa.func external @printNewline()
  ssa.func internal @show(%arg0: i64) {
    ssa.call @printI64(%arg0) : (i64) -> ()
    ssa.call @printNewline() : () -> ()
    ssa.return
  }
  ssa.func external @sum_of_list(%arg0: i64) -> i64 {
    %0 = ssa.constant 0 : i64
    %1 = ssa.constant 1 : i64
    %2 = ssa.constant 8 : i64
    %3 = ssa.constant 16 : i64
    %4 = ssa.inttoptr %0 : i64 to !ssa.ptr
    ssa.br ^bb1(%arg0, %4 : i64, !ssa.ptr)
  ^bb1(%5: i64, %6: !ssa.ptr):  // 2 preds: ^bb0, ^bb1
    %7 = ssa.alloca %3 align 8
    %8 = ssa.ptr_add %7, %2
    ssa.store %6, %7 : !ssa.ptr
    ssa.store %5, %8 : i64
    %9 = ssa.sub %5, %1 : i64
    %10 = ssa.icmp ne %9, %0 : i64
    ssa.cond_br %10, ^bb1(%9, %7 : i64, !ssa.ptr), ^bb2(%0, %7 : i64, !ssa.ptr)
  ^bb2(%11: i64, %12: !ssa.ptr):  // 2 preds: ^bb1, ^bb2
    %13 = ssa.ptr_add %12, %2
    %14 = ssa.load %13 : i64
    %15 = ssa.add %11, %14 : i64
    %16 = ssa.load %12 : !ssa.ptr
    %17 = ssa.icmp ne %16, %4 : !ssa.ptr
    ssa.cond_br %17, ^bb2(%15, %16 : i64, !ssa.ptr), ^bb3
  ^bb3:  // pred: ^bb2
    ssa.return %15 : i64
  }
  ssa.func external @restored(%arg0: i64) -> i64 {
    %0 = ssa.constant 0 : i64
    %1 = ssa.constant 1 : i64
    %2 = ssa.constant 255 : i64
    %3 = ssa.constant 1000 : i64
    %4 = ssa.alloca %arg0 align 8
    ssa.store %3, %4 : i64
    %5 = ssa.alloca %1 align 256
    %6 = ssa.ptrtoint %5 : !ssa.ptr to i64
    ssa.br ^bb1(%3, %6 : i64, i64)
  ^bb1(%7: i64, %8: i64):  // 2 preds: ^bb0, ^bb1
    %9 = ssa.stack_save
    %10 = ssa.alloca %arg0 align 256
    ssa.store %7, %10 : i64
    %11 = ssa.ptrtoint %10 : !ssa.ptr to i64
    %12 = ssa.or %8, %11 : i64
    ssa.stack_restore %9
    %13 = ssa.sub %7, %1 : i64
    %14 = ssa.icmp ne %13, %0 : i64
    ssa.cond_br %14, ^bb1(%13, %12 : i64, i64), ^bb2
  ^bb2:  // pred: ^bb1
    %15 = ssa.and %12, %2 : i64
    %16 = ssa.load %4 : i64
    %17 = ssa.add %15, %16 : i64
    ssa.return %17 : i64
  }
  ssa.func external @main() {
    %0 = ssa.constant 100 : i64
    %1 = ssa.call @sum_of_list(%0) : (i64) -> i64
    ssa.call @show(%1) : (i64) -> ()
    %2 = ssa.constant 100000 : i64
    %3 = ssa.call @restored(%2) : (i64) -> i64
    ssa.call @show(%3) : (i64) -> ()
    ssa.return
  }
}

