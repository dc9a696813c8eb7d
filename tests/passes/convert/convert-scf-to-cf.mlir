// RUN: gangway-opt %s --convert-scf-to-cf | FileCheck %s --implicit-check-not=scf.

// CHECK-LABEL: @in_llvm
// CHECK: llvm.alloca %{{.*}} x f32
// CHECK: llvm.br ^[[HEADER:.*]](%arg0, %arg0 : i32, i32)
// CHECK: ^[[HEADER]](%[[I:.*]]: i32, %[[SUM:.*]]: i32):
// CHECK-NEXT: llvm.icmp "slt" %[[I]], %arg1
// CHECK-NEXT: llvm.cond_br %{{.*}}, ^{{.*}}, ^{{.*}}(%[[SUM]] : i32)
// CHECK: %[[STACK:.*]] = {{"?}}llvm.intr.stacksave
// CHECK: llvm.alloca %[[I]] x f64
// CHECK: llvm.intr.stackrestore{{.*}}%[[STACK]]
// CHECK-NEXT: llvm.add %[[I]], %arg2 overflow<nsw>
// CHECK-NEXT: llvm.br ^[[HEADER]]({{.*}}) {loop_annotation =
llvm.func @in_llvm(%low: i32, %high: i32, %step: i32) -> i32 {
  %total = scf.for %i = %low to %high step %step iter_args(%sum = %low) -> i32 : i32 {
    %one = llvm.mlir.constant(1 : i32) : i32
    %fixed = llvm.alloca %one x f32 : (i32) -> !llvm.ptr
    %varying = llvm.alloca %i x f64 : (i32) -> !llvm.ptr
    %next = llvm.mul %sum, %i : i32
    scf.yield %next : i32
  } {loop_annotation = #llvm.loop_annotation<mustProgress = true>}
  llvm.return %total : i32
}

// CHECK-LABEL: @in_func
// CHECK: cf.br ^[[BEFORE:.*]](%arg0 : index)
// CHECK: ^[[BEFORE]](%[[X:.*]]: index):
// CHECK-NEXT: cf.cond_br %arg1, ^[[AFTER:.*]](%[[X]] : index), ^
// CHECK: ^[[AFTER]]
// CHECK: arith.cmpi eq
// CHECK: cf.br ^[[BEFORE]]
func.func @in_func(%start: index, %again: i1) -> index {
  %last = scf.while (%x = %start) : (index) -> index {
    scf.condition(%again) %x : index
  } do {
  ^bb0(%y: index):
    %z = scf.index_switch %y -> index
    case 3 {
      scf.yield %start : index
    }
    default {
      scf.yield %y : index
    }
    scf.yield %z : index
  }
  return %last : index
}
