// RUN: gangway-opt %s --acc-loop-tiling | FileCheck %s

// CHECK: acc.loop gang control(%[[I:.*]] : index) = {{.*}} step (%c8 : index)
// CHECK-NEXT: acc.loop control(%[[J:.*]] : index) = {{.*}} step (%c32 : index)
// CHECK: %[[END:.*]] = arith.minsi %arg1
// CHECK: acc.loop vector control({{.*}}) = (%[[I]] : index) to (%[[END]] : index)
// CHECK-NEXT: acc.loop control({{.*}}) = (%[[J]] : index)
// CHECK: acc.loop gang control
// CHECK: arith.subi
// CHECK: acc.loop worker control
func.func @two(%a: memref<?x?xf32>, %n: index, %m: index, %v: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %any = arith.constant -1 : i32
  acc.loop gang vector tile({%c8 : index, %any : i32}) control(%i : index, %j : index) = (%c0, %c0 : index, index) to (%n, %m : index, index) step (%c1, %c1 : index, index) {
    memref.store %v, %a[%i, %j] : memref<?x?xf32>
    acc.yield
  } attributes {independent = [#acc.device_type<none>]}
  acc.loop gang worker tile({%c8 : index}) control(%i : index) = (%c1 : index) to (%n : index) step (%c1 : index) {
    memref.store %v, %a[%i, %i] : memref<?x?xf32>
    acc.yield
  } attributes {independent = [#acc.device_type<none>], inclusiveUpperbound = array<i1: true>}
  return
}

// In LLVM code the first size is the inner loop's, and the last tiles are cut short.
// CHECK-LABEL: @collapsed
// CHECK-DAG: %[[OUTER:.*]] = llvm.mlir.constant(4 : i64)
// CHECK-DAG: %[[INNER:.*]] = llvm.mlir.constant(16 : i64)
// CHECK: acc.loop gang control(%{{[a-z0-9]*}} : i64, %{{[a-z0-9]*}} : i64)
// CHECK: %[[ROWS:.*]] = llvm.select %{{.*}}, %[[OUTER]],
// CHECK: %[[COLUMNS:.*]] = llvm.select %{{.*}}, %[[INNER]],
// CHECK: acc.loop vector control({{.*}} to (%[[ROWS]], %[[COLUMNS]] : i64, i64)
// CHECK: llvm.store
llvm.func @collapsed(%n: i64, %p: !llvm.ptr) {
  %c0 = llvm.mlir.constant(0 : i64) : i64
  %c1 = llvm.mlir.constant(1 : i64) : i64
  %c4 = llvm.mlir.constant(4 : i64) : i64
  %c16 = llvm.mlir.constant(16 : i64) : i64
  acc.parallel {
    acc.loop gang vector tile({%c16 : i64, %c4 : i64}) control(%i : i64, %j : i64) = (%c0, %c0 : i64, i64) to (%n, %n : i64, i64) step (%c1, %c1 : i64, i64) {
      llvm.store %j, %p : i64, !llvm.ptr
      acc.yield
    } attributes {independent = [#acc.device_type<none>]}
    acc.yield
  } attributes {gw.target = "cpu"}
  llvm.return
}
