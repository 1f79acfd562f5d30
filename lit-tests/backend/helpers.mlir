// The print helpers give upstream's text.
// RUN: %check-execution

func.func private @printMemrefF32(memref<*xf32>)
func.func private @printMemrefC64(memref<*xcomplex<f64>>) attributes {llvm.emit_c_interface}
func.func private @verifyMemRefF32(memref<*xf32>, memref<*xf32>) -> i64 attributes {llvm.emit_c_interface}
func.func private @rtclock() -> f64

memref.global @cube : memref<2x2x2xf32> = dense<[[[1.0, 2.5], [4.0, 1.0e20]], [[7.0, 8.0], [9.0, 0x7F800000]]]>
memref.global @point : memref<complex<f64>> = dense<(1.0, -2.0)>

func.func @main() {
  %start = call @rtclock() : () -> f64

  // CHECK: Unranked Memref base@ = 0x{{[0-9a-f]+}} rank = 3 offset = 0 sizes = [2, 2, 2] strides = [4, 2, 1] data =
  // CHECK-NEXT{LITERAL}: [[[1, 2.5],
  // CHECK-NEXT{LITERAL}:   [4, 1e+20]],
  // CHECK-NEXT{LITERAL}:  [[7, 8],
  // CHECK-NEXT{LITERAL}:   [9, inf]]]
  %cube = memref.get_global @cube : memref<2x2x2xf32>
  %any_cube = memref.cast %cube : memref<2x2x2xf32> to memref<*xf32>
  call @printMemrefF32(%any_cube) : (memref<*xf32>) -> ()

  // CHECK-NEXT: rank = 0 offset = 0 sizes = [] strides = [] data =
  // CHECK-NEXT: [(1,-2)]
  %point = memref.get_global @point : memref<complex<f64>>
  %any_point = memref.cast %point : memref<complex<f64>> to memref<*xcomplex<f64>>
  call @printMemrefC64(%any_point) : (memref<*xcomplex<f64>>) -> ()

  // Swapping two axes moves four elements, and infinity is close to nothing.
  // CHECK-NEXT: {{^}}5{{$}}
  %turned = memref.transpose %cube (i, j, k) -> (j, i, k) : memref<2x2x2xf32> to memref<2x2x2xf32, strided<[2, 4, 1]>>
  %any_turned = memref.cast %turned : memref<2x2x2xf32, strided<[2, 4, 1]>> to memref<*xf32>
  %copy = memref.alloca() : memref<2x2x2xf32>
  %any_copy = memref.cast %copy : memref<2x2x2xf32> to memref<*xf32>
  memref.copy %any_turned, %any_copy : memref<*xf32> to memref<*xf32>
  %differences = call @verifyMemRefF32(%any_copy, %any_cube) : (memref<*xf32>, memref<*xf32>) -> i64
  vector.print %differences : i64

  // CHECK-NEXT: {{^}}1{{$}}
  %end = call @rtclock() : () -> f64
  %advanced = arith.cmpf ogt, %end, %start : f64
  vector.print %advanced : i1
  return
}
