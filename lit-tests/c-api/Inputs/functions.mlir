func.func @half(%x: f32) -> f32 {
  %two = arith.constant 2.0 : f32
  %half = arith.divf %x, %two : f32
  return %half : f32
}

func.func @several(%byte: i8) -> (i1, i16, f32, tensor<3xi8>) {
  %zero = arith.constant 0 : i8
  %negative = arith.cmpi slt, %byte, %zero : i8
  %short = arith.extsi %byte : i8 to i16
  %real = arith.sitofp %byte : i8 to f32
  %all = tensor.splat %byte : tensor<3xi8>
  return %negative, %short, %real, %all : i1, i16, f32, tensor<3xi8>
}

func.func @corner(%table: memref<2x?xi16>) -> i16 {
  %corner = affine.load %table[1, 2] : memref<2x?xi16>
  return %corner : i16
}
