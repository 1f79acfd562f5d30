// Rounded division is right for every sign, and at the ends of the range.
// RUN: %check-execution

func.func @rounded(%a: vector<8xi32>, %b: vector<8xi32>) attributes {no_inline} {
  %floor = arith.floordivsi %a, %b : vector<8xi32>
  %ceil = arith.ceildivsi %a, %b : vector<8xi32>
  %unsigned = arith.ceildivui %a, %b : vector<8xi32>
  vector.print %floor : vector<8xi32>
  vector.print %ceil : vector<8xi32>
  vector.print %unsigned : vector<8xi32>
  return
}

func.func @affine(%x: index, %d: index) attributes {no_inline} {
  %0 = affine.apply affine_map<()[x] -> (x floordiv 3)>()[%x]
  %1 = affine.apply affine_map<()[x] -> (x ceildiv 3)>()[%x]
  %2 = affine.apply affine_map<()[x] -> (x mod 3)>()[%x]
  %3 = affine.apply affine_map<()[x] -> (x ceildiv 4)>()[%x]
  %4 = affine.apply affine_map<()[x, d] -> (x floordiv d)>()[%x, %d]
  %5 = affine.apply affine_map<()[x, d] -> (x mod d)>()[%x, %d]
  %all = vector.from_elements %0, %1, %2, %3, %4, %5 : vector<6xindex>
  %signed = arith.index_cast %all : vector<6xindex> to vector<6xi64>
  vector.print %signed : vector<6xi64>
  return
}

func.func @main() {
  %a = arith.constant dense<[7, -7, 7, -7, 0, -6, -2147483648, 2147483647]> : vector<8xi32>
  %b = arith.constant dense<[2, 2, -2, -2, -5, 3, 3, 2]> : vector<8xi32>
  // CHECK: ( 3, -4, -4, 3, 0, -2, -715827883, 1073741823 )
  // CHECK-NEXT: ( 4, -3, -3, 4, 0, -2, -715827882, 1073741824 )
  // CHECK-NEXT: ( 4, 2147483645, 1, 1, 0, 1431655764, 715827883, 1073741824 )
  call @rounded(%a, %b) : (vector<8xi32>, vector<8xi32>) -> ()

  %five = arith.constant 5 : index
  %minus_seven = arith.constant -7 : index
  %least = arith.constant -9223372036854775808 : index
  %most = arith.constant 9223372036854775807 : index
  // CHECK-NEXT: ( -3, -2, 2, -1, -2, 3 )
  call @affine(%minus_seven, %five) : (index, index) -> ()
  // CHECK-NEXT: ( -3074457345618258603, -3074457345618258602, 1, -2305843009213693952, -1844674407370955162, 2 )
  call @affine(%least, %five) : (index, index) -> ()
  // CHECK-NEXT: ( 3074457345618258602, 3074457345618258603, 1, 2305843009213693952, 1844674407370955161, 2 )
  call @affine(%most, %five) : (index, index) -> ()
  return
}
