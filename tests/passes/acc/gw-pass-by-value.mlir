// RUN: gangway-opt %s --acc-implicit-data --gw-pass-by-value | FileCheck %s

// CHECK-LABEL: @scalars
// CHECK: %[[SECTION:.*]] = acc.copyin
// CHECK: %[[N:.*]] = llvm.load %{{.*}} {gw.name = "n"} : !llvm.ptr -> i32
// CHECK-NEXT: acc.parallel dataOperands(%[[SECTION]] : !llvm.ptr) {
// CHECK-DAG: %[[OWN_N:.*]] = llvm.alloca %{{.*}} x i32 {gw.name = "n"}
// CHECK-DAG: llvm.store %[[N]], %[[OWN_N]]
// CHECK-DAG: %[[OWN_P:.*]] = llvm.alloca %{{.*}} x !llvm.ptr {gw.name = "p", gw.restrict}
// CHECK-DAG: llvm.store %[[SECTION]], %[[OWN_P]]
// CHECK: llvm.load %[[OWN_N]]
// CHECK-NEXT: llvm.load %[[OWN_P]]
llvm.func @scalars() {
  %one = llvm.mlir.constant(1 : i64) : i64
  %n = llvm.alloca %one x i32 {gw.name = "n"} : (i64) -> !llvm.ptr
  %p = llvm.alloca %one x !llvm.ptr {gw.name = "p", gw.restrict} : (i64) -> !llvm.ptr
  %host = llvm.load %p : !llvm.ptr -> !llvm.ptr
  %in = acc.copyin varPtr(%host : !llvm.ptr) varType(i32) -> !llvm.ptr
  acc.parallel dataOperands(%in : !llvm.ptr) {
    %0 = llvm.load %n : !llvm.ptr -> i32
    %1 = llvm.load %p : !llvm.ptr -> !llvm.ptr
    llvm.store %0, %1 : i32, !llvm.ptr
    acc.yield
  }
  llvm.return
}
