// Each public function traps if its argument is 5, while it holds temporaries. With -1 it gives 7.

func.func private @check(%at: index, %bad: index) attributes {no_inline} {
  %fine = arith.cmpi ne, %at, %bad : index
  cf.assert %fine, "it is the bad one"
  return
}

func.func @filled(%size: index) -> tensor<?xi64> attributes {no_inline} {
  %seven = arith.constant 7 : i64
  %all = tensor.splat %seven[%size] : tensor<?xi64>
  return %all : tensor<?xi64>
}

func.func @returned_tensor(%bad: index) -> i64 {
  %five = arith.constant 5 : index
  %size = arith.constant 100 : index
  %all = call @filled(%size) : (index) -> tensor<?xi64>
  call @check(%five, %bad) : (index, index) -> ()
  %one = tensor.extract %all[%five] : tensor<?xi64>
  return %one : i64
}

func.func @carried_tensor(%bad: index) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %first = call @filled(%c9) : (index) -> tensor<?xi64>
  %last = scf.for %i = %c0 to %c9 step %c1 iter_args(%old = %first) -> tensor<?xi64> {
    %new = tensor.concat dim(0) %old, %first : (tensor<?xi64>, tensor<?xi64>) -> tensor<?xi64>
    func.call @check(%i, %bad) : (index, index) -> ()
    scf.yield %new : tensor<?xi64>
  }
  %one = tensor.extract %last[%c9] : tensor<?xi64>
  return %one : i64
}

func.func @grown(%bad: index) -> i64 {
  %five = arith.constant 5 : index
  %seven = arith.constant 7 : i64
  %small = memref.alloc() : memref<8xi64>
  memref.store %seven, %small[%five] : memref<8xi64>
  %large = memref.realloc %small : memref<8xi64> to memref<80xi64>
  call @check(%five, %bad) : (index, index) -> ()
  %one = memref.load %large[%five] : memref<80xi64>
  memref.dealloc %large : memref<80xi64>
  return %one : i64
}

// Cranelift maps so large an `alloca`.
func.func @large_frame(%bad: index) -> i64 {
  %five = arith.constant 5 : index
  %seven = arith.constant 7 : i64
  %frame = memref.alloca() : memref<140000xi64>
  memref.store %seven, %frame[%five] : memref<140000xi64>
  call @check(%five, %bad) : (index, index) -> ()
  %one = memref.load %frame[%five] : memref<140000xi64>
  return %one : i64
}

// The first product is a temporary in the function's arena, which lives across the check.
func.func @fused(%bad: index) -> i64 {
  %five = arith.constant 5 : index
  %zeros = arith.constant dense<0.0> : tensor<16x16xf32>
  %some = arith.index_cast %bad : index to i32
  %sign = arith.sitofp %some : i32 to f32
  %signs = tensor.splat %sign : tensor<16x16xf32>
  %square = linalg.matmul ins(%signs, %signs : tensor<16x16xf32>, tensor<16x16xf32>) outs(%zeros : tensor<16x16xf32>)
      -> tensor<16x16xf32>
  call @check(%five, %bad) : (index, index) -> ()
  %cube = linalg.matmul ins(%square, %signs : tensor<16x16xf32>, tensor<16x16xf32>) outs(%zeros : tensor<16x16xf32>)
      -> tensor<16x16xf32>
  %one = tensor.extract %cube[%five, %five] : tensor<16x16xf32>
  %whole = arith.fptosi %one : f32 to i64
  %shift = arith.constant 263 : i64
  %seven = arith.addi %whole, %shift : i64
  return %seven : i64
}
