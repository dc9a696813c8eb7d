// RUN: gangway-opt %s --gw-unroll-short-loops 2>&1 | FileCheck %s

// CHECK: it has 3 iterations, and is unrolled
// CHECK: acc.compute_region
// CHECK: scf.for
// CHECK-NOT: scf.for
// CHECK-COUNT-3: llvm.store
llvm.func @f(%A: !llvm.ptr {llvm.noalias}, %B: !llvm.ptr {llvm.noalias}, %N: i64) {
  acc.compute_region ins(%a = %A, %b = %B, %n = %N) : (!llvm.ptr, !llvm.ptr, i64) {
    %c0 = llvm.mlir.constant(0 : i64) : i64
    %c1 = llvm.mlir.constant(1 : i64) : i64
    %c3 = llvm.mlir.constant(3 : i64) : i64
    scf.for %i = %c0 to %n step %c1 : i64 {
      scf.for %k = %c0 to %c3 step %c1 : i64 {
        %row = llvm.mul %k, %n : i64
        %at = llvm.add %row, %i : i64
        %p = llvm.getelementptr %a[%at] : (!llvm.ptr, i64) -> !llvm.ptr, f64
        %q = llvm.getelementptr %b[%at] : (!llvm.ptr, i64) -> !llvm.ptr, f64
        %x = llvm.load %p : !llvm.ptr -> f64
        llvm.store %x, %q : f64, !llvm.ptr
      } {gw.sequential = "seq"}
    } {gw.parallel, gw.reductions = []}
    acc.yield
  } {gw.target = "gpu", origin = "acc.parallel"}
  llvm.return
}
