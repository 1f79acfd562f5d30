// RUN: skewer-opt %s --skewer-to-ssa | FileCheck %s --implicit-check-not=ssa.fma --implicit-check-not=ssa.trap
// RUN: skewer-opt %s --skewer-to-ssa=fma=true | FileCheck %s --check-prefixes=CHECK,FMA
// RUN: skewer-opt %s --skewer-to-ssa=fma | FileCheck %s --check-prefixes=CHECK,FMA
// RUN: skewer-opt %s --skewer-to-ssa='fma=true fast-math=true' | FileCheck %s --check-prefixes=CHECK,FAST
// RUN: skewer-opt %s --skewer-to-ssa=check-bounds=true | FileCheck %s --check-prefixes=CHECK,BOUNDS
// RUN: not skewer-opt %s --skewer-to-ssa=target=riscv64-linux-gnu 2>&1 | FileCheck %s --check-prefix=TARGET

// TARGET: error: the target 'riscv64-linux-gnu' is neither x86_64 nor aarch64

// CHECK-LABEL: @contracted
// FMA-NEXT:    %[[MINUS_A:.*]] = ssa.fneg %arg0
// FMA-NEXT:    ssa.fma %[[MINUS_A]], %arg1, %arg2 : vector<4xf32>
// FMA-NEXT:    %[[MINUS_C:.*]] = ssa.fneg %arg2
// FMA-NEXT:    ssa.fma %arg0, %arg1, %[[MINUS_C]] : vector<4xf32>
func.func @contracted(%a: vector<4xf32>, %b: vector<4xf32>, %c: vector<4xf32>) -> (vector<4xf32>, vector<4xf32>) {
  %product = arith.mulf %a, %b fastmath<contract> : vector<4xf32>
  %from = arith.subf %c, %product fastmath<contract> : vector<4xf32>
  %less = arith.subf %product, %c fastmath<contract> : vector<4xf32>
  return %from, %less : vector<4xf32>, vector<4xf32>
}

// Both ops have to allow it.
// CHECK-LABEL: @strict_product
// FMA-NEXT:    ssa.fmul
// FMA-NEXT:    ssa.fadd
// FAST-NEXT:   ssa.fma %arg0, %arg1, %arg2
func.func @strict_product(%a: f64, %b: f64, %c: f64) -> f64 {
  %product = arith.mulf %a, %b : f64
  %sum = arith.addf %product, %c fastmath<contract> : f64
  return %sum : f64
}

// CHECK-LABEL: @access
// BOUNDS:      ssa.icmp ult %arg5, %arg3
func.func @access(%m: memref<?xf32>, %i: index) -> f32 {
  // BOUNDS: ssa.trap "{{.*}}options.mlir:[[# @LINE + 1]]:14: index out of bounds in dimension 0 of memref<?xf32>"
  %element = memref.load %m[%i] : memref<?xf32>
  return %element : f32
}
