// Clauses that were respelled after LLVM 22 are read either way.
// RUN: gangway-opt %s --mlir-print-op-generic | gangway-opt | gangway-opt | FileCheck %s
// RUN: gangway-opt %s --syntax=22 | FileCheck %s --check-prefix=V22
// RUN: gangway-opt %s --syntax=22 --mlir-print-op-generic | mlir-opt | FileCheck %s --check-prefix=V22

llvm.func @maps(%p: !llvm.ptr, %q: !llvm.ptr) {
  // CHECK-COUNT-3: var_ptr(%arg0 : !llvm.ptr, i8) map_clauses(to, attach_never)
  // V22-COUNT-3: var_ptr(%arg0 : !llvm.ptr, i8) map_clauses(to, attach_none)
  %0 = omp.map.info var_ptr(%p : !llvm.ptr, i8) map_clauses(attach_none, to) capture(ByRef) -> !llvm.ptr
  %1 = omp.map.info var_ptr(%p : !llvm.ptr, i8) map_clauses(attach_never, to) capture(ByRef) -> !llvm.ptr
  %2 = "omp.map.info"(%p) <{var_ptr_type = i8, map_type = #omp<clause_map_flags to|attach_never>, map_capture_type = #omp<variable_capture_kind(ByRef)>, operandSegmentSizes = array<i32: 1, 0, 0, 0>}> : (!llvm.ptr) -> !llvm.ptr
  // CHECK: var_ptr_ptr(%arg1 : !llvm.ptr, f64) -> !llvm.ptr{{$}}
  // V22: var_ptr_ptr(%arg1 : !llvm.ptr) -> !llvm.ptr{{$}}
  %3 = omp.map.info var_ptr(%p : !llvm.ptr, i8) map_clauses(to) capture(ByRef) var_ptr_ptr(%q : !llvm.ptr, f64) -> !llvm.ptr
  llvm.return
}

llvm.func @allocators(%p: !llvm.ptr, %a: i64) {
  // CHECK-COUNT-2: allocator(%arg1 : i64)
  // V22-COUNT-2: allocator(%arg1)
  omp.allocate_dir (%p : !llvm.ptr) allocator(%a)
  omp.allocate_dir (%p : !llvm.ptr) allocator(%a : i64)
  llvm.return
}
