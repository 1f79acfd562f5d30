func.func @scalars(%flag: i1, %byte: i8, %wide: i64, %real: f32) -> (i1, i8, i64, f32) {
  return %flag, %byte, %wide, %real : i1, i8, i64, f32
}

func.func @divide(%a: i32, %b: i32) -> i32 {
  %quotient = arith.divsi %a, %b : i32
  return %quotient : i32
}

func.func @twice(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %sum = arith.addf %x, %x : tensor<?x?xf32>
  return %sum : tensor<?x?xf32>
}

func.func @rank_zero(%x: tensor<f64>) -> tensor<f64> {
  %sum = arith.addf %x, %x : tensor<f64>
  return %sum : tensor<f64>
}

func.func @elements(%a: tensor<2xf16>, %b: tensor<2xbf16>, %c: tensor<2xcomplex<f64>>, %d: tensor<2xui8>, %e: tensor<2xi1>)
    -> (tensor<2xf16>, tensor<2xbf16>, tensor<2xcomplex<f64>>, tensor<2xui8>, tensor<2xi1>) {
  %half = arith.addf %a, %a : tensor<2xf16>
  %brain = arith.addf %b, %b : tensor<2xbf16>
  %true = arith.constant dense<true> : tensor<2xi1>
  %not = arith.xori %e, %true : tensor<2xi1>
  return %half, %brain, %c, %d, %not : tensor<2xf16>, tensor<2xbf16>, tensor<2xcomplex<f64>>, tensor<2xui8>, tensor<2xi1>
}

func.func @mark(%x: memref<?xi32, strided<[?]>>) {
  %seven = arith.constant 7 : i32
  affine.store %seven, %x[1] : memref<?xi32, strided<[?]>>
  return
}

func.func @tail(%x: memref<4xi32>) -> memref<2xi32, strided<[1], offset: 2>> {
  %tail = memref.subview %x[2][2][1] : memref<4xi32> to memref<2xi32, strided<[1], offset: 2>>
  return %tail : memref<2xi32, strided<[1], offset: 2>>
}

memref.global "private" constant @primes : memref<3xi32> = dense<[2, 3, 5]>

func.func @table() -> memref<3xi32> {
  %primes = memref.get_global @primes : memref<3xi32>
  return %primes : memref<3xi32>
}

func.func @fresh(%size: index) -> (memref<?xi8>, memref<?xi8>) {
  %buffer = memref.alloc(%size) : memref<?xi8>
  %one = arith.constant 1 : i8
  linalg.fill ins(%one : i8) outs(%buffer : memref<?xi8>)
  return %buffer, %buffer : memref<?xi8>, memref<?xi8>
}

// Says that it has begun, and waits for an answer.
func.func @handshake(%flags: memref<2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %old = memref.atomic_rmw addi %one, %flags[%c0] : (i32, memref<2xi32>) -> i32
  scf.while : () -> () {
    %answer = memref.atomic_rmw addi %zero, %flags[%c1] : (i32, memref<2xi32>) -> i32
    %waits = arith.cmpi eq, %answer, %zero : i32
    scf.condition(%waits)
  } do {
    scf.yield
  }
  return
}

func.func @save() -> i32 {
  %threads = call @omp_get_max_threads() : () -> i32
  return %threads : i32
}

func.func private @omp_get_max_threads() -> i32
