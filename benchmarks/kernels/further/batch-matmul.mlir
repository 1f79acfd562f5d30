// C[b] = A[b] B[b] for each matrix of a batch. A named linalg op could not carry `contract`.
func.func @kernel(%A: memref<${NB}x${NI}x${NK}xf32>, %B: memref<${NB}x${NK}x${NJ}xf32>,
                  %C: memref<${NB}x${NI}x${NJ}xf32>)
    attributes {no_inline} {
  %zero = arith.constant 0.0 : f32
  linalg.fill ins(%zero : f32) outs(%C : memref<${NB}x${NI}x${NJ}xf32>)
  linalg.generic {
      indexing_maps = [affine_map<(b, i, j, k) -> (b, i, k)>,
                       affine_map<(b, i, j, k) -> (b, k, j)>,
                       affine_map<(b, i, j, k) -> (b, i, j)>],
      iterator_types = ["parallel", "parallel", "parallel", "reduction"]}
      ins(%A, %B : memref<${NB}x${NI}x${NK}xf32>, memref<${NB}x${NK}x${NJ}xf32>)
      outs(%C : memref<${NB}x${NI}x${NJ}xf32>) {
  ^bb0(%A_bik: f32, %B_bkj: f32, %C_bij: f32):
    %prod = arith.mulf %A_bik, %B_bkj fastmath<contract> : f32
    %sum = arith.addf %C_bij, %prod fastmath<contract> : f32
    linalg.yield %sum : f32
  }
  return
}
