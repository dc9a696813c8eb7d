// RUN: gangway-opt %s --gw-split-nests 2>&1 | FileCheck %s

// CHECK-LABEL: @apart
// CHECK: acc.compute_region
// CHECK: scf.for
// CHECK-NOT: scf.for
// CHECK: acc.compute_region
// CHECK: scf.for
llvm.func @apart(%A: !llvm.ptr {llvm.noalias}, %B: !llvm.ptr {llvm.noalias}, %N: i64) {
  acc.compute_region ins(%a = %A, %b = %B, %n = %N) : (!llvm.ptr, !llvm.ptr, i64) {
    %c0 = llvm.mlir.constant(0 : i64) : i64
    %c1 = llvm.mlir.constant(1 : i64) : i64
    scf.for %i = %c0 to %n step %c1 : i64 {
      %p = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, f64
      %q = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, f64
      %x = llvm.load %p : !llvm.ptr -> f64
      llvm.store %x, %q : f64, !llvm.ptr
    } {gw.parallel, gw.reductions = []}
    scf.for %i = %c0 to %n step %c1 : i64 {
      %p = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, f64
      %q = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, f64
      %x = llvm.load %p : !llvm.ptr -> f64
      llvm.store %x, %q : f64, !llvm.ptr
    } {gw.parallel, gw.reductions = []}
    acc.yield
  } {gw.target = "gpu", origin = "acc.parallel"}
  llvm.return
}

// The second nest needs a value that the first overwrites.
// CHECK-LABEL: @together
// CHECK: acc.compute_region
// CHECK-NOT: acc.compute_region
llvm.func @together(%A: !llvm.ptr {llvm.noalias}, %B: !llvm.ptr {llvm.noalias}, %N: i64) {
  acc.compute_region ins(%a = %A, %b = %B, %n = %N) : (!llvm.ptr, !llvm.ptr, i64) {
    %c0 = llvm.mlir.constant(0 : i64) : i64
    %c1 = llvm.mlir.constant(1 : i64) : i64
    %old = llvm.load %b : !llvm.ptr -> f64
    scf.for %i = %c0 to %n step %c1 : i64 {
      %p = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, f64
      %q = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, f64
      %x = llvm.load %p : !llvm.ptr -> f64
      llvm.store %x, %q : f64, !llvm.ptr
    } {gw.parallel, gw.reductions = []}
    scf.for %i = %c0 to %n step %c1 : i64 {
      %q = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, f64
      llvm.store %old, %q : f64, !llvm.ptr
    } {gw.parallel, gw.reductions = []}
    acc.yield
  } {gw.target = "gpu", origin = "acc.parallel"}
  llvm.return
}
