// RUN: gangway-opt %s --gw-simplify | FileCheck %s

// The product leaves the loop, the second load is the stored value, and nothing needs the count.
// CHECK-LABEL: @loop
// CHECK: %[[SQUARE:.*]] = llvm.mul
// CHECK: scf.for
// CHECK-NOT: iter_args
// CHECK-NOT: llvm.load
// CHECK: llvm.store %[[SQUARE]]
// CHECK-NOT: llvm.load
// CHECK: llvm.store %[[SQUARE]]
llvm.func @loop(%A: !llvm.ptr, %B: !llvm.ptr, %N: i64) {
  acc.compute_region ins(%a = %A, %b = %B, %n = %N) : (!llvm.ptr, !llvm.ptr, i64) {
    %c0 = llvm.mlir.constant(0 : i64) : i64
    %c1 = llvm.mlir.constant(1 : i64) : i64
    %unused = scf.for %i = %c0 to %n step %c1 iter_args(%count = %c0) -> (i64) : i64 {
      %square = llvm.mul %n, %n : i64
      %p = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i64
      llvm.store %square, %p : i64, !llvm.ptr
      %same = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i64
      %x = llvm.load %same : !llvm.ptr -> i64
      llvm.store %x, %b : i64, !llvm.ptr
      %more = llvm.add %count, %c1 : i64
      scf.yield %more : i64
    }
    acc.yield
  } {origin = "acc.parallel"}
  llvm.return
}

// A store that may alias keeps the second load, and a division stays under its test.
// CHECK-LABEL: @unsafe
// CHECK: llvm.load
// CHECK: llvm.store
// CHECK: llvm.load
// CHECK: scf.if
// CHECK-NEXT: llvm.sdiv
llvm.func @unsafe(%A: !llvm.ptr, %B: !llvm.ptr, %N: i64, %C: i1) {
  acc.compute_region ins(%a = %A, %b = %B, %n = %N, %c = %C) : (!llvm.ptr, !llvm.ptr, i64, i1) {
    %x = llvm.load %a : !llvm.ptr -> i64
    llvm.store %n, %b : i64, !llvm.ptr
    %y = llvm.load %a : !llvm.ptr -> i64
    %z = scf.if %c -> (i64) {
      %quotient = llvm.sdiv %x, %y : i64
      scf.yield %quotient : i64
    } else {
      scf.yield %x : i64
    }
    llvm.store %z, %a : i64, !llvm.ptr
    acc.yield
  } {origin = "acc.parallel"}
  llvm.return
}
