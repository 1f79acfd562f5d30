// The mask of a read lies as the memref does, and the lanes that it leaves lie as the result does.
// RUN: %check-execution

memref.global "private" @grid : memref<2x3xi32> = dense<[[1, 2, 3], [4, 5, 6]]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0 : i32
  %grid = memref.get_global @grid : memref<2x3xi32>
  %nines = arith.constant dense<9> : vector<3x2xi32>

  %mask = arith.constant dense<[[1, 1, 0], [1, 0, 0]]> : vector<2x3xi1>
  %transposed = vector.mask %mask, %nines {
    vector.transfer_read %grid[%c0, %c0], %pad {permutation_map = affine_map<(i, j) -> (j, i)>}
      : memref<2x3xi32>, vector<3x2xi32>
  } : vector<2x3xi1> -> vector<3x2xi32>
  // CHECK: ( ( 1, 4 ), ( 2, 9 ), ( 9, 9 ) )
  vector.print %transposed : vector<3x2xi32>

  %second = arith.constant dense<[0, 1]> : vector<2xi1>
  %repeated = vector.mask %second, %nines {
    vector.transfer_read %grid[%c0, %c0], %pad {in_bounds = [true, true], permutation_map = affine_map<(i, j) -> (0, j)>}
      : memref<2x3xi32>, vector<3x2xi32>
  } : vector<2xi1> -> vector<3x2xi32>
  // CHECK-NEXT: ( ( 9, 2 ), ( 9, 2 ), ( 9, 2 ) )
  vector.print %repeated : vector<3x2xi32>
  return
}
