// Vectors of halves convert as single halves do: for all 65,536 of each format, and for floats around each tie.
// RUN: sed s/HALF/f16/g %s > %t.f16.mlir && %root/lit-tests/check-execution %t.f16.mlir
// RUN: sed s/HALF/bf16/g %s > %t.bf16.mlir && %root/lit-tests/check-execution %t.bf16.mlir

// Whether two floats differ in more than the bits of a NaN.
func.func @differs(%x: f32, %y: f32) -> i32 {
  %xs = arith.bitcast %x : f32 to i32
  %ys = arith.bitcast %y : f32 to i32
  %bits_differ = arith.cmpi ne, %xs, %ys : i32
  %x_is_number = arith.cmpf ord, %x, %x : f32
  %y_is_number = arith.cmpf ord, %y, %y : f32
  %either = arith.ori %x_is_number, %y_is_number : i1
  %differs = arith.andi %bits_differ, %either : i1
  %count = arith.extui %differs : i1 to i32
  return %count : i32
}

// Rounds eight floats to halves and widens them again, and counts the lanes where scalars come out otherwise.
func.func @misses(%floats: vector<8xf32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %zero = arith.constant 0 : i32
  %halves = arith.truncf %floats : vector<8xf32> to vector<8xHALF>
  %back = arith.extf %halves : vector<8xHALF> to vector<8xf32>
  %all = scf.for %lane = %c0 to %c8 step %c1 iter_args(%count = %zero) -> i32 {
    %float = vector.extract %floats[%lane] : f32 from vector<8xf32>
    %half = arith.truncf %float : f32 to HALF
    %wanted = arith.extf %half : HALF to f32
    %got = vector.extract %back[%lane] : f32 from vector<8xf32>
    %miss = func.call @differs(%wanted, %got) : (f32, f32) -> i32
    %next = arith.addi %count, %miss : i32
    scf.yield %next : i32
  }
  return %all : i32
}

// CHECK: misses: 0
func.func @main() {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %end = arith.constant 65536 : i32
  %c16 = arith.constant 16 : i32
  %nearby = arith.constant dense<[0, 1, -1, 4096, 4097, 4095, 32768, 32769]> : vector<8xi32>
  %all = scf.for %pattern = %zero to %end step %one iter_args(%count = %zero) -> i32 : i32 {
    %bits = arith.trunci %pattern : i32 to i16
    %half = arith.bitcast %bits : i16 to HALF
    %exact = arith.extf %half : HALF to f32
    %word = arith.bitcast %exact : f32 to i32
    // These reach the floats that are too small or too large for an f16, and the ties between its subnormals.
    %anywhere = arith.shli %pattern, %c16 : i32
    %words = vector.broadcast %word : i32 to vector<8xi32>
    %others = vector.broadcast %anywhere : i32 to vector<8xi32>
    %near_half = arith.addi %words, %nearby : vector<8xi32>
    %near_other = arith.addi %others, %nearby : vector<8xi32>
    %floats = arith.bitcast %near_half : vector<8xi32> to vector<8xf32>
    %more_floats = arith.bitcast %near_other : vector<8xi32> to vector<8xf32>
    %some = func.call @misses(%floats) : (vector<8xf32>) -> i32
    %more = func.call @misses(%more_floats) : (vector<8xf32>) -> i32
    %both = arith.addi %some, %more : i32
    %next = arith.addi %count, %both : i32
    scf.yield %next : i32
  }
  vector.print str "misses: "
  vector.print %all : i32
  return
}
