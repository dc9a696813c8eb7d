// RUN: gangway-opt %s --convert-openacc-to-scf | FileCheck %s

// CHECK: acc.create
// CHECK-NEXT: scf.if %arg1 {
// CHECK-NEXT: acc.enter_data dataOperands
// CHECK: acc.update dataOperands
// CHECK-NOT: acc.exit_data
// CHECK: acc.wait if(%arg1)
func.func @conditions(%a: memref<f32>, %c: i1) {
  %true = arith.constant true
  %false = arith.constant false
  %0 = acc.create varPtr(%a : memref<f32>) -> memref<f32>
  acc.enter_data if(%c) dataOperands(%0 : memref<f32>)
  %1 = acc.update_device varPtr(%a : memref<f32>) -> memref<f32>
  acc.update if(%true) dataOperands(%1 : memref<f32>)
  %2 = acc.getdeviceptr varPtr(%a : memref<f32>) -> memref<f32>
  acc.exit_data if(%false) dataOperands(%2 : memref<f32>)
  acc.delete accPtr(%2 : memref<f32>)
  acc.wait if(%c)
  return
}

// CHECK-LABEL: @with_data_ops
// CHECK-NEXT: scf.if %arg1 {
// CHECK-NEXT: acc.getdeviceptr
// CHECK-NEXT: acc.exit_data dataOperands
// CHECK-NEXT: acc.copyout
// CHECK-NEXT: }
llvm.func @with_data_ops(%a: !llvm.ptr, %c: i1) {
  %0 = acc.getdeviceptr varPtr(%a : !llvm.ptr) varType(f32) -> !llvm.ptr
  acc.exit_data if(%c) dataOperands(%0 : !llvm.ptr)
  acc.copyout accPtr(%0 : !llvm.ptr) to varPtr(%a : !llvm.ptr) varType(f32)
  llvm.return
}
