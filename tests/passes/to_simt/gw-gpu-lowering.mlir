// RUN: gangway-opt %s --gw-gpu-lowering 2>&1 | FileCheck %s

// CHECK-LABEL: @sum(
// CHECK: launch.kernel {{.*}} synchronizes
llvm.func @sum(%A: !llvm.ptr {llvm.noalias}, %B: !llvm.ptr {llvm.noalias}, %N: i64) {
  acc.compute_region ins(%a = %A, %b = %B, %n = %N) : (!llvm.ptr, !llvm.ptr, i64) {
    %c0 = llvm.mlir.constant(0 : i64) : i64
    %c1 = llvm.mlir.constant(1 : i64) : i64
    %zero = llvm.mlir.constant(-0.0 : f64) : f64
    %sum = scf.for %i = %c0 to %n step %c1 iter_args(%s = %zero) -> (f64) : i64 {
      %p = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, f64
      %x = llvm.load %p : !llvm.ptr -> f64
      %t = gw.combine %s, %x {kind = "add"} : (f64, f64) -> f64
      scf.yield %t : f64
    } {gw.parallel, gw.reductions = ["add"], gw.band = 1 : i32, gw.shared_by = 7 : i32}
    gw.accumulate %sum, %b {kind = "add"} : (f64, !llvm.ptr) -> ()
    acc.yield
  } {gw.target = "gpu", origin = "acc.parallel"}
  llvm.return
}

// CHECK-LABEL: @between(
// CHECK: launch.kernel
llvm.func @between(%A: !llvm.ptr {llvm.noalias}, %B: !llvm.ptr {llvm.noalias}, %N: i64) {
  acc.compute_region ins(%a = %A, %b = %B, %n = %N) : (!llvm.ptr, !llvm.ptr, i64) {
    %c0 = llvm.mlir.constant(0 : i64) : i64
    %c1 = llvm.mlir.constant(1 : i64) : i64
    scf.for %j = %c0 to %n step %c1 : i64 {
      %first = llvm.load %a : !llvm.ptr -> f64
      %r = llvm.getelementptr %b[%j] : (!llvm.ptr, i64) -> !llvm.ptr, f64
      llvm.store %first, %r : f64, !llvm.ptr
      scf.for %i = %c0 to %n step %c1 : i64 {
        %p = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, f64
        %q = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, f64
        %x = llvm.load %p : !llvm.ptr -> f64
        llvm.store %x, %q : f64, !llvm.ptr
      } {gw.parallel, gw.reductions = [], gw.band = 1 : i32, gw.shared_by = 3 : i32}
    } {gw.parallel, gw.reductions = [], gw.band = 1 : i32, gw.shared_by = 4 : i32}
    acc.yield
  } {gw.target = "gpu", origin = "acc.parallel"}
  llvm.return
}

// The block with the last ticket finishes the reduction, through functions that kernels share.
// CHECK-LABEL: llvm.func internal @__gw_block_total
// CHECK: simt.shuffle
// CHECK-LABEL: llvm.func internal @__gw_is_last_block
// CHECK: simt.fence
// CHECK: llvm.atomicrmw add
// CHECK-LABEL: llvm.func internal @sum_{{[0-9]+}}_gpu
// CHECK: llvm.load {{.*}} invariant
// CHECK: llvm.call @__gw_block_total
// CHECK: llvm.call @__gw_is_last_block
// CHECK: gw.accumulate {{.*}}gw.exclusive

// The leader stores, and the others wait for it before they read.
// CHECK-LABEL: llvm.func internal @between_{{[0-9]+}}_gpu
// CHECK: llvm.icmp "eq"
// CHECK-NEXT: scf.if
// CHECK-NEXT: llvm.store
// CHECK: simt.barrier
// CHECK: scf.for
