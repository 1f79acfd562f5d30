// The local rewrites of OpenMP, of `poly` and of the tensor path are patterns, and they run in `skewer run`.
// RUN: env SKEWER_TRACE_PATTERNS=1 skewer run --remarks --threads=2 --backend=cranelift %s 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=TRACE < %t
// Those that simplify are registered for `canonicalize` too.
// RUN: skewer-opt %s --canonicalize | FileCheck %s --check-prefix=CANONICAL

// TRACE-DAG: pattern 'expand_pad' rewrites 'tensor.pad'
// TRACE-DAG: pattern 'read_listed_element' rewrites 'tensor.extract'
func.func @padded(%x: i32) -> i32 attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %list = tensor.from_elements %x : tensor<1xi32>
  %first = tensor.extract %list[%c0] : tensor<1xi32>
  %wide = tensor.pad %list low[0] high[1] {
  ^bb0(%place: index):
    %twice = arith.addi %first, %first : i32
    tensor.yield %twice : i32
  } : tensor<1xi32> to tensor<2xi32>
  %border = tensor.extract %wide[%c1] : tensor<2xi32>
  return %border : i32
}

// TRACE-DAG: pattern 'hoist_from_scf_loop' rewrites 'scf.for'
// TRACE-DAG: pattern 'merge_regions' rewrites 'omp.parallel'
// TRACE-DAG: pattern 'drop_needless_barriers' rewrites 'omp.parallel'
// CANONICAL-LABEL: @regions
// CANONICAL: omp.parallel
// CANONICAL-NEXT: scf.for
// CANONICAL-NOT: omp.parallel
func.func @regions(%cell: memref<i32>, %count: index) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  scf.for %step = %c0 to %count step %c1 {
    omp.parallel {
      %old = memref.atomic_rmw addi %one, %cell[] : (i32, memref<i32>) -> i32
      omp.terminator
    }
  }
  omp.parallel {
    %old = memref.atomic_rmw addi %one, %cell[] : (i32, memref<i32>) -> i32
    omp.barrier
    omp.terminator
  }
  return
}

// TRACE-DAG: pattern 'restore_original_loops' rewrites 'poly.nest'
// CANONICAL-LABEL: @unused_schedule
// CANONICAL-NOT: poly.
// CANONICAL: memref.store
// CANONICAL-NEXT: return
func.func @unused_schedule(%cell: memref<i32>, %x: i32) attributes {no_inline} {
  %never = arith.constant false
  poly.nest() attributes {automatic} {
    poly.statement "{ S0[] }" at [0] {
      poly.store %x, %cell at affine_map<() -> ()> : memref<i32>
    }
    poly.yield
  } schedule {
    poly.when %never : i1 {}
  } original {
    memref.store %x, %cell[] : memref<i32>
    poly.yield
  }
  return
}

func.func @main() {
  %c3 = arith.constant 3 : index
  %seven = arith.constant 7 : i32
  %cell = memref.alloca() : memref<i32>
  %twice = func.call @padded(%seven) : (i32) -> i32
  func.call @unused_schedule(%cell, %twice) : (memref<i32>, i32) -> ()
  func.call @regions(%cell, %c3) : (memref<i32>, index) -> ()
  %total = memref.load %cell[] : memref<i32>
  // CHECK: 22
  vector.print %total : i32
  return
}
