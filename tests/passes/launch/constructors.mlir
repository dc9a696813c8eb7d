// RUN: gangway-opt %s --acc-declare-ctor-dtor-conversion='extra-constructors=always,if_main:true program-entry-name=main' | FileCheck %s
// RUN: gangway-opt %s --acc-declare-ctor-dtor-conversion='priority=200 generate-dtors=false' | FileCheck %s --check-prefix=OTHER

// CHECK: llvm.func internal @enter()
// CHECK: acc.declare_enter
// CHECK-NEXT: llvm.return
// CHECK: llvm.func @always() attributes {sym_visibility = "private"}
// CHECK-NEXT: llvm.func internal @__openaccExtraConstructor()
// CHECK-NEXT: llvm.call @always()
// CHECK-NEXT: llvm.return
// CHECK: llvm.mlir.global_ctors ctors = [@early, @enter, @__openaccExtraConstructor], priorities = [7 : i32, 102 : i32, 102 : i32]
// CHECK-NEXT: llvm.mlir.global_dtors dtors = [@leave], priorities = [102 : i32]
// OTHER-NOT: leave
// OTHER: priorities = [7 : i32, 200 : i32]
// OTHER-NOT: leave
llvm.mlir.global external @count(0 : i32) : i32
llvm.func @early() {
  llvm.return
}
llvm.mlir.global_ctors ctors = [@early], priorities = [7 : i32], data = [#llvm.zero]
acc.global_ctor @enter {
  %0 = llvm.mlir.addressof @count : !llvm.ptr
  %1 = acc.create varPtr(%0 : !llvm.ptr) varType(i32) -> !llvm.ptr
  acc.declare_enter dataOperands(%1 : !llvm.ptr)
  acc.terminator
}
acc.global_dtor @leave {
  acc.terminator
}
