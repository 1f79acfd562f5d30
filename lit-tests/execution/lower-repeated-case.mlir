// Of two cases with one number, the first is taken.
// RUN: %check-execution

func.func @choose(%selector: i32) -> i32 attributes {no_inline} {
  %ten = arith.constant 10 : i32
  %twenty = arith.constant 20 : i32
  cf.switch %selector : i32, [
    default: ^done(%selector : i32),
    1: ^done(%ten : i32),
    1: ^done(%twenty : i32)
  ]
^done(%chosen: i32):
  return %chosen : i32
}

func.func @main() {
  %one = arith.constant 1 : i32
  %chosen = call @choose(%one) : (i32) -> i32
  // CHECK: {{^10$}}
  vector.print %chosen : i32
  return
}
