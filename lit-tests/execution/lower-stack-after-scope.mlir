// The end of a scope frees nothing that is allocated after it.
// RUN: %check-execution

func.func @fill(%buffer: memref<?xi64>) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %length = memref.dim %buffer, %c0 : memref<?xi64>
  %ones = arith.constant -1 : i64
  scf.for %i = %c0 to %length step %c1 {
    memref.store %ones, %buffer[%i] : memref<?xi64>
  }
  return
}

// The division ends LLVM's entry block, and the fixed buffer is too large for Cranelift's frame.
func.func @keep(%length: index, %rounds: index) -> i64 attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %half = arith.divui %length, %rounds : index
  memref.alloca_scope {
    %scoped = memref.alloca(%half) : memref<?xi64>
    scf.for %round = %c0 to %rounds step %c1 {
      func.call @fill(%scoped) : (memref<?xi64>) -> ()
    }
  }
  %fixed = memref.alloca() : memref<200000xi64>
  %other = memref.alloca(%length) : memref<?xi64>
  %seven = arith.constant 7 : i64
  memref.store %seven, %fixed[%half] : memref<200000xi64>
  func.call @fill(%other) : (memref<?xi64>) -> ()
  %kept = memref.load %fixed[%half] : memref<200000xi64>
  return %kept : i64
}

func.func @main() {
  %length = arith.constant 200000 : index
  %rounds = arith.constant 2 : index
  %kept = call @keep(%length, %rounds) : (index, index) -> i64
  // CHECK: {{^7$}}
  vector.print %kept : i64
  return
}
