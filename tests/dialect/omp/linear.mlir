// The linear clause is read in both spellings, and each generation writes its own.
// RUN: gangway-opt %s --split-input-file --verify-diagnostics --mlir-print-op-generic | gangway-opt --split-input-file | FileCheck %s
// RUN: gangway-opt %s --split-input-file --verify-diagnostics --syntax=22 | FileCheck %s --check-prefix=V22 --implicit-check-not=linear_modifiers

// CHECK: omp.simd linear(%arg0 : !llvm.ptr = %arg2 : i32, val(%arg1 : !llvm.ptr = %arg2 : i32)) {
// V22: omp.simd linear(%arg0 = %arg2 : !llvm.ptr, %arg1 = %arg2 : !llvm.ptr) {
llvm.func @both(%p: !llvm.ptr, %q: !llvm.ptr, %n: i32) {
  omp.simd linear(%p = %n : !llvm.ptr, val(%q : !llvm.ptr = %n : i32)) {
    omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) { omp.yield }
  } {linear_var_types = [i16, i64]}
  llvm.return
}

// -----

llvm.func @by_reference(%p: !llvm.ptr, %n: i32) {
  // expected-error @below {{linear modifier 'uval' may only be specified on a declare simd directive}}
  omp.wsloop linear(uval(%p : !llvm.ptr = %n : i32)) {
    omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) { omp.yield }
  } {linear_var_types = [i32]}
  llvm.return
}

// -----

llvm.func @spare_modifier(%p: !llvm.ptr, %n: i32) {
  // expected-error @below {{expected as many linear modifiers as linear variables}}
  omp.wsloop linear(%p : !llvm.ptr = %n : i32) {
    omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) { omp.yield }
  } {linear_var_types = [i32], linear_modifiers = [unit, unit]}
  llvm.return
}

// -----

llvm.func @no_step(%p: !llvm.ptr, %n: i32) {
  // expected-error @below {{expected as many linear steps as linear variables}}
  "omp.simd"(%p) <{operandSegmentSizes = array<i32: 0, 0, 1, 0, 0, 0, 0>, linear_var_types = [i32]}> ({
    omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) { omp.yield }
  }) : (!llvm.ptr) -> ()
  llvm.return
}
