// RUN: gangway-opt %s --acc-specialize-for-host | FileCheck %s --check-prefixes=CHECK,ORPHANS
// RUN: gangway-opt %s --acc-specialize-for-host=enable-host-fallback=true | FileCheck %s --implicit-check-not=acc.

// CHECK-LABEL: @orphans
// CHECK: scf.for
// CHECK: memref.load %arg1
// CHECK-NEXT: arith.addi
// CHECK-NEXT: memref.store
// CHECK: memref.copy %arg1, %arg2
// CHECK-NEXT: memref.store %arg3, %arg1
// ORPHANS: acc.parallel
// ORPHANS-NEXT: acc.atomic.write
func.func @orphans(%a: memref<?xi32>, %x: memref<i32>, %v: memref<i32>, %n: i32, %k: i32) {
  %c1 = arith.constant 1 : i32
  acc.loop control(%i : i32) = (%k : i32) to (%n : i32) step (%c1 : i32) {
    acc.atomic.update %x : memref<i32> {
    ^bb0(%old: i32):
      %new = arith.addi %old, %i : i32
      acc.yield %new : i32
    }
    acc.yield
  } attributes {independent = [#acc.device_type<none>], inclusiveUpperbound = array<i1: true>}
  acc.atomic.read %v = %x : memref<i32>, memref<i32>, i32
  acc.atomic.write %x = %n : memref<i32>, i32
  %in = acc.copyin varPtr(%x : memref<i32>) -> memref<i32>
  acc.parallel dataOperands(%in : memref<i32>) {
    acc.atomic.write %in = %n : memref<i32>, i32
    acc.yield
  }
  acc.copyout accPtr(%in : memref<i32>) to varPtr(%x : memref<i32>)
  return
}

// 9, 6, 3: scf.for allows no negative step.
// CHECK-LABEL: @descending
// CHECK: scf.for %[[K:.*]] = %c0 to %c3 step %c1
// CHECK-NEXT: arith.muli %[[K]], %c-3
func.func @descending(%a: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %c9 = arith.constant 9 : index
  %down = arith.constant -3 : index
  acc.loop control(%i : index) = (%c9 : index) to (%c0 : index) step (%down : index) {
    memref.store %i, %a[%i] : memref<?xindex>
    acc.yield
  } attributes {seq = [#acc.device_type<none>]}
  return
}
