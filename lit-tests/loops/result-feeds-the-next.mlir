// What one rewrite replaces may be an operand of the next: a nest's result as a bound, and a select as a condition.
// RUN: %check-execution

func.func @count_then_fill(%marks: memref<?xindex>, %out: memref<?xindex>, %n: index) attributes {no_inline} {
  %zero = arith.constant 0 : index
  %count = affine.for %i = 0 to %n iter_args(%sum = %zero) -> index {
    %mark = affine.load %marks[%i] : memref<?xindex>
    %next = arith.addi %sum, %mark : index
    affine.yield %next : index
  }
  affine.for %i = 0 to %count { affine.store %count, %out[%i] : memref<?xindex> }
  return
}

func.func @toggle(%flags: memref<4xi1>, %flips: memref<4xi1>, %sums: memref<4xi32>, %n: index) attributes {no_inline} {
  %seven = arith.constant 7 : i32
  %true = arith.constant true
  affine.for %i = 0 to %n {
    %flag = affine.load %flags[%i] : memref<4xi1>
    %flips_it = affine.load %flips[%i] : memref<4xi1>
    %sum = affine.load %sums[%i] : memref<4xi32>
    %flipped = arith.xori %flag, %true : i1
    %now = arith.select %flips_it, %flipped, %flag : i1
    affine.store %now, %flags[%i] : memref<4xi1>
    %more = arith.addi %sum, %seven : i32
    %new = arith.select %now, %more, %sum : i32
    affine.store %new, %sums[%i] : memref<4xi32>
  }
  return
}

memref.global @marks : memref<4xindex> = dense<[1, 0, 1, 1]>
memref.global @out : memref<4xindex> = dense<0>
memref.global @flags : memref<4xi1> = dense<[true, true, false, false]>
memref.global @flips : memref<4xi1> = dense<[true, false, true, false]>
memref.global @sums : memref<4xi32> = dense<1>

func.func @main() {
  %zero = arith.constant 0 : index
  %n = arith.constant 4 : index
  %marks = memref.get_global @marks : memref<4xindex>
  %out = memref.get_global @out : memref<4xindex>
  %any_marks = memref.cast %marks : memref<4xindex> to memref<?xindex>
  %any_out = memref.cast %out : memref<4xindex> to memref<?xindex>
  func.call @count_then_fill(%any_marks, %any_out, %n) : (memref<?xindex>, memref<?xindex>, index) -> ()
  %filled = vector.load %out[%zero] : memref<4xindex>, vector<4xindex>
  // CHECK: ( 3, 3, 3, 0 )
  vector.print %filled : vector<4xindex>

  %flags = memref.get_global @flags : memref<4xi1>
  %flips = memref.get_global @flips : memref<4xi1>
  %sums = memref.get_global @sums : memref<4xi32>
  func.call @toggle(%flags, %flips, %sums, %n) : (memref<4xi1>, memref<4xi1>, memref<4xi32>, index) -> ()
  %summed = vector.load %sums[%zero] : memref<4xi32>, vector<4xi32>
  // CHECK: ( 1, 8, 8, 1 )
  vector.print %summed : vector<4xi32>
  return
}
