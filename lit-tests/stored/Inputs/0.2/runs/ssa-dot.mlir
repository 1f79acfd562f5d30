module {
  ssa.func external @main() attributes {skewer.signature = () -> ()} {
    %0 = ssa.constant dense<[-2147450881, 16909060, -1, 2139127936]> : vector<4xi32>
    %1 = ssa.constant dense<[196610, -84281096, -1, -2139127937]> : vector<4xi32>
    %2 = ssa.dot halfwords %0, %1 : vector<4xi32>
    %3 = ssa.dot bytes %0, %1 : vector<4xi32>
    %4 = ssa.dot mixed_bytes %0, %1 : vector<4xi32>
    ssa.call @printOpen() : () -> ()
    %5 = ssa.constant 0 : i64
    %6 = ssa.extract %2[%5] : vector<4xi32>
    %7 = ssa.sext %6 : i32 to i64
    ssa.call @printI64(%7) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %8 = ssa.constant 1 : i64
    %9 = ssa.extract %2[%8] : vector<4xi32>
    %10 = ssa.sext %9 : i32 to i64
    ssa.call @printI64(%10) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %11 = ssa.constant 2 : i64
    %12 = ssa.extract %2[%11] : vector<4xi32>
    %13 = ssa.sext %12 : i32 to i64
    ssa.call @printI64(%13) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %14 = ssa.constant 3 : i64
    %15 = ssa.extract %2[%14] : vector<4xi32>
    %16 = ssa.sext %15 : i32 to i64
    ssa.call @printI64(%16) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printNewline() : () -> ()
    ssa.call @printOpen() : () -> ()
    %17 = ssa.extract %3[%5] : vector<4xi32>
    %18 = ssa.sext %17 : i32 to i64
    ssa.call @printI64(%18) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %19 = ssa.extract %3[%8] : vector<4xi32>
    %20 = ssa.sext %19 : i32 to i64
    ssa.call @printI64(%20) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %21 = ssa.extract %3[%11] : vector<4xi32>
    %22 = ssa.sext %21 : i32 to i64
    ssa.call @printI64(%22) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %23 = ssa.extract %3[%14] : vector<4xi32>
    %24 = ssa.sext %23 : i32 to i64
    ssa.call @printI64(%24) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printNewline() : () -> ()
    ssa.call @printOpen() : () -> ()
    %25 = ssa.extract %4[%5] : vector<4xi32>
    %26 = ssa.sext %25 : i32 to i64
    ssa.call @printI64(%26) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %27 = ssa.extract %4[%8] : vector<4xi32>
    %28 = ssa.sext %27 : i32 to i64
    ssa.call @printI64(%28) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %29 = ssa.extract %4[%11] : vector<4xi32>
    %30 = ssa.sext %29 : i32 to i64
    ssa.call @printI64(%30) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %31 = ssa.extract %4[%14] : vector<4xi32>
    %32 = ssa.sext %31 : i32 to i64
    ssa.call @printI64(%32) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printNewline() : () -> ()
    ssa.return
  }
  ssa.func external @printOpen() attributes {always_returns}
  ssa.func external @printI64(i64) attributes {always_returns}
  ssa.func external @printComma() attributes {always_returns}
  ssa.func external @printClose() attributes {always_returns}
  ssa.func external @printNewline() attributes {always_returns}
}

