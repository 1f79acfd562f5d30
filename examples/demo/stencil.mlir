// Sweeps of a five-point average, in place. `main` prints the seconds that they take, and then one point of the grid.
func.func @relax(%grid: memref<1500x1500xf64>) attributes {no_inline} {
  %quarter = arith.constant 0.25 : f64
  affine.for %sweep = 0 to 100 {
    affine.for %i = 1 to 1499 {
      affine.for %j = 1 to 1499 {
        %west = affine.load %grid[%i, %j - 1] : memref<1500x1500xf64>
        %east = affine.load %grid[%i, %j + 1] : memref<1500x1500xf64>
        %north = affine.load %grid[%i - 1, %j] : memref<1500x1500xf64>
        %south = affine.load %grid[%i + 1, %j] : memref<1500x1500xf64>
        %two = arith.addf %west, %east : f64
        %three = arith.addf %two, %north : f64
        %four = arith.addf %three, %south : f64
        %mean = arith.mulf %four, %quarter : f64
        affine.store %mean, %grid[%i, %j] : memref<1500x1500xf64>
      }
    }
  }
  return
}

func.func private @rtclock() -> f64

func.func @main() {
  %cold = arith.constant 10.0 : f64
  %hot = arith.constant 90.0 : f64
  %grid = memref.alloc() : memref<1500x1500xf64>
  linalg.fill ins(%cold : f64) outs(%grid : memref<1500x1500xf64>)
  affine.store %hot, %grid[0, 5] : memref<1500x1500xf64>
  %start = func.call @rtclock() : () -> f64
  func.call @relax(%grid) : (memref<1500x1500xf64>) -> ()
  %end = func.call @rtclock() : () -> f64
  %seconds = arith.subf %end, %start : f64
  %point = affine.load %grid[3, 5] : memref<1500x1500xf64>
  vector.print %seconds : f64
  vector.print %point : f64
  return
}
