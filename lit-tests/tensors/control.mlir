// Tensors are values, however control flows, and no buffer is left at the end.
// RUN: %check-on-heap
// RUN: skewer-opt %t.mlir --skewer-prepare -o /dev/null

!t = tensor<4xi32>

func.func private @both(%a: !t) -> (!t, !t) {
  %sum = arith.addi %a, %a : !t
  return %sum, %sum : !t, !t
}

func.func private @set(%t: !t, %i: index, %x: i32) -> !t {
  %r = tensor.insert %x into %t[%i] : !t
  return %r : !t
}

func.func @negate(%t: !t {bufferization.writable = true}) -> !t {
  %zeros = arith.constant dense<0> : !t
  %r = linalg.sub ins(%zeros, %t : !t, !t) outs(%t : !t) -> !t
  return %r : !t
}

func.func private @calls() {
  %c1 = arith.constant 1 : index
  %nine = arith.constant 9 : i32
  %t = call @counting() : () -> !t
  %p, %q = call @both(%t) : (!t) -> (!t, !t)
  %set = call @set(%p, %c1, %nine) : (!t, index, i32) -> !t
  // CHECK: ( 2, 9, 6, 8 )
  // CHECK-NEXT: ( 2, 4, 6, 8 )
  call @show(%set) : (!t) -> ()
  call @show(%q) : (!t) -> ()
  // A callee that may write its argument does not get one that is still needed, even through a pointer.
  %direct = call @negate(%t) : (!t) -> !t
  %f = func.constant @negate : (!t) -> !t
  %indirect = func.call_indirect %f(%direct) : (!t) -> !t
  // CHECK-NEXT: ( 1, 2, 3, 4 )
  // CHECK-NEXT: ( -1, -2, -3, -4 )
  // CHECK-NEXT: ( 1, 2, 3, 4 )
  call @show(%t) : (!t) -> ()
  call @show(%direct) : (!t) -> ()
  call @show(%indirect) : (!t) -> ()
  return
}

// The result borrows a tensor that is then written.
func.func private @choices(%case: index) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %nine = arith.constant 9 : i32
  %t = call @counting() : () -> !t
  %picked = scf.index_switch %case -> !t
  case 0 {
    scf.yield %t : !t
  }
  case 1 {
    %square = arith.muli %t, %t : !t
    scf.yield %square : !t
  }
  default {
    %sevens = arith.constant dense<7> : !t
    scf.yield %sevens : !t
  }
  %written = tensor.insert %nine into %t[%c0] : !t
  %last = tensor.insert %nine into %picked[%case] : !t
  call @show(%written) : (!t) -> ()
  call @show(%last) : (!t) -> ()
  return
}

// (a, b) becomes (a + b, a) in a slice of another tensor, which must be copied back after a has been read.
func.func private @fibonacci_in_a_slice() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %t = call @counting() : () -> !t
  %part = tensor.extract_slice %t[1] [2] [2] : !t to tensor<2xi32>
  %ones = arith.constant dense<1> : tensor<2xi32>
  %a, %b = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %part, %b = %ones) -> (tensor<2xi32>, tensor<2xi32>) {
    %sum = linalg.add ins(%a, %b : tensor<2xi32>, tensor<2xi32>) outs(%a : tensor<2xi32>) -> tensor<2xi32>
    scf.yield %sum, %a : tensor<2xi32>, tensor<2xi32>
  }
  %whole = tensor.insert_slice %a into %t[1] [2] [2] : tensor<2xi32> into !t
  %pair = tensor.concat dim(0) %a, %b : (tensor<2xi32>, tensor<2xi32>) -> !t
  call @show(%whole) : (!t) -> ()
  call @show(%pair) : (!t) -> ()
  return
}

// A loop of branches swaps two tensors, and a third dies on one edge only.
func.func private @branches(%rounds: i32) attributes {no_inline} {
  %one = arith.constant 1 : i32
  %t = call @counting() : () -> !t
  %square = arith.muli %t, %t : !t
  cf.br ^head(%rounds, %t, %t : i32, !t, !t)
^head(%left: i32, %a: !t, %b: !t):
  cf.switch %left : i32, [default: ^body, 0: ^done(%a : !t), 7: ^done(%square : !t)]
^body:
  %sum = arith.addi %a, %b : !t
  %fewer = arith.subi %left, %one : i32
  cf.br ^head(%fewer, %sum, %a : i32, !t, !t)
^unreachable:
  cf.br ^done(%t : !t)
^done(%result: !t):
  call @show(%result) : (!t) -> ()
  return
}

// Each iteration reads an element that another one replaces.
func.func private @reversal() {
  %c3 = arith.constant 3 : index
  %t = call @counting() : () -> !t
  %r = scf.forall (%i) in (4) shared_outs(%out = %t) -> !t {
    %mirror = arith.subi %c3, %i : index
    %element = tensor.extract_slice %out[%mirror] [1] [1] : !t to tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %element into %out[%i] [1] [1] : tensor<1xi32> into !t
    }
  }
  call @show(%r) : (!t) -> ()
  return
}

// The task may run after the code that made its tensor has ended.
func.func private @task() {
  omp.parallel {
    omp.single {
      %t = func.call @counting() : () -> !t
      omp.task {
        func.call @show(%t) : (!t) -> ()
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  return
}

func.func private @test() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %three = arith.constant 3 : i32
  %nine = arith.constant 9 : i32
  call @calls() : () -> ()
  // CHECK-NEXT: ( 9, 2, 3, 4 )
  // CHECK-NEXT: ( 9, 2, 3, 4 )
  // CHECK-NEXT: ( 9, 2, 3, 4 )
  // CHECK-NEXT: ( 1, 9, 9, 16 )
  // CHECK-NEXT: ( 9, 2, 3, 4 )
  // CHECK-NEXT: ( 7, 7, 9, 7 )
  scf.for %case = %c0 to %c3 step %c1 {
    func.call @choices(%case) : (index) -> ()
  }
  // CHECK-NEXT: ( 1, 8, 3, 14 )
  // CHECK-NEXT: ( 8, 14, 5, 9 )
  call @fibonacci_in_a_slice() : () -> ()
  // CHECK-NEXT: ( 5, 10, 15, 20 )
  // CHECK-NEXT: ( 1, 4, 9, 16 )
  call @branches(%three) : (i32) -> ()
  call @branches(%nine) : (i32) -> ()
  // CHECK-NEXT: ( 4, 3, 2, 1 )
  call @reversal() : () -> ()
  // CHECK-NEXT: ( 1, 2, 3, 4 )
  call @task() : () -> ()
  // CHECK-NEXT: live buffers: 0
  return
}
