// A loop runs as often as mathematics says, even where its last step would wrap around.
// RUN: %check-execution

func.func @signed(%low: i8, %high: i8, %step: i8) -> i32 attributes {no_inline} {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %runs = scf.for %i = %low to %high step %step iter_args(%n = %zero) -> i32 : i8 {
    %next = arith.addi %n, %one : i32
    scf.yield %next : i32
  }
  return %runs : i32
}

func.func @unsigned(%low: i8, %high: i8, %step: i8) -> i32 attributes {no_inline} {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %runs = scf.for unsigned %i = %low to %high step %step iter_args(%n = %zero) -> i32 : i8 {
    %next = arith.addi %n, %one : i32
    scf.yield %next : i32
  }
  return %runs : i32
}

// Constant steps take other ways: a mask for a power of two, and else a remainder.
func.func @constant_steps(%low: i8, %high: i8) -> (i32, i32, i32) attributes {no_inline} {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %c7 = arith.constant 7 : i8
  %c64 = arith.constant 64 : i8
  %by_7 = scf.for %i = %low to %high step %c7 iter_args(%n = %zero) -> i32 : i8 {
    %next = arith.addi %n, %one : i32
    scf.yield %next : i32
  }
  %by_64 = scf.for %i = %low to %high step %c64 iter_args(%n = %zero) -> i32 : i8 {
    %next = arith.addi %n, %one : i32
    scf.yield %next : i32
  }
  %unsigned_by_7 = scf.for unsigned %i = %low to %high step %c7 iter_args(%n = %zero) -> i32 : i8 {
    %next = arith.addi %n, %one : i32
    scf.yield %next : i32
  }
  return %by_7, %by_64, %unsigned_by_7 : i32, i32, i32
}

// 1 if `runs` is not the number of steps from `low` that stay below `high`.
func.func @is_wrong(%runs: i32, %low: i32, %high: i32, %step: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %distance = arith.subi %high, %low : i32
  %steps = arith.ceildivsi %distance, %step : i32
  %expected = arith.maxsi %steps, %zero : i32
  %differs = arith.cmpi ne, %runs, %expected : i32
  %wrong = arith.extui %differs : i1 to i32
  return %wrong : i32
}

func.func @count_wrong(%low: i8, %high: i8, %step: i8) -> i32 {
  %c7 = arith.constant 7 : i32
  %c64 = arith.constant 64 : i32
  %low_s = arith.extsi %low : i8 to i32
  %high_s = arith.extsi %high : i8 to i32
  %low_u = arith.extui %low : i8 to i32
  %high_u = arith.extui %high : i8 to i32
  %wide_step = arith.extui %step : i8 to i32
  %signed = call @signed(%low, %high, %step) : (i8, i8, i8) -> i32
  %unsigned = call @unsigned(%low, %high, %step) : (i8, i8, i8) -> i32
  %fixed:3 = call @constant_steps(%low, %high) : (i8, i8) -> (i32, i32, i32)
  %0 = call @is_wrong(%signed, %low_s, %high_s, %wide_step) : (i32, i32, i32, i32) -> i32
  %1 = call @is_wrong(%unsigned, %low_u, %high_u, %wide_step) : (i32, i32, i32, i32) -> i32
  %2 = call @is_wrong(%fixed#0, %low_s, %high_s, %c7) : (i32, i32, i32, i32) -> i32
  %3 = call @is_wrong(%fixed#1, %low_s, %high_s, %c64) : (i32, i32, i32, i32) -> i32
  %4 = call @is_wrong(%fixed#2, %low_u, %high_u, %c7) : (i32, i32, i32, i32) -> i32
  %all = vector.from_elements %0, %1, %2, %3, %4 : vector<5xi32>
  %wrong = vector.reduction <add>, %all : vector<5xi32> into i32
  return %wrong : i32
}

func.func @near_the_top(%low: index, %high: index) attributes {no_inline} {
  affine.for %i = %low to %high step 5 {
    %left = arith.subi %high, %i : index
    vector.print %left : index
  }
  return
}

func.func @main() {
  %zero = arith.constant 0 : i32
  // Every pair of 8-bit bounds, with a step from 1 to 127.
  %wrong = affine.for %pair = 0 to 65536 iter_args(%so_far = %zero) -> i32 {
    %upper = affine.apply affine_map<(p) -> (p floordiv 256)>(%pair)
    %stride = affine.apply affine_map<(p) -> (p mod 127 + 1)>(%pair)
    %low = arith.index_cast %pair : index to i8
    %high = arith.index_cast %upper : index to i8
    %step = arith.index_cast %stride : index to i8
    %here = func.call @count_wrong(%low, %high, %step) : (i8, i8, i8) -> i32
    %next = arith.addi %so_far, %here : i32
    affine.yield %next : i32
  }
  // CHECK: {{^0$}}
  vector.print %wrong : i32

  %low = arith.constant 9223372036854775800 : index
  %high = arith.constant 9223372036854775807 : index
  // CHECK-NEXT: {{^7$}}
  // CHECK-NEXT: {{^2$}}
  // CHECK-NOT: {{.}}
  call @near_the_top(%low, %high) : (index, index) -> ()
  return
}
