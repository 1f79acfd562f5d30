module {
  ssa.func external @collatz(%arg0: i32) -> i32 attributes {skewer.signature = (i32) -> i32} {
    %0 = ssa.constant 0 : i32
    %1 = ssa.constant 1 : i32
    %2 = ssa.constant 3 : i32
    ssa.br ^bb1(%arg0, %0 : i32, i32)
  ^bb1(%3: i32, %4: i32):  // 2 preds: ^bb0, ^bb5
    %5 = ssa.icmp ne %3, %1 : i32
    ssa.cond_br %5, ^bb2, ^bb6
  ^bb2:  // pred: ^bb1
    %6 = ssa.trunc %3 : i32 to i1
    ssa.cond_br %6, ^bb3, ^bb4
  ^bb3:  // pred: ^bb2
    %7 = ssa.mul %3, %2 : i32
    %8 = ssa.add %7, %1 : i32
    ssa.br ^bb5(%8 : i32)
  ^bb4:  // pred: ^bb2
    %9 = ssa.lshr %3, %1 : i32
    ssa.br ^bb5(%9 : i32)
  ^bb5(%10: i32):  // 2 preds: ^bb3, ^bb4
    %11 = ssa.add %4, %1 : i32
    ssa.br ^bb1(%10, %11 : i32, i32)
  ^bb6:  // pred: ^bb1
    ssa.return %4 : i32
  }
  ssa.func external @out_of_order(%arg0: i8) -> i64 attributes {no_inline, skewer.signature = (i8) -> i64} {
    %0 = ssa.constant 10 : i64
    %1 = ssa.constant 100 : i64
    ssa.br ^bb1
  ^bb1:  // pred: ^bb0
    %2 = ssa.sext %arg0 : i8 to i64
    ssa.switch %arg0 : i8, ^bb2(%2 : i64), [-1 : i8, 2 : i8] [^bb2(%0 : i64), ^bb2(%1 : i64)]
  ^bb2(%3: i64):  // 3 preds: ^bb1, ^bb1, ^bb1
    %4 = ssa.add %3, %2 : i64
    ssa.return %4 : i64
  }
  ssa.func external @pick(%arg0: i64) -> i64 attributes {no_inline, skewer.signature = (index) -> index} {
    %0 = ssa.constant 2 : i64
    %1 = ssa.mul %arg0, %arg0 : i64
    %2 = ssa.constant 1 : i64
    ssa.switch %arg0 : i64, ^bb1, [4294967297] [^bb5]
  ^bb1:  // pred: ^bb0
    %3 = ssa.icmp ult %arg0, %0 : i64
    ssa.cond_br %3, ^bb2, ^bb3
  ^bb2:  // pred: ^bb1
    ssa.br ^bb4(%0 : i64)
  ^bb3:  // pred: ^bb1
    ssa.br ^bb4(%1 : i64)
  ^bb4(%4: i64):  // 2 preds: ^bb2, ^bb3
    ssa.br ^bb6(%4 : i64)
  ^bb5:  // pred: ^bb0
    ssa.br ^bb6(%2 : i64)
  ^bb6(%5: i64):  // 2 preds: ^bb4, ^bb5
    ssa.return %5 : i64
  }
  ssa.func external @main() attributes {skewer.signature = () -> ()} {
    %0 = ssa.constant 27 : i32
    %1 = ssa.address_of @collatz
    %2 = ssa.call_indirect %1(%0) : (i32) -> i32
    %3 = ssa.sext %2 : i32 to i64
    ssa.call @printI64(%3) : (i64) -> ()
    ssa.call @printNewline() : () -> ()
    %4 = ssa.constant -1 : i8
    %5 = ssa.call @out_of_order(%4) : (i8) -> i64
    ssa.call @printI64(%5) : (i64) -> ()
    ssa.call @printNewline() : () -> ()
    %6 = ssa.constant 0 : i64
    %7 = ssa.constant 1 : i64
    %8 = ssa.constant 5 : i64
    %9 = ssa.constant 4294967297 : i64
    %10 = ssa.call @pick(%9) : (i64) -> i64
    %11 = ssa.call @pick(%7) : (i64) -> i64
    %12 = ssa.call @pick(%8) : (i64) -> i64
    %13 = ssa.splat %10 : vector<3xi64>
    %14 = ssa.insert %11, %13[%7] : vector<3xi64>
    %15 = ssa.constant 2 : i64
    %16 = ssa.insert %12, %14[%15] : vector<3xi64>
    ssa.call @printOpen() : () -> ()
    %17 = ssa.extract %16[%6] : vector<3xi64>
    ssa.call @printU64(%17) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %18 = ssa.extract %16[%7] : vector<3xi64>
    ssa.call @printU64(%18) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %19 = ssa.extract %16[%15] : vector<3xi64>
    ssa.call @printU64(%19) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printNewline() : () -> ()
    %20 = ssa.constant 6 : i64
    %21 = ssa.constant 0 : i32
    %22 = ssa.constant -3 : i64
    %23 = ssa.constant 7 : i64
    %24 = ssa.constant 63 : i64
    %25 = ssa.constant 10 : i64
    ssa.br ^bb1(%6, %7 : i64, i64)
  ^bb1(%26: i64, %27: i64):  // 2 preds: ^bb0, ^bb3
    ssa.br ^bb2(%7, %27 : i64, i64)
  ^bb2(%28: i64, %29: i64):  // 2 preds: ^bb1, ^bb2
    %30 = ssa.mul %26, %28 : i64
    %31 = ssa.add %29, %30 : i64
    %32 = ssa.add %28, %7 : i64
    %33 = ssa.icmp slt %32, %8 : i64
    ssa.cond_br %33, ^bb2(%32, %31 : i64, i64), ^bb3(%31 : i64)
  ^bb3(%34: i64):  // pred: ^bb2
    %35 = ssa.add %26, %7 : i64
    %36 = ssa.icmp slt %35, %8 : i64
    ssa.cond_br %36, ^bb1(%35, %34 : i64, i64), ^bb4(%34 : i64)
  ^bb4(%37: i64):  // pred: ^bb3
    ssa.call @printU64(%37) : (i64) -> ()
    ssa.call @printNewline() : () -> ()
    %38 = ssa.ashr %37, %24 : i64
    %39 = ssa.xor %37, %38 : i64
    %40 = ssa.udiv %39, %23 : i64
    %41 = ssa.xor %40, %38 : i64
    %42 = ssa.mul %41, %23 : i64
    %43 = ssa.sub %37, %42 : i64
    %44 = ssa.ashr %41, %24 : i64
    %45 = ssa.xor %41, %44 : i64
    %46 = ssa.udiv %45, %8 : i64
    %47 = ssa.xor %46, %44 : i64
    %48 = ssa.mul %47, %8 : i64
    %49 = ssa.sub %41, %48 : i64
    %50 = ssa.mul %43, %25 : i64
    %51 = ssa.add %50, %49 : i64
    %52 = ssa.mul %51, %25 : i64
    %53 = ssa.add %52, %47 : i64
    %54 = ssa.add %37, %37 : i64
    ssa.br ^bb5(%15, %21 : i64, i32)
  ^bb5(%55: i64, %56: i32):  // 2 preds: ^bb4, ^bb7
    %57 = ssa.mul %55, %22 : i64
    ssa.br ^bb6(%6, %56 : i64, i32)
  ^bb6(%58: i64, %59: i32):  // 2 preds: ^bb5, ^bb6
    %60 = ssa.add %57, %58 : i64
    %61 = ssa.trunc %60 : i64 to i32
    %62 = ssa.add %59, %61 : i32
    %63 = ssa.add %58, %15 : i64
    %64 = ssa.icmp slt %63, %8 : i64
    ssa.cond_br %64, ^bb6(%63, %62 : i64, i32), ^bb7(%62 : i32)
  ^bb7(%65: i32):  // pred: ^bb6
    %66 = ssa.add %55, %7 : i64
    %67 = ssa.icmp slt %66, %20 : i64
    ssa.cond_br %67, ^bb5(%66, %65 : i64, i32), ^bb8(%65 : i32)
  ^bb8(%68: i32):  // pred: ^bb7
    %69 = ssa.sext %68 : i32 to i64
    ssa.call @printI64(%69) : (i64) -> ()
    ssa.call @printNewline() : () -> ()
    ssa.call @printU64(%53) : (i64) -> ()
    ssa.call @printNewline() : () -> ()
    ssa.call @printU64(%54) : (i64) -> ()
    ssa.call @printNewline() : () -> ()
    ssa.return
  }
  ssa.func external @printI64(i64)
  ssa.func external @printNewline()
  ssa.func external @printOpen()
  ssa.func external @printU64(i64)
  ssa.func external @printComma()
  ssa.func external @printClose()
}

