// A division gets the checks that its divisor needs, and the module a handler for them.
// RUN: skewer-opt %s --skewer-to-ssa --skewer-lower-traps | FileCheck %s --check-prefixes=CHECK,BUILT
// RUN: skewer-opt %s --skewer-to-ssa --skewer-lower-traps --skewer-lower-traps=catch-traps=true \
// RUN:   | FileCheck %s --check-prefixes=CHECK,CAUGHT

// CHECK-LABEL: @by_anything
// CHECK-DAG: ssa.trap "{{.*}}division by zero" {code = "division_by_zero"}
// CHECK-DAG: ssa.trap "{{.*}}" {code = "overflow"}
func.func @by_anything(%a: i32, %b: i32) -> i32 {
  %quotient = arith.divsi %a, %b : i32
  return %quotient : i32
}

// CHECK-LABEL: @by_constants
// CHECK-NOT: ssa.trap
func.func @by_constants(%a: vector<2xi128>) -> vector<2xi128> {
  %divisors = arith.constant dense<[-2, 18446744073709551616]> : vector<2xi128>
  %quotient = arith.divsi %a, %divisors : vector<2xi128>
  return %quotient : vector<2xi128>
}

// CHECK-LABEL: @by_minus_one
// CHECK-NOT: division_by_zero
// CHECK: code = "overflow"
// CHECK-NOT: division_by_zero
func.func @by_minus_one(%a: vector<2xi7>) -> vector<2xi7> {
  %divisors = arith.constant dense<[3, -1]> : vector<2xi7>
  %quotient = arith.divsi %a, %divisors : vector<2xi7>
  return %quotient : vector<2xi7>
}

// BUILT: ssa.func internal @skewer_trap
// BUILT: ssa.call @abort
// CAUGHT: ssa.func external @skewer_trap
