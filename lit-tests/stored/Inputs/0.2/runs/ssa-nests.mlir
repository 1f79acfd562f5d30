module {
  ssa.func external @product(%arg0: i64, %arg1: !ssa.ptr, %arg2: !ssa.ptr, %arg3: i64, %arg4: i64, %arg5: i64, %arg6: i64, %arg7: i64, %arg8: !ssa.ptr, %arg9: !ssa.ptr, %arg10: i64, %arg11: i64, %arg12: i64, %arg13: i64, %arg14: i64, %arg15: !ssa.ptr, %arg16: !ssa.ptr, %arg17: i64, %arg18: i64, %arg19: i64, %arg20: i64, %arg21: i64) attributes {no_inline, skewer.signature = (index, memref<?x?xi32>, memref<?x?xi32>, memref<?x?xi32>) -> ()} {
    %0 = ssa.constant 200 : i64
    %1 = ssa.alloca %0 align 8
    %2 = ssa.constant 0 : i64
    %3 = ssa.constant 1 : i64
    %4 = ssa.constant -1 : i64
    %5 = ssa.constant 4 : i64
    %6 = ssa.constant -2147483648 : i64
    %7 = ssa.constant -70368744177664 : i64
    %8 = ssa.constant 6 : i64
    %9 = ssa.constant 12 : i64
    %10 = ssa.constant 8 : i64
    %11 = ssa.constant 5 : i64
    %12 = ssa.constant -6 : i64
    %13 = ssa.constant 16 : i64
    %14 = ssa.constant 24 : i64
    %15 = ssa.constant 2 : i64
    %16 = ssa.add %arg18, %4 : i64
    %17 = ssa.mul %16, %arg20 : i64
    %18 = ssa.ptrtoint %arg16 : !ssa.ptr to i64
    %19 = ssa.smin %2, %17 : i64
    %20 = ssa.mul %19, %5 : i64
    %21 = ssa.add %18, %20 : i64
    %22 = ssa.mul %arg19, %5 : i64
    %23 = ssa.add %22, %18 : i64
    %24 = ssa.smax %2, %17 : i64
    %25 = ssa.mul %24, %5 : i64
    %26 = ssa.add %23, %25 : i64
    %27 = ssa.add %arg4, %4 : i64
    %28 = ssa.mul %27, %arg6 : i64
    %29 = ssa.ptrtoint %arg2 : !ssa.ptr to i64
    %30 = ssa.smin %2, %28 : i64
    %31 = ssa.mul %30, %5 : i64
    %32 = ssa.add %29, %31 : i64
    %33 = ssa.mul %arg5, %5 : i64
    %34 = ssa.add %33, %29 : i64
    %35 = ssa.smax %2, %28 : i64
    %36 = ssa.mul %35, %5 : i64
    %37 = ssa.add %34, %36 : i64
    %38 = ssa.add %arg11, %4 : i64
    %39 = ssa.mul %38, %arg13 : i64
    %40 = ssa.ptrtoint %arg9 : !ssa.ptr to i64
    %41 = ssa.smin %2, %39 : i64
    %42 = ssa.mul %41, %5 : i64
    %43 = ssa.add %40, %42 : i64
    %44 = ssa.mul %arg12, %5 : i64
    %45 = ssa.add %44, %40 : i64
    %46 = ssa.smax %2, %39 : i64
    %47 = ssa.mul %46, %5 : i64
    %48 = ssa.add %45, %47 : i64
    %49 = ssa.icmp sge %arg0, %6 : i64
    %50 = ssa.add %arg0, %6 : i64
    %51 = ssa.icmp sge %2, %50 : i64
    %52 = ssa.and %49, %51 : i1
    %53 = ssa.icmp sge %arg18, %2 : i64
    %54 = ssa.add %arg18, %6 : i64
    %55 = ssa.icmp sge %2, %54 : i64
    %56 = ssa.icmp sge %arg20, %6 : i64
    %57 = ssa.add %arg20, %6 : i64
    %58 = ssa.icmp sge %2, %57 : i64
    %59 = ssa.and %53, %55 : i1
    %60 = ssa.and %59, %56 : i1
    %61 = ssa.and %60, %58 : i1
    %62 = ssa.icmp sge %17, %7 : i64
    %63 = ssa.add %17, %7 : i64
    %64 = ssa.icmp sge %2, %63 : i64
    %65 = ssa.and %62, %64 : i1
    %66 = ssa.icmp sge %arg19, %2 : i64
    %67 = ssa.add %arg19, %7 : i64
    %68 = ssa.icmp sge %2, %67 : i64
    %69 = ssa.and %66, %68 : i1
    %70 = ssa.and %61, %65 : i1
    %71 = ssa.and %70, %69 : i1
    %72 = ssa.icmp sge %21, %37 : i64
    %73 = ssa.icmp sge %32, %26 : i64
    %74 = ssa.or %72, %73 : i1
    %75 = ssa.icmp sge %arg4, %2 : i64
    %76 = ssa.add %arg4, %6 : i64
    %77 = ssa.icmp sge %2, %76 : i64
    %78 = ssa.icmp sge %arg6, %6 : i64
    %79 = ssa.add %arg6, %6 : i64
    %80 = ssa.icmp sge %2, %79 : i64
    %81 = ssa.and %75, %77 : i1
    %82 = ssa.and %81, %78 : i1
    %83 = ssa.and %82, %80 : i1
    %84 = ssa.icmp sge %28, %7 : i64
    %85 = ssa.add %28, %7 : i64
    %86 = ssa.icmp sge %2, %85 : i64
    %87 = ssa.and %84, %86 : i1
    %88 = ssa.icmp sge %arg5, %2 : i64
    %89 = ssa.add %arg5, %7 : i64
    %90 = ssa.icmp sge %2, %89 : i64
    %91 = ssa.and %88, %90 : i1
    %92 = ssa.and %83, %87 : i1
    %93 = ssa.and %92, %91 : i1
    %94 = ssa.icmp sge %21, %48 : i64
    %95 = ssa.icmp sge %43, %26 : i64
    %96 = ssa.or %94, %95 : i1
    %97 = ssa.icmp sge %arg11, %2 : i64
    %98 = ssa.add %arg11, %6 : i64
    %99 = ssa.icmp sge %2, %98 : i64
    %100 = ssa.icmp sge %arg13, %6 : i64
    %101 = ssa.add %arg13, %6 : i64
    %102 = ssa.icmp sge %2, %101 : i64
    %103 = ssa.and %97, %99 : i1
    %104 = ssa.and %103, %100 : i1
    %105 = ssa.and %104, %102 : i1
    %106 = ssa.icmp sge %39, %7 : i64
    %107 = ssa.add %39, %7 : i64
    %108 = ssa.icmp sge %2, %107 : i64
    %109 = ssa.and %106, %108 : i1
    %110 = ssa.icmp sge %arg12, %2 : i64
    %111 = ssa.add %arg12, %7 : i64
    %112 = ssa.icmp sge %2, %111 : i64
    %113 = ssa.and %110, %112 : i1
    %114 = ssa.and %105, %109 : i1
    %115 = ssa.and %114, %113 : i1
    %116 = ssa.and %71, %74 : i1
    %117 = ssa.and %116, %93 : i1
    %118 = ssa.and %117, %96 : i1
    %119 = ssa.and %118, %115 : i1
    %120 = ssa.and %52, %119 : i1
    %121 = ssa.add %arg0, %8 : i64
    %122 = ssa.constant 63 : i64
    %123 = ssa.ashr %121, %122 : i64
    %124 = ssa.xor %121, %123 : i64
    %125 = ssa.udiv %124, %9 : i64
    %126 = ssa.xor %125, %123 : i64
    %127 = ssa.smax %3, %126 : i64
    %128 = ssa.add %arg0, %10 : i64
    %129 = ssa.ashr %128, %5 : i64
    %130 = ssa.smax %3, %129 : i64
    %131 = ssa.ptr_add %1, %10
    %132 = ssa.ptr_add %1, %13
    %133 = ssa.ptr_add %1, %14
    %134 = ssa.constant 32 : i64
    %135 = ssa.ptr_add %1, %134
    %136 = ssa.ptr_add %135, %10
    %137 = ssa.ptr_add %135, %13
    %138 = ssa.ptr_add %135, %14
    %139 = ssa.ptr_add %135, %134
    %140 = ssa.constant 40 : i64
    %141 = ssa.ptr_add %135, %140
    %142 = ssa.constant 48 : i64
    %143 = ssa.ptr_add %135, %142
    %144 = ssa.constant 88 : i64
    %145 = ssa.ptr_add %1, %144
    %146 = ssa.ptr_add %145, %10
    %147 = ssa.ptr_add %145, %13
    %148 = ssa.ptr_add %145, %14
    %149 = ssa.ptr_add %145, %134
    %150 = ssa.ptr_add %145, %140
    %151 = ssa.ptr_add %145, %142
    %152 = ssa.constant 144 : i64
    %153 = ssa.ptr_add %1, %152
    %154 = ssa.ptr_add %153, %10
    %155 = ssa.ptr_add %153, %13
    %156 = ssa.ptr_add %153, %14
    %157 = ssa.ptr_add %153, %134
    %158 = ssa.ptr_add %153, %140
    %159 = ssa.ptr_add %153, %142
    %160 = ssa.constant 1 : i32
    %161 = ssa.shl %arg6, %15 : i64
    %162 = ssa.shl %arg13, %15 : i64
    %163 = ssa.shl %arg20, %15 : i64
    ssa.cond_br %120, ^bb1, ^bb7
  ^bb1:  // pred: ^bb0
    %164 = ssa.icmp sge %arg0, %3 : i64
    ssa.cond_br %164, ^bb2, ^bb6
  ^bb2:  // pred: ^bb1
    %165 = ssa.call @skewer_nest_threads() : () -> i32
    %166 = ssa.sext %165 : i32 to i64
    %167 = ssa.add %166, %127 : i64
    %168 = ssa.add %167, %4 : i64
    %169 = ssa.constant 0 : i64
    %170 = ssa.icmp eq %166, %169 : i64
    ssa.cond_br %170, ^bb17, ^bb3
  ^bb3:  // pred: ^bb2
    %171 = ssa.udiv %168, %166 : i64
    %172 = ssa.mul %171, %166 : i64
    %173 = ssa.add %arg0, %172 : i64
    %174 = ssa.add %173, %4 : i64
    %175 = ssa.constant 0 : i64
    %176 = ssa.icmp eq %172, %175 : i64
    ssa.cond_br %176, ^bb16, ^bb4
  ^bb4:  // pred: ^bb3
    %177 = ssa.udiv %174, %172 : i64
    %178 = ssa.add %177, %11 : i64
    %179 = ssa.ashr %178, %122 : i64
    %180 = ssa.xor %178, %179 : i64
    %181 = ssa.udiv %180, %8 : i64
    %182 = ssa.xor %181, %179 : i64
    %183 = ssa.mul %182, %8 : i64
    %184 = ssa.smin %9, %183 : i64
    %185 = ssa.smax %3, %184 : i64
    %186 = ssa.add %arg0, %185 : i64
    %187 = ssa.add %186, %12 : i64
    %188 = ssa.smax %187, %185 : i64
    %189 = ssa.constant 0 : i64
    %190 = ssa.icmp eq %185, %189 : i64
    ssa.cond_br %190, ^bb15, ^bb5
  ^bb5:  // pred: ^bb4
    %191 = ssa.udiv %188, %185 : i64
    %192 = ssa.mul %191, %130 : i64
    %193 = ssa.address_of @product.omp_parallel.0
    ssa.store %192, %1 : i64
    ssa.store %130, %131 : i64
    ssa.store %arg0, %132 : i64
    ssa.store %185, %133 : i64
    ssa.store %arg8, %135 : !ssa.ptr
    ssa.store %arg9, %136 : !ssa.ptr
    ssa.store %2, %137 : i64
    ssa.store %arg11, %138 : i64
    ssa.store %arg12, %139 : i64
    ssa.store %arg13, %141 : i64
    ssa.store %3, %143 : i64
    ssa.store %arg15, %145 : !ssa.ptr
    ssa.store %arg16, %146 : !ssa.ptr
    ssa.store %2, %147 : i64
    ssa.store %arg18, %148 : i64
    ssa.store %arg19, %149 : i64
    ssa.store %arg20, %150 : i64
    ssa.store %3, %151 : i64
    ssa.store %arg1, %153 : !ssa.ptr
    ssa.store %arg2, %154 : !ssa.ptr
    ssa.store %2, %155 : i64
    ssa.store %arg4, %156 : i64
    ssa.store %arg5, %157 : i64
    ssa.store %arg6, %158 : i64
    ssa.store %3, %159 : i64
    ssa.call @skewer_nest_run(%193, %1, %160) : (!ssa.ptr, !ssa.ptr, i32) -> ()
    ssa.br ^bb6
  ^bb6:  // 2 preds: ^bb1, ^bb5
    ssa.br ^bb14
  ^bb7:  // pred: ^bb0
    %194 = ssa.icmp slt %2, %arg0 : i64
    ssa.cond_br %194, ^bb8(%2 : i64), ^bb13
  ^bb8(%195: i64):  // 2 preds: ^bb7, ^bb12
    %196 = ssa.icmp slt %2, %arg0 : i64
    %197 = ssa.mul %195, %161 : i64
    %198 = ssa.ptr_add %arg2, %197
    %199 = ssa.mul %195, %163 : i64
    %200 = ssa.ptr_add %arg16, %199
    ssa.cond_br %196, ^bb9(%2 : i64), ^bb12
  ^bb9(%201: i64):  // 2 preds: ^bb8, ^bb11
    %202 = ssa.icmp slt %2, %arg0 : i64
    %203 = ssa.shl %201, %15 : i64
    %204 = ssa.ptr_add %arg9, %203
    %205 = ssa.ptr_add %200, %203
    ssa.cond_br %202, ^bb10(%2 : i64), ^bb11
  ^bb10(%206: i64):  // 2 preds: ^bb9, ^bb10
    %207 = ssa.shl %206, %15 : i64
    %208 = ssa.ptr_add %198, %207
    %209 = ssa.load %208 : i32
    %210 = ssa.mul %206, %162 : i64
    %211 = ssa.ptr_add %204, %210
    %212 = ssa.load %211 : i32
    %213 = ssa.load %205 : i32
    %214 = ssa.mul %209, %212 : i32
    %215 = ssa.add %213, %214 : i32
    ssa.store %215, %205 : i32
    %216 = ssa.add %206, %3 : i64
    %217 = ssa.icmp slt %216, %arg0 : i64
    ssa.cond_br %217, ^bb10(%216 : i64), ^bb11
  ^bb11:  // 2 preds: ^bb9, ^bb10
    %218 = ssa.add %201, %3 : i64
    %219 = ssa.icmp slt %218, %arg0 : i64
    ssa.cond_br %219, ^bb9(%218 : i64), ^bb12
  ^bb12:  // 2 preds: ^bb8, ^bb11
    %220 = ssa.add %195, %3 : i64
    %221 = ssa.icmp slt %220, %arg0 : i64
    ssa.cond_br %221, ^bb8(%220 : i64), ^bb13
  ^bb13:  // 2 preds: ^bb7, ^bb12
    ssa.br ^bb14
  ^bb14:  // 2 preds: ^bb6, ^bb13
    ssa.return
  ^bb15:  // pred: ^bb4
    ssa.trap "nests.in:2:3: division by zero" {code = "division_by_zero"}
  ^bb16:  // pred: ^bb3
    ssa.trap "nests.in:2:3: division by zero" {code = "division_by_zero"}
  ^bb17:  // pred: ^bb2
    ssa.trap "nests.in:2:3: division by zero" {code = "division_by_zero"}
  }
  ssa.func external @relax(%arg0: i64, %arg1: !ssa.ptr, %arg2: !ssa.ptr, %arg3: i64, %arg4: i64, %arg5: i64, %arg6: i64, %arg7: i64) attributes {no_inline, skewer.signature = (index, memref<?x?xi32>) -> ()} {
    %0 = ssa.constant 88 : i64
    %1 = ssa.alloca %0 align 8
    %2 = ssa.constant 0 : i64
    %3 = ssa.constant 1 : i64
    %4 = ssa.constant -1 : i64
    %5 = ssa.constant 2 : i64
    %6 = ssa.constant -2147483648 : i64
    %7 = ssa.constant -3 : i64
    %8 = ssa.constant 15 : i64
    %9 = ssa.constant 4 : i64
    %10 = ssa.constant 16 : i64
    %11 = ssa.icmp sge %arg0, %6 : i64
    %12 = ssa.add %arg0, %6 : i64
    %13 = ssa.icmp sge %2, %12 : i64
    %14 = ssa.and %11, %13 : i1
    %15 = ssa.add %arg0, %4 : i64
    %16 = ssa.mul %arg0, %5 : i64
    %17 = ssa.add %16, %7 : i64
    %18 = ssa.smin %15, %17 : i64
    %19 = ssa.add %18, %4 : i64
    %20 = ssa.add %19, %3 : i64
    %21 = ssa.smax %2, %20 : i64
    %22 = ssa.add %21, %8 : i64
    %23 = ssa.ashr %22, %9 : i64
    %24 = ssa.constant 8 : i64
    %25 = ssa.ptr_add %1, %24
    %26 = ssa.ptr_add %1, %10
    %27 = ssa.constant 24 : i64
    %28 = ssa.ptr_add %1, %27
    %29 = ssa.constant 32 : i64
    %30 = ssa.ptr_add %1, %29
    %31 = ssa.ptr_add %30, %24
    %32 = ssa.ptr_add %30, %10
    %33 = ssa.ptr_add %30, %27
    %34 = ssa.ptr_add %30, %29
    %35 = ssa.constant 40 : i64
    %36 = ssa.ptr_add %30, %35
    %37 = ssa.constant 48 : i64
    %38 = ssa.ptr_add %30, %37
    %39 = ssa.constant 1 : i32
    %40 = ssa.constant -4 : i64
    %41 = ssa.mul %arg6, %40 : i64
    %42 = ssa.ptr_add %arg2, %41
    %43 = ssa.shl %arg6, %5 : i64
    ssa.cond_br %14, ^bb1, ^bb4
  ^bb1:  // pred: ^bb0
    %44 = ssa.icmp sge %arg0, %5 : i64
    ssa.cond_br %44, ^bb2, ^bb3
  ^bb2:  // pred: ^bb1
    %45 = ssa.address_of @relax.omp_parallel.1
    ssa.store %23, %1 : i64
    ssa.store %23, %25 : i64
    ssa.store %18, %26 : i64
    ssa.store %arg0, %28 : i64
    ssa.store %arg1, %30 : !ssa.ptr
    ssa.store %arg2, %31 : !ssa.ptr
    ssa.store %2, %32 : i64
    ssa.store %arg4, %33 : i64
    ssa.store %arg5, %34 : i64
    ssa.store %arg6, %36 : i64
    ssa.store %3, %38 : i64
    ssa.call @skewer_nest_run(%45, %1, %39) : (!ssa.ptr, !ssa.ptr, i32) -> ()
    ssa.br ^bb3
  ^bb3:  // 2 preds: ^bb1, ^bb2
    ssa.br ^bb9
  ^bb4:  // pred: ^bb0
    %46 = ssa.icmp slt %3, %arg0 : i64
    ssa.cond_br %46, ^bb5(%3 : i64), ^bb8
  ^bb5(%47: i64):  // 2 preds: ^bb4, ^bb7
    %48 = ssa.icmp slt %3, %arg0 : i64
    %49 = ssa.mul %47, %43 : i64
    %50 = ssa.ptr_add %42, %49
    %51 = ssa.ptr_add %arg2, %49
    ssa.cond_br %48, ^bb6(%3 : i64), ^bb7
  ^bb6(%52: i64):  // 2 preds: ^bb5, ^bb6
    %53 = ssa.shl %52, %5 : i64
    %54 = ssa.ptr_add %50, %53
    %55 = ssa.load %54 : i32
    %56 = ssa.ptr_add %51, %53
    %57 = ssa.ptr_add %56, %40
    %58 = ssa.load %57 : i32
    %59 = ssa.load %56 : i32
    %60 = ssa.xor %55, %58 : i32
    %61 = ssa.add %59, %60 : i32
    ssa.store %61, %56 : i32
    %62 = ssa.add %52, %3 : i64
    %63 = ssa.icmp slt %62, %arg0 : i64
    ssa.cond_br %63, ^bb6(%62 : i64), ^bb7
  ^bb7:  // 2 preds: ^bb5, ^bb6
    %64 = ssa.add %47, %3 : i64
    %65 = ssa.icmp slt %64, %arg0 : i64
    ssa.cond_br %65, ^bb5(%64 : i64), ^bb8
  ^bb8:  // 2 preds: ^bb4, ^bb7
    ssa.br ^bb9
  ^bb9:  // 2 preds: ^bb3, ^bb8
    ssa.return
  }
  ssa.func external @check(%arg0: i64) attributes {no_inline, skewer.signature = (index) -> ()} {
    %0 = ssa.constant 80 : i64
    %1 = ssa.alloca %0 align 8
    %2 = ssa.constant 80 : i64
    %3 = ssa.alloca %2 align 8
    %4 = ssa.constant 1 : i64
    %5 = ssa.constant 0 : i64
    %6 = ssa.umulhi %arg0, %arg0 : i64
    %7 = ssa.icmp eq %6, %5 : i64
    %8 = ssa.mul %arg0, %arg0 : i64
    %9 = ssa.constant -1 : i64
    %10 = ssa.select %7, %8, %9 : i1, i64
    %11 = ssa.constant 4 : i64
    %12 = ssa.umulhi %10, %11 : i64
    %13 = ssa.icmp eq %12, %5 : i64
    %14 = ssa.mul %10, %11 : i64
    %15 = ssa.select %13, %14, %9 : i1, i64
    %16 = ssa.constant 9223372036854775807 : i64
    %17 = ssa.umin %15, %16 : i64
    %18 = ssa.constant 64 : i64
    %19 = ssa.add %17, %18 : i64
    %20 = ssa.call @malloc(%19) : (i64) -> !ssa.ptr
    %21 = ssa.ptrtoint %20 : !ssa.ptr to i64
    %22 = ssa.sub %5, %21 : i64
    %23 = ssa.constant 63 : i64
    %24 = ssa.and %22, %23 : i64
    %25 = ssa.ptr_add %20, %24
    %26 = ssa.ptrtoint %20 : !ssa.ptr to i64
    %27 = ssa.icmp ne %26, %5 : i64
    %28 = ssa.constant -2147483648 : i64
    %29 = ssa.constant 3 : i64
    %30 = ssa.constant 8 : i64
    %31 = ssa.constant 2 : i64
    %32 = ssa.constant -7 : i64
    %33 = ssa.add %arg0, %28 : i64
    %34 = ssa.ptr_add %3, %30
    %35 = ssa.constant 16 : i64
    %36 = ssa.ptr_add %3, %35
    %37 = ssa.constant 24 : i64
    %38 = ssa.ptr_add %3, %37
    %39 = ssa.ptr_add %38, %30
    %40 = ssa.ptr_add %38, %35
    %41 = ssa.ptr_add %38, %37
    %42 = ssa.constant 32 : i64
    %43 = ssa.ptr_add %38, %42
    %44 = ssa.constant 40 : i64
    %45 = ssa.ptr_add %38, %44
    %46 = ssa.constant 48 : i64
    %47 = ssa.ptr_add %38, %46
    %48 = ssa.constant 1 : i32
    %49 = ssa.ptr_add %1, %30
    %50 = ssa.ptr_add %1, %35
    %51 = ssa.ptr_add %1, %37
    %52 = ssa.ptr_add %51, %30
    %53 = ssa.ptr_add %51, %35
    %54 = ssa.ptr_add %51, %37
    %55 = ssa.ptr_add %51, %42
    %56 = ssa.ptr_add %51, %44
    %57 = ssa.ptr_add %51, %46
    %58 = ssa.shl %arg0, %31 : i64
    %59 = ssa.mul %arg0, %58 : i64
    %60 = ssa.constant -4 : i64
    ssa.cond_br %27, ^bb2, ^bb1
  ^bb1:  // pred: ^bb0
    ssa.trap "nests.in:24:8: out of memory" {code = "out_of_memory"}
  ^bb2:  // pred: ^bb0
    %61 = ssa.icmp eq %6, %5 : i64
    %62 = ssa.select %61, %8, %9 : i1, i64
    %63 = ssa.umulhi %62, %11 : i64
    %64 = ssa.icmp eq %63, %5 : i64
    %65 = ssa.mul %62, %11 : i64
    %66 = ssa.select %64, %65, %9 : i1, i64
    %67 = ssa.umin %66, %16 : i64
    %68 = ssa.add %67, %18 : i64
    %69 = ssa.call @malloc(%68) : (i64) -> !ssa.ptr
    %70 = ssa.ptrtoint %69 : !ssa.ptr to i64
    %71 = ssa.sub %5, %70 : i64
    %72 = ssa.and %71, %23 : i64
    %73 = ssa.ptr_add %69, %72
    %74 = ssa.ptrtoint %69 : !ssa.ptr to i64
    %75 = ssa.icmp ne %74, %5 : i64
    %76 = ssa.ptr_add %73, %59
    %77 = ssa.ptr_add %76, %60
    ssa.cond_br %75, ^bb4, ^bb3
  ^bb3:  // pred: ^bb2
    ssa.trap "nests.in:25:8: out of memory" {code = "out_of_memory"}
  ^bb4:  // pred: ^bb2
    %78 = ssa.icmp sge %arg0, %28 : i64
    %79 = ssa.icmp sge %5, %33 : i64
    %80 = ssa.and %78, %79 : i1
    ssa.cond_br %80, ^bb5, ^bb16
  ^bb5:  // pred: ^bb4
    %81 = ssa.icmp sge %arg0, %4 : i64
    ssa.cond_br %81, ^bb6, ^bb10
  ^bb6:  // pred: ^bb5
    %82 = ssa.call @skewer_nest_threads() : () -> i32
    %83 = ssa.sext %82 : i32 to i64
    %84 = ssa.constant 0 : i64
    %85 = ssa.icmp eq %83, %84 : i64
    ssa.cond_br %85, ^bb27, ^bb7
  ^bb7:  // pred: ^bb6
    %86 = ssa.udiv %83, %83 : i64
    %87 = ssa.mul %86, %83 : i64
    %88 = ssa.add %arg0, %87 : i64
    %89 = ssa.add %88, %9 : i64
    %90 = ssa.constant 0 : i64
    %91 = ssa.icmp eq %87, %90 : i64
    ssa.cond_br %91, ^bb26, ^bb8
  ^bb8:  // pred: ^bb7
    %92 = ssa.udiv %89, %87 : i64
    %93 = ssa.smin %arg0, %92 : i64
    %94 = ssa.smax %4, %93 : i64
    %95 = ssa.add %arg0, %94 : i64
    %96 = ssa.add %95, %9 : i64
    %97 = ssa.smax %96, %94 : i64
    %98 = ssa.constant 0 : i64
    %99 = ssa.icmp eq %94, %98 : i64
    ssa.cond_br %99, ^bb25, ^bb9
  ^bb9:  // pred: ^bb8
    %100 = ssa.udiv %97, %94 : i64
    %101 = ssa.address_of @check.omp_parallel.2
    ssa.store %100, %3 : i64
    ssa.store %94, %34 : i64
    ssa.store %arg0, %36 : i64
    ssa.store %20, %38 : !ssa.ptr
    ssa.store %25, %39 : !ssa.ptr
    ssa.store %5, %40 : i64
    ssa.store %arg0, %41 : i64
    ssa.store %arg0, %43 : i64
    ssa.store %arg0, %45 : i64
    ssa.store %4, %47 : i64
    ssa.call @skewer_nest_run(%101, %3, %48) : (!ssa.ptr, !ssa.ptr, i32) -> ()
    ssa.br ^bb10
  ^bb10:  // 2 preds: ^bb5, ^bb9
    %102 = ssa.icmp sge %arg0, %4 : i64
    ssa.cond_br %102, ^bb11, ^bb15
  ^bb11:  // pred: ^bb10
    %103 = ssa.call @skewer_nest_threads() : () -> i32
    %104 = ssa.sext %103 : i32 to i64
    %105 = ssa.constant 0 : i64
    %106 = ssa.icmp eq %104, %105 : i64
    ssa.cond_br %106, ^bb24, ^bb12
  ^bb12:  // pred: ^bb11
    %107 = ssa.udiv %104, %104 : i64
    %108 = ssa.mul %107, %104 : i64
    %109 = ssa.add %arg0, %108 : i64
    %110 = ssa.add %109, %9 : i64
    %111 = ssa.constant 0 : i64
    %112 = ssa.icmp eq %108, %111 : i64
    ssa.cond_br %112, ^bb23, ^bb13
  ^bb13:  // pred: ^bb12
    %113 = ssa.udiv %110, %108 : i64
    %114 = ssa.smin %arg0, %113 : i64
    %115 = ssa.smax %4, %114 : i64
    %116 = ssa.add %arg0, %115 : i64
    %117 = ssa.add %116, %9 : i64
    %118 = ssa.smax %117, %115 : i64
    %119 = ssa.constant 0 : i64
    %120 = ssa.icmp eq %115, %119 : i64
    ssa.cond_br %120, ^bb22, ^bb14
  ^bb14:  // pred: ^bb13
    %121 = ssa.udiv %118, %115 : i64
    %122 = ssa.address_of @check.omp_parallel.3
    ssa.store %121, %1 : i64
    ssa.store %115, %49 : i64
    ssa.store %arg0, %50 : i64
    ssa.store %69, %51 : !ssa.ptr
    ssa.store %73, %52 : !ssa.ptr
    ssa.store %5, %53 : i64
    ssa.store %arg0, %54 : i64
    ssa.store %arg0, %55 : i64
    ssa.store %arg0, %56 : i64
    ssa.store %4, %57 : i64
    ssa.call @skewer_nest_run(%122, %1, %48) : (!ssa.ptr, !ssa.ptr, i32) -> ()
    ssa.br ^bb15
  ^bb15:  // 2 preds: ^bb10, ^bb14
    ssa.br ^bb21
  ^bb16:  // pred: ^bb4
    %123 = ssa.icmp slt %5, %arg0 : i64
    ssa.cond_br %123, ^bb17(%5 : i64), ^bb20
  ^bb17(%124: i64):  // 2 preds: ^bb16, ^bb19
    %125 = ssa.icmp slt %5, %arg0 : i64
    %126 = ssa.mul %124, %29 : i64
    %127 = ssa.mul %124, %58 : i64
    %128 = ssa.ptr_add %25, %127
    %129 = ssa.shl %124, %31 : i64
    %130 = ssa.ptr_add %73, %129
    ssa.cond_br %125, ^bb18(%5 : i64), ^bb19
  ^bb18(%131: i64):  // 2 preds: ^bb17, ^bb18
    %132 = ssa.mul %131, %32 : i64
    %133 = ssa.add %126, %132 : i64
    %134 = ssa.trunc %133 : i64 to i32
    %135 = ssa.shl %131, %31 : i64
    %136 = ssa.ptr_add %128, %135
    ssa.store %134, %136 : i32
    %137 = ssa.mul %131, %58 : i64
    %138 = ssa.ptr_add %130, %137
    ssa.store %134, %138 : i32
    %139 = ssa.add %131, %4 : i64
    %140 = ssa.icmp slt %139, %arg0 : i64
    ssa.cond_br %140, ^bb18(%139 : i64), ^bb19
  ^bb19:  // 2 preds: ^bb17, ^bb18
    %141 = ssa.add %124, %4 : i64
    %142 = ssa.icmp slt %141, %arg0 : i64
    ssa.cond_br %142, ^bb17(%141 : i64), ^bb20
  ^bb20:  // 2 preds: ^bb16, ^bb19
    ssa.br ^bb21
  ^bb21:  // 2 preds: ^bb15, ^bb20
    ssa.call @product(%arg0, %20, %25, %5, %arg0, %arg0, %arg0, %4, %20, %25, %5, %arg0, %arg0, %arg0, %4, %69, %73, %5, %arg0, %arg0, %arg0, %4) : (i64, !ssa.ptr, !ssa.ptr, i64, i64, i64, i64, i64, !ssa.ptr, !ssa.ptr, i64, i64, i64, i64, i64, !ssa.ptr, !ssa.ptr, i64, i64, i64, i64, i64) -> ()
    ssa.call @relax(%arg0, %69, %73, %5, %arg0, %arg0, %arg0, %4) : (i64, !ssa.ptr, !ssa.ptr, i64, i64, i64, i64, i64) -> ()
    %143 = ssa.load %77 : i32
    %144 = ssa.sext %143 : i32 to i64
    ssa.call @printI64(%144) : (i64) -> ()
    ssa.call @printNewline() : () -> ()
    ssa.call @free(%20) : (!ssa.ptr) -> ()
    ssa.call @free(%69) : (!ssa.ptr) -> ()
    ssa.return
  ^bb22:  // pred: ^bb13
    ssa.trap "nests.in:29:5: division by zero" {code = "division_by_zero"}
  ^bb23:  // pred: ^bb12
    ssa.trap "nests.in:29:5: division by zero" {code = "division_by_zero"}
  ^bb24:  // pred: ^bb11
    ssa.trap "nests.in:29:5: division by zero" {code = "division_by_zero"}
  ^bb25:  // pred: ^bb8
    ssa.trap "nests.in:26:3: division by zero" {code = "division_by_zero"}
  ^bb26:  // pred: ^bb7
    ssa.trap "nests.in:26:3: division by zero" {code = "division_by_zero"}
  ^bb27:  // pred: ^bb6
    ssa.trap "nests.in:26:3: division by zero" {code = "division_by_zero"}
  }
  ssa.func external @main() attributes {skewer.signature = () -> ()} {
    %0 = ssa.constant 5 : i64
    %1 = ssa.constant 203 : i64
    ssa.call @check(%0) : (i64) -> ()
    ssa.call @check(%1) : (i64) -> ()
    ssa.return
  }
  ssa.func external @skewer_nest_threads() -> i32 attributes {skewer.signature = () -> i32}
  ssa.func internal @product.omp_parallel.0(%arg0: !ssa.ptr, %arg1: !ssa.ptr) attributes {skewer.signature = (!llvm.ptr, !llvm.ptr) -> ()} {
    %0 = ssa.constant 8 : i64
    %1 = ssa.alloca %0 align 8
    %2 = ssa.constant 8 : i64
    %3 = ssa.alloca %2 align 8
    %4 = ssa.constant 8 : i64
    %5 = ssa.alloca %4 align 8
    %6 = ssa.constant 8 : i64
    %7 = ssa.alloca %6 align 8
    %8 = ssa.load %arg1 : i64
    %9 = ssa.constant 8 : i64
    %10 = ssa.ptr_add %arg1, %9
    %11 = ssa.load %10 : i64
    %12 = ssa.constant 16 : i64
    %13 = ssa.ptr_add %arg1, %12
    %14 = ssa.load %13 : i64
    %15 = ssa.constant 24 : i64
    %16 = ssa.ptr_add %arg1, %15
    %17 = ssa.load %16 : i64
    %18 = ssa.constant 32 : i64
    %19 = ssa.ptr_add %arg1, %18
    %20 = ssa.ptr_add %19, %9
    %21 = ssa.load %20 : !ssa.ptr
    %22 = ssa.constant 40 : i64
    %23 = ssa.ptr_add %19, %22
    %24 = ssa.load %23 : i64
    %25 = ssa.constant 0 : i64
    %26 = ssa.constant 1 : i64
    %27 = ssa.constant 88 : i64
    %28 = ssa.ptr_add %arg1, %27
    %29 = ssa.ptr_add %28, %9
    %30 = ssa.load %29 : !ssa.ptr
    %31 = ssa.ptr_add %28, %22
    %32 = ssa.load %31 : i64
    %33 = ssa.constant 144 : i64
    %34 = ssa.ptr_add %arg1, %33
    %35 = ssa.ptr_add %34, %9
    %36 = ssa.load %35 : !ssa.ptr
    %37 = ssa.ptr_add %34, %22
    %38 = ssa.load %37 : i64
    %39 = ssa.constant 15 : i64
    %40 = ssa.constant -1 : i64
    %41 = ssa.constant 6 : i64
    %42 = ssa.constant 5 : i64
    %43 = ssa.constant 7 : i64
    %44 = ssa.constant 2 : i64
    %45 = ssa.constant 1152921504606846976 : i64
    %46 = ssa.constant -7 : i64
    %47 = ssa.constant -5 : i64
    %48 = ssa.constant -8 : i64
    %49 = ssa.constant 4 : i64
    %50 = ssa.constant 3 : i64
    %51 = ssa.constant -4 : i64
    %52 = ssa.constant dense<[0, 1, 2, 3]> : vector<4xi32>
    %53 = ssa.constant -12 : i64
    %54 = ssa.constant -16 : i64
    %55 = ssa.constant -20 : i64
    %56 = ssa.constant 576 : i64
    %57 = ssa.ptrtoint %5 : !ssa.ptr to i64
    %58 = ssa.call @skewer.claim_scratch.4(%57) : (i64) -> !ssa.ptr
    %59 = ssa.ptrtoint %58 : !ssa.ptr to i64
    %60 = ssa.icmp ne %59, %25 : i64
    %61 = ssa.ptr_add %58, %12
    %62 = ssa.constant 63 : i64
    %63 = ssa.constant 80 : i64
    %64 = ssa.constant 0 : i8
    %65 = ssa.add %14, %40 : i64
    %66 = ssa.sub %14, %26 : i64
    %67 = ssa.and %66, %39 : i64
    %68 = ssa.sub %66, %67 : i64
    %69 = ssa.add %68, %12 : i64
    %70 = ssa.shl %24, %44 : i64
    %71 = ssa.constant 60 : i64
    %72 = ssa.constant -32 : i64
    %73 = ssa.shl %32, %44 : i64
    %74 = ssa.ptr_add %30, %73
    %75 = ssa.shl %32, %50 : i64
    %76 = ssa.ptr_add %30, %75
    %77 = ssa.constant 12 : i64
    %78 = ssa.mul %32, %77 : i64
    %79 = ssa.ptr_add %30, %78
    %80 = ssa.shl %32, %49 : i64
    %81 = ssa.ptr_add %30, %80
    %82 = ssa.constant 20 : i64
    %83 = ssa.mul %32, %82 : i64
    %84 = ssa.ptr_add %30, %83
    %85 = ssa.shl %38, %44 : i64
    %86 = ssa.ptr_add %36, %85
    %87 = ssa.shl %38, %50 : i64
    %88 = ssa.ptr_add %36, %87
    %89 = ssa.mul %38, %77 : i64
    %90 = ssa.ptr_add %36, %89
    %91 = ssa.shl %38, %49 : i64
    %92 = ssa.ptr_add %36, %91
    %93 = ssa.mul %38, %82 : i64
    %94 = ssa.ptr_add %36, %93
    ssa.cond_br %60, ^bb1, ^bb2(%58 : !ssa.ptr)
  ^bb1:  // pred: ^bb0
    %95 = ssa.call @malloc(%56) : (i64) -> !ssa.ptr
    ssa.store %95, %61 : !ssa.ptr
    ssa.br ^bb2(%95 : !ssa.ptr)
  ^bb2(%96: !ssa.ptr):  // 2 preds: ^bb0, ^bb1
    %97 = ssa.ptrtoint %96 : !ssa.ptr to i64
    %98 = ssa.sub %25, %97 : i64
    %99 = ssa.and %98, %62 : i64
    %100 = ssa.ptr_add %96, %99
    %101 = ssa.ptrtoint %100 : !ssa.ptr to i64
    %102 = ssa.ptrtoint %7 : !ssa.ptr to i64
    %103 = ssa.call @skewer.claim_scratch.4(%102) : (i64) -> !ssa.ptr
    %104 = ssa.ptrtoint %103 : !ssa.ptr to i64
    %105 = ssa.icmp ne %104, %25 : i64
    %106 = ssa.ptr_add %103, %12
    ssa.cond_br %105, ^bb3, ^bb4(%103 : !ssa.ptr)
  ^bb3:  // pred: ^bb2
    %107 = ssa.call @malloc(%63) : (i64) -> !ssa.ptr
    ssa.store %107, %106 : !ssa.ptr
    ssa.br ^bb4(%107 : !ssa.ptr)
  ^bb4(%108: !ssa.ptr):  // 2 preds: ^bb2, ^bb3
    %109 = ssa.ptrtoint %108 : !ssa.ptr to i64
    %110 = ssa.sub %25, %109 : i64
    %111 = ssa.and %110, %62 : i64
    %112 = ssa.ptr_add %108, %111
    %113 = ssa.ptrtoint %112 : !ssa.ptr to i64
    %114 = ssa.icmp slt %25, %8 : i64
    %115 = ssa.select %114, %8, %25 : i1, i64
    %116 = ssa.ptr_add %112, %9
    ssa.br ^bb5
  ^bb5:  // 2 preds: ^bb4, ^bb39
    %117 = ssa.call @skewer_nest_next(%arg0, %115, %3, %1) : (!ssa.ptr, i64, !ssa.ptr, !ssa.ptr) -> i8
    %118 = ssa.icmp ne %117, %64 : i8
    ssa.cond_br %118, ^bb6, ^bb40
  ^bb6:  // pred: ^bb5
    %119 = ssa.load %3 : i64
    %120 = ssa.load %1 : i64
    %121 = ssa.icmp slt %119, %120 : i64
    ssa.cond_br %121, ^bb7(%119 : i64), ^bb39
  ^bb7(%122: i64):  // 2 preds: ^bb6, ^bb38
    %123 = ssa.constant 0 : i64
    %124 = ssa.icmp eq %11, %123 : i64
    ssa.cond_br %124, ^bb41, ^bb8
  ^bb8:  // pred: ^bb7
    %125 = ssa.udiv %122, %11 : i64
    %126 = ssa.mul %125, %11 : i64
    %127 = ssa.mul %126, %12 : i64
    %128 = ssa.add %14, %127 : i64
    %129 = ssa.mul %122, %12 : i64
    %130 = ssa.add %129, %15 : i64
    %131 = ssa.icmp sge %128, %130 : i64
    %132 = ssa.sub %129, %127 : i64
    %133 = ssa.add %132, %39 : i64
    %134 = ssa.select %131, %133, %65 : i1, i64
    %135 = ssa.smin %65, %134 : i64
    %136 = ssa.mul %125, %17 : i64
    %137 = ssa.add %17, %136 : i64
    %138 = ssa.add %137, %41 : i64
    %139 = ssa.icmp sge %14, %138 : i64
    %140 = ssa.add %137, %40 : i64
    %141 = ssa.select %139, %140, %65 : i1, i64
    %142 = ssa.smin %65, %141 : i64
    %143 = ssa.icmp slt %25, %14 : i64
    %144 = ssa.smax %25, %136 : i64
    %145 = ssa.smin %65, %142 : i64
    %146 = ssa.smax %25, %132 : i64
    %147 = ssa.smin %65, %135 : i64
    %148 = ssa.add %144, %42 : i64
    %149 = ssa.add %146, %43 : i64
    %150 = ssa.add %147, %26 : i64
    %151 = ssa.sub %150, %26 : i64
    %152 = ssa.sub %151, %146 : i64
    %153 = ssa.and %152, %43 : i64
    %154 = ssa.sub %151, %153 : i64
    %155 = ssa.add %154, %9 : i64
    %156 = ssa.add %147, %46 : i64
    %157 = ssa.add %145, %26 : i64
    %158 = ssa.sub %157, %26 : i64
    %159 = ssa.sub %158, %144 : i64
    %160 = ssa.urem %159, %41 : i64
    %161 = ssa.sub %158, %160 : i64
    %162 = ssa.add %161, %41 : i64
    %163 = ssa.add %145, %47 : i64
    %164 = ssa.mul %146, %40 : i64
    %165 = ssa.add %164, %147 : i64
    %166 = ssa.add %165, %26 : i64
    %167 = ssa.smax %25, %166 : i64
    %168 = ssa.ashr %167, %44 : i64
    %169 = ssa.mul %168, %49 : i64
    %170 = ssa.add %146, %169 : i64
    %171 = ssa.add %146, %26 : i64
    %172 = ssa.sub %170, %26 : i64
    %173 = ssa.sub %172, %146 : i64
    %174 = ssa.and %173, %50 : i64
    %175 = ssa.sub %172, %174 : i64
    %176 = ssa.add %175, %49 : i64
    %177 = ssa.add %146, %167 : i64
    ssa.cond_br %143, ^bb9(%25 : i64), ^bb38
  ^bb9(%178: i64):  // 2 preds: ^bb8, ^bb37
    %179 = ssa.add %178, %39 : i64
    %180 = ssa.smin %65, %179 : i64
    %181 = ssa.icmp sge %101, %26 : i64
    %182 = ssa.icmp sge %113, %26 : i64
    %183 = ssa.and %181, %182 : i1
    %184 = ssa.select %183, %26, %25 : i1, i64
    %185 = ssa.icmp sge %184, %26 : i64
    %186 = ssa.icmp sge %180, %178 : i64
    %187 = ssa.icmp sge %145, %148 : i64
    %188 = ssa.icmp sge %147, %149 : i64
    %189 = ssa.and %185, %186 : i1
    %190 = ssa.and %189, %187 : i1
    %191 = ssa.and %190, %188 : i1
    %192 = ssa.add %178, %26 : i64
    %193 = ssa.add %178, %40 : i64
    %194 = ssa.add %180, %26 : i64
    %195 = ssa.mul %178, %72 : i64
    %196 = ssa.ptr_add %100, %195
    ssa.cond_br %191, ^bb10, ^bb26
  ^bb10:  // pred: ^bb9
    %197 = ssa.icmp slt %146, %150 : i64
    ssa.cond_br %197, ^bb11(%146 : i64), ^bb25
  ^bb11(%198: i64):  // 2 preds: ^bb10, ^bb24
    %199 = ssa.smin %156, %198 : i64
    %200 = ssa.shl %199, %44 : i64
    %201 = ssa.ptr_add %21, %200
    %202 = ssa.ptr_add %30, %200
    %203 = ssa.ptr_add %74, %200
    %204 = ssa.ptr_add %76, %200
    %205 = ssa.ptr_add %79, %200
    %206 = ssa.ptr_add %81, %200
    %207 = ssa.ptr_add %84, %200
    %208 = ssa.add %199, %26 : i64
    %209 = ssa.mul %199, %40 : i64
    %210 = ssa.add %209, %198 : i64
    %211 = ssa.smax %25, %210 : i64
    %212 = ssa.add %210, %51 : i64
    %213 = ssa.smax %25, %212 : i64
    ssa.br ^bb12(%25 : i64)
  ^bb12(%214: i64):  // 2 preds: ^bb11, ^bb12
    %215 = ssa.shl %214, %50 : i64
    %216 = ssa.ptr_add %112, %215
    ssa.store %45, %216 : i64
    %217 = ssa.add %214, %26 : i64
    %218 = ssa.icmp slt %217, %44 : i64
    ssa.cond_br %218, ^bb12(%217 : i64), ^bb13
  ^bb13:  // pred: ^bb12
    %219 = ssa.icmp slt %144, %157 : i64
    ssa.cond_br %219, ^bb14(%144 : i64), ^bb24
  ^bb14(%220: i64):  // 2 preds: ^bb13, ^bb23
    %221 = ssa.smin %163, %220 : i64
    %222 = ssa.load %112 : i64
    %223 = ssa.load %116 : i64
    %224 = ssa.icmp sge %222, %192 : i64
    %225 = ssa.add %223, %26 : i64
    %226 = ssa.icmp sge %180, %225 : i64
    %227 = ssa.or %224, %226 : i1
    %228 = ssa.mul %221, %73 : i64
    %229 = ssa.ptr_add %202, %228
    %230 = ssa.ptr_add %229, %12
    %231 = ssa.add %221, %26 : i64
    %232 = ssa.ptr_add %203, %228
    %233 = ssa.ptr_add %232, %12
    %234 = ssa.ptr_add %204, %228
    %235 = ssa.ptr_add %234, %12
    %236 = ssa.ptr_add %205, %228
    %237 = ssa.ptr_add %236, %12
    %238 = ssa.ptr_add %206, %228
    %239 = ssa.ptr_add %238, %12
    %240 = ssa.ptr_add %207, %228
    %241 = ssa.ptr_add %240, %12
    %242 = ssa.mul %221, %85 : i64
    %243 = ssa.ptr_add %36, %242
    %244 = ssa.ptr_add %86, %242
    %245 = ssa.ptr_add %88, %242
    %246 = ssa.ptr_add %90, %242
    %247 = ssa.ptr_add %92, %242
    %248 = ssa.ptr_add %94, %242
    %249 = ssa.mul %221, %51 : i64
    %250 = ssa.mul %220, %49 : i64
    %251 = ssa.add %249, %250 : i64
    %252 = ssa.smax %211, %251 : i64
    %253 = ssa.smin %49, %252 : i64
    %254 = ssa.smax %213, %251 : i64
    %255 = ssa.smin %49, %254 : i64
    %256 = ssa.add %251, %51 : i64
    %257 = ssa.smax %211, %256 : i64
    %258 = ssa.smin %49, %257 : i64
    %259 = ssa.smax %213, %256 : i64
    %260 = ssa.smin %49, %259 : i64
    %261 = ssa.add %251, %48 : i64
    %262 = ssa.smax %211, %261 : i64
    %263 = ssa.smin %49, %262 : i64
    %264 = ssa.smax %213, %261 : i64
    %265 = ssa.smin %49, %264 : i64
    %266 = ssa.add %251, %53 : i64
    %267 = ssa.smax %211, %266 : i64
    %268 = ssa.smin %49, %267 : i64
    %269 = ssa.smax %213, %266 : i64
    %270 = ssa.smin %49, %269 : i64
    %271 = ssa.add %251, %54 : i64
    %272 = ssa.smax %211, %271 : i64
    %273 = ssa.smin %49, %272 : i64
    %274 = ssa.smax %213, %271 : i64
    %275 = ssa.smin %49, %274 : i64
    %276 = ssa.add %251, %55 : i64
    %277 = ssa.smax %211, %276 : i64
    %278 = ssa.smin %49, %277 : i64
    %279 = ssa.smax %213, %276 : i64
    %280 = ssa.smin %49, %279 : i64
    ssa.cond_br %227, ^bb15, ^bb18
  ^bb15:  // pred: ^bb14
    %281 = ssa.icmp sge %178, %222 : i64
    %282 = ssa.icmp sge %223, %193 : i64
    %283 = ssa.and %281, %282 : i1
    %284 = ssa.select %283, %222, %178 : i1, i64
    ssa.store %284, %112 : i64
    ssa.store %180, %116 : i64
    %285 = ssa.icmp sge %178, %222 : i64
    %286 = ssa.icmp sge %223, %193 : i64
    %287 = ssa.and %285, %286 : i1
    %288 = ssa.select %287, %225, %178 : i1, i64
    %289 = ssa.icmp slt %288, %194 : i64
    ssa.cond_br %289, ^bb16(%288 : i64), ^bb17
  ^bb16(%290: i64):  // 2 preds: ^bb15, ^bb16
    %291 = ssa.mul %290, %70 : i64
    %292 = ssa.ptr_add %201, %291
    %293 = ssa.ptr_add %292, %71
    ssa.prefetch %293
    %294 = ssa.load %292 : vector<4xi32>
    %295 = ssa.shl %290, %42 : i64
    %296 = ssa.ptr_add %196, %295
    ssa.store %294, %296 : vector<4xi32>
    %297 = ssa.ptr_add %292, %12
    %298 = ssa.load %297 : vector<4xi32>
    %299 = ssa.ptr_add %296, %12
    ssa.store %298, %299 : vector<4xi32>
    %300 = ssa.add %290, %26 : i64
    %301 = ssa.icmp slt %300, %194 : i64
    ssa.cond_br %301, ^bb16(%300 : i64), ^bb17
  ^bb17:  // 2 preds: ^bb15, ^bb16
    ssa.br ^bb18
  ^bb18:  // 2 preds: ^bb14, ^bb17
    %302 = ssa.load %229 : vector<4xi32>
    %303 = ssa.load %230 : vector<4xi32>
    %304 = ssa.load %232 : vector<4xi32>
    %305 = ssa.load %233 : vector<4xi32>
    %306 = ssa.load %234 : vector<4xi32>
    %307 = ssa.load %235 : vector<4xi32>
    %308 = ssa.load %236 : vector<4xi32>
    %309 = ssa.load %237 : vector<4xi32>
    %310 = ssa.load %238 : vector<4xi32>
    %311 = ssa.load %239 : vector<4xi32>
    %312 = ssa.load %240 : vector<4xi32>
    %313 = ssa.load %241 : vector<4xi32>
    %314 = ssa.icmp slt %178, %194 : i64
    ssa.cond_br %314, ^bb19(%178, %302, %303, %304, %305, %306, %307, %308, %309, %310, %311, %312, %313 : i64, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>), ^bb20(%302, %303, %304, %305, %306, %307, %308, %309, %310, %311, %312, %313 : vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>)
  ^bb19(%315: i64, %316: vector<4xi32>, %317: vector<4xi32>, %318: vector<4xi32>, %319: vector<4xi32>, %320: vector<4xi32>, %321: vector<4xi32>, %322: vector<4xi32>, %323: vector<4xi32>, %324: vector<4xi32>, %325: vector<4xi32>, %326: vector<4xi32>, %327: vector<4xi32>):  // 2 preds: ^bb18, ^bb19
    %328 = ssa.shl %315, %42 : i64
    %329 = ssa.ptr_add %196, %328
    %330 = ssa.load %329 : vector<4xi32>
    %331 = ssa.shl %315, %44 : i64
    %332 = ssa.ptr_add %243, %331
    %333 = ssa.load %332 : i32
    %334 = ssa.splat %333 : vector<4xi32>
    %335 = ssa.mul %334, %330 : vector<4xi32>
    %336 = ssa.add %316, %335 : vector<4xi32>
    %337 = ssa.ptr_add %329, %12
    %338 = ssa.load %337 : vector<4xi32>
    %339 = ssa.mul %334, %338 : vector<4xi32>
    %340 = ssa.add %317, %339 : vector<4xi32>
    %341 = ssa.ptr_add %244, %331
    %342 = ssa.load %341 : i32
    %343 = ssa.splat %342 : vector<4xi32>
    %344 = ssa.mul %343, %330 : vector<4xi32>
    %345 = ssa.add %318, %344 : vector<4xi32>
    %346 = ssa.mul %343, %338 : vector<4xi32>
    %347 = ssa.add %319, %346 : vector<4xi32>
    %348 = ssa.ptr_add %245, %331
    %349 = ssa.load %348 : i32
    %350 = ssa.splat %349 : vector<4xi32>
    %351 = ssa.mul %350, %330 : vector<4xi32>
    %352 = ssa.add %320, %351 : vector<4xi32>
    %353 = ssa.mul %350, %338 : vector<4xi32>
    %354 = ssa.add %321, %353 : vector<4xi32>
    %355 = ssa.ptr_add %246, %331
    %356 = ssa.load %355 : i32
    %357 = ssa.splat %356 : vector<4xi32>
    %358 = ssa.mul %357, %330 : vector<4xi32>
    %359 = ssa.add %322, %358 : vector<4xi32>
    %360 = ssa.mul %357, %338 : vector<4xi32>
    %361 = ssa.add %323, %360 : vector<4xi32>
    %362 = ssa.ptr_add %247, %331
    %363 = ssa.load %362 : i32
    %364 = ssa.splat %363 : vector<4xi32>
    %365 = ssa.mul %364, %330 : vector<4xi32>
    %366 = ssa.add %324, %365 : vector<4xi32>
    %367 = ssa.mul %364, %338 : vector<4xi32>
    %368 = ssa.add %325, %367 : vector<4xi32>
    %369 = ssa.ptr_add %248, %331
    %370 = ssa.load %369 : i32
    %371 = ssa.splat %370 : vector<4xi32>
    %372 = ssa.mul %371, %330 : vector<4xi32>
    %373 = ssa.add %326, %372 : vector<4xi32>
    %374 = ssa.mul %371, %338 : vector<4xi32>
    %375 = ssa.add %327, %374 : vector<4xi32>
    %376 = ssa.add %315, %26 : i64
    %377 = ssa.icmp slt %376, %194 : i64
    ssa.cond_br %377, ^bb19(%376, %336, %340, %345, %347, %352, %354, %359, %361, %366, %368, %373, %375 : i64, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>), ^bb20(%336, %340, %345, %347, %352, %354, %359, %361, %366, %368, %373, %375 : vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>)
  ^bb20(%378: vector<4xi32>, %379: vector<4xi32>, %380: vector<4xi32>, %381: vector<4xi32>, %382: vector<4xi32>, %383: vector<4xi32>, %384: vector<4xi32>, %385: vector<4xi32>, %386: vector<4xi32>, %387: vector<4xi32>, %388: vector<4xi32>, %389: vector<4xi32>):  // 2 preds: ^bb18, ^bb19
    %390 = ssa.icmp sge %220, %231 : i64
    %391 = ssa.icmp sge %198, %208 : i64
    %392 = ssa.or %390, %391 : i1
    ssa.cond_br %392, ^bb21, ^bb22
  ^bb21:  // pred: ^bb20
    %393 = ssa.load %229 : vector<4xi32>
    %394 = ssa.trunc %253 : i64 to i32
    %395 = ssa.splat %394 : vector<4xi32>
    %396 = ssa.icmp sge %52, %395 : vector<4xi32>
    %397 = ssa.select %396, %378, %393 : vector<4xi1>, vector<4xi32>
    %398 = ssa.load %230 : vector<4xi32>
    %399 = ssa.trunc %255 : i64 to i32
    %400 = ssa.splat %399 : vector<4xi32>
    %401 = ssa.icmp sge %52, %400 : vector<4xi32>
    %402 = ssa.select %401, %379, %398 : vector<4xi1>, vector<4xi32>
    %403 = ssa.load %232 : vector<4xi32>
    %404 = ssa.trunc %258 : i64 to i32
    %405 = ssa.splat %404 : vector<4xi32>
    %406 = ssa.icmp sge %52, %405 : vector<4xi32>
    %407 = ssa.select %406, %380, %403 : vector<4xi1>, vector<4xi32>
    %408 = ssa.load %233 : vector<4xi32>
    %409 = ssa.trunc %260 : i64 to i32
    %410 = ssa.splat %409 : vector<4xi32>
    %411 = ssa.icmp sge %52, %410 : vector<4xi32>
    %412 = ssa.select %411, %381, %408 : vector<4xi1>, vector<4xi32>
    %413 = ssa.load %234 : vector<4xi32>
    %414 = ssa.trunc %263 : i64 to i32
    %415 = ssa.splat %414 : vector<4xi32>
    %416 = ssa.icmp sge %52, %415 : vector<4xi32>
    %417 = ssa.select %416, %382, %413 : vector<4xi1>, vector<4xi32>
    %418 = ssa.load %235 : vector<4xi32>
    %419 = ssa.trunc %265 : i64 to i32
    %420 = ssa.splat %419 : vector<4xi32>
    %421 = ssa.icmp sge %52, %420 : vector<4xi32>
    %422 = ssa.select %421, %383, %418 : vector<4xi1>, vector<4xi32>
    %423 = ssa.load %236 : vector<4xi32>
    %424 = ssa.trunc %268 : i64 to i32
    %425 = ssa.splat %424 : vector<4xi32>
    %426 = ssa.icmp sge %52, %425 : vector<4xi32>
    %427 = ssa.select %426, %384, %423 : vector<4xi1>, vector<4xi32>
    %428 = ssa.load %237 : vector<4xi32>
    %429 = ssa.trunc %270 : i64 to i32
    %430 = ssa.splat %429 : vector<4xi32>
    %431 = ssa.icmp sge %52, %430 : vector<4xi32>
    %432 = ssa.select %431, %385, %428 : vector<4xi1>, vector<4xi32>
    %433 = ssa.load %238 : vector<4xi32>
    %434 = ssa.trunc %273 : i64 to i32
    %435 = ssa.splat %434 : vector<4xi32>
    %436 = ssa.icmp sge %52, %435 : vector<4xi32>
    %437 = ssa.select %436, %386, %433 : vector<4xi1>, vector<4xi32>
    %438 = ssa.load %239 : vector<4xi32>
    %439 = ssa.trunc %275 : i64 to i32
    %440 = ssa.splat %439 : vector<4xi32>
    %441 = ssa.icmp sge %52, %440 : vector<4xi32>
    %442 = ssa.select %441, %387, %438 : vector<4xi1>, vector<4xi32>
    %443 = ssa.load %240 : vector<4xi32>
    %444 = ssa.trunc %278 : i64 to i32
    %445 = ssa.splat %444 : vector<4xi32>
    %446 = ssa.icmp sge %52, %445 : vector<4xi32>
    %447 = ssa.select %446, %388, %443 : vector<4xi1>, vector<4xi32>
    %448 = ssa.load %241 : vector<4xi32>
    %449 = ssa.trunc %280 : i64 to i32
    %450 = ssa.splat %449 : vector<4xi32>
    %451 = ssa.icmp sge %52, %450 : vector<4xi32>
    %452 = ssa.select %451, %389, %448 : vector<4xi1>, vector<4xi32>
    ssa.br ^bb23(%397, %402, %407, %412, %417, %422, %427, %432, %437, %442, %447, %452 : vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>)
  ^bb22:  // pred: ^bb20
    ssa.br ^bb23(%378, %379, %380, %381, %382, %383, %384, %385, %386, %387, %388, %389 : vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>)
  ^bb23(%453: vector<4xi32>, %454: vector<4xi32>, %455: vector<4xi32>, %456: vector<4xi32>, %457: vector<4xi32>, %458: vector<4xi32>, %459: vector<4xi32>, %460: vector<4xi32>, %461: vector<4xi32>, %462: vector<4xi32>, %463: vector<4xi32>, %464: vector<4xi32>):  // 2 preds: ^bb21, ^bb22
    ssa.store %453, %229 : vector<4xi32>
    ssa.store %454, %230 : vector<4xi32>
    ssa.store %455, %232 : vector<4xi32>
    ssa.store %456, %233 : vector<4xi32>
    ssa.store %457, %234 : vector<4xi32>
    ssa.store %458, %235 : vector<4xi32>
    ssa.store %459, %236 : vector<4xi32>
    ssa.store %460, %237 : vector<4xi32>
    ssa.store %461, %238 : vector<4xi32>
    ssa.store %462, %239 : vector<4xi32>
    ssa.store %463, %240 : vector<4xi32>
    ssa.store %464, %241 : vector<4xi32>
    %465 = ssa.add %220, %41 : i64
    %466 = ssa.icmp ne %465, %162 : i64
    ssa.cond_br %466, ^bb14(%465 : i64), ^bb24
  ^bb24:  // 2 preds: ^bb13, ^bb23
    %467 = ssa.add %198, %9 : i64
    %468 = ssa.icmp ne %467, %155 : i64
    ssa.cond_br %468, ^bb11(%467 : i64), ^bb25
  ^bb25:  // 2 preds: ^bb10, ^bb24
    ssa.br ^bb37
  ^bb26:  // pred: ^bb9
    %469 = ssa.icmp slt %178, %194 : i64
    ssa.cond_br %469, ^bb27(%178 : i64), ^bb36
  ^bb27(%470: i64):  // 2 preds: ^bb26, ^bb35
    %471 = ssa.icmp slt %144, %157 : i64
    %472 = ssa.shl %470, %44 : i64
    %473 = ssa.ptr_add %36, %472
    %474 = ssa.mul %470, %70 : i64
    %475 = ssa.ptr_add %21, %474
    ssa.cond_br %471, ^bb28(%144 : i64), ^bb35
  ^bb28(%476: i64):  // 2 preds: ^bb27, ^bb34
    %477 = ssa.icmp sge %170, %171 : i64
    %478 = ssa.mul %476, %85 : i64
    %479 = ssa.ptr_add %473, %478
    %480 = ssa.mul %476, %73 : i64
    %481 = ssa.ptr_add %30, %480
    ssa.cond_br %477, ^bb29, ^bb32
  ^bb29:  // pred: ^bb28
    %482 = ssa.load %479 : i32
    %483 = ssa.icmp slt %146, %170 : i64
    ssa.cond_br %483, ^bb30(%146 : i64), ^bb31
  ^bb30(%484: i64):  // 2 preds: ^bb29, ^bb30
    %485 = ssa.shl %484, %44 : i64
    %486 = ssa.ptr_add %481, %485
    %487 = ssa.load %486 : vector<4xi32>
    %488 = ssa.ptr_add %475, %485
    %489 = ssa.load %488 : vector<4xi32>
    %490 = ssa.splat %482 : vector<4xi32>
    %491 = ssa.mul %490, %489 : vector<4xi32>
    %492 = ssa.add %487, %491 : vector<4xi32>
    ssa.store %492, %486 : vector<4xi32>
    %493 = ssa.add %484, %49 : i64
    %494 = ssa.icmp ne %493, %176 : i64
    ssa.cond_br %494, ^bb30(%493 : i64), ^bb31
  ^bb31:  // 2 preds: ^bb29, ^bb30
    ssa.br ^bb32
  ^bb32:  // 2 preds: ^bb28, ^bb31
    %495 = ssa.icmp slt %170, %177 : i64
    ssa.cond_br %495, ^bb33(%170 : i64), ^bb34
  ^bb33(%496: i64):  // 2 preds: ^bb32, ^bb33
    %497 = ssa.shl %496, %44 : i64
    %498 = ssa.ptr_add %481, %497
    %499 = ssa.load %498 : i32
    %500 = ssa.load %479 : i32
    %501 = ssa.ptr_add %475, %497
    %502 = ssa.load %501 : i32
    %503 = ssa.mul %500, %502 : i32
    %504 = ssa.add %499, %503 : i32
    ssa.store %504, %498 : i32
    %505 = ssa.add %496, %26 : i64
    %506 = ssa.icmp slt %505, %177 : i64
    ssa.cond_br %506, ^bb33(%505 : i64), ^bb34
  ^bb34:  // 2 preds: ^bb32, ^bb33
    %507 = ssa.add %476, %26 : i64
    %508 = ssa.icmp slt %507, %157 : i64
    ssa.cond_br %508, ^bb28(%507 : i64), ^bb35
  ^bb35:  // 2 preds: ^bb27, ^bb34
    %509 = ssa.add %470, %26 : i64
    %510 = ssa.icmp slt %509, %194 : i64
    ssa.cond_br %510, ^bb27(%509 : i64), ^bb36
  ^bb36:  // 2 preds: ^bb26, ^bb35
    ssa.br ^bb37
  ^bb37:  // 2 preds: ^bb25, ^bb36
    %511 = ssa.add %178, %12 : i64
    %512 = ssa.icmp ne %511, %69 : i64
    ssa.cond_br %512, ^bb9(%511 : i64), ^bb38
  ^bb38:  // 2 preds: ^bb8, ^bb37
    %513 = ssa.add %122, %26 : i64
    %514 = ssa.icmp slt %513, %120 : i64
    ssa.cond_br %514, ^bb7(%513 : i64), ^bb39
  ^bb39:  // 2 preds: ^bb6, ^bb38
    ssa.br ^bb5
  ^bb40:  // pred: ^bb5
    ssa.call @skewer.release_scratch.4(%96, %58) : (!ssa.ptr, !ssa.ptr) -> ()
    ssa.call @skewer.release_scratch.4(%108, %103) : (!ssa.ptr, !ssa.ptr) -> ()
    ssa.return
  ^bb41:  // pred: ^bb7
    ssa.trap "nests.in:2:3: division by zero" {code = "division_by_zero"}
  }
  ssa.func external @skewer_nest_next(!ssa.ptr, i64, !ssa.ptr, !ssa.ptr) -> i8 attributes {skewer.signature = (!llvm.ptr, i64, !llvm.ptr, !llvm.ptr) -> i8}
  ssa.func internal @relax.omp_parallel.1(%arg0: !ssa.ptr, %arg1: !ssa.ptr) attributes {skewer.signature = (!llvm.ptr, !llvm.ptr) -> ()} {
    %0 = ssa.load %arg1 : i64
    %1 = ssa.constant 8 : i64
    %2 = ssa.ptr_add %arg1, %1
    %3 = ssa.load %2 : i64
    %4 = ssa.constant 16 : i64
    %5 = ssa.ptr_add %arg1, %4
    %6 = ssa.load %5 : i64
    %7 = ssa.constant 24 : i64
    %8 = ssa.ptr_add %arg1, %7
    %9 = ssa.load %8 : i64
    %10 = ssa.constant 32 : i64
    %11 = ssa.ptr_add %arg1, %10
    %12 = ssa.ptr_add %11, %1
    %13 = ssa.load %12 : !ssa.ptr
    %14 = ssa.constant 40 : i64
    %15 = ssa.ptr_add %11, %14
    %16 = ssa.load %15 : i64
    %17 = ssa.constant 0 : i64
    %18 = ssa.constant 1 : i64
    %19 = ssa.constant 15 : i64
    %20 = ssa.constant 2 : i64
    %21 = ssa.mul %9, %20 : i64
    %22 = ssa.constant -2 : i64
    %23 = ssa.constant -1 : i64
    %24 = ssa.mul %9, %23 : i64
    %25 = ssa.add %9, %23 : i64
    %26 = ssa.icmp slt %17, %0 : i64
    %27 = ssa.select %26, %0, %17 : i1, i64
    %28 = ssa.icmp slt %17, %3 : i64
    %29 = ssa.select %28, %3, %17 : i1, i64
    %30 = ssa.ptr_add %arg0, %1
    %31 = ssa.load %30 : i64
    %32 = ssa.sub %31, %18 : i64
    %33 = ssa.icmp ne %32, %17 : i64
    %34 = ssa.mul %27, %29 : i64
    ssa.call @skewer_nest_pipeline(%arg0, %34) : (!ssa.ptr, i64) -> ()
    %35 = ssa.load %arg0 : i64
    %36 = ssa.load %30 : i64
    %37 = ssa.constant -9223372036854775808 : i64
    %38 = ssa.add %36, %37 : i64
    %39 = ssa.smax %27, %38 : i64
    %40 = ssa.sub %39, %36 : i64
    %41 = ssa.icmp slt %35, %27 : i64
    %42 = ssa.constant true
    %43 = ssa.sub %21, %18 : i64
    %44 = ssa.add %21, %22 : i64
    %45 = ssa.constant -4 : i64
    %46 = ssa.mul %16, %45 : i64
    %47 = ssa.ptr_add %13, %46
    %48 = ssa.shl %16, %20 : i64
    ssa.cond_br %41, ^bb1(%35 : i64), ^bb16
  ^bb1(%49: i64):  // 2 preds: ^bb0, ^bb15
    %50 = ssa.sub %27, %49 : i64
    %51 = ssa.umin %18, %50 : i64
    %52 = ssa.add %49, %51 : i64
    %53 = ssa.icmp slt %49, %52 : i64
    ssa.cond_br %53, ^bb2(%49 : i64), ^bb15
  ^bb2(%54: i64):  // 2 preds: ^bb1, ^bb14
    %55 = ssa.icmp slt %17, %29 : i64
    %56 = ssa.sub %54, %18 : i64
    %57 = ssa.mul %56, %29 : i64
    %58 = ssa.mul %54, %4 : i64
    %59 = ssa.add %58, %18 : i64
    %60 = ssa.add %59, %19 : i64
    %61 = ssa.smin %60, %6 : i64
    %62 = ssa.sub %43, %58 : i64
    %63 = ssa.add %62, %22 : i64
    %64 = ssa.smin %6, %63 : i64
    %65 = ssa.mul %61, %23 : i64
    %66 = ssa.add %65, %20 : i64
    %67 = ssa.smax %18, %66 : i64
    %68 = ssa.add %58, %20 : i64
    %69 = ssa.add %59, %18 : i64
    %70 = ssa.add %9, %61 : i64
    %71 = ssa.add %70, %23 : i64
    %72 = ssa.mul %54, %29 : i64
    ssa.cond_br %55, ^bb3(%17 : i64), ^bb14
  ^bb3(%73: i64):  // 2 preds: ^bb2, ^bb13
    %74 = ssa.icmp sle %17, %56 : i64
    %75 = ssa.icmp ult %56, %27 : i64
    %76 = ssa.and %74, %42 : i1
    %77 = ssa.and %76, %75 : i1
    %78 = ssa.and %33, %77 : i1
    %79 = ssa.icmp sle %17, %73 : i64
    %80 = ssa.icmp ult %73, %29 : i64
    %81 = ssa.and %79, %42 : i1
    %82 = ssa.and %81, %80 : i1
    %83 = ssa.and %78, %82 : i1
    %84 = ssa.add %57, %73 : i64
    %85 = ssa.mul %73, %4 : i64
    %86 = ssa.add %85, %18 : i64
    %87 = ssa.add %86, %19 : i64
    %88 = ssa.smin %87, %6 : i64
    %89 = ssa.add %68, %85 : i64
    %90 = ssa.smax %20, %89 : i64
    %91 = ssa.smax %90, %69 : i64
    %92 = ssa.add %86, %18 : i64
    %93 = ssa.smax %91, %92 : i64
    %94 = ssa.add %9, %88 : i64
    %95 = ssa.add %94, %23 : i64
    %96 = ssa.smin %71, %95 : i64
    %97 = ssa.smin %96, %44 : i64
    %98 = ssa.add %61, %88 : i64
    %99 = ssa.smin %97, %98 : i64
    %100 = ssa.add %99, %18 : i64
    %101 = ssa.mul %88, %23 : i64
    %102 = ssa.sub %23, %85 : i64
    %103 = ssa.add %72, %73 : i64
    ssa.cond_br %83, ^bb4, ^bb5
  ^bb4:  // pred: ^bb3
    ssa.call @skewer_nest_wait(%arg0, %56, %84) : (!ssa.ptr, i64, i64) -> ()
    ssa.br ^bb5
  ^bb5:  // 2 preds: ^bb3, ^bb4
    %104 = ssa.icmp sge %64, %86 : i64
    %105 = ssa.icmp sge %88, %67 : i64
    %106 = ssa.and %104, %105 : i1
    ssa.cond_br %106, ^bb6, ^bb11
  ^bb6:  // pred: ^bb5
    %107 = ssa.icmp slt %93, %100 : i64
    ssa.cond_br %107, ^bb7(%93 : i64), ^bb10
  ^bb7(%108: i64):  // 2 preds: ^bb6, ^bb9
    %109 = ssa.add %24, %108 : i64
    %110 = ssa.add %109, %18 : i64
    %111 = ssa.smax %18, %110 : i64
    %112 = ssa.smax %111, %59 : i64
    %113 = ssa.add %101, %108 : i64
    %114 = ssa.smax %112, %113 : i64
    %115 = ssa.add %102, %108 : i64
    %116 = ssa.smin %25, %115 : i64
    %117 = ssa.smin %116, %61 : i64
    %118 = ssa.add %108, %23 : i64
    %119 = ssa.smin %117, %118 : i64
    %120 = ssa.add %119, %18 : i64
    %121 = ssa.icmp slt %114, %120 : i64
    %122 = ssa.shl %108, %20 : i64
    %123 = ssa.ptr_add %47, %122
    %124 = ssa.ptr_add %13, %122
    ssa.cond_br %121, ^bb8(%114 : i64), ^bb9
  ^bb8(%125: i64):  // 2 preds: ^bb7, ^bb8
    %126 = ssa.mul %125, %45 : i64
    %127 = ssa.mul %125, %48 : i64
    %128 = ssa.add %126, %127 : i64
    %129 = ssa.ptr_add %123, %128
    %130 = ssa.load %129 : i32
    %131 = ssa.ptr_add %124, %128
    %132 = ssa.ptr_add %131, %45
    %133 = ssa.load %132 : i32
    %134 = ssa.load %131 : i32
    %135 = ssa.xor %130, %133 : i32
    %136 = ssa.add %134, %135 : i32
    ssa.store %136, %131 : i32
    %137 = ssa.add %125, %18 : i64
    %138 = ssa.icmp slt %137, %120 : i64
    ssa.cond_br %138, ^bb8(%137 : i64), ^bb9
  ^bb9:  // 2 preds: ^bb7, ^bb8
    %139 = ssa.add %108, %18 : i64
    %140 = ssa.icmp slt %139, %100 : i64
    ssa.cond_br %140, ^bb7(%139 : i64), ^bb10
  ^bb10:  // 2 preds: ^bb6, ^bb9
    ssa.br ^bb11
  ^bb11:  // 2 preds: ^bb5, ^bb10
    %141 = ssa.icmp sle %17, %54 : i64
    %142 = ssa.icmp ult %54, %27 : i64
    %143 = ssa.and %141, %42 : i1
    %144 = ssa.and %143, %142 : i1
    %145 = ssa.and %33, %144 : i1
    %146 = ssa.icmp sle %17, %73 : i64
    %147 = ssa.icmp ult %73, %29 : i64
    %148 = ssa.and %146, %42 : i1
    %149 = ssa.and %148, %147 : i1
    %150 = ssa.and %145, %149 : i1
    ssa.cond_br %150, ^bb12, ^bb13
  ^bb12:  // pred: ^bb11
    ssa.call @skewer_nest_post(%arg0, %103) : (!ssa.ptr, i64) -> ()
    ssa.br ^bb13
  ^bb13:  // 2 preds: ^bb11, ^bb12
    %151 = ssa.add %73, %18 : i64
    %152 = ssa.icmp slt %151, %29 : i64
    ssa.cond_br %152, ^bb3(%151 : i64), ^bb14
  ^bb14:  // 2 preds: ^bb2, ^bb13
    %153 = ssa.add %54, %18 : i64
    %154 = ssa.icmp slt %153, %52 : i64
    ssa.cond_br %154, ^bb2(%153 : i64), ^bb15
  ^bb15:  // 2 preds: ^bb1, ^bb14
    %155 = ssa.add %49, %36 : i64
    %156 = ssa.icmp slt %49, %40 : i64
    ssa.cond_br %156, ^bb1(%155 : i64), ^bb16
  ^bb16:  // 2 preds: ^bb0, ^bb15
    ssa.return
  }
  ssa.func external @skewer_nest_pipeline(!ssa.ptr, i64) attributes {skewer.signature = (!llvm.ptr, i64) -> ()}
  ssa.func external @skewer_nest_wait(!ssa.ptr, i64, i64) attributes {skewer.signature = (!llvm.ptr, i64, i64) -> ()}
  ssa.func external @skewer_nest_post(!ssa.ptr, i64) attributes {skewer.signature = (!llvm.ptr, i64) -> ()}
  ssa.func internal @check.omp_parallel.2(%arg0: !ssa.ptr, %arg1: !ssa.ptr) attributes {skewer.signature = (!llvm.ptr, !llvm.ptr) -> ()} {
    %0 = ssa.load %arg1 : i64
    %1 = ssa.constant 8 : i64
    %2 = ssa.ptr_add %arg1, %1
    %3 = ssa.load %2 : i64
    %4 = ssa.constant 16 : i64
    %5 = ssa.ptr_add %arg1, %4
    %6 = ssa.load %5 : i64
    %7 = ssa.constant 24 : i64
    %8 = ssa.ptr_add %arg1, %7
    %9 = ssa.ptr_add %8, %1
    %10 = ssa.load %9 : !ssa.ptr
    %11 = ssa.constant 40 : i64
    %12 = ssa.ptr_add %8, %11
    %13 = ssa.load %12 : i64
    %14 = ssa.constant 0 : i64
    %15 = ssa.constant 1 : i64
    %16 = ssa.constant -1 : i64
    %17 = ssa.constant 3 : i64
    %18 = ssa.constant 7 : i64
    %19 = ssa.constant dense<[0, -7]> : vector<2xi64>
    %20 = ssa.constant -14 : i64
    %21 = ssa.constant 2 : i64
    %22 = ssa.constant -28 : i64
    %23 = ssa.constant -42 : i64
    %24 = ssa.icmp slt %14, %0 : i64
    %25 = ssa.select %24, %0, %14 : i1, i64
    %26 = ssa.load %arg0 : i64
    %27 = ssa.ptr_add %arg0, %1
    %28 = ssa.load %27 : i64
    %29 = ssa.constant 0 : i64
    %30 = ssa.icmp eq %28, %29 : i64
    ssa.cond_br %30, ^bb14, ^bb1
  ^bb1:  // pred: ^bb0
    %31 = ssa.udiv %25, %28 : i64
    %32 = ssa.constant 0 : i64
    %33 = ssa.icmp eq %28, %32 : i64
    ssa.cond_br %33, ^bb13, ^bb2
  ^bb2:  // pred: ^bb1
    %34 = ssa.urem %25, %28 : i64
    %35 = ssa.mul %26, %31 : i64
    %36 = ssa.umin %26, %34 : i64
    %37 = ssa.add %35, %36 : i64
    %38 = ssa.add %26, %15 : i64
    %39 = ssa.mul %38, %31 : i64
    %40 = ssa.umin %38, %34 : i64
    %41 = ssa.add %39, %40 : i64
    %42 = ssa.icmp slt %37, %41 : i64
    %43 = ssa.add %6, %16 : i64
    %44 = ssa.ashr %6, %17 : i64
    %45 = ssa.mul %44, %1 : i64
    %46 = ssa.sub %45, %15 : i64
    %47 = ssa.and %46, %18 : i64
    %48 = ssa.sub %46, %47 : i64
    %49 = ssa.add %48, %1 : i64
    %50 = ssa.shl %13, %21 : i64
    %51 = ssa.ashr %6, %15 : i64
    %52 = ssa.mul %51, %21 : i64
    %53 = ssa.sub %52, %15 : i64
    %54 = ssa.sub %53, %45 : i64
    %55 = ssa.and %54, %15 : i64
    %56 = ssa.sub %53, %55 : i64
    %57 = ssa.add %56, %21 : i64
    ssa.cond_br %42, ^bb3(%37 : i64), ^bb12
  ^bb3(%58: i64):  // 2 preds: ^bb2, ^bb11
    %59 = ssa.mul %58, %3 : i64
    %60 = ssa.add %3, %59 : i64
    %61 = ssa.add %60, %16 : i64
    %62 = ssa.smin %43, %61 : i64
    %63 = ssa.smax %14, %59 : i64
    %64 = ssa.smin %43, %62 : i64
    %65 = ssa.add %64, %15 : i64
    %66 = ssa.icmp slt %63, %65 : i64
    ssa.cond_br %66, ^bb4(%63 : i64), ^bb11
  ^bb4(%67: i64):  // 2 preds: ^bb3, ^bb10
    %68 = ssa.icmp slt %14, %45 : i64
    %69 = ssa.mul %67, %17 : i64
    %70 = ssa.mul %67, %50 : i64
    %71 = ssa.ptr_add %10, %70
    ssa.cond_br %68, ^bb5(%14 : i64), ^bb6
  ^bb5(%72: i64):  // 2 preds: ^bb4, ^bb5
    %73 = ssa.mul %72, %18 : i64
    %74 = ssa.sub %69, %73 : i64
    %75 = ssa.splat %74 : vector<2xi64>
    %76 = ssa.add %75, %19 : vector<2xi64>
    %77 = ssa.trunc %76 : vector<2xi64> to vector<2xi32>
    %78 = ssa.shl %72, %21 : i64
    %79 = ssa.ptr_add %71, %78
    ssa.store %77, %79 : vector<2xi32>
    %80 = ssa.add %74, %20 : i64
    %81 = ssa.splat %80 : vector<2xi64>
    %82 = ssa.add %81, %19 : vector<2xi64>
    %83 = ssa.trunc %82 : vector<2xi64> to vector<2xi32>
    %84 = ssa.ptr_add %79, %1
    ssa.store %83, %84 : vector<2xi32>
    %85 = ssa.add %74, %22 : i64
    %86 = ssa.splat %85 : vector<2xi64>
    %87 = ssa.add %86, %19 : vector<2xi64>
    %88 = ssa.trunc %87 : vector<2xi64> to vector<2xi32>
    %89 = ssa.ptr_add %79, %4
    ssa.store %88, %89 : vector<2xi32>
    %90 = ssa.add %74, %23 : i64
    %91 = ssa.splat %90 : vector<2xi64>
    %92 = ssa.add %91, %19 : vector<2xi64>
    %93 = ssa.trunc %92 : vector<2xi64> to vector<2xi32>
    %94 = ssa.ptr_add %79, %7
    ssa.store %93, %94 : vector<2xi32>
    %95 = ssa.add %72, %1 : i64
    %96 = ssa.icmp ne %95, %49 : i64
    ssa.cond_br %96, ^bb5(%95 : i64), ^bb6
  ^bb6:  // 2 preds: ^bb4, ^bb5
    %97 = ssa.icmp slt %45, %52 : i64
    ssa.cond_br %97, ^bb7(%45 : i64), ^bb8
  ^bb7(%98: i64):  // 2 preds: ^bb6, ^bb7
    %99 = ssa.mul %98, %18 : i64
    %100 = ssa.sub %69, %99 : i64
    %101 = ssa.splat %100 : vector<2xi64>
    %102 = ssa.add %101, %19 : vector<2xi64>
    %103 = ssa.trunc %102 : vector<2xi64> to vector<2xi32>
    %104 = ssa.shl %98, %21 : i64
    %105 = ssa.ptr_add %71, %104
    ssa.store %103, %105 : vector<2xi32>
    %106 = ssa.add %98, %21 : i64
    %107 = ssa.icmp ne %106, %57 : i64
    ssa.cond_br %107, ^bb7(%106 : i64), ^bb8
  ^bb8:  // 2 preds: ^bb6, ^bb7
    %108 = ssa.icmp slt %52, %6 : i64
    ssa.cond_br %108, ^bb9(%52 : i64), ^bb10
  ^bb9(%109: i64):  // 2 preds: ^bb8, ^bb9
    %110 = ssa.mul %109, %18 : i64
    %111 = ssa.sub %69, %110 : i64
    %112 = ssa.trunc %111 : i64 to i32
    %113 = ssa.shl %109, %21 : i64
    %114 = ssa.ptr_add %71, %113
    ssa.store %112, %114 : i32
    %115 = ssa.add %109, %15 : i64
    %116 = ssa.icmp slt %115, %6 : i64
    ssa.cond_br %116, ^bb9(%115 : i64), ^bb10
  ^bb10:  // 2 preds: ^bb8, ^bb9
    %117 = ssa.add %67, %15 : i64
    %118 = ssa.icmp slt %117, %65 : i64
    ssa.cond_br %118, ^bb4(%117 : i64), ^bb11
  ^bb11:  // 2 preds: ^bb3, ^bb10
    %119 = ssa.add %58, %15 : i64
    %120 = ssa.icmp slt %119, %41 : i64
    ssa.cond_br %120, ^bb3(%119 : i64), ^bb12
  ^bb12:  // 2 preds: ^bb2, ^bb11
    ssa.return
  ^bb13:  // pred: ^bb1
    ssa.trap "nests.in:26:3: division by zero" {code = "division_by_zero"}
  ^bb14:  // pred: ^bb0
    ssa.trap "nests.in:26:3: division by zero" {code = "division_by_zero"}
  }
  ssa.func internal @check.omp_parallel.3(%arg0: !ssa.ptr, %arg1: !ssa.ptr) attributes {skewer.signature = (!llvm.ptr, !llvm.ptr) -> ()} {
    %0 = ssa.load %arg1 : i64
    %1 = ssa.constant 8 : i64
    %2 = ssa.ptr_add %arg1, %1
    %3 = ssa.load %2 : i64
    %4 = ssa.constant 16 : i64
    %5 = ssa.ptr_add %arg1, %4
    %6 = ssa.load %5 : i64
    %7 = ssa.constant 24 : i64
    %8 = ssa.ptr_add %arg1, %7
    %9 = ssa.ptr_add %8, %1
    %10 = ssa.load %9 : !ssa.ptr
    %11 = ssa.constant 40 : i64
    %12 = ssa.ptr_add %8, %11
    %13 = ssa.load %12 : i64
    %14 = ssa.constant 0 : i64
    %15 = ssa.constant 1 : i64
    %16 = ssa.constant -1 : i64
    %17 = ssa.constant 3 : i64
    %18 = ssa.constant -7 : i64
    %19 = ssa.constant dense<[0, 3]> : vector<2xi64>
    %20 = ssa.constant 6 : i64
    %21 = ssa.constant 2 : i64
    %22 = ssa.constant 12 : i64
    %23 = ssa.constant 18 : i64
    %24 = ssa.icmp slt %14, %0 : i64
    %25 = ssa.select %24, %0, %14 : i1, i64
    %26 = ssa.load %arg0 : i64
    %27 = ssa.ptr_add %arg0, %1
    %28 = ssa.load %27 : i64
    %29 = ssa.constant 0 : i64
    %30 = ssa.icmp eq %28, %29 : i64
    ssa.cond_br %30, ^bb14, ^bb1
  ^bb1:  // pred: ^bb0
    %31 = ssa.udiv %25, %28 : i64
    %32 = ssa.constant 0 : i64
    %33 = ssa.icmp eq %28, %32 : i64
    ssa.cond_br %33, ^bb13, ^bb2
  ^bb2:  // pred: ^bb1
    %34 = ssa.urem %25, %28 : i64
    %35 = ssa.mul %26, %31 : i64
    %36 = ssa.umin %26, %34 : i64
    %37 = ssa.add %35, %36 : i64
    %38 = ssa.add %26, %15 : i64
    %39 = ssa.mul %38, %31 : i64
    %40 = ssa.umin %38, %34 : i64
    %41 = ssa.add %39, %40 : i64
    %42 = ssa.icmp slt %37, %41 : i64
    %43 = ssa.add %6, %16 : i64
    %44 = ssa.ashr %6, %17 : i64
    %45 = ssa.mul %44, %1 : i64
    %46 = ssa.sub %45, %15 : i64
    %47 = ssa.constant 7 : i64
    %48 = ssa.and %46, %47 : i64
    %49 = ssa.sub %46, %48 : i64
    %50 = ssa.add %49, %1 : i64
    %51 = ssa.shl %13, %21 : i64
    %52 = ssa.ashr %6, %15 : i64
    %53 = ssa.mul %52, %21 : i64
    %54 = ssa.sub %53, %15 : i64
    %55 = ssa.sub %54, %45 : i64
    %56 = ssa.and %55, %15 : i64
    %57 = ssa.sub %54, %56 : i64
    %58 = ssa.add %57, %21 : i64
    ssa.cond_br %42, ^bb3(%37 : i64), ^bb12
  ^bb3(%59: i64):  // 2 preds: ^bb2, ^bb11
    %60 = ssa.mul %59, %3 : i64
    %61 = ssa.add %3, %60 : i64
    %62 = ssa.add %61, %16 : i64
    %63 = ssa.smin %43, %62 : i64
    %64 = ssa.smax %14, %60 : i64
    %65 = ssa.smin %43, %63 : i64
    %66 = ssa.add %65, %15 : i64
    %67 = ssa.icmp slt %64, %66 : i64
    ssa.cond_br %67, ^bb4(%64 : i64), ^bb11
  ^bb4(%68: i64):  // 2 preds: ^bb3, ^bb10
    %69 = ssa.icmp slt %14, %45 : i64
    %70 = ssa.mul %68, %18 : i64
    %71 = ssa.mul %68, %51 : i64
    %72 = ssa.ptr_add %10, %71
    ssa.cond_br %69, ^bb5(%14 : i64), ^bb6
  ^bb5(%73: i64):  // 2 preds: ^bb4, ^bb5
    %74 = ssa.mul %73, %17 : i64
    %75 = ssa.add %70, %74 : i64
    %76 = ssa.splat %75 : vector<2xi64>
    %77 = ssa.add %76, %19 : vector<2xi64>
    %78 = ssa.trunc %77 : vector<2xi64> to vector<2xi32>
    %79 = ssa.shl %73, %21 : i64
    %80 = ssa.ptr_add %72, %79
    ssa.store %78, %80 : vector<2xi32>
    %81 = ssa.add %75, %20 : i64
    %82 = ssa.splat %81 : vector<2xi64>
    %83 = ssa.add %82, %19 : vector<2xi64>
    %84 = ssa.trunc %83 : vector<2xi64> to vector<2xi32>
    %85 = ssa.ptr_add %80, %1
    ssa.store %84, %85 : vector<2xi32>
    %86 = ssa.add %75, %22 : i64
    %87 = ssa.splat %86 : vector<2xi64>
    %88 = ssa.add %87, %19 : vector<2xi64>
    %89 = ssa.trunc %88 : vector<2xi64> to vector<2xi32>
    %90 = ssa.ptr_add %80, %4
    ssa.store %89, %90 : vector<2xi32>
    %91 = ssa.add %75, %23 : i64
    %92 = ssa.splat %91 : vector<2xi64>
    %93 = ssa.add %92, %19 : vector<2xi64>
    %94 = ssa.trunc %93 : vector<2xi64> to vector<2xi32>
    %95 = ssa.ptr_add %80, %7
    ssa.store %94, %95 : vector<2xi32>
    %96 = ssa.add %73, %1 : i64
    %97 = ssa.icmp ne %96, %50 : i64
    ssa.cond_br %97, ^bb5(%96 : i64), ^bb6
  ^bb6:  // 2 preds: ^bb4, ^bb5
    %98 = ssa.icmp slt %45, %53 : i64
    ssa.cond_br %98, ^bb7(%45 : i64), ^bb8
  ^bb7(%99: i64):  // 2 preds: ^bb6, ^bb7
    %100 = ssa.mul %99, %17 : i64
    %101 = ssa.add %70, %100 : i64
    %102 = ssa.splat %101 : vector<2xi64>
    %103 = ssa.add %102, %19 : vector<2xi64>
    %104 = ssa.trunc %103 : vector<2xi64> to vector<2xi32>
    %105 = ssa.shl %99, %21 : i64
    %106 = ssa.ptr_add %72, %105
    ssa.store %104, %106 : vector<2xi32>
    %107 = ssa.add %99, %21 : i64
    %108 = ssa.icmp ne %107, %58 : i64
    ssa.cond_br %108, ^bb7(%107 : i64), ^bb8
  ^bb8:  // 2 preds: ^bb6, ^bb7
    %109 = ssa.icmp slt %53, %6 : i64
    ssa.cond_br %109, ^bb9(%53 : i64), ^bb10
  ^bb9(%110: i64):  // 2 preds: ^bb8, ^bb9
    %111 = ssa.mul %110, %17 : i64
    %112 = ssa.add %70, %111 : i64
    %113 = ssa.trunc %112 : i64 to i32
    %114 = ssa.shl %110, %21 : i64
    %115 = ssa.ptr_add %72, %114
    ssa.store %113, %115 : i32
    %116 = ssa.add %110, %15 : i64
    %117 = ssa.icmp slt %116, %6 : i64
    ssa.cond_br %117, ^bb9(%116 : i64), ^bb10
  ^bb10:  // 2 preds: ^bb8, ^bb9
    %118 = ssa.add %68, %15 : i64
    %119 = ssa.icmp slt %118, %66 : i64
    ssa.cond_br %119, ^bb4(%118 : i64), ^bb11
  ^bb11:  // 2 preds: ^bb3, ^bb10
    %120 = ssa.add %59, %15 : i64
    %121 = ssa.icmp slt %120, %41 : i64
    ssa.cond_br %121, ^bb3(%120 : i64), ^bb12
  ^bb12:  // 2 preds: ^bb2, ^bb11
    ssa.return
  ^bb13:  // pred: ^bb1
    ssa.trap "nests.in:29:5: division by zero" {code = "division_by_zero"}
  ^bb14:  // pred: ^bb0
    ssa.trap "nests.in:29:5: division by zero" {code = "division_by_zero"}
  }
  ssa.func external @skewer_nest_run(!ssa.ptr, !ssa.ptr, i32) attributes {skewer.signature = (!llvm.ptr, !llvm.ptr, i32) -> ()}
  ssa.global internal @skewer.scratch_table.4 {alignment = 64 : i64, data = "", size = 262144 : i64}
  ssa.func internal @skewer.claim_scratch.4(%arg0: i64) -> !ssa.ptr {
    %0 = ssa.constant 0 : i64
    %1 = ssa.constant -7046029254386353131 : i64
    %2 = ssa.mul %arg0, %1 : i64
    %3 = ssa.constant 54 : i64
    %4 = ssa.lshr %2, %3 : i64
    %5 = ssa.address_of @skewer.scratch_table.4
    %6 = ssa.constant 256 : i64
    %7 = ssa.mul %4, %6 : i64
    %8 = ssa.ptr_add %5, %7
    %9 = ssa.constant 8 : i64
    %10 = ssa.constant 1 : i64
    %11 = ssa.constant 32 : i64
    %12 = ssa.constant 16 : i64
    ssa.br ^bb1(%0 : i64)
  ^bb1(%13: i64):  // 2 preds: ^bb0, ^bb5
    %14 = ssa.mul %13, %11 : i64
    %15 = ssa.ptr_add %8, %14
    %16 = ssa.ptr_add %15, %9
    %17 = ssa.atomic_load acquire %16 : i64
    %18 = ssa.icmp eq %17, %0 : i64
    %19 = ssa.atomic_load acquire %15 : i64
    %20 = ssa.icmp eq %19, %arg0 : i64
    %21 = ssa.and %18, %20 : i1
    %22 = ssa.ptr_add %15, %12
    ssa.cond_br %21, ^bb2, ^bb3
  ^bb2:  // pred: ^bb1
    %23 = ssa.load %22 : !ssa.ptr
    ssa.atomic_store release %0, %22 : i64
    ssa.call @free(%23) : (!ssa.ptr) -> ()
    ssa.br ^bb3
  ^bb3:  // 2 preds: ^bb1, ^bb2
    ssa.cond_br %21, ^bb4, ^bb5
  ^bb4:  // pred: ^bb3
    ssa.return %15 : !ssa.ptr
  ^bb5:  // pred: ^bb3
    %24 = ssa.add %13, %10 : i64
    %25 = ssa.icmp slt %24, %9 : i64
    ssa.cond_br %25, ^bb1(%24 : i64), ^bb6
  ^bb6:  // pred: ^bb5
    ssa.br ^bb7(%0 : i64)
  ^bb7(%26: i64):  // 2 preds: ^bb6, ^bb11
    %27 = ssa.mul %26, %11 : i64
    %28 = ssa.ptr_add %8, %27
    %29 = ssa.compare_exchange acquire %28, %0, %arg0 : i64
    %30 = ssa.icmp eq %29, %0 : i64
    %31 = ssa.ptr_add %28, %9
    ssa.cond_br %30, ^bb8, ^bb9
  ^bb8:  // pred: ^bb7
    ssa.atomic_store release %0, %31 : i64
    ssa.br ^bb9
  ^bb9:  // 2 preds: ^bb7, ^bb8
    ssa.cond_br %30, ^bb10, ^bb11
  ^bb10:  // pred: ^bb9
    ssa.return %28 : !ssa.ptr
  ^bb11:  // pred: ^bb9
    %32 = ssa.add %26, %10 : i64
    %33 = ssa.icmp slt %32, %9 : i64
    ssa.cond_br %33, ^bb7(%32 : i64), ^bb12
  ^bb12:  // pred: ^bb11
    %34 = ssa.inttoptr %0 : i64 to !ssa.ptr
    ssa.return %34 : !ssa.ptr
  }
  ssa.func internal @skewer.release_scratch.4(%arg0: !ssa.ptr, %arg1: !ssa.ptr) {
    %0 = ssa.constant 0 : i64
    %1 = ssa.ptrtoint %arg1 : !ssa.ptr to i64
    %2 = ssa.icmp ne %1, %0 : i64
    %3 = ssa.constant 16 : i64
    %4 = ssa.ptr_add %arg1, %3
    ssa.cond_br %2, ^bb1, ^bb2
  ^bb1:  // pred: ^bb0
    %5 = ssa.load %4 : !ssa.ptr
    ssa.atomic_store release %0, %4 : i64
    ssa.call @free(%5) : (!ssa.ptr) -> ()
    ssa.atomic_store release %0, %arg1 : i64
    ssa.br ^bb2
  ^bb2:  // 2 preds: ^bb0, ^bb1
    ssa.return
  }
  ssa.func external @malloc(i64) -> !ssa.ptr attributes {always_returns}
  ssa.func external @printI64(i64) attributes {always_returns}
  ssa.func external @printNewline() attributes {always_returns}
  ssa.func external @free(!ssa.ptr) attributes {always_returns}
  ssa.func internal @skewer_trap(%arg0: !ssa.ptr, %arg1: i64) attributes {always_returns} {
    %0 = ssa.constant 0 : i64
    %1 = ssa.inttoptr %0 : i64 to !ssa.ptr
    %2 = ssa.call @fflush(%1) : (!ssa.ptr) -> i32
    %3 = ssa.constant 2 : i32
    %4 = ssa.call @write(%3, %arg0, %arg1) : (i32, !ssa.ptr, i64) -> i64
    ssa.call @abort() : () -> ()
    ssa.unreachable
  }
  ssa.func external @fflush(!ssa.ptr) -> i32 attributes {always_returns}
  ssa.func external @write(i32, !ssa.ptr, i64) -> i64 attributes {always_returns}
  ssa.func external @abort() attributes {always_returns}
}

