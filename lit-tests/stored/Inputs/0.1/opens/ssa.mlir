module {
  ssa.global internal @table {alignment = 8 : i64, constant, data = "\01\02", pointers = [[8, @print, 4]], size = 16 : i64}
  ssa.global external @errno {alignment = 4 : i64, size = 4 : i64, thread_local}
  ssa.constructor @start {priority = 101 : i64}
  ssa.func external @print(!ssa.ptr) -> i32 attributes {variadic}
  ssa.func weak @start() {
    %0 = ssa.address_of @table
    %1 = ssa.call @print(%0, %0) : (!ssa.ptr, !ssa.ptr) -> i32
    %2 = ssa.call_indirect %0(%0, %1) {fixed = 1 : i64} : (!ssa.ptr, i32) -> i32
    ssa.return
  }
  ssa.func internal @branches(%arg0: i1, %arg1: i8) -> i8 {
    ssa.cond_br %arg0, ^bb1, ^bb2(%arg1 : i8)
  ^bb1:  // pred: ^bb0
    ssa.switch %arg1 : i8, ^bb3, [1 : i8, -1 : i8] [^bb4, ^bb5]
  ^bb2(%0: i8):  // 2 preds: ^bb0, ^bb3
    ssa.return %0 : i8
  ^bb3:  // pred: ^bb1
    ssa.br ^bb2(%arg1 : i8)
  ^bb4:  // pred: ^bb1
    ssa.unreachable
  ^bb5:  // pred: ^bb1
    ssa.trap "gave up"
  }
  ssa.func internal @integers(%arg0: i24, %arg1: vector<3xi16>) {
    %0 = ssa.constant 5 : i24
    %1 = ssa.undefined : i24
    %2 = ssa.add %arg0, %0 : i24
    %3 = ssa.sub %arg0, %0 : i24
    %4 = ssa.mul %arg0, %0 : i24
    %5 = ssa.smulhi %arg0, %0 : i24
    %6 = ssa.umulhi %arg0, %0 : i24
    %7 = ssa.sdiv %arg0, %0 : i24
    %8 = ssa.udiv %arg0, %0 : i24
    %9 = ssa.srem %arg0, %0 : i24
    %10 = ssa.urem %arg0, %0 : i24
    %11 = ssa.and %arg0, %0 : i24
    %12 = ssa.or %arg0, %0 : i24
    %13 = ssa.xor %arg0, %0 : i24
    %14 = ssa.shl %arg0, %0 : i24
    %15 = ssa.lshr %arg0, %0 : i24
    %16 = ssa.ashr %arg0, %0 : i24
    %17 = ssa.smin %arg0, %0 : i24
    %18 = ssa.smax %arg0, %0 : i24
    %19 = ssa.umin %arg0, %0 : i24
    %20 = ssa.umax %arg0, %0 : i24
    %21 = ssa.abs %arg1 : vector<3xi16>
    %22 = ssa.clz %arg1 : vector<3xi16>
    %23 = ssa.ctz %arg1 : vector<3xi16>
    %24 = ssa.popcount %arg1 : vector<3xi16>
    %25 = ssa.byteswap %arg1 : vector<3xi16>
    %26 = ssa.bitreverse %arg1 : vector<3xi16>
    %27 = ssa.icmp ule %arg1, %21 : vector<3xi16>
    %28 = ssa.select %27, %arg1, %21 : vector<3xi1>, vector<3xi16>
    ssa.return
  }
  ssa.func internal @floats(%arg0: f32, %arg1: f32) {
    %0 = ssa.fadd %arg0, %arg1 {fastmath = #arith.fastmath<contract>} : f32
    %1 = ssa.fsub %arg0, %arg1 : f32
    %2 = ssa.fmul %arg0, %arg1 : f32
    %3 = ssa.fdiv %arg0, %arg1 : f32
    %4 = ssa.minimum %arg0, %arg1 : f32
    %5 = ssa.maximum %arg0, %arg1 : f32
    %6 = ssa.minnum %arg0, %arg1 : f32
    %7 = ssa.maxnum %arg0, %arg1 : f32
    %8 = ssa.copysign %arg0, %arg1 : f32
    %9 = ssa.fneg %arg0 : f32
    %10 = ssa.fabs %arg0 : f32
    %11 = ssa.sqrt %arg0 : f32
    %12 = ssa.floor %arg0 : f32
    %13 = ssa.ceil %arg0 : f32
    %14 = ssa.ftrunc %arg0 : f32
    %15 = ssa.roundeven %arg0 : f32
    %16 = ssa.fma %arg0, %arg1, %0 : f32
    %17 = ssa.fcmp uno %arg0, %arg1 : f32
    ssa.return
  }
  ssa.func internal @casts(%arg0: i64, %arg1: f32) {
    %0 = ssa.trunc %arg0 : i64 to i1
    %1 = ssa.zext %arg0 : i64 to i128
    %2 = ssa.sext %arg0 : i64 to i65
    %3 = ssa.fptrunc %arg1 : f32 to bf16
    %4 = ssa.fpext %arg1 : f32 to f64
    %5 = ssa.fptosi %arg1 : f32 to i8
    %6 = ssa.fptoui %arg1 : f32 to i8
    %7 = ssa.sitofp %arg0 : i64 to f16
    %8 = ssa.uitofp %arg0 : i64 to f64
    %9 = ssa.bitcast %arg0 : i64 to vector<2xf32>
    %10 = ssa.inttoptr %arg0 : i64 to !ssa.ptr
    %11 = ssa.ptrtoint %10 : !ssa.ptr to i64
    ssa.return
  }
  ssa.func internal @vectors(%arg0: i32, %arg1: i64) {
    %0 = ssa.constant dense<[1, 2]> : vector<2xi32>
    %1 = ssa.splat %arg0 : vector<2xi32>
    %2 = ssa.extract %0[%arg1] : vector<2xi32>
    %3 = ssa.insert %2, %1[%arg1] : vector<2xi32>
    %4 = ssa.shuffle %0, %3 [3, -1, 0] : vector<2xi32> to vector<3xi32>
    ssa.return
  }
  ssa.func internal @memory(%arg0: i64) attributes {variadic} {
    %0 = ssa.stack_save
    %1 = ssa.alloca %arg0 align 16
    %2 = ssa.ptr_add %1, %arg0
    ssa.va_start %1
    %3 = ssa.load %2 {scope = 3 : i64} : f64
    ssa.store %3, %1 : f64
    ssa.prefetch %2
    %4 = ssa.atomic_load acquire %1 : i32
    ssa.atomic_store release %4, %1 : i32
    %5 = ssa.atomic_rmw umax relaxed %1, %4 : i32
    %6 = ssa.compare_exchange acq_rel %1, %4, %5 : i32
    ssa.fence seq_cst
    ssa.stack_restore %0
    ssa.return
  }
}

