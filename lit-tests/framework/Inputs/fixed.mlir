func.func @main() {
  %bits = arith.constant 384 : i32
  %x = fixed.from_bits %bits : !fixed.number<8>
  %square = fixed.square %x : !fixed.number<8>
  %out = fixed.to_bits %square : !fixed.number<8>
  vector.print %out : i32
  return
}
