// Conditions, loops and variables, with types that leave the rank open.
// RUN: %check-execution

tosa.variable @calls : tensor<1xi32>

func.func private @printMemrefI32(tensor<*xi32>)

func.func @grow(%x: tensor<?xi32>, %go: tensor<i1>) -> tensor<*xi32> attributes {no_inline} {
  %grown = tosa.cond_if %go (%a = %x) : tensor<i1> (tensor<?xi32>) -> tensor<*xi32> {
  ^bb0(%a: tensor<?xi32>):
    // This size is known only in here, and the tensor is used after.
    %size = tosa.dim %a {axis = 0 : i32} : (tensor<?xi32>) -> !tosa.shape<1>
    %again = tosa.max_shape %size, %size : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
    %same = tosa.reshape %a, %again : (tensor<?xi32>, !tosa.shape<1>) -> tensor<?xi32>
    %both = tosa.concat %same, %same {axis = 0 : i32} : (tensor<?xi32>, tensor<?xi32>) -> tensor<*xi32>
    tosa.yield %both : tensor<*xi32>
  } else {
  ^bb0(%b: tensor<?xi32>):
    tosa.yield %b : tensor<?xi32>
  }
  %turned = tosa.reverse %x {axis = 0 : i32} : (tensor<?xi32>) -> tensor<?xi32>
  %before = tosa.variable_read @calls : tensor<1xi32>
  %one = "tosa.const"() <{values = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
  %after = tosa.add %before, %one : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
  tosa.variable_write @calls, %after : tensor<1xi32>
  %all = tosa.concat %grown, %turned, %before {axis = 0 : i32} : (tensor<*xi32>, tensor<?xi32>, tensor<1xi32>) -> tensor<*xi32>
  return %all : tensor<*xi32>
}

func.func @main() {
  %pair = arith.constant dense<[7, 8]> : tensor<2xi32>
  %x = tensor.cast %pair : tensor<2xi32> to tensor<?xi32>
  %yes = arith.constant dense<true> : tensor<i1>
  %no = arith.constant dense<false> : tensor<i1>
  %long = call @grow(%x, %yes) : (tensor<?xi32>, tensor<i1>) -> tensor<*xi32>
  // CHECK: [7, 8, 7, 8, 8, 7, 0]
  call @printMemrefI32(%long) : (tensor<*xi32>) -> ()
  %short = call @grow(%x, %no) : (tensor<?xi32>, tensor<i1>) -> tensor<*xi32>
  // CHECK: [7, 8, 8, 7, 1]
  call @printMemrefI32(%short) : (tensor<*xi32>) -> ()

  %doubled = tosa.while_loop (%so_far = %x) : (tensor<?xi32>) -> tensor<*xi32> {
    %limit = "tosa.const"() <{values = dense<50> : tensor<1xi32>}> : () -> tensor<1xi32>
    %sum = tosa.reduce_sum %so_far {axis = 0 : i32} : (tensor<?xi32>) -> tensor<1xi32>
    %go = tosa.greater %limit, %sum : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi1>
    tosa.yield %go : tensor<1xi1>
  } do {
  ^bb0(%part: tensor<*xi32>):
    %twice = tosa.concat %part, %part {axis = 0 : i32} : (tensor<*xi32>, tensor<*xi32>) -> tensor<*xi32>
    tosa.yield %twice : tensor<*xi32>
  }
  // CHECK: [7, 8, 7, 8, 7, 8, 7, 8]
  call @printMemrefI32(%doubled) : (tensor<*xi32>) -> ()
  return
}
