// LLVM's intrinsics, at the ends of their ranges.
// RUN: %check-execution

!bytes = vector<4xi8>
!flagged = !llvm.struct<(vector<4xi8>, vector<4xi1>)>

// flang calls some intrinsics as functions.
llvm.func @llvm.lround.i32.f32(f32) -> i32

func.func @integers(%a: !bytes, %b: !bytes, %by: !bytes) attributes {no_inline} {
  %0 = llvm.intr.sadd.sat(%a, %b) : (!bytes, !bytes) -> !bytes
  vector.print %0 : !bytes
  // CHECK: ( 127, -28, -128, 10 )
  %1 = llvm.intr.ssub.sat(%a, %b) : (!bytes, !bytes) -> !bytes
  vector.print %1 : !bytes
  // CHECK-NEXT: ( 126, -128, 127, 0 )
  %2 = llvm.intr.uadd.sat(%a, %b) : (!bytes, !bytes) -> !bytes
  vector.print %2 : !bytes
  // CHECK-NEXT: ( -128, -28, -1, 10 )
  %3 = llvm.intr.usub.sat(%a, %b) : (!bytes, !bytes) -> !bytes
  vector.print %3 : !bytes
  // CHECK-NEXT: ( 126, 28, 127, 0 )
  %4 = llvm.intr.sshl.sat(%b, %by) : (!bytes, !bytes) -> !bytes
  vector.print %4 : !bytes
  // CHECK-NEXT: ( 1, 127, -128, 40 )
  %5 = llvm.intr.fshl(%a, %b, %by) : (!bytes, !bytes, !bytes) -> !bytes
  vector.print %5 : !bytes
  // CHECK-NEXT: ( 127, 0, -64, 40 )
  %6 = llvm.intr.fshr(%a, %b, %a) : (!bytes, !bytes, !bytes) -> !bytes
  vector.print %6 : !bytes
  // CHECK-NEXT: ( -2, 100, -1, 40 )
  %7 = llvm.intr.ucmp(%a, %b) : (!bytes, !bytes) -> !bytes
  vector.print %7 : !bytes
  // CHECK-NEXT: ( 1, 1, 1, 0 )
  %signed = "llvm.intr.smul.with.overflow"(%a, %b) : (!bytes, !bytes) -> !flagged
  %8 = llvm.extractvalue %signed[1] : !flagged
  vector.print %8 : vector<4xi1>
  // CHECK-NEXT: ( 0, 1, 1, 0 )
  %9 = llvm.call_intrinsic "llvm.vector.reduce.smax.v4i8"(%b) : (!bytes) -> i8
  vector.print %9 : i8
  // CHECK-NEXT: {{^100$}}
  return
}

func.func @main() {
  %a = arith.constant dense<[127, -128, -1, 5]> : !bytes
  %b = arith.constant dense<[1, 100, -128, 5]> : !bytes
  %by = arith.constant dense<[0, 1, 7, 3]> : !bytes
  call @integers(%a, %b, %by) : (!bytes, !bytes, !bytes) -> ()

  %m = arith.constant dense<[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]> : vector<6xf32>
  %turned = llvm.intr.matrix.transpose %m {rows = 2 : i32, columns = 3 : i32} : vector<6xf32> into vector<6xf32>
  vector.print %turned : vector<6xf32>
  // CHECK-NEXT: ( 1, 3, 5, 2, 4, 6 )
  %product = llvm.intr.matrix.multiply %m, %turned {lhs_rows = 2 : i32, lhs_columns = 3 : i32, rhs_columns = 2 : i32} : (vector<6xf32>, vector<6xf32>) -> vector<4xf32>
  vector.print %product : vector<4xf32>
  // CHECK-NEXT: ( 35, 44, 44, 56 )

  %six = llvm.mlir.constant(6 : i32) : i32
  %memory = llvm.alloca %six x f32 {alignment = 32} : (i32) -> !llvm.ptr
  llvm.store %m, %memory : vector<6xf32>, !llvm.ptr
  %places = arith.constant dense<[5, 0, 100000000, 2]> : vector<4xi32>
  %mask = arith.constant dense<[true, true, false, true]> : vector<4xi1>
  %pointers = llvm.getelementptr %memory[%places] : (!llvm.ptr, vector<4xi32>) -> vector<4x!llvm.ptr>, f32
  %gathered = llvm.intr.masked.gather %pointers, %mask, %product {alignment = 4 : i32} : (vector<4x!llvm.ptr>, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
  vector.print %gathered : vector<4xf32>
  // CHECK-NEXT: ( 6, 1, 44, 3 )

  %half = arith.constant 0.5 : f32
  %old = llvm.atomicrmw fsub %memory, %half monotonic : !llvm.ptr, f32
  %new = llvm.load %memory : !llvm.ptr -> f32
  vector.print %new : f32
  // CHECK-NEXT: {{^0.5$}}
  %split = llvm.intr.frexp(%old) : (f32) -> !llvm.struct<(f32, i32)>
  %exponent = llvm.extractvalue %split[1] : !llvm.struct<(f32, i32)>
  vector.print %exponent : i32
  // CHECK-NEXT: {{^1$}}
  %rounded = llvm.call @llvm.lround.i32.f32(%new) : (f32) -> i32
  vector.print %rounded : i32
  // CHECK-NEXT: {{^1$}}
  return
}
