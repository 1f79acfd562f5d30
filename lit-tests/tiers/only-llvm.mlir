// REQUIRES: x86-64
// RUN: skewer run --remarks %s 2>&1 | FileCheck %s
// RUN: not skewer run --backend=cranelift %s

// What Cranelift cannot compile goes to LLVM.
// CHECK: remark: the whole module is compiled by LLVM: {{.*}}Cranelift
// CHECK: 6
func.func @twice(%x: f64) -> f64 attributes {no_inline} {
  %wide = arith.extf %x : f64 to f80
  %sum = arith.addf %wide, %wide : f80
  %narrow = arith.truncf %sum : f80 to f64
  return %narrow : f64
}

func.func @main() {
  %x = arith.constant 3.0 : f64
  %y = call @twice(%x) : (f64) -> f64
  vector.print %y : f64
  return
}
