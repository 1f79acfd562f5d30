// LLVM would turn these calls into a product, a call of exp2 and a constant, which need not have the library's bits.
// RUN: skewer build %s --emit=llvm | FileCheck %s

func.func private @pow(f64, f64) -> f64
func.func private @tan(f64) -> f64

// CHECK-LABEL: define {{.*}} @calls
// CHECK: call double @pow(double %0, double 2.0
// CHECK: call double @pow(double 8.0{{.*}}, double %0)
// CHECK: call double @tan(double 8.0
func.func @calls(%x: f64) -> f64 {
  %two = arith.constant 2.0 : f64
  %eight = arith.constant 8.0 : f64
  %square = func.call @pow(%x, %two) : (f64, f64) -> f64
  %power = func.call @pow(%eight, %x) : (f64, f64) -> f64
  %slope = func.call @tan(%eight) : (f64) -> f64
  %some = arith.addf %square, %power : f64
  %all = arith.addf %some, %slope : f64
  return %all : f64
}
