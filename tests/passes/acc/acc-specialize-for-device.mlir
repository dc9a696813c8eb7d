// RUN: gangway-opt %s --acc-specialize-for-device=the-device-types=3,4 | FileCheck %s

// CHECK-LABEL: @queries
// CHECK: acc.on_device
// CHECK: acc.serial
// CHECK-NEXT: %true = arith.constant true
// CHECK-NEXT: %false = arith.constant false
// CHECK-NEXT: %[[UNKNOWN:.*]] = acc.on_device %arg1
// CHECK-NEXT: memref.store %true, %arg0
// CHECK-NEXT: memref.store %false, %arg0
// CHECK-NEXT: memref.store %[[UNKNOWN]], %arg0
// CHECK-NEXT: acc.yield
func.func @queries(%out: memref<i1>, %kind: i32) {
  %host = arith.constant 2 : index
  %nvidia = arith.constant 4 : i64
  %outside = acc.on_device %nvidia : i64 -> i1
  acc.serial {
    %0 = acc.on_device %nvidia : i64 -> i1
    %1 = acc.on_device %host : index -> i1
    %2 = acc.on_device %kind : i32 -> i1
    %in = acc.copyin varPtr(%out : memref<i1>) -> memref<i1>
    acc.data dataOperands(%in : memref<i1>) {
      memref.store %0, %in[] : memref<i1>
      memref.store %1, %in[] : memref<i1>
      memref.store %2, %in[] : memref<i1>
      acc.terminator
    }
    acc.copyout accPtr(%in : memref<i1>) to varPtr(%out : memref<i1>)
    acc.wait
    acc.yield
  }
  return
}
