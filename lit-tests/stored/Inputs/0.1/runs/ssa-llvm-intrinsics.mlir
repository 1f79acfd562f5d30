module {
  ssa.func external @integers(%arg0: vector<4xi8>, %arg1: vector<4xi8>, %arg2: vector<4xi8>) attributes {no_inline, skewer.signature = (vector<4xi8>, vector<4xi8>, vector<4xi8>) -> ()} {
    %0 = ssa.add %arg0, %arg1 : vector<4xi8>
    %1 = ssa.xor %0, %arg0 : vector<4xi8>
    %2 = ssa.xor %0, %arg1 : vector<4xi8>
    %3 = ssa.and %1, %2 : vector<4xi8>
    %4 = ssa.constant dense<0> : vector<4xi8>
    %5 = ssa.icmp slt %3, %4 : vector<4xi8>
    %6 = ssa.constant dense<7> : vector<4xi8>
    %7 = ssa.ashr %arg0, %6 : vector<4xi8>
    %8 = ssa.constant dense<-128> : vector<4xi8>
    %9 = ssa.constant dense<-1> : vector<4xi8>
    %10 = ssa.xor %8, %9 : vector<4xi8>
    %11 = ssa.xor %7, %10 : vector<4xi8>
    %12 = ssa.select %5, %11, %0 : vector<4xi1>, vector<4xi8>
    ssa.call @printOpen() : () -> ()
    %13 = ssa.constant 0 : i64
    %14 = ssa.extract %12[%13] : vector<4xi8>
    %15 = ssa.sext %14 : i8 to i64
    ssa.call @printI64(%15) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %16 = ssa.constant 1 : i64
    %17 = ssa.extract %12[%16] : vector<4xi8>
    %18 = ssa.sext %17 : i8 to i64
    ssa.call @printI64(%18) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %19 = ssa.constant 2 : i64
    %20 = ssa.extract %12[%19] : vector<4xi8>
    %21 = ssa.sext %20 : i8 to i64
    ssa.call @printI64(%21) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %22 = ssa.constant 3 : i64
    %23 = ssa.extract %12[%22] : vector<4xi8>
    %24 = ssa.sext %23 : i8 to i64
    ssa.call @printI64(%24) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printNewline() : () -> ()
    %25 = ssa.sub %arg0, %arg1 : vector<4xi8>
    %26 = ssa.xor %25, %arg0 : vector<4xi8>
    %27 = ssa.xor %arg0, %arg1 : vector<4xi8>
    %28 = ssa.and %26, %27 : vector<4xi8>
    %29 = ssa.icmp slt %28, %4 : vector<4xi8>
    %30 = ssa.ashr %arg0, %6 : vector<4xi8>
    %31 = ssa.xor %8, %9 : vector<4xi8>
    %32 = ssa.xor %30, %31 : vector<4xi8>
    %33 = ssa.select %29, %32, %25 : vector<4xi1>, vector<4xi8>
    ssa.call @printOpen() : () -> ()
    %34 = ssa.extract %33[%13] : vector<4xi8>
    %35 = ssa.sext %34 : i8 to i64
    ssa.call @printI64(%35) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %36 = ssa.extract %33[%16] : vector<4xi8>
    %37 = ssa.sext %36 : i8 to i64
    ssa.call @printI64(%37) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %38 = ssa.extract %33[%19] : vector<4xi8>
    %39 = ssa.sext %38 : i8 to i64
    ssa.call @printI64(%39) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %40 = ssa.extract %33[%22] : vector<4xi8>
    %41 = ssa.sext %40 : i8 to i64
    ssa.call @printI64(%41) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printNewline() : () -> ()
    %42 = ssa.add %arg0, %arg1 : vector<4xi8>
    %43 = ssa.icmp ult %42, %arg0 : vector<4xi8>
    %44 = ssa.select %43, %9, %42 : vector<4xi1>, vector<4xi8>
    ssa.call @printOpen() : () -> ()
    %45 = ssa.extract %44[%13] : vector<4xi8>
    %46 = ssa.sext %45 : i8 to i64
    ssa.call @printI64(%46) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %47 = ssa.extract %44[%16] : vector<4xi8>
    %48 = ssa.sext %47 : i8 to i64
    ssa.call @printI64(%48) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %49 = ssa.extract %44[%19] : vector<4xi8>
    %50 = ssa.sext %49 : i8 to i64
    ssa.call @printI64(%50) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %51 = ssa.extract %44[%22] : vector<4xi8>
    %52 = ssa.sext %51 : i8 to i64
    ssa.call @printI64(%52) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printNewline() : () -> ()
    %53 = ssa.sub %arg0, %arg1 : vector<4xi8>
    %54 = ssa.icmp ult %arg0, %arg1 : vector<4xi8>
    %55 = ssa.select %54, %4, %53 : vector<4xi1>, vector<4xi8>
    ssa.call @printOpen() : () -> ()
    %56 = ssa.extract %55[%13] : vector<4xi8>
    %57 = ssa.sext %56 : i8 to i64
    ssa.call @printI64(%57) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %58 = ssa.extract %55[%16] : vector<4xi8>
    %59 = ssa.sext %58 : i8 to i64
    ssa.call @printI64(%59) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %60 = ssa.extract %55[%19] : vector<4xi8>
    %61 = ssa.sext %60 : i8 to i64
    ssa.call @printI64(%61) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %62 = ssa.extract %55[%22] : vector<4xi8>
    %63 = ssa.sext %62 : i8 to i64
    ssa.call @printI64(%63) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printNewline() : () -> ()
    %64 = ssa.shl %arg1, %arg2 : vector<4xi8>
    %65 = ssa.ashr %64, %arg2 : vector<4xi8>
    %66 = ssa.icmp ne %65, %arg1 : vector<4xi8>
    %67 = ssa.ashr %arg1, %6 : vector<4xi8>
    %68 = ssa.xor %8, %9 : vector<4xi8>
    %69 = ssa.xor %67, %68 : vector<4xi8>
    %70 = ssa.select %66, %69, %64 : vector<4xi1>, vector<4xi8>
    ssa.call @printOpen() : () -> ()
    %71 = ssa.extract %70[%13] : vector<4xi8>
    %72 = ssa.sext %71 : i8 to i64
    ssa.call @printI64(%72) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %73 = ssa.extract %70[%16] : vector<4xi8>
    %74 = ssa.sext %73 : i8 to i64
    ssa.call @printI64(%74) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %75 = ssa.extract %70[%19] : vector<4xi8>
    %76 = ssa.sext %75 : i8 to i64
    ssa.call @printI64(%76) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %77 = ssa.extract %70[%22] : vector<4xi8>
    %78 = ssa.sext %77 : i8 to i64
    ssa.call @printI64(%78) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printNewline() : () -> ()
    %79 = ssa.and %arg2, %6 : vector<4xi8>
    %80 = ssa.shl %arg0, %79 : vector<4xi8>
    %81 = ssa.constant dense<8> : vector<4xi8>
    %82 = ssa.sub %81, %79 : vector<4xi8>
    %83 = ssa.lshr %arg1, %82 : vector<4xi8>
    %84 = ssa.or %80, %83 : vector<4xi8>
    %85 = ssa.icmp eq %79, %4 : vector<4xi8>
    %86 = ssa.select %85, %arg0, %84 : vector<4xi1>, vector<4xi8>
    ssa.call @printOpen() : () -> ()
    %87 = ssa.extract %86[%13] : vector<4xi8>
    %88 = ssa.sext %87 : i8 to i64
    ssa.call @printI64(%88) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %89 = ssa.extract %86[%16] : vector<4xi8>
    %90 = ssa.sext %89 : i8 to i64
    ssa.call @printI64(%90) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %91 = ssa.extract %86[%19] : vector<4xi8>
    %92 = ssa.sext %91 : i8 to i64
    ssa.call @printI64(%92) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %93 = ssa.extract %86[%22] : vector<4xi8>
    %94 = ssa.sext %93 : i8 to i64
    ssa.call @printI64(%94) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printNewline() : () -> ()
    %95 = ssa.and %arg0, %6 : vector<4xi8>
    %96 = ssa.lshr %arg1, %95 : vector<4xi8>
    %97 = ssa.sub %81, %95 : vector<4xi8>
    %98 = ssa.shl %arg0, %97 : vector<4xi8>
    %99 = ssa.or %96, %98 : vector<4xi8>
    %100 = ssa.icmp eq %95, %4 : vector<4xi8>
    %101 = ssa.select %100, %arg1, %99 : vector<4xi1>, vector<4xi8>
    ssa.call @printOpen() : () -> ()
    %102 = ssa.extract %101[%13] : vector<4xi8>
    %103 = ssa.sext %102 : i8 to i64
    ssa.call @printI64(%103) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %104 = ssa.extract %101[%16] : vector<4xi8>
    %105 = ssa.sext %104 : i8 to i64
    ssa.call @printI64(%105) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %106 = ssa.extract %101[%19] : vector<4xi8>
    %107 = ssa.sext %106 : i8 to i64
    ssa.call @printI64(%107) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %108 = ssa.extract %101[%22] : vector<4xi8>
    %109 = ssa.sext %108 : i8 to i64
    ssa.call @printI64(%109) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printNewline() : () -> ()
    %110 = ssa.icmp ult %arg1, %arg0 : vector<4xi8>
    %111 = ssa.zext %110 : vector<4xi1> to vector<4xi8>
    %112 = ssa.icmp ult %arg0, %arg1 : vector<4xi8>
    %113 = ssa.zext %112 : vector<4xi1> to vector<4xi8>
    %114 = ssa.sub %111, %113 : vector<4xi8>
    ssa.call @printOpen() : () -> ()
    %115 = ssa.extract %114[%13] : vector<4xi8>
    %116 = ssa.sext %115 : i8 to i64
    ssa.call @printI64(%116) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %117 = ssa.extract %114[%16] : vector<4xi8>
    %118 = ssa.sext %117 : i8 to i64
    ssa.call @printI64(%118) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %119 = ssa.extract %114[%19] : vector<4xi8>
    %120 = ssa.sext %119 : i8 to i64
    ssa.call @printI64(%120) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %121 = ssa.extract %114[%22] : vector<4xi8>
    %122 = ssa.sext %121 : i8 to i64
    ssa.call @printI64(%122) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printNewline() : () -> ()
    %123 = ssa.mul %arg0, %arg1 : vector<4xi8>
    %124 = ssa.smulhi %arg0, %arg1 : vector<4xi8>
    %125 = ssa.ashr %123, %6 : vector<4xi8>
    %126 = ssa.icmp ne %124, %125 : vector<4xi8>
    ssa.call @printOpen() : () -> ()
    %127 = ssa.extract %126[%13] : vector<4xi1>
    %128 = ssa.zext %127 : i1 to i64
    ssa.call @printI64(%128) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %129 = ssa.extract %126[%16] : vector<4xi1>
    %130 = ssa.zext %129 : i1 to i64
    ssa.call @printI64(%130) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %131 = ssa.extract %126[%19] : vector<4xi1>
    %132 = ssa.zext %131 : i1 to i64
    ssa.call @printI64(%132) : (i64) -> ()
    ssa.call @printComma() : () -> ()
    %133 = ssa.extract %126[%22] : vector<4xi1>
    %134 = ssa.zext %133 : i1 to i64
    ssa.call @printI64(%134) : (i64) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printNewline() : () -> ()
    %135 = ssa.extract %arg1[%13] : vector<4xi8>
    %136 = ssa.extract %arg1[%16] : vector<4xi8>
    %137 = ssa.smax %135, %136 : i8
    %138 = ssa.extract %arg1[%19] : vector<4xi8>
    %139 = ssa.smax %137, %138 : i8
    %140 = ssa.extract %arg1[%22] : vector<4xi8>
    %141 = ssa.smax %139, %140 : i8
    %142 = ssa.sext %141 : i8 to i64
    ssa.call @printI64(%142) : (i64) -> ()
    ssa.call @printNewline() : () -> ()
    ssa.return
  }
  ssa.func external @main() attributes {skewer.signature = () -> ()} {
    %0 = ssa.constant dense<[127, -128, -1, 5]> : vector<4xi8>
    %1 = ssa.constant dense<[1, 100, -128, 5]> : vector<4xi8>
    %2 = ssa.constant dense<[0, 1, 7, 3]> : vector<4xi8>
    ssa.call @integers(%0, %1, %2) : (vector<4xi8>, vector<4xi8>, vector<4xi8>) -> ()
    %3 = ssa.constant dense<[1.000000e+00, 2.000000e+00, 3.000000e+00, 4.000000e+00, 5.000000e+00, 6.000000e+00]> : vector<6xf32>
    %4 = ssa.shuffle %3, %3 [0, 2, 4, 1, 3, 5] : vector<6xf32> to vector<6xf32>
    ssa.call @printOpen() : () -> ()
    %5 = ssa.constant 0 : i64
    %6 = ssa.extract %4[%5] : vector<6xf32>
    ssa.call @printF32(%6) : (f32) -> ()
    ssa.call @printComma() : () -> ()
    %7 = ssa.constant 1 : i64
    %8 = ssa.extract %4[%7] : vector<6xf32>
    ssa.call @printF32(%8) : (f32) -> ()
    ssa.call @printComma() : () -> ()
    %9 = ssa.constant 2 : i64
    %10 = ssa.extract %4[%9] : vector<6xf32>
    ssa.call @printF32(%10) : (f32) -> ()
    ssa.call @printComma() : () -> ()
    %11 = ssa.constant 3 : i64
    %12 = ssa.extract %4[%11] : vector<6xf32>
    ssa.call @printF32(%12) : (f32) -> ()
    ssa.call @printComma() : () -> ()
    %13 = ssa.constant 4 : i64
    %14 = ssa.extract %4[%13] : vector<6xf32>
    ssa.call @printF32(%14) : (f32) -> ()
    ssa.call @printComma() : () -> ()
    %15 = ssa.constant 5 : i64
    %16 = ssa.extract %4[%15] : vector<6xf32>
    ssa.call @printF32(%16) : (f32) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printNewline() : () -> ()
    %17 = ssa.constant dense<-0.000000e+00> : vector<4xf32>
    %18 = ssa.shuffle %3, %3 [0, 1, 0, 1] : vector<6xf32> to vector<4xf32>
    %19 = ssa.shuffle %4, %4 [0, 0, 3, 3] : vector<6xf32> to vector<4xf32>
    %20 = ssa.fmul %18, %19 : vector<4xf32>
    %21 = ssa.fadd %17, %20 : vector<4xf32>
    %22 = ssa.shuffle %3, %3 [2, 3, 2, 3] : vector<6xf32> to vector<4xf32>
    %23 = ssa.shuffle %4, %4 [1, 1, 4, 4] : vector<6xf32> to vector<4xf32>
    %24 = ssa.fmul %22, %23 : vector<4xf32>
    %25 = ssa.fadd %21, %24 : vector<4xf32>
    %26 = ssa.shuffle %3, %3 [4, 5, 4, 5] : vector<6xf32> to vector<4xf32>
    %27 = ssa.shuffle %4, %4 [2, 2, 5, 5] : vector<6xf32> to vector<4xf32>
    %28 = ssa.fmul %26, %27 : vector<4xf32>
    %29 = ssa.fadd %25, %28 : vector<4xf32>
    ssa.call @printOpen() : () -> ()
    %30 = ssa.extract %29[%5] : vector<4xf32>
    ssa.call @printF32(%30) : (f32) -> ()
    ssa.call @printComma() : () -> ()
    %31 = ssa.extract %29[%7] : vector<4xf32>
    ssa.call @printF32(%31) : (f32) -> ()
    ssa.call @printComma() : () -> ()
    %32 = ssa.extract %29[%9] : vector<4xf32>
    ssa.call @printF32(%32) : (f32) -> ()
    ssa.call @printComma() : () -> ()
    %33 = ssa.extract %29[%11] : vector<4xf32>
    ssa.call @printF32(%33) : (f32) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printNewline() : () -> ()
    %34 = ssa.constant 24 : i64
    %35 = ssa.alloca %34 align 32
    ssa.store %3, %35 : vector<6xf32>
    %36 = ssa.constant dense<[5, 0, 100000000, 2]> : vector<4xi32>
    %37 = ssa.constant dense<[true, true, false, true]> : vector<4xi1>
    %38 = ssa.ptrtoint %35 : !ssa.ptr to i64
    %39 = ssa.splat %38 : vector<4xi64>
    %40 = ssa.constant dense<0> : vector<4xi64>
    %41 = ssa.add %39, %40 : vector<4xi64>
    %42 = ssa.sext %36 : vector<4xi32> to vector<4xi64>
    %43 = ssa.constant dense<4> : vector<4xi64>
    %44 = ssa.mul %42, %43 : vector<4xi64>
    %45 = ssa.add %41, %44 : vector<4xi64>
    %46 = ssa.extract %37[%5] : vector<4xi1>
    %47 = ssa.constant 5.000000e-01 : f32
    %48 = ssa.alloca %13 align 4
    ssa.cond_br %46, ^bb1, ^bb2(%29 : vector<4xf32>)
  ^bb1:  // pred: ^bb0
    %49 = ssa.extract %45[%5] : vector<4xi64>
    %50 = ssa.inttoptr %49 : i64 to !ssa.ptr
    %51 = ssa.load %50 : f32
    %52 = ssa.insert %51, %29[%5] : vector<4xf32>
    ssa.br ^bb2(%52 : vector<4xf32>)
  ^bb2(%53: vector<4xf32>):  // 2 preds: ^bb0, ^bb1
    %54 = ssa.extract %37[%7] : vector<4xi1>
    ssa.cond_br %54, ^bb3, ^bb4(%53 : vector<4xf32>)
  ^bb3:  // pred: ^bb2
    %55 = ssa.extract %45[%7] : vector<4xi64>
    %56 = ssa.inttoptr %55 : i64 to !ssa.ptr
    %57 = ssa.load %56 : f32
    %58 = ssa.insert %57, %53[%7] : vector<4xf32>
    ssa.br ^bb4(%58 : vector<4xf32>)
  ^bb4(%59: vector<4xf32>):  // 2 preds: ^bb2, ^bb3
    %60 = ssa.extract %37[%9] : vector<4xi1>
    ssa.cond_br %60, ^bb5, ^bb6(%59 : vector<4xf32>)
  ^bb5:  // pred: ^bb4
    %61 = ssa.extract %45[%9] : vector<4xi64>
    %62 = ssa.inttoptr %61 : i64 to !ssa.ptr
    %63 = ssa.load %62 : f32
    %64 = ssa.insert %63, %59[%9] : vector<4xf32>
    ssa.br ^bb6(%64 : vector<4xf32>)
  ^bb6(%65: vector<4xf32>):  // 2 preds: ^bb4, ^bb5
    %66 = ssa.extract %37[%11] : vector<4xi1>
    ssa.cond_br %66, ^bb7, ^bb8(%65 : vector<4xf32>)
  ^bb7:  // pred: ^bb6
    %67 = ssa.extract %45[%11] : vector<4xi64>
    %68 = ssa.inttoptr %67 : i64 to !ssa.ptr
    %69 = ssa.load %68 : f32
    %70 = ssa.insert %69, %65[%11] : vector<4xf32>
    ssa.br ^bb8(%70 : vector<4xf32>)
  ^bb8(%71: vector<4xf32>):  // 2 preds: ^bb6, ^bb7
    ssa.call @printOpen() : () -> ()
    %72 = ssa.extract %71[%5] : vector<4xf32>
    ssa.call @printF32(%72) : (f32) -> ()
    ssa.call @printComma() : () -> ()
    %73 = ssa.extract %71[%7] : vector<4xf32>
    ssa.call @printF32(%73) : (f32) -> ()
    ssa.call @printComma() : () -> ()
    %74 = ssa.extract %71[%9] : vector<4xf32>
    ssa.call @printF32(%74) : (f32) -> ()
    ssa.call @printComma() : () -> ()
    %75 = ssa.extract %71[%11] : vector<4xf32>
    ssa.call @printF32(%75) : (f32) -> ()
    ssa.call @printClose() : () -> ()
    ssa.call @printNewline() : () -> ()
    %76 = ssa.atomic_load relaxed %35 : i32
    %77 = ssa.bitcast %76 : i32 to f32
    ssa.br ^bb9(%77 : f32)
  ^bb9(%78: f32):  // 2 preds: ^bb8, ^bb9
    %79 = ssa.fsub %78, %47 : f32
    %80 = ssa.bitcast %78 : f32 to i32
    %81 = ssa.bitcast %79 : f32 to i32
    %82 = ssa.compare_exchange relaxed %35, %80, %81 : i32
    %83 = ssa.bitcast %82 : i32 to f32
    %84 = ssa.icmp eq %82, %80 : i32
    ssa.cond_br %84, ^bb10, ^bb9(%83 : f32)
  ^bb10:  // pred: ^bb9
    %85 = ssa.load %35 : f32
    ssa.call @printF32(%85) : (f32) -> ()
    ssa.call @printNewline() : () -> ()
    %86 = ssa.call @frexpf(%78, %48) : (f32, !ssa.ptr) -> f32
    %87 = ssa.load %48 : i32
    %88 = ssa.sext %87 : i32 to i64
    ssa.call @printI64(%88) : (i64) -> ()
    ssa.call @printNewline() : () -> ()
    %89 = ssa.call @roundf(%85) : (f32) -> f32
    %90 = ssa.fptosi %89 : f32 to i32
    %91 = ssa.sext %90 : i32 to i64
    ssa.call @printI64(%91) : (i64) -> ()
    ssa.call @printNewline() : () -> ()
    ssa.return
  }
  ssa.func external @printOpen()
  ssa.func external @printI64(i64)
  ssa.func external @printComma()
  ssa.func external @printClose()
  ssa.func external @printNewline()
  ssa.func external @printF32(f32)
  ssa.func external @frexpf(f32, !ssa.ptr) -> f32
  ssa.func external @roundf(f32) -> f32
}

