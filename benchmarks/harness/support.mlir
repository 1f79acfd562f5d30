// Data and checksums for MLIR programs; support.c does the same arithmetic. Each loop over the
// data carries a recurrence, so no thread starts before the kernel does. A program takes the
// functions that it calls, with T standing for an element type.

func.func private @rtclock() -> f64

func.func private @advance(%state: i64) -> i64 {
  %multiplier = arith.constant 6364136223846793005 : i64
  %increment = arith.constant 1442695040888963407 : i64
  %product = arith.muli %state, %multiplier : i64
  %next = arith.addi %product, %increment : i64
  return %next : i64
}

func.func private @fraction(%state: i64) -> f64 {
  %c11 = arith.constant 11 : i64
  %unit = arith.constant 1.1102230246251565e-16 : f64
  %top = arith.shrui %state, %c11 : i64
  %whole = arith.sitofp %top : i64 to f64
  %fraction = arith.mulf %whole, %unit : f64
  return %fraction : f64
}

func.func private @add_diagonal(%data: memref<?xf64>, %length: index, %stride: index, %amount: f64)
    attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %length step %c1 {
    %at = arith.muli %i, %stride : index
    %old = memref.load %data[%at] : memref<?xf64>
    %new = arith.addf %old, %amount : f64
    memref.store %new, %data[%at] : memref<?xf64>
  }
  return
}

func.func private @fill_$T(%data: memref<?x$T>, %seed: i64, %low: f64, %span: f64)
    attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %count = memref.dim %data, %c0 : memref<?x$T>
  %last = scf.for %i = %c0 to %count step %c1 iter_args(%state = %seed) -> (i64) {
    %next = func.call @advance(%state) : (i64) -> i64
    %fraction = func.call @fraction(%next) : (i64) -> f64
    %scaled = arith.mulf %span, %fraction : f64
    %real = arith.addf %low, %scaled : f64
    $element_from_real
    memref.store %element, %data[%i] : memref<?x$T>
    scf.yield %next : i64
  }
  return
}

func.func private @print_hash_$T(%data: memref<?x$T>) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %c32 = arith.constant 32 : i64
  %count = memref.dim %data, %c0 : memref<?x$T>
  %result = scf.for %i = %c0 to %count step %c1 iter_args(%hash = %zero) -> (i64) {
    %element = memref.load %data[%i] : memref<?x$T>
    $bits_from_element
    %mixed = arith.xori %hash, %bits : i64
    %spread = func.call @advance(%mixed) : (i64) -> i64
    %top = arith.shrui %spread, %c32 : i64
    %next = arith.xori %spread, %top : i64
    scf.yield %next : i64
  }
  vector.print %result : i64
  return
}

func.func private @print_sums_$T(%data: memref<?x$T>, %parts: index) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %seed = arith.constant 0 : i64
  %zero = arith.constant 0.0 : f64
  %one = arith.constant 1.0 : f64
  %count = memref.dim %data, %c0 : memref<?x$T>
  scf.for %part = %c0 to %parts step %c1 {
    %next_part = arith.addi %part, %c1 : index
    %scaled_first = arith.muli %count, %part : index
    %scaled_end = arith.muli %count, %next_part : index
    %first = arith.divui %scaled_first, %parts : index
    %end = arith.divui %scaled_end, %parts : index
    %last, %total, %size = scf.for %i = %first to %end step %c1
        iter_args(%state = %seed, %sum = %zero, %magnitude = %zero) -> (i64, f64, f64) {
      %next = func.call @advance(%state) : (i64) -> i64
      %fraction = func.call @fraction(%next) : (i64) -> f64
      %weight = arith.addf %one, %fraction : f64
      %element = memref.load %data[%i] : memref<?x$T>
      $real_from_element
      %term = arith.mulf %weight, %real : f64
      %absolute = math.absf %term : f64
      %next_sum = arith.addf %sum, %term : f64
      %next_magnitude = arith.addf %magnitude, %absolute : f64
      scf.yield %next, %next_sum, %next_magnitude : i64, f64, f64
    }
    // Printing a float would keep only six digits.
    %total_bits = arith.bitcast %total : f64 to i64
    %size_bits = arith.bitcast %size : f64 to i64
    vector.print %total_bits : i64
    vector.print %size_bits : i64
  }
  return
}
