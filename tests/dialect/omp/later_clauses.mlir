// What only later generations can say survives in them, and is an error in LLVM 22's syntax.
// RUN: gangway-opt %s --mlir-print-op-generic | gangway-opt | FileCheck %s
// RUN: gangway-opt %s --syntax=22 --verify-diagnostics

llvm.func @later(%p: !llvm.ptr, %n: i32, %l: i64) {
  // CHECK: omp.teams num_teams( to %arg1, %arg2 : i32, i64) thread_limit(%arg2, %arg1 : i64, i32) {
  // expected-error @below {{has several values in 'num_teams', which LLVM 22 cannot express}}
  // expected-error @below {{has several values in 'thread_limit'}}
  omp.teams num_teams(to %n, %l : i32, i64) thread_limit(%l, %n : i64, i32) { omp.terminator }
  // CHECK: omp.parallel num_threads(%arg1, %arg1 : i32, i32) {
  // expected-error @below {{has several values in 'num_threads'}}
  omp.parallel num_threads(%n, %n : i32, i32) { omp.terminator }
  // CHECK: omp.simd linear(%arg0 : !llvm.ptr = %arg2 : i64) {
  // expected-error @below {{has a linear step of a type that LLVM 22 cannot express}}
  omp.simd linear(%p : !llvm.ptr = %l : i64) {
    omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) { omp.yield }
  } {linear_var_types = [i64]}
  // CHECK: allocator(%arg1 : i32)
  // expected-error @below {{has an allocator of a type that LLVM 22 cannot express}}
  omp.allocate_dir (%p : !llvm.ptr) allocator(%n : i32)
  llvm.return
}
