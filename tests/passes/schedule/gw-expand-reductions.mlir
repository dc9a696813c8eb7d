// RUN: gangway-opt %s --gw-expand-reductions | FileCheck %s

// CHECK-LABEL: @shared
// CHECK: llvm.atomicrmw fadd
// CHECK: llvm.fmul
// CHECK: llvm.cmpxchg
// CHECK: llvm.mlir.addressof @__gw_reduction_lock
llvm.func @shared(%p: !llvm.ptr, %x: f64, %wide: i128) {
  gw.accumulate %x, %p {kind = "add"} : (f64, !llvm.ptr) -> ()
  gw.accumulate %x, %p {kind = "mul"} : (f64, !llvm.ptr) -> ()
  gw.accumulate %wide, %p {kind = "add"} : (i128, !llvm.ptr) -> ()
  llvm.return
}

// CHECK-LABEL: @private
// CHECK: llvm.load
// CHECK-NEXT: llvm.intr.maxnum
// CHECK-NEXT: llvm.store
llvm.func @private(%x: f64, %count: i64) {
  %p = llvm.alloca %count x f64 : (i64) -> !llvm.ptr
  gw.accumulate %x, %p {kind = "maxnum"} : (f64, !llvm.ptr) -> ()
  llvm.return
}
