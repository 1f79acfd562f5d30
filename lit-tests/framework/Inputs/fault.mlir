func.func @f(%x: i32) -> i32 {
  %r = scf.execute_region -> i32 no_inline {
    %y = fault.make "KIND" %x
    %z = arith.addi %y, %x : i32
    scf.yield %z : i32
  }
  return %r : i32
}
