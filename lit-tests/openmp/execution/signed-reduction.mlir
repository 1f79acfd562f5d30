// RUN: %check-execution
// A maximum of `si32`s, which `arith` does not take.

func.func @main() {
  %most = affine.parallel (%i) = (5) to (100000) reduce ("maxs") -> si32 {
    %negated = affine.apply affine_map<(i) -> (-i)>(%i)
    %bits = arith.index_cast %negated : index to i32
    %signed = builtin.unrealized_conversion_cast %bits : i32 to si32
    affine.yield %signed : si32
  }
  // CHECK: {{^-5$}}
  vector.print %most : si32
  return
}
