// RUN: gangway-opt %s --acc-bind-routine | FileCheck %s -DNAME=anywhere
// RUN: gangway-opt %s --acc-bind-routine=device-type=nvidia | FileCheck %s -DNAME=on_nvidia

acc.routine @bound func(@f) bind("anywhere", "on_nvidia" [#acc.device_type<nvidia>]) seq
func.func private @f() attributes {acc.routine_info = #acc.routine_info<[@bound]>}

// CHECK: func.func private @[[NAME]]()
// CHECK: call @f()
// CHECK-NEXT: acc.serial
// CHECK-NEXT: func.call @[[NAME]]()
func.func @caller() {
  call @f() : () -> ()
  acc.serial {
    func.call @f() : () -> ()
    acc.yield
  }
  return
}
