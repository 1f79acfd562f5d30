// RUN: skewer-opt %s --skewer-prepare --split-input-file --verify-diagnostics -o /dev/null

func.func @unknown_op(%t: tensor<?xf32>) -> tensor<1xindex> {
  // expected-error @below {{'shape.shape_of' op has no lowering from tensors to buffers}}
  %shape = shape.shape_of %t : tensor<?xf32> -> tensor<1xindex>
  return %shape : tensor<1xindex>
}

// -----

// expected-error @below {{has the type 'tensor<2x!llvm.ptr>', whose elements no buffer can hold}}
func.func private @pointers(tensor<2x!llvm.ptr>)

// -----

func.func @unranked(%t: tensor<*xf32>) -> tensor<*xf32> {
  // expected-error @below {{'arith.addf' op needs tensors of known rank}}
  %sum = arith.addf %t, %t : tensor<*xf32>
  return %sum : tensor<*xf32>
}

// -----

// expected-error @below {{has a value of type 'tensor<2xf32>', and not 'tensor<3xf32>'}}
ml_program.global private mutable @short(dense<1.0> : tensor<2xf32>) : tensor<3xf32>

// -----

func.func @reduces_tensors(%t: tensor<2xf32>, %n: index) -> tensor<2xf32> {
  // expected-error @below {{'scf.parallel' op has no lowering from tensors to buffers}}
  %sum = scf.parallel (%i) = (%n) to (%n) step (%n) init(%t) -> tensor<2xf32> {
    scf.reduce(%t : tensor<2xf32>) {
    ^bb0(%lhs: tensor<2xf32>, %rhs: tensor<2xf32>):
      scf.reduce.return %lhs : tensor<2xf32>
    }
  }
  return %sum : tensor<2xf32>
}

// RUN: echo 'func.func private @f(tensor<f32>)' | not skewer-opt --pass-pipeline='builtin.module(func.func(skewer-prepare))' 2>&1 | FileCheck %s
// CHECK: 'func.func' op is not a module, which skewer-prepare must run on
