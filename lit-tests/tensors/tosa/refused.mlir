// RUN: skewer-opt %s --skewer-prepare --split-input-file --verify-diagnostics -o %t

func.func @unranked(%x: tensor<*xf32>) -> tensor<*xf32> {
  // expected-error @below {{has an operand whose rank is not known}}
  %y = tosa.exp %x : (tensor<*xf32>) -> tensor<*xf32>
  return %y : tensor<*xf32>
}

// -----

func.func @custom(%x: tensor<2xf32>) -> tensor<2xf32> {
  // expected-error @below {{'tosa.custom' op has no lowering}}
  %y = tosa.custom %x {operator_name = "a", domain_name = "b", implementation_attrs = ""} : (tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

func.func @integers(%x: tensor<2xi32>) -> tensor<2xi32> {
  // expected-error @below {{takes floats, not 'i32'}}
  %y = tosa.sigmoid %x : (tensor<2xi32>) -> tensor<2xi32>
  return %y : tensor<2xi32>
}

// -----

func.func @hidden_misfit(%x: tensor<2xf32>, %y: tensor<3xf32>) -> tensor<?xf32> {
  %some = tosa.abs %x : (tensor<2xf32>) -> tensor<?xf32>
  // expected-error @below {{has operands whose sizes differ, and are not 1}}
  %z = tosa.add %some, %y : (tensor<?xf32>, tensor<3xf32>) -> tensor<?xf32>
  return %z : tensor<?xf32>
}

// -----

func.func @shape_as_result() -> !tosa.shape<1> {
  // expected-error @below {{gives a shape, which only tosa's own ops can take}}
  %shape = tosa.const_shape {values = dense<3> : tensor<1xindex>} : () -> !tosa.shape<1>
  return %shape : !tosa.shape<1>
}
