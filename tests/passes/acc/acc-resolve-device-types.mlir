// RUN: gangway-opt %s --gw-split-targets --acc-resolve-device-types | FileCheck %s

// A specific clause displaces only its namesake, and `*` serves the device that is not named.
// CHECK-LABEL: @construct
// CHECK: acc.parallel num_gangs({%arg0 : i32}) vector_length(%arg1 : i32) {
// CHECK-NEXT: acc.loop gang vector control
// CHECK: {gw.target = "gpu"}
// CHECK: acc.parallel num_gangs({%arg2 : i32}) {
// CHECK-NEXT: acc.loop control
// CHECK: attributes {seq = [#acc.device_type<none>]}
llvm.func @construct(%gangs: i32, %lanes: i32, %others: i32) {
  acc.parallel num_gangs({%gangs : i32}, {%others : i32} [#acc.device_type<star>]) vector_length(%lanes : i32 [#acc.device_type<nvidia>]) {
    acc.loop gang vector([#acc.device_type<nvidia>]) control(%i : i32) = (%gangs : i32) to (%lanes : i32) step (%others : i32) {
      acc.yield
    } attributes {independent = [#acc.device_type<none>], seq = [#acc.device_type<multicore>]}
    acc.yield
  }
  llvm.return
}

// CHECK-LABEL: @update
// CHECK: %[[SYNC:.*]] = llvm.mlir.constant(-2 : i32)
// CHECK-NEXT: %[[IS_GPU:.*]] = gw.is_target
// CHECK-NEXT: %[[QUEUE:.*]] = llvm.select %[[IS_GPU]], %arg1, %[[SYNC]]
// CHECK-NEXT: acc.update async(%[[QUEUE]] : i32) dataOperands
llvm.func @update(%a: !llvm.ptr, %queue: i32) {
  %0 = acc.update_device varPtr(%a : !llvm.ptr) varType(f32) -> !llvm.ptr
  acc.update async(%queue : i32 [#acc.device_type<nvidia>]) dataOperands(%0 : !llvm.ptr)
  llvm.return
}
