func.func @chain(%x: tensor<2003xf32>, %y: tensor<2003xf32>) -> tensor<2003xf32> attributes {no_inline} {
  %a = arrays.hypot %x, %y : tensor<2003xf32>
  %b = arith.addf %a, %x : tensor<2003xf32>
  %c = arrays.hypot %b, %y : tensor<2003xf32>
  return %c : tensor<2003xf32>
}

func.func @mix(%all: memref<2003xi32>) attributes {no_inline} {
  affine.for %i = 0 to 2003 {
    %x = arith.index_cast %i : index to i32
    %y = arrays.blend %x {by = 1} : i32
    %odd = arrays.is_odd %x : i32
    %z = arith.select %odd, %y, %x : i32
    affine.store %z, %all[%i] : memref<2003xi32>
  }
  return
}

func.func @main() {
  %c7 = arith.constant 7 : index
  %c8 = arith.constant 8 : index
  %c1001 = arith.constant 1001 : index
  %x = tensor.generate {
  ^bb0(%i: index):
    %place = arith.index_cast %i : index to i32
    %c10 = arith.constant 10 : i32
    %digit = arith.remui %place, %c10 : i32
    %value = arith.sitofp %digit : i32 to f32
    tensor.yield %value : f32
  } : tensor<2003xf32>
  %y = arith.constant dense<2.0> : tensor<2003xf32>
  %z = call @chain(%x, %y) : (tensor<2003xf32>, tensor<2003xf32>) -> tensor<2003xf32>
  %all = memref.alloc() : memref<2003xi32>
  call @mix(%all) : (memref<2003xi32>) -> ()
  %z7 = tensor.extract %z[%c7] : tensor<2003xf32>
  %z1001 = tensor.extract %z[%c1001] : tensor<2003xf32>
  %all7 = memref.load %all[%c7] : memref<2003xi32>
  %all8 = memref.load %all[%c8] : memref<2003xi32>
  %all1001 = memref.load %all[%c1001] : memref<2003xi32>
  vector.print %z7 : f32
  vector.print %z1001 : f32
  vector.print %all7 : i32
  vector.print %all8 : i32
  vector.print %all1001 : i32
  %square = arith.constant dense<[[6, 7, 8], [9, 10, 11]]> : vector<2x3xi32>
  %blended = arrays.blend %square {by = 1} : vector<2x3xi32>
  vector.print %blended : vector<2x3xi32>
  memref.dealloc %all : memref<2003xi32>
  return
}
