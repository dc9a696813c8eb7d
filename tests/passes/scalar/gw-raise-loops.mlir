// RUN: gangway-opt %s --gw-raise-loops | FileCheck %s

// CHECK-LABEL: @counted
// CHECK: %[[TRIPS:.*]] = llvm.sext
// CHECK: scf.for %[[K:.*]] = %{{.*}} to %[[TRIPS]]
// CHECK-NOT: iter_args
// CHECK: %[[I:.*]] = llvm.trunc %[[K]] overflow<nsw>
// CHECK: llvm.store %[[I]]
llvm.func @counted(%A: !llvm.ptr, %N: i32) {
  acc.compute_region ins(%a = %A, %n = %N) : (!llvm.ptr, i32) {
    %c0 = llvm.mlir.constant(0 : i32) : i32
    %c1 = llvm.mlir.constant(1 : i32) : i32
    %r:2 = scf.while (%i = %c0, %p = %a) : (i32, !llvm.ptr) -> (i32, !llvm.ptr) {
      %more = llvm.icmp "slt" %i, %n : i32
      scf.condition(%more) %i, %p : i32, !llvm.ptr
    } do {
    ^bb0(%i: i32, %p: !llvm.ptr):
      llvm.store %i, %p : i32, !llvm.ptr
      %next = llvm.add %i, %c1 overflow<nsw> : i32
      %q = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i32
      scf.yield %next, %q : i32, !llvm.ptr
    }
    acc.yield
  } {origin = "acc.kernels"}
  llvm.return
}

// A byte that goes up by 3 may wrap past its bound and still end.
// CHECK-LABEL: @wraps
// CHECK: scf.while
llvm.func @wraps(%A: !llvm.ptr, %N: i8) {
  acc.compute_region ins(%a = %A, %n = %N) : (!llvm.ptr, i8) {
    %c3 = llvm.mlir.constant(3 : i8) : i8
    %r = scf.while (%i = %c3) : (i8) -> i8 {
      %more = llvm.icmp "ult" %i, %n : i8
      scf.condition(%more) %i : i8
    } do {
    ^bb0(%i: i8):
      llvm.store %i, %a : i8, !llvm.ptr
      %next = llvm.add %i, %c3 : i8
      scf.yield %next : i8
    }
    acc.yield
  } {origin = "acc.kernels"}
  llvm.return
}
