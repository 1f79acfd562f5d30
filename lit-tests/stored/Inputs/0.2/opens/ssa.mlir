module {
  ssa.global external @table {alignment = 8 : i64, comdat = "group", data = "\01\02", keep = "program", section = ".table", size = 16 : i64, visibility = "hidden"}
  ssa.global weak @tentative {alignment = 4 : i64, common, keep = "object", size = 4 : i64, visibility = "protected"}
  ssa.alias weak @half = @table {keep = "object", offset = 8 : i64, size = 8 : i64, visibility = "hidden"}
  ssa.alias internal @other_name = @placed {offset = 0 : i64, size = 0 : i64}
  ssa.func external @setjmp(!ssa.ptr) -> i32 attributes {returns_twice}
  ssa.func external @free(!ssa.ptr) attributes {always_returns}
  ssa.func external @cold() attributes {convention = "cold"}
  ssa.func external @most() attributes {convention = "preserve_most"}
  ssa.func external @all() attributes {convention = "preserve_all"}
  ssa.func external @windows() attributes {convention = "win64"}
  ssa.func external @registers() attributes {convention = "regcall"}
  ssa.func external @marked(!ssa.ptr {sret}, !ssa.ptr {align = 8 : i64, byval = 24 : i64}, i32 {inreg}, !ssa.ptr {nest})
  ssa.func external @wide(vector<8xf32>) attributes {vector_bits = 256 : i64}
  ssa.func weak @placed(%arg0: !ssa.ptr) attributes {alignment = 64 : i64, comdat = "placed", keep = "program", llvm_attributes = {sspstrong}, section = ".hot", visibility = "protected"} {
    %0 = ssa.load %arg0 {volatile} : i32
    ssa.store %0, %arg0 {volatile} : i32
    ssa.call_indirect %arg0(%arg0) {arg_attrs = [{sret}], convention = "win64", returns_twice} : (!ssa.ptr) -> ()
    ssa.call @placed(%arg0) {must_tail} : (!ssa.ptr) -> ()
    ssa.return
  }
  ssa.func internal @by_address(%arg0: !ssa.ptr) {
    ssa.call_indirect %arg0(%arg0) {must_tail} : (!ssa.ptr) -> ()
    ssa.return
  }
  ssa.func internal @dots(%arg0: vector<4xi32>, %arg1: i32) {
    %0 = ssa.dot halfwords %arg0, %arg0 : vector<4xi32>
    %1 = ssa.dot bytes %arg0, %arg0 : vector<4xi32>
    %2 = ssa.dot mixed_bytes %arg1, %arg1 : i32
    ssa.return
  }
  ssa.func internal @traps(%arg0: i8) {
    ssa.switch %arg0 : i8, ^bb1, [1 : i8, 2 : i8, 3 : i8, 4 : i8] [^bb2, ^bb3, ^bb4, ^bb5]
  ^bb1:  // pred: ^bb0
    ssa.trap "a" {code = "assertion"}
  ^bb2:  // pred: ^bb0
    ssa.trap "b" {code = "division_by_zero"}
  ^bb3:  // pred: ^bb0
    ssa.trap "c" {code = "overflow"}
  ^bb4:  // pred: ^bb0
    ssa.trap "d" {code = "out_of_bounds"}
  ^bb5:  // pred: ^bb0
    ssa.trap "e" {code = "out_of_memory"}
  }
}

