// RUN: gangway-opt %s --gw-mem2reg | FileCheck %s

// CHECK-LABEL: @carried
// CHECK-NOT: llvm.alloca
// CHECK: %[[LAST:.*]] = scf.for %[[I:.*]] = {{.*}} iter_args(%[[X:.*]] =
// CHECK-NEXT: %[[NEXT:.*]] = scf.if
// CHECK-NEXT: scf.yield %[[I]]
// CHECK-NEXT: else
// CHECK-NEXT: scf.yield %[[X]]
// CHECK: scf.yield %[[NEXT]]
// CHECK: llvm.store %[[LAST]]
llvm.func @carried(%A: !llvm.ptr, %N: i64, %C: i1) {
  acc.compute_region ins(%a = %A, %n = %N, %c = %C) : (!llvm.ptr, i64, i1) {
    %c0 = llvm.mlir.constant(0 : i64) : i64
    %c1 = llvm.mlir.constant(1 : i64) : i64
    %x = llvm.alloca %c1 x i64 : (i64) -> !llvm.ptr
    llvm.store %n, %x : i64, !llvm.ptr
    scf.for %i = %c0 to %n step %c1 : i64 {
      scf.if %c {
        llvm.store %i, %x : i64, !llvm.ptr
      } else {
      }
    }
    %last = llvm.load %x : !llvm.ptr -> i64
    llvm.store %last, %a : i64, !llvm.ptr
    acc.yield
  } {origin = "acc.parallel"}
  llvm.return
}

// The struct is split and the array, which has a variable subscript, is not.
// CHECK-LABEL: @aggregates
// CHECK-NOT: llvm.struct
// CHECK: llvm.alloca {{.*}} x !llvm.array<4 x f64>
// CHECK-NOT: memcpy
// CHECK: %[[MEMBER:.*]] = llvm.load {{.*}} -> f64
// CHECK: llvm.store %[[MEMBER]]
llvm.func @aggregates(%A: !llvm.ptr, %N: i64) {
  acc.compute_region ins(%a = %A, %n = %N) : (!llvm.ptr, i64) {
    %c1 = llvm.mlir.constant(1 : i64) : i64
    %c16 = llvm.mlir.constant(16 : i64) : i64
    %s = llvm.alloca %c1 x !llvm.struct<(i64, f64)> : (i64) -> !llvm.ptr
    %v = llvm.alloca %c1 x !llvm.array<4 x f64> : (i64) -> !llvm.ptr
    "llvm.intr.memcpy"(%s, %a, %c16) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
    %m = llvm.getelementptr %s[8] : (!llvm.ptr) -> !llvm.ptr, i8
    %x = llvm.load %m : !llvm.ptr -> f64
    %p = llvm.getelementptr %v[%n] : (!llvm.ptr, i64) -> !llvm.ptr, f64
    llvm.store %x, %p : f64, !llvm.ptr
    acc.yield
  } {origin = "acc.parallel"}
  llvm.return
}
