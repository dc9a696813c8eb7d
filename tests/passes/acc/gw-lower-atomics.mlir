// RUN: gangway-opt %s --gw-lower-atomics | FileCheck %s --implicit-check-not=acc.atomic

// CHECK-LABEL: @contracted
// CHECK-NEXT: %[[PRODUCT:.*]] = llvm.fmul %arg1, %arg1
// CHECK-NEXT: llvm.atomicrmw fadd %arg0, %[[PRODUCT]] monotonic
llvm.func @contracted(%x: !llvm.ptr, %a: f64) {
  acc.atomic.update %x : !llvm.ptr {
  ^bb0(%old: f64):
    %new = llvm.intr.fmuladd(%a, %a, %old) : (f64, f64, f64) -> f64
    acc.yield %new : f64
  }
  llvm.return
}

// CHECK-LABEL: @capture_after
// CHECK-NEXT: %[[OLD:.*]] = llvm.atomicrmw umax %arg0, %arg2 monotonic
// CHECK-NEXT: llvm.icmp "ult" %[[OLD]], %arg2
// CHECK-NEXT: %[[NEW:.*]] = llvm.select
// CHECK-NEXT: llvm.store %[[NEW]], %arg1
llvm.func @capture_after(%x: !llvm.ptr, %v: !llvm.ptr, %a: i32) {
  acc.atomic.capture {
    acc.atomic.update %x : !llvm.ptr {
    ^bb0(%old: i32):
      %less = llvm.icmp "ult" %old, %a : i32
      %new = llvm.select %less, %a, %old : i1, i32
      acc.yield %new : i32
    }
    acc.atomic.read %v = %x : !llvm.ptr, !llvm.ptr, i32
  }
  llvm.return
}

// The old value is on the right, which no atomicrmw does.
// CHECK-LABEL: @reversed
// CHECK: scf.while
// CHECK: llvm.fsub %arg1
// CHECK: llvm.cmpxchg %arg0, {{.*}} monotonic monotonic : !llvm.ptr, i32
llvm.func @reversed(%x: !llvm.ptr, %a: f32) {
  acc.atomic.update %x : !llvm.ptr {
  ^bb0(%old: f32):
    %new = llvm.fsub %a, %old : f32
    acc.yield %new : f32
  }
  llvm.return
}

// CHECK-LABEL: @complex
// CHECK: llvm.atomicrmw xchg %[[LOCK:.*]], %{{.*}} acquire
// CHECK: } else {
// CHECK-NEXT: llvm.store %arg1, %arg0
// CHECK: llvm.store %{{.*}}, %[[LOCK]] atomic release
llvm.func @complex(%x: !llvm.ptr, %z: !llvm.struct<(f64, f64)>) {
  acc.atomic.write %x = %z : !llvm.ptr, !llvm.struct<(f64, f64)>
  llvm.return
}

// CHECK-LABEL: @subtract
// CHECK-NEXT: %[[NEGATED:.*]] = llvm.fneg %arg1
// CHECK-NEXT: llvm.atomicrmw fadd %arg0, %[[NEGATED]]
llvm.func @subtract(%x: !llvm.ptr, %a: f32) {
  acc.atomic.update %x : !llvm.ptr {
  ^bb0(%old: f32):
    %new = llvm.fsub %old, %a : f32
    acc.yield %new : f32
  }
  llvm.return
}
