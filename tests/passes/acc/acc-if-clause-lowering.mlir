// RUN: gangway-opt %s --acc-if-clause-lowering | FileCheck %s

// CHECK-LABEL: @if_and_self
// CHECK: %[[ELSEWHERE:.*]] = arith.xori %arg2, %true
// CHECK-NEXT: %[[OFFLOADS:.*]] = arith.andi %arg1, %[[ELSEWHERE]]
// CHECK-NEXT: scf.if %[[OFFLOADS]] {
// CHECK-NEXT: %[[IN:.*]] = acc.copyin
// CHECK-NEXT: acc.parallel dataOperands(%[[IN]] : memref<8xindex>) {
// CHECK: acc.copyout
// CHECK-NEXT: } else {
// CHECK-NOT: acc.
// CHECK: scf.for
// CHECK-NEXT: memref.store %{{.*}}, %arg0
// CHECK-NOT: acc.
func.func @if_and_self(%a: memref<8xindex>, %if: i1, %self: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %in = acc.copyin varPtr(%a : memref<8xindex>) -> memref<8xindex>
  acc.parallel dataOperands(%in : memref<8xindex>) if(%if) self(%self) {
    acc.loop control(%i : index) = (%c0 : index) to (%c8 : index) step (%c1 : index) {
      memref.store %i, %in[%i] : memref<8xindex>
      acc.yield
    } attributes {independent = [#acc.device_type<none>]}
    acc.yield
  }
  acc.copyout accPtr(%in : memref<8xindex>) to varPtr(%a : memref<8xindex>)
  return
}
