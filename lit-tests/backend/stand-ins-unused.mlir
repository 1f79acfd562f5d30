// Instructions that Cranelift drops get no stand-in, so those that remain are all found and patched.
// RUN: skewer build %s --target=x86_64-linux-gnu --cpu=x86-64-v3 --backend=cranelift -O1 --emit=asm -o - | FileCheck %s

// CHECK-NOT: {{165|0xa5|-91}}
// CHECK:     prefetcht0
// CHECK-NOT: vfmadd
// CHECK:     vfmadd231pd
// CHECK-NOT: vfmadd
ssa.func external @accumulate(%address: !ssa.ptr, %x: vector<2xf64>, %y: vector<2xf64>, %sum: vector<2xf64>) -> vector<2xf64> {
  ssa.prefetch %address
  %number = ssa.load %address : f64
  %both = ssa.splat %number : vector<2xf64>
  %unused = ssa.fma %x, %y, %both : vector<2xf64>
  %unused_too = ssa.fma %x, %y, %unused : vector<2xf64>
  %used = ssa.fma %x, %y, %sum : vector<2xf64>
  ssa.return %used : vector<2xf64>
}
