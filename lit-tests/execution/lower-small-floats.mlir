// Arithmetic on the floats that no processor has, and constants of elements that are not whole bytes.
// RUN: %check-execution

memref.global "private" constant @mask : memref<3xi1> = dense_resource<mask>
memref.global "private" constant @nibbles : memref<2xf4E2M1FN> = dense_resource<nibbles>

func.func @main() {
  %a = arith.constant dense<[1.5, -448.0, 0.001953125, 17.0]> : vector<4xf8E4M3FN>
  %sum = arith.addf %a, %a : vector<4xf8E4M3FN>
  // CHECK: ( 3, {{-?}}nan, 0.00390625, 32 )
  vector.print %sum : vector<4xf8E4M3FN>
  %less = arith.cmpf olt, %a, %sum : vector<4xf8E4M3FN>
  // CHECK-NEXT: ( 1, 0, 1, 1 )
  vector.print %less : vector<4xi1>
  %normal = math.isnormal %a : vector<4xf8E4M3FN>
  // CHECK-NEXT: ( 1, 1, 0, 1 )
  vector.print %normal : vector<4xi1>
  %ints = arith.fptosi %a : vector<4xf8E4M3FN> to vector<4xi16>
  // CHECK-NEXT: ( 1, -448, 0, 16 )
  vector.print %ints : vector<4xi16>
  %tiny = arith.sitofp %ints : vector<4xi16> to vector<4xf4E2M1FN>
  // CHECK-NEXT: ( 1, -6, 0, 6 )
  vector.print %tiny : vector<4xf4E2M1FN>
  %most = vector.reduction <maxnumf>, %tiny : vector<4xf4E2M1FN> into f4E2M1FN
  %root = math.sqrt %most : f4E2M1FN
  // CHECK-NEXT: {{^2$}}
  vector.print %root : f4E2M1FN

  // Just above a tie, by less than an f64 holds.
  %odd = arith.constant 0x4008000000000001 : i64
  %near = arith.sitofp %odd : i64 to tf32
  %back = arith.fptosi %near : tf32 to i64
  // CHECK-NEXT: 4616189618054758400
  vector.print %back : i64

  %scale = arith.constant 8.0 : f8E8M0FNU
  %scaled = arith.scaling_extf %most, %scale : f4E2M1FN, f8E8M0FNU to f16
  // CHECK-NEXT: {{^48$}}
  vector.print %scaled : f16
  %rough = arith.constant 31.0 : f32
  %shrunk = arith.scaling_truncf %scaled, %rough : f16, f32 to f4E2M1FN
  // CHECK-NEXT: {{^3$}}
  vector.print %shrunk : f4E2M1FN

  %mask = memref.get_global @mask : memref<3xi1>
  // CHECK-NEXT: 1
  // CHECK-NEXT: 0
  // CHECK-NEXT: 1
  affine.for %i = 0 to 3 {
    %bit = affine.load %mask[%i] : memref<3xi1>
    vector.print %bit : i1
  }
  %nibbles = memref.get_global @nibbles : memref<2xf4E2M1FN>
  %second = affine.load %nibbles[1] : memref<2xf4E2M1FN>
  // CHECK-NEXT: -1.5
  vector.print %second : f4E2M1FN
  return
}

{-# dialect_resources: { builtin: { mask: "0x01000000010001", nibbles: "0x01000000020B" } } #-}
