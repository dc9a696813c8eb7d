// RUN: gangway-opt %s --gw-mem2reg --gw-simplify --gw-sink-allocas | FileCheck %s

// The team's variable stays outside the loop, and is read again after a barrier and after an atomic.
// CHECK: %[[SHARED:.*]] = llvm.alloca
// CHECK: scf.for
// CHECK: llvm.store {{.*}}, %[[SHARED]]
// CHECK-NEXT: simt.team_barrier
// CHECK-NEXT: llvm.load %[[SHARED]]
// CHECK-NEXT: llvm.atomicrmw
// CHECK-NEXT: llvm.load %[[SHARED]]
llvm.func @team(%out: !llvm.ptr) {
  acc.compute_region ins(%p = %out) : (!llvm.ptr) {
    %zero = llvm.mlir.constant(0 : i64) : i64
    %one = llvm.mlir.constant(1 : i64) : i64
    %count = llvm.mlir.constant(64 : i64) : i64
    %shared = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
    scf.for %thread = %zero to %count step %one : i64 {
      llvm.store %thread, %shared : i64, !llvm.ptr
      "simt.team_barrier"() : () -> ()
      %first = llvm.load %shared : !llvm.ptr -> i64
      %old = llvm.atomicrmw add %p, %first monotonic : !llvm.ptr, i64
      %second = llvm.load %shared : !llvm.ptr -> i64
      %sum = llvm.add %old, %second : i64
      llvm.store %sum, %p : i64, !llvm.ptr
    } {gw.independent, gw.threads}
    acc.yield
  } {origin = "acc.parallel"}
  llvm.return
}
