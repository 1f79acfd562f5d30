// C += A B, as three plain loops. `main` prints the seconds that this takes, and then one element of C.
func.func @multiply(%A: memref<900x1000xf64>, %B: memref<1000x800xf64>, %C: memref<900x800xf64>)
    attributes {no_inline} {
  affine.for %i = 0 to 900 {
    affine.for %j = 0 to 800 {
      affine.for %k = 0 to 1000 {
        %a = affine.load %A[%i, %k] : memref<900x1000xf64>
        %b = affine.load %B[%k, %j] : memref<1000x800xf64>
        %c = affine.load %C[%i, %j] : memref<900x800xf64>
        %product = arith.mulf %a, %b fastmath<contract> : f64
        %sum = arith.addf %c, %product fastmath<contract> : f64
        affine.store %sum, %C[%i, %j] : memref<900x800xf64>
      }
    }
  }
  return
}

func.func private @rtclock() -> f64

func.func @main() {
  %half = arith.constant 0.5 : f64
  %three = arith.constant 3.0 : f64
  %A = memref.alloc() : memref<900x1000xf64>
  %B = memref.alloc() : memref<1000x800xf64>
  %C = memref.alloc() : memref<900x800xf64>
  linalg.fill ins(%half : f64) outs(%A : memref<900x1000xf64>)
  linalg.fill ins(%three : f64) outs(%B : memref<1000x800xf64>)
  linalg.fill ins(%half : f64) outs(%C : memref<900x800xf64>)
  %start = func.call @rtclock() : () -> f64
  func.call @multiply(%A, %B, %C) : (memref<900x1000xf64>, memref<1000x800xf64>, memref<900x800xf64>) -> ()
  %end = func.call @rtclock() : () -> f64
  %seconds = arith.subf %end, %start : f64
  %corner = affine.load %C[899, 799] : memref<900x800xf64>
  vector.print %seconds : f64
  vector.print %corner : f64
  return
}
