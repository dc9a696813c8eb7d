// RUN: gangway-opt %s --acc-legalize-serial | FileCheck %s

// CHECK: %[[ONE:.*]] = arith.constant 1 : i32
// CHECK: acc.parallel async(%arg0 : i32) num_gangs({%[[ONE]] : i32}) num_workers(%[[ONE]] : i32) vector_length(%[[ONE]] : i32)
// CHECK: acc.parallel combined(loop) num_gangs
// CHECK-NOT: acc.serial
func.func @serial(%q: i32) {
  acc.serial async(%q : i32) {
    acc.yield
  }
  acc.serial combined(loop) {
    acc.yield
  }
  return
}
