// RUN: gangway-opt %s --gw-split-targets --acc-compute-lowering --gw-translate-pointers | FileCheck %s

// CHECK: %[[IN:.*]] = acc.copyin
// CHECK-NEXT: acc.kernel_environment
// CHECK-NEXT: %[[DEVICE:.*]] = launch.device_pointer %arg1
// CHECK-NEXT: acc.compute_region ins(%{{.*}} = %[[DEVICE]], %{{.*}} = %[[IN]])
// CHECK: } else {
// CHECK-NOT: launch.device_pointer
llvm.func @pointers(%named: !llvm.ptr, %loose: !llvm.ptr) {
  %in = acc.copyin varPtr(%named : !llvm.ptr) varType(f32) -> !llvm.ptr
  acc.parallel dataOperands(%in : !llvm.ptr) {
    %0 = llvm.load %loose : !llvm.ptr -> f32
    llvm.store %0, %in : f32, !llvm.ptr
    acc.yield
  }
  llvm.return
}
