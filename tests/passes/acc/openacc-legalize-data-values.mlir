// RUN: gangway-opt %s --openacc-legalize-data-values | FileCheck %s --check-prefixes=CHECK,DEVICE
// RUN: gangway-opt %s --openacc-legalize-data-values=host-to-device=false | FileCheck %s --check-prefixes=CHECK,HOST

// CHECK-LABEL: @regions
// CHECK: %[[IN:.*]] = acc.copyin
// CHECK: acc.data
// CHECK-NEXT: memref.load %arg0
// CHECK-NEXT: acc.serial
// DEVICE-NEXT: memref.load %[[IN]]
// DEVICE-NEXT: memref.load %[[IN]]
// HOST-NEXT: memref.load %arg0
// HOST-NEXT: memref.load %arg0
func.func @regions(%a: memref<f32>) {
  %in = acc.copyin varPtr(%a : memref<f32>) -> memref<f32>
  acc.data dataOperands(%in : memref<f32>) {
    %0 = memref.load %a[] : memref<f32>
    acc.serial {
      %1 = memref.load %a[] : memref<f32>
      %2 = memref.load %in[] : memref<f32>
      acc.yield
    }
    acc.terminator
  }
  return
}

// DEVICE-LABEL: @pointer_loaded_again
// DEVICE: %[[P:.*]] = acc.use_device
// DEVICE-NEXT: acc.host_data
// DEVICE-NEXT: llvm.store %[[P]], %arg1
llvm.func @pointer_loaded_again(%variable: !llvm.ptr, %out: !llvm.ptr) {
  %p = llvm.load %variable : !llvm.ptr -> !llvm.ptr
  %device = acc.use_device varPtr(%p : !llvm.ptr) varType(f32) -> !llvm.ptr
  acc.host_data dataOperands(%device : !llvm.ptr) {
    %again = llvm.load %variable : !llvm.ptr -> !llvm.ptr
    llvm.store %again, %out : !llvm.ptr, !llvm.ptr
    acc.terminator
  }
  llvm.return
}
