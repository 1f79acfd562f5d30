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

func.func @widen(%half: memref<2xf16>, %brain: memref<2xbf16>, %pairs: memref<?xcomplex<f64>>) -> tensor<1xcomplex<f32>> {
  %first = affine.load %half[1] : memref<2xf16>
  %second = affine.load %brain[1] : memref<2xbf16>
  %pair = affine.load %pairs[1] : memref<?xcomplex<f64>>
  %imaginary = complex.im %pair : complex<f64>
  %a = arith.extf %first : f16 to f32
  %b = arith.extf %second : bf16 to f32
  %c = arith.truncf %imaginary : f64 to f32
  %sum = arith.addf %a, %b : f32
  %number = complex.create %sum, %c : complex<f32>
  %all = tensor.splat %number : tensor<1xcomplex<f32>>
  return %all : tensor<1xcomplex<f32>>
}

func.func private @omp_get_max_threads() -> i32

func.func @threads_over(%divisor: i32) -> i32 {
  %threads = call @omp_get_max_threads() : () -> i32
  %quotient = arith.divsi %threads, %divisor : i32
  return %quotient : i32
}
