// RUN: gangway-opt %s --acc-implicit-routine | FileCheck %s

// CHECK: acc.routine @acc_routine_2 func(@leaf) implicit
// CHECK-NEXT: @leaf() attributes {acc.routine_info = #acc.routine_info<[@acc_routine_2]>}
// CHECK: acc.routine @acc_routine_1 func(@external) implicit
// CHECK: acc.routine @acc_routine_0 func(@middle) implicit
// CHECK-NOT: acc.routine @
// CHECK: @main() {
func.func @leaf() { return }
func.func private @external()
func.func @middle() {
  func.call @leaf() : () -> ()
  func.call @middle() : () -> ()
  return
}
func.func @main() {
  acc.serial {
    func.call @middle() : () -> ()
    func.call @external() : () -> ()
    acc.yield
  }
  return
}
