// Threads move the edges between vectors, kernels and scalar loops, so a product must be fused in all of them or in none.
// RUN: skewer run --ignore-cost --threads 1 %s | FileCheck %s
// RUN: skewer run --ignore-cost --threads 5 %s | FileCheck %s
// RUN: skewer run --ignore-cost --threads 5 --backend=llvm %s | FileCheck %s

!matrix = memref<61x61xf32>

// The product is the same in every lane.
func.func @add_product(%a: !matrix, %b: !matrix, %c: !matrix) attributes {no_inline} {
  affine.for %i = 0 to 61 {
    affine.for %j = 0 to 61 {
      %x = affine.load %a[%i, 0] : !matrix
      %y = affine.load %b[%i, 0] : !matrix
      %old = affine.load %c[%i, %j] : !matrix
      %product = arith.mulf %x, %y fastmath<contract> : f32
      %new = arith.addf %old, %product fastmath<contract> : f32
      affine.store %new, %c[%i, %j] : !matrix
    }
  }
  return
}

// The product could be packed. Each term adds it to -1.
func.func @sum_of_products(%a: !matrix, %b: !matrix, %minus: !matrix, %c: !matrix) attributes {no_inline} {
  affine.for %i = 0 to 61 {
    affine.for %j = 0 to 61 {
      affine.for %k = 0 to 61 {
        %x = affine.load %a[%i, %k] : !matrix
        %y = affine.load %b[%i, %k] : !matrix
        %z = affine.load %minus[%k, %j] : !matrix
        %old = affine.load %c[%i, %j] : !matrix
        %product = arith.mulf %x, %y fastmath<contract> : f32
        %term = arith.addf %z, %product fastmath<contract> : f32
        %new = arith.addf %old, %term : f32
        affine.store %new, %c[%i, %j] : !matrix
      }
    }
  }
  return
}

func.func @filled(%value: f32) -> !matrix attributes {no_inline} {
  %matrix = memref.alloc() : !matrix
  linalg.fill ins(%value : f32) outs(%matrix : !matrix)
  return %matrix : !matrix
}

func.func @print_unlike_the_first(%c: !matrix) attributes {no_inline} {
  %none = arith.constant 0 : i32
  %first = affine.load %c[0, 0] : !matrix
  %unlike = affine.for %at = 0 to 3721 iter_args(%count = %none) -> i32 {
    %x = affine.load %c[%at floordiv 61, %at mod 61] : !matrix
    %differs = arith.cmpf une, %x, %first : f32
    %one = arith.extui %differs : i1 to i32
    %next = arith.addi %count, %one : i32
    affine.yield %next : i32
  }
  vector.print %unlike : i32
  return
}

// (1 + 2^-13) * (1 - 2^-13) rounds to 1, so -1 plus that is 0 only if it is not fused.
func.func @main() {
  %above = arith.constant 1.0001220703125 : f32
  %below = arith.constant 0.9998779296875 : f32
  %minus_one = arith.constant -1.0 : f32
  %zero = arith.constant 0.0 : f32
  %a = call @filled(%above) : (f32) -> !matrix
  %b = call @filled(%below) : (f32) -> !matrix
  %minus = call @filled(%minus_one) : (f32) -> !matrix
  %sums = call @filled(%zero) : (f32) -> !matrix
  call @sum_of_products(%a, %b, %minus, %sums) : (!matrix, !matrix, !matrix, !matrix) -> ()
  // CHECK: {{^0$}}
  call @print_unlike_the_first(%sums) : (!matrix) -> ()
  call @add_product(%a, %b, %minus) : (!matrix, !matrix, !matrix) -> ()
  // CHECK-NEXT: {{^0$}}
  call @print_unlike_the_first(%minus) : (!matrix) -> ()
  return
}
