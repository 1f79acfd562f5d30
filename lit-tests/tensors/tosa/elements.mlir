// Unsigned and quantised elements, and the casts of the quant dialect.
// RUN: %check-execution

!byte = !quant.uniform<u8:f32, 0.5:128>
!narrow = !quant.uniform<i8<-100:100>:f32, 0.25:1>
!channels = !quant.uniform<i8:f32:1, {1.0, 0.5:10}>
!blocks = !quant.uniform<i8:f32:{0:1, 1:2}, {{1.0, 2.0:1}, {4.0, 8.0}}>

func.func private @printMemrefF32(tensor<*xf32>)

func.func @restored(%q: tensor<?x!byte>) -> tensor<*xf32> attributes {no_inline} {
  %turned = tosa.reverse %q {axis = 0 : i32} : (tensor<?x!byte>) -> tensor<?x!byte>
  %x = quant.dcast %turned : tensor<?x!byte> to tensor<?xf32>
  %any = tensor.cast %x : tensor<?xf32> to tensor<*xf32>
  return %any : tensor<*xf32>
}

func.func @main() {
  %x = arith.constant dense<[-1000.0, 0.74, 0.76, 1000.0]> : tensor<4xf32>
  %q = quant.qcast %x : tensor<4xf32> to tensor<4x!byte>
  %some = tensor.cast %q : tensor<4x!byte> to tensor<?x!byte>
  %back = call @restored(%some) : (tensor<?x!byte>) -> tensor<*xf32>
  // CHECK: [63.5, 1, 0.5, -64]
  call @printMemrefF32(%back) : (tensor<*xf32>) -> ()

  %large = arith.constant 30.0 : f32
  %one = quant.qcast %large : f32 to !narrow
  %stored = quant.scast %one : !narrow to i8
  // CHECK-NEXT: {{^100$}}
  vector.print %stored : i8

  %pairs = "tosa.const"() <{values = dense<[[1, 12], [3, 14]]> : tensor<2x2xi8>}> : () -> tensor<2x2x!channels>
  %by_channel = quant.dcast %pairs : tensor<2x2x!channels> to tensor<2x2xf32>
  %by_channel_any = tensor.cast %by_channel : tensor<2x2xf32> to tensor<*xf32>
  // CHECK: [1, 1]
  // CHECK-NEXT: [3, 2]
  call @printMemrefF32(%by_channel_any) : (tensor<*xf32>) -> ()

  %again = quant.qcast %by_channel_any : tensor<*xf32> to tensor<*x!channels>
  %raw = quant.scast %again : tensor<*x!channels> to tensor<*xi8>
  %as_bytes = quant.scast %raw : tensor<*xi8> to tensor<*x!byte>
  %halves = quant.dcast %as_bytes : tensor<*x!byte> to tensor<*xf32>
  // CHECK: [-63.5, -58]
  // CHECK-NEXT: [-62.5, -57]
  call @printMemrefF32(%halves) : (tensor<*xf32>) -> ()

  %threes = arith.constant dense<3> : tensor<2x4xi8>
  %blocked = quant.scast %threes : tensor<2x4xi8> to tensor<2x4x!blocks>
  %by_block = quant.dcast %blocked : tensor<2x4x!blocks> to tensor<2x4xf32>
  %by_block_any = tensor.cast %by_block : tensor<2x4xf32> to tensor<*xf32>
  // CHECK: [3, 3, 4, 4]
  // CHECK-NEXT: [12, 12, 24, 24]
  call @printMemrefF32(%by_block_any) : (tensor<*xf32>) -> ()

  %bytes = tosa.cast %x : (tensor<4xf32>) -> tensor<4xui8>
  %clamped = tosa.clamp %bytes {min_val = 1 : ui8, max_val = 200 : ui8} : (tensor<4xui8>) -> tensor<4xui8>
  %floats = tosa.cast %clamped : (tensor<4xui8>) -> tensor<*xf32>
  // CHECK: [1, 1, 1, 200]
  call @printMemrefF32(%floats) : (tensor<*xf32>) -> ()

  %value = arith.constant dense<[5, -5]> : vector<2xi32>
  %half = arith.constant dense<1073741824> : vector<2xi32>
  %shift = arith.constant dense<31> : vector<2xi8>
  %halved = tosa.apply_scale %value, %half, %shift {rounding_mode = SINGLE_ROUND} : (vector<2xi32>, vector<2xi32>, vector<2xi8>) -> vector<2xi32>
  // CHECK-NEXT: ( 3, -2 )
  vector.print %halved : vector<2xi32>
  return
}
