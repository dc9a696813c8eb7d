// Later generations' generic forms have more operand groups. They are read if those are empty.
// RUN: gangway-opt %s --split-input-file --verify-diagnostics | FileCheck %s

llvm.func @later(%p: !llvm.ptr, %c: i1, %n: i32) {
  %m = omp.map.info var_ptr(%p : !llvm.ptr, i8) map_clauses(to) capture(ByRef) -> !llvm.ptr
  // CHECK: omp.target kernel_type(generic) device(%arg2 : i32) thread_limit(%arg2 : i32) map_entries(%0 ->
  "omp.target"(%n, %m, %n) <{kernel_type = #omp<kernel_type(generic)>, operandSegmentSizes = array<i32: 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 1, 0, 0, 1>}> ({
  ^bb0(%a: !llvm.ptr):
    omp.terminator
  }) : (i32, !llvm.ptr, i32) -> ()
  // CHECK: omp.teams if(%arg1) {
  "omp.teams"(%c) <{operandSegmentSizes = array<i32: 0, 0, 0, 1, 0, 0, 0, 0, 0>}> ({ omp.terminator }) : (i1) -> ()
  // CHECK: omp.task final(%arg1) detach(%arg0 : !llvm.ptr) {
  "omp.task"(%c, %p) <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1>}> ({ omp.terminator }) : (i1, !llvm.ptr) -> ()
  // CHECK: omp.target_data use_device_addr(%0 ->
  "omp.target_data"(%m) <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 1, 0>}> ({
  ^bb0(%a: !llvm.ptr):
    omp.terminator
  }) : (!llvm.ptr) -> ()
  // CHECK: omp.target_update if(%arg1) map_entries(%0 : !llvm.ptr)
  "omp.target_update"(%c, %m) <{operandSegmentSizes = array<i32: 0, 0, 0, 1, 1, 0>}> : (i1, !llvm.ptr) -> ()
  llvm.return
}

// -----

llvm.func @not_empty(%n: i32) {
  "omp.teams"(%n) <{operandSegmentSizes = array<i32: 0, 0, 1, 0, 0, 0, 0, 0, 0>}> ({ omp.terminator }) : (i32) -> ()
  // expected-error @below {{'dyn_groupprivate' operands of the preceding 'omp.teams' are not supported}}
  llvm.return
}
