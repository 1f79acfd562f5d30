func.func @pick(%place: index) -> i32 attributes {no_inline} {
  %table = arith.constant dense<[5, 6, 7]> : tensor<3xi32>
  %x = tensor.extract %table[%place] : tensor<3xi32>
  return %x : i32
}

func.func @main() {
  %two = arith.constant 2 : index
  %x = call @pick(%two) : (index) -> i32
  %t = tuple.make(%x) : (i32) -> !tuple.of<i32>
  %y = tuple.get %t[0] : !tuple.of<i32> -> i32
  vector.print %y : i32
  return
}
