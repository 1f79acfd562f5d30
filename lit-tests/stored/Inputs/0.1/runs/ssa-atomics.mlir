module {
  ssa.global internal @cell {alignment = 8 : i64, data = "", size = 8 : i64}
  ssa.func external @printI64(i64)
  ssa.func external @printNewline()
  ssa.func internal @show(%arg0: i16) {
    %0 = ssa.sext %arg0 : i16 to i64
    ssa.call @printI64(%0) : (i64) -> ()
    ssa.call @printNewline() : () -> ()
    ssa.return
  }
  ssa.func external @main() {
    %0 = ssa.address_of @cell
    %1 = ssa.constant 7 : i16
    %2 = ssa.atomic_rmw exchange seq_cst %0, %1 : i16
    ssa.call @show(%2) : (i16) -> ()
    %3 = ssa.constant 5 : i16
    %4 = ssa.atomic_rmw add seq_cst %0, %3 : i16
    ssa.call @show(%4) : (i16) -> ()
    %5 = ssa.constant 20 : i16
    %6 = ssa.atomic_rmw sub seq_cst %0, %5 : i16
    ssa.call @show(%6) : (i16) -> ()
    %7 = ssa.constant -3 : i16
    %8 = ssa.atomic_rmw and seq_cst %0, %7 : i16
    ssa.call @show(%8) : (i16) -> ()
    %9 = ssa.constant 127 : i16
    %10 = ssa.atomic_rmw nand seq_cst %0, %9 : i16
    ssa.call @show(%10) : (i16) -> ()
    %11 = ssa.constant 8 : i16
    %12 = ssa.atomic_rmw or seq_cst %0, %11 : i16
    ssa.call @show(%12) : (i16) -> ()
    %13 = ssa.constant -1 : i16
    %14 = ssa.atomic_rmw xor seq_cst %0, %13 : i16
    ssa.call @show(%14) : (i16) -> ()
    %15 = ssa.constant -2 : i16
    %16 = ssa.atomic_rmw smin seq_cst %0, %15 : i16
    ssa.call @show(%16) : (i16) -> ()
    %17 = ssa.constant 9 : i16
    %18 = ssa.atomic_rmw umin seq_cst %0, %17 : i16
    ssa.call @show(%18) : (i16) -> ()
    %19 = ssa.constant -5 : i16
    %20 = ssa.atomic_rmw umax seq_cst %0, %19 : i16
    ssa.call @show(%20) : (i16) -> ()
    %21 = ssa.constant 3 : i16
    %22 = ssa.atomic_rmw smax seq_cst %0, %21 : i16
    ssa.call @show(%22) : (i16) -> ()
    %23 = ssa.compare_exchange acq_rel %0, %3, %5 : i16
    %24 = ssa.compare_exchange acq_rel %0, %23, %9 : i16
    ssa.call @show(%24) : (i16) -> ()
    ssa.fence seq_cst
    %25 = ssa.atomic_load acquire %0 : i16
    ssa.call @show(%25) : (i16) -> ()
    %26 = ssa.constant 2.000000e+00 : f32
    ssa.atomic_store release %26, %0 : f32
    %27 = ssa.atomic_load relaxed %0 : f32
    %28 = ssa.fptosi %27 : f32 to i16
    ssa.call @show(%28) : (i16) -> ()
    ssa.return
  }
}

