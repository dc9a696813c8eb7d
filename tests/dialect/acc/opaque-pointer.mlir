// A pointer with no element type is its own varType, which only LLVM 22 needs to be told.
// RUN: gangway-opt %s | FileCheck %s
// RUN: gangway-opt %s --syntax=22 | FileCheck %s --check-prefix=V22

func.func @f(%p: !llvm.ptr) {
  // CHECK: acc.copyin varPtr(%arg0 : !llvm.ptr) -> !llvm.ptr
  // V22: acc.copyin varPtr(%arg0 : !llvm.ptr) varType(!llvm.ptr) -> !llvm.ptr
  %d = acc.copyin varPtr(%p : !llvm.ptr) -> !llvm.ptr
  // CHECK: to varPtr(%arg0 : !llvm.ptr){{$}}
  // V22: to varPtr(%arg0 : !llvm.ptr) varType(!llvm.ptr)
  acc.copyout accPtr(%d : !llvm.ptr) to varPtr(%p : !llvm.ptr)
  return
}
