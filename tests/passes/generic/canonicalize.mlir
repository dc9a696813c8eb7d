// RUN: gangway-opt --canonicalize %s | FileCheck %s
// RUN: gangway-opt --canonicalize=test-convergence %s | FileCheck %s
// RUN: not gangway-opt --canonicalize='test-convergence max-iterations=1' %s 2>&1 | FileCheck %s --check-prefix=LIMIT

// LIMIT: error: canonicalization did not converge within max-iterations=1

// CHECK-LABEL: @identities
// CHECK-NEXT: %[[ZERO:.*]] = arith.constant 0.0
// CHECK-NEXT: %[[KEPT:.*]] = arith.addf %arg1, %[[ZERO]]
// CHECK-NEXT: return %arg0, %[[KEPT]]
func.func @identities(%a: i32, %f: f32) -> (i32, f32) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %0 = arith.addi %zero, %a : i32
  %1 = arith.muli %0, %one : i32
  %2 = arith.extsi %1 : i32 to i64
  %3 = arith.trunci %2 : i64 to i32
  // -0.0 + 0.0 is not -0.0.
  %real = arith.constant 0.0 : f32
  %4 = arith.addf %f, %real : f32
  %5 = arith.subf %4, %real : f32
  return %3, %5 : i32, f32
}

// CHECK-LABEL: @undefined
// CHECK: arith.divsi
// CHECK: arith.remui
// CHECK: arith.shli
// CHECK: arith.index_cast
// CHECK: arith.index_cast
func.func @undefined(%n: index) -> (i8, i8, i8, index) {
  %lowest = arith.constant -128 : i8
  %minus = arith.constant -1 : i8
  %zero = arith.constant 0 : i8
  %0 = arith.divsi %lowest, %minus : i8
  %1 = arith.remui %minus, %zero : i8
  %2 = arith.shli %minus, %minus : i8
  %3 = arith.index_cast %n : index to i8
  %4 = arith.index_cast %3 : i8 to index
  return %0, %1, %2, %4 : i8, i8, i8, index
}

// CHECK-LABEL: @structure
// CHECK-NEXT: %[[ZERO:.*]] = arith.constant 0 : index
// CHECK-NEXT: memref.store %arg1, %arg0[%[[ZERO]]]
// CHECK-NEXT: return %arg1
func.func @structure(%m: memref<4xf32>, %f: f32, %c: i1) -> f32 {
  %zero = arith.constant 0 : index
  %four = memref.dim %m, %zero : memref<4xf32>
  %less = arith.cmpi slt, %zero, %four : index
  scf.if %less {
    scf.for %i = %zero to %four step %four {
      memref.store %f, %m[%i] : memref<4xf32>
    }
  }
  %0 = scf.for %i = %four to %zero step %four iter_args(%s = %f) -> f32 {
    memref.store %s, %m[%i] : memref<4xf32>
    %1 = arith.addf %s, %s : f32
    scf.yield %1 : f32
  }
  scf.if %c {
    %unused = memref.load %m[%zero] : memref<4xf32>
  }
  return %0 : f32
}

// CHECK-LABEL: @branches
// CHECK-NEXT: return %arg1
// CHECK-NEXT: }
func.func @branches(%a: i32, %b: i32) -> i32 {
  %no = arith.constant false
  %seven = arith.constant 7 : i32
  cf.cond_br %no, ^done(%a : i32), ^choose
^choose:
  cf.switch %seven : i32, [default: ^done(%a : i32), 7: ^done(%b : i32)]
^done(%result: i32):
  return %result : i32
}

// CHECK-LABEL: @constants
// CHECK-NEXT: %[[ONE:.*]] = arith.constant 1
// CHECK-NEXT: acc.parallel num_gangs({%[[ONE]] : i32})
// CHECK-NEXT: memref.store %[[ONE]]
func.func @constants(%m: memref<i32>) {
  %0 = arith.constant 1 : i32
  acc.parallel num_gangs({%0 : i32}) {
    %1 = arith.constant 1 : i32
    memref.store %1, %m[] : memref<i32>
    acc.yield
  }
  return
}

// CHECK-LABEL: @container_keeps_its_loop
// CHECK: scf.for
func.func @container_keeps_its_loop(%n: index) {
  acc.loop {
    scf.for %i = %n to %n step %n {
    }
    acc.yield
  } attributes {seq = [#acc.device_type<none>]}
  return
}
