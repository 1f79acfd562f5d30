// RUN: skewer-opt %s --skewer-specialize=arguments=sum:0=3,sum:1=2.5 --skewer-sccp | FileCheck %s --check-prefix=IR
// RUN: skewer run %s --specialize sum:0=3 --specialize sum:1=2.5 | FileCheck %s
// RUN: not skewer run %s --specialize sum:0=4 2>&1 | FileCheck %s --check-prefix=OTHER
// RUN: not skewer run %s --specialize nothing:0=1 2>&1 | FileCheck %s --check-prefix=FUNCTION
// RUN: not skewer run %s --specialize sum:2=1 2>&1 | FileCheck %s --check-prefix=POSITION
// RUN: not skewer run %s --specialize sum:1=many 2>&1 | FileCheck %s --check-prefix=VALUE
// RUN: not skewer run %s --specialize sum:0=3x3 2>&1 | FileCheck %s --check-prefix=SHAPE
// RUN: not skewer run %s --specialize 'sum:1=2}' 2>&1 | FileCheck %s --check-prefix=SYNTAX
// RUN: not skewer run %s --specialize 'sum:1=2 3' 2>&1 | FileCheck %s --check-prefix=SYNTAX
// RUN: not skewer explain %s --specialize 'sum:1=2)' 2>&1 | FileCheck %s --check-prefix=SYNTAX

// CHECK: 7.5
// OTHER: 'sum' was specialised for argument 0 = 4, and called with another
// FUNCTION: error: cannot specialise 'nothing:0=1': no func.func 'nothing' is defined
// POSITION: specialize.mlir:{{.*}} error: {{.*}} the function has 2 arguments
// VALUE: error: {{.*}} 'many' is not a value of type 'f32'
// SYNTAX: specialize.mlir{{.*}} error: cannot specialise "sum:1=2{{.*}}": a request cannot hold '{{.}}'
// SHAPE: error: {{.*}} '3x3' is not a shape of 'memref<?xf32>'

// IR: affine.for %{{.*}} = 0 to %c3
// IR: affine.load %{{.*}} : memref<3xf32>
// IR: arith.mulf %{{.*}}, %cst
func.func @sum(%items: memref<?xf32>, %scale: f32) -> f32 attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %n = memref.dim %items, %c0 : memref<?xf32>
  %sum = affine.for %i = 0 to %n iter_args(%so_far = %zero) -> f32 {
    %item = affine.load %items[%i] : memref<?xf32>
    %scaled = arith.mulf %item, %scale : f32
    %next = arith.addf %so_far, %scaled : f32
    affine.yield %next : f32
  }
  return %sum : f32
}

memref.global @ones : memref<3xf32> = dense<1.0>

func.func @main() {
  %ones = memref.get_global @ones : memref<3xf32>
  %items = memref.cast %ones : memref<3xf32> to memref<?xf32>
  %scale = arith.constant 2.5 : f32
  %sum = func.call @sum(%items, %scale) : (memref<?xf32>, f32) -> f32
  vector.print %sum : f32
  return
}
