#map = affine_map<(d0, d1) -> (d0 * 3 - d1 * 7)>
module {
  func.func @product(%arg0: index, %arg1: memref<?x?xi32>, %arg2: memref<?x?xi32>, %arg3: memref<?x?xi32>) attributes {no_inline} {
    %c-1 = arith.constant -1 : index
    %c4 = arith.constant 4 : index
    %c-2147483648 = arith.constant -2147483648 : index
    %c-70368744177664 = arith.constant -70368744177664 : index
    %c1 = arith.constant 1 : index
    %c6 = arith.constant 6 : index
    %c12 = arith.constant 12 : index
    %c8 = arith.constant 8 : index
    %c5 = arith.constant 5 : index
    %c-6 = arith.constant -6 : index
    %c16 = arith.constant 16 : index
    %c24 = arith.constant 24 : index
    %c15 = arith.constant 15 : index
    %c7 = arith.constant 7 : index
    %c2 = arith.constant 2 : index
    %c1152921504606846976 = arith.constant 1152921504606846976 : index
    %c-7 = arith.constant -7 : index
    %c-5 = arith.constant -5 : index
    %c-8 = arith.constant -8 : index
    %c3 = arith.constant 3 : index
    %c-4 = arith.constant -4 : index
    %cst = arith.constant dense<[0, 1, 2, 3]> : vector<4xi32>
    %c-12 = arith.constant -12 : index
    %c-16 = arith.constant -16 : index
    %c-20 = arith.constant -20 : index
    %c0 = arith.constant 0 : index
    %base_buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %arg3 : memref<?x?xi32> -> memref<i32>, index, index, index, index, index
    %0 = arith.addi %sizes#0, %c-1 : index
    %1 = arith.muli %0, %strides#0 : index
    %intptr = memref.extract_aligned_pointer_as_index %arg3 : memref<?x?xi32> -> index
    %2 = arith.minsi %c0, %1 : index
    %3 = arith.muli %2, %c4 : index
    %4 = arith.addi %intptr, %3 : index
    %5 = arith.muli %sizes#1, %c4 : index
    %6 = arith.addi %5, %intptr : index
    %7 = arith.maxsi %c0, %1 : index
    %8 = arith.muli %7, %c4 : index
    %9 = arith.addi %6, %8 : index
    %base_buffer_0, %offset_1, %sizes_2:2, %strides_3:2 = memref.extract_strided_metadata %arg1 : memref<?x?xi32> -> memref<i32>, index, index, index, index, index
    %10 = arith.addi %sizes_2#0, %c-1 : index
    %11 = arith.muli %10, %strides_3#0 : index
    %intptr_4 = memref.extract_aligned_pointer_as_index %arg1 : memref<?x?xi32> -> index
    %12 = arith.minsi %c0, %11 : index
    %13 = arith.muli %12, %c4 : index
    %14 = arith.addi %intptr_4, %13 : index
    %15 = arith.muli %sizes_2#1, %c4 : index
    %16 = arith.addi %15, %intptr_4 : index
    %17 = arith.maxsi %c0, %11 : index
    %18 = arith.muli %17, %c4 : index
    %19 = arith.addi %16, %18 : index
    %base_buffer_5, %offset_6, %sizes_7:2, %strides_8:2 = memref.extract_strided_metadata %arg2 : memref<?x?xi32> -> memref<i32>, index, index, index, index, index
    %20 = arith.addi %sizes_7#0, %c-1 : index
    %21 = arith.muli %20, %strides_8#0 : index
    %intptr_9 = memref.extract_aligned_pointer_as_index %arg2 : memref<?x?xi32> -> index
    %22 = arith.minsi %c0, %21 : index
    %23 = arith.muli %22, %c4 : index
    %24 = arith.addi %intptr_9, %23 : index
    %25 = arith.muli %sizes_7#1, %c4 : index
    %26 = arith.addi %25, %intptr_9 : index
    %27 = arith.maxsi %c0, %21 : index
    %28 = arith.muli %27, %c4 : index
    %29 = arith.addi %26, %28 : index
    %30 = arith.cmpi sge, %arg0, %c-2147483648 : index
    %31 = arith.addi %arg0, %c-2147483648 : index
    %32 = arith.cmpi sge, %c0, %31 : index
    %33 = arith.andi %30, %32 : i1
    %34 = arith.cmpi sge, %sizes#0, %c0 : index
    %35 = arith.addi %sizes#0, %c-2147483648 : index
    %36 = arith.cmpi sge, %c0, %35 : index
    %37 = arith.cmpi sge, %strides#0, %c-2147483648 : index
    %38 = arith.addi %strides#0, %c-2147483648 : index
    %39 = arith.cmpi sge, %c0, %38 : index
    %40 = arith.andi %34, %36 : i1
    %41 = arith.andi %40, %37 : i1
    %42 = arith.andi %41, %39 : i1
    %43 = arith.cmpi sge, %1, %c-70368744177664 : index
    %44 = arith.addi %1, %c-70368744177664 : index
    %45 = arith.cmpi sge, %c0, %44 : index
    %46 = arith.andi %43, %45 : i1
    %47 = arith.cmpi sge, %sizes#1, %c0 : index
    %48 = arith.addi %sizes#1, %c-70368744177664 : index
    %49 = arith.cmpi sge, %c0, %48 : index
    %50 = arith.andi %47, %49 : i1
    %51 = arith.andi %42, %46 : i1
    %52 = arith.andi %51, %50 : i1
    %53 = arith.cmpi sge, %4, %19 : index
    %54 = arith.cmpi sge, %14, %9 : index
    %55 = arith.ori %53, %54 : i1
    %56 = arith.cmpi sge, %sizes_2#0, %c0 : index
    %57 = arith.addi %sizes_2#0, %c-2147483648 : index
    %58 = arith.cmpi sge, %c0, %57 : index
    %59 = arith.cmpi sge, %strides_3#0, %c-2147483648 : index
    %60 = arith.addi %strides_3#0, %c-2147483648 : index
    %61 = arith.cmpi sge, %c0, %60 : index
    %62 = arith.andi %56, %58 : i1
    %63 = arith.andi %62, %59 : i1
    %64 = arith.andi %63, %61 : i1
    %65 = arith.cmpi sge, %11, %c-70368744177664 : index
    %66 = arith.addi %11, %c-70368744177664 : index
    %67 = arith.cmpi sge, %c0, %66 : index
    %68 = arith.andi %65, %67 : i1
    %69 = arith.cmpi sge, %sizes_2#1, %c0 : index
    %70 = arith.addi %sizes_2#1, %c-70368744177664 : index
    %71 = arith.cmpi sge, %c0, %70 : index
    %72 = arith.andi %69, %71 : i1
    %73 = arith.andi %64, %68 : i1
    %74 = arith.andi %73, %72 : i1
    %75 = arith.cmpi sge, %4, %29 : index
    %76 = arith.cmpi sge, %24, %9 : index
    %77 = arith.ori %75, %76 : i1
    %78 = arith.cmpi sge, %sizes_7#0, %c0 : index
    %79 = arith.addi %sizes_7#0, %c-2147483648 : index
    %80 = arith.cmpi sge, %c0, %79 : index
    %81 = arith.cmpi sge, %strides_8#0, %c-2147483648 : index
    %82 = arith.addi %strides_8#0, %c-2147483648 : index
    %83 = arith.cmpi sge, %c0, %82 : index
    %84 = arith.andi %78, %80 : i1
    %85 = arith.andi %84, %81 : i1
    %86 = arith.andi %85, %83 : i1
    %87 = arith.cmpi sge, %21, %c-70368744177664 : index
    %88 = arith.addi %21, %c-70368744177664 : index
    %89 = arith.cmpi sge, %c0, %88 : index
    %90 = arith.andi %87, %89 : i1
    %91 = arith.cmpi sge, %sizes_7#1, %c0 : index
    %92 = arith.addi %sizes_7#1, %c-70368744177664 : index
    %93 = arith.cmpi sge, %c0, %92 : index
    %94 = arith.andi %91, %93 : i1
    %95 = arith.andi %86, %90 : i1
    %96 = arith.andi %95, %94 : i1
    %97 = arith.andi %52, %55 : i1
    %98 = arith.andi %97, %74 : i1
    %99 = arith.andi %98, %77 : i1
    %100 = arith.andi %99, %96 : i1
    %101 = arith.andi %33, %100 : i1
    scf.if %101 {
      %102 = arith.cmpi sge, %arg0, %c1 : index
      scf.if %102 {
        %103 = arith.addi %arg0, %c6 : index
        %104 = arith.floordivsi %103, %c12 : index
        %105 = arith.maxsi %c1, %104 : index
        %106 = arith.addi %arg0, %c8 : index
        %107 = arith.shrsi %106, %c4 : index
        %108 = arith.maxsi %c1, %107 : index
        %109 = func.call @skewer_nest_threads() : () -> i32
        %110 = arith.index_cast %109 : i32 to index
        %111 = arith.addi %110, %105 : index
        %112 = arith.addi %111, %c-1 : index
        %113 = arith.divui %112, %110 : index
        %114 = arith.muli %113, %110 : index
        %115 = arith.addi %arg0, %114 : index
        %116 = arith.addi %115, %c-1 : index
        %117 = arith.divui %116, %114 : index
        %118 = arith.addi %117, %c5 : index
        %119 = arith.floordivsi %118, %c6 : index
        %120 = arith.muli %119, %c6 : index
        %121 = arith.minsi %c12, %120 : index
        %122 = arith.maxsi %c1, %121 : index
        %123 = arith.addi %arg0, %122 : index
        %124 = arith.addi %123, %c-6 : index
        %125 = arith.maxsi %124, %122 : index
        %126 = arith.divui %125, %122 : index
        %127 = arith.muli %126, %108 : index
        %true = arith.constant true
        gomp.nest @product.omp_parallel.0 if %true captures %127, %108, %arg0, %122, %arg2, %arg3, %arg1 : index, index, index, index, memref<?x?xi32>, memref<?x?xi32>, memref<?x?xi32>
      }
    } else {
      affine.for %arg4 = 0 to %arg0 {
        affine.for %arg5 = 0 to %arg0 {
          affine.for %arg6 = 0 to %arg0 {
            %102 = affine.load %arg1[%arg4, %arg6] : memref<?x?xi32>
            %103 = affine.load %arg2[%arg6, %arg5] : memref<?x?xi32>
            %104 = affine.load %arg3[%arg4, %arg5] : memref<?x?xi32>
            %105 = arith.muli %102, %103 : i32
            %106 = arith.addi %104, %105 : i32
            affine.store %106, %arg3[%arg4, %arg5] : memref<?x?xi32>
          }
        }
      }
    }
    return
  }
  func.func @relax(%arg0: index, %arg1: memref<?x?xi32>) attributes {no_inline} {
    %c1 = arith.constant 1 : index
    %c-1 = arith.constant -1 : index
    %c2 = arith.constant 2 : index
    %c-2147483648 = arith.constant -2147483648 : index
    %c2_0 = arith.constant 2 : index
    %c1_1 = arith.constant 1 : index
    %c-1_2 = arith.constant -1 : index
    %c-3 = arith.constant -3 : index
    %c15 = arith.constant 15 : index
    %c4 = arith.constant 4 : index
    %c16 = arith.constant 16 : index
    %c-2 = arith.constant -2 : index
    %c0 = arith.constant 0 : index
    %0 = arith.cmpi sge, %arg0, %c-2147483648 : index
    %1 = arith.addi %arg0, %c-2147483648 : index
    %2 = arith.cmpi sge, %c0, %1 : index
    %3 = arith.andi %0, %2 : i1
    scf.if %3 {
      %4 = arith.cmpi sge, %arg0, %c2_0 : index
      scf.if %4 {
        %5 = arith.muli %arg0, %c-1_2 : index
        %6 = arith.addi %arg0, %c-1_2 : index
        %7 = arith.muli %arg0, %c2_0 : index
        %8 = arith.addi %7, %c-3 : index
        %9 = arith.minsi %6, %8 : index
        %10 = arith.addi %c-1, %9 : index
        %11 = arith.addi %10, %c1_1 : index
        %12 = arith.maxsi %c0, %11 : index
        %13 = arith.addi %12, %c15 : index
        %14 = arith.shrsi %13, %c4 : index
        %15 = arith.addi %c-1, %9 : index
        %16 = arith.addi %15, %c1_1 : index
        %17 = arith.maxsi %c0, %16 : index
        %18 = arith.addi %17, %c15 : index
        %19 = arith.shrsi %18, %c4 : index
        %true = arith.constant true
        gomp.nest @relax.omp_parallel.1 if %true captures %14, %19, %9, %arg0, %arg1 : index, index, index, index, memref<?x?xi32>
      }
    } else {
      affine.for %arg2 = 1 to %arg0 {
        affine.for %arg3 = 1 to %arg0 {
          %4 = affine.load %arg1[%arg2 - 1, %arg3] : memref<?x?xi32>
          %5 = affine.load %arg1[%arg2, %arg3 - 1] : memref<?x?xi32>
          %6 = affine.load %arg1[%arg2, %arg3] : memref<?x?xi32>
          %7 = arith.xori %4, %5 : i32
          %8 = arith.addi %6, %7 : i32
          affine.store %8, %arg1[%arg2, %arg3] : memref<?x?xi32>
        }
      }
    }
    return
  }
  func.func @check(%arg0: index) attributes {no_inline} {
    %alloc = memref.alloc(%arg0, %arg0) : memref<?x?xi32>
    %alloc_0 = memref.alloc(%arg0, %arg0) : memref<?x?xi32>
    %c-2147483648 = arith.constant -2147483648 : index
    %c1 = arith.constant 1 : index
    %c-1 = arith.constant -1 : index
    %c3 = arith.constant 3 : index
    %c8 = arith.constant 8 : index
    %c7 = arith.constant 7 : index
    %cst = arith.constant dense<[0, -7]> : vector<2xindex>
    %c-14 = arith.constant -14 : index
    %c2 = arith.constant 2 : index
    %c-28 = arith.constant -28 : index
    %c4 = arith.constant 4 : index
    %c-42 = arith.constant -42 : index
    %c6 = arith.constant 6 : index
    %c-7 = arith.constant -7 : index
    %cst_1 = arith.constant dense<[0, 3]> : vector<2xindex>
    %c12 = arith.constant 12 : index
    %c18 = arith.constant 18 : index
    %c0 = arith.constant 0 : index
    %0 = arith.cmpi sge, %arg0, %c-2147483648 : index
    %1 = arith.addi %arg0, %c-2147483648 : index
    %2 = arith.cmpi sge, %c0, %1 : index
    %3 = arith.andi %0, %2 : i1
    scf.if %3 {
      %5 = arith.cmpi sge, %arg0, %c1 : index
      scf.if %5 {
        %7 = func.call @skewer_nest_threads() : () -> i32
        %8 = arith.index_cast %7 : i32 to index
        %9 = arith.divui %8, %8 : index
        %10 = arith.muli %9, %8 : index
        %11 = arith.addi %arg0, %10 : index
        %12 = arith.addi %11, %c-1 : index
        %13 = arith.divui %12, %10 : index
        %14 = arith.minsi %arg0, %13 : index
        %15 = arith.maxsi %c1, %14 : index
        %16 = arith.addi %arg0, %15 : index
        %17 = arith.addi %16, %c-1 : index
        %18 = arith.maxsi %17, %15 : index
        %19 = arith.divui %18, %15 : index
        %true = arith.constant true
        gomp.nest @check.omp_parallel.2 if %true captures %19, %15, %arg0, %alloc : index, index, index, memref<?x?xi32>
      }
      %6 = arith.cmpi sge, %arg0, %c1 : index
      scf.if %6 {
        %7 = func.call @skewer_nest_threads() : () -> i32
        %8 = arith.index_cast %7 : i32 to index
        %9 = arith.divui %8, %8 : index
        %10 = arith.muli %9, %8 : index
        %11 = arith.addi %arg0, %10 : index
        %12 = arith.addi %11, %c-1 : index
        %13 = arith.divui %12, %10 : index
        %14 = arith.minsi %arg0, %13 : index
        %15 = arith.maxsi %c1, %14 : index
        %16 = arith.addi %arg0, %15 : index
        %17 = arith.addi %16, %c-1 : index
        %18 = arith.maxsi %17, %15 : index
        %19 = arith.divui %18, %15 : index
        %true = arith.constant true
        gomp.nest @check.omp_parallel.3 if %true captures %19, %15, %arg0, %alloc_0 : index, index, index, memref<?x?xi32>
      }
    } else {
      affine.for %arg1 = 0 to %arg0 {
        affine.for %arg2 = 0 to %arg0 {
          %5 = affine.apply #map(%arg1, %arg2)
          %6 = arith.index_cast %5 : index to i32
          affine.store %6, %alloc[%arg1, %arg2] : memref<?x?xi32>
          affine.store %6, %alloc_0[%arg2, %arg1] : memref<?x?xi32>
        }
      }
    }
    call @product(%arg0, %alloc, %alloc, %alloc_0) : (index, memref<?x?xi32>, memref<?x?xi32>, memref<?x?xi32>) -> ()
    call @relax(%arg0, %alloc_0) : (index, memref<?x?xi32>) -> ()
    %4 = affine.load %alloc_0[symbol(%arg0) - 1, symbol(%arg0) - 1] : memref<?x?xi32>
    vector.print %4 : i32
    memref.dealloc %alloc : memref<?x?xi32>
    memref.dealloc %alloc_0 : memref<?x?xi32>
    return
  }
  func.func @main() {
    %c5 = arith.constant 5 : index
    %c203 = arith.constant 203 : index
    call @check(%c5) : (index) -> ()
    call @check(%c203) : (index) -> ()
    return
  }
  func.func private @skewer_nest_threads() -> i32
  func.func private @product.omp_parallel.0(%arg0: !llvm.ptr, %arg1: index, %arg2: index, %arg3: index, %arg4: index, %arg5: memref<?x?xi32>, %arg6: memref<?x?xi32>, %arg7: memref<?x?xi32>) {
    %c1_i64 = arith.constant 1 : i64
    %0 = llvm.alloca %c1_i64 x i64 : (i64) -> !llvm.ptr
    %c1_i64_0 = arith.constant 1 : i64
    %1 = llvm.alloca %c1_i64_0 x i64 : (i64) -> !llvm.ptr
    %c16 = arith.constant 16 : index
    %c24 = arith.constant 24 : index
    %c15 = arith.constant 15 : index
    %c-1 = arith.constant -1 : index
    %c6 = arith.constant 6 : index
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c5 = arith.constant 5 : index
    %c7 = arith.constant 7 : index
    %c8 = arith.constant 8 : index
    %c2 = arith.constant 2 : index
    %c1152921504606846976 = arith.constant 1152921504606846976 : index
    %c-7 = arith.constant -7 : index
    %c-5 = arith.constant -5 : index
    %c-8 = arith.constant -8 : index
    %c4 = arith.constant 4 : index
    %c3 = arith.constant 3 : index
    %c-4 = arith.constant -4 : index
    %cst = arith.constant dense<[0, 1, 2, 3]> : vector<4xi32>
    %c-12 = arith.constant -12 : index
    %c-16 = arith.constant -16 : index
    %c-20 = arith.constant -20 : index
    %alloc = memref.alloc() {alignment = 64 : i64, skewer.may_fail} : memref<128xi32>
    %intptr = memref.extract_aligned_pointer_as_index %alloc : memref<128xi32> -> index
    %alloc_1 = memref.alloc() {alignment = 64 : i64, skewer.may_fail} : memref<2xindex>
    %intptr_2 = memref.extract_aligned_pointer_as_index %alloc_1 : memref<2xindex> -> index
    %c0_3 = arith.constant 0 : index
    %c1_4 = arith.constant 1 : index
    %c1_i64_5 = arith.constant 1 : i64
    %c0_6 = arith.constant 0 : index
    %c1_7 = arith.constant 1 : index
    %c0_8 = arith.constant 0 : index
    %false = arith.constant false
    %2 = arith.cmpi slt, %c0_6, %arg1 : index
    %c0_9 = arith.constant 0 : index
    %3 = arith.select %2, %arg1, %c0_9 : index
    %c0_10 = arith.constant 0 : index
    %c1_11 = arith.constant 1 : index
    %c0_12 = arith.constant 0 : index
    %c1_13 = arith.constant 1 : index
    scf.while : () -> () {
      %4 = arith.index_cast %3 : index to i64
      %5 = func.call @skewer_nest_next(%arg0, %4, %1, %0) : (!llvm.ptr, i64, !llvm.ptr, !llvm.ptr) -> i8
      %c0_i8 = arith.constant 0 : i8
      %6 = arith.cmpi ne, %5, %c0_i8 : i8
      scf.condition(%6)
    } do {
      %4 = llvm.load %1 : !llvm.ptr -> i64
      %5 = arith.index_cast %4 : i64 to index
      %6 = llvm.load %0 : !llvm.ptr -> i64
      %7 = arith.index_cast %6 : i64 to index
      %c1_14 = arith.constant 1 : index
      scf.for %arg8 = %5 to %7 step %c1_14 {
        %8 = arith.divui %arg8, %arg2 : index
        %9 = arith.muli %8, %arg2 : index
        %10 = arith.muli %9, %c16 : index
        %11 = arith.addi %arg3, %10 : index
        %12 = arith.muli %arg8, %c16 : index
        %13 = arith.addi %12, %c24 : index
        %14 = arith.cmpi sge, %11, %13 : index
        %15 = arith.subi %12, %10 : index
        %16 = arith.addi %15, %c15 : index
        %17 = arith.addi %arg3, %c-1 : index
        %18 = arith.select %14, %16, %17 : index
        %19 = arith.minsi %17, %18 : index
        %20 = arith.muli %8, %arg4 : index
        %21 = arith.addi %arg4, %20 : index
        %22 = arith.addi %21, %c6 : index
        %23 = arith.cmpi sge, %arg3, %22 : index
        %24 = arith.addi %21, %c-1 : index
        %25 = arith.select %23, %24, %17 : index
        %26 = arith.minsi %17, %25 : index
        scf.for %arg9 = %c0 to %arg3 step %c16 {
          %27 = arith.addi %arg9, %c15 : index
          %28 = arith.minsi %17, %27 : index
          %29 = arith.maxsi %c0, %20 : index
          %30 = arith.minsi %17, %26 : index
          %31 = arith.maxsi %c0, %15 : index
          %32 = arith.minsi %17, %19 : index
          %33 = arith.cmpi sge, %intptr, %c1 : index
          %34 = arith.cmpi sge, %intptr_2, %c1 : index
          %35 = arith.andi %33, %34 : i1
          %36 = arith.select %35, %c1, %c0 : index
          %37 = arith.cmpi sge, %36, %c1 : index
          %38 = arith.cmpi sge, %28, %arg9 : index
          %39 = arith.addi %29, %c5 : index
          %40 = arith.cmpi sge, %30, %39 : index
          %41 = arith.addi %31, %c7 : index
          %42 = arith.cmpi sge, %32, %41 : index
          %43 = arith.andi %37, %38 : i1
          %44 = arith.andi %43, %40 : i1
          %45 = arith.andi %44, %42 : i1
          scf.if %45 {
            %46 = arith.addi %32, %c1 : index
            scf.for %arg10 = %31 to %46 step %c8 {
              scf.for %arg11 = %c0 to %c2 step %c1 {
                memref.store %c1152921504606846976, %alloc_1[%arg11] : memref<2xindex>
              }
              %47 = arith.addi %32, %c-7 : index
              %48 = arith.minsi %47, %arg10 : index
              %49 = arith.addi %30, %c1 : index
              scf.for %arg11 = %29 to %49 step %c6 {
                %50 = arith.addi %30, %c-5 : index
                %51 = arith.minsi %50, %arg11 : index
                %52 = memref.load %alloc_1[%c0] : memref<2xindex>
                %53 = memref.load %alloc_1[%c1] : memref<2xindex>
                %54 = arith.addi %arg9, %c1 : index
                %55 = arith.cmpi sge, %52, %54 : index
                %56 = arith.addi %53, %c1 : index
                %57 = arith.cmpi sge, %28, %56 : index
                %58 = arith.ori %55, %57 : i1
                scf.if %58 {
                  %84 = arith.cmpi sge, %arg9, %52 : index
                  %85 = arith.addi %arg9, %c-1 : index
                  %86 = arith.cmpi sge, %53, %85 : index
                  %87 = arith.andi %84, %86 : i1
                  %88 = arith.select %87, %52, %arg9 : index
                  memref.store %88, %alloc_1[%c0] : memref<2xindex>
                  memref.store %28, %alloc_1[%c1] : memref<2xindex>
                  %89 = arith.cmpi sge, %arg9, %52 : index
                  %90 = arith.cmpi sge, %53, %85 : index
                  %91 = arith.andi %89, %90 : i1
                  %92 = arith.select %91, %56, %arg9 : index
                  %93 = arith.addi %28, %c1 : index
                  scf.for %arg12 = %92 to %93 step %c1 {
                    %94 = arith.addi %48, %c15 : index
                    memref.prefetch %arg5[%arg12, %94], read, locality<3>, data : memref<?x?xi32>
                    %95 = vector.load %arg5[%arg12, %48] : memref<?x?xi32>, vector<4xi32>
                    %96 = arith.muli %arg9, %c-8 : index
                    %97 = arith.muli %arg12, %c8 : index
                    %98 = arith.addi %96, %97 : index
                    vector.store %95, %alloc[%98] : memref<128xi32>, vector<4xi32>
                    %99 = arith.addi %48, %c4 : index
                    %100 = vector.load %arg5[%arg12, %99] : memref<?x?xi32>, vector<4xi32>
                    %101 = arith.addi %98, %c4 : index
                    vector.store %100, %alloc[%101] : memref<128xi32>, vector<4xi32>
                  }
                }
                %59 = vector.load %arg6[%51, %48] : memref<?x?xi32>, vector<4xi32>
                %60 = arith.addi %48, %c4 : index
                %61 = vector.load %arg6[%51, %60] : memref<?x?xi32>, vector<4xi32>
                %62 = arith.addi %51, %c1 : index
                %63 = vector.load %arg6[%62, %48] : memref<?x?xi32>, vector<4xi32>
                %64 = vector.load %arg6[%62, %60] : memref<?x?xi32>, vector<4xi32>
                %65 = arith.addi %51, %c2 : index
                %66 = vector.load %arg6[%65, %48] : memref<?x?xi32>, vector<4xi32>
                %67 = vector.load %arg6[%65, %60] : memref<?x?xi32>, vector<4xi32>
                %68 = arith.addi %51, %c3 : index
                %69 = vector.load %arg6[%68, %48] : memref<?x?xi32>, vector<4xi32>
                %70 = vector.load %arg6[%68, %60] : memref<?x?xi32>, vector<4xi32>
                %71 = arith.addi %51, %c4 : index
                %72 = vector.load %arg6[%71, %48] : memref<?x?xi32>, vector<4xi32>
                %73 = vector.load %arg6[%71, %60] : memref<?x?xi32>, vector<4xi32>
                %74 = arith.addi %51, %c5 : index
                %75 = vector.load %arg6[%74, %48] : memref<?x?xi32>, vector<4xi32>
                %76 = vector.load %arg6[%74, %60] : memref<?x?xi32>, vector<4xi32>
                %77 = arith.addi %28, %c1 : index
                %78:12 = scf.for %arg12 = %arg9 to %77 step %c1 iter_args(%arg13 = %59, %arg14 = %61, %arg15 = %63, %arg16 = %64, %arg17 = %66, %arg18 = %67, %arg19 = %69, %arg20 = %70, %arg21 = %72, %arg22 = %73, %arg23 = %75, %arg24 = %76) -> (vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>) {
                  %84 = arith.muli %arg9, %c-8 : index
                  %85 = arith.muli %arg12, %c8 : index
                  %86 = arith.addi %84, %85 : index
                  %87 = vector.load %alloc[%86] : memref<128xi32>, vector<4xi32>
                  %88 = memref.load %arg7[%51, %arg12] : memref<?x?xi32>
                  %89 = vector.broadcast %88 : i32 to vector<4xi32>
                  %90 = arith.muli %89, %87 : vector<4xi32>
                  %91 = arith.addi %arg13, %90 : vector<4xi32>
                  %92 = arith.addi %86, %c4 : index
                  %93 = vector.load %alloc[%92] : memref<128xi32>, vector<4xi32>
                  %94 = arith.muli %89, %93 : vector<4xi32>
                  %95 = arith.addi %arg14, %94 : vector<4xi32>
                  %96 = memref.load %arg7[%62, %arg12] : memref<?x?xi32>
                  %97 = vector.broadcast %96 : i32 to vector<4xi32>
                  %98 = arith.muli %97, %87 : vector<4xi32>
                  %99 = arith.addi %arg15, %98 : vector<4xi32>
                  %100 = arith.muli %97, %93 : vector<4xi32>
                  %101 = arith.addi %arg16, %100 : vector<4xi32>
                  %102 = memref.load %arg7[%65, %arg12] : memref<?x?xi32>
                  %103 = vector.broadcast %102 : i32 to vector<4xi32>
                  %104 = arith.muli %103, %87 : vector<4xi32>
                  %105 = arith.addi %arg17, %104 : vector<4xi32>
                  %106 = arith.muli %103, %93 : vector<4xi32>
                  %107 = arith.addi %arg18, %106 : vector<4xi32>
                  %108 = memref.load %arg7[%68, %arg12] : memref<?x?xi32>
                  %109 = vector.broadcast %108 : i32 to vector<4xi32>
                  %110 = arith.muli %109, %87 : vector<4xi32>
                  %111 = arith.addi %arg19, %110 : vector<4xi32>
                  %112 = arith.muli %109, %93 : vector<4xi32>
                  %113 = arith.addi %arg20, %112 : vector<4xi32>
                  %114 = memref.load %arg7[%71, %arg12] : memref<?x?xi32>
                  %115 = vector.broadcast %114 : i32 to vector<4xi32>
                  %116 = arith.muli %115, %87 : vector<4xi32>
                  %117 = arith.addi %arg21, %116 : vector<4xi32>
                  %118 = arith.muli %115, %93 : vector<4xi32>
                  %119 = arith.addi %arg22, %118 : vector<4xi32>
                  %120 = memref.load %arg7[%74, %arg12] : memref<?x?xi32>
                  %121 = vector.broadcast %120 : i32 to vector<4xi32>
                  %122 = arith.muli %121, %87 : vector<4xi32>
                  %123 = arith.addi %arg23, %122 : vector<4xi32>
                  %124 = arith.muli %121, %93 : vector<4xi32>
                  %125 = arith.addi %arg24, %124 : vector<4xi32>
                  scf.yield %91, %95, %99, %101, %105, %107, %111, %113, %117, %119, %123, %125 : vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>
                }
                %79 = arith.cmpi sge, %arg11, %62 : index
                %80 = arith.addi %48, %c1 : index
                %81 = arith.cmpi sge, %arg10, %80 : index
                %82 = arith.ori %79, %81 : i1
                %83:12 = scf.if %82 -> (vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>) {
                  %84 = vector.load %arg6[%51, %48] : memref<?x?xi32>, vector<4xi32>
                  %85 = arith.muli %48, %c-1 : index
                  %86 = arith.addi %85, %arg10 : index
                  %87 = arith.maxsi %c0, %86 : index
                  %88 = arith.muli %51, %c-4 : index
                  %89 = arith.muli %arg11, %c4 : index
                  %90 = arith.addi %88, %89 : index
                  %91 = arith.maxsi %87, %90 : index
                  %92 = arith.minsi %c4, %91 : index
                  %93 = arith.index_cast %92 : index to i32
                  %94 = vector.broadcast %93 : i32 to vector<4xi32>
                  %95 = arith.cmpi sge, %cst, %94 : vector<4xi32>
                  %96 = arith.select %95, %78#0, %84 : vector<4xi1>, vector<4xi32>
                  %97 = vector.load %arg6[%51, %60] : memref<?x?xi32>, vector<4xi32>
                  %98 = arith.addi %86, %c-4 : index
                  %99 = arith.maxsi %c0, %98 : index
                  %100 = arith.maxsi %99, %90 : index
                  %101 = arith.minsi %c4, %100 : index
                  %102 = arith.index_cast %101 : index to i32
                  %103 = vector.broadcast %102 : i32 to vector<4xi32>
                  %104 = arith.cmpi sge, %cst, %103 : vector<4xi32>
                  %105 = arith.select %104, %78#1, %97 : vector<4xi1>, vector<4xi32>
                  %106 = vector.load %arg6[%62, %48] : memref<?x?xi32>, vector<4xi32>
                  %107 = arith.addi %90, %c-4 : index
                  %108 = arith.maxsi %87, %107 : index
                  %109 = arith.minsi %c4, %108 : index
                  %110 = arith.index_cast %109 : index to i32
                  %111 = vector.broadcast %110 : i32 to vector<4xi32>
                  %112 = arith.cmpi sge, %cst, %111 : vector<4xi32>
                  %113 = arith.select %112, %78#2, %106 : vector<4xi1>, vector<4xi32>
                  %114 = vector.load %arg6[%62, %60] : memref<?x?xi32>, vector<4xi32>
                  %115 = arith.maxsi %99, %107 : index
                  %116 = arith.minsi %c4, %115 : index
                  %117 = arith.index_cast %116 : index to i32
                  %118 = vector.broadcast %117 : i32 to vector<4xi32>
                  %119 = arith.cmpi sge, %cst, %118 : vector<4xi32>
                  %120 = arith.select %119, %78#3, %114 : vector<4xi1>, vector<4xi32>
                  %121 = vector.load %arg6[%65, %48] : memref<?x?xi32>, vector<4xi32>
                  %122 = arith.addi %90, %c-8 : index
                  %123 = arith.maxsi %87, %122 : index
                  %124 = arith.minsi %c4, %123 : index
                  %125 = arith.index_cast %124 : index to i32
                  %126 = vector.broadcast %125 : i32 to vector<4xi32>
                  %127 = arith.cmpi sge, %cst, %126 : vector<4xi32>
                  %128 = arith.select %127, %78#4, %121 : vector<4xi1>, vector<4xi32>
                  %129 = vector.load %arg6[%65, %60] : memref<?x?xi32>, vector<4xi32>
                  %130 = arith.maxsi %99, %122 : index
                  %131 = arith.minsi %c4, %130 : index
                  %132 = arith.index_cast %131 : index to i32
                  %133 = vector.broadcast %132 : i32 to vector<4xi32>
                  %134 = arith.cmpi sge, %cst, %133 : vector<4xi32>
                  %135 = arith.select %134, %78#5, %129 : vector<4xi1>, vector<4xi32>
                  %136 = vector.load %arg6[%68, %48] : memref<?x?xi32>, vector<4xi32>
                  %137 = arith.addi %90, %c-12 : index
                  %138 = arith.maxsi %87, %137 : index
                  %139 = arith.minsi %c4, %138 : index
                  %140 = arith.index_cast %139 : index to i32
                  %141 = vector.broadcast %140 : i32 to vector<4xi32>
                  %142 = arith.cmpi sge, %cst, %141 : vector<4xi32>
                  %143 = arith.select %142, %78#6, %136 : vector<4xi1>, vector<4xi32>
                  %144 = vector.load %arg6[%68, %60] : memref<?x?xi32>, vector<4xi32>
                  %145 = arith.maxsi %99, %137 : index
                  %146 = arith.minsi %c4, %145 : index
                  %147 = arith.index_cast %146 : index to i32
                  %148 = vector.broadcast %147 : i32 to vector<4xi32>
                  %149 = arith.cmpi sge, %cst, %148 : vector<4xi32>
                  %150 = arith.select %149, %78#7, %144 : vector<4xi1>, vector<4xi32>
                  %151 = vector.load %arg6[%71, %48] : memref<?x?xi32>, vector<4xi32>
                  %152 = arith.addi %90, %c-16 : index
                  %153 = arith.maxsi %87, %152 : index
                  %154 = arith.minsi %c4, %153 : index
                  %155 = arith.index_cast %154 : index to i32
                  %156 = vector.broadcast %155 : i32 to vector<4xi32>
                  %157 = arith.cmpi sge, %cst, %156 : vector<4xi32>
                  %158 = arith.select %157, %78#8, %151 : vector<4xi1>, vector<4xi32>
                  %159 = vector.load %arg6[%71, %60] : memref<?x?xi32>, vector<4xi32>
                  %160 = arith.maxsi %99, %152 : index
                  %161 = arith.minsi %c4, %160 : index
                  %162 = arith.index_cast %161 : index to i32
                  %163 = vector.broadcast %162 : i32 to vector<4xi32>
                  %164 = arith.cmpi sge, %cst, %163 : vector<4xi32>
                  %165 = arith.select %164, %78#9, %159 : vector<4xi1>, vector<4xi32>
                  %166 = vector.load %arg6[%74, %48] : memref<?x?xi32>, vector<4xi32>
                  %167 = arith.addi %90, %c-20 : index
                  %168 = arith.maxsi %87, %167 : index
                  %169 = arith.minsi %c4, %168 : index
                  %170 = arith.index_cast %169 : index to i32
                  %171 = vector.broadcast %170 : i32 to vector<4xi32>
                  %172 = arith.cmpi sge, %cst, %171 : vector<4xi32>
                  %173 = arith.select %172, %78#10, %166 : vector<4xi1>, vector<4xi32>
                  %174 = vector.load %arg6[%74, %60] : memref<?x?xi32>, vector<4xi32>
                  %175 = arith.maxsi %99, %167 : index
                  %176 = arith.minsi %c4, %175 : index
                  %177 = arith.index_cast %176 : index to i32
                  %178 = vector.broadcast %177 : i32 to vector<4xi32>
                  %179 = arith.cmpi sge, %cst, %178 : vector<4xi32>
                  %180 = arith.select %179, %78#11, %174 : vector<4xi1>, vector<4xi32>
                  scf.yield %96, %105, %113, %120, %128, %135, %143, %150, %158, %165, %173, %180 : vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>
                } else {
                  scf.yield %78#0, %78#1, %78#2, %78#3, %78#4, %78#5, %78#6, %78#7, %78#8, %78#9, %78#10, %78#11 : vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>, vector<4xi32>
                }
                vector.store %83#0, %arg6[%51, %48] : memref<?x?xi32>, vector<4xi32>
                vector.store %83#1, %arg6[%51, %60] : memref<?x?xi32>, vector<4xi32>
                vector.store %83#2, %arg6[%62, %48] : memref<?x?xi32>, vector<4xi32>
                vector.store %83#3, %arg6[%62, %60] : memref<?x?xi32>, vector<4xi32>
                vector.store %83#4, %arg6[%65, %48] : memref<?x?xi32>, vector<4xi32>
                vector.store %83#5, %arg6[%65, %60] : memref<?x?xi32>, vector<4xi32>
                vector.store %83#6, %arg6[%68, %48] : memref<?x?xi32>, vector<4xi32>
                vector.store %83#7, %arg6[%68, %60] : memref<?x?xi32>, vector<4xi32>
                vector.store %83#8, %arg6[%71, %48] : memref<?x?xi32>, vector<4xi32>
                vector.store %83#9, %arg6[%71, %60] : memref<?x?xi32>, vector<4xi32>
                vector.store %83#10, %arg6[%74, %48] : memref<?x?xi32>, vector<4xi32>
                vector.store %83#11, %arg6[%74, %60] : memref<?x?xi32>, vector<4xi32>
              }
            }
          } else {
            %46 = arith.addi %28, %c1 : index
            scf.for %arg10 = %arg9 to %46 step %c1 {
              %47 = arith.addi %30, %c1 : index
              scf.for %arg11 = %29 to %47 step %c1 {
                %48 = arith.muli %31, %c-1 : index
                %49 = arith.addi %48, %32 : index
                %50 = arith.addi %49, %c1 : index
                %51 = arith.maxsi %c0, %50 : index
                %52 = arith.shrsi %51, %c2 : index
                %53 = arith.muli %52, %c4 : index
                %54 = arith.addi %31, %53 : index
                %55 = arith.addi %31, %c1 : index
                %56 = arith.cmpi sge, %54, %55 : index
                scf.if %56 {
                  %58 = memref.load %arg7[%arg11, %arg10] : memref<?x?xi32>
                  scf.for %arg12 = %31 to %54 step %c4 {
                    %59 = vector.load %arg6[%arg11, %arg12] : memref<?x?xi32>, vector<4xi32>
                    %60 = vector.load %arg5[%arg10, %arg12] : memref<?x?xi32>, vector<4xi32>
                    %61 = vector.broadcast %58 : i32 to vector<4xi32>
                    %62 = arith.muli %61, %60 : vector<4xi32>
                    %63 = arith.addi %59, %62 : vector<4xi32>
                    vector.store %63, %arg6[%arg11, %arg12] : memref<?x?xi32>, vector<4xi32>
                  }
                }
                %57 = arith.addi %31, %51 : index
                scf.for %arg12 = %54 to %57 step %c1 {
                  %58 = memref.load %arg6[%arg11, %arg12] : memref<?x?xi32>
                  %59 = memref.load %arg7[%arg11, %arg10] : memref<?x?xi32>
                  %60 = memref.load %arg5[%arg10, %arg12] : memref<?x?xi32>
                  %61 = arith.muli %59, %60 : i32
                  %62 = arith.addi %58, %61 : i32
                  memref.store %62, %arg6[%arg11, %arg12] : memref<?x?xi32>
                }
              }
            }
          }
        }
      }
      scf.yield
    }
    memref.dealloc %alloc : memref<128xi32>
    memref.dealloc %alloc_1 : memref<2xindex>
    return
  }
  func.func private @skewer_nest_next(!llvm.ptr, i64, !llvm.ptr, !llvm.ptr) -> i8
  func.func private @relax.omp_parallel.1(%arg0: !llvm.ptr, %arg1: index, %arg2: index, %arg3: index, %arg4: index, %arg5: memref<?x?xi32>) {
    %c16 = arith.constant 16 : index
    %c1 = arith.constant 1 : index
    %c15 = arith.constant 15 : index
    %c2 = arith.constant 2 : index
    %0 = arith.muli %arg4, %c2 : index
    %c-2 = arith.constant -2 : index
    %c-1 = arith.constant -1 : index
    %c2_0 = arith.constant 2 : index
    %c1_1 = arith.constant 1 : index
    %1 = arith.muli %arg4, %c-1 : index
    %c-1_2 = arith.constant -1 : index
    %2 = arith.addi %arg4, %c-1 : index
    %c0 = arith.constant 0 : index
    %c1_3 = arith.constant 1 : index
    %c1_i64 = arith.constant 1 : i64
    %c0_4 = arith.constant 0 : index
    %c1_5 = arith.constant 1 : index
    %c0_6 = arith.constant 0 : index
    %false = arith.constant false
    %3 = arith.cmpi slt, %c0_4, %arg1 : index
    %c0_7 = arith.constant 0 : index
    %4 = arith.select %3, %arg1, %c0_7 : index
    %c0_8 = arith.constant 0 : index
    %c1_9 = arith.constant 1 : index
    %c0_10 = arith.constant 0 : index
    %false_11 = arith.constant false
    %5 = arith.cmpi slt, %c0_8, %arg2 : index
    %c0_12 = arith.constant 0 : index
    %6 = arith.select %5, %arg2, %c0_12 : index
    %c0_13 = arith.constant 0 : index
    %c1_14 = arith.constant 1 : index
    %c0_15 = arith.constant 0 : index
    %c1_16 = arith.constant 1 : index
    %7 = llvm.getelementptr %arg0[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<2 x i64>
    %8 = llvm.load %7 : !llvm.ptr -> i64
    %9 = arith.index_cast %8 : i64 to index
    %c1_17 = arith.constant 1 : index
    %10 = arith.subi %9, %c1_17 : index
    %c0_18 = arith.constant 0 : index
    %11 = arith.cmpi ne, %10, %c0_18 : index
    %c1_19 = arith.constant 1 : index
    %12 = arith.muli %4, %6 : index
    %13 = arith.index_cast %12 : index to i64
    call @skewer_nest_pipeline(%arg0, %13) : (!llvm.ptr, i64) -> ()
    %14 = llvm.getelementptr %arg0[0, 0] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<2 x i64>
    %15 = llvm.load %14 : !llvm.ptr -> i64
    %16 = arith.index_cast %15 : i64 to index
    %17 = llvm.getelementptr %arg0[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<2 x i64>
    %18 = llvm.load %17 : !llvm.ptr -> i64
    %19 = arith.index_cast %18 : i64 to index
    %c1_20 = arith.constant 1 : index
    %c1_21 = arith.constant 1 : index
    %c1_22 = arith.constant 1 : index
    %false_23 = arith.constant false
    %c0_24 = arith.constant 0 : index
    %c0_25 = arith.constant 0 : index
    %false_26 = arith.constant false
    %c0_27 = arith.constant 0 : index
    scf.for %arg6 = %16 to %4 step %19 {
      %20 = arith.subi %4, %arg6 : index
      %21 = arith.minui %c1_21, %20 : index
      %22 = arith.addi %arg6, %21 : index
      %c1_28 = arith.constant 1 : index
      scf.for %arg7 = %arg6 to %22 step %c1_28 {
        %c0_29 = arith.constant 0 : index
        %c1_30 = arith.constant 1 : index
        scf.for %arg8 = %c0_29 to %6 step %c1_30 {
          %23 = arith.subi %arg7, %c1_3 : index
          %24 = arith.index_cast %23 : index to i64
          %25 = arith.index_cast %arg7 : index to i64
          %26 = arith.index_cast %arg8 : index to i64
          %c0_i64 = arith.constant 0 : i64
          %c1_i64_31 = arith.constant 1 : i64
          %c0_i64_32 = arith.constant 0 : i64
          %false_33 = arith.constant false
          %c0_i64_34 = arith.constant 0 : i64
          %c-1_i64 = arith.constant -1 : i64
          %27 = arith.cmpi sle, %c0_i64, %24 : i64
          %c0_i64_35 = arith.constant 0 : i64
          %c0_i64_36 = arith.constant 0 : i64
          %true = arith.constant true
          %28 = arith.index_castui %4 : index to i64
          %29 = arith.cmpi ult, %24, %28 : i64
          %30 = arith.index_castui %24 : i64 to index
          %31 = arith.andi %27, %true : i1
          %32 = arith.andi %31, %29 : i1
          %33 = arith.andi %11, %32 : i1
          %c0_i64_37 = arith.constant 0 : i64
          %c1_i64_38 = arith.constant 1 : i64
          %c0_i64_39 = arith.constant 0 : i64
          %false_40 = arith.constant false
          %c0_i64_41 = arith.constant 0 : i64
          %c-1_i64_42 = arith.constant -1 : i64
          %34 = arith.cmpi sle, %c0_i64_37, %26 : i64
          %c0_i64_43 = arith.constant 0 : i64
          %c0_i64_44 = arith.constant 0 : i64
          %true_45 = arith.constant true
          %35 = arith.index_castui %6 : index to i64
          %36 = arith.cmpi ult, %26, %35 : i64
          %37 = arith.index_castui %26 : i64 to index
          %38 = arith.andi %34, %true_45 : i1
          %39 = arith.andi %38, %36 : i1
          %40 = arith.andi %33, %39 : i1
          scf.if %40 {
            %73 = arith.muli %30, %6 : index
            %74 = arith.addi %73, %37 : index
            %75 = arith.index_cast %30 : index to i64
            %76 = arith.index_cast %74 : index to i64
            func.call @skewer_nest_wait(%arg0, %75, %76) : (!llvm.ptr, i64, i64) -> ()
          }
          %41 = arith.muli %arg7, %c16 : index
          %42 = arith.addi %c1, %41 : index
          %43 = arith.addi %42, %c15 : index
          %44 = arith.minsi %43, %arg3 : index
          %45 = arith.muli %arg8, %c16 : index
          %46 = arith.addi %c1, %45 : index
          %47 = arith.addi %46, %c15 : index
          %48 = arith.minsi %47, %arg3 : index
          %49 = arith.subi %0, %c1 : index
          %50 = arith.subi %49, %41 : index
          %51 = arith.addi %50, %c-2 : index
          %52 = arith.minsi %arg3, %51 : index
          %53 = arith.cmpi sge, %52, %46 : index
          %54 = arith.muli %44, %c-1 : index
          %55 = arith.addi %54, %c2 : index
          %56 = arith.maxsi %c1, %55 : index
          %57 = arith.cmpi sge, %48, %56 : index
          %58 = arith.andi %53, %57 : i1
          scf.if %58 {
            %73 = arith.addi %c2_0, %41 : index
            %74 = arith.addi %73, %45 : index
            %75 = arith.maxsi %c2, %74 : index
            %76 = arith.addi %42, %c1_1 : index
            %77 = arith.maxsi %75, %76 : index
            %78 = arith.addi %46, %c1_1 : index
            %79 = arith.maxsi %77, %78 : index
            %80 = arith.addi %arg4, %44 : index
            %81 = arith.addi %80, %c-1 : index
            %82 = arith.addi %arg4, %48 : index
            %83 = arith.addi %82, %c-1 : index
            %84 = arith.minsi %81, %83 : index
            %85 = arith.addi %0, %c-2 : index
            %86 = arith.minsi %84, %85 : index
            %87 = arith.addi %44, %48 : index
            %88 = arith.minsi %86, %87 : index
            %89 = arith.addi %88, %c1_1 : index
            scf.for %arg9 = %79 to %89 step %c1_1 {
              %90 = arith.addi %1, %arg9 : index
              %91 = arith.addi %90, %c1_1 : index
              %92 = arith.maxsi %c1_1, %91 : index
              %93 = arith.maxsi %92, %42 : index
              %94 = arith.muli %48, %c-1 : index
              %95 = arith.addi %94, %arg9 : index
              %96 = arith.maxsi %93, %95 : index
              %97 = arith.subi %c-1_2, %45 : index
              %98 = arith.addi %97, %arg9 : index
              %99 = arith.minsi %2, %98 : index
              %100 = arith.minsi %99, %44 : index
              %101 = arith.addi %arg9, %c-1 : index
              %102 = arith.minsi %100, %101 : index
              %103 = arith.addi %102, %c1_1 : index
              scf.for %arg10 = %96 to %103 step %c1_1 {
                %104 = arith.addi %arg10, %c-1 : index
                %105 = arith.subi %arg9, %arg10 : index
                %106 = memref.load %arg5[%104, %105] : memref<?x?xi32>
                %107 = arith.addi %105, %c-1 : index
                %108 = memref.load %arg5[%arg10, %107] : memref<?x?xi32>
                %109 = memref.load %arg5[%arg10, %105] : memref<?x?xi32>
                %110 = arith.xori %106, %108 : i32
                %111 = arith.addi %109, %110 : i32
                memref.store %111, %arg5[%arg10, %105] : memref<?x?xi32>
              }
            }
          }
          %c0_i64_46 = arith.constant 0 : i64
          %c1_i64_47 = arith.constant 1 : i64
          %c0_i64_48 = arith.constant 0 : i64
          %false_49 = arith.constant false
          %c0_i64_50 = arith.constant 0 : i64
          %c-1_i64_51 = arith.constant -1 : i64
          %59 = arith.cmpi sle, %c0_i64_46, %25 : i64
          %c0_i64_52 = arith.constant 0 : i64
          %c0_i64_53 = arith.constant 0 : i64
          %true_54 = arith.constant true
          %60 = arith.index_castui %4 : index to i64
          %61 = arith.cmpi ult, %25, %60 : i64
          %62 = arith.index_castui %25 : i64 to index
          %63 = arith.andi %59, %true_54 : i1
          %64 = arith.andi %63, %61 : i1
          %65 = arith.andi %11, %64 : i1
          %c0_i64_55 = arith.constant 0 : i64
          %c1_i64_56 = arith.constant 1 : i64
          %c0_i64_57 = arith.constant 0 : i64
          %false_58 = arith.constant false
          %c0_i64_59 = arith.constant 0 : i64
          %c-1_i64_60 = arith.constant -1 : i64
          %66 = arith.cmpi sle, %c0_i64_55, %26 : i64
          %c0_i64_61 = arith.constant 0 : i64
          %c0_i64_62 = arith.constant 0 : i64
          %true_63 = arith.constant true
          %67 = arith.index_castui %6 : index to i64
          %68 = arith.cmpi ult, %26, %67 : i64
          %69 = arith.index_castui %26 : i64 to index
          %70 = arith.andi %66, %true_63 : i1
          %71 = arith.andi %70, %68 : i1
          %72 = arith.andi %65, %71 : i1
          scf.if %72 {
            %73 = arith.muli %62, %6 : index
            %74 = arith.addi %73, %69 : index
            %75 = arith.index_cast %74 : index to i64
            func.call @skewer_nest_post(%arg0, %75) : (!llvm.ptr, i64) -> ()
          }
        }
      }
    }
    return
  }
  func.func private @skewer_nest_pipeline(!llvm.ptr, i64)
  func.func private @skewer_nest_wait(!llvm.ptr, i64, i64)
  func.func private @skewer_nest_post(!llvm.ptr, i64)
  func.func private @check.omp_parallel.2(%arg0: !llvm.ptr, %arg1: index, %arg2: index, %arg3: index, %arg4: memref<?x?xi32>) {
    %c-1 = arith.constant -1 : index
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %c8 = arith.constant 8 : index
    %c7 = arith.constant 7 : index
    %cst = arith.constant dense<[0, -7]> : vector<2xindex>
    %c-14 = arith.constant -14 : index
    %c2 = arith.constant 2 : index
    %c-28 = arith.constant -28 : index
    %c4 = arith.constant 4 : index
    %c-42 = arith.constant -42 : index
    %c6 = arith.constant 6 : index
    %c0_0 = arith.constant 0 : index
    %c1_1 = arith.constant 1 : index
    %c0_2 = arith.constant 0 : index
    %c1_3 = arith.constant 1 : index
    %c0_4 = arith.constant 0 : index
    %false = arith.constant false
    %0 = arith.cmpi slt, %c0_2, %arg1 : index
    %c0_5 = arith.constant 0 : index
    %1 = arith.select %0, %arg1, %c0_5 : index
    %c0_6 = arith.constant 0 : index
    %c1_7 = arith.constant 1 : index
    %c0_8 = arith.constant 0 : index
    %c1_9 = arith.constant 1 : index
    %2 = llvm.getelementptr %arg0[0, 0] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<2 x i64>
    %3 = llvm.load %2 : !llvm.ptr -> i64
    %4 = arith.index_cast %3 : i64 to index
    %5 = llvm.getelementptr %arg0[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<2 x i64>
    %6 = llvm.load %5 : !llvm.ptr -> i64
    %7 = arith.index_cast %6 : i64 to index
    %8 = arith.divui %1, %7 : index
    %9 = arith.remui %1, %7 : index
    %10 = arith.muli %4, %8 : index
    %11 = arith.minui %4, %9 : index
    %12 = arith.addi %10, %11 : index
    %c1_10 = arith.constant 1 : index
    %13 = arith.addi %4, %c1_10 : index
    %14 = arith.muli %13, %8 : index
    %15 = arith.minui %13, %9 : index
    %16 = arith.addi %14, %15 : index
    %c1_11 = arith.constant 1 : index
    scf.for %arg5 = %12 to %16 step %c1_11 {
      %17 = arith.muli %arg5, %arg2 : index
      %18 = arith.addi %arg3, %c-1 : index
      %19 = arith.addi %arg2, %17 : index
      %20 = arith.addi %19, %c-1 : index
      %21 = arith.minsi %18, %20 : index
      %22 = arith.maxsi %c0, %17 : index
      %23 = arith.minsi %18, %21 : index
      %24 = arith.addi %23, %c1 : index
      scf.for %arg6 = %22 to %24 step %c1 {
        %25 = arith.shrsi %arg3, %c3 : index
        %26 = arith.muli %25, %c8 : index
        scf.for %arg7 = %c0 to %26 step %c8 {
          %29 = arith.muli %arg6, %c3 : index
          %30 = arith.muli %arg7, %c7 : index
          %31 = arith.subi %29, %30 : index
          %32 = vector.broadcast %31 : index to vector<2xindex>
          %33 = arith.addi %32, %cst : vector<2xindex>
          %34 = arith.index_cast %33 : vector<2xindex> to vector<2xi32>
          vector.store %34, %arg4[%arg6, %arg7] : memref<?x?xi32>, vector<2xi32>
          %35 = arith.addi %31, %c-14 : index
          %36 = vector.broadcast %35 : index to vector<2xindex>
          %37 = arith.addi %36, %cst : vector<2xindex>
          %38 = arith.index_cast %37 : vector<2xindex> to vector<2xi32>
          %39 = arith.addi %arg7, %c2 : index
          vector.store %38, %arg4[%arg6, %39] : memref<?x?xi32>, vector<2xi32>
          %40 = arith.addi %31, %c-28 : index
          %41 = vector.broadcast %40 : index to vector<2xindex>
          %42 = arith.addi %41, %cst : vector<2xindex>
          %43 = arith.index_cast %42 : vector<2xindex> to vector<2xi32>
          %44 = arith.addi %arg7, %c4 : index
          vector.store %43, %arg4[%arg6, %44] : memref<?x?xi32>, vector<2xi32>
          %45 = arith.addi %31, %c-42 : index
          %46 = vector.broadcast %45 : index to vector<2xindex>
          %47 = arith.addi %46, %cst : vector<2xindex>
          %48 = arith.index_cast %47 : vector<2xindex> to vector<2xi32>
          %49 = arith.addi %arg7, %c6 : index
          vector.store %48, %arg4[%arg6, %49] : memref<?x?xi32>, vector<2xi32>
        }
        %27 = arith.shrsi %arg3, %c1 : index
        %28 = arith.muli %27, %c2 : index
        scf.for %arg7 = %26 to %28 step %c2 {
          %29 = arith.muli %arg6, %c3 : index
          %30 = arith.muli %arg7, %c7 : index
          %31 = arith.subi %29, %30 : index
          %32 = vector.broadcast %31 : index to vector<2xindex>
          %33 = arith.addi %32, %cst : vector<2xindex>
          %34 = arith.index_cast %33 : vector<2xindex> to vector<2xi32>
          vector.store %34, %arg4[%arg6, %arg7] : memref<?x?xi32>, vector<2xi32>
        }
        scf.for %arg7 = %28 to %arg3 step %c1 {
          %29 = arith.muli %arg6, %c3 : index
          %30 = arith.muli %arg7, %c7 : index
          %31 = arith.subi %29, %30 : index
          %32 = arith.index_cast %31 : index to i32
          memref.store %32, %arg4[%arg6, %arg7] : memref<?x?xi32>
        }
      }
    }
    return
  }
  func.func private @check.omp_parallel.3(%arg0: !llvm.ptr, %arg1: index, %arg2: index, %arg3: index, %arg4: memref<?x?xi32>) {
    %c-1 = arith.constant -1 : index
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %c8 = arith.constant 8 : index
    %c-7 = arith.constant -7 : index
    %cst = arith.constant dense<[0, 3]> : vector<2xindex>
    %c6 = arith.constant 6 : index
    %c2 = arith.constant 2 : index
    %c12 = arith.constant 12 : index
    %c4 = arith.constant 4 : index
    %c18 = arith.constant 18 : index
    %c0_0 = arith.constant 0 : index
    %c1_1 = arith.constant 1 : index
    %c0_2 = arith.constant 0 : index
    %c1_3 = arith.constant 1 : index
    %c0_4 = arith.constant 0 : index
    %false = arith.constant false
    %0 = arith.cmpi slt, %c0_2, %arg1 : index
    %c0_5 = arith.constant 0 : index
    %1 = arith.select %0, %arg1, %c0_5 : index
    %c0_6 = arith.constant 0 : index
    %c1_7 = arith.constant 1 : index
    %c0_8 = arith.constant 0 : index
    %c1_9 = arith.constant 1 : index
    %2 = llvm.getelementptr %arg0[0, 0] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<2 x i64>
    %3 = llvm.load %2 : !llvm.ptr -> i64
    %4 = arith.index_cast %3 : i64 to index
    %5 = llvm.getelementptr %arg0[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<2 x i64>
    %6 = llvm.load %5 : !llvm.ptr -> i64
    %7 = arith.index_cast %6 : i64 to index
    %8 = arith.divui %1, %7 : index
    %9 = arith.remui %1, %7 : index
    %10 = arith.muli %4, %8 : index
    %11 = arith.minui %4, %9 : index
    %12 = arith.addi %10, %11 : index
    %c1_10 = arith.constant 1 : index
    %13 = arith.addi %4, %c1_10 : index
    %14 = arith.muli %13, %8 : index
    %15 = arith.minui %13, %9 : index
    %16 = arith.addi %14, %15 : index
    %c1_11 = arith.constant 1 : index
    scf.for %arg5 = %12 to %16 step %c1_11 {
      %17 = arith.muli %arg5, %arg2 : index
      %18 = arith.addi %arg3, %c-1 : index
      %19 = arith.addi %arg2, %17 : index
      %20 = arith.addi %19, %c-1 : index
      %21 = arith.minsi %18, %20 : index
      %22 = arith.maxsi %c0, %17 : index
      %23 = arith.minsi %18, %21 : index
      %24 = arith.addi %23, %c1 : index
      scf.for %arg6 = %22 to %24 step %c1 {
        %25 = arith.shrsi %arg3, %c3 : index
        %26 = arith.muli %25, %c8 : index
        scf.for %arg7 = %c0 to %26 step %c8 {
          %29 = arith.muli %arg6, %c-7 : index
          %30 = arith.muli %arg7, %c3 : index
          %31 = arith.addi %29, %30 : index
          %32 = vector.broadcast %31 : index to vector<2xindex>
          %33 = arith.addi %32, %cst : vector<2xindex>
          %34 = arith.index_cast %33 : vector<2xindex> to vector<2xi32>
          vector.store %34, %arg4[%arg6, %arg7] : memref<?x?xi32>, vector<2xi32>
          %35 = arith.addi %31, %c6 : index
          %36 = vector.broadcast %35 : index to vector<2xindex>
          %37 = arith.addi %36, %cst : vector<2xindex>
          %38 = arith.index_cast %37 : vector<2xindex> to vector<2xi32>
          %39 = arith.addi %arg7, %c2 : index
          vector.store %38, %arg4[%arg6, %39] : memref<?x?xi32>, vector<2xi32>
          %40 = arith.addi %31, %c12 : index
          %41 = vector.broadcast %40 : index to vector<2xindex>
          %42 = arith.addi %41, %cst : vector<2xindex>
          %43 = arith.index_cast %42 : vector<2xindex> to vector<2xi32>
          %44 = arith.addi %arg7, %c4 : index
          vector.store %43, %arg4[%arg6, %44] : memref<?x?xi32>, vector<2xi32>
          %45 = arith.addi %31, %c18 : index
          %46 = vector.broadcast %45 : index to vector<2xindex>
          %47 = arith.addi %46, %cst : vector<2xindex>
          %48 = arith.index_cast %47 : vector<2xindex> to vector<2xi32>
          %49 = arith.addi %arg7, %c6 : index
          vector.store %48, %arg4[%arg6, %49] : memref<?x?xi32>, vector<2xi32>
        }
        %27 = arith.shrsi %arg3, %c1 : index
        %28 = arith.muli %27, %c2 : index
        scf.for %arg7 = %26 to %28 step %c2 {
          %29 = arith.muli %arg6, %c-7 : index
          %30 = arith.muli %arg7, %c3 : index
          %31 = arith.addi %29, %30 : index
          %32 = vector.broadcast %31 : index to vector<2xindex>
          %33 = arith.addi %32, %cst : vector<2xindex>
          %34 = arith.index_cast %33 : vector<2xindex> to vector<2xi32>
          vector.store %34, %arg4[%arg6, %arg7] : memref<?x?xi32>, vector<2xi32>
        }
        scf.for %arg7 = %28 to %arg3 step %c1 {
          %29 = arith.muli %arg6, %c-7 : index
          %30 = arith.muli %arg7, %c3 : index
          %31 = arith.addi %29, %30 : index
          %32 = arith.index_cast %31 : index to i32
          memref.store %32, %arg4[%arg6, %arg7] : memref<?x?xi32>
        }
      }
    }
    return
  }
}

