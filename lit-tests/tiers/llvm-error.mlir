// RUN: env SKEWER_LLVM_PASSES=trigger-verifier-error,verify not skewer run --backend=llvm %s 2>&1 | FileCheck %s
// RUN: env SKEWER_LLVM_PASSES=trigger-verifier-error,verify not skewer build --backend=llvm %s -o %t 2>&1 | FileCheck %s
// RUN: env SKEWER_LLVM_PASSES=trigger-verifier-error,verify skewer run --remarks --swap-at-random=0 %s 2>&1 \
// RUN:   | FileCheck %s --check-prefix=AUTO

// A fatal error of LLVM's is a compile error, or with tiers leaves the function where it is.
// CHECK: llvm-error.mlir: error: LLVM cannot compile this: Broken module found
// AUTO-DAG: remark: 'count' stays on Cranelift: LLVM cannot compile this: Broken module found
// AUTO-DAG: {{^19$}}
func.func private @count(%n: index) attributes {no_inline} {
  affine.for %i = 0 to %n {
    vector.print %i : index
  }
  return
}

func.func @main() {
  affine.for %n = 0 to 21 {
    func.call @count(%n) : (index) -> ()
  }
  return
}
