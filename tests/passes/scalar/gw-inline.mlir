// RUN: gangway-opt %s --gw-inline | FileCheck %s

llvm.func @twice(%x: i64) -> i64 {
  %y = llvm.add %x, %x : i64
  llvm.return %y : i64
}
llvm.func @endless(%x: i64) -> i64 {
  %y = llvm.call @endless(%x) : (i64) -> i64
  llvm.return %y : i64
}
llvm.func weak @replaceable(%x: i64) -> i64 {
  llvm.return %x : i64
}

// A recursive call is inlined once, and host code is left alone.
// CHECK-LABEL: @caller
// CHECK: llvm.call @twice
// CHECK: acc.compute_region ins(%{{.*}}, %[[N:.*]] = %
// CHECK-NEXT: scf.execute_region
// CHECK-NEXT: %[[Y:.*]] = llvm.add %[[N]], %[[N]]
// CHECK-NEXT: scf.yield %[[Y]]
// CHECK: scf.execute_region
// CHECK-NEXT: llvm.call @endless
// CHECK: llvm.call @replaceable
llvm.func @caller(%A: !llvm.ptr, %N: i64) {
  %M = llvm.call @twice(%N) : (i64) -> i64
  acc.compute_region ins(%a = %A, %n = %M) : (!llvm.ptr, i64) {
    %x = llvm.call @twice(%n) : (i64) -> i64
    %y = llvm.call @endless(%x) : (i64) -> i64
    %z = llvm.call @replaceable(%y) : (i64) -> i64
    llvm.store %z, %a : i64, !llvm.ptr
    acc.yield
  } {origin = "acc.parallel"}
  llvm.return
}
