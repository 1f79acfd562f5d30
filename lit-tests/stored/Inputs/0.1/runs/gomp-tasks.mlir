module {
  func.func @scale(%arg0: !llvm.ptr, %arg1: i64) {
    %0 = llvm.load %arg0 : !llvm.ptr -> i64
    %1 = arith.muli %0, %arg1 : i64
    llvm.store %1, %arg0 : i64, !llvm.ptr
    return
  }
  func.func @show(%arg0: !llvm.ptr) {
    %0 = llvm.load %arg0 : !llvm.ptr -> i64
    vector.print %0 : i64
    return
  }
  func.func @factorial(%arg0: !llvm.ptr, %arg1: i64) {
    %c1_i64 = arith.constant 1 : i64
    %0 = arith.cmpi sgt, %arg1, %c1_i64 : i64
    scf.if %0 {
      %c0_i32 = arith.constant 0 : i32
      %true = arith.constant true
      %false = arith.constant false
      gomp.task @factorial.omp_task.0 if %true final %false priority %c0_i32 captures %arg0, %arg1 : !llvm.ptr, i64
    }
    return
  }
  func.func @main() {
    %c1_i64 = arith.constant 1 : i64
    %0 = llvm.alloca %c1_i64 x !llvm.array<10 x i64> : (i64) -> !llvm.ptr
    %c1_i64_0 = arith.constant 1 : i64
    %c2_i64 = arith.constant 2 : i64
    %c10_i64 = arith.constant 10 : i64
    %c3_i32 = arith.constant 3 : i32
    %1 = llvm.alloca %c1_i64_0 x i64 : (i64) -> !llvm.ptr
    %2 = llvm.alloca %c1_i64_0 x i64 : (i64) -> !llvm.ptr
    llvm.store %c2_i64, %1 : i64, !llvm.ptr
    llvm.store %c1_i64_0, %2 : i64, !llvm.ptr
    %c3 = arith.constant 3 : index
    %c1 = arith.constant 1 : index
    %false = arith.constant false
    %c2147483647 = arith.constant 2147483647 : index
    %c3_1 = arith.constant 3 : index
    %c3_i32_2 = arith.constant 3 : i32
    gomp.parallel @main.omp_parallel.1 threads %c3_i32_2 captures %1, %2 : !llvm.ptr, !llvm.ptr
    call @GOMP_taskgroup_start() : () -> ()
    %3 = llvm.mlir.zero : !llvm.ptr
    %4 = llvm.getelementptr %3[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8, struct<(struct<(i64, i8)>)>)>
    %5 = llvm.ptrtoint %4 : !llvm.ptr to i64
    %c64_i64 = arith.constant 64 : i64
    %6 = arith.maxui %5, %c64_i64 : i64
    %7 = llvm.mlir.zero : !llvm.ptr
    %c1_i64_3 = arith.constant 1 : i64
    %c1_i64_4 = arith.constant 1 : i64
    %8 = llvm.getelementptr %7[%c1_i64_4] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.struct<(struct<(i64, i8)>)>
    %9 = llvm.ptrtoint %8 : !llvm.ptr to i64
    %10 = arith.divui %9, %6 : i64
    %11 = arith.remui %9, %6 : i64
    %c0_i64 = arith.constant 0 : i64
    %12 = arith.cmpi ne, %11, %c0_i64 : i64
    %13 = arith.extui %12 : i1 to i64
    %14 = arith.addi %10, %13 : i64
    %15 = arith.muli %14, %6 : i64
    %c1_i64_5 = arith.constant 1 : i64
    %c-1_i64 = arith.constant -1 : i64
    %c0_i64_6 = arith.constant 0 : i64
    %c0_i64_7 = arith.constant 0 : i64
    %c0_i64_8 = arith.constant 0 : i64
    %16 = llvm.ptrtoint %2 : !llvm.ptr to i64
    %17 = llvm.mlir.zero : !llvm.ptr
    %18 = llvm.getelementptr %17[0, 0] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(struct<(i64, i8)>)>
    %19 = llvm.ptrtoint %18 : !llvm.ptr to i64
    %c0_i64_9 = arith.constant 0 : i64
    %20 = llvm.getelementptr %0[0, 0] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<10 x i64>
    llvm.store %c1_i64_5, %20 : i64, !llvm.ptr
    %21 = llvm.getelementptr %0[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<10 x i64>
    llvm.store %15, %21 : i64, !llvm.ptr
    %22 = llvm.getelementptr %0[0, 2] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<10 x i64>
    llvm.store %6, %22 : i64, !llvm.ptr
    %23 = llvm.getelementptr %0[0, 3] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<10 x i64>
    llvm.store %c-1_i64, %23 : i64, !llvm.ptr
    %24 = llvm.getelementptr %0[0, 4] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<10 x i64>
    llvm.store %c0_i64_6, %24 : i64, !llvm.ptr
    %25 = llvm.getelementptr %0[0, 5] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<10 x i64>
    llvm.store %c0_i64_7, %25 : i64, !llvm.ptr
    %26 = llvm.getelementptr %0[0, 6] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<10 x i64>
    llvm.store %c0_i64_8, %26 : i64, !llvm.ptr
    %27 = llvm.getelementptr %0[0, 7] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<10 x i64>
    llvm.store %16, %27 : i64, !llvm.ptr
    %28 = llvm.getelementptr %0[0, 8] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<10 x i64>
    llvm.store %19, %28 : i64, !llvm.ptr
    %29 = llvm.getelementptr %0[0, 9] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<10 x i64>
    llvm.store %c0_i64_9, %29 : i64, !llvm.ptr
    call @GOMP_taskgroup_reduction_register(%0) : (!llvm.ptr) -> ()
    call @factorial(%2, %c2_i64) : (!llvm.ptr, i64) -> ()
    call @GOMP_taskgroup_end() : () -> ()
    %30 = llvm.getelementptr %0[0, 2] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<10 x i64>
    %31 = llvm.load %30 : !llvm.ptr -> !llvm.ptr
    %c0 = arith.constant 0 : index
    %32 = call @omp_get_num_threads() : () -> i32
    %33 = arith.index_castui %32 : i32 to index
    %c1_10 = arith.constant 1 : index
    scf.for %arg0 = %c0 to %33 step %c1_10 {
      %34 = arith.index_cast %arg0 : index to i64
      %35 = arith.muli %34, %15 : i64
      %36 = llvm.getelementptr %31[%35] : (!llvm.ptr, i64) -> !llvm.ptr, i8
      %37 = llvm.getelementptr %36[0, 0] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(struct<(i64, i8)>)>
      %38 = llvm.getelementptr %37[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i64, i8)>
      %39 = llvm.load %38 : !llvm.ptr -> i8
      %c0_i8 = arith.constant 0 : i8
      %40 = arith.cmpi ne, %39, %c0_i8 : i8
      scf.if %40 {
        %41 = llvm.load %37 : !llvm.ptr -> i64
        %42 = llvm.load %2 : !llvm.ptr -> i64
        %43 = arith.muli %42, %41 : i64
        llvm.store %43, %2 : i64, !llvm.ptr
      }
    }
    call @GOMP_taskgroup_reduction_unregister(%0) : (!llvm.ptr) -> ()
    call @show(%2) : (!llvm.ptr) -> ()
    return
  }
  func.func private @factorial.omp_task.0(%arg0: !llvm.ptr, %arg1: i64) {
    %c1_i64 = arith.constant 1 : i64
    %c1_i64_0 = arith.constant 1 : i64
    %0 = llvm.alloca %c1_i64_0 x !llvm.array<2 x ptr> : (i64) -> !llvm.ptr
    %1 = llvm.getelementptr %0[0, 0] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<2 x ptr>
    llvm.store %arg0, %1 : !llvm.ptr, !llvm.ptr
    %c1 = arith.constant 1 : index
    %c1_1 = arith.constant 1 : index
    %c1_i64_2 = arith.constant 1 : i64
    %c1_i64_3 = arith.constant 1 : i64
    call @GOMP_task_reduction_remap(%c1_i64_2, %c1_i64_3, %0) : (i64, i64, !llvm.ptr) -> ()
    %2 = llvm.getelementptr %0[0, 0] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<2 x ptr>
    %3 = llvm.load %2 : !llvm.ptr -> !llvm.ptr
    %4 = llvm.getelementptr %3[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i64, i8)>
    %5 = llvm.load %4 : !llvm.ptr -> i8
    %c0_i8 = arith.constant 0 : i8
    %6 = arith.cmpi eq, %5, %c0_i8 : i8
    scf.if %6 {
      %8 = llvm.getelementptr %0[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<2 x ptr>
      %9 = llvm.load %8 : !llvm.ptr -> !llvm.ptr
      %c1_i64_4 = arith.constant 1 : i64
      llvm.store %c1_i64_4, %3 : i64, !llvm.ptr
      %c1_i8 = arith.constant 1 : i8
      llvm.store %c1_i8, %4 : i8, !llvm.ptr
    }
    %7 = arith.subi %arg1, %c1_i64 : i64
    call @factorial(%3, %7) : (!llvm.ptr, i64) -> ()
    call @scale(%3, %arg1) : (!llvm.ptr, i64) -> ()
    return
  }
  func.func private @GOMP_task_reduction_remap(i64, i64, !llvm.ptr)
  func.func private @main.omp_parallel.1(%arg0: !llvm.ptr, %arg1: !llvm.ptr) {
    %c1_i64 = arith.constant 1 : i64
    %0 = llvm.alloca %c1_i64 x !llvm.array<3 x i64> : (i64) -> !llvm.ptr
    %c1_i64_0 = arith.constant 1 : i64
    %1 = llvm.alloca %c1_i64_0 x !llvm.array<3 x i64> : (i64) -> !llvm.ptr
    %c1_i64_1 = arith.constant 1 : i64
    %2 = llvm.alloca %c1_i64_1 x !llvm.array<7 x i64> : (i64) -> !llvm.ptr
    %c1_i64_2 = arith.constant 1 : i64
    %3 = llvm.alloca %c1_i64_2 x !llvm.array<3 x i64> : (i64) -> !llvm.ptr
    %c1_i64_3 = arith.constant 1 : i64
    %4 = llvm.alloca %c1_i64_3 x !llvm.array<10 x i64> : (i64) -> !llvm.ptr
    %c1_i64_4 = arith.constant 1 : i64
    %5 = llvm.alloca %c1_i64_4 x !llvm.array<13 x i64> : (i64) -> !llvm.ptr
    %c10_i64 = arith.constant 10 : i64
    %c2_i64 = arith.constant 2 : i64
    %c1_i64_5 = arith.constant 1 : i64
    %6 = call @GOMP_single_start() : () -> i8
    %c0_i8 = arith.constant 0 : i8
    %7 = arith.cmpi ne, %6, %c0_i8 : i8
    scf.if %7 {
      func.call @GOMP_taskgroup_start() : () -> ()
      %8 = llvm.mlir.zero : !llvm.ptr
      %9 = llvm.getelementptr %8[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8, struct<(struct<(i64, i8)>, struct<(i64, i8)>)>)>
      %10 = llvm.ptrtoint %9 : !llvm.ptr to i64
      %c64_i64 = arith.constant 64 : i64
      %11 = arith.maxui %10, %c64_i64 : i64
      %12 = llvm.mlir.zero : !llvm.ptr
      %c1_i64_6 = arith.constant 1 : i64
      %c1_i64_7 = arith.constant 1 : i64
      %13 = llvm.getelementptr %12[%c1_i64_7] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.struct<(struct<(i64, i8)>, struct<(i64, i8)>)>
      %14 = llvm.ptrtoint %13 : !llvm.ptr to i64
      %15 = arith.divui %14, %11 : i64
      %16 = arith.remui %14, %11 : i64
      %c0_i64 = arith.constant 0 : i64
      %17 = arith.cmpi ne, %16, %c0_i64 : i64
      %18 = arith.extui %17 : i1 to i64
      %19 = arith.addi %15, %18 : i64
      %20 = arith.muli %19, %11 : i64
      %c2_i64_8 = arith.constant 2 : i64
      %c-1_i64 = arith.constant -1 : i64
      %c0_i64_9 = arith.constant 0 : i64
      %c0_i64_10 = arith.constant 0 : i64
      %c0_i64_11 = arith.constant 0 : i64
      %21 = llvm.ptrtoint %arg0 : !llvm.ptr to i64
      %22 = llvm.mlir.zero : !llvm.ptr
      %23 = llvm.getelementptr %22[0, 0] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(struct<(i64, i8)>, struct<(i64, i8)>)>
      %24 = llvm.ptrtoint %23 : !llvm.ptr to i64
      %c0_i64_12 = arith.constant 0 : i64
      %25 = llvm.ptrtoint %arg1 : !llvm.ptr to i64
      %26 = llvm.mlir.zero : !llvm.ptr
      %27 = llvm.getelementptr %26[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(struct<(i64, i8)>, struct<(i64, i8)>)>
      %28 = llvm.ptrtoint %27 : !llvm.ptr to i64
      %c0_i64_13 = arith.constant 0 : i64
      %29 = llvm.getelementptr %5[0, 0] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<13 x i64>
      llvm.store %c2_i64_8, %29 : i64, !llvm.ptr
      %30 = llvm.getelementptr %5[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<13 x i64>
      llvm.store %20, %30 : i64, !llvm.ptr
      %31 = llvm.getelementptr %5[0, 2] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<13 x i64>
      llvm.store %11, %31 : i64, !llvm.ptr
      %32 = llvm.getelementptr %5[0, 3] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<13 x i64>
      llvm.store %c-1_i64, %32 : i64, !llvm.ptr
      %33 = llvm.getelementptr %5[0, 4] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<13 x i64>
      llvm.store %c0_i64_9, %33 : i64, !llvm.ptr
      %34 = llvm.getelementptr %5[0, 5] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<13 x i64>
      llvm.store %c0_i64_10, %34 : i64, !llvm.ptr
      %35 = llvm.getelementptr %5[0, 6] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<13 x i64>
      llvm.store %c0_i64_11, %35 : i64, !llvm.ptr
      %36 = llvm.getelementptr %5[0, 7] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<13 x i64>
      llvm.store %21, %36 : i64, !llvm.ptr
      %37 = llvm.getelementptr %5[0, 8] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<13 x i64>
      llvm.store %24, %37 : i64, !llvm.ptr
      %38 = llvm.getelementptr %5[0, 9] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<13 x i64>
      llvm.store %c0_i64_12, %38 : i64, !llvm.ptr
      %39 = llvm.getelementptr %5[0, 10] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<13 x i64>
      llvm.store %25, %39 : i64, !llvm.ptr
      %40 = llvm.getelementptr %5[0, 11] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<13 x i64>
      llvm.store %28, %40 : i64, !llvm.ptr
      %41 = llvm.getelementptr %5[0, 12] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<13 x i64>
      llvm.store %c0_i64_13, %41 : i64, !llvm.ptr
      func.call @GOMP_taskgroup_reduction_register(%5) : (!llvm.ptr) -> ()
      func.call @factorial(%arg0, %c10_i64) : (!llvm.ptr, i64) -> ()
      func.call @factorial(%arg1, %c2_i64) : (!llvm.ptr, i64) -> ()
      func.call @GOMP_taskgroup_end() : () -> ()
      %42 = llvm.getelementptr %5[0, 2] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<13 x i64>
      %43 = llvm.load %42 : !llvm.ptr -> !llvm.ptr
      %c0 = arith.constant 0 : index
      %44 = func.call @omp_get_num_threads() : () -> i32
      %45 = arith.index_castui %44 : i32 to index
      %c1 = arith.constant 1 : index
      scf.for %arg2 = %c0 to %45 step %c1 {
        %89 = arith.index_cast %arg2 : index to i64
        %90 = arith.muli %89, %20 : i64
        %91 = llvm.getelementptr %43[%90] : (!llvm.ptr, i64) -> !llvm.ptr, i8
        %92 = llvm.getelementptr %91[0, 0] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(struct<(i64, i8)>, struct<(i64, i8)>)>
        %93 = llvm.getelementptr %92[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i64, i8)>
        %94 = llvm.load %93 : !llvm.ptr -> i8
        %c0_i8_51 = arith.constant 0 : i8
        %95 = arith.cmpi ne, %94, %c0_i8_51 : i8
        scf.if %95 {
          %100 = llvm.load %92 : !llvm.ptr -> i64
          %101 = llvm.load %arg0 : !llvm.ptr -> i64
          %102 = arith.muli %101, %100 : i64
          llvm.store %102, %arg0 : i64, !llvm.ptr
        }
        %96 = llvm.getelementptr %91[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(struct<(i64, i8)>, struct<(i64, i8)>)>
        %97 = llvm.getelementptr %96[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i64, i8)>
        %98 = llvm.load %97 : !llvm.ptr -> i8
        %c0_i8_52 = arith.constant 0 : i8
        %99 = arith.cmpi ne, %98, %c0_i8_52 : i8
        scf.if %99 {
          %100 = llvm.load %96 : !llvm.ptr -> i64
          %101 = llvm.load %arg1 : !llvm.ptr -> i64
          %102 = arith.muli %101, %100 : i64
          llvm.store %102, %arg1 : i64, !llvm.ptr
        }
      }
      func.call @GOMP_taskgroup_reduction_unregister(%5) : (!llvm.ptr) -> ()
      func.call @show(%arg0) : (!llvm.ptr) -> ()
      func.call @show(%arg1) : (!llvm.ptr) -> ()
      %c1_i64_14 = arith.constant 1 : i64
      %c10_i64_15 = arith.constant 10 : i64
      %c1_i64_16 = arith.constant 1 : i64
      %c0_i64_17 = arith.constant 0 : i64
      %false = arith.constant false
      %true = arith.constant true
      %c9_i64 = arith.constant 9 : i64
      %c9 = arith.constant 9 : index
      %c0_18 = arith.constant 0 : index
      %c0_19 = arith.constant 0 : index
      %c1_20 = arith.constant 1 : index
      %c0_21 = arith.constant 0 : index
      %c1_22 = arith.constant 1 : index
      func.call @GOMP_taskgroup_start() : () -> ()
      %46 = llvm.mlir.zero : !llvm.ptr
      %47 = llvm.getelementptr %46[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8, struct<(struct<(i64, i8)>)>)>
      %48 = llvm.ptrtoint %47 : !llvm.ptr to i64
      %c64_i64_23 = arith.constant 64 : i64
      %49 = arith.maxui %48, %c64_i64_23 : i64
      %50 = llvm.mlir.zero : !llvm.ptr
      %c1_i64_24 = arith.constant 1 : i64
      %c1_i64_25 = arith.constant 1 : i64
      %51 = llvm.getelementptr %50[%c1_i64_25] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.struct<(struct<(i64, i8)>)>
      %52 = llvm.ptrtoint %51 : !llvm.ptr to i64
      %53 = arith.divui %52, %49 : i64
      %54 = arith.remui %52, %49 : i64
      %c0_i64_26 = arith.constant 0 : i64
      %55 = arith.cmpi ne, %54, %c0_i64_26 : i64
      %56 = arith.extui %55 : i1 to i64
      %57 = arith.addi %53, %56 : i64
      %58 = arith.muli %57, %49 : i64
      %c1_i64_27 = arith.constant 1 : i64
      %c-1_i64_28 = arith.constant -1 : i64
      %c0_i64_29 = arith.constant 0 : i64
      %c0_i64_30 = arith.constant 0 : i64
      %c0_i64_31 = arith.constant 0 : i64
      %59 = llvm.ptrtoint %arg1 : !llvm.ptr to i64
      %60 = llvm.mlir.zero : !llvm.ptr
      %61 = llvm.getelementptr %60[0, 0] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(struct<(i64, i8)>)>
      %62 = llvm.ptrtoint %61 : !llvm.ptr to i64
      %c0_i64_32 = arith.constant 0 : i64
      %63 = llvm.getelementptr %4[0, 0] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<10 x i64>
      llvm.store %c1_i64_27, %63 : i64, !llvm.ptr
      %64 = llvm.getelementptr %4[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<10 x i64>
      llvm.store %58, %64 : i64, !llvm.ptr
      %65 = llvm.getelementptr %4[0, 2] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<10 x i64>
      llvm.store %49, %65 : i64, !llvm.ptr
      %66 = llvm.getelementptr %4[0, 3] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<10 x i64>
      llvm.store %c-1_i64_28, %66 : i64, !llvm.ptr
      %67 = llvm.getelementptr %4[0, 4] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<10 x i64>
      llvm.store %c0_i64_29, %67 : i64, !llvm.ptr
      %68 = llvm.getelementptr %4[0, 5] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<10 x i64>
      llvm.store %c0_i64_30, %68 : i64, !llvm.ptr
      %69 = llvm.getelementptr %4[0, 6] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<10 x i64>
      llvm.store %c0_i64_31, %69 : i64, !llvm.ptr
      %70 = llvm.getelementptr %4[0, 7] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<10 x i64>
      llvm.store %59, %70 : i64, !llvm.ptr
      %71 = llvm.getelementptr %4[0, 8] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<10 x i64>
      llvm.store %62, %71 : i64, !llvm.ptr
      %72 = llvm.getelementptr %4[0, 9] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<10 x i64>
      llvm.store %c0_i64_32, %72 : i64, !llvm.ptr
      func.call @GOMP_taskgroup_reduction_register(%4) : (!llvm.ptr) -> ()
      %c2 = arith.constant 2 : index
      %c1_33 = arith.constant 1 : index
      %false_34 = arith.constant false
      %c0_i32 = arith.constant 0 : i32
      %true_35 = arith.constant true
      %false_36 = arith.constant false
      gomp.taskloop @main.omp_task.2 count %c9 strict_grainsize %c2 if %true_35 final %false_36 priority %c0_i32 captures %arg1 : !llvm.ptr
      func.call @GOMP_taskgroup_end() : () -> ()
      %73 = llvm.getelementptr %4[0, 2] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<10 x i64>
      %74 = llvm.load %73 : !llvm.ptr -> !llvm.ptr
      %c0_37 = arith.constant 0 : index
      %75 = func.call @omp_get_num_threads() : () -> i32
      %76 = arith.index_castui %75 : i32 to index
      %c1_38 = arith.constant 1 : index
      scf.for %arg2 = %c0_37 to %76 step %c1_38 {
        %89 = arith.index_cast %arg2 : index to i64
        %90 = arith.muli %89, %58 : i64
        %91 = llvm.getelementptr %74[%90] : (!llvm.ptr, i64) -> !llvm.ptr, i8
        %92 = llvm.getelementptr %91[0, 0] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(struct<(i64, i8)>)>
        %93 = llvm.getelementptr %92[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i64, i8)>
        %94 = llvm.load %93 : !llvm.ptr -> i8
        %c0_i8_51 = arith.constant 0 : i8
        %95 = arith.cmpi ne, %94, %c0_i8_51 : i8
        scf.if %95 {
          %96 = llvm.load %92 : !llvm.ptr -> i64
          %97 = llvm.load %arg1 : !llvm.ptr -> i64
          %98 = arith.muli %97, %96 : i64
          llvm.store %98, %arg1 : i64, !llvm.ptr
        }
      }
      func.call @GOMP_taskgroup_reduction_unregister(%4) : (!llvm.ptr) -> ()
      func.call @show(%arg1) : (!llvm.ptr) -> ()
      %c0_i32_39 = arith.constant 0 : i32
      %true_40 = arith.constant true
      %false_41 = arith.constant false
      %77 = llvm.ptrtoint %arg0 : !llvm.ptr to i64
      %c1_i64_42 = arith.constant 1 : i64
      %c1_i64_43 = arith.constant 1 : i64
      %78 = llvm.getelementptr %3[0, 0] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<3 x i64>
      llvm.store %c1_i64_42, %78 : i64, !llvm.ptr
      %79 = llvm.getelementptr %3[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<3 x i64>
      llvm.store %c1_i64_43, %79 : i64, !llvm.ptr
      %80 = llvm.getelementptr %3[0, 2] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<3 x i64>
      llvm.store %77, %80 : i64, !llvm.ptr
      gomp.task @main.omp_task.3 if %true_40 final %false_41 priority %c0_i32_39 depend %3 captures %arg0 : !llvm.ptr
      scf.for %arg2 = %c1_i64_5 to %c10_i64 step %c1_i64_5  : i64 {
        %c0_i32_51 = arith.constant 0 : i32
        %true_52 = arith.constant true
        %false_53 = arith.constant false
        %89 = llvm.ptrtoint %arg1 : !llvm.ptr to i64
        %90 = llvm.ptrtoint %arg0 : !llvm.ptr to i64
        %c0_i64_54 = arith.constant 0 : i64
        %c2_i64_55 = arith.constant 2 : i64
        %c0_i64_56 = arith.constant 0 : i64
        %c1_i64_57 = arith.constant 1 : i64
        %c1_i64_58 = arith.constant 1 : i64
        %91 = llvm.getelementptr %2[0, 0] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<7 x i64>
        llvm.store %c0_i64_54, %91 : i64, !llvm.ptr
        %92 = llvm.getelementptr %2[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<7 x i64>
        llvm.store %c2_i64_55, %92 : i64, !llvm.ptr
        %93 = llvm.getelementptr %2[0, 2] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<7 x i64>
        llvm.store %c0_i64_56, %93 : i64, !llvm.ptr
        %94 = llvm.getelementptr %2[0, 3] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<7 x i64>
        llvm.store %c1_i64_57, %94 : i64, !llvm.ptr
        %95 = llvm.getelementptr %2[0, 4] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<7 x i64>
        llvm.store %c1_i64_58, %95 : i64, !llvm.ptr
        %96 = llvm.getelementptr %2[0, 5] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<7 x i64>
        llvm.store %90, %96 : i64, !llvm.ptr
        %97 = llvm.getelementptr %2[0, 6] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<7 x i64>
        llvm.store %89, %97 : i64, !llvm.ptr
        gomp.task @main.omp_task.4 if %true_52 final %false_53 priority %c0_i32_51 depend %2 captures %arg0, %arg2 : !llvm.ptr, i64
      }
      %c0_i32_44 = arith.constant 0 : i32
      %true_45 = arith.constant true
      %false_46 = arith.constant false
      %81 = llvm.ptrtoint %arg0 : !llvm.ptr to i64
      %c1_i64_47 = arith.constant 1 : i64
      %c1_i64_48 = arith.constant 1 : i64
      %82 = llvm.getelementptr %1[0, 0] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<3 x i64>
      llvm.store %c1_i64_47, %82 : i64, !llvm.ptr
      %83 = llvm.getelementptr %1[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<3 x i64>
      llvm.store %c1_i64_48, %83 : i64, !llvm.ptr
      %84 = llvm.getelementptr %1[0, 2] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<3 x i64>
      llvm.store %81, %84 : i64, !llvm.ptr
      gomp.task @main.omp_task.5 if %true_45 final %false_46 priority %c0_i32_44 depend %1 captures %arg0 : !llvm.ptr
      %85 = llvm.ptrtoint %arg0 : !llvm.ptr to i64
      %c1_i64_49 = arith.constant 1 : i64
      %c0_i64_50 = arith.constant 0 : i64
      %86 = llvm.getelementptr %0[0, 0] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<3 x i64>
      llvm.store %c1_i64_49, %86 : i64, !llvm.ptr
      %87 = llvm.getelementptr %0[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<3 x i64>
      llvm.store %c0_i64_50, %87 : i64, !llvm.ptr
      %88 = llvm.getelementptr %0[0, 2] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<3 x i64>
      llvm.store %85, %88 : i64, !llvm.ptr
      func.call @GOMP_taskwait_depend(%0) : (!llvm.ptr) -> ()
      func.call @show(%arg0) : (!llvm.ptr) -> ()
    }
    call @GOMP_barrier() : () -> ()
    return
  }
  func.func private @GOMP_single_start() -> i8
  func.func private @GOMP_barrier()
  func.func private @GOMP_taskgroup_start()
  func.func private @GOMP_taskgroup_reduction_register(!llvm.ptr)
  func.func private @GOMP_taskgroup_end()
  func.func private @omp_get_num_threads() -> i32
  func.func private @GOMP_taskgroup_reduction_unregister(!llvm.ptr)
  func.func private @main.omp_task.2(%arg0: index, %arg1: index, %arg2: !llvm.ptr) {
    %c1_i64 = arith.constant 1 : i64
    %c1_i64_0 = arith.constant 1 : i64
    %0 = llvm.alloca %c1_i64_0 x !llvm.array<2 x ptr> : (i64) -> !llvm.ptr
    %1 = llvm.getelementptr %0[0, 0] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<2 x ptr>
    llvm.store %arg2, %1 : !llvm.ptr, !llvm.ptr
    %c1 = arith.constant 1 : index
    %c1_1 = arith.constant 1 : index
    %c1_i64_2 = arith.constant 1 : i64
    %c1_i64_3 = arith.constant 1 : i64
    call @GOMP_task_reduction_remap(%c1_i64_2, %c1_i64_3, %0) : (i64, i64, !llvm.ptr) -> ()
    %2 = llvm.getelementptr %0[0, 0] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<2 x ptr>
    %3 = llvm.load %2 : !llvm.ptr -> !llvm.ptr
    %4 = llvm.getelementptr %3[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i64, i8)>
    %5 = llvm.load %4 : !llvm.ptr -> i8
    %c0_i8 = arith.constant 0 : i8
    %6 = arith.cmpi eq, %5, %c0_i8 : i8
    scf.if %6 {
      %7 = llvm.getelementptr %0[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<2 x ptr>
      %8 = llvm.load %7 : !llvm.ptr -> !llvm.ptr
      %c1_i64_5 = arith.constant 1 : i64
      llvm.store %c1_i64_5, %3 : i64, !llvm.ptr
      %c1_i8 = arith.constant 1 : i8
      llvm.store %c1_i8, %4 : i8, !llvm.ptr
    }
    %c1_4 = arith.constant 1 : index
    scf.for %arg3 = %arg0 to %arg1 step %c1_4 {
      %7 = arith.index_castui %arg3 : index to i64
      %8 = arith.addi %c1_i64, %7 : i64
      func.call @scale(%3, %8) : (!llvm.ptr, i64) -> ()
    }
    return
  }
  func.func private @main.omp_task.3(%arg0: !llvm.ptr) {
    %c1_i64 = arith.constant 1 : i64
    llvm.store %c1_i64, %arg0 : i64, !llvm.ptr
    return
  }
  func.func private @main.omp_task.4(%arg0: !llvm.ptr, %arg1: i64) {
    call @scale(%arg0, %arg1) : (!llvm.ptr, i64) -> ()
    return
  }
  func.func private @main.omp_task.5(%arg0: !llvm.ptr) {
    %c10_i64 = arith.constant 10 : i64
    call @scale(%arg0, %c10_i64) : (!llvm.ptr, i64) -> ()
    return
  }
  func.func private @GOMP_taskwait_depend(!llvm.ptr)
}

