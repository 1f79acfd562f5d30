// Vector accesses touch only the lanes that are on and in bounds.
// RUN: %check-execution

memref.global "private" @grid : memref<3x4xi32> = dense<[[0, 1, 2, 3], [10, 11, 12, 13], [20, 21, 22, 23]]>
memref.global "private" @line : memref<6xi32> = dense<[0, 1, 2, 3, 4, 5]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %pad = arith.constant -1 : i32
  %grid = memref.get_global @grid : memref<3x4xi32>
  %line = memref.get_global @line : memref<6xi32>

  %corner = vector.transfer_read %grid[%c2, %c2], %pad : memref<3x4xi32>, vector<2x3xi32>
  vector.print %corner : vector<2x3xi32>
  // CHECK: ( ( 22, 23, -1 ), ( -1, -1, -1 ) )
  %gaps = arith.constant dense<[[true, false], [true, true], [false, true]]> : vector<3x2xi1>
  %turned = vector.transfer_read %grid[%c0, %c1], %pad, %gaps {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<3x4xi32>, vector<2x3xi32>
  vector.print %turned : vector<2x3xi32>
  // CHECK-NEXT: ( ( 1, 11, -1 ), ( -1, 12, 22 ) )
  %repeated = vector.transfer_read %grid[%c1, %c1], %pad {in_bounds = [false, true], permutation_map = affine_map<(i, j) -> (i, 0)>} : memref<3x4xi32>, vector<3x2xi32>
  vector.print %repeated : vector<3x2xi32>
  // CHECK-NEXT: ( ( 11, 11 ), ( 21, 21 ), ( -1, -1 ) )
  %long = vector.transfer_read %line[%c1], %pad : memref<6xi32>, vector<18xi32>
  vector.print %long : vector<18xi32>
  // CHECK-NEXT: ( 1, 2, 3, 4, 5, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1 )
  vector.transfer_write %turned, %grid[%c1, %c2] : vector<2x3xi32>, memref<3x4xi32>
  %whole = vector.transfer_read %grid[%c0, %c0], %pad : memref<3x4xi32>, vector<3x4xi32>
  vector.print %whole : vector<3x4xi32>
  // CHECK-NEXT: ( ( 0, 1, 2, 3 ), ( 10, 11, 1, 11 ), ( 20, 21, -1, 12 ) )

  %mask = arith.constant dense<[true, false, true, true]> : vector<4xi1>
  %others = arith.constant dense<[-5, -6, -7, -8]> : vector<4xi32>
  %places = arith.constant dense<[4, 1000000000, -1, 1]> : vector<4xi32>
  %masked = vector.maskedload %line[%c2], %mask, %others : memref<6xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.print %masked : vector<4xi32>
  // CHECK-NEXT: ( 2, -6, 4, 5 )
  %expanded = vector.expandload %line[%c2], %mask, %others : memref<6xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.print %expanded : vector<4xi32>
  // CHECK-NEXT: ( 2, -6, 3, 4 )
  %gathered = vector.gather %line[%c1][%places], %mask, %others : memref<6xi32>, vector<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.print %gathered : vector<4xi32>
  // CHECK-NEXT: ( 5, -6, 0, 2 )
  vector.scatter %line[%c1][%places], %mask, %others : memref<6xi32>, vector<4xi32>, vector<4xi1>, vector<4xi32>
  %scattered = vector.load %line[%c0] : memref<6xi32>, vector<6xi32>
  vector.print %scattered : vector<6xi32>
  // CHECK-NEXT: ( -7, 1, -8, 3, 4, -5 )
  vector.compressstore %line[%c0], %mask, %masked : memref<6xi32>, vector<4xi1>, vector<4xi32>
  vector.maskedstore %line[%c2], %mask, %expanded : memref<6xi32>, vector<4xi1>, vector<4xi32>
  %stored = vector.load %line[%c0] : memref<6xi32>, vector<6xi32>
  vector.print %stored : vector<6xi32>
  // CHECK-NEXT: ( 2, 4, 2, 3, 3, 4 )

  // A memref gives each i1 a byte, and a vector only a bit.
  %flags = memref.alloca() : memref<4xi1>
  vector.store %mask, %flags[%c0] : memref<4xi1>, vector<4xi1>
  %flag = memref.load %flags[%c2] : memref<4xi1>
  vector.print %flag : i1
  // CHECK-NEXT: {{^1$}}
  return
}
