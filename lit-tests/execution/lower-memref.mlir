// Views, copies and calls keep each element where the memref's layout puts it.
// RUN: %check-execution

memref.global "private" constant @table : memref<3x4xi32> = dense<[[0, 1, 2, 3], [10, 11, 12, 13], [20, 21, 22, 23]]>
memref.global "private" @flags : memref<3xi1> = dense<[true, false, true]>
memref.global "private" @sevens : memref<5xi4> = dense<7>

!any = memref<?x?xi32, strided<[?, ?], offset: ?>>

func.func @show(%m: !any) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %m, %c0 : !any
  %columns = memref.dim %m, %c1 : !any
  scf.for %i = %c0 to %rows step %c1 {
    vector.print punctuation <open>
    scf.for %j = %c0 to %columns step %c1 {
      %element = memref.load %m[%i, %j] : !any
      vector.print %element : i32 punctuation <no_punctuation>
      vector.print str ";"
    }
    vector.print punctuation <close>
  }
  vector.print punctuation <newline>
  return
}

func.func @forget_rank(%m: memref<3x4xi32>) -> memref<*xi32> attributes {no_inline} {
  %unranked = memref.cast %m : memref<3x4xi32> to memref<*xi32>
  return %unranked : memref<*xi32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %table = memref.get_global @table : memref<3x4xi32>

  %window = memref.subview %table[%c1, 3] [2, %c2] [1, -2] : memref<3x4xi32> to memref<2x?xi32, strided<[4, -2], offset: ?>>
  %0 = memref.cast %window : memref<2x?xi32, strided<[4, -2], offset: ?>> to !any
  call @show(%0) : (!any) -> ()
  // CHECK: ( 13;11; )( 23;21; )

  %turned = memref.transpose %0 (i, j) -> (j, i) : !any to !any
  %copy = memref.alloc(%c2, %c2) : memref<?x?xi32>
  memref.copy %turned, %copy : !any to memref<?x?xi32>
  %1 = memref.cast %copy : memref<?x?xi32> to !any
  call @show(%1) : (!any) -> ()
  // CHECK-NEXT: ( 13;23; )( 11;21; )

  %address = memref.extract_aligned_pointer_as_index %copy : memref<?x?xi32> -> index
  %c64 = arith.constant 64 : index
  %misalignment = arith.remui %address, %c64 : index
  vector.print %misalignment : index
  // CHECK-NEXT: {{^0$}}

  %column = memref.subview %table[0, 2] [3, 1] [1, 1] : memref<3x4xi32> to memref<3x1xi32, strided<[4, 1], offset: 2>>
  %flat = memref.collapse_shape %column [[0, 1]] : memref<3x1xi32, strided<[4, 1], offset: 2>> into memref<3xi32, strided<[4], offset: 2>>
  %row = memref.expand_shape %flat [[0, 1]] output_shape [1, 3] : memref<3xi32, strided<[4], offset: 2>> into memref<1x3xi32, strided<[12, 4], offset: 2>>
  %2 = memref.cast %row : memref<1x3xi32, strided<[12, 4], offset: 2>> to !any
  call @show(%2) : (!any) -> ()
  // CHECK-NEXT: ( 2;12;22; )

  %unranked = call @forget_rank(%table) : (memref<3x4xi32>) -> memref<*xi32>
  %width = memref.dim %unranked, %c1 : memref<*xi32>
  vector.print %width : index
  // CHECK-NEXT: {{^4$}}
  %stepped = memref.reinterpret_cast %unranked to offset: [%c1], sizes: [%c2, %c2], strides: [%width, %c2] : memref<*xi32> to !any
  call @show(%stepped) : (!any) -> ()
  // CHECK-NEXT: ( 1;3; )( 11;13; )

  %flags = memref.get_global @flags : memref<3xi1>
  %flag = memref.load %flags[%c2] : memref<3xi1>
  vector.print %flag : i1
  // CHECK-NEXT: {{^1$}}
  %sevens = memref.get_global @sevens : memref<5xi4>
  %seven = memref.load %sevens[%width] : memref<5xi4>
  vector.print %seven : i4
  // CHECK-NEXT: {{^7$}}

  %five = arith.constant 5 : i32
  %old = memref.atomic_rmw muli %five, %copy[%c0, %c1] : (i32, memref<?x?xi32>) -> i32
  %older = memref.atomic_rmw maxs %old, %copy[%c1, %c0] : (i32, memref<?x?xi32>) -> i32
  call @show(%1) : (!any) -> ()
  // CHECK-NEXT: ( 13;115; )( 23;21; )
  memref.dealloc %copy : memref<?x?xi32>
  return
}
