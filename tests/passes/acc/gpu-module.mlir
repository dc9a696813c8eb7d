// RUN: gangway-opt %s --acc-materialize-routine-bind-targets --acc-declare-gpu-module-insertion \
// RUN:   --acc-routine-to-gpu-func --split-input-file --verify-diagnostics | FileCheck %s

// CHECK: module attributes {gpu.container_module}
// CHECK-NOT: @r_bound func
// CHECK: acc.routine @r_scale func(@scale) vector
// CHECK-NOT: func.func @scale_0
// CHECK: func.func private @on_any(f32)
// CHECK: func.func private @on_nvidia(f32)
// CHECK: gpu.module @acc_gpu_module {
// CHECK-NEXT: memref.global @table
// CHECK-NEXT: gpu.func @scale(%[[X:.*]]: f32) -> f32 attributes {acc.specialized_routine
// CHECK-NEXT: gpu.return %[[X]]
// CHECK: func.func private @elsewhere
memref.global @table : memref<4xf32> = uninitialized {acc.declare = #acc.declare<dataClause = acc_create>}
memref.global @host_only : memref<4xf32> = uninitialized
acc.routine @r_bound func(@bound) seq bind("on_any", "on_nvidia" [#acc.device_type<nvidia>])
acc.routine @r_scale func(@scale_0) vector
acc.routine @r_elsewhere func(@elsewhere) seq
func.func private @bound(f32) attributes {acc.routine_info = #acc.routine_info<[@r_bound]>}
func.func private @elsewhere()
func.func @scale_0(%x: f32) -> f32 attributes {acc.specialized_routine = #acc.specialized_routine<@r_scale, <vector>, "scale">} {
  return %x : f32
}
func.func @caller(%x: f32) {
  acc.serial {
    func.call @bound(%x) : (f32) -> ()
    acc.yield
  }
  return
}

// -----

// expected-error @below {{duplicate global symbol 'table' in gpu module}}
memref.global @table : memref<4xf32> = uninitialized {acc.declare = #acc.declare<dataClause = acc_create>}
gpu.module @acc_gpu_module {
  memref.global @table : memref<8xf32> = uninitialized
}

// -----

acc.routine @r func(@routine) seq
func.func private @host_function()
func.func @routine() {
  // expected-error @below {{Unsupported call in acc routine}}
  func.call @host_function() : () -> ()
  return
}
