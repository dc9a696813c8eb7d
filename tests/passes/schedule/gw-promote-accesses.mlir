// RUN: gangway-opt %s --gw-promote-accesses 2>&1 | FileCheck %s

// CHECK-LABEL: @promoted
// CHECK: %[[FIRST:.*]] = scf.if
// CHECK: %[[LAST:.*]] = scf.for {{.*}} = %[[FIRST]])
// CHECK-NOT: llvm.store
// CHECK: scf.if
// CHECK-NEXT: llvm.store %[[LAST]]
llvm.func @promoted(%A: !llvm.ptr {llvm.noalias}, %B: !llvm.ptr {llvm.noalias}, %N: i64) {
  acc.compute_region ins(%a = %A, %b = %B, %n = %N) : (!llvm.ptr, !llvm.ptr, i64) {
    %c0 = llvm.mlir.constant(0 : i64) : i64
    %c1 = llvm.mlir.constant(1 : i64) : i64
    scf.for %i = %c0 to %n step %c1 : i64 {
      %q = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, f64
      scf.for %k = %c0 to %n step %c1 : i64 {
        %p = llvm.getelementptr %a[%k] : (!llvm.ptr, i64) -> !llvm.ptr, f64
        %x = llvm.load %p : !llvm.ptr -> f64
        %y = llvm.load %q : !llvm.ptr -> f64
        %z = llvm.fadd %x, %y : f64
        llvm.store %z, %q : f64, !llvm.ptr
      }
    } {gw.parallel, gw.reductions = []}
    acc.yield
  } {gw.target = "gpu", origin = "acc.parallel"}
  llvm.return
}

// Another load may see the updates.
// CHECK-LABEL: @observed
// CHECK-NOT: scf.if
llvm.func @observed(%A: !llvm.ptr {llvm.noalias}, %B: !llvm.ptr {llvm.noalias}, %N: i64) {
  acc.compute_region ins(%a = %A, %b = %B, %n = %N) : (!llvm.ptr, !llvm.ptr, i64) {
    %c0 = llvm.mlir.constant(0 : i64) : i64
    %c1 = llvm.mlir.constant(1 : i64) : i64
    scf.for %i = %c0 to %n step %c1 : i64 {
      %q = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, f64
      scf.for %k = %c0 to %n step %c1 : i64 {
        %p = llvm.getelementptr %b[%k] : (!llvm.ptr, i64) -> !llvm.ptr, f64
        %x = llvm.load %p : !llvm.ptr -> f64
        %y = llvm.load %q : !llvm.ptr -> f64
        %z = llvm.fadd %x, %y : f64
        llvm.store %z, %q : f64, !llvm.ptr
      }
    } {gw.parallel, gw.reductions = []}
    acc.yield
  } {gw.target = "gpu", origin = "acc.parallel"}
  llvm.return
}
